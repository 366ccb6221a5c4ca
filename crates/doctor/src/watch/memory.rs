//! Reads another Linux process's memory and file descriptors through `/proc`.
//!
//! The tracer uses this to decode the arguments of system calls, and `environ` uses it to read
//! environment variables.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::procfs::Process;

impl Process {
    /// A reader for up to `length` bytes of the process's memory. Reading fails where the mapping
    /// ends.
    fn memory(self, address: u64, length: u64) -> Option<impl Read> {
        let mut file = File::open(self.path("mem")).ok()?;
        file.seek(SeekFrom::Start(address)).ok()?;
        Some(file.take(length))
    }

    /// Reads up to `count` 64-bit numbers, or fewer if the mapping ends.
    pub fn words(self, address: u64, count: u64) -> Option<Vec<u64>> {
        let mut bytes = Vec::new();
        let _ = self.memory(address, count * 8)?.read_to_end(&mut bytes);
        Some(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
    }

    /// Reads a NUL-terminated string. Returns `None` if the memory cannot be read, or if there is
    /// no NUL within `limit` bytes.
    pub fn c_string(self, address: u64, limit: u64) -> Option<Vec<u8>> {
        self.c_strings(&[address], limit)?.pop()
    }

    /// As [`Self::c_string`] for several strings. Returns `None` if any of them fails.
    pub fn c_strings(self, addresses: &[u64], limit: u64) -> Option<Vec<Vec<u8>>> {
        let mut memory = BufReader::with_capacity(512, File::open(self.path("mem")).ok()?);
        let strings = addresses.iter().map(|&address| {
            let mut bytes = Vec::new();
            memory.seek(SeekFrom::Start(address)).ok()?;
            memory.by_ref().take(limit).read_until(0, &mut bytes).ok()?;
            (bytes.pop()? == 0).then_some(bytes)
        });
        strings.collect()
    }

    /// The path of the file that the process has open as `descriptor`.
    pub fn path_of_descriptor(self, descriptor: i32) -> Option<PathBuf> {
        self.path(&format!("fd/{descriptor}")).read_link().ok()
    }

    /// The absolute path that a system call such as `openat` refers to. `folder` is the call's
    /// directory descriptor, and `address` is that of the path's string.
    pub fn path_argument(self, folder: i32, address: u64) -> Option<PathBuf> {
        let bytes = self.c_string(address, libc::PATH_MAX as u64)?;
        let path = Path::new(OsStr::from_bytes(&bytes));
        if path.is_absolute() {
            return Some(path.into());
        }
        let folder = match folder {
            libc::AT_FDCWD => self.path("cwd").read_link().ok()?,
            descriptor => self.path_of_descriptor(descriptor)?,
        };
        Some(folder.components().chain(path.components()).collect())
    }
}
