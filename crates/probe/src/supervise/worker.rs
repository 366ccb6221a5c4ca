//! Chooses where a session's drivers are loaded: in a worker process, or under `--in-process` in a
//! thread. [`Worker`] gives both the same interface.

use std::time::Duration;

use clprobe_model::error::Error;
use clprobe_model::report::Fault;

use super::Launch;
use super::process::{NoReply, WorkerProcess};
use super::thread::WorkerThread;
use crate::worker::protocol::Message;

pub enum Worker {
    Process(Box<WorkerProcess>),
    Thread(WorkerThread),
}

impl Worker {
    /// Starts a worker. `first` is the first request that it will get, which opens a library.
    ///
    /// Only the libraries that the user asked to load go into this process. A session that finds
    /// out why a driver is missing needs the driver alone, or under other environment variables, so
    /// it still gets a process.
    pub fn start(launch: &Launch, first: &Message) -> Result<Self, Error> {
        if let Message::Open(open) = first
            && launch.supervisor.options.in_process == Some(open.role)
            && launch.environment.is_empty()
        {
            return WorkerThread::start().map(Self::Thread).map_err(Error::WorkerStart);
        }
        Ok(Self::Process(Box::new(WorkerProcess::start(launch)?)))
    }

    pub fn send(&mut self, message: &Message) {
        match self {
            Self::Process(worker) => worker.send(message),
            Self::Thread(worker) => worker.send(message),
        }
    }

    pub(crate) fn receive(
        &mut self,
        timeout: Duration,
        waiting_for: impl Fn() -> String,
    ) -> Result<Vec<u8>, NoReply> {
        match self {
            Self::Process(worker) => worker.receive(timeout, waiting_for),
            Self::Thread(worker) => worker.receive(),
        }
    }

    pub fn fault(self, no_reply: &NoReply, call: String) -> Fault {
        match self {
            Self::Process(worker) => worker.fault(no_reply, call),
            Self::Thread(_) => Fault { call, ..Fault::default() },
        }
    }

    /// Ends the worker, and returns what it printed. A thread's output is not collected, and goes
    /// straight to standard error.
    pub fn shut_down(self) -> Option<String> {
        match self {
            Self::Process(worker) => worker.shut_down(),
            Self::Thread(_) => None,
        }
    }
}
