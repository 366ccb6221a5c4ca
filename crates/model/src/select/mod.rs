//! Parses and evaluates the command-line arguments that choose devices and parameters.
//!
//! - A [`key::Key`] names one value of a device, such as `memory` or `host.os`.
//! - A [`condition::Condition`] tests a key, as in `memory>=8GB`.
//! - A [`filter::Filter`] combines `--device`, `--type`, `--where` and `--prop`, and narrows a
//!   report.
//! - [`require`] decides which devices count for the `require` and `run` commands.
//! - [`mismatch`] explains why a filter matched nothing.

mod comparison;
pub mod condition;
mod domain;
pub mod filter;
pub mod host_key;
pub mod key;
pub mod mismatch;
pub mod require;
#[cfg(test)]
mod tests;
