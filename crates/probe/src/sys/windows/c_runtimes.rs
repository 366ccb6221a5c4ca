//! Turns off the buffering of C's standard output and standard error in a worker on Windows.
//!
//! C buffers output that goes to a pipe, so a driver that crashes loses its last messages. On Unix
//! one call turns buffering off for the whole process. Windows has several C runtimes, each with
//! streams of its own, and a driver need not use the runtime that we do. So the worker loads the
//! two runtimes that are part of Windows before any driver does, and turns buffering off in both. A
//! driver that has a runtime linked into its own DLL is out of reach.

use std::ffi::{c_char, c_int};
use std::ptr::null_mut;

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_SYSTEM32, Library};

/// Visual C++'s runtime since 2015, and the older one that MinGW uses.
const RUNTIMES: [&str; 2] = ["ucrtbase.dll", "msvcrt.dll"];
const STANDARD_OUTPUT_AND_ERROR: [u32; 2] = [1, 2];
/// C's `_IONBF`.
const UNBUFFERED: c_int = 4;

/// The older runtime's `FILE`. Only its size matters, for stepping through the array of streams.
#[repr(C)]
struct Stream {
    position: *mut c_char,
    count: c_int,
    buffer: *mut c_char,
    state: [c_int; 4],
    temporary_name: *mut c_char,
}

type StreamByIndex = unsafe extern "C" fn(u32) -> *mut Stream;
type SetBuffering = unsafe extern "C" fn(*mut Stream, *mut c_char, c_int, usize) -> c_int;

pub(crate) fn unbuffer_output() {
    for name in RUNTIMES {
        // An error is ignored. If this Windows lacks a runtime, no driver can print through that
        // runtime.
        let _ = unbuffer_runtime(name);
    }
}

fn load(name: &str) -> Result<Library, libloading::Error> {
    // SAFETY: it is a part of Windows, and is loaded from the system's folder only.
    let runtime = unsafe { Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) }?;
    // The setting would be lost if the runtime were unloaded before a driver needs it.
    runtime.pin()?;
    Ok(runtime)
}

fn unbuffer_runtime(name: &str) -> Result<(), libloading::Error> {
    let runtime = load(name)?;
    for index in STANDARD_OUTPUT_AND_ERROR {
        // SAFETY: the types are those of the runtimes' headers, and `_iob` has at least 3 streams.
        unsafe {
            let stream = match runtime.get::<StreamByIndex>(b"__acrt_iob_func") {
                Ok(stream_by_index) => stream_by_index(index),
                Err(_) => runtime.get::<*mut Stream>(b"_iob")?.add(index as usize),
            };
            runtime.get::<SetBuffering>(b"setvbuf")?(stream, null_mut(), UNBUFFERED, 0);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::process::Command;

    use super::*;

    /// Prints each runtime's name through that runtime, and dies without flushing anything.
    fn print_and_die() -> ! {
        unbuffer_output();
        for name in RUNTIMES {
            let (runtime, text) = (load(name).unwrap(), CString::new(name).unwrap());
            // SAFETY: `puts` takes a C string.
            unsafe {
                let puts = runtime.get::<unsafe extern "C" fn(*const c_char) -> c_int>(b"puts");
                puts.unwrap()(text.as_ptr());
            }
        }
        crate::sys::process::exit_worker()
    }

    #[test]
    fn output_through_either_runtime_survives_a_sudden_end() {
        const IS_CHILD: &str = "CLPROBE_TEST_CHILD";
        if std::env::var_os(IS_CHILD).is_some() {
            print_and_die();
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("survives_a_sudden_end").env(IS_CHILD, "1").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(RUNTIMES.iter().all(|name| printed.contains(name)), "{printed}");
    }
}
