//! Takes off what a log puts before every line: a time stamp, a label, a line number, a `#`.
//!
//! No log's format is known here. Some lines of every output can be recognised wherever they start
//! (see [`Landmark`]), and whatever stands before such a line is a prefix. Its *shape* is its text
//! without spaces and with every number alike. Beside a clock, plain words are alike too, since they
//! are months, days and zones. So `12:00:01 PM gpu-1 |` has the shape of `9:59:59 AM gpu-2 |`. Every
//! line that starts with a shape loses it, and joins that shape's stream. This also parts an output
//! from the lines that other programs wrote into the same log.
//!
//! Text before a single line is no prefix. It was glued on, as by a prompt or a driver's message.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use clprobe_model::limits::OUTPUTS_PER_FILE;
use regex_lite::Regex;

use super::stream::{Stream, lines};
use crate::read::Line;
use crate::read::landmark;
use crate::read::landmark::{LONGEST_PREFIX, Landmark};

/// A time stamp or a line number goes with one or two landmarks by chance, and a label with all.
const LANDMARKS_OF_A_LABEL: u32 = 3;

/// What is known of the prefixes that have one shape.
#[derive(Default)]
struct Shape {
    /// One bit for each kind of landmark that followed it.
    landmarks: u32,
    /// It also starts the line beside a landmark.
    is_on_neighbour: bool,
    /// The same bits for each label, which is a prefix without its time stamp. Only under `srun`
    /// and its like do labels tell outputs apart.
    labels: HashMap<String, u32>,
    /// Lines with different labels take turns.
    is_interleaved: bool,
}

/// Splits a file into the streams of its writers, without their prefixes.
pub fn streams(text: &str) -> Result<Vec<Stream>> {
    let mut shapes = learn_shapes(text, landmark::find);
    if shapes.is_empty() {
        shapes = learn_shapes(text, landmark::find_in_raw_list);
    }
    shapes.retain(|_, shape| shape.landmarks.count_ones() > 1 || shape.is_on_neighbour);
    find_interleaving(text, &mut shapes);

    let mut streams = vec![Stream::default()];
    let mut stream_of: HashMap<(String, String), usize> = HashMap::new();
    // Within an output that has no prefix, a line that starts like one does so by chance.
    let mut is_in_plain_output = false;
    for line in lines(text) {
        let landmark = landmark::find(line.text);
        if let Some(landmark) = &landmark {
            is_in_plain_output = line.text[..landmark.start].trim().is_empty();
        }
        let (mut stream, mut content) = (0, line.text);
        let prefix = longest_prefix(line.text, &shapes);
        if let Some((shape, end)) = prefix
            && (!is_in_plain_output || line.text[end..].trim() == "{")
        {
            is_in_plain_output = false;
            let known = &shapes[&shape];
            let label = if known.is_interleaved { label_of(&line.text[..end]) } else { "".into() };
            if known.is_interleaved && !known.labels.contains_key(&label) {
                continue;
            }
            stream = *stream_of.entry((shape, label)).or_insert(streams.len());
            ensure!(stream <= OUTPUTS_PER_FILE, "it holds more than {OUTPUTS_PER_FILE} outputs");
            streams.resize_with(streams.len().max(stream + 1), Stream::default);
            content = &line.text[end..];
        }
        if let Some(Landmark { start, is_unmistakable: true, .. }) = landmark {
            let from_landmark = &line.text[start..];
            if content.trim_start().len() > from_landmark.len() {
                content = from_landmark;
            }
        }
        streams[stream].push(Line { text: content, ..line });
    }
    Ok(streams)
}

fn learn_shapes(text: &str, find: fn(&str) -> Option<Landmark>) -> HashMap<String, Shape> {
    let mut shapes: HashMap<String, Shape> = HashMap::new();
    let mut written = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut previous = "";
    while let Some(line) = written.next() {
        let before = std::mem::replace(&mut previous, line);
        let Some(landmark) = find(line) else { continue };
        let prefix = line[..landmark.start].trim();
        let name = shape_of(prefix);
        let is_full = shapes.len() >= OUTPUTS_PER_FILE && !shapes.contains_key(&name);
        if prefix.is_empty() || is_prose(prefix) || is_full {
            continue;
        }
        let has_shape = |line: &str| {
            let mut found = false;
            for_each_start(line, |shape, _| found |= shape == name);
            found
        };
        // The line before an output's first one may be a prompt, which is like any other prompt.
        let is_on_neighbour = landmark.is_trusted_with_one_neighbour
            && (written.peek().is_some_and(|next| has_shape(next))
                || (!landmark.is_first_line && has_shape(before)));
        let shape = shapes.entry(name).or_default();
        shape.is_on_neighbour |= is_on_neighbour;
        shape.landmarks |= 1 << landmark.kind;
        *shape.labels.entry(label_of(prefix)).or_default() |= 1 << landmark.kind;
    }
    shapes
}

