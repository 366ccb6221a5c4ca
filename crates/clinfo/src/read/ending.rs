//! The lines with which clinfo, or AMD's program, gives up before its output is whole.

use clprobe_model::report::{Failure, Fault, ImportFormat, Stage};
use opencl_sys::{CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR};

pub enum Ending {
    /// Listing the platforms failed. Without a failure, there simply are none.
    NoPlatforms { format: ImportFormat, failure: Option<Failure> },
    /// The same for the devices of the platform that was named last.
    NoDevices(Option<Failure>),
    /// Any other call failed, at this stage on the way to a kernel.
    Error(Stage, Failure),
    /// The shell's word that the program was killed.
    Crash(Fault),
}

/// What shells print for a signal, and the signal's name.
const SIGNALS: [(&str, &str); 5] = [
    ("segmentation fault", "SIGSEGV"),
    ("aborted", "SIGABRT"),
    ("abort trap", "SIGABRT"),
    ("bus error", "SIGBUS"),
    ("illegal instruction", "SIGILL"),
];

/// The stages, by AMD's program's name for the call and by clinfo's.
const STAGES: [(Stage, [&str; 2]); 5] = [
    (Stage::Context, ["clCreateContext", "create context"]),
    (Stage::Program, ["clCreateProgram", "create program"]),
    (Stage::Build, ["clBuildProgram", "build program"]),
    (Stage::Kernel, ["clCreateKernel", "create kernel"]),
    (Stage::Inspect, ["clGetKernel", "get kernel"]),
];

pub fn stage_named_in(text: &str) -> Option<Stage> {
    let mut stages = STAGES.into_iter();
    stages.find(|(_, names)| names.iter().any(|name| text.contains(name))).map(|(stage, _)| stage)
}

impl Ending {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim_end();
        if line == "I: ICD loader reports no usable platforms" {
            return Some(Self::NoPlatforms { format: ImportFormat::ClinfoHuman, failure: None });
        }
        let Some((format, call, code)) = failed_call(line) else { return crash(line) };
        let unless = |harmless| code.filter(|&code| code != harmless).map(Failure::code);
        Some(if call == "clGetPlatformIDs" || call.ends_with("number of platforms") {
            Self::NoPlatforms { format, failure: unless(CL_PLATFORM_NOT_FOUND_KHR) }
        } else if call == "clGetDeviceIDs" || call.ends_with("number of devices") {
            Self::NoDevices(unless(CL_DEVICE_NOT_FOUND))
        } else {
            Self::Error(stage_named_in(call).unwrap_or(Stage::Reach), Failure::code(code?))
        })
    }
}

/// AMD's program prints "ERROR: clGetDeviceIDs(-1)", or an exception that names only the call.
/// clinfo prints "main:1234: number of devices : error -6", which in a row follows a label.
fn failed_call(line: &str) -> Option<(ImportFormat, &str, Option<i32>)> {
    if let Some(call) = line.strip_prefix("ERROR: ").or(line.strip_prefix("what():")) {
        let (call, code) = call.trim().split_once('(').unwrap_or((call.trim(), ""));
        let code = code.trim_end_matches(')').parse().ok();
        return call.starts_with("cl").then_some((ImportFormat::Amd, call, code));
    }
    let (call, code) = line.rsplit_once(" : error ")?;
    let code = code.trim_end_matches('>').parse().ok()?;
    let is_in_a_row = call.rfind('<').is_some_and(|at| at > 0) && !call.contains(": number of ");
    (!is_in_a_row).then_some((ImportFormat::ClinfoHuman, call, Some(code)))
}

/// bash starts its line with the signal, and zsh ends it with the command.
fn crash(line: &str) -> Option<Ending> {
    let starts_with =
        |words: &str| line.get(..words.len()).is_some_and(|it| it.eq_ignore_ascii_case(words));
    let is_zshs = |words: &str| line.ends_with("clinfo") && line.contains(words);
    let (_, signal) =
        SIGNALS.into_iter().find(|(words, _)| starts_with(words) || is_zshs(words))?;
    let fault = Fault { call: "clinfo".into(), signal: Some(signal.into()), ..Fault::default() };
    Some(Ending::Crash(fault))
}
