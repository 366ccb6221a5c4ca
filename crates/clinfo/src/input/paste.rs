//! Undoes what a terminal, a web page or a mailer does to text on its way into a file.

use clprobe_model::text::NO_BREAK_SPACE;

use super::stream::Stream;

/// No terminal that people paste from is narrower.
const NARROWEST_TERMINAL: usize = 60;

/// Removes colours, backticks and a reply's `>` marks, and gives every space and line ending its plain form.
pub fn clean(pasted: &str) -> String {
    let mut text = String::with_capacity(pasted.len());
    // Colours are stripped line by line, so that a torn escape sequence cannot swallow the file.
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

fn push_clean_line(text: &mut String, line: &str) {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t');
    if line.as_bytes().iter().all(is_plain) {
        return push_without_backticks(text, unquoted(line));
    }
    // Some logs end an escape sequence with a bell, where the standard has a string terminator.
    let line = line.replace('\x07', "\x1b\\");
    let uncoloured = anstream::adapter::strip_str(&line).to_string().replace(NO_BREAK_SPACE, " ");
    // Joining files leaves a byte-order mark at the start of a line.
    let line = unquoted(uncoloured.trim_start_matches('\u{FEFF}'));
    let content = line.trim_start();
    text.extend(line[..line.len() - content.len()].chars().map(|_| ' '));
    push_without_backticks(text, content);
}

/// People mark code with them, line by line or around the whole. A fence stays, and so does the
/// branch of `clinfo -l`.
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

fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// Joins the lines that a terminal broke at its right edge.
///
/// The edge shows where a list of extensions breaks in the middle of a name. Every line of just
/// that length then runs on into the next, unless the next one starts as a line of its own does.
pub fn unwrap(stream: Stream) -> Stream {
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
        if reached_edge && !starts_afresh(line.text) {
            unwrapped.extend_last(line);
        } else {
            unwrapped.push(line);
        }
        reached_edge = line.text.chars().count() == width;
    }
    unwrapped
}

fn breaks_an_extension(line: &str, next: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    if !next.starts_with(is_in_name) || next.starts_with("cl") {
        return false;
    }
    let last_word = line.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
    let after_first_word = next.trim_start_matches(is_in_name);
    last_word.starts_with("cl_")
        && [" cl_", "\",\"cl_", ":0x"].iter().any(|start| after_first_word.starts_with(start))
}

/// clinfo's rows are indented a little, and the further items of a list as far as the values.
fn starts_afresh(line: &str) -> bool {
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
