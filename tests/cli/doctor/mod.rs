//! `doctor`. Its rules are also tested without a process, in `src/doctor/findings/tests/`.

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
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod signals;
#[cfg(target_os = "linux")]
pub mod trials;
