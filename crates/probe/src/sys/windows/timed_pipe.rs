//! A pipe whose reads time out, as a socket's can. Windows's anonymous pipes have no timeout, so a
//! thread does the blocking reads and passes the data on.

use std::io::{self, Cursor, ErrorKind, PipeReader, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};

use crate::sys::READ_WAIT;

/// A read fails with `WouldBlock` if no data arrives within `READ_WAIT`.
pub struct TimedPipe {
    /// The mutex is there only to make this type `Sync`.
    chunks: Mutex<Receiver<Vec<u8>>>,
    /// The chunk that is being read.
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
