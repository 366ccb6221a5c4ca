//! Ends the test run when a test hangs.
//!
//! These tests wait for processes, pipes, terminals and threads, and Rust's test harness has no
//! timeout. A bug in clprobe could therefore make `cargo test` wait for ever. Each [`Machine`] and
//! each [`Outcome::of`] holds a [`Deadline`], so every such wait has one, whatever it waits for.
//!
//! [`Machine`]: super::Machine
//! [`Outcome::of`]: super::Outcome::of

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

/// Many times what the slowest test takes on a busy machine, so that only a hang reaches it.
const LIMIT: Duration = Duration::from_secs(600);

/// The exit code that the test harness uses for a failure.
const FAILED: i32 = 101;

/// A guard that must be dropped within [`LIMIT`].
pub struct Deadline {
    /// Nothing is ever sent. Dropping the sender is what wakes the watching thread.
    _cancel_on_drop: Sender<()>,
}

impl Deadline {
    pub fn start() -> Self {
        // The harness names each test's thread after the test.
        let test = thread::current().name().unwrap_or("a test's thread").to_owned();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            if receiver.recv_timeout(LIMIT) == Err(RecvTimeoutError::Timeout) {
                // A blocked thread cannot be made to panic, so the whole run has to end. The
                // harness would capture `eprintln!`, and its text would be lost with the process.
                let _ = writeln!(std::io::stderr(), "\n{test} is still waiting after {LIMIT:?}");
                std::process::exit(FAILED);
            }
        });
        Self { _cancel_on_drop: sender }
    }
}
