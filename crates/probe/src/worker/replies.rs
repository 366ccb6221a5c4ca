//! The worker's end of the channel to the main process. It writes each [`Frame`] as one line.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::protocol::{FRAME_MARK, Frame, Notice, Request};
use crate::sys::process;

/// The least time between the last frame and a `StillWorking` frame. Quicker calls are not worth a
/// frame of their own.
const QUIET_TIME: Duration = Duration::from_millis(10);

/// Sends frames. Clones share the channel, so that the panic hook and other handlers can send too.
#[derive(Clone)]
pub struct Replies {
    sender: Arc<Mutex<Sender>>,
    /// The worker's process id, by which a forked copy of the worker is recognised.
    worker_pid: u32,
}

struct Sender {
    writer: Box<dyn Write + Send>,
    last_frame: Instant,
}

impl Replies {
    pub fn new(writer: Box<dyn Write + Send>) -> Self {
        let sender = Sender { writer, last_frame: Instant::now() };
        Self { sender: Arc::new(Mutex::new(sender)), worker_pid: std::process::id() }
    }

    /// Sends the reply to a request. The request is passed only to check the reply's type.
    pub fn reply_to<R: Request>(&self, _request: &R, reply: R::Reply) -> io::Result<()> {
        self.send(&Frame::<R::Progress, _>::Reply(reply))
    }

    /// A failure to send is not returned, since the reply that follows fails in the same way.
    pub fn progress<R: Request>(&self, _request: &R, progress: R::Progress) {
        let _ = self.send(&Frame::<_, R::Reply>::Progress(progress));
    }

    pub(crate) fn report_bug(&self, message: String) {
        let _ = self.send(&Notice::Bug(message));
    }

    /// From now on, sends a frame for each Windows exception that could end this process.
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

    /// Restarts the main process's timeout. This is called after each call into a driver, because
    /// `--timeout` is the limit for one call, but most requests make several.
    pub(crate) fn send_heartbeat(&self) {
        let last_frame = self.sender.lock().unwrap_or_else(PoisonError::into_inner).last_frame;
        if last_frame.elapsed() > QUIET_TIME {
            let _ = self.send(&Notice::StillWorking);
        }
    }

    pub fn send(&self, frame: &impl Serialize) -> io::Result<()> {
        // If a driver forks, its call returns in two processes. Only the original may answer.
        if std::process::id() != self.worker_pid {
            process::exit_worker();
        }
        let mut line = FRAME_MARK.to_vec();
        serde_json::to_writer(&mut line, frame)?;
        line.push(b'\n');
        let mut sender = self.sender.lock().unwrap_or_else(PoisonError::into_inner);
        sender.last_frame = Instant::now();
        sender.writer.write_all(&line)
    }
}
