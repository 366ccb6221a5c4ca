//! Made-up machines, and the scripts of their drivers.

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
#[cfg(unix)]
pub use terminal::on_terminal;
