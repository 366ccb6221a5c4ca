//! Shows progress on standard error while workers run: a spinner, and any text that drivers print.
//!
//! A *worker* is a child process that loads drivers. The spinner names the OpenCL call that clprobe
//! is waiting for, and appears only on a terminal.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clprobe_model::text;
use clprobe_probe::sys::RetryOnWouldBlock;

/// A run that is shorter than this shows no spinner.
const DELAY: Duration = Duration::from_secs(1);
/// The shortest time between two frames of the spinner.
const FRAME: Duration = Duration::from_millis(120);

/// The spinner is behind a mutex because several threads may be waiting for workers at once.
pub struct Progress(Mutex<Spinner>);

struct Spinner {
    next_draw: Instant,
    frame: usize,
    /// The number of columns that the spinner's line covers, or zero while it is not on the screen.
    width: usize,
}

impl Progress {
    pub fn new() -> Self {
        Self(Mutex::new(Spinner { next_draw: Instant::now() + DELAY, frame: 0, width: 0 }))
    }

    /// Shows that clprobe is waiting for `call`. `None` erases the spinner.
    pub fn show_wait(&self, call: Option<&str>) {
        let mut spinner = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match call {
            Some(call) => spinner.draw(call),
            None => spinner.erase(),
        }
    }

    /// Prints text from a driver. Line breaks and tabs are kept, and other control characters are
    /// escaped so that the terminal does not obey them.
    pub fn show_output(&self, output: &str) {
        self.show_wait(None);
        let output = super::message_redaction::message(output).replace("\r\n", "\n");
        let needs_escape = |c| text::is_control(c) && c != '\n' && c != '\t';
        let shown = text::replace_chars(&output, needs_escape, |c| c.escape_default().to_string());
        let _ = RetryOnWouldBlock(stderr().lock()).write_all(shown.as_bytes());
    }
}

impl Spinner {
    fn draw(&mut self, call: &str) {
        if Instant::now() < self.next_draw || !stderr().is_terminal() {
            return;
        }
        let columns = terminal_size::terminal_size_of(stderr()).map_or(80, |(width, _)| width.0);
        let width = usize::from(columns.max(2)) - 1;
        *self = Self { next_draw: Instant::now() + FRAME, frame: self.frame + 1, width };
        let sign = ['|', '/', '-', '\\'][self.frame % 4];
        let message = format!(
            "{sign} Waiting for {}",
            text::escape(&super::message_redaction::message(call))
        );
        let _ = write!(stderr(), "\r{message:width$.width$}");
    }

    fn erase(&mut self) {
        let width = std::mem::take(&mut self.width);
        if width > 0 {
            let _ = write!(stderr(), "\r{:width$}\r", "");
        }
    }
}
