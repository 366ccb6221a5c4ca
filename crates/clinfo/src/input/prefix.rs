//! Removes the prefix that a log puts before every line, such as a time stamp, a host's name, a
//! line number or a `#`.
//!
//! ```text
//! 12:00:01 gpu-1 | Number of platforms                               1
//! 12:00:01 gpu-1 |   Platform Name                                   Acme CL
//! sshd[12]: session opened
//! 12:00:02 gpu-1 | Number of devices                                 1
//! ```
//!
//! An *output* is what one run of clinfo or clprobe printed. A *writer* is one machine or process
//! that wrote to the log.
//!
//! This module knows no log's format. It learns the prefixes from the file:
//!
//! 1. Every output has some lines, such as "Platform Name", that can be recognised wherever they
//!    start (see [`Landmark`]). The text before a landmark may be a prefix.
//! 2. A prefix changes from line to line, so prefixes are compared by their *shape*. The shape is
//!    the text without spaces, and with every number replaced by `0`. If the prefix has a time of
//!    day, plain words are replaced too, since they may be months, days or time zones. So
//!    `12:00:01 PM gpu-1 |` has the same shape as `9:59:59 AM gpu-2 |`.
//! 3. A shape that is seen on only one line is discarded. Such text is no prefix, but something
//!    like a prompt or a driver's message that lacked a line break.
//! 4. Every line that starts with a known shape loses its prefix, and goes into that shape's
//!    [`Stream`]. This also separates an output from the lines that other programs wrote to the
//!    same log, such as the `sshd` line above.
//!
//! Tools such as `srun` run a program on several machines at once, and mix the outputs. Their
//! prefixes all have one shape, and differ only in the *label*, which here means the prefix without
//! its time stamp. When labels take turns, each label gets a stream of its own.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use clprobe_model::limits::OUTPUTS_PER_FILE;
use regex_lite::Regex;

use super::stream::{Stream, lines};
use crate::read::Line;
use crate::read::landmark;
use crate::read::landmark::{LONGEST_PREFIX, Landmark};

/// How many kinds of landmark must follow a label for it to count as the name of a writer. A line
/// number or an unrecognised time stamp may come before one or two kinds by chance. A writer's name
/// comes before all the landmarks of its output.
const MIN_LANDMARK_KINDS_PER_WRITER: u32 = 3;

/// What is known of the prefixes that have one shape.
#[derive(Default)]
struct Shape {
    /// The kinds of landmark that followed this shape, with one bit for each [`Landmark::kind`].
    landmarks: u32,
    /// Whether the shape was seen both before a landmark and on the line above or below it.
    is_on_neighbour: bool,
    /// For each label of this shape, the kinds of landmark that followed it, as bits.
    labels: HashMap<String, u32>,
    /// Whether lines with different labels take turns. Only then do labels separate outputs.
    is_interleaved: bool,
}

