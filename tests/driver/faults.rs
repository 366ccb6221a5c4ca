//! Misbehaviour.
//!
//! A step is `load`, `platforms`, `devices`, `unload`, `context`, `build`, `run`, a query's code, or
//! `queries` for all of a device's. The kinds here act at any step; the others bend an answer.

use std::io::Write;
use std::time::Duration;

use crate::script::SCRIPT;
use crate::system;

pub const MARK: &str = "TEST_DRIVER_MARK";

pub struct Fault {
    step: String,
    pub kind: String,
    pub number: Option<i64>,
    only_beside_a_mark: bool,
}

impl Fault {
    pub fn new(step: &str, kind: &str, rest: &[&str]) -> Self {
        Self {
            step: step.to_lowercase(),
            kind: kind.into(),
            number: rest.first().and_then(|number| number.parse().ok()),
            only_beside_a_mark: rest.contains(&"beside"),
        }
    }

    pub fn error(&self) -> Option<i32> {
        self.number.filter(|_| self.kind == "error").map(|code| code as i32)
    }
}

/// Acts out this step's fault, and gives it back if the call lives on.
pub fn at(step: &str) -> Option<&'static Fault> {
    if SCRIPT.logs {
        let log =
            std::fs::File::options().create(true).append(true).open(system::own_path() + ".log");
        writeln!(log.unwrap(), "{} {step}", std::process::id()).unwrap();
    }
    let is_due = |fault: &&Fault| {
        fault.step == step && (!fault.only_beside_a_mark || std::env::var_os(MARK).is_some())
    };
    let fault = SCRIPT.faults.iter().find(is_due)?;
    if ["segfault", "abort", "exit", "hang", "orphan", "print"].contains(&&*fault.kind) {
        system::print_as_c_does(c"last words \x1b[31m");
    }
    match &*fault.kind {
        "segfault" => segfault(),
        "abort" => std::process::abort(),
        "exit" => std::process::exit(0),
        "hang" => system::hang(),
        "flood" => loop {
            let _ = std::io::stdout().write_all(&[b'x'; 1 << 16]);
        },
        "orphan" => {
            system::leave_a_child();
            segfault();
        }
        "sleep" => std::thread::sleep(Duration::from_millis(fault.number.unwrap() as u64)),
        _ => {}
    }
    Some(fault)
}

fn segfault() {
    // SAFETY: none; that is the point.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(0) };
}
