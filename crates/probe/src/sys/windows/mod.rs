//! Windows's side of the functions that differ by system.

mod c_runtimes;
mod exit_watch;
pub mod facts;
#[cfg(feature = "cli")]
pub mod inherited;
#[cfg(feature = "cli")]
pub mod launch;
pub(super) mod linking;
pub mod other_processes;
#[cfg(feature = "cli")]
pub mod private_folder;
pub mod process;
#[cfg(feature = "cli")]
pub mod signals;
mod timed_pipe;

pub use exit_watch::ExitWatch;
