//! Our wrappers around OpenCL's C interface. Every call into a loader or a driver goes through
//! them.
//!
//! Start at [`Runtime`], which leads from a library to its [`Platform`]s and their [`Device`]s. An
//! [`Info`] makes queries about either.
//!
//! No OpenCL object is ever released. A worker ends soon after its calls, and a release would only
//! be one more chance for a driver to crash.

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
