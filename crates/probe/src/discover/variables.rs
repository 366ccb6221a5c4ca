//! Environment variables, and the drivers and layers that they name.

use std::collections::BTreeMap;
use std::ffi::OsString;

use clprobe_model::report::{Driver, ICD_FILENAMES, LAYERS, Layer, Loader, NO_LIBRARY, SourceType};

use super::paths::libraries_in;

/// All of a process's variables, which may hold secrets.
pub type Environment = BTreeMap<OsString, OsString>;

/// Those of these variables that are set. On Windows a name's case does not count.
pub fn values_of(names: &[&str], environment: &Environment) -> BTreeMap<String, String> {
    let values = names.iter().filter_map(|&name| {
        let is_it = |other: &OsString| {
            if cfg!(windows) { other.eq_ignore_ascii_case(name) } else { other == name }
        };
        let (_, value) = environment.iter().find(|(other, _)| is_it(other))?;
        Some((name.into(), value.to_string_lossy().into()))
    });
    values.collect()
}

/// The variable's value, if `loader` reads it.
pub fn variable(loader: &Loader, name: &str) -> Option<OsString> {
    if loader.loads_drivers() && !loader.reads(name) {
        return None;
    }
    std::env::var_os(name)
}

pub(crate) fn drivers_in_filenames(value: Option<OsString>) -> impl Iterator<Item = Driver> {
    libraries_in(value)
        .into_iter()
        .filter(|library| library != NO_LIBRARY)
        .map(|library| Driver::new(SourceType::Variable, ICD_FILENAMES, library))
}

pub(crate) fn layers_in_variable(loader: &Loader) -> impl Iterator<Item = Layer> {
    let libraries = libraries_in(variable(loader, LAYERS));
    libraries.into_iter().map(|library| Layer::new(LAYERS.into(), library.display().to_string()))
}
