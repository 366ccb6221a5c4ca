//! Finds out how a Linux process has ended, even if that process is not our child.
//!
//! The process that uses OpenCL is often a descendant of the command that clprobe started, so
//! clprobe cannot `wait` for it.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

/// A pidfd, which is a file descriptor for one process. It stays valid after the process has gone.
pub struct ExitWatch(OwnedFd);

impl ExitWatch {
    pub fn open(process: u32) -> Option<Self> {
        // SAFETY: the call takes plain numbers, and gives a new descriptor or else -1.
        unsafe {
            let descriptor = libc::syscall(libc::SYS_pidfd_open, process, 0);
            (descriptor >= 0).then(|| Self(OwnedFd::from_raw_fd(descriptor as i32)))
        }
    }

    /// `None` until the process's parent has waited for it. On Linux before 6.15 this is always
    /// `None`.
    pub fn status(&self) -> Option<ExitStatus> {
        let wanted = u64::from(libc::PIDFD_INFO_EXIT);
        // SAFETY: the struct is plain data, and is what the request reads and fills.
        unsafe {
            let mut info: libc::pidfd_info = std::mem::zeroed();
            info.mask = wanted;
            let is_answered = libc::ioctl(self.0.as_raw_fd(), libc::PIDFD_GET_INFO, &mut info) == 0;
            (is_answered && info.mask & wanted != 0).then(|| ExitStatus::from_raw(info.exit_code))
        }
    }
}
