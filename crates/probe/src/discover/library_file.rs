//! Answers questions about a shared library's file: why it would not load, and whether it is the
//! system's copy or a program's own.

use std::path::{Path, PathBuf};

use clprobe_model::report::{LoadProblem, OwnLibrary};

use super::paths::{absolute_string, resolved};
use super::{System, header};

/// Works out why a library failed to load, and returns the problem with a message.
///
/// `library` is the name that was asked for, and `file` is the file that we found for that name.
/// `reason` is the system's message, which can mislead: glibc says that a library for another
/// processor is missing.
pub(crate) fn diagnose(
    system: &System,
    library: &str,
    file: Option<&Path>,
    reason: String,
) -> (LoadProblem, String) {
    // glibc's message starts with the name of the file that it has trouble with.
    let is_about =
        |name: &str| reason.starts_with(&format!("{name}: ")) && !reason.contains("symbol");
    let Some(file) = file else {
        let problem = if reason.contains("ELFCLASS") {
            LoadProblem::WrongArchitecture
        } else if cfg!(target_os = "linux") && !is_about(library) {
            // The message is about another file. So the system, which looks in more places than we
            // do, has found the library itself.
            LoadProblem::DependencyMissing
        } else {
            LoadProblem::LibraryMissing
        };
        return (problem, reason);
    };
    let ours = std::env::consts::ARCH;
    let architecture = header::architecture(file);
    let missing = missing_dlls(system, file).join(", ");
    let Some(theirs) = architecture else { return (LoadProblem::NotALibrary, reason) };
    if theirs != ours {
        let message = format!("it is built for {theirs}, and this process is {ours}");
        (LoadProblem::WrongArchitecture, message)
    } else if is_about(&file.display().to_string()) {
        (LoadProblem::NotALibrary, reason)
    } else if missing.is_empty() {
        (LoadProblem::DependencyMissing, reason)
    } else {
        (LoadProblem::DependencyMissing, format!("it needs {missing}: {reason}"))
    }
}

/// The DLLs that `file` imports and that we cannot find. Windows's own error does not name them.
/// The list is empty on other systems.
fn missing_dlls(system: &System, file: &Path) -> Vec<String> {
    let mut names = if cfg!(windows) { header::imported_libraries(file) } else { Vec::new() };
    names.retain(|name| {
        // An API set is a name that Windows resolves by itself, and has no file.
        let is_api_set = name.contains("-ms-win-");
        !is_api_set && !file.with_file_name(name).exists() && system.locate(name).is_none()
    });
    names
}

/// The name by which other files ask for a library, such as `libstdc++.so.6` for
/// `libstdc++.so.6.0.28`. It is worked out from the file's name alone.
pub fn soname(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let version = name.find(".so.").map_or(name.len(), |at| at + ".so.".len());
    name[version..].find('.').map_or(&*name, |end| &name[..version + end]).into()
}

/// Whether the library with this file name is part of the C library, of which a process can have
/// only one copy.
pub fn is_c_library(name: &str) -> bool {
    let parts = ["ld-", "libc.", "libdl.", "libm.", "libpthread.", "librt.", "libutil."];
    parts.iter().any(|start| name.starts_with(start))
}

/// Whether `file` is in one of the folders from which our own workers get their libraries.
pub fn is_system_library(system: &System, file: &Path) -> bool {
    system
        .libraries(file.file_name().unwrap_or_default())
        .any(|copy| resolved(&copy) == resolved(file))
}

/// If `file` is a program's own copy of a library that the distribution also has, returns both
/// paths. Parts of the C library never count.
pub fn shadowing(system: &System, file: &Path) -> Option<OwnLibrary> {
    let folders = ["/usr/lib", "/usr/lib64", "/lib", "/lib64"].map(|folder| system.path(folder));
    let is_packaged = |copy: &PathBuf| {
        folders.iter().any(|folder| copy.starts_with(folder)) && header::is_native(copy)
    };
    let copies: Vec<_> = system.libraries(soname(file)).filter(is_packaged).collect();
    let is_own = copies.iter().all(|copy| resolved(copy) != resolved(file));
    if !is_own || is_c_library(&soname(file)) {
        return None;
    }
    let copy = copies.first()?;
    Some(OwnLibrary { path: absolute_string(file), system_copy: Some(absolute_string(copy)) })
}
