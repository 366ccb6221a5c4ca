//! The report: what was observed on one machine, and what clprobe concludes from it.
//!
//! Start at [`Report`], which holds everything else. Its main parts are these:
//!
//! - [`Host`] describes the machine and its GPUs, as the operating system sees them.
//! - [`Loader`] is the OpenCL library that programs link to, and each [`Driver`] is one driver that
//!   is registered with it.
//! - Each [`Platform`] holds its [`Device`]s. Both keep the driver's answers in [`Answers`].
//! - [`Application`] is a program that `doctor` observed, and each [`Trial`] is an experiment that
//!   `doctor` made.
//! - Each [`Finding`] is something that is wrong or worth knowing.
//!
//! # The report as JSON
//!
//! These types serialise directly to clprobe's JSON, so their field and variant names are a public
//! format. [`json`] reads and writes it. Most structs have an `unknown_keys` field, which keeps
//! whatever a later release added. A field marked `#[serde(skip)]` is filled in only while clprobe
//! probes a machine, which the comments call a *live run*.
//!
//! On a type that derives `JsonSchema`, the doc comments become the descriptions in the published
//! [`schema`], so they are written for users of the JSON. A doc comment on a variant would change
//! the shape of a simple enum's schema, so the enum's own comment describes its values.

mod answers;
mod application;
mod calls;
mod change;
mod check;
mod device;
mod device_id;
mod device_summary;
mod document;
mod driver;
mod experiment;
mod failed_file;
mod failure;
mod finding;
mod gpu;
mod host;
pub mod json;
mod keys;
mod loader;
mod lookup;
mod maker;
mod migrate;
mod param_schema;
mod pci;
mod platform;
mod provenance;
mod resource;
pub mod schema;
mod set;
mod shortcuts;
pub mod strings;
mod trial;
mod value;

pub use answers::{Answer, Answers};
pub use application::{Application, Difference, DriverLoad, View};
pub use calls::*;
pub use change::{Change, Step};
pub use check::{Check, CheckStatus, Feature};
pub use device::{Device, Kind};
pub use device_id::DeviceId;
pub use device_summary::{DeviceSummary, differences};
pub use document::{Entry, Report, SCHEMA_VERSION};
pub use driver::*;
pub use experiment::*;
pub use failed_file::{FailedFile, FileError, UnusableFolder};
pub use failure::{Cause, Failure, Fault, FaultKind};
pub use finding::{Basis, Finding, Label, Origin, Paragraph, Severity};
pub use gpu::Gpu;
pub use host::*;
use keys::is_default;
pub use keys::{UnknownKeys, json_name};
pub use loader::{
    ICD_FILENAMES, ICD_VENDORS, LAYERS, Layer, Loader, LoaderKind, LoaderStatus, NO_LIBRARY,
    RUN_PLATFORM, VENDOR_PATH,
};
pub use lookup::Lookup;
pub use maker::Maker;
pub use pci::PciAddress;
pub use platform::{Platform, Via};
pub use provenance::{Import, ImportFormat, Selection, Tool};
pub use resource::*;
pub use set::Set;
pub use trial::*;
pub use value::Value;
