//! Finds the outputs that are in JSON: clprobe's reports, plain or compressed, and clinfo's JSON.
//!
//! The text around them can be anything, including other JSON. The search tries to parse an object
//! at each `{` that is followed by a key, and decides by the keys what the object is:
//!
//! ```text
//! {"schema_version": 1, "tool": {"name": "clprobe"}, "platforms": []}     a report
//! { "platforms" : [ { "CL_PLATFORM_NAME" : "Acme CL" } ] }                clinfo's JSON
//! {"host": "gpu-1", "report": {"schema_version": 1, ...}}                 a report in other JSON
//! ```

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

/// Limits how much text is parsed again in search of a report inside other JSON, as a multiple of
/// the stream's length. Without a limit, deeply nested JSON would take quadratic time.
const MAX_REREADS: usize = 4;

/// The top-level keys that distinguish a report from other JSON. Their values are skipped, so this
/// takes no memory however large the object is.
#[derive(Deserialize)]
struct Keys {
    schema_version: Option<IgnoredAny>,
    platforms: Option<IgnoredAny>,
    tool: Option<IgnoredAny>,
}

/// The state of a search through all the streams of one file.
#[derive(Default)]
pub struct Search {
    /// The first syntax error in JSON that does not look like a report.
    pub first_error: Option<Error>,
    /// How much the file's compressed reports have expanded to so far. The total is limited.
    unpacked_bytes: usize,
}

/// Converts byte offsets in a stream to line numbers in the file. It counts on from the previous
/// offset, so an offset must never be smaller than the previous one.
struct LineCounter<'a> {
    stream: &'a Stream,
    offset: usize,
    /// The index in the stream of the line that holds `offset`.
    index: usize,
}

impl<'a> LineCounter<'a> {
    fn new(stream: &'a Stream) -> Self {
        Self { stream, offset: 0, index: 0 }
    }

    /// The number of the line that is `further` lines below the one that holds `offset`.
    fn line_number(&mut self, offset: usize, further: usize) -> usize {
        let passed = &self.stream.text().as_bytes()[self.offset..offset];
        self.index += memchr_iter(b'\n', passed).count();
        self.offset = offset;
        self.stream.number_of(self.index + further)
    }
}

impl Search {
    /// Calls `found` with each JSON output in the stream, and then with each compressed report.
    pub fn search_stream(
        &mut self,
        stream: &Stream,
        found: &mut dyn FnMut(Output) -> Result<()>,
    ) -> Result<()> {
        self.find_uncompressed(stream, found)?;
        let mut lines = LineCounter::new(stream);
        for start in memmem::find_iter(stream.text().as_bytes(), packed::BEGIN) {
            let unpacked = packed::unpack(&stream.text()[start + packed::BEGIN.len()..]);
            // A block that failed may have been expanded up to the limit for one block first, so it
            // counts towards the total too.
            self.unpacked_bytes += unpacked.as_ref().map_or(4 * MIB, String::len);
            ensure!(
                self.unpacked_bytes <= REPORT_FILE_BYTES,
                "its compressed reports are damaged, or unpack to more than the limit of {} MiB",
                REPORT_FILE_BYTES / MIB
            );
            let opened = unpacked.and_then(|json| open_saved_report(&json));
            found(Output { line: lines.line_number(start, 0), opened })?;
        }
        Ok(())
    }

