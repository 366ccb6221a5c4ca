//! The result of searching for registrations, which are the files, registry values and environment
//! variables that tell an OpenCL loader what to load.

use std::path::PathBuf;

use clprobe_model::report::{Driver, Layer};

#[derive(Default)]
pub struct Registrations {
    pub drivers: Vec<Driver>,
    /// Drivers that another loader would load, but that this loader does not look for. On Windows,
    /// also the drivers that `run` has hidden.
    pub passed_over: Vec<Driver>,
    /// Libraries that the loader puts between a program and the drivers.
    pub layers: Vec<Layer>,
    /// The folder that the `.icd` files were looked for in.
    pub folder: Option<PathBuf>,
    /// Whether the loader is expected to hang, because an `.icd` file is a pipe or is enormous.
    pub stalls_loader: bool,
}
