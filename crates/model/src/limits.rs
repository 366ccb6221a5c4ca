//! The limits on how much time and memory a driver or an input file can make clprobe use.
//!
//! Neither drivers nor files are trusted: a driver may claim an absurd size, and a saved report may
//! come from a stranger. `docs/robustness.md` states the limits for users. A *worker* is a child
//! process that loads drivers on clprobe's behalf.

use std::time::Duration;

pub const MIB: usize = 1 << 20;

/// The longest timeout for one call that a user can set. It keeps sums of timeouts from
/// overflowing.
pub const TIMEOUT: Duration = Duration::from_secs(365 * 86_400);
/// The largest answer to one query.
pub const ANSWER_BYTES: usize = MIB;
/// The largest total of one driver's answers. The first [`ORDINARY_ANSWER_BYTES`] of each answer do
/// not count towards it.
pub const DRIVER_ANSWER_BYTES: usize = 4 * MIB;
/// The part of each answer that is exempt from [`DRIVER_ANSWER_BYTES`].
pub const ORDINARY_ANSWER_BYTES: usize = 16 << 10;
/// How many bytes of a malformed answer are kept as evidence.
pub(crate) const MALFORMED_BYTES: usize = 256;
/// How much of a worker's printed output is kept, half from its start and half from its end.
pub const OUTPUT_BYTES: usize = 8 << 10;
/// The most drivers that are loaded.
pub const DRIVERS: usize = 256;
/// The most platforms that a loader or a driver may list.
pub const PLATFORMS: usize = 256;
/// The most entries in a list of a saved report, other than its devices and findings.
pub const SAVED_ITEMS: usize = 1024;
/// The most devices that one platform may list.
pub const DEVICES_PER_PLATFORM: usize = 1024;
/// The most workers that run at once.
pub const WORKERS: usize = 16;
/// After a driver has crashed this many times, its remaining queries are skipped.
pub const CRASHES: u32 = 8;
/// After a driver has hung this many times, its remaining queries are skipped.
pub const TIMEOUTS: u32 = 2;
/// While tracing, the most libraries that are recorded for one process, and the most failed file
/// accesses that are recorded for all processes together.
pub const TRACED_FILES: usize = 4096;
/// The most processes of one observed command that are remembered as users of OpenCL.
pub const OBSERVED_PROCESSES: usize = 32;
/// How many bytes of a program's files are searched for the name of a loader.
pub const SEARCHED_BYTES: usize = 512 * MIB;
/// The most failed file accesses that a report keeps for one driver. It is also the most lines that
/// are kept of a driver's log or of the operating system's kernel log.
pub const EVIDENCE_ITEMS: usize = 40;
/// The most trials in one run of `doctor`.
pub const TRIALS: usize = 100;
/// The most ordered pairs of drivers that `doctor` loads together when it looks for a conflict.
pub const DRIVER_PAIRS: usize = 132;
/// The most file names that one search of the file system examines.
pub const SEARCHED_FILES: usize = 200_000;
/// The most drivers that such a search may add to the report.
pub const FOUND_DRIVERS: usize = 16;
/// The largest `.icd` file that is read. Such a file should hold only the name of a library.
pub const ICD_FILE_BYTES: usize = 4 << 10;
/// The largest file that is accepted as a saved report.
pub const REPORT_FILE_BYTES: usize = 64 * MIB;
/// The most reports or clinfo outputs that one input file may hold.
pub const OUTPUTS_PER_FILE: usize = 10_000;
/// The most devices in one such report or output.
pub const DEVICES_PER_OUTPUT: usize = 16_384;
/// The most JSON that one compressed block of a Markdown report may unpack to.
pub const UNPACKED_BYTES: usize = 16 * MIB;
/// The largest source file that `test --kernel` accepts.
pub const KERNEL_FILE_BYTES: usize = 16 * MIB;

/// The most cells in `compare`'s table of extensions, which has one cell for each extension and
/// device.
pub const COMPARED_FEATURES: usize = 100_000;
