//! A pipe whose reads give up as a socket's can. Windows's own cannot, so a thread does the waiting.

use std::io::{self, Cursor, ErrorKind, PipeReader, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};

use crate::sys::READ_WAIT;

pub struct TimedPipe {
    /// In a mutex only so that threads may share what holds the pipe.
    chunks: Mutex<Receiver<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl TimedPipe {
    pub fn new(mut pipe: PipeReader) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(8);
        std::thread::Builder::new().spawn(move || {
            let mut chunk = [0; 32 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { chunks: Mutex::new(chunks), current: Cursor::default() })
    }
}

impl Read for TimedPipe {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if let length @ 1.. = self.current.read(into)? {
            return Ok(length);
        }
        match self.chunks.get_mut().unwrap_or_else(PoisonError::into_inner).recv_timeout(READ_WAIT)
        {
            Ok(chunk) => self.current = Cursor::new(chunk),
            Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
            Err(RecvTimeoutError::Disconnected) => {}
        }
        self.current.read(into)
    }
}
