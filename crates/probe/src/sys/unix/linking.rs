//! Wrappers for the dynamic linker's `dlopen` and `dladdr`.

use std::ffi::{CStr, OsStr, OsString, c_void};
use std::os::unix::ffi::OsStrExt;

use libloading::os::unix::Library;

/// Loads a library. With `is_global`, libraries that are loaded later can bind to its symbols.
pub fn open(name: &OsStr, is_global: bool) -> Result<libloading::Library, libloading::Error> {
    let visibility = if is_global { libc::RTLD_GLOBAL } else { libc::RTLD_LOCAL };
    // SAFETY: the library's initialisers run, in a worker. RTLD_NOW shows missing symbols here.
    unsafe { Library::open(Some(name), libc::RTLD_NOW | visibility) }.map(Into::into)
}

pub(crate) fn already_open(name: &OsStr) -> Option<libloading::Library> {
    // SAFETY: RTLD_NOLOAD runs no code of the library's.
    let library = unsafe { Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    library.ok().map(Into::into)
}

/// The file of the loaded library that contains this address.
pub fn file_of(address: *mut c_void) -> Option<OsString> {
    // SAFETY: dladdr does not follow the address. On success the name is null or a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}
