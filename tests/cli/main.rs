//! End-to-end tests, which run the real `clprobe` binary. Most commands have a module of their own.
//!
//! Most tests need no OpenCL, because they run on a made-up machine with a fake loader and fake
//! drivers. Start with the `support` module, which shows how to write one.
//!
//! Three modules need more, so the tests there that do are marked `#[ignore]`:
//!
//! | Module | Needs | Run it with |
//! |---|---|---|
//! | `real` | Real loaders, CPU drivers, clinfo and other programs | `.ci/real-drivers` |
//! | `lab` | Root, and Debian systems with real GPU drivers on emulated GPUs | `.ci/lab` |
//! | `wine` | Wine, with Khronos's loader and Intel's CPU driver | `.ci/cross windows` |

mod agreement;
mod clinfo;
mod compare;
mod diff;
mod doctor;
mod explain;
mod from;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod guide;
mod habits;
mod hiding;
mod inventory;
mod keys;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod lab;
mod library;
mod lint;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod real;
mod require;
mod run;
mod support;
mod test;
mod usage;
// The captures are of 64-bit drivers, and the snapshots hold Linux's paths.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod views;
#[cfg(all(windows, target_pointer_width = "64"))]
mod wine;
