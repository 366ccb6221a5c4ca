//! All of this crate's `unsafe` code, which is calls into the operating system.

#![allow(unsafe_code)]

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;
mod restrictions;

pub use os::*;
pub(crate) use restrictions::Restrictions;

/// Only Linux can keep a worker from writing.
#[cfg(not(target_os = "linux"))]
pub(crate) fn can_confine() -> bool {
    false
}
