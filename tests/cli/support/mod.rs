//! What the tests share: made-up machines, ways to run clprobe on them, and checks of the output.
//!
//! # Writing a test
//!
//! A test builds a [`Machine`], runs clprobe on it, and checks the [`Outcome`] or the JSON report:
//!
//! ```text
//! // Two drivers that replay real drivers' answers. The first crashes when it lists its devices.
//! let machine = Machine::with(&[&with(POCL, "fault devices segfault"), H100]);
//! machine.run(&["--summary"]).exits(0).prints("NVIDIA H100");
//! assert_eq!(problems(&machine.doctor()), ["driver-crashed"]);
//! ```
//!
//! A machine is a temporary folder that clprobe takes for `/`. It holds these stand-ins:
//!
//! - The *loader* (`tests/loader`) is the library that OpenCL programs link to. It passes their
//!   calls on to the drivers.
//! - Each *driver* is a copy of `tests/driver` with a *script*, which says what the driver answers
//!   and how it misbehaves. [`scripts`] has ready-made scripts, and functions that edit them.
//!
//! A driver offers *platforms*, and a platform has *devices*. clprobe numbers both from 0, so the
//! id `1:0` means the first device of the second platform.
//!
//! The *client* (`tests/client`) is an OpenCL program that does what its arguments say. Tests of
//! `doctor -- COMMAND` run it through `Machine::observe_client`.
//!
//! A *report* is clprobe's JSON, and its *findings* are what clprobe has found wrong or worth
//! noting. [`finding`] and [`problems`] look those up. Many tests compare the result with `["";
//! 0]`, which is an empty array whose element type the compiler can infer.

mod deadline;
#[cfg(target_os = "linux")]
mod linux;
mod machine;
#[cfg(any(target_os = "linux", windows))]
mod observe;
mod outcome;
mod pages;
pub mod scripts;
#[cfg(target_os = "linux")]
mod seccomp;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(unix)]
mod terminal;

#[cfg(target_os = "linux")]
pub use linux::count_temporary_files;
pub use machine::{Machine, example_file};
#[cfg(any(target_os = "linux", windows))]
pub use observe::client;
#[cfg(any(target_os = "linux", windows))]
pub use outcome::says;
pub use outcome::{Outcome, device, finding, ids, problems};
pub use pages::assert_page_is;
#[cfg(target_os = "linux")]
pub use seccomp::without_system_call;
#[cfg(target_os = "linux")]
pub use signals::use_default_signals;
#[cfg(unix)]
pub use terminal::on_terminal;

/// A lock for the tests that use the real `HKLM`, which all tests share, and not a made-up one.
#[cfg(windows)]
pub static REAL_REGISTRY: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// The settings for a property test that tries this many cases, and the same ones in every run.
pub fn seeded_config(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        // Shrinking a failure would be slow, because each case starts several processes.
        max_shrink_iters: 0,
        ..Default::default()
    }
}
