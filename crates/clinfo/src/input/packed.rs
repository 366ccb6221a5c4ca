//! A report's JSON compressed into lines of text, for a Markdown report that would not fit a
//! comment otherwise. It is gzip in Base64, so that `base64 -d | gunzip` opens it too.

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

pub fn pack(json: &str) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(json.as_bytes())?;
    let compressed = encoder.finish()?;
    let lines = compressed.chunks(BYTES_PER_LINE).map(|bytes| STANDARD.encode(bytes) + "\n");
    Ok(format!("{BEGIN}\n{}{END}", lines.collect::<String>()))
}

/// `text` starts just after [`BEGIN`], and may run on past the end of the block.
pub fn unpack(text: &str) -> Result<String> {
    // Base64 has no dash, so the first one starts the closing line.
    let (data, rest) = text.split_at(text.find('-').unwrap_or(text.len()));
    ensure!(rest.starts_with(END), "its compressed report is cut short");
    let damaged = "its compressed report is damaged";
    let compressed =
        STANDARD.decode(data.split_whitespace().collect::<String>()).context(damaged)?;
    let mut json = Vec::new();
    let decoder = GzDecoder::new(&compressed[..]);
    decoder.take(UNPACKED_BYTES as u64 + 1).read_to_end(&mut json).context(damaged)?;
    ensure!(
        json.len() <= UNPACKED_BYTES,
        "its compressed report unpacks to more than the limit of {} MiB",
        UNPACKED_BYTES / MIB
    );
    String::from_utf8(json).context(damaged)
}
