//! Tests of the *inventory*, which is what `clprobe` does without a command: it finds the drivers,
//! queries their platforms and devices, and prints the answers.

pub mod blame;
mod debugging;
mod discovery;
pub mod faults;
#[cfg(target_os = "linux")]
pub mod lifetime;
#[cfg(windows)]
mod registry;
#[cfg(target_os = "linux")]
mod services;
mod summary;
#[cfg(unix)]
mod terminal;
mod values;
