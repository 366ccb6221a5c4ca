//! A buffer for a driver to write an answer into, which detects a write past its end.
//!
//! Such a write would otherwise damage the heap, and crash a later, innocent query. So the buffer
//! is followed by padding that is filled with a known byte, the canary, which is checked
//! afterwards.

use std::ffi::c_void;

use clprobe_model::report::Failure;

const PADDING: usize = 16 << 10;
const CANARY: u8 = 0xA5;
static INTACT: [u8; PADDING] = [CANARY; PADDING];

/// The buffer starts zeroed, so an answer that the driver never wrote reads as zero.
pub struct Buffer {
    bytes: Vec<u8>,
    /// The offset in `bytes` at which the aligned buffer starts.
    start: usize,
    /// The size that is offered to the driver, without the padding.
    size: usize,
}

impl Buffer {
    pub fn new(size: usize) -> Self {
        const ALIGNMENT: usize = 16;
        let mut bytes = vec![0; ALIGNMENT + size + PADDING];
        let start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        bytes[start + size..].fill(CANARY);
        Self { bytes, start, size }
    }

    pub fn pointer(&mut self) -> *mut c_void {
        self.bytes[self.start..].as_mut_ptr().cast()
    }

    /// Returns the buffer's bytes, or a failure if the driver wrote into the padding. Aborts the
    /// process if the write reached the end of the padding.
    pub fn contents(&self) -> Result<&[u8], Failure> {
        let (contents, padding) = self.bytes[self.start..].split_at(self.size);
        if padding[..PADDING] == INTACT {
            return Ok(contents);
        }
        if padding[PADDING - 1] != CANARY {
            // The heap is damaged. Dying now puts the blame on this call, not on a later one.
            eprintln!("the driver wrote more than {PADDING} bytes past its buffer");
            std::process::abort();
        }
        Err(Failure::malformed("the driver wrote past its buffer").with_bytes(contents))
    }
}
