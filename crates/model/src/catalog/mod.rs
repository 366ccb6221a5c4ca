//! Every platform and device query: its code, names, type, condition and meaning.

pub mod glossary;
pub mod image_formats;
pub mod layouts;
pub mod names;
mod param;
pub mod params;
mod query;
mod scope;
mod types;
mod version;

pub use param::{Param, Sizing, Subject, Unit};
pub use query::{OfDevice, OfPlatform, Query, shape};
pub use scope::Scope;
pub use types::{Element, Layout, Names, Type, Width};
pub use version::Version;
