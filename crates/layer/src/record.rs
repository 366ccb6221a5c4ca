//! The layout of a *record*, which is the file that tells what one process did with OpenCL. The
//! crate's front page explains OpenCL's terms.
//!
//! The process maps the file into its memory. So writing to the record costs no system call, and
//! what was written survives a crash, `_exit` and SIGKILL. The file has a fixed size: it holds
//! counters and the latest details, and no list of calls. A forked child keeps writing to its
//! parent's record.
//!
//! A field that refers to an entry of a table, such as `device` or `platform`, holds an optional
//! index. Read it with [`Number::index`]. A field named `key` is zero while its entry is free, and
//! otherwise packs the values that identify the entry.
//!
//! # The order of events
//!
//! Whether a failed call matters depends on what the program did next. So the failed calls are
//! numbered from 1. Each field named `…_after` stands for one kind of success, and holds the number
//! of failures that came before the latest success of that kind. So such a success has followed
//! failure `n` if the field is at least `n`.

use std::ops::Range;
use std::sync::atomic::AtomicU8;

use crate::cells::{Number, Text};
use crate::functions::TABLE_LENGTH;

const KIB: usize = 1 << 10;
const NAME_BYTES: usize = 256;
const PATH_BYTES: usize = 4 * KIB;
const LIST_BYTES: usize = 256 * KIB;
pub(crate) const LOG_BYTES: usize = 32 * KIB;

/// Most kernels' sources are small, so most entries of [`Record::builds`] have a small area for the
/// source. The small entries come first.
const SMALL_BUILDS: usize = 16;
const SMALL_SOURCE_BYTES: usize = 128 * KIB;
const LARGE_BUILDS: usize = 2;
const LARGE_SOURCE_BYTES: usize = 3072 * KIB;
const SOURCE_BYTES: usize = SMALL_BUILDS * SMALL_SOURCE_BYTES + LARGE_BUILDS * LARGE_SOURCE_BYTES;

/// The whole file.
#[repr(C)]
pub(crate) struct Layout {
    pub record: Record,
    /// The source of each of [`Record::builds`], at its [`source_area`].
    pub sources: [AtomicU8; SOURCE_BYTES],
}

/// Where the build with this index keeps its source, within [`Layout::sources`].
pub(crate) fn source_area(build: usize) -> Range<usize> {
    let start = |build: usize| {
        let small = build.min(SMALL_BUILDS);
        small * SMALL_SOURCE_BYTES + (build - small) * LARGE_SOURCE_BYTES
    };
    start(build)..start(build + 1)
}

/// Everything but the kernels' sources. In each table, the entries that are in use come first.
#[repr(C)]
pub struct Record {
    /// This comes first, since clprobe reads only this part while the program runs.
    pub active_calls: ActiveCalls,
    pub process: Process,
    /// The platforms that the loader offers, in its order. A platform is one driver's devices.
    pub platforms: [Platform; 64],
    /// The devices that the program was given.
    pub devices: [Device; 128],
    pub searches: [Search; 128],
    pub failures: [Failure; 128],
    pub builds: [Build; SMALL_BUILDS + LARGE_BUILDS],
    /// How many calls have failed, which is also the number of the latest failure.
    pub failure_count: Number,
    /// For each function, by its index in the dispatch table, the failure count at its latest
    /// success.
    pub succeeded_after: [Number; TABLE_LENGTH],
    /// The device of the latest successful call that had one, apart from queries and releases.
    pub last_device: Number,
    /// Set if a forked child made a call, other than to release an object.
    pub used_after_fork: Number,
}

/// The process at the moment when its loader had just loaded the drivers.
#[repr(C)]
pub struct Process {
    /// Microseconds since 1970. This is written last, so zero means that the rest is not ready.
    pub start_time: Number,
    pub program: Text<PATH_BYTES>,
    pub working_folder: Text<PATH_BYTES>,
    /// The environment variables, as a list of `NAME=value`. Each entry of a list ends with a NUL.
    pub variables: Text<LIST_BYTES>,
    /// A list of the process's libraries, in the order in which they were loaded.
    pub libraries: Text<LIST_BYTES>,
    /// On Linux, a copy of `/proc/self/environ`, which has the variables that the process started
    /// with.
    pub first_variables: Text<LIST_BYTES>,
    /// On Linux, a copy of `/proc/self/limits`.
    pub limits: Text<PATH_BYTES>,
}

pub type ActiveCalls = [ActiveCall; 256];

