//! Infers what it can from a command's files, when none of the command's processes was seen with an
//! OpenCL loader (`libOpenCL.so` or `OpenCL.dll`).
//!
//! The command may have ended too quickly for polling to see the loader, or it may have looked for
//! a loader and found none.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clprobe_model::limits::SEARCHED_BYTES;
use clprobe_probe::discover::System;
use indexmap::IndexSet;

use super::{ObservedProcess, system};

/// Describes the command. `program` is the command's executable, and `at_start` is what was known
/// as it started. `files` are the executables and libraries that its processes had loaded.
pub fn infer(
    system: &System,
    program: &Path,
    at_start: ObservedProcess,
    files: &IndexSet<PathBuf>,
    was_traced: bool,
) -> ObservedProcess {
    // The tracer misses nothing, so then there is nothing to guess.
    if was_traced {
        return at_start;
    }
    let mut observed = system::infer_loader(system, program, at_start);
    if observed.loader.is_none() && cfg!(target_os = "linux") {
        let names =
            loader_names_in(std::iter::once(program).chain(files.iter().map(AsRef::as_ref)));
        let is_found = |(file, name): &(&Path, String)| {
            system.locate(name).is_some() || file.with_file_name(name).exists()
        };
        if !names.iter().any(is_found) {
            let names: BTreeSet<String> = names.into_iter().map(|(_, name)| name).collect();
            observed.record.may_have_looked_for = names.into_iter().collect();
        }
    }
    observed
}

/// The loader names that occur in these files, each with its file.
///
/// A failed search for a library leaves no trace in a process. But a program that opens the loader
/// at run time has the loader's name among its strings. At most [`SEARCHED_BYTES`] are read in all.
fn loader_names_in<'a>(files: impl Iterator<Item = &'a Path>) -> BTreeSet<(&'a Path, String)> {
    const NAME: &str = "libOpenCL.so";
    let mut names = BTreeSet::new();
    let mut budget = SEARCHED_BYTES as u64;
    for file in files {
        let size = file
            .metadata()
            .ok()
            .filter(|metadata| metadata.is_file())
            .map(|metadata| metadata.len());
        let Some(rest) = size.and_then(|size| budget.checked_sub(size)) else { continue };
        budget = rest;
        let bytes = std::fs::read(file).unwrap_or_default();
        for start in memchr::memmem::find_iter(&bytes, NAME) {
            let after = bytes[start + NAME.len()..].iter().take(8).map(|&byte| char::from(byte));
            let version: String = after.take_while(|&c| c == '.' || c.is_ascii_digit()).collect();
            names.insert((file, format!("{NAME}{}", version.trim_end_matches('.'))));
        }
    }
    names
}
