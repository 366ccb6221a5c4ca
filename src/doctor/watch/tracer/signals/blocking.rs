//! What is left to do of a blocking call that has returned early.

use std::ops::Range;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use nix::sys::socket::{SockType, getsockopt, sockopt};

use super::calls::{CALLS, Data, Kind, READ, RECVFROM, SENDTO, Timeout, WRITE};
use super::registers::{PROCESSORS, Processor};
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{self, Entry};

/// The kernel's limit on the bytes that one call moves.
const MOST_BYTES: u64 = 0x7FFF_F000;
/// A read from these fills its buffer, unless a signal ends it after a page.
const ENDLESS_DEVICES: [&str; 3] = ["/dev/random", "/dev/urandom", "/dev/zero"];
const SMALLEST_PAGE: u64 = 4096;
/// The `IORING_ENTER_` flags that say nothing of a timeout, and the one that gives it in a struct.
const RING_PLAIN_FLAGS: u32 = 0b1001_0111;
const RING_EXT_ARG: u32 = 0b1000;

/// One of the [`CALLS`], as the program made it.
pub struct BlockingCall {
    thread: Process,
    /// Its processor's place in [`PROCESSORS`].
    column: usize,
    kind: Kind,
    pub number: u64,
    arguments: [u64; 6],
}

pub enum Remainder {
    /// Nothing has happened yet, so the same call is made again.
    Wait(Option<Expiry>),
    Transfer(Transfer),
}

/// When a wait's time is up, and its result then.
#[derive(Clone, Copy)]
pub struct Expiry {
    pub deadline: Instant,
    pub result: i32,
}

/// The call that moves the rest of one buffer.
pub struct Transfer {
    pub number: u64,
    /// Those after the descriptor: an address, a length, and for a socket its flags and no peer.
    pub arguments: [u64; 5],
    pub moved_before: u64,
}

impl Remainder {
    pub fn transfer(&self) -> Option<&Transfer> {
        if let Self::Transfer(transfer) = self { Some(transfer) } else { None }
    }
}

impl Transfer {
    pub fn length(&self) -> u64 {
        self.arguments[1]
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
        if moved > 0 {
            return self.transfer(moved).map(Remainder::Transfer);
        }
        let (timeout, result) = match self.kind {
            Kind::Wait(timeout, result) => (self.duration(timeout)?, result),
            // Without a timeout, a socket's calls do not fail with EINTR.
            _ => {
                let socket = self.socket()?;
                let is_tcp_connect =
                    matches!(self.kind, Kind::Connect) && socket.local_addr().is_err();
                let error = if is_tcp_connect { libc::EINPROGRESS } else { libc::EAGAIN };
                (self.timeout_of(&socket)?, -error)
            }
        };
        Some(Remainder::Wait(
            started.checked_add(timeout).map(|deadline| Expiry { deadline, result }),
        ))
    }

