//! Reads a record from outside the process that writes it. This is clprobe's side, and does not run
//! in the observed program.
//!
//! A *record* is the file in which the layer notes one process's OpenCL calls. [`crate::record`]
//! gives its layout.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::mem::offset_of;
use std::path::Path;

use crate::record::{ActiveCalls, Layout, Record, source_area};

/// An open record. Each method copies a part of the file as it is at that moment, while the process
/// may still be writing.
pub struct RecordFile(File);

impl RecordFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::open(path).map(Self)
    }

    /// The id of the process that created the record with this file name, which has the form
    /// `PID-TIME`.
    pub fn process_id(file_name: &str) -> Option<u32> {
        file_name.split_once('-')?.0.parse().ok()
    }

    /// Everything but the kernels' sources. Returns `None` if the process has not finished creating
    /// the record.
    pub fn record(&self) -> Option<Box<Record>> {
        // SAFETY: a record consists of atomic integers.
        let record: Box<Record> = unsafe { self.copy_start() }.ok()?;
        record.process.start_time.is_set().then_some(record)
    }

    /// Only the calls that are under way, which is far less to read.
    pub fn active_calls(&self) -> Option<Box<ActiveCalls>> {
        const { assert!(offset_of!(Layout, record.active_calls) == 0) };
        // SAFETY: the table consists of atomic integers.
        unsafe { self.copy_start() }.ok()
    }

    /// The source of the build with this index, if that was kept.
    pub fn source(&self, record: &Record, build: usize) -> Option<Vec<u8>> {
        let length = usize::try_from(record.builds.get(build)?.source_length.get()).ok()?;
        let area = source_area(build);
        if length == 0 || length > area.len() {
            return None;
        }
        let mut source = vec![0; length];
        self.read_at(offset_of!(Layout, sources) + area.start, &mut source).ok()?;
        Some(source)
    }

    /// Reads a `T` from the start of the file.
    ///
    /// # Safety
    /// Any bytes must be a valid `T`.
    unsafe fn copy_start<T>(&self) -> io::Result<Box<T>> {
        // A record is too large for the stack, so it is read straight into a box.
        let mut copy = Box::<T>::new_uninit();
        // SAFETY: the slice covers the new allocation, which has just been zeroed. The caller
        // vouches for the bytes that are then read into it.
        unsafe {
            copy.as_mut_ptr().write_bytes(0, 1);
            let bytes = std::slice::from_raw_parts_mut(copy.as_mut_ptr().cast(), size_of::<T>());
            self.read_at(0, bytes)?;
            Ok(copy.assume_init())
        }
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        (&self.0).seek(SeekFrom::Start(offset as u64))?;
        (&self.0).read_exact(bytes)
    }
}
