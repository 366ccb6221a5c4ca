//! Finds a machine's OpenCL drivers, and asks them questions without trusting them.
//!
//! A driver is a library that can crash, hang or print at any call. So the process that wants an
//! answer never loads one. It starts itself again as a *worker*, sends that process requests, and
//! watches it. When a worker dies, the request that has no answer is the call that killed it.
//!
//! # The main types
//!
//! - A [`Prober`] is a machine, together with the way to start workers on it.
//! - [`inventory`] gives a report with every platform and device.
//! - A [`supervise::Session`] is a conversation with a worker, which survives that worker's death.
//!
//! # Where to start reading
//!
//! `probe/mod.rs` is the inventory from the top. From there, the parts are these:
//!
//! | Module | Its job |
//! |---|---|
//! | [`discover`] | Finds the loader and the registered drivers by reading files |
//! | `probe` | Lists everything through the loader, and loads drivers alone when that fails |
//! | [`supervise`] | Starts and watches workers |
//! | [`worker`] | The worker itself, and the requests that it understands |
//! | [`compute`] | Runs kernels on the devices that the inventory has found |
//! | [`steer`] | Finds the variables that give a program one chosen device |
//! | [`sys`] | All `unsafe` code: the calls into OpenCL and into the operating system |
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

pub mod compute;
pub mod discover;
pub mod layer;
mod probe;
pub mod secrets;
pub mod steer;
mod store;
pub mod supervise;
pub mod sys;
pub mod worker;

pub use probe::{
    Depth, LiveLoader, Needs, Prober, Route, alone, inventory, shared_pass, walk, with_loader,
};
