//! Collects the records that clprobe's OpenCL layer writes, one for each process that uses OpenCL.
//!
//! The *layer* is a library that the OpenCL loader puts between a program and its drivers. A
//! *record* is a memory-mapped file in which the layer notes the program's calls. This module gives
//! the layer to the command, opens each record as it appears, and times the calls that are under
//! way. `calls` interprets the contents at the end.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use clprobe_layer::{Function, RECORDS_VARIABLE, RecordFile};
use clprobe_model::limits::OBSERVED_PROCESSES;
use clprobe_model::report::LAYERS;
use clprobe_probe::discover::{Environment, System};
use clprobe_probe::layer;

use super::calls;
use super::process_tree::ProcessWithLoader;
use crate::scratch::Scratch;
use crate::sys::ExitWatch;

/// How often the calls that are under way are read and timed.
const TIMING_INTERVAL: Duration = Duration::from_millis(250);

pub struct Records {
    /// Where the processes create their records.
    folder: Option<Scratch>,
    /// Why the command has no layer.
    error: Option<String>,
    /// The records that have been opened, oldest first.
    open: Vec<OpenRecord>,
    /// The names of files that have been dealt with but could not be removed. Windows does not
    /// remove a file while a process has it mapped.
    undeleted: HashSet<OsString>,
    last_timing: Instant,
    has_reported_long_call: bool,
}

struct OpenRecord {
    process: u32,
    file: RecordFile,
    exit: Option<ExitWatch>,
    /// When each active call was first seen. The key is the call's index in the table of active
    /// calls, with the `turn` of that entry. clprobe does the timing because reading the clock in
    /// the layer would be a system call on some machines.
    first_seen: HashMap<(usize, u64), Instant>,
    /// Whether the process had ended when its calls were last timed.
    has_ended: bool,
    /// How long each active call had lasted when it was last timed, with the same keys as
    /// `first_seen`.
    ages: HashMap<(usize, u64), Duration>,
}

impl Records {
    /// Gives the command the layer. If that fails, the command runs without it.
    pub fn inject_layer(command: &mut Command) -> Self {
        let folder = Scratch::new();
        let error = match (&folder, layer::install(clprobe_layer::LIBRARY)) {
            (Ok(folder), Ok(layers)) => {
                command.env(LAYERS, layers).env(RECORDS_VARIABLE, folder.path());
                None
            }
            (Err(error), _) => Some(format!("there is no folder for the layer's record: {error}")),
            (_, Err(error)) => Some(format!("the layer could not be written to disk: {error}")),
        };
        Self {
            folder: folder.ok(),
            error,
            open: Vec::new(),
            undeleted: HashSet::new(),
            last_timing: Instant::now(),
            has_reported_long_call: false,
        }
    }

    pub fn error(&self) -> Option<String> {
        self.error.clone()
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(Scratch::path)
    }

    pub fn has_any(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn processes(&self) -> impl Iterator<Item = u32> {
        self.open.iter().map(|record| record.process)
    }

    pub fn has_process(&self, id: u32) -> bool {
        self.open.iter().any(|record| record.process == id)
    }

    /// Opens each new record, and unlinks its file. A record holds the process's variables and
    /// kernel sources, and unlinking makes those disappear as soon as nobody has the file open.
    ///
    /// `is_running` tells whether a process still runs. It decides which records to drop if there
    /// are too many.
    pub fn collect_new(&mut self, is_running: impl Fn(u32) -> bool) {
        let Some(Ok(entries)) = self.folder().map(Path::read_dir) else { return };
        for entry in entries.flatten() {
            let name = entry.file_name();
            if !self.undeleted.remove(&name)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && let Some(process) = name.to_str().and_then(RecordFile::process_id)
                && let Ok(file) = RecordFile::open(&entry.path())
            {
                self.open.push(OpenRecord {
                    process,
                    file,
                    exit: ExitWatch::open(process),
                    first_seen: HashMap::new(),
                    has_ended: false,
                    ages: HashMap::new(),
                });
            }
            if std::fs::remove_file(entry.path()).is_err() {
                self.undeleted.insert(name);
            }
        }
        while self.open.len() > OBSERVED_PROCESSES {
            self.drop_least_useful(&is_running);
        }
    }

    /// Drops one record, since a test suite can start thousands of processes. The least useful
    /// record is that of the oldest process that has ended and is not known to have failed.
    fn drop_least_useful(&mut self, is_running: impl Fn(u32) -> bool) {
        let usefulness = |record: &OpenRecord| {
            let status = record.exit.as_ref().and_then(ExitWatch::status);
            (is_running(record.process), status.is_some_and(|status| !status.success()))
        };
        let records = self.open.iter().enumerate();
        if let Some((index, _)) = records.min_by_key(|(_, record)| usefulness(record)) {
            self.open.remove(index);
        }
    }

    /// Notes how long each active call has lasted. The first time that any call has lasted longer
    /// than `patience`, this returns the name of its function.
    pub fn time_active_calls(&mut self, patience: Duration) -> Option<&'static str> {
        if self.last_timing.elapsed() < TIMING_INTERVAL {
            return None;
        }
        self.last_timing = Instant::now();
        let mut long_call = None;
        for record in self.open.iter_mut().filter(|record| !record.has_ended) {
            let Some(calls) = record.file.active_calls() else { continue };
            let earlier = std::mem::take(&mut record.first_seen);
            record.ages.clear();
            for (slot, call) in calls.iter().enumerate() {
                let Some(function) = call.function.index().and_then(Function::at) else { continue };
                let key = (slot, call.turn.get());
                let first_seen = earlier.get(&key).copied().unwrap_or(self.last_timing);
                record.first_seen.insert(key, first_seen);
                record.ages.insert(key, first_seen.elapsed());
                if first_seen.elapsed() > patience {
                    long_call = Some(function.name);
                }
            }
            // Timing stops when a process ends. Otherwise the call that it died in would go on
            // ageing, and a crash would pass for a hang.
            record.has_ended = super::system::has_ended(record.process, record.exit.as_ref());
        }
        if self.has_reported_long_call {
            return None;
        }
        self.has_reported_long_call = long_call.is_some();
        long_call
    }

    /// Reads all the records, oldest first.
    pub fn finish(mut self, system: &System) -> Vec<ProcessWithLoader> {
        self.collect_new(|_| false);
        let with_loaders = self.open.into_iter().filter_map(|record| {
            let mut observed = calls::read(system, &record.file, &record.ages)?;
            observed.id = record.process;
            Some(ProcessWithLoader { observed, exit: record.exit })
        });
        with_loaders.collect()
    }
}

/// Removes what [`Records::inject_layer`] added from an observed program's variables. Returns false
/// if any of that was already gone, as when a launcher has cleared the environment.
pub fn remove_variables(environment: &mut Environment) -> bool {
    let had_folder = environment.remove(std::ffi::OsStr::new(RECORDS_VARIABLE)).is_some();
    layer::remove_from(environment) && had_folder
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_layer_reads_the_variable_that_run_sets() {
        assert_eq!(clprobe_layer::PLATFORM_VARIABLE, clprobe_model::report::RUN_PLATFORM);
    }
}
