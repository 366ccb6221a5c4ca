//! Reads environment variables, and the drivers and layers that the OpenCL loader's variables name.

use std::collections::BTreeMap;
use std::ffi::OsString;

use clprobe_model::report::{Driver, ICD_FILENAMES, LAYERS, Layer, Loader, NO_LIBRARY, SourceType};

use super::paths::split_path_list;

/// All of a process's variables, which may hold secrets.
pub type Environment = BTreeMap<OsString, OsString>;

/// The name and value of a variable, if it is set. On Windows, names match in any case.
pub fn find<'a>(name: &str, environment: &'a Environment) -> Option<(&'a OsString, &'a OsString)> {
    let has_name = |other: &OsString| {
        if cfg!(windows) { other.eq_ignore_ascii_case(name) } else { other == name }
    };
    environment.iter().find(|(other, _)| has_name(other))
}

/// The values of the variables in `names` that are set.
pub fn values_of(names: &[&str], environment: &Environment) -> BTreeMap<String, String> {
    let values = names.iter().filter_map(|&name| {
        let (_, value) = find(name, environment)?;
        Some((name.into(), value.to_string_lossy().into()))
    });
    values.collect()
}

/// The variable's value in our environment, unless `loader` is known to ignore that variable.
pub fn variable(loader: &Loader, name: &str) -> Option<OsString> {
    if loader.loads_drivers() && !loader.reads(name) {
        return None;
    }
    std::env::var_os(name)
}

/// The drivers in a value of `OCL_ICD_FILENAMES`, which lists libraries for the loader to load.
pub(crate) fn drivers_in_filenames(value: Option<OsString>) -> impl Iterator<Item = Driver> {
    split_path_list(value)
        .into_iter()
        .filter(|library| library != NO_LIBRARY)
        .map(|library| Driver::new(SourceType::Variable, ICD_FILENAMES, library))
}

/// The layers in `OPENCL_LAYERS`, if `loader` reads that variable.
pub(crate) fn layers_in_variable(loader: &Loader) -> impl Iterator<Item = Layer> {
    let libraries = split_path_list(variable(loader, LAYERS));
    libraries.into_iter().map(|library| Layer::new(LAYERS.into(), library.display().to_string()))
}
