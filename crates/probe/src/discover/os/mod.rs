//! The parts of discovery that differ between operating systems.
//!
//! Each system has one file, which offers the same six functions:
//!
//! - `loader_candidates`: what an application might get as its OpenCL library, likeliest first.
//! - `registrations`: the drivers and layers that a loader would load.
//! - `library_folders`: the folders that are searched for a library that is named without a path.
//! - `installed_drivers`: the drivers that can be found on the machine, registered or not.
//! - `installed_loaders`: the loaders that can be found on the machine, in use or not.
//! - `host`: the facts about the machine.

#[cfg(target_os = "android")]
#[path = "android.rs"]
mod this;
#[cfg(target_os = "freebsd")]
#[path = "freebsd.rs"]
mod this;
#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod this;
#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod this;
#[cfg(windows)]
#[path = "windows.rs"]
mod this;

#[cfg(target_os = "linux")]
mod sysfs;
#[cfg(unix)]
mod unix;

#[cfg(target_os = "linux")]
pub use sysfs::{device_nodes, limits_in, name_of, parse_limits};
#[cfg(windows)]
pub use this::{drivers_of_other_bitness, system_folder_of_other_bitness};
pub use this::{
    host, installed_drivers, installed_loaders, library_folders, loader_candidates, registrations,
};
