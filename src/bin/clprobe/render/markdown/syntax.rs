//! Builds a document in GitHub's Markdown, in which untrusted text cannot become markup.
//!
//! Names and messages come from drivers and from other people's reports. They must not turn into
//! links, mentions or HTML. Backslash escapes do not stop GitHub from linking addresses and
//! mentions, but a code span does. So any word that is not plainly harmless is put in a code span.

use std::fmt::Write;

use clprobe_model::text::{escape, join};

#[derive(Default)]
pub struct Document(String);

/// Returns a run of at least `shortest` backticks that is longer than any run in `text`, so that it
/// can enclose `text`.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

/// Makes text safe within a line, by putting each word that could be markup in a code span. Code
/// spans that the text already has are kept.
fn inline(text: &str) -> String {
    let is_harmless = |word: &str| {
        // Between letters or digits, an underscore starts no emphasis.
        let parts: Vec<&str> = word.split('_').collect();
        let underscores_are_inner = parts.windows(2).all(|pair| {
            pair[0].ends_with(char::is_alphanumeric) && pair[1].starts_with(char::is_alphanumeric)
        });
        let plain = underscores_are_inner
            && parts
                .concat()
                .chars()
                .all(|c| c.is_alphanumeric() || ",.()/+-:;'\"=%?≠".contains(c));
        plain && !word.contains("://") && !word.to_lowercase().contains("www.")
    };
    let text = escape(text);
    let mut words = Vec::new();
    let mut rest = Some(&*text);
    while let Some(text) = rest {
        let span = leading_code_span(text);
        let word = span.unwrap_or_else(|| text.split(' ').next().unwrap_or_default());
        words.push(if span.is_some() || is_harmless(word) { word.into() } else { as_code(word) });
        rest = text[word.len()..].strip_prefix(' ');
    }
    join(words, " ")
}

/// Puts a word in a code span. Unmatched brackets and final punctuation belong to the sentence, so
/// they stay outside.
fn as_code(word: &str) -> String {
    let count = |text: &str, bracket| text.matches(bracket).count();
    let start = word.bytes().take_while(|&byte| byte == b'(').count();
    let start = start.min(count(word, '(').saturating_sub(count(word, ')')));
    let mut unopened = count(word, ')').saturating_sub(count(word, '('));
    let code = word[start..].trim_end_matches(|c| match c {
        ')' if unopened > 0 => {
            unopened -= 1;
            true
        }
        _ => ".,;:".contains(c),
    });
    let (before, after) = (&word[..start], &word[start + code.len()..]);
    let ticks = fence(code, 1);
    // The spaces keep a backtick at either end of the code from joining the delimiter.
    let space = if code.contains('`') { " " } else { "" };
    format!("{before}{ticks}{space}{code}{space}{ticks}{after}")
}

/// Returns the code span that `text` starts with, such as a command in backticks, together with the
/// punctuation around it. A space or the end of the text must follow, or its backticks could join
/// those of the next word.
fn leading_code_span(text: &str) -> Option<&str> {
    let (code, after) = text.trim_start_matches('(').strip_prefix('`')?.split_once('`')?;
    let rest = after.trim_start_matches(['.', ',', ';', ':', '?', ')']);
    let is_complete = !code.trim().is_empty() && (rest.is_empty() || rest.starts_with(' '));
    is_complete.then(|| &text[..text.len() - rest.len()])
}

impl Document {
    pub fn finish(mut self) -> String {
        self.0.truncate(self.0.trim_end().len());
        self.0 + "\n"
    }

    fn block(&mut self, text: &str) {
        let _ = writeln!(self.0, "{text}\n");
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.block(&format!("{} {}", "#".repeat(level), inline(text)));
    }

    /// Adds a paragraph that starts with `lead` in bold. Starting with the lead keeps `text` from
    /// starting a list or a horizontal rule.
    pub fn paragraph(&mut self, lead: &str, text: &str) {
        self.block(format!("**{}** {}", inline(lead), inline(text)).trim_end());
    }

    /// Adds a table, unless it has no rows. In a table of several columns, a row with one cell is
    /// the title of the rows below it.
    pub fn table(
        &mut self,
        heading: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        // Renderers disagree about a backslash before an escaped bar, so a bar that follows a
        // backslash is written as `\u{7c}`.
        let cell = |text: &str| inline(&text.replace("\\|", "\\\\u{7c}")).replace('|', "\\|");
        let format_row = |row: Vec<String>| match &row[..] {
            [title] if heading.len() > 1 => line(vec![format!("**{}**", cell(title))]),
            _ => line(row.iter().map(|text| cell(text)).collect()),
        };
        let rows: Vec<_> = rows.into_iter().map(format_row).collect();
        if !rows.is_empty() {
            let top = [
                line(heading.iter().map(|title| cell(title.as_ref())).collect()),
                line(vec!["---".into(); heading.len()]),
            ];
            self.block(&join(top.iter().chain(&rows), "\n"));
        }
    }

    pub fn code(&mut self, language: &str, text: &str) {
        let fence = fence(text, 3);
        self.0.extend([&fence, language, "\n"]);
        for line in text.lines() {
            self.0.extend([&escape(line), "\n"]);
        }
        self.block(&fence);
    }

    /// Adds a code block that is collapsed until the reader opens it. `summary` goes into HTML
    /// without escaping, so it must never hold untrusted text.
    pub fn collapsed_code(&mut self, summary: &str, language: &str, text: &str) {
        self.block(&format!("<details><summary>{summary}</summary>"));
        self.code(language, text);
        self.block("</details>");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_could_be_markup_are_put_in_code_spans() {
        for (text, expected) in [
            ("Intel(R) Arc, 1.2", "Intel(R) Arc, 1.2"),
            ("x86_64 _a_ b__c", "x86_64 `_a_` `b__c`"),
            ("<b>x</b> [a](b) @ada", "`<b>x</b>` `[a](b)` `@ada`"),
            ("www.a.example https://a.example", "`www.a.example` `https://a.example`"),
            (
                "Run `clprobe doctor -- <app>`, or (`a b`).",
                "Run `clprobe doctor -- <app>`, or (`a b`).",
            ),
            ("`a`<b> `c", "`` `a`<b> `` `` `c ``"),
            ("0:0 (Intel(R) Graphics [0x56a0]).", "0:0 (Intel(R) Graphics `[0x56a0]`)."),
            ("(<a> b), f(<c>)", "(`<a>` b), `f(<c>)`"),
            ("a`b\nc", "`` a`b\\nc ``"),
        ] {
            assert_eq!(inline(text), expected);
        }
    }
}
