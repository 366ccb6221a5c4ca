//! A series of requests to a worker process, which can go on after the worker dies.
//!
//! A worker has state: the libraries that it opened, and the platforms and devices that it listed.
//! A session remembers the requests that built that state. When the worker dies, the next request
//! starts a new worker, and replays the remembered requests there first.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use clprobe_model::error::Error;
use clprobe_model::report::{Failure, Fault};
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Launch;
use super::worker::Worker;
use crate::worker::protocol::{Exception, Frame, Message, Request};

/// Why a request got no reply.
#[derive(Debug)]
pub enum Interruption {
    /// The worker died or hung during this request.
    Fault(Box<Fault>),
    /// A new worker could not reach the previous worker's state, as when a GPU has stopped working
    /// meanwhile. The request was never made, so it is not to blame.
    ///
    /// This holds the fault if the new worker died or hung during the replay, and `None` if it gave
    /// a different reply.
    StateLost(Option<Box<Fault>>),
    /// Something went wrong on clprobe's own side. [`Launch`] holds the error, and the run will
    /// fail.
    Internal,
}

impl Interruption {
    pub fn into_fault(self) -> Option<Fault> {
        match self {
            Self::Fault(fault) | Self::StateLost(Some(fault)) => Some(*fault),
            Self::StateLost(None) | Self::Internal => None,
        }
    }
}

impl From<&Interruption> for Failure {
    fn from(interruption: &Interruption) -> Self {
        match interruption {
            Interruption::Fault(fault) => Self::from(&**fault),
            other => Self::skipped(&other.to_string()),
        }
    }
}

impl fmt::Display for Interruption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fault(fault) => fault.fmt(f),
            Self::StateLost(Some(fault)) => write!(f, "started again, the driver {fault}"),
            Self::StateLost(None) => {
                f.write_str("started again, the driver no longer lists the same devices")
            }
            Self::Internal => f.write_str("clprobe failed"),
        }
    }
}

/// Sends requests to a worker, which it starts and replaces as needed.
pub struct Session {
    pub launch: Launch,
    /// `None` before the first request, and after a worker has ended.
    worker: Option<Worker>,
    /// The requests to replay in a new worker, in order.
    setup: Vec<SetupStep>,
}

/// A request that gave the worker state, with the reply that a new worker must give too.
#[derive(Clone)]
struct SetupStep {
    message: Message,
    call: &'static str,
    timeout: Duration,
    reply: serde_json::Value,
}

/// A request that has been sent, and whose progress and reply are still to be read.
pub struct Pending<R>(PhantomData<R>);

/// What a worker sends for a request: any amount of progress, and then one reply.
pub enum Step<Progress, Reply> {
    Progress(Progress),
    Reply(Reply),
}

impl Session {
    pub fn new(launch: Launch) -> Self {
        Self { launch, worker: None, setup: Vec::new() }
    }

    /// A session in the same state, which starts a worker of its own when it is first used.
    pub fn duplicate(&self) -> Self {
        Self { launch: self.launch.clone(), worker: None, setup: self.setup.clone() }
    }

    /// Like [`Self::call`], for a request that gives the worker state. Every later worker repeats
    /// the request, and must give the same reply.
    pub fn set_up<R: Request + Clone>(&mut self, request: R) -> Result<R::Reply, Interruption> {
        let reply = self.call(request.clone())?;
        self.setup.push(SetupStep {
            message: request.into(),
            call: R::CALL,
            timeout: self.launch.timeout,
            reply: serde_json::to_value(&reply).unwrap_or_default(),
        });
        Ok(reply)
    }

    /// Makes a request and waits for its reply, ignoring any progress.
    pub fn call<R: Request>(&mut self, request: R) -> Result<R::Reply, Interruption> {
        self.send(request)?;
        self.reply(self.launch.timeout, R::CALL)
    }

    /// Sends a request without waiting. Call [`Self::next`] until it returns the reply.
    pub fn send<R: Request>(&mut self, request: R) -> Result<Pending<R>, Interruption> {
        let message = request.into();
        if self.worker.is_none() {
            self.restart(&message)?;
        }
        self.post(&message);
        Ok(Pending(PhantomData))
    }

