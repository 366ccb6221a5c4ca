//! Reads the files that users give to clprobe: saved reports, other programs' output, and kernel
//! source.
//!
//! Every read has a size limit, and the path `-` stands for standard input.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clprobe_clinfo::input::{File, parse};
use clprobe_model::limits::{MIB, REPORT_FILE_BYTES};

/// The name by which messages refer to the file.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// Reads a file, or standard input for `-`, and fails if there are more than `limit` bytes.
///
/// The text is taken to be UTF-8 unless a byte order mark says that it is UTF-16. Invalid bytes are
/// replaced.
pub fn text(path: &Path, limit: usize) -> Result<String> {
    let too_large = || format!("it is larger than the limit of {} MiB", limit / MIB);
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        let file = std::fs::File::open(path)?;
        ensure!(file.metadata()?.len() <= limit as u64, too_large());
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, too_large());
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Reads a report from a file. A file may hold several outputs, and `part` picks one, counting from
/// 1. Without `part`, the parser picks the best output.
pub fn open(path: &Path, part: Option<NonZeroUsize>) -> Result<File> {
    text(path, REPORT_FILE_BYTES)
        .and_then(|text| parse(text, part))
        .with_context(|| format!("cannot read {}", name(path)))
}
