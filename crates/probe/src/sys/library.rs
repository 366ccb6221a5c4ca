//! Opens shared libraries, such as loaders and drivers, at run time, and looks up their symbols.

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

/// An open library. It is never closed, because unloading a driver is one more chance for the
/// driver to crash.
#[derive(Clone, Copy)]
pub struct Library(&'static libloading::Library);

impl Library {
    /// Loads a library, which runs its initialisers. The error is the system's own explanation.
    pub fn open(name: &OsStr, visibility: Visibility) -> Result<Self, String> {
        match linking::open(name, matches!(visibility, Visibility::Global)) {
            Ok(library) => Ok(Self::leak(library)),
            Err(error) => match error.source() {
                Some(cause) => Err(cause.to_string()),
                None => Err(error.to_string()),
            },
        }
    }

    /// Returns the library only if this process has already loaded it.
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

    /// The file that holds the library's OpenCL entry points. `None` if it exports none.
    pub fn file(self) -> Option<OsString> {
        [c"clGetExtensionFunctionAddress", c"clIcdGetPlatformIDsKHR", c"clGetPlatformIDs"]
            .into_iter()
            .find_map(|name| linking::file_of(self.symbol(name)?.as_ptr()))
    }
}
