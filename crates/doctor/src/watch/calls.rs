//! Turns the layer's record of one process into a [`ObservedProcess`].
//!
//! clprobe's OpenCL layer runs inside the observed program, and writes what the program does to a
//! memory-mapped file. [`clprobe_layer::record`] describes that file. This module converts it to
//! the types of the report.
//!
//! The observed program could have overwritten any part of its record. So an index from the record
//! is only ever used with `get`, here and by the readers of the report. An entry that makes no
//! sense is left out.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use clprobe_layer::record::{self, Record};
use clprobe_layer::{Function, Number, RecordFile, Role, Text};
use clprobe_model::catalog::types::DeviceType;
use clprobe_model::known::first_errors;
use clprobe_model::report::type_names;
use clprobe_model::report::{
    Build, CallKind, Calls, DeviceSearch, Excess, FailedCall, Failure, Kind, Limit, PciAddress,
    SeenDevice, SeenPlatform, UnfinishedCall, UnknownKeys, json_name,
};
use clprobe_model::text::file_name;
use clprobe_probe::discover::System;
use clprobe_probe::layer::is_our_layer;

use super::observed_process::{KernelSource, ObservedProcess, is_loader};
use super::{system, variables};

/// Reads a record. Returns `None` if the process never finished creating it.
///
/// `ages` holds how long each unfinished call had lasted. Its key is the call's index in the table
/// of active calls, and that entry's `turn`, which tells successive calls in one slot apart.
pub fn read(
    system: &System,
    file: &RecordFile,
    ages: &HashMap<(usize, u64), Duration>,
) -> Option<ObservedProcess> {
    let record = file.record()?;
    let mut observed = process(system, &record.process)?;
    let mut reader = Reader { file, record: &record, sources: Vec::new() };
    let calls = Calls {
        platforms: in_use(&record.platforms, |entry| &entry.handle).map(platform).collect(),
        searches: in_use(&record.searches, |entry| &entry.key).filter_map(search).collect(),
        devices: in_use(&record.devices, |entry| &entry.handle).map(device).collect(),
        failures: reader.failures(),
        unfinished: reader.unfinished_calls(ages),
        unknown_keys: UnknownKeys::new(),
    };
    // A repeated failure keeps only the details of its latest call. The sources of the earlier
    // builds are wanted too, so they are read here.
    for (index, build) in record.builds.iter().enumerate() {
        if build.state.get() != record::Build::FREE {
            reader.source(index);
        }
    }
    observed.sources = reader.sources.into_iter().map(|(_, source)| source).collect();
    observed.record.forked_after_loading = record.used_after_fork.is_set();
    observed.has_drivers = !calls.platforms.is_empty();
    // A program can load the layer by looking up a function, and then make no call.
    let has_called = !calls.platforms.is_empty() || !calls.failures.is_empty();
    observed.record.calls = has_called.then_some(calls);
    Some(observed)
}

/// Describes the process itself: its libraries, variables, working folder and limits.
fn process(system: &System, process: &record::Process) -> Option<ObservedProcess> {
    fn path<const N: usize>(text: &Text<N>) -> PathBuf {
        system::os_string(&text.bytes()).into()
    }
    fn environment<const N: usize>(text: &Text<N>) -> Option<clprobe_probe::discover::Environment> {
        variables::parse(&text.bytes()).filter(|all| text.is_complete() && !all.is_empty())
    }
    let folder = path(&process.working_folder);
    let list = process.libraries.bytes();
    let files = list.split(|&byte| byte == 0).map(|file| PathBuf::from(system::os_string(file)));
    // The list has the program itself as an empty name, and Linux's vDSO as a name without a
    // folder.
    let files = files.filter(|file| file.components().count() > 1 && !is_our_layer(file));
    let libraries: Vec<_> = files.map(|file| folder.join(file)).collect();

    let first_environment = environment(&process.first_variables);
    let mut observed = ObservedProcess {
        last_loading_step: UNIX_EPOCH.checked_add(Duration::from_micros(process.start_time.get())),
        loader: libraries.iter().find(|file| is_loader(file)).cloned(),
        libraries,
        libraries_are_complete: process.libraries.is_complete(),
        environment: environment(&process.variables)
            .map(|now| variables::in_effect(now, first_environment.as_ref())),
        first_environment,
        folder: Some(folder),
        ..ObservedProcess::default()
    };
    observed.record.process = Some(file_name(&process.program.to_string_lossy()).into());
    system::complete_from_record(system, &mut observed, &process.limits.to_string_lossy());
    Some(observed)
}

