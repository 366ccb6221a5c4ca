//! Gives a user's program clprobe's OpenCL layer.
//!
//! A layer is a library that the OpenCL loader puts between a program and the drivers. Ours records
//! the program's calls for `doctor`, and hides platforms for `run`. It is in `crates/layer`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

use clprobe_model::report::LAYERS;

use crate::discover::Environment;
use crate::discover::paths::split_path_list;
use crate::store;

fn file_name() -> String {
    format!("{DLL_PREFIX}clprobe_layer{DLL_SUFFIX}")
}

/// Whether `library` is clprobe's layer, going by its file name alone.
pub fn is_our_layer(library: &Path) -> bool {
    library.ends_with(file_name())
}

/// Writes the layer to disk, and returns a value for `OPENCL_LAYERS` that lists the user's layers
/// and then ours. `library` is the contents of the layer's shared library.
///
/// Our layer comes last for two reasons. The last layer sits next to the program, where it sees the
/// program's own arguments. Also, the ocl-icd loader cuts the variable in place at its first colon,
/// so a child process inherits only the first entry. That entry must stay the user's.
pub fn install(library: &[u8]) -> io::Result<OsString> {
    let mut layers = other_layers(std::env::var_os(LAYERS));
    layers.push(store::save("layer", &file_name(), library)?);
    std::env::join_paths(layers).map_err(io::Error::other)
}

/// The layers in `list`, a value of `OPENCL_LAYERS`, without ours.
fn other_layers(list: Option<OsString>) -> Vec<std::path::PathBuf> {
    let mut layers = split_path_list(list);
    layers.retain(|layer| !is_our_layer(layer));
    layers
}

/// Removes our layer from `OPENCL_LAYERS` in an observed program's environment. Returns whether the
/// layer was still there, since a launcher may have removed it.
pub fn remove_from(environment: &mut Environment) -> bool {
    let list = environment.get(OsStr::new(LAYERS)).cloned();
    if !split_path_list(list.clone()).iter().any(|layer| is_our_layer(layer)) {
        return false;
    }
    match std::env::join_paths(other_layers(list)) {
        Ok(others) if !others.is_empty() => environment.insert(LAYERS.into(), others),
        _ => environment.remove(OsStr::new(LAYERS)),
    };
    true
}
