//! Wrappers for Windows's functions that load DLLs and find their files.

use std::ffi::{OsStr, OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
};

/// Windows does not take a forward slash as a separator when it loads a DLL.
fn with_backslashes(name: &OsStr) -> PathBuf {
    Path::new(name).components().collect()
}

/// Loads a DLL as Khronos's OpenCL loader does, so that a driver finds the DLLs in its own folder.
pub fn open(name: &OsStr, _is_global: bool) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the library's initialisers run, in a worker.
    unsafe {
        Library::load_with_flags(with_backslashes(name).as_os_str(), LOAD_WITH_ALTERED_SEARCH_PATH)
    }
    .map(Into::into)
}

pub(crate) fn already_open(name: &OsStr) -> Option<libloading::Library> {
    Library::open_already_loaded(with_backslashes(name).as_os_str()).ok().map(Into::into)
}

/// The file of the loaded module that contains this address.
pub fn file_of(address: *mut c_void) -> Option<OsString> {
    let mut module = std::ptr::null_mut();
    let mut path = vec![0_u16; 32_768];
    // SAFETY: the address is not followed, and the buffer's length is passed with it.
    let length = unsafe {
        if GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address.cast(), &mut module)
            == 0
        {
            return None;
        }
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    (length > 0).then(|| OsString::from_wide(&path[..length as usize]))
}
