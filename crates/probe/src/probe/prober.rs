//! What every step of probing needs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clprobe_model::error::Error;
use clprobe_model::plan::Plan;
use clprobe_model::report::DeviceId;

use crate::discover;
use crate::discover::System;
use crate::supervise::{Launch, Session, Supervisor, side_by_side};

/// A machine, and the way to start workers on it.
#[derive(Clone)]
pub struct Prober {
    pub system: System,
    pub route: Route,
    pub launch: Launch,
}

#[derive(Clone)]
pub enum Route {
    /// Through the system's loader, or through this one.
    Loader(Option<PathBuf>),
    /// Straight to each driver that such a loader would load.
    Isolated(Option<PathBuf>),
    /// Straight to these libraries or `.icd` files.
    Drivers(Vec<PathBuf>),
}

/// What a command wants to know of the machine.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    pub plan: &'a dyn Plan,
    pub depth: Depth,
    /// If any are named, the loader's other platforms and devices are asked nothing.
    pub only: &'a [DeviceId],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// What the loader lists. Drivers are loaded alone only if it fails.
    Listing,
    /// Also why each driver that the loader does not list is missing.
    Inventory,
}

impl Prober {
    pub fn new(supervisor: Arc<Supervisor>, route: Route, timeout: Duration) -> Self {
        let launch = Launch { supervisor, timeout, ..Launch::default() };
        Self { system: discover::system(), route, launch }
    }

    pub fn session(&self, subject: &str) -> Session {
        Session::new(Launch { subject: subject.into(), ..self.launch.clone() })
    }

    pub fn wait_for_killed_workers(&self) {
        self.launch.supervisor.wait_for_killed_workers();
    }

    /// Fails if a worker could not be started at any time.
    pub fn check_workers(&self) -> Result<(), Error> {
        self.launch.error().take().map_or(Ok(()), Err)
    }

    /// Does work that starts a worker for each item, all at once.
    pub fn each<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        match self.launch.supervisor.options.in_process {
            // Threads that share one copy of a driver would race to start it, as no application does.
            Some(_) => items.iter().map(work).collect(),
            None => side_by_side(items, work),
        }
    }
}

impl<'a> Needs<'a> {
    pub fn inventory(plan: &'a dyn Plan) -> Self {
        Self { plan, depth: Depth::Inventory, only: &[] }
    }

    pub fn wants_platform(&self, index: usize) -> bool {
        self.only.is_empty() || self.only.iter().any(|id| id.platform == index)
    }

    pub fn wants_device(&self, id: DeviceId) -> bool {
        self.only.is_empty() || self.only.contains(&id)
    }
}