    /// `Duration::MAX` stands for no timeout, and `None` for one that cannot be read.
    fn duration(&self, timeout: Timeout) -> Option<Duration> {
        let timespec = match timeout {
            Timeout::Never => 0,
            Timeout::Milliseconds(place) => {
                let milliseconds = u64::try_from(self.arguments[place] as i32);
                return Some(milliseconds.map_or(Duration::MAX, Duration::from_millis));
            }
            Timeout::Timespec(place) => self.arguments[place],
            Timeout::OfRing => match self.arguments[3] as u32 & !RING_PLAIN_FLAGS {
                0 => 0,
                RING_EXT_ARG => *self.thread.words(self.arguments[4], 3)?.get(2)?,
                _ => return None,
            },
        };
        if timespec == 0 {
            return Some(Duration::MAX);
        }
        let [seconds, nanoseconds] = *self.thread.words(timespec, 2)?.first_chunk()?;
        Some(Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanoseconds)))
    }

    fn transfer(&self, moved: u64) -> Option<Transfer> {
        // A program that sets a timeout expects short counts. Two datagrams must not be joined.
        let is_plain_stream = |socket: UnixStream| {
            self.timeout_of(&socket).is_none()
                && getsockopt(&socket, sockopt::SockType) == Ok(SockType::Stream)
        };
        if self.is_on_socket() && !self.socket().is_some_and(is_plain_stream) {
            return None;
        }
        let numbers = match self.kind {
            Kind::Receive(Data::Buffer) => READ,
            Kind::Receive(_) => RECVFROM,
            Kind::Send(Data::Buffer | Data::Vector) => WRITE,
            _ => SENDTO,
        };
        let bytes = self.next_bytes(moved)?;
        let arguments = [bytes.start, bytes.end - bytes.start, self.flags() as u64, 0, 0];
        Some(Transfer { number: numbers[self.column], arguments, moved_before: moved })
    }

    /// The rest of the buffer that it has got to, if it is a call that moves all or fails.
    pub fn next_bytes(&self, moved: u64) -> Option<Range<u64>> {
        let is_on_endless_device = || {
            let file = self.thread.open_file(self.descriptor()).unwrap_or_default();
            ENDLESS_DEVICES.iter().any(|&device| file.as_os_str() == device)
        };
        let data = match self.kind {
            // Any other flag changes what it means to go on, as MSG_DONTWAIT and MSG_PEEK do.
            Kind::Send(data) if self.flags() & !(libc::MSG_NOSIGNAL | libc::MSG_MORE) == 0 => data,
            Kind::Receive(data) if self.flags() == libc::MSG_WAITALL => data,
            Kind::Receive(Data::Buffer)
                if moved < self.arguments[2]
                    && moved.is_multiple_of(SMALLEST_PAGE)
                    && is_on_endless_device() =>
            {
                Data::Buffer
            }
            _ => return None,
        };
        let mut skipped = Some(moved).filter(|&moved| moved < MOST_BYTES)?;
        for &[start, length] in self.buffers(data)?.as_chunks().0 {
            if skipped < length {
                return Some(start.checked_add(skipped)?..start.checked_add(length)?);
            }
            skipped -= length;
        }
        None
    }

    /// The address and the length of each in turn.
    fn buffers(&self, data: Data) -> Option<Vec<u64>> {
        let [_, address, length, ..] = self.arguments;
        let vector = |address, count: u64| {
            self.thread.words(address, 2 * count.min(libc::UIO_MAXIOV as u64))
        };
        match data {
            Data::Unknown => None,
            Data::Buffer | Data::BufferAndFlags => Some(vec![address, length]),
            Data::Vector => vector(address, length),
            Data::Message => {
                let [_name, _name_length, array, count, control] =
                    *self.thread.words(address, 5)?.first_chunk()?;
                // Descriptors are sent with the first bytes, but may arrive with any.
                vector(array, count).filter(|_| control == 0 || matches!(self.kind, Kind::Send(_)))
            }
        }
    }

    fn flags(&self) -> i32 {
        match self.kind {
            Kind::Send(Data::BufferAndFlags) | Kind::Receive(Data::BufferAndFlags) => {
                self.arguments[3] as i32
            }
            Kind::Send(Data::Message) | Kind::Receive(Data::Message) => self.arguments[2] as i32,
            _ => 0,
        }
    }

    fn descriptor(&self) -> i32 {
        self.arguments[0] as i32
    }

    /// It may be one if the process has closed its descriptors to us.
    fn is_on_socket(&self) -> bool {
        let file = self.thread.path(&format!("fd/{}", self.descriptor())).metadata();
        file.map_or(true, |file| file.file_type().is_socket())
    }

    /// It may be of any family: the type only gives us its options.
    fn socket(&self) -> Option<UnixStream> {
        let (process, _) = self.is_on_socket().then(|| self.thread.lineage())?;
        ptrace::duplicate_descriptor(process.0, self.descriptor()).map(Into::into)
    }

    fn timeout_of(&self, socket: &UnixStream) -> Option<Duration> {
        match self.kind {
            Kind::Receive(_) => socket.read_timeout().ok()?,
            _ => socket.write_timeout().ok()?,
        }
    }
}
