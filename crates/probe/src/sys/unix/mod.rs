//! Unix's side of the functions that differ by system.

#[cfg(target_os = "linux")]
mod confine;
#[cfg(all(target_os = "linux", feature = "cli"))]
mod exit_watch;
pub mod facts;
#[cfg(feature = "cli")]
pub mod inherited;
#[cfg(feature = "cli")]
pub mod launch;
pub(super) mod linking;
#[cfg(feature = "cli")]
pub mod private_folder;
pub mod process;
#[cfg(target_os = "linux")]
pub mod ptrace;
#[cfg(all(target_os = "linux", feature = "cli"))]
pub mod signals;
#[cfg(all(target_os = "linux", feature = "cli"))]
pub mod witness;

#[cfg(target_os = "linux")]
pub use confine::can_confine;
#[cfg(all(target_os = "linux", feature = "cli"))]
pub use exit_watch::ExitWatch;
