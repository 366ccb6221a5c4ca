//! A conversation that outlives its worker: after a fault, a new one is brought to the same place.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::process::{Silence, Worker};
use crate::report::Fault;
use crate::worker::protocol::{Frame, Request};

#[derive(Clone)]
pub struct Launch {
    /// Whom the user is told that we are waiting for.
    pub subject: String,
    pub timeout: Duration,
    pub environment: Vec<(&'static str, String)>,
}

/// Why the system would not start a worker. No driver is to blame, so it voids what was found.
static REFUSAL: OnceLock<io::Error> = OnceLock::new();

pub fn refusal() -> Option<&'static io::Error> {
    REFUSAL.get()
}

pub struct Session {
    pub launch: Launch,
    worker: Option<Worker>,
    setup: Setup,
}

/// The requests that gave a worker its state, each with its reply and the time allowed.
type Setup = Vec<(Request, Vec<u8>, Duration)>;

/// All that it takes to reach a session's state, on any thread.
#[derive(Clone)]
pub struct Script(Launch, Setup);

impl From<Script> for Session {
    fn from(Script(launch, setup): Script) -> Self {
        Self { launch, worker: None, setup }
    }
}

impl Session {
    pub fn new(launch: Launch) -> Self {
        Script(launch, Setup::new()).into()
    }

    pub fn script(&self) -> Script {
        Script(self.launch.clone(), self.setup.clone())
    }

    /// A session in the same state, with a worker of its own.
    pub fn fork(&self) -> Self {
        self.script().into()
    }

    /// Makes a call that every later worker must repeat.
    pub fn set_up<T: DeserializeOwned>(&mut self, request: Request) -> Result<T, Box<Fault>> {
        self.send(&request)?;
        let line = self.line(self.launch.timeout, &|| request.call())?;
        let reply = self.reply(&line, &|| request.call())?;
        self.setup.push((request, line, self.launch.timeout));
        Ok(reply)
    }

    pub fn call<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Box<Fault>> {
        self.send(request)?;
        self.receive(&|| request.call())
    }

    pub fn send(&mut self, request: &Request) -> Result<(), Box<Fault>> {
        if self.worker.is_none() {
            self.restart()?;
        }
        self.post(request);
        Ok(())
    }

    /// The next reply. `call` names what the worker is doing, should it not come back.
    pub fn receive<T: DeserializeOwned>(
        &mut self,
        call: &dyn Fn() -> String,
    ) -> Result<T, Box<Fault>> {
        let line = self.line(self.launch.timeout, call)?;
        self.reply(&line, call)
    }

    pub fn receive_frame<T: DeserializeOwned>(
        &mut self,
        call: &dyn Fn() -> String,
    ) -> Result<Frame<T>, Box<Fault>> {
        let line = self.line(self.launch.timeout, call)?;
        serde_json::from_slice(&line).map_err(|_| self.abandon(&Silence::Ended, call()))
    }

    /// Ends the worker, and gives what it printed.
    pub fn finish(&mut self) -> Option<String> {
        self.worker.take()?.dismiss()
    }

    fn restart(&mut self) -> Result<(), Box<Fault>> {
        let worker = Worker::start(&self.launch.environment).map_err(|error| {
            REFUSAL.get_or_init(|| error);
            Fault::default()
        })?;
        self.worker = Some(worker);
        for (request, first_reply, timeout) in self.setup.clone() {
            self.post(&request);
            if self.line(timeout, &|| request.call())? != first_reply {
                let call =
                    format!("{}, which answered differently the second time", request.call());
                return Err(self.abandon(&Silence::Ended, call));
            }
        }
        Ok(())
    }

    fn post(&mut self, request: &Request) {
        if let Some(worker) = &mut self.worker {
            worker.send(request);
        }
    }

    fn line(
        &mut self,
        timeout: Duration,
        call: &dyn Fn() -> String,
    ) -> Result<Vec<u8>, Box<Fault>> {
        let waiting_for = || format!("{}: {}", self.launch.subject, call());
        let line = self
            .worker
            .as_mut()
            .map_or(Err(Silence::Ended), |worker| worker.receive(timeout, waiting_for));
        line.map_err(|silence| self.abandon(&silence, call()))
    }

    fn reply<T: DeserializeOwned>(
        &mut self,
        line: &[u8],
        call: &dyn Fn() -> String,
    ) -> Result<T, Box<Fault>> {
        match serde_json::from_slice(line) {
            Ok(Frame::Reply(reply)) => Ok(reply),
            _ => Err(self.abandon(&Silence::Ended, call())),
        }
    }

    fn abandon(&mut self, silence: &Silence, call: String) -> Box<Fault> {
        Box::new(match self.worker.take() {
            Some(worker) => worker.fault(silence, call),
            None => Fault { call, ..Fault::default() },
        })
    }
}
