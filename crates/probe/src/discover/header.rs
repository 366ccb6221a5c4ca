//! Reads the headers of a library or a program (ELF, PE or Mach-O), without loading the file. They
//! give its processor, its exports, and the libraries that it needs.

use std::fs::File;
use std::path::Path;

use object::{Architecture, FileKind, Object, ReadCache};

/// Rust's name for each processor.
const PROCESSORS: [(Architecture, &str); 8] = [
    (Architecture::X86_64, "x86_64"),
    (Architecture::I386, "x86"),
    (Architecture::Aarch64, "aarch64"),
    (Architecture::Arm, "arm"),
    (Architecture::PowerPc64, "powerpc64"),
    (Architecture::Riscv64, "riscv64"),
    (Architecture::LoongArch64, "loongarch64"),
    (Architecture::S390x, "s390x"),
];

/// Opens a regular file. The type is checked first, since opening a named pipe blocks.
fn open(path: &Path) -> Option<ReadCache<File>> {
    if !path.is_file() {
        return None;
    }
    File::open(path).ok().map(ReadCache::new)
}

/// The processor that the file is built for. `None` if the file is neither a library nor a program.
pub fn architecture(path: &Path) -> Option<&'static str> {
    let file = open(path)?;
    // A universal binary of macOS holds one library for each processor, so we assume that it has
    // ours.
    if FileKind::parse(&file).ok()? == FileKind::MachOFat32 {
        return Some(std::env::consts::ARCH);
    }
    let theirs = object::File::parse(&file).ok()?.architecture();
    let known = PROCESSORS.iter().find(|(processor, _)| *processor == theirs);
    Some(known.map_or("another processor", |(_, name)| name))
}

/// The file's processor, if that is not ours.
pub fn foreign_architecture(path: &Path) -> Option<String> {
    architecture(path).filter(|&theirs| theirs != std::env::consts::ARCH).map(Into::into)
}

/// Whether this is a file that is not built for another processor. It need not be a library.
pub fn is_native(path: &Path) -> bool {
    path.is_file() && foreign_architecture(path).is_none()
}

/// Whether a library exports this function. `None` if the file cannot be read.
pub fn exports(path: &Path, function: &str) -> Option<bool> {
    let file = open(path)?;
    let parsed = object::File::parse(&file).ok()?;
    let mut exports = parsed.exports().ok()?.flatten();
    Some(exports.any(|export| export.name().into_name() == Some(function.as_bytes())))
}

pub(crate) fn imported_libraries(path: &Path) -> Vec<String> {
    let Some(file) = open(path) else { return Vec::new() };
    let Ok(parsed) = object::File::parse(&file) else { return Vec::new() };
    let imports = parsed.imports().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        imports.map(|import| String::from_utf8_lossy(import.library()).into()).collect();
    names.dedup();
    names
}

/// What an ELF program asks of the dynamic linker.
#[cfg(target_os = "linux")]
#[derive(Default)]
pub struct ElfNeeds {
    pub libraries: Vec<String>,
    /// `rpath` and `runpath` are lists of folders to search. The linker searches `rpath` before
    /// `LD_LIBRARY_PATH`, and `runpath` after it.
    pub rpath: String,
    pub runpath: String,
}

#[cfg(target_os = "linux")]
pub fn elf_needs(path: &Path) -> Option<ElfNeeds> {
    use object::read::elf::{ElfFile, FileHeader};
    use object::{ReadRef, elf};

    fn read<'a, Elf: FileHeader, R: ReadRef<'a>>(file: &ElfFile<'a, Elf, R>) -> Option<ElfNeeds> {
        let (table, mut needs) = (file.elf_dynamic_table().ok()?, ElfNeeds::default());
        for entry in table.iter().filter(|entry| entry.is_string()) {
            let text = String::from_utf8_lossy(table.string(entry).ok()?).into_owned();
            match entry.tag {
                elf::DT_NEEDED => needs.libraries.push(text),
                elf::DT_RPATH => needs.rpath = text,
                elf::DT_RUNPATH => needs.runpath = text,
                _ => {}
            }
        }
        Some(needs)
    }
    match object::File::parse(&open(path)?).ok()? {
        object::File::Elf32(file) => read(&file),
        object::File::Elf64(file) => read(&file),
        _ => None,
    }
}
