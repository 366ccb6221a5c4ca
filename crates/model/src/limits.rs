//! Every bound on what a driver or a file can make us do. docs/robustness.md states them.

use std::time::Duration;

pub const MIB: usize = 1 << 20;

/// The wait for one call. No sum of such waits can overflow.
pub const TIMEOUT: Duration = Duration::from_secs(365 * 86_400);
/// One answer to one query.
pub const ANSWER_BYTES: usize = MIB;
/// All of one driver's answers. An answer's first [`ORDINARY_ANSWER_BYTES`] do not count.
pub const DRIVER_ANSWER_BYTES: usize = 4 * MIB;
pub const ORDINARY_ANSWER_BYTES: usize = 16 << 10;
/// The bytes of a malformed answer that are kept as evidence.
pub(crate) const MALFORMED_BYTES: usize = 256;
/// What is kept of a worker's printing, half from its start and half from its end.
pub const OUTPUT_BYTES: usize = 8 << 10;
pub const DRIVERS: usize = 256;
pub const PLATFORMS: usize = 256;
/// The entries of any list in a saved report, apart from its devices and findings.
pub const SAVED_ITEMS: usize = 1024;
pub const DEVICES_PER_PLATFORM: usize = 1024;
pub const WORKERS: usize = 16;
/// After this many faults, a driver's other queries are skipped.
pub const CRASHES: u32 = 8;
pub const TIMEOUTS: u32 = 2;
/// The libraries that are noted for one traced process, and the failed files for all of them.
pub const TRACED_FILES: usize = 4096;
/// The processes of one command that are remembered as users of OpenCL.
pub const OBSERVED_PROCESSES: usize = 32;
/// How much of a program's files is searched for the name of a loader.
pub const SEARCHED_BYTES: usize = 512 * MIB;
/// The failed files that a report keeps for one driver, and the lines of its log or the kernel's.
pub const EVIDENCE_ITEMS: usize = 40;
/// The experiments of one `doctor`, and the ordered pairs of drivers that it loads together.
pub const TRIALS: usize = 100;
pub const DRIVER_PAIRS: usize = 132;
/// The names that a search for a file looks at, and the drivers that it may add.
pub const SEARCHED_FILES: usize = 200_000;
pub const FOUND_DRIVERS: usize = 16;
pub const ICD_FILE_BYTES: usize = 4 << 10;
pub const REPORT_FILE_BYTES: usize = 64 * MIB;
/// The outputs of programs in one file, and the devices in one output of clinfo.
pub const OUTPUTS_PER_FILE: usize = 10_000;
pub const DEVICES_PER_OUTPUT: usize = 16_384;
/// The JSON that one compressed block of a Markdown report may unpack to.
pub const UNPACKED_BYTES: usize = 16 * MIB;
pub const KERNEL_FILE_BYTES: usize = 16 * MIB;

/// The most cells that `compare` spends on extensions, at one for each extension and each device.
pub const COMPARED_FEATURES: usize = 100_000;
