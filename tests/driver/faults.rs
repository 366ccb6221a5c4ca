//! Acts out the `fault` lines of the script, which make the test driver misbehave.
//!
//! ```text
//! fault STEP KIND [NUMBER] [CONDITION...]
//! ```
//!
//! For example, `fault devices error -1 if=ACME_MODE` makes `clGetDeviceIDs` return the error -1
//! when the environment variable `ACME_MODE` is set. At each step only the first line whose
//! conditions hold takes effect.
//!
//! A line with an unknown kind or condition, or with a kind that its step does not support, panics.
//! Otherwise a misspelt fault would do nothing, and its test could pass without testing anything.
//!
//! # Steps
//!
//! | Step | When the driver reaches it |
//! |---|---|
//! | `load` | The library is loaded |
//! | `unload` | The C library runs its `atexit` handlers |
//! | `platforms` | `clGetPlatformIDs`, or its ICD equivalent |
//! | `devices` | `clGetDeviceIDs` |
//! | A code, such as `0x0903` | That query of a platform or a device. Write at least four digits |
//! | `queries` | Any query of a device, just before the step for its code |
//! | `context` | `clCreateContext` or `clCreateContextFromType` |
//! | `build` | `clBuildProgram` |
//! | `log` | `clGetProgramBuildInfo`, which returns the build log |
//! | `check_NAME` | `clCreateKernel` for that check of `clprobe test --full` |
//! | `run` | `clEnqueueNDRangeKernel`, which launches a kernel |
//! | `finish` | `clFinish` |
//!
//! # Kinds that work at any step
//!
//! The first six begin by printing "last words" and a terminal escape sequence to standard output.
//!
//! | Kind | What the driver does |
//! |---|---|
//! | `print` | Nothing more |
//! | `segfault` | Writes to an invalid address |
//! | `abort` | Aborts |
//! | `exit` | Exits with code 0 |
//! | `hang` | Sleeps for ever. On Unix it also ignores `SIGTERM` |
//! | `orphan` | Starts a child process that keeps the pipes open, and then segfaults |
//! | `exit-1` | Exits with code 1 |
//! | `flood` | Writes to standard output for ever |
//! | `sleep MS` | Sleeps for that many milliseconds |
//! | `thread MS` | Starts a thread that segfaults after that many milliseconds |
//! | `echo if=NAME` | Prints an error that quotes the variable's value, and aborts |
//! | `trace if=NAME` | Creates or empties the file that the variable names, and aborts if it cannot |
//! | `fork` | Forks, and returns in both processes (Unix) |
//! | `nonblocking` | Makes the file descriptors below 64 non-blocking (Unix) |
//! | `bad-reply` | Sends clprobe a reply of the wrong type, as if from the worker (Unix) |
//! | `worker-panic` | Sends clprobe the message of a worker that has panicked (Unix) |
//! | `delay-load` | Raises the exception for a delay-loaded DLL that is missing (Windows) |
//!
//! # Kinds that change a call's result
//!
//! | Kind | Steps | Result |
//! |---|---|---|
//! | `error CODE` | `platforms`, `devices`, `context`, `build`, `run`, `finish` | The call returns that OpenCL error |
//! | `one-less` | `platforms`, `devices` | The list lacks its last item |
//! | `absurd` | `platforms`, `devices`, `log` | The call claims an enormous count or size |
//! | `nothing` | `run` | The call succeeds, but the kernel computes nothing |
//! | `terabyte` | A code | The query claims that its answer has a terabyte |
//! | `unwritten` | A code | The query reports the right size, but leaves the buffer untouched |
//! | `overrun [BYTES]` | A code | The query writes that many bytes (8 by default) past the buffer |
//! | `unterminated`, `torn` | A code | The answer lacks its last byte |
//! | `bad-pointer` | A code | The answer is an invalid pointer |
//!
//! `error` does not work on a query. To make a query fail, use an answer line such as `0x102B !-5`.
//!
//! # Conditions
//!
//! A fault happens only if all its conditions hold. They are tested from left to right, until one
//! fails. Those that span processes keep their state in files beside the library, which all of that
//! library's faults share.
//!
//! | Condition | It holds if |
//! |---|---|
//! | `if=NAME` | The environment variable is set |
//! | `unless=NAME` | The environment variable is not set |
//! | `beside` | A driver whose script says `mark` has been loaded into this process |
//! | `once` | This is the first time, in any process |
//! | `every=N` | This is the first time, or a multiple of N times after it, over all processes |
//! | `wedges` | Always. It also leaves the device *wedged* (stuck), for this and all later processes |
//! | `wedged` | A fault with `wedges` has happened |
//! | `held` | Another process tested `held` first, and was still running when this one first tested it |
//! | `limited` | The process has a limit on its address space (Linux) |
//! | `source=WORD` | The source of the latest program contains this word |

use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use crate::script::SCRIPT;
use crate::system;

/// The environment variable that the script line `mark` sets, and that the condition `beside`
/// tests.
pub const MARK: &str = "TEST_DRIVER_MARK";

/// A file lock that imitates a device which serves one process at a time. It is `None` if another
/// process had the lock first. A process keeps the lock until it ends.
static DEVICE_LOCK: LazyLock<Option<File>> = LazyLock::new(|| {
    let file = File::create(system::own_file(".lock")).ok()?;
    file.try_lock().is_ok().then_some(file)
});

/// One `fault` line of the script.
pub struct Fault {
    step: String,
    pub kind: String,
    /// The word after the kind, if that is a number. Its meaning depends on the kind.
    pub number: Option<i64>,
    conditions: Vec<String>,
}

