//! What every command works with: the shared options, and the machine or the file that they name.

use std::sync::Arc;

use anyhow::Result;
use clprobe_model::plan::Inventory;
use clprobe_model::report::Report;
use clprobe_probe as probe;
use clprobe_probe::discover::Environment;
use clprobe_probe::supervise::Supervisor;
use clprobe_probe::sys::Diversion;
use clprobe_probe::{Needs, Prober};

use super::options::Options;
use super::{console, debugging, hiding, pipeline};

/// It lives until the result has been printed, since its workers are reaped only then.
pub struct Context {
    pub options: Options,
    supervisor: Arc<Supervisor>,
}

impl Context {
    pub fn new(options: Options) -> Result<Self> {
        console::set_color(options.colour.color);
        if options.redaction.redact {
            hiding::start()?;
        }
        let supervisor = Supervisor::new(debugging::worker_options(&options));
        Ok(Self { options, supervisor: supervisor.into() })
    }

    pub fn prober(&self) -> Prober {
        Prober::new(self.supervisor.clone(), self.options.route(), self.options.probing.timeout)
    }

    /// The assessed report of the file that `--from` names, or else that `probe` makes of this machine.
    pub fn report(&self, probe: impl FnOnce(&Prober) -> Report) -> Result<Report> {
        self.report_hiding(Vec::new(), probe)
    }

    /// As [`Self::report`], for a report that may repeat the variables of an observed program.
    pub fn report_hiding(
        &self,
        theirs: Vec<Environment>,
        probe: impl FnOnce(&Prober) -> Report,
    ) -> Result<Report> {
        if let Some(path) = &self.options.saved.from {
            return pipeline::read(path, &self.options);
        }
        let (prober, _diversion) = (self.prober(), self.divert_output());
        let observed = probe(&prober);
        prober.check_workers()?;
        pipeline::conclude(observed, theirs)
    }

    /// For a command that needs only the inventory, as wide as `-a` and `-A` ask for.
    pub fn inventory(&self) -> Result<Report> {
        self.report(|prober| self.probe(prober))
    }

    pub fn probe(&self, prober: &Prober) -> Report {
        probe::inventory(prober, Needs::inventory(&Inventory(self.options.breadth())))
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
