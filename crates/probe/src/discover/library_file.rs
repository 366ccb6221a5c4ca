//! What a library's file is: for which processor, whose copy, and why it would not load.

use std::path::{Path, PathBuf};

use clprobe_model::report::{LoadProblem, OwnLibrary};

use super::paths::{resolved, shown};
use super::{System, header};

/// The system's `reason` can mislead: glibc calls another processor's library missing.
pub(crate) fn diagnose(
    system: &System,
    library: &str,
    file: Option<&Path>,
    reason: String,
) -> (LoadProblem, String) {
    // glibc starts with the name of the file that it has trouble with.
    let is_about =
        |name: &str| reason.starts_with(&format!("{name}: ")) && !reason.contains("symbol");
    let Some(file) = file else {
        let problem = match cfg!(target_os = "linux") && !is_about(library) {
            _ if reason.contains("ELFCLASS") => LoadProblem::WrongArchitecture,
            // The system looks in more places than we do, and found it.
            true => LoadProblem::DependencyMissing,
            false => LoadProblem::LibraryMissing,
        };
        return (problem, reason);
    };
    let ours = std::env::consts::ARCH;
    match (header::architecture(file), missing_dlls(system, file).join(", ")) {
        (Some(theirs), _) if theirs != ours => (
            LoadProblem::WrongArchitecture,
            format!("it is built for {theirs}, and this process is {ours}"),
        ),
        (None, _) => (LoadProblem::NotALibrary, reason),
        _ if is_about(&file.display().to_string()) => (LoadProblem::NotALibrary, reason),
        (_, none) if none.is_empty() => (LoadProblem::DependencyMissing, reason),
        (_, missing) => (LoadProblem::DependencyMissing, format!("it needs {missing}: {reason}")),
    }
}

/// Windows does not say which DLL it could not find.
fn missing_dlls(system: &System, file: &Path) -> Vec<String> {
    let mut names = if cfg!(windows) { header::imported_libraries(file) } else { Vec::new() };
    names.retain(|name| {
        let is_api_set = name.contains("-ms-win-");
        !is_api_set && !file.with_file_name(name).exists() && system.locate(name).is_none()
    });
    names
}

/// The name by which others ask for a file, such as `libstdc++.so.6` for `libstdc++.so.6.0.28`.
pub fn soname(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let version = name.find(".so.").map_or(name.len(), |at| at + ".so.".len());
    name[version..].find('.').map_or(&*name, |end| &name[..version + end]).into()
}

/// Whether it is part of the C library, of which a process can have only one copy.
pub fn is_c_library(name: &str) -> bool {
    let parts = ["ld-", "libc.", "libdl.", "libm.", "libpthread.", "librt.", "libutil."];
    parts.iter().any(|start| name.starts_with(start))
}

/// Whether it is in a folder from which our own workers get their libraries.
pub fn is_the_systems(system: &System, file: &Path) -> bool {
    system
        .libraries(file.file_name().unwrap_or_default())
        .any(|copy| resolved(&copy) == resolved(file))
}

/// The library with the distribution's copy of it, if it is not that copy.
pub fn shadowing(system: &System, file: &Path) -> Option<OwnLibrary> {
    let folders = ["/usr/lib", "/usr/lib64", "/lib", "/lib64"].map(|it| system.path(it));
    let is_packaged =
        |copy: &PathBuf| folders.iter().any(|it| copy.starts_with(it)) && header::is_native(copy);
    let copies = Vec::from_iter(system.libraries(soname(file)).filter(is_packaged));
    let is_own = copies.iter().all(|copy| resolved(copy) != resolved(file));
    let copy = copies.first().filter(|_| is_own && !is_c_library(&soname(file)))?;
    Some(OwnLibrary { path: shown(file), system_copy: Some(shown(copy)) })
}
