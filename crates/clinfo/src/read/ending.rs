//! Recognises the lines that show that clinfo, or AMD's program, stopped before its output was
//! complete.
//!
//! ```text
//! main:1234: number of devices : error -6        clinfo
//! ERROR: clGetDeviceIDs(-1)                      AMD's program
//! Segmentation fault (core dumped)               the shell
//! ```
//!
//! `Sections::record_failure` puts the failure into the report.

use clprobe_model::report::{Failure, Fault, ImportFormat, Stage};
use opencl_sys::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};

/// Why a run stopped early.
pub enum Ending {
    /// The program got no platforms. `failure` is `None` if there simply are none, or if the line
    /// gives no error code. This line may be the whole output, so `format` says which program
    /// printed it.
    NoPlatforms { format: ImportFormat, failure: Option<Failure> },
    /// The program got no devices for the platform that it named last. `None` means the same as in
    /// `NoPlatforms`.
    NoDevices(Option<Failure>),
    /// Any other call failed, at this stage on the way from a device to a compiled kernel.
    Error(Stage, Failure),
    /// The shell reported that a signal killed the program.
    Crash(Fault),
}

/// What shells print for a signal, in lower case, and the signal's name.
const SIGNALS: [(&str, &str); 5] = [
    ("segmentation fault", "SIGSEGV"),
    ("aborted", "SIGABRT"),
    ("abort trap", "SIGABRT"),
    ("bus error", "SIGBUS"),
    ("illegal instruction", "SIGILL"),
];

/// The stages of building a kernel. Each has the words for it in the errors of AMD's program, and
/// then in the errors of clinfo.
const STAGES: [(Stage, [&str; 2]); 5] = [
    (Stage::Context, ["clCreateContext", "create context"]),
    (Stage::Program, ["clCreateProgram", "create program"]),
    (Stage::Build, ["clBuildProgram", "build program"]),
    (Stage::Kernel, ["clCreateKernel", "create kernel"]),
    (Stage::Inspect, ["clGetKernel", "get kernel"]),
];

/// The stage of building a kernel that an error message mentions, if any.
pub fn stage_named_in(text: &str) -> Option<Stage> {
    let mut stages = STAGES.into_iter();
    stages.find(|(_, names)| names.iter().any(|name| text.contains(name))).map(|(stage, _)| stage)
}

impl Ending {
    /// Returns `None` if the line does not say that the program stopped.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim_end();
        if line == "I: ICD loader reports no usable platforms" {
            return Some(Self::NoPlatforms { format: ImportFormat::ClinfoHuman, failure: None });
        }
        let Some((format, call, code)) = parse_failed_call(line) else { return parse_crash(line) };
        // OpenCL reports an empty list with a "not found" error code, which is no real failure.
        let failure_unless = |harmless| code.filter(|&code| code != harmless).map(Failure::code);
        Some(if call == "clGetPlatformIDs" || call.ends_with("number of platforms") {
            Self::NoPlatforms { format, failure: failure_unless(CL_PLATFORM_NOT_FOUND_KHR) }
        } else if call == "clGetDeviceIDs" || call.ends_with("number of devices") {
            Self::NoDevices(failure_unless(CL_DEVICE_NOT_FOUND))
        } else {
            Self::Error(stage_named_in(call).unwrap_or(Stage::Reach), Failure::code(code?))
        })
    }
}

/// Parses a fatal error. Returns which program printed it, the words for the call that failed, and
/// OpenCL's error code if the line has one.
///
/// AMD's program prints `ERROR: clGetDeviceIDs(-1)`, or dies of a C++ exception whose `what():`
/// line names only the call. clinfo prints `main:1234: number of devices : error -6`.
fn parse_failed_call(line: &str) -> Option<(ImportFormat, &str, Option<i32>)> {
    if let Some(call) = line.strip_prefix("ERROR: ").or(line.strip_prefix("what():")) {
        let (call, code) = call.trim().split_once('(').unwrap_or((call.trim(), ""));
        let code = code.trim_end_matches(')').parse().ok();
        return call.starts_with("cl").then_some((ImportFormat::Amd, call, code));
    }
    let (call, code) = line.rsplit_once(" : error ")?;
    let code = code.trim_end_matches('>').parse().ok()?;
    // clinfo prints an error of the same form, in angle brackets after a label, when a single query
    // fails. It carries on after such an error, unless it was counting platforms or devices.
    let is_in_a_row = call.rfind('<').is_some_and(|at| at > 0) && !call.contains(": number of ");
    (!is_in_a_row).then_some((ImportFormat::ClinfoHuman, call, Some(code)))
}

/// Parses a shell's message that the program was killed. bash starts its line with the words for
/// the signal. zsh has them in the middle, and ends the line with the command.
fn parse_crash(line: &str) -> Option<Ending> {
    let starts_with = |words: &str| {
        line.get(..words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words))
    };
    let is_zsh_message = |words: &str| line.ends_with("clinfo") && line.contains(words);
    let (_, signal) =
        SIGNALS.into_iter().find(|(words, _)| starts_with(words) || is_zsh_message(words))?;
    let fault = Fault { call: "clinfo".into(), signal: Some(signal.into()), ..Fault::default() };
    Some(Ending::Crash(fault))
}
