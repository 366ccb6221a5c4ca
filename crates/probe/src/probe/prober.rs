//! The settings that every step of probing takes. A [`Prober`] says where and how to look, and
//! [`Needs`] says how much to ask.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clprobe_model::error::Error;
use clprobe_model::plan::Plan;
use clprobe_model::report::DeviceId;

use crate::discover;
use crate::discover::System;
use crate::supervise::{Launch, Session, Supervisor, parallel_map};

/// The machine to probe, and the way to start worker processes on it.
#[derive(Clone)]
pub struct Prober {
    pub system: System,
    pub route: Route,
    pub launch: Launch,
}

/// How to reach the drivers. Applications use the loader, a library that loads all of them.
#[derive(Clone)]
pub enum Route {
    /// Through the loader at this path, or through the system's loader if there is no path.
    Loader(Option<PathBuf>),
    /// Each driver alone. The loader, chosen as above, only decides which drivers those are.
    Isolated(Option<PathBuf>),
    /// Each of these libraries or `.icd` files alone.
    Drivers(Vec<PathBuf>),
}

/// What a command wants to know of the machine.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    /// Decides which queries to make of each platform and device.
    pub plan: &'a dyn Plan,
    pub depth: Depth,
    /// If this is not empty, the loader's other platforms and devices are not queried.
    pub only: &'a [DeviceId],
}

/// How hard to look for drivers that the loader does not list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only what the loader lists. Drivers are loaded alone only if the loader fails.
    Listing,
    /// Also why each driver that the loader does not list is missing.
    Inventory,
}

impl Prober {
    /// `timeout` is the longest wait for one call into a driver.
    pub fn new(supervisor: Arc<Supervisor>, route: Route, timeout: Duration) -> Self {
        let launch = Launch { supervisor, timeout, ..Launch::default() };
        Self { system: discover::system(), route, launch }
    }

    /// Makes a session, whose worker starts at the first request. `subject` names what the worker
    /// loads, for the message that says what we are waiting for.
    pub fn session(&self, subject: &str) -> Session {
        Session::new(Launch { subject: subject.into(), ..self.launch.clone() })
    }

    /// Waits briefly for killed workers to exit, since they may still be holding a device.
    pub fn wait_for_killed_workers(&self) {
        self.launch.supervisor.wait_for_killed_workers();
    }

    /// Returns and clears the first error on clprobe's own side, such as a worker that could not be
    /// started. After such an error the report cannot be trusted.
    pub fn check_workers(&self) -> Result<(), Error> {
        self.launch.error().take().map_or(Ok(()), Err)
    }

    /// Maps `items` in parallel, keeping their order. This is for work that starts a worker for
    /// each item.
    pub fn parallel_map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        match self.launch.supervisor.options.in_process {
            // Under `--in-process`, workers are threads that share one copy of a driver. In
            // parallel they would race to start it, which no application does.
            Some(_) => items.iter().map(work).collect(),
            None => parallel_map(items, work),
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
