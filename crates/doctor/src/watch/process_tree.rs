//! Polls the command and its descendants, to see which of them load OpenCL, and with what
//! environment variables.
//!
//! A process uses OpenCL by loading a library known as the *loader*, which then loads the vendors'
//! *drivers*. Both show in the process's list of libraries.
//!
//! Reading another process's lists neither stops nor changes that process, but it does compete with
//! the process for locks. So polling is frequent only while there is a new process, and it never
//! takes much of a core.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use clprobe_model::limits::{OBSERVED_PROCESSES, TRACED_FILES};
use clprobe_probe::discover::System;
use indexmap::{IndexMap, IndexSet};

use super::observed_process::{DriverNames, ObservedProcess, is_loader};
use super::system::{self, ProcessHandle};
use crate::sys::ExitWatch;

const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
/// The pause that is reached once every process is a second old.
const RELAXED_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// A pause is this many times as long as a poll usually takes, within the limits above.
const PAUSE_FACTOR: u32 = 9;
/// By this time after its first driver, a process is taken to have loaded the others too.
const DRIVER_LOADING_TIME: Duration = Duration::from_secs(10);

/// Programs that have a daemon or another machine start their command, where polling cannot follow.
const DELEGATING_LAUNCHERS: [&str; 6] =
    ["docker", "podman", "srun", "ssh", "systemctl", "systemd-run"];

/// A process that was seen with a loader.
pub struct ProcessWithLoader {
    pub observed: ObservedProcess,
    /// Tells how the process ended.
    pub exit: Option<ExitWatch>,
}

/// The command and its descendants.
pub struct ProcessTree<'a> {
    system: &'a System,
    driver_names: DriverNames,
    /// The living processes, by id.
    members: IndexMap<u32, Watched>,
    results: PollResults,
    /// When the latest process was added.
    last_added_at: Instant,
    /// How long the previous poll took.
    last_poll_duration: Duration,
}

/// The results of polling a [`ProcessTree`].
#[derive(Default)]
pub struct PollResults {
    /// The latest [`OBSERVED_PROCESSES`] processes that had a loader, oldest first.
    pub with_loaders: VecDeque<ProcessWithLoader>,
    /// The programs and the libraries of the processes that had no loader.
    pub files: IndexSet<PathBuf>,
    /// Why some of the command's work cannot have been seen.
    pub blind_spot: Option<String>,
}

/// One living process, with what is known of it so far.
struct Watched {
    handle: ProcessHandle,
    /// The ids of the process's parent, grandparent and so on.
    ancestors: Vec<u32>,
    /// The process's executable. That changes with `exec`, as when a shell starts its last command.
    program: Option<PathBuf>,
    with_loader: Option<ProcessWithLoader>,
}

impl<'a> ProcessTree<'a> {
    pub fn new(system: &'a System) -> Self {
        Self {
            system,
            driver_names: DriverNames::of(system),
            members: IndexMap::new(),
            results: PollResults::default(),
            last_added_at: Instant::now(),
            last_poll_duration: Duration::ZERO,
        }
    }

    pub fn add(&mut self, id: u32) {
        if let Some(handle) = ProcessHandle::open(id) {
            self.insert(id, handle, Vec::new());
        }
    }

    fn insert(&mut self, id: u32, handle: ProcessHandle, ancestors: Vec<u32>) {
        self.members.entry(id).or_insert(Watched {
            handle,
            ancestors,
            program: None,
            with_loader: None,
        });
        self.last_added_at = Instant::now();
    }

