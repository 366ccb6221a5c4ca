//! Keeps what a driver in this process prints out of our result.

use std::ffi::{c_int, c_void};

const STANDARD_OUTPUT: c_int = 1;
const STANDARD_ERROR: c_int = 2;

// Windows's C library has these too, and there they also change the process's standard handles.
unsafe extern "C" {
    #[cfg_attr(windows, link_name = "_dup")]
    fn dup(descriptor: c_int) -> c_int;
    #[cfg_attr(windows, link_name = "_dup2")]
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// While this lives, standard output leads to standard error.
pub struct Diversion {
    real_output: c_int,
}

impl Diversion {
    pub fn start() -> Self {
        // SAFETY: each call takes plain numbers.
        unsafe {
            let real_output = dup(STANDARD_OUTPUT);
            dup2(STANDARD_ERROR, STANDARD_OUTPUT);
            Self { real_output }
        }
    }
}

impl Drop for Diversion {
    fn drop(&mut self) {
        // SAFETY: null stands for all of C's streams, and the other call takes plain numbers.
        unsafe {
            fflush(std::ptr::null_mut());
            dup2(self.real_output, STANDARD_OUTPUT);
        }
    }
}
