//! All of this crate's `unsafe` code: the calls into OpenCL, and the calls into the operating
//! system. The `unix` and `windows` folders offer the same main modules, and one of them is
//! compiled.
//!
//! No Rust signature can make a call into an unknown driver sound. The functions that make such
//! calls keep our side of each contract. They run only in a worker process, whose death is expected
//! and reported, unless the user asks for `--in-process`.

#![allow(unsafe_code)]

mod account;
mod channel;
mod library;
pub mod opencl;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod retry;
mod stdout_redirect;

pub use account::Account;
use channel::{Channel, READ_WAIT};
pub use library::{Library, Visibility};
pub use os::*;
pub use retry::RetryOnWouldBlock;
pub use stdout_redirect::StdoutRedirect;
