//! Where a library's file is, and why it would not load.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use object::{Architecture, Object, ReadCache};

use crate::collect::os;
use crate::report::LoadProblem;

type Parsed<'a> = object::File<'a, &'a ReadCache<File>>;

static FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    os::library_folders()
        .into_iter()
        .filter(|folder| folder.is_absolute() && folder.is_dir())
        .collect()
});

const ARCHITECTURES: [(&str, Architecture); 8] = [
    ("x86_64", Architecture::X86_64),
    ("x86", Architecture::I386),
    ("aarch64", Architecture::Aarch64),
    ("arm", Architecture::Arm),
    ("powerpc64", Architecture::PowerPc64),
    ("riscv64", Architecture::Riscv64),
    ("loongarch64", Architecture::LoongArch64),
    ("s390x", Architecture::S390x),
];

fn is_bare(name: &str) -> bool {
    !name.contains(std::path::is_separator)
}

/// Every file of this name in the folders that libraries are looked for in.
pub fn in_folders(name: &str) -> impl Iterator<Item = PathBuf> {
    FOLDERS.iter().map(move |folder| folder.join(name)).filter(|file| file.is_file())
}

/// The file that a name or path stands for. One for this processor is preferred.
pub fn locate(library: &str) -> Option<PathBuf> {
    if !is_bare(library) {
        return Path::new(library).exists().then(|| library.into());
    }
    in_folders(library).find(|file| is_native(file)).or_else(|| in_folders(library).next())
}

/// A name on the command line is a file in the current directory if there is one.
pub fn as_given(name: &str) -> String {
    if is_bare(name) && !Path::new(name).exists() { to_load(name) } else { shown(name.as_ref()) }
}

/// What to hand to the system. Windows and macOS would seek a bare name in the current directory.
pub fn to_load(library: &str) -> String {
    if !is_bare(library) || cfg!(not(any(windows, target_os = "macos"))) {
        return library.into();
    }
    let file = locate(library).or_else(|| Some(FOLDERS.first()?.join(library)));
    file.map_or_else(|| library.into(), |file| shown(&file))
}

pub fn shown(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

/// With links followed, so that two names of one file compare equal.
pub fn resolved(path: &Path) -> String {
    let real = shown(path.canonicalize().as_deref().unwrap_or(path));
    real.strip_prefix(r"\\?\").filter(|rest| !rest.starts_with("UNC")).unwrap_or(&real).into()
}

fn inspect<T>(path: &Path, look: impl for<'a> FnOnce(&Parsed<'a>) -> T) -> Option<T> {
    let cache = ReadCache::new(path.is_file().then(|| File::open(path))?.ok()?);
    Some(look(&object::File::parse(&cache).ok()?))
}

fn foreign_architecture(path: &Path) -> Option<String> {
    let theirs = inspect(path, |file| file.architecture())?;
    let (_, ours) = ARCHITECTURES.iter().find(|(name, _)| *name == std::env::consts::ARCH)?;
    let known = ARCHITECTURES.iter().find(|(_, architecture)| *architecture == theirs);
    (theirs != *ours).then(|| known.map_or("another processor", |(name, _)| name).into())
}

pub fn is_native(path: &Path) -> bool {
    path.is_file() && foreign_architecture(path).is_none()
}

/// The system's `reason` can mislead: glibc calls another processor's library missing.
pub fn diagnose(library: &str, file: Option<&Path>, reason: String) -> (LoadProblem, String) {
    let Some(file) = file else {
        // The system looks in more places than we do, and then complains about another file.
        let about_another =
            cfg!(target_os = "linux") && !reason.starts_with(&format!("{library}: "));
        let problem = match about_another {
            _ if reason.contains("ELFCLASS") => LoadProblem::WrongArchitecture,
            true => LoadProblem::DependencyMissing,
            false => LoadProblem::LibraryMissing,
        };
        return (problem, reason);
    };
    if let Some(theirs) = foreign_architecture(file) {
        let ours = std::env::consts::ARCH;
        return (
            LoadProblem::WrongArchitecture,
            format!("it is built for {theirs}, and this process is {ours}"),
        );
    }
    match inspect(file, |parsed| missing_dlls(parsed, file)) {
        None => (LoadProblem::NotALibrary, reason),
        Some(missing) if missing.is_empty() => (LoadProblem::DependencyMissing, reason),
        Some(missing) => {
            (LoadProblem::DependencyMissing, format!("it needs {}: {reason}", missing.join(", ")))
        }
    }
}

/// Windows does not say which DLL it could not find.
fn missing_dlls<'a>(parsed: &Parsed<'a>, file: &Path) -> Vec<String> {
    let imports = parsed.imports().ok().filter(|_| parsed.format() == object::BinaryFormat::Pe);
    let mut names: Vec<String> = imports
        .into_iter()
        .flatten()
        .flatten()
        .map(|import| String::from_utf8_lossy(import.library()).into())
        .collect();
    names.dedup();
    names.retain(|name| {
        !name.contains("-ms-win-") && !file.with_file_name(name).exists() && locate(name).is_none()
    });
    names
}
