//! One *output* in a file, which is what one run of clprobe or clinfo printed, and the rule that
//! chooses among several outputs.

use anyhow::Result;
use clprobe_model::report::Report;

use crate::read::Imported;

/// An output that was read successfully.
pub enum Opened {
    /// One of clprobe's own reports, with the findings that it was saved with.
    Saved(Box<Report>),
    /// The output of clinfo, or of AMD's program of the same name. It has not been assessed yet.
    Imported(Box<Imported>),
}

/// An output that was found in a file, whether or not it could be read.
pub struct Output {
    /// The line of the file on which the output starts, counting from 1.
    pub line: usize,
    /// An error if the output is too damaged to read.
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
    /// A key by which the best output is the greatest. The best output has the most devices. A tie
    /// goes to the output with the most facts, and then to the last in the file.
    ///
    /// A damaged output has the rank `None`, so it is chosen only if no output can be read.
    pub fn rank(&self) -> Option<(usize, usize, usize)> {
        let report = self.opened.as_ref().ok()?.report();
        let platform_answers = report.platforms.iter().map(|platform| &platform.answers);
        let answers = platform_answers.chain(report.devices().map(|device| &device.answers));
        let facts = answers.map(|answers| answers.iter().count()).sum::<usize>();
        Some((report.devices().count(), facts + report.drivers.len(), self.line))
    }
}
