//! Works out what changed between two reports, and which of many reports are alike.
//!
//! A [`Comparer`] pairs up the drivers, platforms and devices of two reports, going by
//! `identities`. For each pair it compares the parameters (`values`) and the other facts (`facts`),
//! and lists each [`Change`]. [`Rules`] say what is compared. [`fleet`] builds on that to group
//! many reports. `render::diff` draws the result.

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
