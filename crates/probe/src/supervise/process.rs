//! The main process's handle on one worker process.
//!
//! It starts the worker, sends it requests, and reads its replies within a timeout. If the worker
//! dies or hangs, it describes that as a [`Fault`]. Each line from a worker is called a *frame*:
//! see [`crate::worker::protocol`].

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clprobe_model::error::Error;
use clprobe_model::limits;
use clprobe_model::report::{Fault, FaultKind};

use super::captured_output::CapturedOutput;
use super::supervisor::{RELEASE_WAIT, wait_until};
use super::{Launch, Supervisor};
use crate::sys::process;
use crate::sys::process::Group;
use crate::worker::protocol::{ARGUMENT, FRAME_MARK, Greeting, Message, VERSION};

/// The most that one read counts towards the timeout. A read normally gives up much sooner, so a
/// longer one means that clprobe was suspended, as by Ctrl-Z. That time is not the driver's.
const LONGEST_TICK: Duration = Duration::from_millis(250);
/// How long a new worker may take to send its greeting.
const START_WAIT: Duration = Duration::from_secs(30);
/// How long to wait for the exit status of a worker whose channel has closed.
const EXIT_WAIT: Duration = Duration::from_millis(500);
/// The longest line that we read. JSON spends up to six bytes on one byte of a build log.
const LINE_BYTES: usize = 8 * limits::ANSWER_BYTES;

/// A running worker. Dropping this kills the worker, and the processes that its drivers started.
pub struct WorkerProcess {
    supervisor: Arc<Supervisor>,
    /// `None` only while this is being dropped.
    child: Option<Child>,
    group: Group,
    requests: Box<dyn Write + Send + Sync>,
    replies: BufReader<Box<dyn Read + Send + Sync>>,
    printed: CapturedOutput,
}

/// Why no frame arrived.
pub enum NoReply {
    /// The worker exited, or its channel became unusable.
    Ended,
    TimedOut(Duration),
}

impl WorkerProcess {
    /// Starts a worker, and checks that it is our own version of clprobe.
    ///
    /// A worker loads nothing before its greeting, so a failure here is our error and no driver's.
    pub fn start(launch: &Launch) -> Result<Self, Error> {
        let mut worker = Self::spawn(launch).map_err(Error::WorkerStart)?;
        match worker.receive(START_WAIT, || "a new process".into()) {
            Ok(greeting) => match serde_json::from_slice(&greeting) {
                Ok(Greeting::Reply(version)) if version == VERSION => Ok(worker),
                Ok(Greeting::Reply(version)) => Err(Error::WorkerVersion(version)),
                _ => Err(Error::WorkerVersion("of an earlier version".into())),
            },
            Err(no_reply) => {
                let fault = worker.fault(&no_reply, "its start".into());
                let why = fault.output.clone().unwrap_or_else(|| format!("it {fault}"));
                Err(Error::WorkerStart(io::Error::other(why)))
            }
        }
    }

    fn spawn(launch: &Launch) -> io::Result<Self> {
        let supervisor = launch.supervisor.clone();
        let (output, their_output) = io::pipe()?;
        let mut command = match &supervisor.options.program {
            Some(program) => Command::new(program),
            None => process::own_command(launch.changes_user)?,
        };
        if let Some(hook) = &launch.before_start {
            hook(&mut command)?;
        }
        command.arg(ARGUMENT).arg(std::process::id().to_string());
        command.stdout(their_output.try_clone()?).stderr(their_output);
        if let Some(folders) = std::env::var_os(process::LIBRARY_PATH) {
            // Empty entries are dropped. An empty entry, as in ":/opt/lib", would make the worker
            // load libraries from the current directory.
            let named =
                std::env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty());
            command.env(process::LIBRARY_PATH, std::env::join_paths(named).unwrap_or(folders));
        }
        if let Some(folder) = &launch.folder {
            command.current_dir(folder);
        }
        for (name, value) in &launch.environment {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let (child, group, channel) = process::spawn(command)?;
        let (requests, replies) = (channel.writer, BufReader::new(channel.reader));
        let printed = CapturedOutput::collect(output, Arc::downgrade(&supervisor))?;
        Ok(Self { supervisor, child: Some(child), group, requests, replies, printed })
    }

    pub fn send(&mut self, message: &Message) {
        message.write_to(&mut self.requests);
    }

    /// Waits for the next frame, and returns its JSON. `waiting_for` describes the call, for the
    /// progress message. Time that clprobe spends suspended does not count towards `timeout`.
    pub(crate) fn receive(
        &mut self,
        timeout: Duration,
        waiting_for: impl Fn() -> String,
    ) -> Result<Vec<u8>, NoReply> {
        let (mut line, mut waited) = (Vec::new(), Duration::ZERO);
        let result = loop {
            // A child of the driver may keep the channel open after the worker has died, so the
            // process is watched too. It is checked before the read, so that a last frame is not
            // lost.
            let had_exited = !waited.is_zero() && self.exit_status(Duration::ZERO).is_some();
            let tick = Instant::now();
            let room = LINE_BYTES - line.len();
            match self.replies.by_ref().take(room as u64).read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => {
                    if let Some(start) = memchr::memmem::find(&line, FRAME_MARK) {
                        break Ok(line.split_off(start + FRAME_MARK.len()));
                    }
                    // A line without the mark was written by a driver, and is ignored.
                    line.clear();
                    waited += tick.elapsed().min(LONGEST_TICK);
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock && !had_exited => {
                    waited += tick.elapsed().min(LONGEST_TICK)
                }
                _ => break Err(NoReply::Ended),
            }
            if waited >= timeout {
                break Err(NoReply::TimedOut(timeout));
            }
            self.report_wait(Some(&waiting_for()));
        };
        if !waited.is_zero() {
            self.report_wait(None);
        }
        result
    }

    fn report_wait(&self, call: Option<&str>) {
        if let Some(on_wait) = &self.supervisor.options.on_wait {
            on_wait(call);
        }
    }

    /// Waits up to `timeout` for the worker to exit. Returns `None` if it has not.
    fn exit_status(&mut self, timeout: Duration) -> Option<ExitStatus> {
        wait_until(self.child.as_mut()?, Instant::now() + timeout).ok()?
    }

    /// Kills the worker, and describes how it crashed or hung in `call`.
    pub fn fault(mut self, no_reply: &NoReply, call: String) -> Fault {
        let mut fault = Fault { call, ..Fault::default() };
        match no_reply {
            NoReply::TimedOut(timeout) => {
                fault.kind = FaultKind::TimedOut;
                fault.timeout = Some(timeout.as_secs_f64());
            }
            NoReply::Ended => {
                let status = self.exit_status(EXIT_WAIT);
                fault.signal = status.and_then(process::signal_name);
                fault.exit_code = status.and_then(|status| status.code()).map(Into::into);
            }
        }
        self.group.kill();
        // The next worker may need a device that this one holds.
        self.exit_status(RELEASE_WAIT / 2);
        Fault { output: self.printed.finish(), ..fault }
    }

    /// Ends the worker, and returns what it printed.
    pub fn shut_down(mut self) -> Option<String> {
        self.send(&Message::Leave);
        self.printed.finish()
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        self.group.kill();
        if self.supervisor.options.on_output.is_some() {
            self.printed.wait_for_echo();
        }
        if let Some(mut child) = self.child.take() {
            // A driver may have moved the worker to another process group.
            let _ = child.kill();
            self.supervisor.reap_later(child);
        }
    }
}
