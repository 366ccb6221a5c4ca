//! Recognises known error messages from drivers, compilers and the Linux kernel.
//!
//! OpenCL's error codes say little, so what a driver prints is often the best evidence of the
//! cause. A [`Message`] maps such text to a cause. The messages that belong to a single driver are
//! in `drivers.rs`. The functions at the end pick out the lines of a log that are worth keeping.

use super::causes::*;
use super::hardware::KERNEL_MODULES;
use super::{Code, ids};

/// A known message that points to a cause.
pub struct Message {
    /// The substrings that identify the message. The text must contain all of them.
    pub signs: &'static [&'static str],
    pub cause: &'static Code,
    /// What the message means. It defaults to the cause's help text.
    pub meaning: &'static str,
    /// What to do about it. It defaults to the cause's fix.
    pub fix: &'static str,
}

pub const fn message(signs: &'static [&'static str], cause: &'static Code) -> Message {
    Message { signs, cause, meaning: cause.help, fix: cause.fix }
}

impl Message {
    /// Replaces the cause's help text with a more specific explanation.
    pub const fn means(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }

    /// Replaces the cause's fix with more specific advice.
    pub(crate) const fn advises(self, fix: &'static str) -> Self {
        Self { fix, ..self }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.signs.iter().all(|sign| text.contains(sign))
    }
}

/// Messages that any driver may pass on, such as those of the dynamic linker and of LLVM.
pub const COMMON_MESSAGES: &[Message] = &[
    message(&["undefined symbol"], LIBRARY_MISMATCH),
    message(&["version `", "not found"], LIBRARY_MISMATCH),
    message(&["registered more than once"], LLVM_CLASH),
    message(&["unknown target CPU"], CPU_TOO_NEW),
    message(&["No space left on device"], FOLDER_UNUSABLE)
        .means("The disk that holds the driver's cache or its temporary files is full.")
        .advises("Free some space there, or point `TMPDIR` and `XDG_CACHE_HOME` at another disk."),
];

/// Compiler errors that come from a common mistake in the way a program builds its kernels.
pub const PROGRAM_MESSAGES: &[Message] = &[
    // After the comma in `0,039f`, the digits are read as an octal number.
    message(&["invalid digit", "in octal constant"], KERNEL_SOURCE)
        .means("The program has written a number with a decimal comma, as some locales do.")
        .advises("Start it with LC_NUMERIC=C, and with LC_ALL unset."),
];

/// Messages in the Linux kernel's log. Each is looked for within a single line.
pub const KERNEL_MESSAGES: &[Message] = &[
    message(&["fallen off the bus"], GPU_STOPPED),
    message(&["RmInitAdapter failed"], GPU_STOPPED),
    message(&["PCI rejects atomics"], NO_PCIE_ATOMICS),
    message(&["API mismatch"], ids::NVIDIA_VERSION_MISMATCH),
    message(&["Legacy drivers"], GPU_TOO_OLD),
    message(&["unsigned module"], MODULE_UNSIGNED),
    message(&["module with unavailable key"], MODULE_UNSIGNED),
    message(&["firmware", "failed"], FIRMWARE_MISSING),
    message(&["force_probe"], KERNEL_DRIVER_MISSING).means("The kernel is older than the GPU."),
];

/// Substrings of the names of libraries that any driver may look for, but works without.
pub const OPTIONAL_LIBRARIES: &[&str] =
    &["libGL", "libEGL", "libX11", "libva.", "libvulkan", "libcrypto", "libnuma", "libnss_"];

/// How C++, LLVM, the dynamic linker and the C library say that an allocation failed.
pub const OUT_OF_MEMORY: [&str; 4] =
    ["bad_alloc", "out of memory", "failed to map segment", "Cannot allocate memory"];

/// Lower-case substrings that mark a line of a log as a possible error.
const ERROR_WORDS: [&str; 21] = [
    "abort",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "denied",
    "error",
    "fail",
    "fatal",
    "invalid",
    "mismatch",
    "missing",
    "no such",
    "not ",
    "panicked",
    "unable",
    "undefined",
    "unknown",
    "unrecognized",
    "unsupported",
    "warning",
];
/// How Rust, C++ and C say that they are about to end the process.
const ABORT_MESSAGES: [&str; 5] =
    [" panicked at ", "terminate called", "what():", "Assertion `", "Abort was called"];
/// Substrings that mark a line as harmless. Healthy drivers print such lines: Mesa about its
/// optional settings files, and Intel's driver about old kernels.
const HARMLESS: [&str; 2] = ["drirc", "INFO: "];

/// Whether a line of a log looks like an error or a warning. Logs are long, so only such lines are
/// kept.
pub fn is_error_or_warning(line: &str) -> bool {
    let lower = line.to_lowercase();
    ERROR_WORDS.iter().any(|word| lower.contains(word))
        && !HARMLESS.iter().any(|words| line.contains(words))
}

/// Whether a line announces that the process is about to abort, as a panic or a failed assertion
/// does.
pub fn is_abort_message(line: &str) -> bool {
    ABORT_MESSAGES.iter().any(|words| line.contains(words))
}

/// Whether a line of pasted text looks like a program's error message, as opposed to the words of
/// the person who pasted it.
///
/// Programs put their name or the severity before a colon, as in `dlerror:` or `fatal error:`.
pub fn is_diagnostic(line: &str) -> bool {
    let has_source = line.split_once(": ").is_some_and(|(source, _)| {
        let source = source.trim().to_lowercase();
        let is_severity = ["error", "warning"].iter().any(|word| source.ends_with(word));
        !source.contains(' ') || (is_severity && source.split(' ').count() <= 3)
    });
    let of_drivers = super::DRIVERS.iter().flat_map(|driver| driver.messages);
    let is_known = of_drivers.chain(COMMON_MESSAGES).any(|message| message.is_in(line));
    is_known || is_abort_message(line) || (has_source && is_error_or_warning(line))
}

/// Whether a line of the kernel's log says that a module was refused for its signature. Such a line
/// names no GPU.
pub fn is_module_signature_error(line: &str) -> bool {
    KERNEL_MESSAGES.iter().any(|message| message.cause == MODULE_UNSIGNED && message.is_in(line))
}

/// Whether a line of the kernel's log reports a problem with a GPU, or with loading its module.
pub fn is_gpu_problem_line(line: &str) -> bool {
    let is_about_gpu =
        KERNEL_MODULES.iter().any(|&(maker, _)| super::hardware::is_log_line_from(maker, line));
    let is_known = KERNEL_MESSAGES.iter().any(|message| message.is_in(line));
    is_module_signature_error(line) || (is_about_gpu && (is_known || is_error_or_warning(line)))
}
