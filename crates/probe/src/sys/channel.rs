//! The private channel that carries requests and replies between the main process and a worker. It
//! is separate from standard output, where drivers print.

/// The longest that the main process's read from a worker blocks, before it fails with
/// `WouldBlock`.
pub(crate) const READ_WAIT: std::time::Duration = std::time::Duration::from_millis(25);

/// Either end of the channel.
pub struct Channel {
    pub reader: Box<dyn std::io::Read + Send + Sync>,
    pub writer: Box<dyn std::io::Write + Send + Sync>,
}
