//! Tests of the real binary on made-up machines, with a file or a folder for each command. Those
//! under `real` need real drivers and clinfo, and those under `lab` need what `.ci/lab` makes.
//! Those under `wine` need what `.ci/cross windows` sets up.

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
