//! One file for each operating system, behind the same six functions:
//!
//! - `loader_candidates`: what an application might get as its OpenCL library, likeliest first.
//! - `registrations`: the drivers and layers that a loader would load.
//! - `library_folders`: where a library's bare name is looked for.
//! - `installed_drivers`, `installed_loaders`: what is there, in use or not.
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
