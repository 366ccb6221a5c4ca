//! Finds out how a Windows process has ended, even if that process is not our child.
//!
//! The process that uses OpenCL is often a descendant of the command that clprobe started.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::process::ExitStatus;

use windows_sys::Win32::Foundation::{FILETIME, STILL_ACTIVE};
use windows_sys::Win32::System::Threading::{GetExitCodeProcess, GetProcessTimes};

/// A handle to one process. While the handle is open, Windows does not reuse the process's id.
pub struct ExitWatch(OwnedHandle);

impl ExitWatch {
    pub fn open(process: u32) -> Option<Self> {
        super::other_processes::open(process).ok().map(Self)
    }

    /// `None` while the process runs.
    pub fn status(&self) -> Option<ExitStatus> {
        let mut code = 0;
        // SAFETY: the handle is open, and the result is written to a local number.
        let is_answered = unsafe { GetExitCodeProcess(self.0.as_raw_handle(), &mut code) } != 0;
        (is_answered && code != STILL_ACTIVE.cast_unsigned()).then(|| ExitStatus::from_raw(code))
    }

    /// When the process was created. The value is only for comparing with that of another process.
    pub fn creation_time(&self) -> u64 {
        let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
        let handle = self.0.as_raw_handle();
        // SAFETY: the handle is open, and the results are written to local structs.
        unsafe { GetProcessTimes(handle, &mut created, &mut ended, &mut kernel, &mut user) };
        (u64::from(created.dwHighDateTime) << 32) | u64::from(created.dwLowDateTime)
    }
}
