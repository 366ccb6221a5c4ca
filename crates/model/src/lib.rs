//! What clprobe knows about OpenCL, and the report that every other part of it reads or writes.
//!
//! OpenCL has *platforms*, each of which is one vendor's driver, and each platform has *devices*. A
//! program learns about them with *queries*, each of which asks for one *parameter*, such as a
//! device's name. This crate describes those parameters and holds the answers. It does no I/O, so
//! all of it can be tested without a driver or a process.
//!
//! # The main types
//!
//! - [`catalog::Param`] is one parameter: its code, its names, its C type and its meaning.
//! - [`report::Report`] is everything that is known about one machine. Probing a machine and opening
//!   a saved file both give one, and its serialised form is clprobe's JSON.
//! - [`report::Answers`] is what one platform or device said to each query.
//! - [`ability::Ability`] is an optional part of OpenCL, such as double precision.
//! - [`select::condition::Condition`] is a test on a device, such as `memory>=8GB`.
//!
//! # Where to start reading
//!
//! Follow one parameter. Its row is in `catalog/params/`, and its Rust type is in
//! [`catalog::types`]. [`plan`] decides whether to ask for it. [`decode`] turns the driver's bytes into
//! a [`report::Value`], and `report/answers.rs` stores that and writes it as JSON.
//!
//! [`verdict`] then says which devices are usable and which is best. [`known`] has the tables of
//! well-known drivers, hardware and faults.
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