    /// Waits for a request's next step. `call` names what the worker is doing meanwhile, for the
    /// messages about a slow call or a fault.
    pub fn next<R: Request>(
        &mut self,
        _request: &Pending<R>,
        call: &dyn Fn() -> String,
    ) -> Result<Step<R::Progress, R::Reply>, Interruption> {
        self.step(self.launch.timeout, call)
    }

    /// Ends the worker, and returns what it printed.
    pub fn finish(&mut self) -> Option<String> {
        self.worker.take()?.shut_down()
    }

    /// Starts a worker, and replays the setup in it. `next` is the request that is about to be
    /// sent.
    fn restart(&mut self, next: &Message) -> Result<(), Interruption> {
        if self.launch.error().is_some() {
            return Err(Interruption::Internal);
        }
        let first = self.setup.first().map_or(next, |step| &step.message);
        self.worker = Some(Worker::start(&self.launch, first).map_err(|error| self.fail(error))?);
        for step in self.setup.clone() {
            self.post(&step.message);
            let lost = match self.reply::<serde_json::Value>(step.timeout, step.call) {
                Ok(reply) if reply == step.reply => continue,
                Ok(_) => Interruption::StateLost(None),
                Err(Interruption::Fault(fault)) => Interruption::StateLost(Some(fault)),
                Err(other) => other,
            };
            self.worker = None;
            return Err(lost);
        }
        Ok(())
    }

    fn post(&mut self, message: &Message) {
        if let Some(worker) = &mut self.worker {
            worker.send(message);
        }
    }

    fn reply<Reply: DeserializeOwned>(
        &mut self,
        timeout: Duration,
        call: &str,
    ) -> Result<Reply, Interruption> {
        loop {
            if let Step::<IgnoredAny, _>::Reply(reply) = self.step(timeout, &|| call.into())? {
                return Ok(reply);
            }
        }
    }

    /// Reads frames until one is progress or a reply. Each frame restarts the timeout.
    fn step<Progress: DeserializeOwned, Reply: DeserializeOwned>(
        &mut self,
        timeout: Duration,
        call: &dyn Fn() -> String,
    ) -> Result<Step<Progress, Reply>, Interruption> {
        let mut exception: Option<Exception> = None;
        loop {
            let frame = match self.receive(timeout, call) {
                Err(Interruption::Fault(mut fault)) => {
                    // On Windows, a process that dies of an exception has the exception's code as
                    // its exit code. Any other exception was handled by the driver.
                    let is_fatal = |raised: &Exception| {
                        fault.exit_code == Some(raised.code.cast_signed().into())
                    };
                    if let Some(fatal) = exception.filter(is_fatal) {
                        fault.module = fatal.module;
                        fault.missing_library = fatal.missing_library;
                    }
                    return Err(Interruption::Fault(fault));
                }
                received => received?,
            };
            match serde_json::from_slice(&frame) {
                Ok(Frame::StillWorking) => {}
                Ok(Frame::Exception(raised)) => exception = Some(raised),
                Ok(Frame::Progress(progress)) => return Ok(Step::Progress(progress)),
                Ok(Frame::Reply(reply)) => return Ok(Step::Reply(reply)),
                Ok(Frame::Bug(message)) => return Err(self.bug(&message)),
                Err(error) => {
                    return Err(self.bug(&format!("a worker's reply cannot be read: {error}")));
                }
            }
        }
    }

    /// Reads one frame. If none comes, the worker is ended, and the error describes its fault.
    fn receive(
        &mut self,
        timeout: Duration,
        call: &dyn Fn() -> String,
    ) -> Result<Vec<u8>, Interruption> {
        let Some(mut worker) = self.worker.take() else {
            return Err(self.bug("a reply was awaited after its worker had ended"));
        };
        let received = worker.receive(timeout, || format!("{}: {}", self.launch.subject, call()));
        match received {
            Ok(frame) => {
                self.worker = Some(worker);
                Ok(frame)
            }
            Err(no_reply) => Err(Interruption::Fault(worker.fault(&no_reply, call()).into())),
        }
    }

    fn bug(&mut self, message: &str) -> Interruption {
        self.fail(Error::Bug(message.into()))
    }

    /// Ends the worker, and records an error of clprobe's own, unless an earlier one is recorded.
    fn fail(&mut self, error: Error) -> Interruption {
        self.worker = None;
        self.launch.error().get_or_insert(error);
        Interruption::Internal
    }
}
