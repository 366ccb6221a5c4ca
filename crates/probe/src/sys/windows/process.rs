//! Starts and kills worker processes on Windows, and sets up the worker's own side.
//!
//! Each worker is put in a job object, so that ending the job also ends whatever its drivers have
//! started.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::ptr::{null, null_mut};

use clprobe_model::catalog::glossary::STATUSES;
use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess,
};

use super::timed_pipe::TimedPipe;
use crate::sys::Channel;

/// The environment variable that lists the folders in which libraries are looked for.
pub const LIBRARY_PATH: &str = "PATH";

/// A job object that holds a worker and whatever its drivers start. Windows ends the job when our
/// process dies.
pub struct Group(OwnedHandle);

impl Group {
    fn around(child: &Child) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (information, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: the new handle is checked and then owned, and the struct is passed with its size.
        unsafe {
            let job = CreateJobObjectW(null(), null());
            check((!job.is_null()).into())?;
            let group = Self(OwnedHandle::from_raw_handle(job));
            check(SetInformationJobObject(
                job,
                JobObjectExtendedLimitInformation,
                information,
                size,
            ))?;
            check(AssignProcessToJobObject(job, child.as_raw_handle()))?;
            Ok(group)
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is ours.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

fn check(success: i32) -> io::Result<()> {
    if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The command that starts this program again.
pub(crate) fn own_command(_changes_user: bool) -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

/// Starts a worker in a new job. The channel is two pipes. Their handles are duplicated into the
/// worker, which reads the handles' numbers from its standard input.
pub fn spawn(mut command: Command) -> io::Result<(Child, Group, Channel)> {
    // The worker gets a hidden console of its own, which Ctrl-C in ours does not reach. With no
    // console at all, each compiler or linker that a driver starts would open a window.
    let mut child = command.stdin(Stdio::piped()).creation_flags(CREATE_NO_WINDOW).spawn()?;
    let group = Group::around(&child)?;
    let (their_reader, writer) = io::pipe()?;
    let (reader, their_writer) = io::pipe()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    for handle in [their_reader.as_raw_handle(), their_writer.as_raw_handle()] {
        let (worker, mut copy) = (child.as_raw_handle(), null_mut());
        // SAFETY: both handles are open, and the copy is the worker's to own.
        check(unsafe {
            DuplicateHandle(
                GetCurrentProcess(),
                handle,
                worker,
                &mut copy,
                0,
                0,
                DUPLICATE_SAME_ACCESS,
            )
        })?;
        input.write_all(&copy.addr().to_ne_bytes())?;
    }
    Ok((
        child,
        group,
        Channel { reader: Box::new(TimedPipe::new(reader)?), writer: Box::new(writer) },
    ))
}

/// Prepares this process to load drivers, and returns its end of the channel. It switches off error
/// dialogs, and the search for DLLs in the current directory.
pub(crate) fn become_worker(_parent: u32) -> io::Result<Channel> {
    // SAFETY: each call takes plain numbers or an empty string.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
        SetDllDirectoryW([0].as_ptr());
    }
    super::c_runtimes::unbuffer_output();
    let receive = || {
        let mut number = [0; size_of::<usize>()];
        io::stdin().read_exact(&mut number)?;
        let handle = std::ptr::without_provenance_mut(usize::from_ne_bytes(number));
        // SAFETY: the parent made this handle for us, and nothing else here knows of it.
        io::Result::Ok(Box::new(unsafe { File::from_raw_handle(handle) }))
    };
    Ok(Channel { reader: receive()?, writer: receive()? })
}

/// Ends the worker at once, without unloading drivers.
pub(crate) fn exit_worker() -> ! {
    // SAFETY: no memory is involved.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

/// The name of the exception that ended a process.
pub fn signal_name(status: ExitStatus) -> Option<String> {
    let code = status.code()?.cast_unsigned();
    match STATUSES.iter().find(|(number, ..)| *number == code) {
        Some((_, name, _)) => Some((*name).into()),
        None => (code >> 28 == 0xC).then(|| format!("exception {code:#X}")),
    }
}

/// The exit code, which for a crash is the exception's number.
pub fn status_as_number(status: ExitStatus) -> i64 {
    status.code().unwrap_or(1).into()
}
