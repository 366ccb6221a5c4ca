//! Collects what a worker process and its drivers print.
//!
//! The worker's standard output and standard error share one pipe. A thread reads that pipe all the
//! time, so that a driver never blocks on it. Only the start and the end of long output are kept.

use std::io::{self, PipeReader, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use clprobe_model::limits::OUTPUT_BYTES;

use super::Supervisor;

/// How long to wait for the pipe to close. A process that escaped the worker's process group may
/// hold the pipe open for ever.
const END_WAIT: Duration = Duration::from_millis(100);

/// How long to wait for the output to be echoed. A slow terminal may take this long to show what is
/// left in the pipe.
const ECHO_WAIT: Duration = Duration::from_millis(500);

/// glibc prints a line with this prefix in every process if `LD_PRELOAD` names a missing file, and
/// goes on without the file. The line is no driver's, so it is dropped.
const STALE_PRELOAD: &str = "ERROR: ld.so: object ";

/// A handle on the output that the reading thread collects.
pub struct CapturedOutput {
    kept: SharedOutput,
    /// Nothing is sent on this channel. It disconnects when the pipe closes.
    closed: Mutex<Receiver<()>>,
}

type SharedOutput = Arc<Mutex<KeptOutput>>;

/// Where the reading thread writes. It keeps the output, and echoes it to `on_output` if that is
/// set.
struct Sink {
    kept: SharedOutput,
    supervisor: Weak<Supervisor>,
    /// Keeps its state between reads, since a character may span two.
    decoder: encoding_rs::Decoder,
}

/// The start of the output, which names the driver, and the end, which has the last messages before
/// a crash.
#[derive(Default)]
struct KeptOutput {
    bytes: Vec<u8>,
    /// Whether bytes were dropped from the middle.
    was_cut: bool,
}

impl CapturedOutput {
    /// Starts the thread that reads `pipe`.
    pub fn collect(mut pipe: PipeReader, supervisor: Weak<Supervisor>) -> io::Result<Self> {
        let kept = SharedOutput::default();
        let (open, closed) = mpsc::channel();
        let decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let mut sink = Sink { kept: kept.clone(), supervisor, decoder };
        std::thread::Builder::new().spawn(move || {
            let _open = open;
            io::copy(&mut pipe, &mut sink)
        })?;
        Ok(Self { kept, closed: Mutex::new(closed) })
    }

    /// Waits for the pipe to close. Without this, we could exit before a dead worker's last output
    /// has been passed to `on_output`.
    pub(crate) fn wait_for_echo(&self) {
        let _ = self.closed.lock().map(|closed| closed.recv_timeout(ECHO_WAIT));
    }

    /// Waits briefly for the pipe to close, and returns the output. Returns `None` if that is
    /// blank.
    pub fn finish(&self) -> Option<String> {
        let _ = self.closed.lock().map(|closed| closed.recv_timeout(END_WAIT));
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = kept.bytes.clone();
        if kept.was_cut {
            bytes.splice(OUTPUT_BYTES / 2..OUTPUT_BYTES / 2, *b"\n[output left out]\n");
        }
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(STALE_PRELOAD));
        let text: String = lines.collect();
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
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.bytes.extend_from_slice(chunk);
        if let Some(excess @ 1..) = kept.bytes.len().checked_sub(OUTPUT_BYTES) {
            kept.bytes.drain(OUTPUT_BYTES / 2..OUTPUT_BYTES / 2 + excess);
            kept.was_cut = true;
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