/// Splits a file into one stream for each writer, and removes the prefixes. The first stream has
/// the lines without a prefix.
pub fn streams(text: &str) -> Result<Vec<Stream>> {
    let mut shapes = learn_shapes(text, landmark::find);
    if shapes.is_empty() {
        shapes = learn_shapes(text, landmark::find_in_raw_list);
    }
    shapes.retain(|_, shape| shape.landmarks.count_ones() > 1 || shape.is_on_neighbour);
    mark_interleaved_shapes(text, &mut shapes);

    let mut streams = vec![Stream::default()];
    // The index in `streams` for each pair of a shape and a label.
    let mut stream_of: HashMap<(String, String), usize> = HashMap::new();
    // Whether the last landmark had no prefix. Inside such an output, a line that starts with a
    // known shape does so by chance, and is left whole. The exception is a prefix followed by a
    // lone `{`, which starts a JSON output before that output's first landmark.
    let mut is_in_plain_output = false;
    for line in lines(text) {
        let landmark = landmark::find(line.text);
        if let Some(landmark) = &landmark {
            is_in_plain_output = line.text[..landmark.start].trim().is_empty();
        }
        let mut stream = 0;
        let mut content = line.text;
        let prefix = longest_prefix(line.text, &shapes);
        if let Some((shape, end)) = prefix
            && (!is_in_plain_output || line.text[end..].trim() == "{")
        {
            is_in_plain_output = false;
            let known = &shapes[&shape];
            let label = if known.is_interleaved { label_of(&line.text[..end]) } else { "".into() };
            // This writer printed no landmark, so its lines are no part of any output.
            if known.is_interleaved && !known.labels.contains_key(&label) {
                continue;
            }
            stream = *stream_of.entry((shape, label)).or_insert(streams.len());
            ensure!(stream <= OUTPUTS_PER_FILE, "it holds more than {OUTPUTS_PER_FILE} outputs");
            streams.resize_with(streams.len().max(stream + 1), Stream::default);
            content = &line.text[end..];
        }
        // Remove any other text before an unmistakable landmark, such as a prompt.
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

/// Collects the shape of the text before each landmark that `find` recognises. The keys of the
/// result are the shapes' texts.
fn learn_shapes(text: &str, find: fn(&str) -> Option<Landmark>) -> HashMap<String, Shape> {
    let mut shapes: HashMap<String, Shape> = HashMap::new();
    let mut non_blank = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    let mut previous = "";
    while let Some(line) = non_blank.next() {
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
            for_each_possible_prefix(line, |shape, _| found |= shape == name);
            found
        };
        // The line above an output's first line is no evidence. It may be a prompt, and so have the
        // same shape as a prompt that stands before the landmark.
        let is_on_neighbour = landmark.is_distinctive
            && (non_blank.peek().is_some_and(|next| has_shape(next))
                || (!landmark.is_first_line && has_shape(before)));
        let shape = shapes.entry(name).or_default();
        shape.is_on_neighbour |= is_on_neighbour;
        shape.landmarks |= 1 << landmark.kind;
        *shape.labels.entry(label_of(prefix)).or_default() |= 1 << landmark.kind;
    }
    shapes
}

/// Whether the text before a landmark is part of a sentence, such as "and the" in "and the Device
/// Name is wrong".
fn is_prose(prefix: &str) -> bool {
    prefix.contains(char::is_lowercase) && prefix.chars().all(|c| c.is_alphabetic() || c == ' ')
}

/// Sets `is_interleaved` on each shape in which a writer's label comes back after a different
/// label. Outputs that simply follow one another do not count.
fn mark_interleaved_shapes(text: &str, shapes: &mut HashMap<String, Shape>) {
    if shapes.is_empty() {
        return;
    }
    let mut last_labels: HashMap<String, String> = HashMap::new();
    let mut seen = HashSet::new();
    for line in text.lines() {
        let Some((name, end)) = longest_prefix(line, shapes) else { continue };
        let Some(shape) = shapes.get_mut(&name) else { continue };
        let label = label_of(&line[..end]);
        let names_a_writer = shape
            .labels
            .get(&label)
            .is_some_and(|kinds| kinds.count_ones() >= MIN_LANDMARK_KINDS_PER_WRITER);
        let previous_label = last_labels.insert(name.clone(), label.clone());
        if names_a_writer && previous_label.as_ref() != Some(&label) {
            let has_come_back = !seen.insert((name, label));
            shape.is_interleaved |= has_come_back;
        }
    }
}

/// The longest known shape that the line starts with, and the byte offset at which that prefix
/// ends.
fn longest_prefix(line: &str, shapes: &HashMap<String, Shape>) -> Option<(String, usize)> {
    if shapes.is_empty() {
        return None;
    }
    let mut longest = None;
    for_each_possible_prefix(line, |shape, end| {
        if shapes.contains_key(shape) {
            longest = Some((shape.to_owned(), end));
        }
    });
    longest
}

/// The shape of the whole of `prefix`.
fn shape_of(prefix: &str) -> String {
    let mut whole = String::new();
    for_each_possible_prefix(prefix, |shape, _| shape.clone_into(&mut whole));
    whole
}

/// The part of a prefix that says who wrote the line: its words, without those that give the time.
fn label_of(prefix: &str) -> String {
    // This matches a word with a time of day (`12:00:01`), a number of seconds (`[12.345]`) or a
    // date (`2026-01-02`).
    static CLOCK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\d:\d|^\D*\d+\.\d+\D*$|^\W*\d+[-/.]\d+[-/.]\d+\W*$").ok());
    let is_clock = |word: &str| CLOCK.as_ref().is_some_and(|clock| clock.is_match(word));
    let has_clock = prefix.split_whitespace().any(is_clock);
    // Next to a time, a word of only letters or only digits is taken for a part of the date.
    let is_calendar = |word: &str| {
        word.trim_matches(['[', ']', ',', ':']).chars().all(char::is_alphabetic)
            || word.trim_end_matches([']', ',']).chars().all(|c| c.is_ascii_digit())
    };
    prefix
        .split_whitespace()
        .filter(|word| !(is_clock(word) || has_clock && is_calendar(word)))
        .collect()
}

/// Splits the start of the line into tokens, and calls `visit` after each token. The arguments are
/// the shape and the length in bytes of the line up to there.
///
/// A token is a number, a word, or any other single character. Spaces are skipped.
fn for_each_possible_prefix(line: &str, mut visit: impl FnMut(&str, usize)) {
    let line = &line[..line.floor_char_boundary(LONGEST_PREFIX)];
    // Two shapes are built at once. `exact` keeps every word, and `loose` has `a` for each plain
    // word. `loose` is used once a time of day has been seen.
    let mut exact = String::new();
    let mut loose = String::new();
    let mut has_clock = false;
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, after) = split_token(rest, first);
        // A program's name must stay in the shape, to keep different programs' lines apart. Such a
        // name is recognised by the punctuation after it, as in `sshd[12]:`.
        let is_plain_word =
            first.is_alphabetic() && (token.len() <= 2 || !after.starts_with(['[', '(', ':', '-']));
        exact.push_str(token);
        loose.push_str(if is_plain_word { "a" } else { token });
        has_clock |= exact.ends_with("0:0");
        visit(if has_clock { &loose } else { &exact }, line.len() - after.len());
        rest = after.trim_start();
    }
}

/// Splits the first token off `text`, whose first character is `first`. Returns the token as it
/// appears in a shape, and the rest of the text.
fn split_token(text: &str, first: char) -> (&str, &str) {
    if first.is_ascii_digit() {
        ("0", after_number(text))
    } else if first == '-' {
        // grep puts a colon after the number of a matching line, and a dash after the number of a
        // line of context. Both must have the same shape.
        (":", &text[1..])
    } else if first.is_alphabetic() {
        text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()))
    } else {
        text.split_at(first.len_utf8())
    }
}

/// The text after the number that `text` starts with. A fraction counts as part of the number,
/// because some time stamps leave the fraction out when it is zero.
fn after_number(text: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(is_digit);
    match rest.strip_prefix('.') {
        Some(fraction) if fraction.starts_with(is_digit) => fraction.trim_start_matches(is_digit),
        _ => rest,
    }
}
