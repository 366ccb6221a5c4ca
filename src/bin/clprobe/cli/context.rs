//! What every command works with: the shared options, and the machine or the file that they name.

use std::sync::Arc;

use anyhow::Result;
use clprobe_findings::assess;
use clprobe_model::plan::Inventory;
use clprobe_model::report::Report;
use clprobe_probe as probe;
use clprobe_probe::supervise::Supervisor;
use clprobe_probe::sys::Diversion;
use clprobe_probe::{Needs, Prober};

use super::debugging::Debugging;
use super::options::Options;
use super::pipeline;

/// It lives until the result has been printed, since its workers are reaped only then.
pub struct Context {
    pub options: Options,
    supervisor: Arc<Supervisor>,
}

impl Context {
    pub fn new(options: Options, debugging: &Debugging) -> Self {
        let supervisor = Supervisor::new(debugging.worker_options(&options.source.route()));
        Self { options, supervisor: supervisor.into() }
    }

    pub fn prober(&self) -> Prober {
        let source = &self.options.source;
        Prober::new(self.supervisor.clone(), source.route(), source.timeout)
    }

    /// The assessed report of the file that `--from` names, or else that `probe` makes of this machine.
    pub fn report(&self, probe: impl FnOnce(&Prober) -> Report) -> Result<Report> {
        if let Some(path) = &self.options.source.from {
            return pipeline::read(path, &self.options);
        }
        let (prober, _diversion) = (self.prober(), self.divert_output());
        Ok(assess::assess(prober.conclude(probe(&prober))?))
    }

    /// For a command that needs only the inventory, as wide as `-a` and `-A` ask for.
    pub fn inventory(&self) -> Result<Report> {
        self.report(|prober| self.probe(prober))
    }

    pub fn probe(&self, prober: &Prober) -> Report {
        probe::inventory(prober, Needs::inventory(&Inventory(self.options.selection.breadth())))
    }

    /// A driver in this process would print into our result.
    fn divert_output(&self) -> Option<Diversion> {
        self.supervisor.options.in_process.map(|_| Diversion::start())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Drivers may also print as the process exits and unloads them.
        std::mem::forget(self.divert_output());
    }
}
