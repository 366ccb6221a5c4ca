//! What changed between two reports, and which of many reports are alike.

mod change;
mod comparer;
mod facts;
pub mod fleet;
mod identities;
mod rules;
mod values;

pub use change::{Change, ChangeKind, Place, Subject};
pub use comparer::Comparer;
pub use rules::{Extent, Rules};
