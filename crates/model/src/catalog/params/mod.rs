//! A typed constant for every parameter of a platform or a device.
//!
//! Pass one to `Device::get` or `Platform::get` to read the driver's answer. The constants for
//! platforms start with `PLATFORM_`, except that `PLATFORM` itself is a parameter of a device.

// Each file holds one subject, and each row declares one parameter. To add a parameter, add a row.
//
// A row has the form `CONSTANT: Shape = param(code, JSON key, C name, C type)`, followed by builder
// methods. The `params!` macro in `catalog/query.rs` explains the shape and the C type, and
// `catalog/param.rs` has the methods. These are the usual ones:
//
// - `.since(major, minor)` is the OpenCL version that introduced the parameter.
// - `.with(extensions)` names the extensions that also define it.
// - `.about(label, help)` is the text that users see.

mod arithmetic;
mod atomics;
mod compiler;
mod extensions;
mod hardware;
mod identity;
mod images;
mod kernels;
mod memory;
mod partitioning;
mod platform;
mod queues;
mod sharing;
mod vectors;
mod work;

pub use arithmetic::*;
pub use atomics::*;
pub use compiler::*;
pub use extensions::*;
pub use hardware::*;
pub use identity::*;
pub use images::*;
pub use kernels::*;
pub use memory::*;
pub use partitioning::*;
pub use platform::*;
pub use queues::*;
pub use sharing::*;
pub use vectors::*;
pub use work::*;

use super::Element::*;
use super::Type::*;
use super::Width::*;
use super::param::param;
use super::query::{OfDevice, OfPlatform, Query, c_type, help, params, rust_type};
use super::{CType, Param, Sizing, Subject, Unit, shape};

pub(super) static PLATFORM_SUBJECTS: &[Subject] = &[Subject::new("Platform", platform::PARAMS)];

/// The headings of a device's parameters, in the order in which they are shown.
pub(super) static DEVICE_SUBJECTS: &[Subject] = &[
    Subject::new("Identity", identity::PARAMS),
    Subject::new("Hardware", hardware::PARAMS),
    Subject::new("Work-groups", work::PARAMS),
    Subject::new("Memory", memory::PARAMS),
    Subject::new("Sharing", sharing::PARAMS),
    Subject::new("Arithmetic", arithmetic::PARAMS),
    Subject::new("Vectors", vectors::PARAMS),
    Subject::new("Atomics", atomics::PARAMS),
    Subject::new("Images", images::PARAMS),
    Subject::new("Kernels", kernels::PARAMS),
    Subject::new("Queues", queues::PARAMS),
    Subject::new("Partitioning", partitioning::PARAMS),
    Subject::new("Compiler", compiler::PARAMS),
    Subject::new("Extensions", extensions::PARAMS),
];
