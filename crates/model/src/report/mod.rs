//! The model: what was observed on one machine, what is concluded from that, and both as JSON.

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
