//! Finds a machine's OpenCL drivers, and asks them questions without trusting them.
//!
//! A driver is a vendor's shared library that implements OpenCL. Programs reach drivers through a
//! *loader*, the library that they link to. Each driver offers *platforms*, and each platform has
//! *devices*, such as GPUs.
//!
//! A driver can crash, hang or print at any call. So the main process never loads a driver. It
//! starts its own executable again as a *worker*, sends that process requests, and watches it. When
//! a worker dies, the request that has no answer is the call that it died in.
//!
//! # The main types
//!
//! - A [`Prober`] says which machine to probe, and how to start workers on it.
//! - [`inventory`] returns a report with every platform and device.
//! - A [`supervise::Session`] sends requests to a worker, and replaces the worker if it dies.
//!
//! # Where to start reading
//!
//! Start at `probe/mod.rs`, which is the top level of the inventory. The modules are these:
//!
//! | Module | Its job |
//! |---|---|
//! | [`discover`] | Finds the loader and the registered drivers by reading files |
//! | `probe` | Lists everything through the loader, and loads drivers alone when that fails |
//! | [`supervise`] | Starts and watches workers |
//! | [`worker`] | The worker itself, and the requests that it understands |
//! | [`compute`] | Runs kernels on the devices that the inventory has found |
//! | [`steer`] | Finds the environment variables that give a program one chosen device |
//! | [`layer`] | Adds clprobe's own OpenCL layer to a user's program |
//! | [`secrets`] | Keeps the values of environment variables out of a report |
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
