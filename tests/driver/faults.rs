//! Misbehaviour.
//!
//! A step is `load`, `platforms`, `devices`, `unload`, `context`, `build`, `run`, `finish`, a query's code,
//! or `queries` for all of a device's. The kinds here act at any step; the others bend an answer.
//!
//! Words after the kind make a fault depend on something:
//!
//! ```text
//! beside      another driver in the process has said "mark"
//! once        it has not yet happened in any process
//! wedges      always, and it leaves the device wedged for all later processes
//! wedged      the device is wedged
//! held        another process has the driver loaded
//! every=N     this is the first time, or every Nth after it, over all processes
//! limited     the address space is limited
//! source=WORD the source that is being built contains this word
//! if=NAME     this variable is set; "unless=NAME" is the opposite
//! ```

use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use crate::script::SCRIPT;
use crate::system;

pub const MARK: &str = "TEST_DRIVER_MARK";

/// The lock on a device that serves one process at a time, if this process got it.
static HOLD: LazyLock<Option<File>> = LazyLock::new(|| {
    let file = File::create(system::own_file(".lock")).ok()?;
    file.try_lock().is_ok().then_some(file)
});

pub struct Fault {
    step: String,
    pub kind: String,
    pub number: Option<i64>,
    conditions: Vec<String>,
}

impl Fault {
    pub fn new(step: &str, kind: &str, rest: &[&str]) -> Self {
        Self {
            step: step.to_lowercase(),
            kind: kind.into(),
            number: rest.first().and_then(|number| number.parse().ok()),
            conditions: rest.iter().map(|&word| word.into()).collect(),
        }
    }

    fn is_due(&self) -> bool {
        let is_set = |name: &str| std::env::var_os(name).is_some();
        self.conditions.iter().all(|word| match word.split_once('=').unwrap_or((word, "")) {
            ("beside", _) => is_set(MARK),
            ("once", _) => File::create_new(system::own_file(".happened")).is_ok(),
            ("wedges", _) => File::create(system::own_file(".wedged")).is_ok(),
            ("wedged", _) => File::open(system::own_file(".wedged")).is_ok(),
            ("held", _) => HOLD.is_none(),
            ("every", period) => earlier_times().is_multiple_of(period.parse().unwrap()),
            ("limited", _) => {
                let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
                !limits.lines().any(|line| line.starts_with("Max address space         unlimited"))
            }
            ("source", word) => crate::compute::source_contains(word),
            ("if", name) => is_set(name),
            ("unless", name) => !is_set(name),
            _ => true,
        })
    }

    /// The value of the variable that it depends on.
    fn value(&self) -> String {
        std::env::var(self.conditions[0].trim_start_matches("if=")).unwrap()
    }

    pub fn error(&self) -> Option<i32> {
        self.number.filter(|_| self.kind == "error").map(|code| code as i32)
    }
}

/// Acts out this step's fault, and gives it back if the call lives on.
pub fn at(step: &str) -> Option<&'static Fault> {
    if SCRIPT.logs {
        let log = File::options().create(true).append(true).open(system::own_file(".log"));
        writeln!(log.unwrap(), "{} {step}", std::process::id()).unwrap();
    }
    let fault = SCRIPT.faults.iter().find(|fault| fault.step == step && fault.is_due())?;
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
            eprintln!("error: bad option {}", fault.value());
            std::process::abort()
        }
        // As a driver opens its trace: it empties the file, and gives up if it cannot.
        "trace" => drop(File::create(fault.value()).unwrap()),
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

fn earlier_times() -> u64 {
    let mut file =
        File::options().create(true).append(true).open(system::own_file(".times")).unwrap();
    file.write_all(b".").unwrap();
    file.metadata().unwrap().len() - 1
}

fn segfault() {
    // SAFETY: none; that is the point.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) };
}
