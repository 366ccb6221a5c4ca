//! Windows's side of the functions that differ by system.

mod c_runtimes;
pub(crate) mod exceptions;
pub mod facts;
pub(super) mod linking;
pub mod private_folder;
pub mod process;
mod timed_pipe;
