//! The worker's end of the channel to the main process.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::protocol::{FRAME_MARK, Frame, Notice, Request};
use crate::sys::process;

/// Calls that together take less than this are not worth a frame of their own.
const QUIET_TIME: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Replies {
    sender: Arc<Mutex<Sender>>,
    worker: u32,
}

struct Sender {
    writer: Box<dyn Write + Send>,
    last_frame: Instant,
}

impl Replies {
    pub fn new(writer: Box<dyn Write + Send>) -> Self {
        let sender = Sender { writer, last_frame: Instant::now() };
        Self { sender: Arc::new(Mutex::new(sender)), worker: std::process::id() }
    }

    pub fn to<R: Request>(&self, _request: &R, reply: R::Reply) -> io::Result<()> {
        self.send(&Frame::<R::Progress, _>::Reply(reply))
    }

    /// A failure to send is not returned, since the reply that follows fails in the same way.
    pub fn progress<R: Request>(&self, _request: &R, progress: R::Progress) {
        let _ = self.send(&Frame::<_, R::Reply>::Progress(progress));
    }

    pub(crate) fn report_bug(&self, message: String) {
        let _ = self.send(&Notice::Bug(message));
    }

    #[cfg(windows)]
    pub(crate) fn report_exceptions(&self) {
        let replies = self.clone();
        crate::sys::exceptions::watch(move |exception| {
            // If this very thread was sending a frame, waiting for the lock would never end.
            if replies.sender.try_lock().is_ok() {
                let _ = replies.send(&Notice::Exception(exception));
            }
        });
    }

    /// `--timeout` is the limit for one call, but most requests make several. So the main
    /// process is told whenever a slow call has returned.
    pub(crate) fn show_sign_of_life(&self) {
        let last_frame = self.sender.lock().unwrap_or_else(PoisonError::into_inner).last_frame;
        if last_frame.elapsed() > QUIET_TIME {
            let _ = self.send(&Notice::StillWorking);
        }
    }

    pub fn send(&self, frame: &impl Serialize) -> io::Result<()> {
        // If a driver forks, its call returns in two processes. Only ours may answer.
        if std::process::id() != self.worker {
            process::leave();
        }
        let mut line = FRAME_MARK.to_vec();
        serde_json::to_writer(&mut line, frame)?;
        line.push(b'\n');
        let mut sender = self.sender.lock().unwrap_or_else(PoisonError::into_inner);
        sender.last_frame = Instant::now();
        sender.writer.write_all(&line)
    }
}
