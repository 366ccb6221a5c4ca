//! Reads another process's memory and descriptors, such as those that a system call refers to.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::procfs::Process;

impl Process {
    /// Up to `length` bytes of its memory. It ends sooner, with an error, where the mapping does.
    fn memory(self, address: u64, length: u64) -> Option<impl Read> {
        let mut file = File::open(self.path("mem")).ok()?;
        file.seek(SeekFrom::Start(address)).ok()?;
        Some(file.take(length))
    }

    /// Up to `count` 64-bit numbers.
    pub fn words(self, address: u64, count: u64) -> Option<Vec<u64>> {
        let mut bytes = Vec::new();
        let _ = self.memory(address, count * 8)?.read_to_end(&mut bytes);
        Some(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
    }

    /// `None` also if the string has not ended after `limit` bytes.
    pub fn c_string(self, address: u64, limit: u64) -> Option<Vec<u8>> {
        self.c_strings(&[address], limit)?.pop()
    }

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

    pub fn open_file(self, descriptor: i32) -> Option<PathBuf> {
        self.path(&format!("fd/{descriptor}")).read_link().ok()
    }

    /// The whole path that a system call means by a folder's descriptor and a string's address.
    pub fn path_argument(self, folder: i32, address: u64) -> Option<PathBuf> {
        let bytes = self.c_string(address, libc::PATH_MAX as u64)?;
        let path = Path::new(OsStr::from_bytes(&bytes));
        let folder = match folder {
            _ if path.is_absolute() => return Some(path.into()),
            libc::AT_FDCWD => self.path("cwd").read_link().ok()?,
            descriptor => self.open_file(descriptor)?,
        };
        Some(folder.components().chain(path.components()).collect())
    }
}
