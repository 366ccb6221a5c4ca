//! Redirects standard output to standard error.
//!
//! Under `--in-process`, drivers run in clprobe's own process. Without this, what they print would
//! be mixed into clprobe's output.

use std::ffi::{c_int, c_void};

const STANDARD_OUTPUT: c_int = 1;
const STANDARD_ERROR: c_int = 2;

// Windows's C library has these functions too, and there they also change the process's standard
// handles.
unsafe extern "C" {
    #[cfg_attr(windows, link_name = "_dup")]
    fn dup(descriptor: c_int) -> c_int;
    #[cfg_attr(windows, link_name = "_dup2")]
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// While this value lives, standard output goes to standard error.
pub struct StdoutRedirect {
    /// A copy of the original file descriptor, from which standard output is restored.
    real_output: c_int,
}

impl StdoutRedirect {
    pub fn start() -> Self {
        // SAFETY: each call takes plain numbers.
        unsafe {
            let real_output = dup(STANDARD_OUTPUT);
            dup2(STANDARD_ERROR, STANDARD_OUTPUT);
            Self { real_output }
        }
    }
}

impl Drop for StdoutRedirect {
    fn drop(&mut self) {
        // SAFETY: null stands for all of C's streams, and the other call takes plain numbers.
        unsafe {
            fflush(std::ptr::null_mut());
            dup2(self.real_output, STANDARD_OUTPUT);
        }
    }
}
