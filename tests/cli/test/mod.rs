//! Tests of `clprobe test`, which builds and runs a small kernel on each device to show that the
//! device works.

pub mod full;
mod kernel;