    pub fn contains(&self, id: u32) -> bool {
        self.members.contains_key(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn has_seen_loader(&self) -> bool {
        !self.results.with_loaders.is_empty()
            || self.members.values().any(|watched| watched.with_loader.is_some())
    }

    /// Inspects each process once, and returns how long to pause before the next poll. `has_record`
    /// tells whether clprobe's layer is recording the calls of a process.
    pub fn poll(&mut self, has_record: impl Fn(u32) -> bool) -> Duration {
        let started = Instant::now();
        self.add_children();
        let Self { system, driver_names, members, results, .. } = self;
        members.retain(|&id, watched| {
            let has_ended = watched.handle.has_ended();
            let program = watched.handle.program();
            // After an `exec` the same id runs another program, which must be observed afresh.
            if has_ended || (program.is_some() && program != watched.program) {
                results.keep(watched.with_loader.take());
                results.note_launcher(program.as_ref());
                watched.program = program;
            }
            if !has_ended && !watched.is_fully_known(has_record(id)) {
                watched.inspect(id, system, driver_names, results);
            }
            !has_ended
        });

        // The first poll of a process with a loader is slow. It must not delay the second poll,
        // which may be the only chance to see a variable that the process sets. So the pause goes
        // by the quicker of the last two polls.
        let cost = started.elapsed();
        let usual_cost = cost.min(std::mem::replace(&mut self.last_poll_duration, cost));
        let by_age = (self.last_added_at.elapsed() / 100).clamp(SHORTEST_PAUSE, RELAXED_PAUSE);
        (usual_cost * PAUSE_FACTOR).clamp(by_age, LONGEST_PAUSE)
    }

    /// Adds every new descendant. The loop also visits the members that it adds.
    fn add_children(&mut self) {
        let children = system::ChildFinder::new();
        let mut next = 0;
        while let Some((&parent_id, parent)) = self.members.get_index(next) {
            let found = children.of(&parent.handle, |id| !self.members.contains_key(&id));
            let older = parent.ancestors.iter().copied().take(OBSERVED_PROCESSES);
            let ancestors: Vec<u32> = std::iter::once(parent_id).chain(older).collect();
            for (id, handle) in found {
                self.insert(id, handle, ancestors.clone());
            }
            next += 1;
        }
    }

    pub fn finish(mut self) -> PollResults {
        for watched in self.members.into_values() {
            self.results.keep(watched.with_loader);
        }
        self.results
    }
}

impl PollResults {
    fn keep(&mut self, with_loader: Option<ProcessWithLoader>) {
        self.with_loaders.extend(with_loader);
        if self.with_loaders.len() > OBSERVED_PROCESSES {
            self.with_loaders.pop_front();
        }
    }

    fn note_launcher(&mut self, program: Option<&PathBuf>) {
        let name = program.and_then(|file| file.file_stem()?.to_str());
        if let Some(name) = name.filter(|name| DELEGATING_LAUNCHERS.contains(name)) {
            self.blind_spot = Some(format!("{name} has another process start its command"));
        }
    }
}

impl Watched {
    /// Whether there is nothing more to learn from polling this process.
    fn is_fully_known(&self, has_record: bool) -> bool {
        let Some(ProcessWithLoader { observed, .. }) = &self.with_loader else { return false };
        let age = observed.last_loading_step.and_then(|time| time.elapsed().ok());
        observed.has_drivers && (has_record || age > Some(DRIVER_LOADING_TIME))
    }

    /// Reads the process's libraries. If they include a loader, this creates or updates the
    /// `ProcessWithLoader`.
    fn inspect(
        &mut self,
        id: u32,
        system: &System,
        driver_names: &DriverNames,
        results: &mut PollResults,
    ) {
        let Some(libraries) = self.handle.libraries() else { return };
        if !libraries.iter().any(is_loader) {
            let room = TRACED_FILES.saturating_sub(results.files.len());
            results.files.extend(self.program.clone().into_iter().chain(libraries).take(room));
            return;
        }
        let has_drivers = libraries.iter().any(|file| driver_names.includes(file));

        // Drivers read their variables as they load, and then set others. So the variables that
        // count are those at the first poll that shows a driver, or those at the last poll if no
        // driver ever appears.
        let before = self.with_loader.as_ref().map(|with_loader| &with_loader.observed);
        let is_stale = |before: &ObservedProcess| {
            !before.has_drivers && (has_drivers || self.handle.have_variables_changed())
        };
        if before.is_none_or(is_stale) {
            let Some(mut observed) = self.handle.snapshot(system, driver_names) else { return };
            observed.id = id;
            observed.ancestors = self.ancestors.clone();
            observed.last_loading_step = Some(SystemTime::now());
            observed.has_drivers = has_drivers;
            let mut exit = None;
            if let Some(older) = self.with_loader.take() {
                observed.libraries = older.observed.libraries;
                observed.loader = older.observed.loader;
                observed.early_library_count = older.observed.early_library_count;
                exit = older.exit;
            }
            self.with_loader =
                Some(ProcessWithLoader { observed, exit: exit.or_else(|| ExitWatch::open(id)) });
        }
        let Some(ProcessWithLoader { observed, .. }) = &mut self.with_loader else { return };
        observed.update_libraries(libraries);
        if !observed.has_drivers {
            observed.early_library_count = observed.libraries.len();
        }
    }
}
