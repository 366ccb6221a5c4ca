//! Takes the place of `command.rs` on systems other than Linux and Windows, where clprobe cannot
//! see what another program loads. Both functions fail with an explanation.

use std::ffi::{OsStr, OsString};

use anyhow::{Result, bail};

use super::{ObservedProcess, Options};

const REFUSAL: &str = "clprobe can observe a program only on Linux and on Windows. Here, run \
    `clprobe doctor` in the program's environment, and `clprobe --loader` on its own OpenCL library";

pub fn observe_process(_id: u32) -> Result<ObservedProcess> {
    bail!(REFUSAL)
}

pub fn observe_command(
    _program: &OsStr,
    _: &[OsString],
    _options: &Options,
) -> Result<ObservedProcess> {
    bail!(REFUSAL)
}
