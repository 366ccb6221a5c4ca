//! `doctor`. Its rules are also tested without a process, in `src/doctor/findings/tests/`.

#[cfg(any(target_os = "linux", windows))]
mod calls;
#[cfg(target_os = "linux")]
mod command;
#[cfg(windows)]
mod command_windows;
mod drivers;
#[cfg(target_os = "linux")]
mod gpus;
#[cfg(target_os = "linux")]
pub mod harmless;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
pub mod trials;
