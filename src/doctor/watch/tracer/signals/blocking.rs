//! A blocking call as the program made it, and what is left of it when it returns early.

use std::fs::FileType;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use super::calls::{CALLS, Kind};
use super::registers::{PROCESSORS, Processor};
use super::transfers::Transfer;
use super::waits::Expiry;
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{self, Entry};

/// One of the [`CALLS`].
pub struct BlockingCall {
    pub thread: Process,
    /// Its processor's place in [`PROCESSORS`].
    pub column: usize,
    pub kind: Kind,
    pub number: u64,
    pub arguments: [u64; 6],
}

pub enum Remainder {
    /// Nothing has happened yet, so the same call is made again.
    Wait(Option<Expiry>),
    Transfer(Transfer),
}

impl Remainder {
    pub fn transfer(&self) -> Option<&Transfer> {
        if let Self::Transfer(transfer) = self { Some(transfer) } else { None }
    }
}

impl BlockingCall {
    pub fn of(thread: Process, Entry { architecture, number, arguments }: Entry) -> Option<Self> {
        let column = PROCESSORS.iter().position(|it| it.architecture == architecture)?;
        let &(_, kind) = CALLS.iter().find(|(numbers, _)| numbers[column] == number)?;
        Some(Self { thread, column, kind, number, arguments })
    }

    pub fn processor(&self) -> &'static Processor {
        &PROCESSORS[self.column]
    }

    /// `None` if it is not known how the call would have gone on.
    pub fn remainder(&self, moved: u64, started: Instant) -> Option<Remainder> {
        match moved {
            0 => self.expiry(started).map(Remainder::Wait),
            _ => self.transfer(moved).map(Remainder::Transfer),
        }
    }

    pub fn descriptor(&self) -> i32 {
        self.arguments[0] as i32
    }

    /// `None` if the process has closed its descriptors to us.
    pub fn file_type(&self) -> Option<FileType> {
        Some(self.thread.path(&format!("fd/{}", self.descriptor())).metadata().ok()?.file_type())
    }

    pub fn may_be_on_socket(&self) -> bool {
        self.file_type().is_none_or(|it| it.is_socket())
    }

    /// It may be of any family: the type only gives us its options.
    pub fn socket(&self) -> Option<UnixStream> {
        let (process, _) = self.may_be_on_socket().then(|| self.thread.lineage())?;
        ptrace::duplicate_descriptor(process.0, self.descriptor()).map(Into::into)
    }

    pub fn timeout_of(&self, socket: &UnixStream) -> Option<Duration> {
        match self.kind {
            Kind::Receive(_) => socket.read_timeout().ok()?,
            _ => socket.write_timeout().ok()?,
        }
    }
}

/// Whether it is not a Unix socket. `UnixStream` fails to read any other kind of address.
pub fn is_network(socket: &UnixStream) -> bool {
    socket.local_addr().is_err()
}
