//! What is left to do of a blocking call that has returned early.

use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{SockType, getsockopt, sockopt};

use super::calls::{CALLS, Data, Kind, Numbers, RECVFROM, SENDTO, Timeout, WRITE};
use super::registers::{PROCESSORS, Processor};
use crate::doctor::watch::procfs::Process;
use crate::sys::ptrace::{self, Entry};

/// The kernel's limit on the bytes that one call moves.
const MOST_BYTES: u64 = 0x7FFF_F000;

/// One of the [`CALLS`], as the program made it.
pub struct BlockingCall {
    thread: Process,
    /// Its processor's place in [`PROCESSORS`].
    column: usize,
    kind: Kind,
    pub number: u64,
    arguments: [u64; 6],
}

/// How a call goes on.
pub struct Remainder {
    /// The call that moves its next bytes, once it has moved some. Until then it is made again.
    pub transfer: Option<(u64, [u64; 5])>,
    /// How long the whole may take, and its result after that.
    pub timeout: Option<(Duration, i32)>,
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

    /// `None` if it is complete after `moved` bytes, or has a reason of its own to end there.
    pub fn remainder(&self, moved: u64) -> Option<Remainder> {
        if let Kind::Wait(timeout, result) = self.kind {
            let timeout = self.duration(timeout).map(|duration| (duration, result));
            return (moved == 0).then_some(Remainder { transfer: None, timeout });
        }
        if moved == 0 {
            return Some(Remainder { transfer: None, timeout: self.timeout_of(&self.socket()?) });
        }
        let (bytes, flags) = self.next_bytes(moved).filter(|_| self.blocks())?;
        let transfer = |numbers: Numbers, flags: i32| {
            Some((numbers[self.column], [bytes.start, bytes.end - bytes.start, flags as u64, 0, 0]))
        };
        if self.is_on_pipe_or_terminal() {
            return Some(Remainder { transfer: transfer(WRITE, 0), timeout: None });
        }
        let socket = self.socket().filter(is_sound_stream)?;
        let transfer = match self.kind {
            Kind::Receive(_) => transfer(RECVFROM, flags),
            // A call that has sent some bytes raises no SIGPIPE.
            _ => transfer(SENDTO, flags | libc::MSG_NOSIGNAL),
        };
        Some(Remainder { transfer, timeout: self.timeout_of(&socket) })
    }

    fn duration(&self, timeout: Timeout) -> Option<Duration> {
        match timeout {
            Timeout::Never => None,
            Timeout::Milliseconds(place) => {
                u64::try_from(self.arguments[place] as i32).ok().map(Duration::from_millis)
            }
            Timeout::Timespec(place) => {
                let [seconds, nanoseconds] =
                    *self.thread.words(self.arguments[place], 2)?.first_chunk()?;
                Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanoseconds))
            }
        }
    }

    fn timeout_of(&self, socket: &UnixStream) -> Option<(Duration, i32)> {
        let is_local = socket.local_addr().is_ok();
        let (timeout, error) = match self.kind {
            Kind::Receive(_) => (socket.read_timeout(), libc::EAGAIN),
            Kind::Connect if !is_local => (socket.write_timeout(), libc::EINPROGRESS),
            _ => (socket.write_timeout(), libc::EAGAIN),
        };
        Some((timeout.ok()??, -error))
    }

    /// The addresses of the rest of the buffer that it has got to, and its flags.
    fn next_bytes(&self, moved: u64) -> Option<(Range<u64>, i32)> {
        let [_, address, b, c, ..] = self.arguments;
        let vector = |address, count: u64| {
            self.thread.words(address, 2 * count.min(libc::UIO_MAXIOV as u64))
        };
        let (Kind::Receive(data) | Kind::Send(data)) = self.kind else { return None };
        let (buffers, flags) = match data {
            Data::None => return None,
            Data::Buffer => (vec![address, b], 0),
            Data::BufferAndFlags => (vec![address, b], c as i32),
            Data::Vector => (vector(address, b)?, 0),
            Data::Message => {
                let [_, _, array, count] = *self.thread.words(address, 4)?.first_chunk()?;
                (vector(array, count)?, b as i32)
            }
        };
        let wanted = if matches!(self.kind, Kind::Receive(_)) { libc::MSG_WAITALL } else { 0 };
        // Any other flag changes what it means to go on, as MSG_DONTWAIT and MSG_PEEK do.
        if flags & !(libc::MSG_NOSIGNAL | libc::MSG_MORE) != wanted || moved >= MOST_BYTES {
            return None;
        }
        let mut skipped = moved;
        for &[start, length] in buffers.as_chunks().0 {
            if skipped < length {
                return Some((start.checked_add(skipped)?..start.checked_add(length)?, flags));
            }
            skipped -= length;
        }
        None
    }

    fn descriptor(&self) -> i32 {
        self.arguments[0] as i32
    }

    fn blocks(&self) -> bool {
        let flags = self.thread.fields(&format!("fdinfo/{}", self.descriptor()))("flags:");
        i32::from_str_radix(&flags, 8).is_ok_and(|flags| flags & libc::O_NONBLOCK == 0)
    }

    fn is_on_pipe_or_terminal(&self) -> bool {
        let name = self.thread.open_file(self.descriptor()).unwrap_or_default();
        self.thread.file_type(self.descriptor()).is_some_and(|it| it.is_fifo())
            || ["/dev/pts/", "/dev/tty"].iter().any(|it| name.to_string_lossy().starts_with(it))
    }

    /// Of any family: the type only gives us its options.
    fn socket(&self) -> Option<UnixStream> {
        self.thread.file_type(self.descriptor()).filter(FileTypeExt::is_socket)?;
        ptrace::duplicate_descriptor(self.thread.lineage().0.0, self.descriptor()).map(Into::into)
    }
}

/// Another call would take a broken connection's error away from the program, or join two datagrams.
fn is_sound_stream(socket: &UnixStream) -> bool {
    let mut errors = [PollFd::new(socket.as_fd(), PollFlags::empty())];
    getsockopt(socket, sockopt::SockType) == Ok(SockType::Stream)
        && poll(&mut errors, PollTimeout::ZERO).is_ok()
        && errors[0].revents().is_some_and(|it| !it.contains(PollFlags::POLLERR))
}