/// Such as "and the" in a sentence that goes on with "Device Name".
fn is_prose(prefix: &str) -> bool {
    prefix.contains(char::is_lowercase) && prefix.chars().all(|c| c.is_alphabetic() || c == ' ')
}

/// A shape is interleaved when one of its labels comes back after another.
fn find_interleaving(text: &str, shapes: &mut HashMap<String, Shape>) {
    if shapes.is_empty() {
        return;
    }
    let mut last_labels: HashMap<String, String> = HashMap::new();
    let mut seen = HashSet::new();
    for line in text.lines() {
        let Some((name, end)) = longest_prefix(line, shapes) else { continue };
        let Some(shape) = shapes.get_mut(&name) else { continue };
        let label = label_of(&line[..end]);
        let is_a_writers = shape
            .labels
            .get(&label)
            .is_some_and(|kinds| kinds.count_ones() >= LANDMARKS_OF_A_LABEL);
        let has_changed = last_labels.insert(name.clone(), label.clone()).as_ref() != Some(&label);
        if is_a_writers && has_changed && !seen.insert((name, label)) {
            shape.is_interleaved = true;
        }
    }
}

/// The longest known shape that the line starts with, and where it ends in the line.
fn longest_prefix(line: &str, shapes: &HashMap<String, Shape>) -> Option<(String, usize)> {
    if shapes.is_empty() {
        return None;
    }
    let mut longest = None;
    for_each_start(line, |shape, end| {
        if shapes.contains_key(shape) {
            longest = Some((shape.to_owned(), end));
        }
    });
    longest
}

fn shape_of(prefix: &str) -> String {
    let mut whole = String::new();
    for_each_start(prefix, |shape, _| shape.clone_into(&mut whole));
    whole
}

/// What a prefix says of who wrote the line: its words, without those that tell the time.
fn label_of(prefix: &str) -> String {
    static CLOCK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\d:\d|^\D*\d+\.\d+\D*$|^\W*\d+[-/.]\d+[-/.]\d+\W*$").ok());
    let is_clock = |word: &str| CLOCK.as_ref().is_some_and(|clock| clock.is_match(word));
    let has_clock = prefix.split_whitespace().any(is_clock);
    let is_calendar = |word: &str| {
        word.trim_matches(['[', ']', ',', ':']).chars().all(char::is_alphabetic)
            || word.trim_end_matches([']', ',']).chars().all(|c| c.is_ascii_digit())
    };
    prefix
        .split_whitespace()
        .filter(|word| !(is_clock(word) || has_clock && is_calendar(word)))
        .collect()
}

/// Calls `visit` with the shape and the length of each start of the line that could be a prefix.
fn for_each_start(line: &str, mut visit: impl FnMut(&str, usize)) {
    let line = &line[..line.floor_char_boundary(LONGEST_PREFIX)];
    let (mut exact, mut loose, mut has_clock) = (String::new(), String::new(), false);
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = match first {
            '0'..='9' => ("0", after_number(rest)),
            // grep ends a line's number with a colon where it matches, and with a dash nearby.
            '-' => (":", &rest[1..]),
            _ if first.is_alphabetic() => {
                rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()))
            }
            _ => rest.split_at(first.len_utf8()),
        };
        // A program's name is followed by a mark, as in `sshd[12]:`.
        let is_plain_word =
            first.is_alphabetic() && (token.len() <= 2 || !after.starts_with(['[', '(', ':', '-']));
        exact.push_str(token);
        loose.push_str(if is_plain_word { "a" } else { token });
        has_clock |= exact.ends_with("0:0");
        visit(if has_clock { &loose } else { &exact }, line.len() - after.len());
        rest = after.trim_start();
    }
}

/// A fraction is part of its number, since some clocks leave it out when it is zero.
fn after_number(text: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(is_digit);
    match rest.strip_prefix('.') {
        Some(fraction) if fraction.starts_with(is_digit) => fraction.trim_start_matches(is_digit),
        _ => rest,
    }
}
