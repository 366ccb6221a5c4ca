//! What is shown on standard error while workers run: a spinner, and what drivers print.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clprobe_model::text;
use clprobe_probe::sys::RetryOnWouldBlock;

/// A run that is shorter than this shows no spinner.
const DELAY: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(120);

pub struct Progress(Mutex<Spinner>);

struct Spinner {
    next_draw: Instant,
    frame: usize,
    /// Zero while it is not on the screen.
    width: usize,
}

impl Progress {
    pub fn new() -> Self {
        Self(Mutex::new(Spinner { next_draw: Instant::now() + DELAY, frame: 0, width: 0 }))
    }

    /// `None` wipes the spinner.
    pub fn show_wait(&self, call: Option<&str>) {
        let mut spinner = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match call {
            Some(call) => spinner.draw(call),
            None => spinner.wipe(),
        }
    }

    /// Keeps the layout of a driver's text, and spells out what would command a terminal.
    pub fn show_output(&self, output: &str) {
        self.show_wait(None);
        let output = super::hiding::message(output).replace("\r\n", "\n");
        let is_command = |c| text::is_control(c) && c != '\n' && c != '\t';
        let shown = text::replace_chars(&output, is_command, |c| c.escape_default().to_string());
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
        let message = format!("{sign} Waiting for {}", text::escape(&super::hiding::message(call)));
        let _ = write!(stderr(), "\r{message:width$.width$}");
    }

    fn wipe(&mut self) {
        if let width @ 1.. = std::mem::take(&mut self.width) {
            let _ = write!(stderr(), "\r{:width$}\r", "");
        }
    }
}
