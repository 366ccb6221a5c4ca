//! Collects the records that our OpenCL layer writes, one for each process that uses OpenCL.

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
use super::family::Sighting;
use crate::scratch::Scratch;
use crate::sys::ExitWatch;

const TIMING_INTERVAL: Duration = Duration::from_millis(250);

pub struct Records {
    /// Where the processes create their records.
    folder: Option<Scratch>,
    /// Why the command has no layer.
    error: Option<String>,
    /// Oldest first.
    open: Vec<OpenRecord>,
    /// The records that have been opened and are still in the folder. Windows does not remove a file
    /// while a process has it mapped.
    lingering: HashSet<OsString>,
    last_timing: Instant,
    has_reported_long_call: bool,
}

struct OpenRecord {
    process: u32,
    file: RecordFile,
    exit: Option<ExitWatch>,
    /// When each active call was first seen, by its place in the record and its turn in that place.
    /// The layer does not read the clock, which is a system call on some machines.
    first_seen: HashMap<(usize, u64), Instant>,
    /// Its process had ended when the calls were last timed.
    has_ended: bool,
    /// How long each of those calls had lasted by then.
    ages: HashMap<(usize, u64), Duration>,
}

impl Records {
    /// Gives the command the layer. If that fails, the command runs without it.
    pub fn offer_layer(command: &mut Command) -> Self {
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
            lingering: HashSet::new(),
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

    /// Opens each new record, and removes its name from the folder. A record holds the process's
    /// variables and its kernels, and in this way it is gone as soon as nobody has it open.
    pub fn collect_new(&mut self, is_running: impl Fn(u32) -> bool) {
        let Some(Ok(entries)) = self.folder().map(Path::read_dir) else { return };
        for entry in entries.flatten() {
            let name = entry.file_name();
            if !self.lingering.remove(&name)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && let Some(process) = name.to_str().and_then(RecordFile::process_id)
                && let Ok(file) = RecordFile::open(&entry.path())
            {
                let (first_seen, ages) = Default::default();
                let exit = ExitWatch::open(process);
                self.open.push(OpenRecord {
                    process,
                    file,
                    exit,
                    first_seen,
                    has_ended: false,
                    ages,
                });
            }
            if std::fs::remove_file(entry.path()).is_err() {
                self.lingering.insert(name);
            }
        }
        while self.open.len() > OBSERVED_PROCESSES {
            self.drop_least_telling(&is_running);
        }
    }

    /// A test suite can start thousands of processes. The oldest one that ended well says the least.
    fn drop_least_telling(&mut self, is_running: impl Fn(u32) -> bool) {
        let worth = |record: &OpenRecord| {
            let status = record.exit.as_ref().and_then(ExitWatch::status);
            (is_running(record.process), status.is_some_and(|status| !status.success()))
        };
        let records = self.open.iter().enumerate();
        if let Some((index, _)) = records.min_by_key(|(_, record)| worth(record)) {
            self.open.remove(index);
        }
    }

    /// Notes how long each active call has lasted. The first time that one has outlasted `patience`,
    /// this returns its name.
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
            for (place, call) in calls.iter().enumerate() {
                let Some(function) = call.function.index().and_then(Function::at) else { continue };
                let key = (place, call.turn.get());
                let first_seen = earlier.get(&key).copied().unwrap_or(self.last_timing);
                record.first_seen.insert(key, first_seen);
                record.ages.insert(key, first_seen.elapsed());
                if first_seen.elapsed() > patience {
                    long_call = Some(function.name);
                }
            }
            // A call that its process died in must not go on ageing, or a crash would pass for a hang.
            record.has_ended = super::system::has_ended(record.process, record.exit.as_ref());
        }
        let is_news = long_call.is_some() && !self.has_reported_long_call;
        self.has_reported_long_call |= is_news;
        long_call.filter(|_| is_news)
    }

    pub fn finish(mut self, system: &System) -> Vec<Sighting> {
        self.collect_new(|_| false);
        let sightings = self.open.into_iter().filter_map(|record| {
            let mut subject = calls::read(system, &record.file, &record.ages)?;
            subject.id = record.process;
            Some(Sighting { subject, exit: record.exit })
        });
        sightings.collect()
    }
}

/// Takes what [`Records::offer_layer`] has added out of an observed program's variables. Returns
/// whether all of that was still there, since a launcher may have removed it.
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
