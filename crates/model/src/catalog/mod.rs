//! Every platform and device query: its code, names, type, condition and meaning.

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
