//! The Unix versions of the functions that differ between operating systems. Those for observing
//! and confining processes exist only on Linux.

#[cfg(target_os = "linux")]
pub(super) mod confine;
#[cfg(target_os = "linux")]
mod exit_watch;
pub mod inherited;
pub mod launch;
#[cfg(target_os = "linux")]
pub(crate) mod ptrace;
#[cfg(target_os = "linux")]
pub(crate) mod signals;
#[cfg(target_os = "linux")]
pub(crate) mod witness;

#[cfg(target_os = "linux")]
pub(crate) use {confine::can_confine, exit_watch::ExitWatch};
