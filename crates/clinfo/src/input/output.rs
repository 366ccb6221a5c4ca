//! One run's output, somewhere in a file.

use anyhow::Result;
use clprobe_model::report::Report;

use crate::read::Imported;

pub enum Opened {
    /// One of our own reports, with the assessment that it was saved with.
    Saved(Box<Report>),
    /// Another program's output.
    Imported(Box<Imported>),
}

pub struct Output {
    pub line: usize,
    pub opened: Result<Opened>,
}

impl Opened {
    fn report(&self) -> &Report {
        match self {
            Self::Saved(report) => report,
            Self::Imported(imported) => &imported.report,
        }
    }
}

impl Output {
    /// The best output has the most devices, then the most facts, and then comes last. A damaged
    /// one has no rank, and so is chosen only if there is no other.
    pub fn rank(&self) -> Option<(usize, usize, usize)> {
        let report = self.opened.as_ref().ok()?.report();
        let of_platforms = report.platforms.iter().map(|platform| &platform.answers);
        let answers = of_platforms.chain(report.devices().map(|device| &device.answers));
        let facts = answers.map(|answers| answers.iter().count()).sum::<usize>();
        Some((report.devices().count(), facts + report.drivers.len(), self.line))
    }
}
