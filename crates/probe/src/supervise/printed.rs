//! What a worker's drivers print, within a limit.

use std::io::{self, PipeReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use clprobe_model::limits::OUTPUT_BYTES;

use super::Supervisor;

/// Something that escaped the worker's group may hold the pipe open for ever.
const END_WAIT: Duration = Duration::from_millis(100);

/// A slow terminal may take this long to show what is left in the pipe.
const ECHO_WAIT: Duration = Duration::from_millis(500);

/// glibc prints this in every process if `LD_PRELOAD` names a missing file, and goes on without it.
const STALE_PRELOAD: &str = "ERROR: ld.so: object ";

pub struct Printed {
    ends: Shared,
    /// Disconnected when the pipe ends.
    closed: Mutex<Receiver<()>>,
}

type Shared = Arc<Mutex<Ends>>;

struct Sink {
    ends: Shared,
    supervisor: Weak<Supervisor>,
    /// A character may span two reads.
    decoder: encoding_rs::Decoder,
}

/// The start, which names the driver, and the end, which has its last words.
#[derive(Default)]
struct Ends {
    bytes: Vec<u8>,
    cut: bool,
}

impl Printed {
    pub fn collect(mut pipe: PipeReader, supervisor: Weak<Supervisor>) -> io::Result<Self> {
        let (ends, (open, closed)) = (Shared::default(), mpsc::channel());
        let decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let mut sink = Sink { ends: ends.clone(), supervisor, decoder };
        std::thread::Builder::new().spawn(move || {
            let _open = open;
            io::copy(&mut pipe, &mut sink)
        })?;
        Ok(Self { ends, closed: Mutex::new(closed) })
    }

    /// Without this, we could exit before a dead worker's last words have been passed on.
    pub(crate) fn wait_for_last_words(&self) {
        let _ = self.closed.lock().map(|closed| closed.recv_timeout(ECHO_WAIT));
    }

    pub fn finish(&self) -> Option<String> {
        let _ = self.closed.lock().map(|closed| closed.recv_timeout(END_WAIT));
        let ends = self.ends.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = ends.bytes.clone();
        if ends.cut {
            bytes.splice(OUTPUT_BYTES / 2..OUTPUT_BYTES / 2, *b"\n[output left out]\n");
        }
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(STALE_PRELOAD));
        let text = String::from_iter(lines);
        (!text.trim().is_empty()).then(|| text.trim_end().into())
    }
}

impl Write for Sink {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        if let Some(supervisor) = self.supervisor.upgrade()
            && let Some(on_output) = &supervisor.options.on_output
        {
            let room = self.decoder.max_utf8_buffer_length(chunk.len());
            let mut text = String::with_capacity(room.unwrap_or_default());
            let _ = self.decoder.decode_to_string(chunk, &mut text, false);
            on_output(&text);
        }
        let mut ends = self.ends.lock().unwrap_or_else(PoisonError::into_inner);
        ends.bytes.extend_from_slice(chunk);
        if let Some(excess @ 1..) = ends.bytes.len().checked_sub(OUTPUT_BYTES) {
            ends.bytes.drain(OUTPUT_BYTES / 2..OUTPUT_BYTES / 2 + excess);
            ends.cut = true;
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
