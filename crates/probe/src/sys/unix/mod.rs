//! The Unix versions of the functions that differ between operating systems.

pub mod facts;
pub(super) mod linking;
pub mod private_folder;
pub mod process;
