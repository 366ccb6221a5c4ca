//! Says why a device is missing or broken.
//!
//! The rules in [`findings`] are pure functions of a report, and every report is judged by them.
//! The rest gathers the evidence that only `clprobe doctor` has time for, in the order of `examine`.

pub mod findings;

#[cfg(feature = "cli")]
mod application;
#[cfg(feature = "cli")]
mod closer_look;
#[cfg(feature = "cli")]
mod examine;
#[cfg(feature = "cli")]
mod file_index;
#[cfg(feature = "cli")]
pub mod trials;
#[cfg(feature = "cli")]
pub mod watch;

#[cfg(feature = "cli")]
pub use examine::examine;
