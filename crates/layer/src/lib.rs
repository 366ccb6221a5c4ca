//! An OpenCL layer that records what a program does, and the means to read that record.
//!
//! An OpenCL program calls a library known as the *loader*, which passes each call on to a vendor's
//! *driver*. A *layer* is a shared library that the loader puts between the two when the
//! environment variable `OPENCL_LAYERS` names it. So only a process that really uses OpenCL ever
//! loads a layer.
//!
//! This crate is compiled twice. `build.rs` makes the shared library from it. clprobe links the
//! ordinary build, which holds that library as [`LIBRARY`], and reads records with [`RecordFile`].
//!
//! # OpenCL's objects
//!
//! A driver offers a *platform*, which holds its *devices*. An application creates a *context* for
//! some devices, and a *queue* of commands for each device that it uses. It has the driver *build*
//! an OpenCL *program* from source, and then *launches* that program's functions, the *kernels*, on
//! a queue. Each of these objects is known by an opaque pointer, its *handle*.
//!
//! # Where to start reading
//!
//! - `entry` has the functions that a loader calls to set the layer up.
//! - `functions` lists every OpenCL function, and generates a wrapper for each.
//! - `call` is what a wrapper does before and after it passes a call on. It uses `details` for the
//!   few calls of which more than a name and an error code is recorded.
//! - [`record`] is the layout of the file in which all of that is stored.
//! - `filter` is the layer's second job: for `clprobe run`, it hides all platforms but one.
//!
//! # Rules for code that runs in someone else's program
//!
//! The layer starts no thread, prints nothing, keeps no file descriptor open, installs no handler
//! and must not panic. It never waits for a lock, because after a `fork` the thread that holds the
//! lock may not exist in the child. An OpenCL call that succeeds costs no system call.
//!
//! The program gets every result unchanged. The driver gets every argument unchanged, with one
//! exception: where the program passes a null pointer for the error code, the layer passes a
//! pointer of its own. The layer also makes a few read-only queries, such as for a device's name or
//! a failed build's log.

#![cfg(any(target_os = "linux", windows))]
#![allow(unsafe_code)]
#![cfg_attr(
    not(test),
    deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

mod arguments;
mod call;
mod cells;
mod details;
pub mod entry;
mod filter;
mod functions;
mod handles;
mod next;
#[cfg_attr(target_os = "linux", path = "os/linux.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;
pub mod record;
mod record_file;
mod start;

pub use cells::{Number, Text};
pub use functions::{Function, Role};
pub use record_file::RecordFile;

/// The variable that names the folder in which each process creates its record. Without this
/// variable the layer records nothing.
pub const RECORDS_VARIABLE: &str = "CLPROBE_RECORDS";

/// The variable that names the only platform that a program is to see.
pub const PLATFORM_VARIABLE: &str = "CLPROBE_RUN_PLATFORM";

/// The contents of the shared library.
#[cfg(not(shared_library))]
pub const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.bin"));
