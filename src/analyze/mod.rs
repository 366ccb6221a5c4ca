//! Pure functions of a report: findings, conditions, selection and comparison.

pub mod condition;
pub mod diff;
mod findings;
pub mod key;
pub mod require;
pub mod select;

pub use findings::diagnose;
