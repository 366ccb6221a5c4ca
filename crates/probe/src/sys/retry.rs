//! Gives blocking reads and writes on a file descriptor that someone else has made non-blocking.
//!
//! The non-blocking flag is shared by every process that holds the descriptor. A parent such as
//! Node.js sets the flag on our standard output, and a driver may set it on every descriptor that
//! it inherits.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

/// Wraps a reader or a writer. An operation that fails with `WouldBlock` is retried after a short
/// sleep.
pub struct RetryOnWouldBlock<T>(pub T);

fn until_ready<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_micros(200));
            }
            result => return result,
        }
    }
}

impl<T: Read> Read for RetryOnWouldBlock<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        until_ready(|| self.0.read(buffer))
    }
}

impl<T: Write> Write for RetryOnWouldBlock<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        until_ready(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        until_ready(|| self.0.flush())
    }
}
