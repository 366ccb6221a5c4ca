//! Windows's side of the functions that differ by system.

mod exit_watch;
pub mod inherited;
pub mod launch;
pub(crate) mod other_processes;
pub(crate) mod signals;

pub(crate) use exit_watch::ExitWatch;
