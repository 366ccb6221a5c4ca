//! Our shim over OpenCL's C interface. Every call into a loader or a driver goes through it.
//!
//! Nothing is ever released. A worker ends soon after its calls, and a release would only be one
//! more chance for a driver to crash.

mod api;
mod buffer;
mod call;
pub mod compute;
mod info;
pub mod launch;
mod memory;
mod runtime;

pub use call::after_each_call;
pub use info::{Info, addresses, pointers};
pub use runtime::{Device, Platform, Runtime};
