//! What clprobe knows about OpenCL, and the report that every other part of it reads or writes.
//!
//! OpenCL has *platforms*, each of which is one vendor's driver, and each platform has *devices*. A
//! program learns about them with *queries*, each of which asks for one *parameter*, such as a
//! device's name. This crate describes those parameters and holds the answers. It does no I/O, so
//! all of it can be tested without a driver or a process.
//!
//! Programs do not link to a driver. They link to the *loader*, a library that finds the installed
//! drivers and passes each call to the right one. A *kernel* is a function that a program compiles
//! at run time and runs on a device. (On Linux, "kernel driver" and "kernel module" refer to the
//! operating system's kernel instead.) An *extension* is a named addition to OpenCL, such as
//! `cl_khr_fp64`, and each platform and device lists the extensions that it supports.
//!
//! # The main types
//!
//! - [`catalog::Param`] is one parameter: its code, its names, its C type and its meaning.
//! - [`report::Report`] is everything that is known about one machine. Probing a machine and
//!   opening a saved file both give a report, and its serialised form is clprobe's JSON.
//! - [`report::Answers`] is what one platform or device said to each query.
//! - [`ability::Ability`] is an optional part of OpenCL, such as double precision.
//! - [`select::condition::Condition`] is a test on a device, such as `memory>=8GB`.
//!
//! # Where to start reading
//!
//! Follow one parameter. Its row is in `catalog/params/`, and its Rust type is in
//! [`catalog::types`]. [`plan`] decides whether to ask for it. [`decode`] turns the driver's bytes
//! into a [`report::Value`], and `report/answers.rs` stores the value and writes it as JSON.
//!
//! [`verdict`] then says which devices are usable and which is best. [`known`] has the tables of
//! well-known drivers, hardware and faults. [`select`] parses and evaluates the command line's
//! filters. [`limits`], [`pairing`] and [`text`] are small utilities that the other crates share.
//!
//! This crate is a part of clprobe, and its interface changes with every release. Other programs
//! should depend on the `clprobe` crate.

#![forbid(unsafe_code)]

pub mod ability;
pub mod catalog;
pub mod decode;
pub mod error;
pub mod known;
pub mod limits;
pub mod pairing;
pub mod plan;
pub mod report;
pub mod select;
pub mod text;
pub mod verdict;