    /// Calls `found` with each report, and each output of clinfo, that is in uncompressed JSON.
    fn find_uncompressed(
        &mut self,
        stream: &Stream,
        found: &mut dyn FnMut(Output) -> Result<()>,
    ) -> Result<()> {
        let text = stream.text();
        let mut lines = LineCounter::new(stream);
        let mut reread_budget = text.len().saturating_mul(MAX_REREADS);
        let mut from = 0;
        while let Some(start) = next_object(text, from) {
            let rest = &text[start..];
            let line = lines.line_number(start, 0);
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Keys>();
            let keys = values.next().transpose();
            // The length of the object, or of the part of it that is valid.
            let length = match &keys {
                Ok(_) => values.byte_offset(),
                Err(error) => offset_of(error, rest),
            };
            from = start + length.max(1);
            let parsed = &rest[..length];

            if let Ok(Some(Keys { schema_version: Some(_), platforms, tool })) = &keys {
                // Other JSON has a `schema_version` too, such as the output of `clprobe diff`.
                if platforms.is_some() || (tool.is_some() && parsed.contains("\"clprobe\"")) {
                    found(Output { line, opened: open_saved_report(parsed) })?;
                    continue;
                }
            } else if read::json::is_clinfo_json(rest, keys.is_ok().then_some(parsed)) {
                // clinfo's JSON is often invalid, so its own reader decides where it ends.
                let (length, imported) = read::json::read(rest);
                from = start + length.max(1);
                let opened = imported.map(|imported| Opened::Imported(imported.into()));
                found(Output { line, opened })?;
                continue;
            }

            // Invalid JSON that starts like a report is repaired, or else counts as a damaged
            // output. Any other invalid JSON is only remembered for the error message.
            if let Err(error) = keys {
                let is_report = starts_as_report(parsed);
                if is_report && let Some(report) = without_foreign_lines(rest, &mut reread_budget) {
                    found(Output { line, opened: open_saved_report(&report) })?;
                    continue;
                }
                let error_line = lines.line_number(start, error.line().saturating_sub(1));
                if is_report {
                    found(Output { line, opened: Err(describe_error(&error, error_line)) })?;
                } else if self.first_error.is_none() {
                    self.first_error = Some(describe_error(&error, error_line));
                }
            }
            // A report may be a value inside this JSON, or may follow a line of it that was cut
            // short. So the search goes back to just after the opening brace.
            if length <= reread_budget && parsed.contains("\"schema_version\"") {
                reread_budget -= length;
                from = start + 1;
            }
        }
        Ok(())
    }
}

/// Reads the text as one report, without any search. Returns `None` unless the text is a valid
/// report in this release's format, with nothing around it and no need for cleaning.
pub fn parse_exact_report(text: &str) -> Option<Report> {
    let version = text.strip_prefix('{')?.trim_start().strip_prefix("\"schema_version\":")?;
    let is_as_written = version.trim_start().starts_with(&format!("{SCHEMA_VERSION},"))
        && !text.contains(NO_BREAK_SPACE)
        && read::json::ensure_not_too_dense(text).is_ok();
    if is_as_written { json::read_current(text).ok() } else { None }
}

/// Reads a report that this or another release of clprobe saved.
fn open_saved_report(json: &str) -> Result<Opened> {
    read::json::ensure_not_too_dense(json)?;
    Ok(Opened::Saved(json::read(json)?.into()))
}

/// The offset of the first `{` at or after `from` that is followed by a key.
fn next_object(text: &str, from: usize) -> Option<usize> {
    let braces = memchr_iter(b'{', text.as_bytes().get(from..)?);
    braces.map(|at| from + at).find(|&at| text[at + 1..].trim_start().starts_with('"'))
}

/// Whether the JSON, which may be invalid further on, starts with the keys that a report starts
/// with.
fn starts_as_report(json: &str) -> bool {
    let start = &json[..json.floor_char_boundary(200)];
    let has_version = start.get(1..).is_some_and(|keys| keys.trim_start().starts_with("\"schema_"));
    has_version && start.contains("\"tool\"")
}

/// Repairs an indented report into which a log has mixed other lines, by dropping every line that
/// does not look like JSON. `text` starts at the report's opening brace.
///
/// Each line that is read is subtracted from `reread_budget`. Returns `None` if the budget runs
/// out, or if the remaining lines are not valid JSON.
fn without_foreign_lines(text: &str, reread_budget: &mut usize) -> Option<String> {
    let is_json = |line: &str| {
        let value = line.trim_end_matches(',');
        line.starts_with('"')
            || ["{", "}", "[", "]", "{}", "[]", "true", "false", "null"].contains(&value)
            || value.parse::<f64>().is_ok_and(f64::is_finite)
    };
    let mut json = String::new();
    let mut depth = 0_usize;
    for line in text.lines() {
        *reread_budget = reread_budget.checked_sub(line.len() + 1)?;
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

/// The byte offset in `text` at which the error is. serde_json gives only a line and a column.
fn offset_of(error: &serde_json::Error, text: &str) -> usize {
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    text.floor_char_boundary(offset)
}

/// The message for a syntax error. `line` is the error's line in the file.
fn describe_error(error: &serde_json::Error, line: usize) -> Error {
    if error.is_eof() {
        return anyhow!("its JSON is cut short");
    }
    anyhow!(
        "its JSON is cut short or not valid at line {line}: {}",
        json::message_without_position(error)
    )
}
