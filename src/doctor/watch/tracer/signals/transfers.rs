//! The call that moves the bytes that an interrupted one has left.

use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{SockType, getsockopt, sockopt};

use super::blocking::{BlockingCall, is_network};
use super::calls::{Data, Kind, Numbers, READ, RECVFROM, SENDTO, WRITE};

/// The kernel's limit on the bytes that one call moves.
const MOST_BYTES: u64 = 0x7FFF_F000;
/// A read from these fills its buffer, unless a signal ends it after a page.
const ENDLESS_DEVICES: [&str; 3] = ["/dev/random", "/dev/urandom", "/dev/zero"];
const SMALLEST_PAGE: u64 = 4096;
/// A socket reports each of these only once.
const CONNECTION_ERRORS: [i32; 5] =
    [libc::ECONNABORTED, libc::ECONNRESET, libc::EHOSTUNREACH, libc::ENETUNREACH, libc::ETIMEDOUT];

/// The call that moves the rest of one buffer.
pub struct Transfer {
    pub number: u64,
    /// Those after the descriptor.
    pub arguments: [u64; 5],
    pub length: u64,
    pub moved_before: u64,
    pub is_network_send: bool,
}

impl Transfer {
    /// What the program gets. As in Linux, an error gives way to the count of what was moved.
    pub fn total(&self, result: Result<u64, i32>) -> i64 {
        match result {
            // Our restart has used up this error. If we dropped it, the program's next send would
            // get SIGPIPE in its place.
            Err(error) if self.is_network_send && CONNECTION_ERRORS.contains(&error) => {
                (-error).into()
            }
            _ => (self.moved_before + result.unwrap_or(0)).cast_signed(),
        }
    }
}

impl BlockingCall {
    pub fn transfer(&self, moved: u64) -> Option<Transfer> {
        let socket = self.socket();
        if self.may_be_on_socket() && !socket.as_ref().is_some_and(|it| self.may_go_on(it)) {
            return None;
        }
        let bytes = self.next_bytes(moved)?;
        let length = bytes.end - bytes.start;
        let of_buffer = |numbers: Numbers, flags: i32| {
            (numbers[self.column], [bytes.start, length, flags as u64, 0, 0])
        };
        let (number, arguments) = match (self.kind, &socket) {
            // A copy to a pipe ends when the pipe is full, with or without a signal.
            (Kind::Send(Data::Count(_)), _) if self.file_type()?.is_fifo() => return None,
            (Kind::Send(Data::Count(place)), _) => {
                let [_, mut arguments @ ..] = self.arguments;
                arguments[place - 1] = length;
                (self.number, arguments)
            }
            // A send that has moved some bytes raises no SIGPIPE, so neither may its rest.
            (Kind::Send(_), Some(_)) => of_buffer(SENDTO, self.flags() | libc::MSG_NOSIGNAL),
            (Kind::Send(_), None) => of_buffer(WRITE, 0),
            (_, Some(_)) => of_buffer(RECVFROM, self.flags()),
            (_, None) => of_buffer(READ, 0),
        };
        let is_network_send =
            matches!(self.kind, Kind::Send(_)) && socket.as_ref().is_some_and(is_network);
        Some(Transfer { number, arguments, length, moved_before: moved, is_network_send })
    }

    /// Not on a socket with a timeout, whose program expects short counts. Not on datagrams, which
    /// must not be joined. And not if an error is waiting, since that has ended the call.
    fn may_go_on(&self, socket: &UnixStream) -> bool {
        let mut state = [PollFd::new(socket.as_fd(), PollFlags::empty())];
        self.timeout_of(socket).is_none()
            && getsockopt(socket, sockopt::SockType) == Ok(SockType::Stream)
            && poll(&mut state, PollTimeout::ZERO).is_ok()
            && state[0].revents().is_some_and(|it| !it.contains(PollFlags::POLLERR))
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
            Data::Count(place) => Some(vec![0, self.arguments[place]]),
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
}
