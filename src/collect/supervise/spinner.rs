//! Says on a terminal what is being waited for.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::text;

const PATIENCE: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(120);

struct Line {
    next_draw: Instant,
    frame: usize,
    width: usize,
}

static LINE: LazyLock<Mutex<Line>> =
    LazyLock::new(|| Mutex::new(Line { next_draw: Instant::now() + PATIENCE, frame: 0, width: 0 }));

pub fn show(waiting_for: &str) {
    let mut line = LINE.lock().unwrap_or_else(PoisonError::into_inner);
    if Instant::now() < line.next_draw || !stderr().is_terminal() {
        return;
    }
    line.next_draw = Instant::now() + FRAME;
    line.frame += 1;
    line.width = terminal_size::terminal_size_of(stderr()).map_or(80, |(width, _)| width.0.max(2))
        as usize
        - 1;
    let message = format!(
        "{} Waiting for {}",
        ['|', '/', '-', '\\'][line.frame % 4],
        text::escape(waiting_for)
    );
    let _ = write!(stderr(), "\r{message:width$.width$}", width = line.width);
}

pub fn clear() {
    let mut line = LINE.lock().unwrap_or_else(PoisonError::into_inner);
    if let width @ 1.. = std::mem::take(&mut line.width) {
        let _ = write!(stderr(), "\r{:width$}\r", "");
    }
}
