//! Lists a machine's OpenCL platforms and devices, and survives any driver.
//!
//! An OpenCL program's first call loads every installed driver, and one bad driver then crashes or
//! hangs the program. This library loads drivers only in *workers*, which are child processes. A
//! driver that fails there is reported, and the other drivers' devices are still listed.
//!
//! ```standalone_crate
//! use std::time::Duration;
//!
//! fn main() -> Result<(), clprobe::Error> {
//!     clprobe::run_worker_if_requested();
//!     let inventory = clprobe::Probe::new().timeout(Duration::from_secs(20)).run()?;
//!     for device in inventory.devices() {
//!         println!("{} {:?}", device.name(), device.get(clprobe::params::GLOBAL_MEM_SIZE));
//!     }
//!     for driver in inventory.failed_drivers() {
//!         println!("{} {}", driver.library, driver.failure);
//!     }
//!     Ok(())
//! }
//! ```
//!
//! By default a worker is your own program, started again, which is why `main` begins with
//! [`run_worker_if_requested`]. A test harness or a plug-in has no `main` of its own, and names an
//! installed `clprobe` with [`Probe::worker`] instead.
//!
//! The library prints nothing, installs no signal handler, and reaps only its own children. It can
//! be called from several threads at once.
//!
//! # Features
//!
//! - `cli` is on by default, and holds all that only the `clprobe` program needs. A library user
//!   turns it off with `default-features = false`.
//! - `opencl3` adds `Device::to_opencl3`, which opens a probed device with the crate of that name.

#![warn(missing_docs)]
// Parts of the shared modules serve only the program. A build with `cli` finds what is truly dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// docs/architecture.md is the map of these modules.
mod api;
mod assess;
mod catalog;
mod discover;
mod doctor;
mod error;
mod known;
mod limits;
mod pairing;
mod probe;
mod report;
mod secrets;
mod supervise;
mod sys;
mod text;
mod verdict;
mod worker;

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod clinfo;
#[cfg(feature = "cli")]
mod compare;
#[cfg(feature = "cli")]
mod compute;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod explain;
#[cfg(feature = "cli")]
mod input;
#[cfg(all(feature = "cli", any(target_os = "linux", windows)))]
mod layer;
#[cfg(feature = "cli")]
mod lint;
#[cfg(feature = "cli")]
mod redact;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod scratch;
#[cfg(feature = "cli")]
mod select;
#[cfg(feature = "cli")]
mod store;

pub use api::{
    Device, DriverFailure, FailedDriver, Inventory, Platform, Probe, Problem,
    run_worker_if_requested,
};
pub use catalog::{Query, Version, params};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::Error;
pub use report::{DeviceId, Kind, Set, Shape, Value};
