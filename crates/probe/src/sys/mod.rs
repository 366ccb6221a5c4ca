//! All `unsafe` code: the OpenCL shim, and calls into the operating system.
//!
//! No signature can make a call into an unknown driver sound. The functions that make such calls
//! keep our side of each contract, and run only in a worker, whose death is expected and reported,
//! unless the user asks for `--in-process`.

#![allow(unsafe_code)]

mod channel;
#[cfg(feature = "cli")]
mod diversion;
mod library;
pub mod opencl;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod restrictions;
mod retry;

use channel::{Channel, READ_WAIT};
#[cfg(feature = "cli")]
pub use diversion::Diversion;
pub use library::{Library, Visibility};
pub use os::*;
pub use restrictions::{Account, Restrictions};
pub use retry::RetryOnWouldBlock;

/// Only Linux can keep a worker from writing.
#[cfg(not(target_os = "linux"))]
pub fn can_confine() -> bool {
    false
}
