//! Reads what other processes have loaded, without stopping them.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Win32::Foundation::{ERROR_BAD_LENGTH, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, MODULEENTRY32W, Module32FirstW, Module32NextW, PROCESSENTRY32W,
    Process32FirstW, Process32NextW, TH32CS_SNAPMODULE, TH32CS_SNAPMODULE32, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::SystemInformation::{
    IMAGE_FILE_MACHINE_ARM64, IMAGE_FILE_MACHINE_ARMNT, IMAGE_FILE_MACHINE_I386,
    IMAGE_FILE_MACHINE_UNKNOWN,
};
use windows_sys::Win32::System::Threading::{
    IsWow64Process2, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};

/// The call fails in this way while the process is loading a DLL, and is then to be repeated.
fn snapshot(parts: u32, process: u32) -> io::Result<OwnedHandle> {
    const ATTEMPTS: usize = 100;
    let attempts = std::iter::repeat_with(|| {
        // SAFETY: the new handle is checked and then owned.
        unsafe {
            match CreateToolhelp32Snapshot(parts, process) {
                INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
                handle => Ok(OwnedHandle::from_raw_handle(handle)),
            }
        }
    });
    let is_busy = |error: &io::Error| error.raw_os_error() == Some(ERROR_BAD_LENGTH.cast_signed());
    let last = attempts.take(ATTEMPTS).find(|result| !result.as_ref().is_err_and(is_busy));
    last.unwrap_or(Err(io::ErrorKind::ResourceBusy.into()))
}

pub(super) fn open(process: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the new handle is checked and then owned.
    unsafe {
        match OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process) {
            handle if handle.is_null() => Err(io::Error::last_os_error()),
            handle => Ok(OwnedHandle::from_raw_handle(handle)),
        }
    }
}

/// The processor that a process runs as, if its bitness is not ours. Its file does not tell: a .NET
/// program for any processor has an x86 header, and x64 on Arm64 uses the 64-bit drivers.
pub fn other_bitness(process: u32) -> Option<&'static str> {
    let (handle, mut emulated, mut native) = (open(process).ok()?, 0, 0);
    // SAFETY: the handle is open, and both results are written to local numbers.
    if unsafe { IsWow64Process2(handle.as_raw_handle(), &mut emulated, &mut native) } == 0 {
        return None;
    }
    let (name, bits) = match if emulated == IMAGE_FILE_MACHINE_UNKNOWN { native } else { emulated }
    {
        IMAGE_FILE_MACHINE_I386 => ("x86", 32),
        IMAGE_FILE_MACHINE_ARMNT => ("arm", 32),
        IMAGE_FILE_MACHINE_ARM64 => ("aarch64", 64),
        _ => ("x86_64", 64),
    };
    (bits != usize::BITS).then_some(name)
}

fn path_in(buffer: &[u16]) -> PathBuf {
    OsString::from_wide(buffer.split(|&unit| unit == 0).next().unwrap_or_default()).into()
}

pub fn program(process: u32) -> io::Result<PathBuf> {
    let mut buffer = vec![0; 1 << 15];
    let mut length = buffer.len() as u32;
    let (handle, into) = (open(process)?, buffer.as_mut_ptr());
    // SAFETY: the handle is open, and the buffer goes with its length.
    if unsafe { QueryFullProcessImageNameW(handle.as_raw_handle(), 0, into, &mut length) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(path_in(&buffer))
}

/// The process's DLLs, of either bitness.
pub fn libraries(process: u32) -> io::Result<Vec<PathBuf>> {
    let snapshot = snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, process)?;
    let mut entry =
        MODULEENTRY32W { dwSize: size_of::<MODULEENTRY32W>() as u32, ..Default::default() };
    let mut libraries = Vec::new();
    // SAFETY: the handle is open, and the entry holds its own size.
    unsafe {
        let mut has_entry = Module32FirstW(snapshot.as_raw_handle(), &mut entry);
        while has_entry != 0 {
            libraries.push(path_in(&entry.szExePath));
            has_entry = Module32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    Ok(libraries)
}

/// Each process's id, with that of its parent.
pub fn parents() -> Vec<(u32, u32)> {
    let Ok(snapshot) = snapshot(TH32CS_SNAPPROCESS, 0) else { return Vec::new() };
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    let mut pairs = Vec::new();
    // SAFETY: the handle is open, and the entry holds its own size.
    unsafe {
        let mut has_entry = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while has_entry != 0 {
            pairs.push((entry.th32ProcessID, entry.th32ParentProcessID));
            has_entry = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    pairs
}
