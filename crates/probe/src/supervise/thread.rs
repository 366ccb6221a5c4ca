//! A worker that is a thread of this process, so that a debugger or a sanitiser sees the driver.
//! This is for `--in-process`.
//!
//! The thread runs the same code as a worker process, over the same protocol. It has no timeout,
//! since a breakpoint would look like a hang.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter};
use std::thread::{Builder, JoinHandle};

use clprobe_model::limits::MIB;

use super::process::NoReply;
use crate::worker;
use crate::worker::protocol::{FRAME_MARK, Message};

/// The size of a main thread's stack on Linux. A driver's compiler needs much of that.
const STACK_BYTES: usize = 8 * MIB;

pub struct WorkerThread {
    requests: PipeWriter,
    replies: BufReader<PipeReader>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl WorkerThread {
    pub fn start() -> io::Result<Self> {
        let (their_requests, requests) = io::pipe()?;
        let (replies, their_replies) = io::pipe()?;
        let builder = Builder::new().name("drivers".into()).stack_size(STACK_BYTES);
        let thread =
            builder.spawn(|| worker::serve_in_this_process(their_requests, their_replies))?;
        let mut worker = Self { requests, replies: BufReader::new(replies), thread: Some(thread) };
        match worker.receive() {
            Ok(_greeting) => Ok(worker),
            Err(_) => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    pub fn send(&mut self, message: &Message) {
        message.write_to(&mut self.requests);
    }

    pub(crate) fn receive(&mut self) -> Result<Vec<u8>, NoReply> {
        let mut line = Vec::new();
        self.replies.read_until(b'\n', &mut line).map_err(|_| NoReply::Ended)?;
        line.strip_prefix(FRAME_MARK).map(Vec::from).ok_or(NoReply::Ended)
    }
}

impl Drop for WorkerThread {
    /// Waits for the thread, so that no call into a driver is under way when the process exits.
    fn drop(&mut self) {
        self.send(&Message::Leave);
        // The thread may still be sending replies that nobody wants.
        while self.receive().is_ok() {}
        self.thread.take().map(JoinHandle::join);
    }
}
