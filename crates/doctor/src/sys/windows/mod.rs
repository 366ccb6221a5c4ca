//! The Windows versions of the functions that differ between operating systems.

mod exit_watch;
pub mod inherited;
pub mod launch;
pub(crate) mod other_processes;
pub(crate) mod signals;

pub(crate) use exit_watch::ExitWatch;
