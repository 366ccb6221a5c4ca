//! The private channel between the main process and a worker.

/// The longest that a read from a worker waits, before it fails with `WouldBlock`.
pub(crate) const READ_WAIT: std::time::Duration = std::time::Duration::from_millis(25);

/// Our end of a worker's private channel, or the worker's.
pub struct Channel {
    pub reader: Box<dyn std::io::Read + Send + Sync>,
    pub writer: Box<dyn std::io::Write + Send + Sync>,
}
