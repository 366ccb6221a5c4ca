//! Standard output for the result, and standard error for all else.

use std::io::{ErrorKind, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail};
use clprobe_doctor::sys::inherited;
use clprobe_model::report::Report;
use clprobe_model::text::escape;
use clprobe_probe::sys::RetryOnWouldBlock;

use super::hiding;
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

/// Prints a page laid out for the terminal, or for a pipe.
pub fn show(draw: impl FnOnce(&mut Page)) -> Result<()> {
    let stdout = std::io::stdout();
    let width = stdout
        .is_terminal()
        .then(|| terminal_size::terminal_size_of(&stdout).map_or(80, |(width, _)| width.0.into()));
    // A line that fills a Windows console wraps early.
    let width = width.map(|width: usize| width - usize::from(cfg!(windows)));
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

/// One line on standard error. There is nowhere to report a failure to write it.
pub fn say(message: &str) {
    say_verbatim(&format!("clprobe: {}", hiding::message(message)));
}

pub fn say_bare(line: &str) {
    say_verbatim(&hiding::message(line));
}

/// For a line that is made of a report's own text. A second redaction would take a placeholder such
/// as `user-1` for a name.
pub fn say_from(report: &Report, line: &str) {
    if report.redacted { say_verbatim(line) } else { say_bare(line) }
}

fn say_verbatim(line: &str) {
    let _ = writeln!(RetryOnWouldBlock(std::io::stderr()), "{}", escape(line));
}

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
