//! What a reader gives.

use clprobe_model::known::is_diagnostic;
use clprobe_model::limits::OUTPUT_BYTES;
use clprobe_model::report::Report;

use super::line::Line;

pub struct Imported {
    pub report: Report,
    pub not_understood: NotUnderstood,
}

/// The lines, or in JSON the keys, that were not understood.
#[derive(Default)]
pub struct NotUnderstood {
    pub count: usize,
    /// Such as `line 12: its text`.
    pub first: Option<String>,
    /// Those that have the form of a diagnostic, within a limit. Before a failure they are
    /// the driver's account of that failure.
    pub(super) text: String,
}

impl NotUnderstood {
    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        const MOST_SHOWN: usize = 100;
        self.count += 1;
        self.first.get_or_insert_with(|| describe().chars().take(MOST_SHOWN).collect());
    }

    pub(super) fn add_line(&mut self, line: Line) {
        self.keep_if_diagnostic(line.text.trim());
        let words = line.text.split_whitespace().take(50);
        self.add(|| format!("line {}: {}", line.number, clprobe_model::text::join(words, " ")));
    }

    pub(super) fn keep_if_diagnostic(&mut self, line: &str) {
        // A diagnostic that ends in a colon goes on in the next line, as Rust's panics do.
        let is_continuation = self.text.ends_with(":\n");
        if self.text.len() + line.len() < OUTPUT_BYTES && (is_continuation || is_diagnostic(line)) {
            self.text.extend([line, "\n"]);
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.take().or(later.first);
    }
}
