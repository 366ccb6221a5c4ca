//! Unix's side of the functions that differ by system.

pub mod facts;
pub(super) mod linking;
pub mod private_folder;
pub mod process;
