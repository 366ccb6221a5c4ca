//! The variables that a process has now, and so those that its drivers will read.
//!
//! `/proc/PID/environ` shows only those that it started with. A program often sets others before it
//! turns to OpenCL, as with Python's `os.environ`. They are in the C library's array `environ`,
//! which this reads from the process's memory. That neither stops nor changes the process.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use clprobe_model::report::ICD_FILENAMES;
use clprobe_probe::discover::{Environment, library_file};
use object::{Object, ObjectSegment, ObjectSymbol, ReadCache, SymbolKind};

use super::procfs::Process;
use super::variables;

const MOST_VARIABLES: u64 = 4096;
/// The kernel's limit, beyond which no worker could be given the variable.
const LONGEST_ENTRY: u64 = 128 << 10;
const MOST_LISTED_DRIVERS: usize = 16;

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

    fn read_pointers(&self, process: Process) -> Option<Vec<u64>> {
        let array = *process.words(self.address, 1)?.first()?;
        let mut pointers = process.words(array, MOST_VARIABLES)?;
        pointers.truncate(pointers.iter().position(|&pointer| pointer == 0)?);
        Some(pointers)
    }

    /// Whether a pointer has changed, as one does with `setenv`. That is quick to find out, but it
    /// misses a string that was overwritten.
    pub fn has_changed(&self, process: Process) -> bool {
        self.read_pointers(process).is_some_and(|pointers| pointers != self.pointers)
    }

    /// Reads the strings again only if a pointer has changed.
    pub fn read_cached(&mut self, process: Process) -> Option<&Environment> {
        let pointers = self.read_pointers(process)?;
        if pointers != self.pointers {
            let entries = process.c_strings(&pointers, LONGEST_ENTRY)?;
            self.variables = entries.iter().filter_map(|entry| variables::split(entry)).collect();
            self.pointers = pointers;
        }
        Some(&self.variables)
    }

    /// Reads every string afresh. `at_start` is what the process had at its `exec`.
    pub fn in_effect(&mut self, process: Process, at_start: &Environment) -> Option<Environment> {
        self.pointers.clear();
        Some(variables::in_effect(self.read_cached(process)?.clone(), Some(at_start)))
    }

    /// The strings that follow `OCL_ICD_FILENAMES` in the process's memory.
    pub fn rest_of_driver_list(&self, process: Process) -> RestOfList {
        let is_list =
            |entry: &[u8]| variables::split(entry).is_some_and(|(it, _)| it == ICD_FILENAMES);
        let read = |address| Some((address, process.c_string(address, LONGEST_ENTRY)?));
        let has_list = self.variables.contains_key(OsStr::new(ICD_FILENAMES));
        let pointers = self.pointers.iter().copied().filter(|_| has_list);
        let list = pointers.filter_map(read).find(|(_, entry)| is_list(entry));
        let strings = std::iter::successors(list, |(address, string)| {
            read(address.checked_add(string.len() as u64 + 1)?)
        });
        let rest = strings.skip(1).take(MOST_LISTED_DRIVERS);
        RestOfList(rest.map(|(_, string)| OsString::from_vec(string)).collect())
    }
}

/// NVIDIA's loader writes a NUL over the colon in `OCL_ICD_FILENAMES=a.so:b.so`. We then read only
/// `a.so`, and `b.so` is the next string in memory. With another loader that string is unrelated.
#[derive(Clone, Default)]
pub struct RestOfList(Vec<OsString>);

impl RestOfList {
    /// Puts back each part that names a driver.
    pub fn rejoin(&self, variables: &mut Environment, is_driver: impl Fn(&Path) -> bool) {
        let Some(list) = variables.get_mut(OsStr::new(ICD_FILENAMES)) else { return };
        for part in self
            .0
            .iter()
            .take_while(|part| std::env::split_paths(part).any(|file| is_driver(&file)))
        {
            // An inherited list has been made whole already.
            if !std::env::split_paths(list)
                .any(|entry| std::env::split_paths(part).any(|it| it == entry))
            {
                list.extend([OsStr::new(":"), part]);
            }
        }
    }
}

/// A program that refers to `environ` has its own copy, which the C library then uses too.
fn address_of_environ(process: Process) -> Option<u64> {
    let (program, mappings) = (process.path("exe").read_link().ok()?, process.mappings().ok()?);
    let is_c_library = |file: &Path| {
        file.file_name().is_some_and(|it| library_file::is_c_library(&it.to_string_lossy()))
    };
    let files = mappings.iter().map(|it| &it.file).filter(|file| is_c_library(file));
    let files: indexmap::IndexSet<_> = std::iter::once(&program).chain(files).collect();
    files.into_iter().find_map(|file| {
        let start = mappings.iter().find(|it| it.file == *file)?.start;
        start.checked_add(offset_of_environ(&process.resolve(file))?)
    })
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
