//! The result of reading one output of clinfo: a report, and a record of what was not understood.

use clprobe_model::known::is_diagnostic;
use clprobe_model::limits::OUTPUT_BYTES;
use clprobe_model::report::Report;

use super::line::Line;

/// A report that was made from another program's output.
pub struct Imported {
    pub report: Report,
    pub not_understood: NotUnderstood,
}

/// The lines, or in JSON the keys, that were not understood.
#[derive(Default)]
pub struct NotUnderstood {
    pub count: usize,
    /// The first of them, described for the user, as in `line 12: its text`.
    pub first: Option<String>,
    /// The lines that look like error messages, up to a limit on their total size. If a failure
    /// follows these lines, they are recorded as what the driver printed about it.
    pub(super) diagnostics: String,
}

impl NotUnderstood {
    /// Counts one more line or key. `describe` is called only for the first.
    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        const MAX_CHARS_SHOWN: usize = 100;
        self.count += 1;
        self.first.get_or_insert_with(|| describe().chars().take(MAX_CHARS_SHOWN).collect());
    }

    /// Counts a line, and keeps its text if it looks like an error message.
    pub(super) fn add_line(&mut self, line: Line) {
        self.keep_if_diagnostic(line.text.trim());
        let words = line.text.split_whitespace().take(50);
        self.add(|| format!("line {}: {}", line.number, clprobe_model::text::join(words, " ")));
    }

    /// Keeps the line's text if it looks like an error message, without counting the line.
    pub(super) fn keep_if_diagnostic(&mut self, line: &str) {
        // A message that ends in a colon continues on the next line, as Rust's panics do.
        let is_continuation = self.diagnostics.ends_with(":\n");
        if self.diagnostics.len() + line.len() < OUTPUT_BYTES
            && (is_continuation || is_diagnostic(line))
        {
            self.diagnostics.extend([line, "\n"]);
        }
    }

    /// Adds the count of `later`, and takes its first item if there is none yet. The diagnostics of
    /// `later` are dropped.
    pub(super) fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.take().or(later.first);
    }
}
