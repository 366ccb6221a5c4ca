//! Redacts text that is not part of a report, such as a warning or the name of a file.
//!
//! Such text can name the user or the host of any report that the command has read, and `diff` may
//! read thousands of reports. Running every report's redactor on every message would be slow. So
//! one search finds the reports whose names occur in the text, and only their redactors run.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use clprobe_model::report::Report;
use clprobe_probe::secrets::Secrets;
use indexmap::IndexMap;

use super::Redactor;
use super::paths::folded;

pub struct MessageRedactor {
    /// The credentials in clprobe's own environment variables.
    credentials: Secrets,
    /// The first redactor is for this machine, and the others are for reports that added a name.
    redactors: Vec<Redactor>,
    /// Each name in lower case, with the index in `redactors` of a redactor that knows it.
    names: IndexMap<String, usize>,
    /// A search for all the keys of `names` at once, whose pattern numbers are indexes into
    /// `names`. It is cleared when a name is added, and rebuilt for the next message.
    search: Option<AhoCorasick>,
}

impl MessageRedactor {
    /// `this_machine` only needs its `host` field to be filled in.
    pub fn new(this_machine: &Report) -> Result<Self> {
        let mut redactor = Self {
            credentials: Secrets::credentials(),
            redactors: Vec::new(),
            names: IndexMap::new(),
            search: None,
        };
        redactor.learn(Redactor::new(this_machine)?);
        Ok(redactor)
    }

    /// Adds a report's redactor, unless all of its names are already known.
    pub fn learn(&mut self, redactor: Redactor) {
        let known = self.names.len();
        for name in redactor.names.search_terms() {
            self.names.entry(name).or_insert(self.redactors.len());
        }
        if self.names.len() > known || self.redactors.is_empty() {
            self.redactors.push(redactor);
            self.search = None;
        }
    }

    pub fn redact(&mut self, message: &str) -> String {
        let message = self.credentials.hide_in_text(message);
        if self.search.is_none() {
            self.search = AhoCorasick::new(self.names.keys()).ok();
        }
        let mut wanted: BTreeSet<usize> = match &self.search {
            Some(search) => {
                let folded = folded(&message);
                search
                    .find_overlapping_iter(&folded)
                    .map(|found| self.names[found.pattern().as_usize()])
                    .collect()
            }
            // The search could not be built, so every redactor runs.
            None => (0..self.redactors.len()).collect(),
        };
        // The message may still hold home folders or UUIDs, which any redactor can find.
        if wanted.is_empty() {
            wanted.insert(0);
        }
        wanted.into_iter().fold(message, |text, index| self.redactors[index].text(&text))
    }
}