/// A slot for a call that has not returned yet. A call that is left at the end shows where the
/// process died. Each slot has a cache line of its own, so that threads do not slow each other
/// down.
#[repr(C, align(64))]
pub struct ActiveCall {
    /// The function's index in the dispatch table, or none if this slot is free.
    pub function: Number,
    /// How many calls have used this slot. While this stays the same, the slot holds the same call.
    pub turn: Number,
    pub device: Number,
    /// The index in [`Record::builds`], for a call that builds kernels.
    pub build: Number,
    pub is_in_forked_child: Number,
}

#[repr(C)]
pub struct Platform {
    pub handle: Number,
    pub name: Text<NAME_BYTES>,
}

#[repr(C)]
pub struct Device {
    pub handle: Number,
    pub platform: Number,
    pub name: Text<NAME_BYTES>,
    /// The bits of `CL_DEVICE_TYPE`.
    pub types: Number,
    /// The raw answers to `CL_DEVICE_UUID_KHR` and `CL_DEVICE_PCI_BUS_INFO_KHR`, which tell
    /// identical cards apart. Each is empty if the device lacks that extension.
    pub uuid: Text<16>,
    pub pci_bus_info: Text<16>,
    /// How many builds of kernels, and how many launches, succeeded.
    pub builds: Number,
    pub launches: Number,
    /// The size in bytes of the largest buffer that was created.
    pub largest_buffer: Number,
    /// The failure count at the device's latest successful build, allocation and launch.
    pub built_after: Number,
    pub allocated_after: Number,
    pub launched_after: Number,
}

/// A request for one platform's devices of some types.
#[repr(C)]
pub struct Search {
    pub key: Number,
    pub platform: Number,
    pub types: Number,
    /// The number of devices that the platform reported, or [`Self::SOME`].
    pub found: Number,
}

impl Search {
    /// At least one device was found, but the number is unknown. `clCreateContextFromType` need not
    /// use every device of a type.
    pub const SOME: u64 = u64::MAX;
}

/// The calls of one function that failed with one error on one device.
#[repr(C)]
pub struct Failure {
    pub key: Number,
    pub count: Number,
    /// Set while a thread writes the fields below, which are those of the latest such call.
    pub is_being_written: Number,
    /// The number of this failure in the order of events.
    pub number: Number,
    pub function: Number,
    /// The bits of the `i32` error code. They are zero for a function that returned null and gave
    /// no error.
    pub error: Number,
    pub device: Number,
    /// For a search: the platform's index, and the types that were asked for.
    pub platform: Number,
    pub types: Number,
    /// For a launch: the kernel's name, and whether that kernel had been launched before.
    pub kernel: Text<NAME_BYTES>,
    pub kernel_had_run: Number,
    /// If the call asked for too much: the [`Limit`], what was asked for, and what is allowed.
    pub limit: Number,
    pub requested: Number,
    pub allowed: Number,
}

/// A limit that a call can exceed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// The number of work-items in a work-group, for any kernel on the device. A kernel runs once
    /// for each work-item, and the work-items are divided into groups.
    WorkGroup,
    /// The same for one kernel, which is lower if the kernel needs many registers.
    KernelWorkGroup,
    /// The work-items along one dimension of a work-group.
    WorkGroupSide,
    /// The size of one buffer, in bytes.
    Buffer,
    ImageWidth,
    ImageHeight,
    ImageDepth,
}

impl Limit {
    /// In the order of the indexes that [`Failure::limit`] holds.
    pub const ALL: [Self; 7] = [
        Self::WorkGroup,
        Self::KernelWorkGroup,
        Self::WorkGroupSide,
        Self::Buffer,
        Self::ImageWidth,
        Self::ImageHeight,
        Self::ImageDepth,
    ];
}

/// A build that is under way, or that has failed.
#[repr(C)]
pub struct Build {
    /// [`Self::FREE`], [`Self::UNDER_WAY`], or else the number of its failure.
    pub state: Number,
    /// Zero for a build from a precompiled binary, and for a source that did not fit.
    pub source_length: Number,
    pub options: Text<{ 8 * KIB }>,
    pub log: Text<LOG_BYTES>,
}

impl Build {
    pub const FREE: u64 = 0;
    pub const UNDER_WAY: u64 = u64::MAX;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_areas_are_adjacent_and_fill_the_space() {
        let areas: Vec<_> = (0..SMALL_BUILDS + LARGE_BUILDS).map(source_area).collect();
        assert!(areas.windows(2).all(|pair| pair[0].end == pair[1].start));
        assert_eq!((areas[0].start, areas[areas.len() - 1].end), (0, SOURCE_BYTES));
    }

    #[test]
    fn a_record_is_smaller_than_the_manual_says() {
        assert!(size_of::<Layout>() < 10 << 20);
    }

    #[test]
    fn each_limit_casts_to_its_index_in_all() {
        for (index, limit) in Limit::ALL.into_iter().enumerate() {
            assert_eq!(limit as usize, index);
        }
    }
}
