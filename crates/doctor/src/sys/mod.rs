//! All of this crate's `unsafe` code, which consists of calls into the operating system.
//!
//! The folders `unix` and `windows` offer the same names where both systems have a feature. This
//! module re-exports the folder that matches the target.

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