impl Fault {
    pub fn new(step: &str, kind: &str, rest: &[&str]) -> Self {
        assert!(supports(step, kind), "the step {step} has no fault {kind}");
        let number = rest.first().and_then(|number| number.parse().ok());
        let conditions = rest.iter().skip(usize::from(number.is_some()));
        Self {
            step: step.to_lowercase(),
            kind: kind.into(),
            number,
            conditions: conditions.map(|&word| word.into()).collect(),
        }
    }

    /// Tests the conditions. `once`, `every`, `wedges` and `held` change their state when they are
    /// tested, so call this only once each time that the step is reached.
    fn conditions_hold(&self) -> bool {
        let is_set = |name: &str| std::env::var_os(name).is_some();
        self.conditions.iter().all(|word| match word.split_once('=').unwrap_or((word, "")) {
            ("beside", _) => is_set(MARK),
            ("once", _) => File::create_new(system::own_file(".happened")).is_ok(),
            ("wedges", _) => File::create(system::own_file(".wedged")).is_ok(),
            ("wedged", _) => File::open(system::own_file(".wedged")).is_ok(),
            ("held", _) => DEVICE_LOCK.is_none(),
            ("every", period) => count_occurrence().is_multiple_of(period.parse().unwrap()),
            ("limited", _) => {
                let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
                !limits.lines().any(|line| line.starts_with("Max address space         unlimited"))
            }
            ("source", word) => crate::compute::source_contains(word),
            ("if", name) => is_set(name),
            ("unless", name) => !is_set(name),
            _ => panic!("unknown condition {word}"),
        })
    }

    /// The value of the variable that the first condition names. That condition must be `if=NAME`.
    fn variable_value(&self) -> String {
        std::env::var(self.conditions[0].trim_start_matches("if=")).unwrap()
    }

    /// The OpenCL error that the call must return, if the kind is `error`.
    pub fn error(&self) -> Option<i32> {
        self.number.filter(|_| self.kind == "error").map(|code| code as i32)
    }
}

/// Whether the tables above allow this kind at this step.
fn supports(step: &str, kind: &str) -> bool {
    match kind {
        "print" | "segfault" | "abort" | "exit" | "hang" | "orphan" | "exit-1" | "flood"
        | "sleep" | "thread" | "echo" | "trace" | "fork" | "nonblocking" | "bad-reply"
        | "worker-panic" | "delay-load" => true,
        "error" => ["platforms", "devices", "context", "build", "run", "finish"].contains(&step),
        "one-less" => ["platforms", "devices"].contains(&step),
        "absurd" => ["platforms", "devices", "log"].contains(&step),
        "nothing" => step == "run",
        "terabyte" | "unwritten" | "overrun" | "unterminated" | "torn" | "bad-pointer" => {
            step.starts_with("0x")
        }
        _ => false,
    }
}

/// Logs the step if the script says `log`, and acts out the first of the step's faults whose
/// conditions hold.
///
/// Returns that fault, unless it has ended or hung the process. The caller implements the kinds
/// that change the call's result.
pub fn reach_step(step: &str) -> Option<&'static Fault> {
    if SCRIPT.logs {
        let log = File::options().create(true).append(true).open(system::own_file(".log"));
        writeln!(log.unwrap(), "{} {step}", std::process::id()).unwrap();
    }
    let fault = SCRIPT.faults.iter().find(|fault| fault.step == step && fault.conditions_hold())?;
    if ["segfault", "abort", "exit", "hang", "orphan", "print"].contains(&&*fault.kind) {
        system::print_as_c_does(c"last words \x1b[31m");
    }
    match &*fault.kind {
        "segfault" => segfault(),
        #[cfg(windows)]
        "delay-load" => system::miss_delay_loaded_dll(),
        "abort" => std::process::abort(),
        "exit" => std::process::exit(0),
        "exit-1" => std::process::exit(1),
        "hang" => system::hang(),
        "flood" => loop {
            let _ = std::io::stdout().write_all(&[b'x'; 1 << 16]);
        },
        "orphan" => {
            system::leave_a_child();
            segfault();
        }
        "thread" => drop(std::thread::spawn(|| {
            std::thread::sleep(Duration::from_millis(fault.number.unwrap() as u64));
            segfault();
        })),
        "echo" => {
            eprintln!("error: bad option {}", fault.variable_value());
            std::process::abort()
        }
        // A real driver opens its trace file like this: it empties the file, or gives up.
        "trace" => drop(File::create(fault.variable_value()).unwrap()),
        "fork" => system::return_in_two_processes(),
        "bad-reply" => {
            system::write_to_sockets(b"\x1Eclprobe\x1E{\"Reply\":\"of another type\"}\n")
        }
        "worker-panic" => system::write_to_sockets(b"\x1Eclprobe\x1E{\"Bug\":\"a panic\"}\n"),
        "nonblocking" => system::make_descriptors_nonblocking(),
        "sleep" => std::thread::sleep(Duration::from_millis(fault.number.unwrap() as u64)),
        _ => {}
    }
    Some(fault)
}

/// Counts one more test of the condition `every`, and returns the number of earlier tests in all
/// processes. The count is the length of a file.
fn count_occurrence() -> u64 {
    let mut file =
        File::options().create(true).append(true).open(system::own_file(".times")).unwrap();
    file.write_all(b".").unwrap();
    file.metadata().unwrap().len() - 1
}

fn segfault() {
    // SAFETY: none; that is the point.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) };
}
