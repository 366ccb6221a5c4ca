//! When a wait that was interrupted would have ended by itself.

use std::time::{Duration, Instant};

use super::blocking::{BlockingCall, is_network};
use super::calls::{Kind, Timeout};

/// The `IORING_ENTER_` flags that say nothing of a timeout, and the one that gives it in a struct.
const RING_PLAIN_FLAGS: u32 = 0b1001_0111;
const RING_EXT_ARG: u32 = 0b1000;

/// When a wait's time is up, and its result then.
#[derive(Clone, Copy)]
pub struct Expiry {
    pub deadline: Instant,
    pub result: i32,
}

impl BlockingCall {
    /// `None` if its timeout cannot be read, and `Some(None)` if it has none.
    pub fn expiry(&self, started: Instant) -> Option<Option<Expiry>> {
        let (timeout, result) = match self.kind {
            Kind::Wait(timeout, result) => (self.duration(timeout)?, result),
            // Without a timeout, a socket's calls do not fail with EINTR.
            _ => {
                let socket = self.socket()?;
                let is_tcp_connect = matches!(self.kind, Kind::Connect) && is_network(&socket);
                let error = if is_tcp_connect { libc::EINPROGRESS } else { libc::EAGAIN };
                (self.timeout_of(&socket)?, -error)
            }
        };
        Some(started.checked_add(timeout).map(|deadline| Expiry { deadline, result }))
    }

    /// `Duration::MAX` stands for no timeout.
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
}
