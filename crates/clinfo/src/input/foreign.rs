//! Writes the error message for a file that holds neither a report nor clinfo's output.
//!
//! People who are asked for a report often send something else, such as the output of `nvidia-smi`.
//! The message names what the file seems to be, and says what to ask for instead.

use anyhow::{Error, anyhow};

use super::stream::Stream;

/// What people paste in place of a report. Each entry has a description, and phrases of which any
/// one identifies it. The first entry that matches is used.
#[rustfmt::skip]
const KNOWN_TEXTS: [(&str, &[&str]); 14] = [
    ("a clprobe report without the folded block that ends it", &["## OpenCL report", "The whole report, for"]),
    ("the output of `clprobe diff`", &["1,\n  \"changes\": [", "## OpenCL differences", "(the baseline):", "\n~ device "]),
    ("the text that `clprobe doctor` prints for people", &["Registered drivers", "GPUs on the PCI bus", "No problem found"]),
    ("the tables that clprobe prints for people", &["== Platform ", "━━ Platform ", "== Device ", "━━ Device ", "P:D  Device", "P:D Device"]),
    ("the table that `clprobe compare` or `clprobe --brief` prints", &["\n  P:D  ", "## OpenCL devices side by side"]),
    ("the output of `clprobe test`", &["device passed.", "devices passed.", "1,\n  \"devices\": ["]),
    ("the output of `clprobe lint`", &["OpenCL API specification, ", "No violation found in ", "1,\n  \"violations\": ["]),
    ("the output of hashcat", &["hashcat (v", "Backend Device ID #", "OpenCL Platform ID #", "* Device #"]),
    ("the log of darktable", &["[opencl_init]", "[dt_opencl_device_init]"]),
    ("the output of rocminfo", &["HSA System Attributes", "HSA Agents", "ROCk module"]),
    ("the output of nvidia-smi", &["NVIDIA-SMI"]),
    ("the output of vulkaninfo", &["VULKANINFO"]),
    ("a shell's message that clinfo is not installed", &["clinfo: command not found", "clinfo: not found", "command not found: clinfo", "'clinfo' not found", "'clinfo' is not recognized"]),
    ("a message that clinfo could not start, for lack of an OpenCL loader", &["error while loading shared libraries: libOpenCL"]),
];

const ADVICE: &str = "ask for the output of `clprobe report`";

/// The error for a file in which no output was found. `json_error` is the first syntax error in the
/// file's JSON, if any. It is used when the file is nothing that we recognise.
pub fn explain_unreadable(streams: &[Stream], json_error: Option<Error>) -> Error {
    let is_in_file = |phrase: &&str| streams.iter().any(|stream| stream.text().contains(phrase));
    if let Some((what, _)) = KNOWN_TEXTS.iter().find(|(_, phrases)| phrases.iter().any(is_in_file))
    {
        return anyhow!("it is {what}; {ADVICE}");
    }
    if streams.iter().any(|stream| stream.text().lines().any(is_clprobe_heading)) {
        return anyhow!("it is text that clprobe prints for people; {ADVICE}");
    }
    json_error.unwrap_or_else(|| {
        anyhow!("it is neither a clprobe report nor the output of clinfo; {ADVICE}")
    })
}

/// Whether the line is the heading of clprobe's text for people, such as "clprobe 0.1.0 on tower
/// (Debian 12, x86_64)".
fn is_clprobe_heading(line: &str) -> bool {
    let Some((_, rest)) = line.split_once("clprobe ") else { return false };
    rest.starts_with(|c: char| c.is_ascii_digit()) && rest.split(' ').nth(1) == Some("on")
}
