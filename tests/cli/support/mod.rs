//! Made-up machines, and the scripts of their drivers.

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

pub use machine::{Machine, example_file};
#[cfg(any(target_os = "linux", windows))]
pub use observe::client;
#[cfg(any(target_os = "linux", windows))]
pub use outcome::says;
pub use outcome::{Outcome, device, finding, ids, problems};
pub use pages::assert_page_is;
#[cfg(target_os = "linux")]
pub use seccomp::refusing;
#[cfg(target_os = "linux")]
pub use signals::use_default_signals;
#[cfg(unix)]
pub use terminal::on_terminal;

/// Held by the tests that change `HKLM`.
#[cfg(windows)]
pub static REAL_REGISTRY: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// The settings of a property test that tries the same cases in every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        // Each case starts several processes.
        max_shrink_iters: 0,
        ..Default::default()
    }
}
