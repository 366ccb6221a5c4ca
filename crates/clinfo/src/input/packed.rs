//! Compresses a report's JSON into a block of text, and expands such a block again.
//!
//! A Markdown report ends with the report's JSON. When that would be too long for a comment on
//! GitHub, the JSON is replaced by this block:
//!
//! ```text
//! -----BEGIN CLPROBE REPORT-----
//! H4sIAAAAAAAC/...
//! -----END CLPROBE REPORT-----
//! ```
//!
//! The data is gzip in Base64, so `base64 -d | gunzip` opens it too.

use std::io::{Read, Write};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clprobe_model::limits::{MIB, UNPACKED_BYTES};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

/// The lines before and after the data.
pub const BEGIN: &str = "-----BEGIN CLPROBE REPORT-----";
const END: &str = "-----END CLPROBE REPORT-----";

/// 57 bytes make a line of 76 characters, which no mailer wraps.
const BYTES_PER_LINE: usize = 57;

/// Returns the whole block, from the opening line to the closing line.
pub fn pack(json: &str) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(json.as_bytes())?;
    let compressed = encoder.finish()?;
    let lines = compressed.chunks(BYTES_PER_LINE).map(|bytes| STANDARD.encode(bytes) + "\n");
    Ok(format!("{BEGIN}\n{}{END}", lines.collect::<String>()))
}

/// Returns the JSON in a block. `text` starts just after [`BEGIN`], and may continue past the end
/// of the block.
pub fn unpack(text: &str) -> Result<String> {
    // Base64 has no dash, so the first one starts the closing line.
    let (data, rest) = text.split_at(text.find('-').unwrap_or(text.len()));
    ensure!(rest.starts_with(END), "its compressed report is cut short");
    let damaged = "its compressed report is damaged";
    let compressed =
        STANDARD.decode(data.split_whitespace().collect::<String>()).context(damaged)?;
    let mut json = Vec::new();
    let decoder = GzDecoder::new(&compressed[..]);
    // A small block can expand enormously, so decompression stops one byte past the limit.
    decoder.take(UNPACKED_BYTES as u64 + 1).read_to_end(&mut json).context(damaged)?;
    ensure!(
        json.len() <= UNPACKED_BYTES,
        "its compressed report unpacks to more than the limit of {} MiB",
        UNPACKED_BYTES / MIB
    );
    String::from_utf8(json).context(damaged)
}
