//! The variables that a process has now, and so those that its drivers will read.
//!
//! `/proc` shows only those that it started with. A program often sets others before it turns to
//! OpenCL, as with Python's `os.environ`. They are in the C library's array `environ`.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use object::{Object, ObjectSegment, ObjectSymbol, ReadCache, SymbolKind};

use crate::discover::{Environment, library_file};
use crate::doctor::watch::procfs::{self, Process};

const MOST_VARIABLES: u64 = 4096;
/// The kernel's limit, beyond which no worker could be given the variable.
const LONGEST_ENTRY: u64 = 128 << 10;
/// The C library reads these only as a program starts, so a later change has no effect on it.
const READ_AT_START: [&str; 3] = ["GLIBC_TUNABLES", "LD_", "MALLOC_"];

/// One process's array, as it was last read.
#[derive(Clone)]
pub struct Environ {
    address: u64,
    pointers: Vec<u64>,
    variables: Environment,
}

impl Environ {
    /// `None` until the process has its C library.
    pub fn locate(process: Process) -> Option<Self> {
        let address = address_of_environ(process)?;
        Some(Self { address, pointers: Vec::new(), variables: Environment::new() })
    }

    /// Reads the strings again only if a pointer has changed, as it does with `setenv`. That is quick
    /// enough for every opened file, but misses a string that was overwritten.
    pub fn glance(&mut self, process: Process) -> Option<&Environment> {
        let array = *process.words(self.address, 1)?.first()?;
        let mut pointers = process.words(array, MOST_VARIABLES)?;
        pointers.truncate(pointers.iter().position(|&pointer| pointer == 0)?);
        if pointers != self.pointers {
            let entries = pointers.iter().map(|&pointer| process.c_string(pointer, LONGEST_ENTRY));
            let entries: Vec<_> = entries.collect::<Option<_>>()?;
            self.variables = entries.iter().filter_map(|it| procfs::variable(it)).collect();
            self.pointers = pointers;
        }
        Some(&self.variables)
    }

    /// Reads every string afresh. `at_start` is what the process had at its `exec`.
    pub fn in_effect(&mut self, process: Process, at_start: &Environment) -> Option<Environment> {
        self.pointers.clear();
        let is_fixed =
            |name: &OsStr| READ_AT_START.iter().any(|it| name.to_string_lossy().starts_with(it));
        let now = self.glance(process)?.clone().into_iter().filter(|(name, _)| !is_fixed(name));
        Some(at_start.clone().into_iter().filter(|(name, _)| is_fixed(name)).chain(now).collect())
    }

    /// The string that follows a variable's in memory, which is its rest if it was split in place.
    pub fn text_after(&self, process: Process, name: &str) -> Option<OsString> {
        self.variables.get(OsStr::new(name))?;
        self.pointers.iter().find_map(|&pointer| {
            let entry = process.c_string(pointer, LONGEST_ENTRY)?;
            procfs::variable(&entry).filter(|(it, _)| it == name)?;
            let after = pointer.checked_add(entry.len() as u64 + 1)?;
            process.c_string(after, LONGEST_ENTRY).map(OsString::from_vec)
        })
    }
}

/// A program that refers to `environ` has its own copy, which the C library then uses too.
fn address_of_environ(process: Process) -> Option<u64> {
    let (program, mappings) = (process.path("exe").read_link().ok()?, process.mappings().ok()?);
    let is_c_library = |file: &Path| {
        file.file_name().is_some_and(|it| library_file::is_c_library(&it.to_string_lossy()))
    };
    let files = mappings.iter().map(|it| &it.file).filter(|file| is_c_library(file));
    indexmap::IndexSet::<_>::from_iter([&program].into_iter().chain(files)).into_iter().find_map(
        |file| {
            let start = mappings.iter().find(|it| it.file == *file)?.start;
            start.checked_add(offset_of_environ(&process.resolve(file))?)
        },
    )
}

/// From the start of the file's first mapping.
fn offset_of_environ(file: &Path) -> Option<u64> {
    let file = ReadCache::new(File::open(file).ok()?);
    let elf = object::File::parse(&file).ok().filter(Object::is_64)?;
    let mut data =
        elf.dynamic_symbols().filter(|it| it.kind() == SymbolKind::Data && it.size() == 8);
    let symbol = data.find(|it| it.is_definition() && it.name() == Ok("__environ"))?;
    symbol.address().checked_sub(elf.segments().next()?.address())
}
