//! Chooses the few lines of a driver's output that a finding quotes.
//!
//! A failing driver may print pages of warnings, errors and stack frames. A finding has room for
//! only a few lines. The functions here return a sentence that starts with a space, so that it can
//! be appended to a message, or an empty string if there is nothing to quote.

use clprobe_model::known;

const QUOTED_LINES: usize = 3;
const QUOTED_BYTES: usize = 300;

/// Quotes the output from its first error on, since what follows an error is mostly its
/// consequences.
///
/// A line that is known to be printed by a dying process is preferred to any other error. Output
/// without any error is quoted from its end, which is nearest to the failure.
pub fn first_error(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_stack_frame(line))
        .collect();
    let is_warning = |line: &str| {
        let line = line.to_lowercase();
        line.contains("warning") && !line.contains("error")
    };
    let is_error = |line: &&str| known::is_error_or_warning(line) && !is_warning(line);
    let start = lines
        .iter()
        .position(|line| known::is_abort_message(line))
        .or_else(|| lines.iter().position(is_error))
        .unwrap_or(lines.len().saturating_sub(QUOTED_LINES));
    quote("It printed", &lines[start..])
}

/// Whether a line belongs to a stack trace. A crash handler prints a trace that mostly shows
/// clprobe's own worker process. LLVM's lines look like `#3 0x7f01` or `0x00007FF6`, and Rust's
/// like `3: main` or `at src/main.rs`.
fn is_stack_frame(line: &str) -> bool {
    let number = line.trim_start_matches('#');
    let after_number = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < number.len()
        && (after_number.starts_with(": ") || after_number.trim_start().starts_with("0x"));
    let starts = ["0x", "at /", "at ./", "stack backtrace:", "Stack dump", "note: run with `RUST_"];
    is_numbered || starts.iter().any(|start| line.starts_with(start))
}

/// Quotes the first few lines that are not blank, as in ` It printed: "a / b / c"`.
pub fn quote(introduction: &str, lines: &[&str]) -> String {
    let mut lines: Vec<_> =
        lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
    lines.dedup();
    lines.truncate(QUOTED_LINES);
    let words = lines.join(" / ");
    let mut start = &words[..words.floor_char_boundary(QUOTED_BYTES)];
    if start.len() < words.len() {
        // A word that is cut in two could be a secret, whose first half would then not be
        // recognised.
        start = start.rsplit_once(' ').map_or("", |(whole_words, _)| whole_words);
    }
    if start.is_empty() { String::new() } else { format!(" {introduction}: \"{start}\"") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_error_is_quoted_without_the_stack() {
        let output = "starting\nwarning: not optimised\nERROR: cannot load TBB\n\
            0x00007FF6, C:\\clprobe.exe(0x140) + 0x1\n #1 0x7f01 main\n  2: std::rt\nb\nc\nd failed\n";
        assert_eq!(first_error(output), r#" It printed: "ERROR: cannot load TBB / b / c""#);
        assert_eq!(first_error("a\nb\nc\nd"), r#" It printed: "b / c / d""#);
    }
}
