//! Writes a command's result to standard output, and every other message to standard error.
//!
//! Messages may quote drivers and files, so their control characters are escaped. They are also
//! redacted if the command redacts: see `message_redaction.rs`.

use std::io::{ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail};
use clprobe_doctor::sys::inherited;
use clprobe_model::report::Report;
use clprobe_model::text::escape;
use clprobe_probe::sys::RetryOnWouldBlock;

use super::message_redaction;
use crate::render::{Page, markdown};

/// `ERROR_PIPE_NOT_CONNECTED`, which is how Windows can report a closed pipe.
const WINDOWS_CLOSED_PIPE: i32 = 233;

pub fn set_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

/// Calls `draw` with an empty page that suits the terminal or the pipe, and prints the page.
pub fn show(draw: impl FnOnce(&mut Page)) -> Result<()> {
    let stdout = std::io::stdout();
    let width = if stdout.is_terminal() {
        let columns: usize =
            terminal_size::terminal_size_of(&stdout).map_or(80, |(width, _)| width.0.into());
        // A line that fills a Windows console wraps early, so the last column stays empty there.
        Some(columns - usize::from(cfg!(windows)))
    } else {
        None
    };
    let colored = AutoStream::choice(&stdout) != ColorChoice::Never;
    let mut page = Page::new(width, colored);
    draw(&mut page);
    // The stream translates styles for a Windows console that has no escape sequences.
    if colored {
        write(AutoStream::auto(stdout.lock()), &page.finish())
    } else {
        print(&page.finish())
    }
}

/// Prints text that has no styles.
pub fn print(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), text)
}

/// Writes the result. A reader that closes the pipe early, as `head` does, is not an error.
fn write(stream: impl Write, text: &str) -> Result<()> {
    if inherited::output_is_closed() {
        bail!("cannot write the result: standard output is closed");
    }
    let mut stream = RetryOnWouldBlock(stream);
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(WINDOWS_CLOSED_PIPE) => Ok(()),
        result => result.context("cannot write the result"),
    }
}

/// Prints one line on standard error, with the prefix `clprobe: `.
pub fn say(message: &str) {
    say_verbatim(&format!("clprobe: {}", message_redaction::message(message)));
}

/// Calls [`say`] for each message.
pub fn say_each(messages: &[String]) {
    for message in messages {
        say(message);
    }
}

/// Like [`say`], without the prefix.
pub fn say_bare(line: &str) {
    say_verbatim(&message_redaction::message(line));
}

/// Like [`say_bare`], for a line that is made of `report`'s own text. If the report is redacted,
/// the line is not redacted again, since a second pass would take a placeholder such as `user-1`
/// for a name.
pub fn say_from(report: &Report, line: &str) {
    if report.redacted { say_verbatim(line) } else { say_bare(line) }
}

/// Prints a line on standard error without redacting it. A failed write is ignored, because there
/// is nowhere to report it.
fn say_verbatim(line: &str) {
    let _ = writeln!(RetryOnWouldBlock(std::io::stderr()), "{}", escape(line));
}

/// Prints the report as Markdown, and warns if it is too long for a GitHub comment.
pub fn print_markdown(report: &Report) -> Result<()> {
    let text = markdown::report(report)?;
    let length = text.chars().count();
    if length > markdown::GITHUB_CHARACTERS {
        let limit = markdown::GITHUB_CHARACTERS;
        say(&format!(
            "warning: this is {length} characters, and a GitHub comment takes \
             {limit}; attach it as a file"
        ));
    }
    print(&text)
}
