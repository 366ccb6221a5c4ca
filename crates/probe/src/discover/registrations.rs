//! What a loader is going to load.

use std::path::PathBuf;

use clprobe_model::report::{Driver, Layer};

#[derive(Default)]
pub struct Registrations {
    pub drivers: Vec<Driver>,
    /// Those that another loader would load, and this one does not look for.
    pub passed_over: Vec<Driver>,
    pub layers: Vec<Layer>,
    /// The folder that the `.icd` files were looked for in.
    pub folder: Option<PathBuf>,
    /// The loader is going to read a pipe or an enormous file.
    pub stalls_loader: bool,
}
