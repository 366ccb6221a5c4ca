//! Keeps the source, the options and the log of each build that fails.
//!
//! In OpenCL, a *program* is an object that holds the source of some kernels. The driver *builds*
//! it while the application runs, and the driver's compiler may crash or hang. So the source is
//! copied to a slot in the record before the build starts, and the slot is freed again if the build
//! succeeds.

use std::ffi::CStr;
use std::ptr::null_mut;

use crate::call::Call;
use crate::functions::{RELEASE_PROGRAM, RETAIN_PROGRAM};
use crate::next::{Handle, QueryTarget};
use crate::record::{Build, LOG_BYTES, source_area};

const PROGRAM_DEVICES: u32 = 0x1163;
const PROGRAM_SOURCE: u32 = 0x1164;
const BUILD_STATUS: u32 = 0x1181;
const BUILD_LOG: u32 = 0x1183;
const BUILD_ERROR: u64 = (-2_i32).cast_unsigned() as u64;

/// What the layer holds during a build.
pub struct PendingBuild {
    /// The build's index in the record's `builds`, or `None` if no slot was available.
    pub index: Option<usize>,
    /// Whether the layer holds a reference to the program, which [`Call::finish_build`] must
    /// release.
    is_retained: bool,
}

impl Call<'_> {
    /// Finds the build's device, and copies the source and the options to the record.
    pub fn before_build(&mut self) {
        // `clLinkProgram` has no program yet, so there these queries give nothing.
        let (next, program) = (self.next, self.arguments.program);
        let about = QueryTarget::Program(program);
        // SAFETY: the loader is about to follow the same handle, and the driver to check it.
        let size = unsafe { next.query(about, PROGRAM_SOURCE, 0, null_mut()) };
        // The application's callback may release the program before the layer has asked for the
        // log. So the layer takes a reference of its own.
        let is_retained = size.is_some()
            && !self.arguments.build_callback.is_null()
            // SAFETY: the driver has just answered a query about this program.
            && unsafe { next.call_on(RETAIN_PROGRAM, program) };
        if self.device.is_none() {
            // SAFETY: the devices are ones that the driver has just given out.
            self.device = self
                .devices_of(program)
                .first()
                .and_then(|&device| unsafe { self.note_device(device) });
        }

        self.device = self.device.or(self.record.last_device.index());

        let size = size.unwrap_or(0);
        let index = self.claim_slot(size).or_else(|| self.claim_slot(0));
        self.build = Some(PendingBuild { index, is_retained });
        let Some((index, build)) = index.zip(self.build_entry()) else { return };
        build.log.set(b"");
        build.options.set(b"");
        build.source_length.set(0);
        if !self.arguments.build_options.is_null() {
            // SAFETY: the driver is about to read the same string.
            build.options.set(unsafe { CStr::from_ptr(self.arguments.build_options) }.to_bytes());
        }
        let area = self.layout.sources.get(source_area(index)).unwrap_or_default();
        // The size includes a NUL. A program that was made from a binary has no more than that.
        if size > 1 && size <= area.len() {
            // SAFETY: the area has room, is ours for now, and being atomic may be written to.
            if unsafe { next.query(about, PROGRAM_SOURCE, size, area.as_ptr() as _) }.is_some() {
                build.source_length.set(size as u64 - 1);
            }
        }
    }

    /// Claims a free slot that has room for the source, or else the slot of the oldest failure that
    /// has room.
    ///
    /// The lowest `state` is chosen. A free slot's state is zero, a failure's is its number, and
    /// that of a build under way is the highest of all.
    fn claim_slot(&self, source_size: usize) -> Option<usize> {
        let builds = self.record.builds.iter().enumerate();
        let large_enough = builds.filter(|&(index, _)| source_area(index).len() >= source_size);
        // Another thread may take the chosen slot first, and then we choose again.
        (0..self.record.builds.len()).find_map(|_| {
            let states =
                large_enough.clone().map(|(index, build)| (build.state.get(), index, build));
            let (state, index, build) = states.min_by_key(|&(state, ..)| state)?;
            (state != Build::UNDER_WAY && build.state.replace(state, Build::UNDER_WAY))
                .then_some(index)
        })
    }

    fn build_entry(&self) -> Option<&'static Build> {
        self.record.builds.get(self.build.as_ref()?.index?)
    }

    /// The program's devices that the build is for. They are those that the call lists, or all of
    /// them if the call lists none.
    fn devices_of(&self, program: Handle) -> Vec<Handle> {
        // SAFETY: the driver gets the same program and the same list from the call itself.
        let (mut devices, listed) = unsafe {
            let devices = self.next.handles(QueryTarget::Program(program), PROGRAM_DEVICES);
            (devices, self.arguments.device_list())
        };
        devices.retain(|device| listed.is_empty() || listed.contains(device));
        devices
    }

    /// The program that may be queried after the call. `linked` is the program that `clLinkProgram`
    /// has made, and is null for the other functions.
    ///
    /// If `clLinkProgram` was given a callback, the result is null. The callback may already have
    /// released the new program, and the layer had no chance to retain it.
    fn built_program(&self, linked: Handle) -> Handle {
        let is_alive = !linked.is_null() && self.arguments.build_callback.is_null();
        if is_alive { linked } else { self.arguments.program }
    }

    /// Counts a successful build on each of its devices, and frees its slot.
    pub fn after_build(&self, linked: Handle) {
        let devices = self.devices_of(self.built_program(linked));
        let known = self.device_handle().filter(|_| devices.is_empty());
        for device in devices.into_iter().chain(known) {
            // SAFETY: the driver has given this device out.
            let index = unsafe { self.note_device(device) };
            if let Some(entry) = index.and_then(|index| self.record.devices.get(index)) {
                entry.builds.increment();
                self.mark_success(&entry.built_after);
            }
        }
        self.build_entry().inspect(|build| build.state.set(Build::FREE));
    }

    /// Saves the log of the first device on which the build failed. `number` is the number of this
    /// failure in the order of events.
    pub fn after_failed_build(&mut self, number: u64, linked: Handle) {
        let program = self.built_program(linked);
        let devices = self.devices_of(program);
        // SAFETY: the driver has just given these devices out as the program's.
        let log = unsafe {
            let has_failed = |&&device: &&Handle| {
                self.next.number(QueryTarget::Build { program, device }, BUILD_STATUS)
                    == Some(BUILD_ERROR)
            };
            devices.iter().find(has_failed).or(devices.first()).map(|&device| {
                self.device = self.note_device(device);
                self.next.text(QueryTarget::Build { program, device }, BUILD_LOG)
            })
        };
        if let Some(build) = self.build_entry() {
            build.log.set(from_first_error(&log.unwrap_or_default()));
            build.state.set(number);
        }
    }

    pub fn finish_build(&self) {
        if self.build.as_ref().is_some_and(|build| build.is_retained) {
            // SAFETY: this gives up the reference that `before_build` took.
            unsafe { self.next.call_on(RELEASE_PROGRAM, self.arguments.program) };
        }
    }
}

/// Leaves out the lines before the first error if a log is too long for the record, since it may
/// begin with thousands of warnings.
fn from_first_error(log: &[u8]) -> &[u8] {
    let is_error = |line: &[u8]| line.windows(6).any(|part| part.eq_ignore_ascii_case(b"error:"));
    let warnings = log.split_inclusive(|&byte| byte == b'\n').take_while(|line| !is_error(line));
    let start: usize = warnings.map(<[u8]>::len).sum();
    log.get(start..).filter(|rest| log.len() > LOG_BYTES && !rest.is_empty()).unwrap_or(log)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_log_loses_its_warnings() {
        let (warning, error) = ("1:1: warning: unused\n", "9:1: error: no such type\n");
        let short = warning.to_owned() + error;
        assert_eq!(from_first_error(short.as_bytes()), short.as_bytes());
        let warnings = warning.repeat(LOG_BYTES);
        assert_eq!(from_first_error(warnings.as_bytes()), warnings.as_bytes());
        assert_eq!(from_first_error((warnings + error).as_bytes()), error.as_bytes());
    }
}
