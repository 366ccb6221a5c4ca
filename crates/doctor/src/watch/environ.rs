//! Reads the environment variables that a Linux process has at present, which are those that its
//! OpenCL drivers will read.
//!
//! `/proc/PID/environ` shows only the variables that the process started with. A program often sets
//! others before it uses OpenCL, as with Python's `os.environ`. The current ones are in the C
//! library's array `environ`, which this module reads from the process's memory. That neither stops
//! nor changes the process.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use clprobe_model::report::ICD_FILENAMES;
use clprobe_probe::discover::{Environment, library_file};
use object::{Object, ObjectSegment, ObjectSymbol, ReadCache, SymbolKind};

use super::procfs::Process;
use super::variables;

const MAX_VARIABLES: u64 = 4096;
/// The kernel's limit on one `NAME=value`. No worker could be given a longer variable.
const MAX_ENTRY_BYTES: u64 = 128 << 10;
const MAX_LISTED_DRIVERS: usize = 16;

/// One process's `environ` array, as it was last read.
#[derive(Clone)]
pub struct Environ {
    /// The address of the variable `environ` in the process.
    address: u64,
    /// The array's elements. Each is the address of a `NAME=value` string.
    pointers: Vec<u64>,
    variables: Environment,
}

impl Environ {
    /// Returns `None` until the process has loaded its C library, and for a 32-bit process.
    pub fn locate(process: Process) -> Option<Self> {
        let address = address_of_environ(process)?;
        Some(Self { address, pointers: Vec::new(), variables: Environment::new() })
    }

    fn read_pointers(&self, process: Process) -> Option<Vec<u64>> {
        let array = *process.words(self.address, 1)?.first()?;
        let mut pointers = process.words(array, MAX_VARIABLES)?;
        pointers.truncate(pointers.iter().position(|&pointer| pointer == 0)?);
        Some(pointers)
    }

    /// Whether a pointer has changed, as happens with `setenv`. This check is quick, but it misses
    /// a string that was overwritten in place.
    pub fn has_changed(&self, process: Process) -> bool {
        self.read_pointers(process).is_some_and(|pointers| pointers != self.pointers)
    }

    /// The process's variables. The strings are read again only if a pointer has changed.
    pub fn read_cached(&mut self, process: Process) -> Option<&Environment> {
        let pointers = self.read_pointers(process)?;
        if pointers != self.pointers {
            let entries = process.c_strings(&pointers, MAX_ENTRY_BYTES)?;
            self.variables = entries.iter().filter_map(|entry| variables::split(entry)).collect();
            self.pointers = pointers;
        }
        Some(&self.variables)
    }

    /// Reads every string afresh, and corrects the result with [`variables::in_effect`]. `at_start`
    /// is what the process had at its `exec`.
    pub fn in_effect(&mut self, process: Process, at_start: &Environment) -> Option<Environment> {
        self.pointers.clear();
        Some(variables::in_effect(self.read_cached(process)?.clone(), Some(at_start)))
    }

    /// The strings that follow `OCL_ICD_FILENAMES` in the process's memory.
    pub fn rest_of_driver_list(&self, process: Process) -> DriverListTail {
        let is_list =
            |entry: &[u8]| variables::split(entry).is_some_and(|(name, _)| name == ICD_FILENAMES);
        let read = |address| Some((address, process.c_string(address, MAX_ENTRY_BYTES)?));
        if !self.variables.contains_key(OsStr::new(ICD_FILENAMES)) {
            return DriverListTail::default();
        }
        let pointers = self.pointers.iter().copied();
        let list = pointers.filter_map(read).find(|(_, entry)| is_list(entry));
        let strings = std::iter::successors(list, |(address, string)| {
            read(address.checked_add(string.len() as u64 + 1)?)
        });
        let rest = strings.skip(1).take(MAX_LISTED_DRIVERS);
        DriverListTail(rest.map(|(_, string)| OsString::from_vec(string)).collect())
    }
}

/// Strings that may be the lost entries of `OCL_ICD_FILENAMES`, the variable that lists drivers for
/// a loader.
///
/// NVIDIA's loader writes a NUL over the colon in `OCL_ICD_FILENAMES=a.so:b.so`. We then read only
/// `a.so`, and `b.so` is the next string in memory. With another loader that next string is
/// unrelated.
#[derive(Clone, Default)]
pub struct DriverListTail(Vec<OsString>);

impl DriverListTail {
    /// Appends the strings to `OCL_ICD_FILENAMES` in `variables`, up to the first that names no
    /// driver.
    pub fn rejoin(&self, variables: &mut Environment, is_driver: impl Fn(&Path) -> bool) {
        let Some(list) = variables.get_mut(OsStr::new(ICD_FILENAMES)) else { return };
        for part in &self.0 {
            if !std::env::split_paths(part).any(|file| is_driver(&file)) {
                break;
            }
            // A list that the process inherited has been rejoined already.
            let is_listed = std::env::split_paths(list)
                .any(|entry| std::env::split_paths(part).any(|file| file == entry));
            if !is_listed {
                list.extend([OsStr::new(":"), part]);
            }
        }
    }
}

/// Finds the variable `environ` in the process. The executable is searched before the C library,
/// because a program that refers to `environ` has its own copy, which the C library then uses too.
fn address_of_environ(process: Process) -> Option<u64> {
    let program = process.path("exe").read_link().ok()?;
    let mappings = process.mappings().ok()?;
    let is_c_library = |file: &Path| {
        file.file_name().is_some_and(|name| library_file::is_c_library(&name.to_string_lossy()))
    };
    let files = mappings.iter().map(|mapping| &mapping.file).filter(|file| is_c_library(file));
    let files: indexmap::IndexSet<_> = std::iter::once(&program).chain(files).collect();
    files.into_iter().find_map(|file| {
        let start = mappings.iter().find(|mapping| mapping.file == *file)?.start;
        start.checked_add(offset_of_environ(&process.resolve(file))?)
    })
}

/// The offset of `environ` from the start of an ELF file's first mapping, if the file defines it.
fn offset_of_environ(file: &Path) -> Option<u64> {
    let file = ReadCache::new(File::open(file).ok()?);
    let elf = object::File::parse(&file).ok().filter(Object::is_64)?;
    let mut data = elf
        .dynamic_symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Data && symbol.size() == 8);
    let symbol = data.find(|symbol| symbol.is_definition() && symbol.name() == Ok("__environ"))?;
    symbol.address().checked_sub(elf.segments().next()?.address())
}
