//! Shared libraries, opened at run time and never closed.

use std::error::Error;
use std::ffi::{CStr, OsStr, OsString, c_void};
use std::ptr::NonNull;

use super::linking;

/// Whether libraries loaded later can bind to this one's symbols.
#[derive(Clone, Copy)]
pub enum Visibility {
    Global,
    Local,
}

/// Leaked, because unloading a driver is one more chance for it to crash.
#[derive(Clone, Copy)]
pub struct Library(&'static libloading::Library);

impl Library {
    /// The error is the system's own explanation.
    pub fn open(name: &OsStr, visibility: Visibility) -> Result<Self, String> {
        linking::open(name, matches!(visibility, Visibility::Global)).map(Self::leak).map_err(
            |error| match error.source() {
                Some(cause) => cause.to_string(),
                None => error.to_string(),
            },
        )
    }

    pub(crate) fn already_open(name: &OsStr) -> Option<Self> {
        linking::already_open(name).map(Self::leak)
    }

    fn leak(library: libloading::Library) -> Self {
        Self(Box::leak(Box::new(library)))
    }

    pub fn symbol(self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is taken as a bare address, and nothing is called.
        let symbol = unsafe { self.0.get::<*mut c_void>(name.to_bytes_with_nul()) };
        NonNull::new(*symbol.ok()?)
    }

    /// The file that holds its OpenCL entry points.
    pub fn file(self) -> Option<OsString> {
        [c"clGetExtensionFunctionAddress", c"clIcdGetPlatformIDsKHR", c"clGetPlatformIDs"]
            .into_iter()
            .find_map(|name| linking::file_of(self.symbol(name)?.as_ptr()))
    }
}
