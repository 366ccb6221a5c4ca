//! Undoes what a terminal, a web page or a mailer did to text on its way into a file.
//!
//! [`clean`] works on the whole file, before a log's prefixes are removed. It turns the first of
//! these lines into the second:
//!
//! ```text
//! > > `Device Name    Acme GPU`
//! Device Name    Acme GPU
//! ```
//!
//! [`join_wrapped_lines`] works on each stream afterwards, and joins the lines that a terminal
//! broke.

use clprobe_model::text::NO_BREAK_SPACE;

use super::stream::Stream;

/// The fewest columns that a terminal is assumed to have. A shorter line was not broken by one.
const NARROWEST_TERMINAL: usize = 60;

/// Removes colour codes, backticks, and the `>` marks of a quoted reply. It also turns no-break
/// spaces into plain spaces, and every kind of line ending into `\n`.
pub fn clean(pasted: &str) -> String {
    let mut text = String::with_capacity(pasted.len());
    // Colours are stripped line by line, so that an unfinished escape sequence cannot swallow the
    // rest of the file.
    for pasted_line in pasted.split_inclusive('\n') {
        let (content, ending) = match pasted_line.strip_suffix('\n') {
            Some(content) => (content.trim_end_matches('\r'), "\n"),
            None => (pasted_line, ""),
        };
        for (index, line) in content.split('\r').enumerate() {
            if index > 0 {
                text.push('\n');
            }
            push_clean_line(&mut text, line);
        }
        text.push_str(ending);
    }
    text
}

/// Cleans one line, which has no line ending, and appends it to `text`.
fn push_clean_line(text: &mut String, line: &str) {
    // Most lines are printable ASCII, and need none of the slower steps below.
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t');
    if line.as_bytes().iter().all(is_plain) {
        return push_without_backticks(text, strip_quote_marks(line));
    }
    // Some logs end an escape sequence with the bell character, where the standard has the string
    // terminator `ESC \`.
    let line = line.replace('\x07', "\x1b\\");
    let uncoloured = anstream::adapter::strip_str(&line).to_string().replace(NO_BREAK_SPACE, " ");
    // Joining files leaves a byte-order mark at the start of a line.
    let line = strip_quote_marks(uncoloured.trim_start_matches('\u{FEFF}'));
    let content = line.trim_start();
    // The indent may consist of any kind of white space. Each character becomes a plain space.
    text.extend(line[..line.len() - content.len()].chars().map(|_| ' '));
    push_without_backticks(text, content);
}

/// Appends the line without a backtick at its start, and without backticks at its end.
///
/// People use backticks to mark code, around each line or around the whole paste. A Markdown fence
/// is kept. So is the backtick with which `clinfo -l` draws the branch to a device.
fn push_without_backticks(text: &mut String, line: &str) {
    let (indent, content) = line.split_at(line.len() - line.trim_start().len());
    if content.starts_with("```") {
        return text.push_str(line);
    }
    let content =
        content.strip_prefix('`').filter(|rest| !rest.starts_with("--")).unwrap_or(content);
    let content =
        content.trim_end().strip_suffix('`').map_or(content, |rest| rest.trim_end_matches('`'));
    text.extend([indent, content]);
}

/// The line without the `>` marks that a mailer or Markdown puts before quoted text.
fn strip_quote_marks(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// Joins the lines that a terminal broke at its right edge.
///
/// The terminal's width is not recorded, so it is taken from a line on which a list of extensions
/// breaks in the middle of a name:
///
/// ```text
///   Device Extensions                               cl_khr_icd cl_khr_global_int32
/// _base_atomics cl_khr_fp64
/// ```
///
/// Every line of exactly that width is then joined to the next line, unless the next line looks
/// like the start of a line of clinfo's. A stream without such a break is returned unchanged.
pub fn join_wrapped_lines(stream: Stream) -> Stream {
    let pairs = stream.lines().zip(stream.lines().skip(1));
    let Some(width) = pairs
        .filter(|(line, next)| breaks_an_extension(line.text, next.text))
        .map(|(line, _)| line.text.chars().count())
        .find(|&width| width >= NARROWEST_TERMINAL)
    else {
        return stream;
    };
    let mut unwrapped = Stream::default();
    let mut reached_edge = false;
    for line in stream.lines() {
        if reached_edge && !starts_own_line(line.text) {
            unwrapped.extend_last(line);
        } else {
            unwrapped.push(line);
        }
        reached_edge = line.text.chars().count() == width;
    }
    unwrapped
}

/// Whether `line` ends with the first part of an extension's name, and `next` starts with the rest.
/// Every extension's name starts with `cl_`.
fn breaks_an_extension(line: &str, next: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !next.starts_with(is_in_name) || next.starts_with("cl") {
        return false;
    }
    let last_word = line.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
    let after_first_word = next.trim_start_matches(is_in_name);
    // The list must go on after the broken name: with another name in text, with another name in
    // JSON, or with the name's version in raw output.
    last_word.starts_with("cl_")
        && [" cl_", "\",\"cl_", ":0x"].iter().any(|start| after_first_word.starts_with(start))
}

/// Whether the line looks like a line of its own in clinfo's output, and not like the rest of a
/// broken line.
///
/// Counts and raw lines with a tag such as `[NV/0]` have no indent. Other rows are indented a
/// little. The second and later items of a list are indented as far as the column of values.
fn starts_own_line(line: &str) -> bool {
    let content = line.trim_start();
    match line.len() - content.len() {
        0 => {
            let is_tagged = content.starts_with('[') && content.contains("] ");
            content.is_empty() || is_tagged || content.starts_with("Number of ")
        }
        2..=6 => content.starts_with(char::is_alphabetic) && !content.starts_with("cl_"),
        indent => indent >= 48,
    }
}
