//! The catalogue of every parameter that an OpenCL platform or device can be asked for.
//!
//! OpenCL has one function for querying platforms and one for devices. Each takes a parameter's
//! numeric code and returns untyped bytes. The catalogue records the rest: each parameter's names,
//! its C type, its meaning, and the versions and extensions that have it.
//!
//! - [`params`] has the rows. Each row is a [`Param`], wrapped in a typed [`Query`] constant.
//! - [`Scope`] lists the parameters of a platform or a device, and finds them by name.
//! - [`Type`] describes a C type as data. [`types`] and [`shape`] give the matching Rust types.
//! - [`glossary`] explains OpenCL's other names, such as extensions and error codes.

mod c_type;
pub mod glossary;
pub mod image_formats;
mod param;
pub mod params;
mod query;
mod scope;
pub mod shape;
pub mod types;
mod version;

pub use c_type::{Element, Layout, Names, Type, Width};
pub use param::{Param, Sizing, Subject, Unit};
pub use query::{OfDevice, OfPlatform, Query};
pub use scope::Scope;
pub use shape::{CType, Member, Shape};
pub use version::Version;