/// The entries of a table that are in use. They come first, and have a key that is not zero.
fn in_use<T>(table: &[T], key_of: fn(&T) -> &Number) -> impl Iterator<Item = &T> {
    table.iter().take_while(move |entry| key_of(entry).is_set())
}

fn name<const N: usize>(text: &Text<N>) -> String {
    text.to_string_lossy().trim().into()
}

fn platform(platform: &record::Platform) -> SeenPlatform {
    SeenPlatform { platform_name: name(&platform.name), ..SeenPlatform::default() }
}

fn search(search: &record::Search) -> Option<DeviceSearch> {
    Some(DeviceSearch {
        platform: search.platform.index()?,
        types: type_names(DeviceType::from_bits_retain(search.types.get())),
        found: Some(search.found.get()).filter(|&found| found != record::Search::SOME),
        unknown_keys: UnknownKeys::new(),
    })
}

fn device(device: &record::Device) -> SeenDevice {
    let bus_info = device.pci_bus_info.bytes();
    let numbers = bus_info.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes).into());
    let pci_address = match numbers.collect::<Vec<u64>>()[..] {
        [domain, bus, device, function] => Some(PciAddress { domain, bus, device, function }),
        _ => None,
    };
    SeenDevice {
        name: name(&device.name),
        kind: Kind::of_type(DeviceType::from_bits_retain(device.types.get())),
        platform: device.platform.index(),
        builds: device.builds.get(),
        launches: device.launches.get(),
        largest_buffer: device.largest_buffer.get(),
        pci_address,
        uuid: Some(hex::encode(device.uuid.bytes())).filter(|digits| !digits.is_empty()),
        ..SeenDevice::default()
    }
}

fn kind_of(role: Role) -> CallKind {
    match role {
        Role::ListPlatforms | Role::Search => CallKind::Search,
        Role::Connect => CallKind::Connect,
        Role::Build => CallKind::Build,
        Role::Allocate => CallKind::Allocate,
        Role::Launch => CallKind::Launch,
        Role::Query => CallKind::Query,
        Role::Release => CallKind::Release,
        Role::Other => CallKind::Other,
    }
}

/// The device's limit that a failed call exceeded, if any.
fn excess(failure: &record::Failure) -> Option<Excess> {
    let limit = match record::Limit::ALL.get(failure.limit.index()?)? {
        record::Limit::WorkGroup => Limit::WorkGroup,
        record::Limit::KernelWorkGroup => Limit::KernelWorkGroup,
        record::Limit::WorkGroupSide => Limit::WorkGroupSide,
        record::Limit::Buffer => Limit::Buffer,
        record::Limit::ImageWidth => Limit::ImageWidth,
        record::Limit::ImageHeight => Limit::ImageHeight,
        record::Limit::ImageDepth => Limit::ImageDepth,
    };
    let (requested, allowed) = (failure.requested.get(), failure.allowed.get());
    Some(Excess { limit, requested, allowed, unknown_keys: UnknownKeys::new() })
}

/// Reads the failed and unfinished calls, and collects the kernel sources that they refer to.
struct Reader<'a> {
    file: &'a RecordFile,
    record: &'a Record,
    /// The sources that have been read so far, each with the index of its build in the record.
    sources: Vec<(usize, KernelSource)>,
}

