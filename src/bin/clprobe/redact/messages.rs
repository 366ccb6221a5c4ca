//! Redacts text that is no part of a report, such as a warning or the name of a file.
//!
//! Such text can name the user or the host of any report that the command has read, and a fleet has
//! thousands of reports. So one search finds the reports whose names occur in the text, and only
//! their redactors run.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use clprobe_model::report::Report;
use clprobe_probe::secrets::Secrets;
use indexmap::IndexMap;

use super::Redactor;
use super::paths::folded;

pub struct MessageRedactor {
    credentials: Secrets,
    redactors: Vec<Redactor>,
    /// Each name, with the index of a redactor that knows it.
    names: IndexMap<String, usize>,
    /// The search for `names`. It is built again after they have changed.
    search: Option<AhoCorasick>,
}

impl MessageRedactor {
    /// `this_machine` need hold no more than the facts of the host.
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

    pub fn learn(&mut self, redactor: Redactor) {
        let known = self.names.len();
        for name in redactor.names.sought() {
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
                    .map(|it| self.names[it.pattern().as_usize()])
                    .collect()
            }
            None => (0..self.redactors.len()).collect(),
        };
        // Any redactor finds home folders and UUIDs.
        if wanted.is_empty() {
            wanted.insert(0);
        }
        wanted.into_iter().fold(message, |text, index| self.redactors[index].text(&text))
    }
}
