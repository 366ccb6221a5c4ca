//! Lists a machine's OpenCL platforms and devices, and survives any driver.
//!
//! OpenCL is a standard for running small programs, called *kernels*, on GPUs and other processors.
//! A program links to the *loader*, a library that passes each call on to a vendor's *driver*. A
//! driver presents itself as a *platform*, which lists *devices*. The properties of a platform or a
//! device, such as its name or its memory size, are called *parameters*.
//!
//! An OpenCL program's first call loads every installed driver, so one bad driver can crash or hang
//! the program. This library loads drivers only in *workers*, which are child processes. A driver
//! that fails in a worker is reported, and the other drivers' devices are still listed.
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
//! # Where to start
//!
//! [`Probe::run`] returns an [`Inventory`] of [`Platform`]s and [`Device`]s. Each parameter has a
//! constant in [`params`], and [`Device::get`] returns its value as a number, as text or as one of
//! the [`types`]. [`Device::meets`] tests a device against a condition, [`Device::test_kernel`]
//! checks that a device works, and [`Device::variables`] returns the environment variables that
//! steer a child process to a device.
//!
//! # Features
//!
//! - `cli` is on by default, and enables the dependencies that only the `clprobe` program needs. A
//!   library user turns it off with `default-features = false`.
//! - `opencl3` adds `Device::to_opencl3`, which opens a probed device with the crate of that name.

#![warn(missing_docs)]

mod answer;
mod condition;
mod device;
mod failure;
mod inventory;
#[cfg(feature = "opencl3")]
mod opencl3;
mod platform;
mod probe;
mod using;

pub use answer::{Answer, QueryFailure};
pub use clprobe_model::ability::Ability;
pub use clprobe_model::catalog::{Query, Shape, Version, params, types};
pub use clprobe_model::error::Error;
pub use clprobe_model::report::{DeviceId, Kind, Set, Value};
pub use condition::Condition;
pub use device::Device;
pub use failure::{DriverFailure, FailedDriver, Problem};
pub use inventory::Inventory;
pub use platform::Platform;
pub use probe::{Probe, run_worker_if_requested};
pub use using::KernelTest;
