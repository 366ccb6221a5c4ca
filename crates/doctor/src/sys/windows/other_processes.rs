//! Reads the program, the DLLs, the bitness and the parent of other Windows processes, without
//! stopping them. `watch` uses this to see which process has loaded OpenCL.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;

use windows_sys::Win32::Foundation::{ERROR_BAD_LENGTH, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, MODULEENTRY32W, Module32FirstW, Module32NextW, PROCESSENTRY32W,
    Process32FirstW, Process32NextW, TH32CS_SNAPMODULE, TH32CS_SNAPMODULE32, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::System::SystemInformation::{
    IMAGE_FILE_MACHINE_AMD64, IMAGE_FILE_MACHINE_ARM64, IMAGE_FILE_MACHINE_ARMNT,
    IMAGE_FILE_MACHINE_I386, IMAGE_FILE_MACHINE_UNKNOWN,
};
use windows_sys::Win32::System::Threading::{
    IsWow64Process, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
};
use windows_sys::{s, w};

/// Takes a Tool Help snapshot. `parts` holds the `TH32CS_` flags that say what to include.
///
/// The call fails with `ERROR_BAD_LENGTH` while the process is loading a DLL, and is then retried.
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

/// The architecture that a process runs as, if its bitness differs from ours. Returns `None` too if
/// the process cannot be read.
///
/// The program's file does not tell. A .NET program for any processor has an x86 header, and an x64
/// program on Arm64 uses the 64-bit drivers.
pub fn other_bitness(process: u32) -> Option<&'static str> {
    let (name, bits) = match machine_of(&open(process).ok()?)? {
        IMAGE_FILE_MACHINE_I386 => ("x86", 32),
        IMAGE_FILE_MACHINE_ARMNT => ("arm", 32),
        IMAGE_FILE_MACHINE_ARM64 => ("aarch64", 64),
        _ => ("x86_64", 64),
    };
    (bits != usize::BITS).then_some(name)
}

/// The `IMAGE_FILE_MACHINE_` value of the architecture that a process runs as.
///
/// `IsWow64Process2` came with Windows 10 1709, and importing it would keep clprobe from starting
/// on Server 2016. So it is looked up at run time. The older releases run only on x86 and x64,
/// where `IsWow64Process` tells enough.
fn machine_of(process: &OwnedHandle) -> Option<u16> {
    type IsWow64Process2 = unsafe extern "system" fn(HANDLE, *mut u16, *mut u16) -> i32;
    let (process, mut emulated, mut native, mut is_wow) = (process.as_raw_handle(), 0, 0, 0);
    // SAFETY: kernel32 is never unloaded, and the type is the function's documented one. The handle
    // is open, and all results are written to local numbers.
    unsafe {
        let Some(function) =
            GetProcAddress(GetModuleHandleW(w!("kernel32")), s!("IsWow64Process2"))
        else {
            if IsWow64Process(process, &mut is_wow) == 0 {
                return None;
            }
            let is_64_bit_system =
                usize::BITS == 64 || std::env::var_os("PROCESSOR_ARCHITEW6432").is_some();
            let is_64_bit = is_wow == 0 && is_64_bit_system;
            return Some(if is_64_bit {
                IMAGE_FILE_MACHINE_AMD64
            } else {
                IMAGE_FILE_MACHINE_I386
            });
        };
        let function =
            std::mem::transmute::<unsafe extern "system" fn() -> isize, IsWow64Process2>(function);
        if function(process, &mut emulated, &mut native) == 0 {
            return None;
        }
    }
    Some(if emulated == IMAGE_FILE_MACHINE_UNKNOWN { native } else { emulated })
}

/// The path in a NUL-terminated UTF-16 buffer.
fn path_in(buffer: &[u16]) -> PathBuf {
    OsString::from_wide(buffer.split(|&unit| unit == 0).next().unwrap_or_default()).into()
}

/// The path of the process's executable.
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

/// A pair of (id, parent's id) for each process on the system.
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
