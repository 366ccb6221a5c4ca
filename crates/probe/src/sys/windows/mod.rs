//! The Windows versions of the functions that differ between operating systems.

mod c_runtimes;
pub(crate) mod exceptions;
pub mod facts;
pub(super) mod linking;
pub mod private_folder;
pub mod process;
mod timed_pipe;