impl Reader<'_> {
    /// The failed calls, in the order in which each last happened.
    fn failures(&mut self) -> Vec<FailedCall> {
        let mut failures: Vec<_> = in_use(&self.record.failures, |entry| &entry.key).collect();
        failures.sort_by_key(|failure| failure.number.get());
        failures.into_iter().filter_map(|failure| self.failed_call(failure)).collect()
    }

    fn failed_call(&mut self, failure: &record::Failure) -> Option<FailedCall> {
        let record = self.record;
        let number = failure.number.get();
        let function = Function::at(failure.function.index()?)?;
        let device = failure.device.index().and_then(|index| record.devices.get(index));
        // Failures are numbered from 1. Each field named `*_after` holds how many failures there
        // had been at the latest success of its kind. So that success came after this failure if
        // the field is at least this failure's number.
        let came_later = |success: &Number| success.get() >= number;
        let has_succeeded_later = |function: &Function| {
            record.succeeded_after.get(function.index).is_some_and(came_later)
        };
        let was_retried = match (function.role, device) {
            (Role::Build, Some(device)) => came_later(&device.built_after),
            (Role::Allocate, Some(device)) => came_later(&device.allocated_after),
            (Role::Launch, Some(device)) => came_later(&device.launched_after),
            // A program whose cached binary is stale goes on to build from source.
            (_, Some(device)) if function.name.starts_with("clCreateProgram") => {
                came_later(&device.built_after)
            }
            _ => has_succeeded_later(function),
        };
        let launched_anywhere =
            record.devices.iter().any(|entry| came_later(&entry.launched_after));
        let launched_afterwards =
            device.map_or(launched_anywhere, |device| came_later(&device.launched_after));
        let mut other_work = Function::all().iter().filter(|other| other.role != Role::Release);
        let code = Some(failure.error.get() as i32).filter(|&code| code != 0);
        // The state of a build that has failed is the number of its failure.
        let build = record.builds.iter().position(|build| build.state.get() == number);
        Some(FailedCall {
            call: function.name.into(),
            kind: kind_of(function.role),
            error: code.map(|code| json_name(Failure::code(code).error)),
            code,
            count: failure.count.get(),
            device: device.and(failure.device.index()),
            platform: failure.platform.index(),
            types: type_names(DeviceType::from_bits_retain(failure.types.get())),
            kernel: Some(name(&failure.kernel)).filter(|name| !name.is_empty()),
            kernel_had_run: failure.kernel_had_run.is_set(),
            excess: excess(failure),
            build: build
                .filter(|_| function.role == Role::Build)
                .and_then(|index| self.build(index)),
            was_retried,
            launched_afterwards,
            moved_on: launched_anywhere && !launched_afterwards,
            was_last: number == record.failure_count.get() && !other_work.any(has_succeeded_later),
            unknown_keys: UnknownKeys::new(),
        })
    }

    /// The calls that had not returned. Many threads may wait in the same function on the same
    /// device, and only the one that has waited longest is kept.
    fn unfinished_calls(&mut self, ages: &HashMap<(usize, u64), Duration>) -> Vec<UnfinishedCall> {
        let mut calls = Vec::new();
        for (slot, active) in self.record.active_calls.iter().enumerate() {
            let Some(function) = active.function.index().and_then(Function::at) else { continue };
            let build = active.build.index().filter(|_| function.role == Role::Build);
            calls.push(UnfinishedCall {
                call: function.name.into(),
                kind: kind_of(function.role),
                device: active.device.index(),
                seconds: ages.get(&(slot, active.turn.get())).map_or(0, Duration::as_secs),
                in_forked_child: active.is_in_forked_child.is_set(),
                build: build.and_then(|index| self.build(index)),
                unknown_keys: UnknownKeys::new(),
            });
        }
        calls.sort_by_key(|call| (call.call.clone(), call.device, std::cmp::Reverse(call.seconds)));
        calls.dedup_by_key(|call| (call.call.clone(), call.device));
        calls
    }

    fn build(&mut self, index: usize) -> Option<Build> {
        let log = first_errors(&self.record.builds.get(index)?.log.to_string_lossy());
        Some(Build { build_log: log, source: self.source(index), ..Build::default() })
    }

    /// Reads the source of the build with this index, unless that has been done, and returns its
    /// index in `sources`. Returns `None` if the record lacks the source or some of the build
    /// options.
    fn source(&mut self, index: usize) -> Option<usize> {
        if let Some(slot) = self.sources.iter().position(|(build, _)| *build == index) {
            return Some(slot);
        }
        let build = self.record.builds.get(index).filter(|build| build.options.is_complete())?;
        let source = KernelSource {
            text: self.file.source(self.record, index)?,
            options: build.options.to_string_lossy(),
            has_failed: build.state.get() != record::Build::UNDER_WAY,
        };
        self.sources.push((index, source));
        Some(self.sources.len() - 1)
    }
}
