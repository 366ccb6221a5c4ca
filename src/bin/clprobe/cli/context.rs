//! Gives a command its shared options, and a report of the machine or of the file that those
//! options name.
//!
//! Drivers are loaded in *workers*, which are child processes. A `Supervisor` keeps track of the
//! workers, and a `Prober` uses them to query the drivers.

use std::sync::Arc;

use anyhow::Result;
use clprobe_model::plan::Inventory;
use clprobe_model::report::Report;
use clprobe_probe as probe;
use clprobe_probe::discover::Environment;
use clprobe_probe::supervise::Supervisor;
use clprobe_probe::sys::StdoutRedirect;
use clprobe_probe::{Needs, Prober};

use super::options::Options;
use super::{console, message_redaction, pipeline, worker_options};

/// What every command works with. It is kept until the result has been printed, since dropping it
/// waits for killed workers to exit.
pub struct Context {
    pub options: Options,
    supervisor: Arc<Supervisor>,
}

impl Context {
    /// Also applies the options that are global to the process: colour, and the redaction of
    /// messages.
    pub fn new(options: Options) -> Result<Self> {
        console::set_color(options.colour.color);
        if options.redaction.redact {
            message_redaction::start()?;
        }
        let supervisor = Supervisor::new(worker_options::worker_options(&options));
        Ok(Self { options, supervisor: supervisor.into() })
    }

    /// Creates a prober that loads the loader or the drivers that the options name.
    pub fn prober(&self) -> Prober {
        Prober::new(self.supervisor.clone(), self.options.route(), self.options.probing.timeout)
    }

    /// Returns a report with its findings. The report is read from the file that `--from` names.
    /// Without `--from`, `probe` is called to examine this machine.
    pub fn report(&self, probe: impl FnOnce(&Prober) -> Report) -> Result<Report> {
        self.report_hiding_variables(Vec::new(), probe)
    }

    /// Like [`Self::report`], for a report that may quote the environment variables of an observed
    /// program. Secrets in `program_environments` are hidden as well as those in clprobe's own
    /// environment.
    pub fn report_hiding_variables(
        &self,
        program_environments: Vec<Environment>,
        probe: impl FnOnce(&Prober) -> Report,
    ) -> Result<Report> {
        if let Some(path) = &self.options.saved.from {
            return pipeline::read(path, &self.options);
        }
        let prober = self.prober();
        let _redirect = self.divert_output();
        let observed = probe(&prober);
        prober.check_workers()?;
        pipeline::assess_live(observed, program_environments)
    }

    /// Returns the report for a command that needs only the platforms, the devices and their
    /// parameters.
    pub fn inventory(&self) -> Result<Report> {
        self.report(|prober| self.probe(prober))
    }

    /// Queries this machine's platforms and devices, as widely as `-a` and `-A` ask. The report has
    /// no findings yet.
    pub fn probe(&self, prober: &Prober) -> Report {
        probe::inventory(prober, Needs::inventory(&Inventory(self.options.breadth())))
    }

    /// Under `--in-process`, redirects standard output to standard error until the guard is
    /// dropped. A driver that is loaded in this process would otherwise print into the result.
    fn divert_output(&self) -> Option<StdoutRedirect> {
        self.supervisor.options.in_process.map(|_| StdoutRedirect::start())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Drivers may also print as the process exits and unloads them, so this redirection is
        // never undone.
        std::mem::forget(self.divert_output());
    }
}
