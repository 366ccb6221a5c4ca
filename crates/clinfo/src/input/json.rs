//! Finds the reports, and clinfo's JSON, among any other JSON and any other text.

use anyhow::{Error, Result, anyhow, ensure};
use clprobe_model::limits::{MIB, REPORT_FILE_BYTES};
use clprobe_model::report::{Report, SCHEMA_VERSION, json};
use clprobe_model::text::NO_BREAK_SPACE;
use memchr::{memchr_iter, memmem};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::stream::Stream;
use super::{Opened, Output};
use crate::input::packed;
use crate::read;

/// How often the same text may be parsed again, in search of a report within other JSON.
const REREADINGS: usize = 4;

/// The keys that tell a report from other JSON. Their values are skipped, which takes no memory.
#[derive(Deserialize)]
struct Keys {
    schema_version: Option<IgnoredAny>,
    platforms: Option<IgnoredAny>,
    tool: Option<IgnoredAny>,
}

#[derive(Default)]
pub struct Search {
    /// What was wrong with the first JSON that is not known to be a report.
    pub first_error: Option<Error>,
    unpacked_bytes: usize,
}

/// Gives the line numbers of ever later places in a stream.
struct LineCounter<'a> {
    stream: &'a Stream,
    offset: usize,
    index: usize,
}

impl<'a> LineCounter<'a> {
    fn new(stream: &'a Stream) -> Self {
        Self { stream, offset: 0, index: 0 }
    }

    /// The number of the line that is `further` lines below the one that holds `offset`.
    fn below(&mut self, offset: usize, further: usize) -> usize {
        let passed = &self.stream.text().as_bytes()[self.offset..offset];
        self.index += memchr_iter(b'\n', passed).count();
        self.offset = offset;
        self.stream.number_of(self.index + further)
    }
}

impl Search {
    pub fn through(
        &mut self,
        stream: &Stream,
        found: &mut dyn FnMut(Output) -> Result<()>,
    ) -> Result<()> {
        self.find_plain(stream, found)?;
        let mut lines = LineCounter::new(stream);
        for start in memmem::find_iter(stream.text().as_bytes(), packed::BEGIN) {
            let unpacked = packed::unpack(&stream.text()[start + packed::BEGIN.len()..]);
            // A block that failed may have been unpacked up to the limit first.
            self.unpacked_bytes += unpacked.as_ref().map_or(4 * MIB, String::len);
            ensure!(
                self.unpacked_bytes <= REPORT_FILE_BYTES,
                "its compressed reports are damaged, or unpack to more than the limit of {} MiB",
                REPORT_FILE_BYTES / MIB
            );
            let opened = unpacked.and_then(|json| saved(&json));
            found(Output { line: lines.below(start, 0), opened })?;
        }
        Ok(())
    }

    fn find_plain(
        &mut self,
        stream: &Stream,
        found: &mut dyn FnMut(Output) -> Result<()>,
    ) -> Result<()> {
        let text = stream.text();
        let mut lines = LineCounter::new(stream);
        let mut may_reread = text.len().saturating_mul(REREADINGS);
        let mut from = 0;
        while let Some(start) = next_object(text, from) {
            let (rest, line) = (&text[start..], lines.below(start, 0));
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Keys>();
            let keys = values.next().transpose();
            let length = match &keys {
                Ok(_) => values.byte_offset(),
                Err(error) => offset_of(error, rest),
            };
            from = start + length.max(1);
            let parsed = &rest[..length];

            if let Ok(Some(Keys { schema_version: Some(_), platforms, tool })) = &keys {
                if platforms.is_some() || (tool.is_some() && parsed.contains("\"clprobe\"")) {
                    found(Output { line, opened: saved(parsed) })?;
                    continue;
                }
            } else if read::json::starts(rest, keys.is_ok().then_some(parsed)) {
                let (length, imported) = read::json::read(rest);
                from = start + length.max(1);
                let opened = imported.map(|imported| Opened::Imported(imported.into()));
                found(Output { line, opened })?;
                continue;
            }

            if let Err(error) = keys {
                let is_ours = starts_as_report(parsed);
                if is_ours && let Some(report) = without_foreign_lines(rest, &mut may_reread) {
                    found(Output { line, opened: saved(&report) })?;
                    continue;
                }
                let error_line = lines.below(start, error.line().saturating_sub(1));
                if is_ours {
                    found(Output { line, opened: Err(describe(&error, error_line)) })?;
                } else if self.first_error.is_none() {
                    self.first_error = Some(describe(&error, error_line));
                }
            }
            // A report may be a value in this JSON, or follow a line of it that was cut short.
            if length <= may_reread && parsed.contains("\"schema_version\"") {
                may_reread -= length;
                from = start + 1;
            }
        }
        Ok(())
    }
}

/// The report, if the text is one sound report of this release's format and nothing else.
pub fn whole_file(text: &str) -> Option<Report> {
    let version = text.strip_prefix('{')?.trim_start().strip_prefix("\"schema_version\":")?;
    let is_as_written = version.trim_start().starts_with(&format!("{SCHEMA_VERSION},"))
        && !text.contains(NO_BREAK_SPACE)
        && read::json::ensure_sparse(text).is_ok();
    if is_as_written { json::read_current(text).ok() } else { None }
}

fn saved(json: &str) -> Result<Opened> {
    read::json::ensure_sparse(json)?;
    Ok(Opened::Saved(json::read(json)?.into()))
}

/// The next brace that opens an object with a key.
fn next_object(text: &str, from: usize) -> Option<usize> {
    let braces = memchr_iter(b'{', text.as_bytes().get(from..)?);
    braces.map(|at| from + at).find(|&at| text[at + 1..].trim_start().starts_with('"'))
}

fn starts_as_report(json: &str) -> bool {
    let start = &json[..json.floor_char_boundary(200)];
    let has_version = start.get(1..).is_some_and(|keys| keys.trim_start().starts_with("\"schema_"));
    has_version && start.contains("\"tool\"")
}

/// An indented report without the lines that a log mixed into it, if that leaves valid JSON.
fn without_foreign_lines(text: &str, may_reread: &mut usize) -> Option<String> {
    let is_json = |line: &str| {
        let value = line.trim_end_matches(',');
        line.starts_with('"')
            || ["{", "}", "[", "]", "{}", "[]", "true", "false", "null"].contains(&value)
            || value.parse::<f64>().is_ok_and(f64::is_finite)
    };
    let (mut json, mut depth) = (String::new(), 0_usize);
    for line in text.lines() {
        *may_reread = may_reread.checked_sub(line.len() + 1)?;
        let line = line.trim();
        if !is_json(line) {
            continue;
        }
        json.push_str(line);
        depth += usize::from(line.ends_with(['{', '[']));
        depth = depth.checked_sub(usize::from(line.starts_with(['}', ']'])))?;
        if depth == 0 {
            return serde_json::from_str::<IgnoredAny>(&json).is_ok().then_some(json);
        }
    }
    None
}

/// How much of `text` was valid before the error.
fn offset_of(error: &serde_json::Error, text: &str) -> usize {
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    text.floor_char_boundary(offset)
}

fn describe(error: &serde_json::Error, line: usize) -> Error {
    if error.is_eof() {
        return anyhow!("its JSON is cut short");
    }
    anyhow!("its JSON is cut short or not valid at line {line}: {}", json::cause(error))
}
