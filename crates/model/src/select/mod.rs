//! Choosing devices and parameters: keys, conditions and `require`.

mod comparison;
pub mod condition;
mod domain;
pub mod filter;
pub mod host_key;
pub mod key;
pub mod mismatch;
pub mod require;
