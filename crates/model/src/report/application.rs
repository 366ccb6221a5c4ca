//! The record of a program that `doctor` observed, and of the devices that the program can get.
//!
//! A program may get different devices from clprobe. It may bring its own *loader* (the OpenCL
//! library that finds drivers), or run with other environment variables, limits or permissions.
//! [`Application`] records those circumstances, and [`View`] records their effect.
//!
//! A command may start several processes. The *examined process* is the one whose use of OpenCL the
//! record describes, which need not be the process that the command started first.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Calls, Change, DeviceSummary, Outcome, OwnLibrary, Resource, Sandbox, UnknownKeys,
    UnusableFolder, is_default,
};

/// The program that was observed with `-- COMMAND` or `--pid`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Application {
    /// The program's file name. Its arguments are never recorded.
    pub program: String,
    /// The file name of the process that was examined, if the program started it as a separate
    /// process.
    pub process: Option<String>,
    /// The OpenCL library that the program loaded, or null.
    #[serialize_always]
    #[schemars(extend("type" = ["null", "string"]))]
    pub loader: Option<String>,
    /// True if the program was not seen to load `loader`, which is then the library that the system
    /// would give it.
    #[serde(skip_serializing_if = "is_default")]
    pub loader_is_inferred: bool,
    /// The drivers that the program loaded or failed to load.
    pub drivers: Vec<DriverLoad>,
    /// The program's exit code. Null if it was still running, or if a signal ended it.
    #[serialize_always]
    #[schemars(extend("type" = ["null", "integer"]))]
    pub exit_code: Option<i64>,
    /// The signal or the Windows exception that ended the program.
    pub signal: Option<String>,
    /// The exit status of the examined process, as a shell gives it. Present only if that process
    /// failed while the program as a whole exited with 0.
    pub process_exit_code: Option<i64>,
    /// The exit status of the examined process, as a shell gives it. Absent if it could not be
    /// seen.
    pub process_status: Option<i64>,
    /// True if the user ended the observation, for example with Ctrl-C.
    #[serde(skip_serializing_if = "is_default")]
    pub was_interrupted: bool,
    /// True if the program forked after it had loaded its drivers, and the child called OpenCL.
    /// Under `--trace`, any child that ran no other program counts.
    #[serde(skip_serializing_if = "is_default")]
    pub forked_after_loading: bool,
    /// True if the program was followed with `--trace`, and the tracer stayed attached to the end.
    #[serde(skip_serializing_if = "is_default")]
    pub was_traced: bool,
    pub calls: Option<Calls>,
    /// Why `calls` is absent.
    pub calls_not_seen: Option<String>,
    /// Why clprobe could not see which libraries the program loaded.
    pub not_observed: Option<String>,
    /// What clprobe could not see or imitate of the program, although there is a `view`.
    pub partly_observed: Option<String>,
    /// The OpenCL libraries that the program asked for and did not find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looked_for: Vec<String>,
    /// The OpenCL libraries that are named inside the program's files, if the system has none of
    /// them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub may_have_looked_for: Vec<String>,
    /// The processor architecture that the program is built for, if it differs from clprobe's.
    pub arch: Option<String>,
    /// The user who runs the program, if that is not the user who ran clprobe.
    pub user: Option<String>,
    /// The sandbox that gives the program different files from those that clprobe sees.
    pub sandbox: Option<Sandbox>,
    /// The host's device nodes (files in `/dev`) that do not exist for the program.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_nodes: Vec<String>,
    /// The host's device nodes that the program's user has no permission to open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed_nodes: Vec<String>,
    /// The folders that drivers need, and that the program cannot use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unusable_folders: Vec<UnusableFolder>,
    /// Like `host.environment`, but for the process that loaded OpenCL. Absent if it could not be
    /// read.
    pub environment: Option<BTreeMap<String, String>>,
    /// The environment variables that the program itself set or unset before it loaded its drivers.
    /// Only variables that are on clprobe's fixed list, or that cause a problem, are named. Absent
    /// if this could not be seen.
    pub changed_variables: Option<Vec<String>>,
    /// The devices that the program can get, according to its calls or to a worker process that
    /// imitates it. Absent if the program loaded no OpenCL library, or never made that library look
    /// for drivers.
    pub view: Option<View>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Application {
    /// The name to use in messages: the examined process's if there is one, and otherwise the
    /// program's.
    pub fn name(&self) -> &str {
        self.process.as_ref().unwrap_or(&self.program)
    }

    /// Whether the program was seen to set or unset this environment variable itself.
    pub fn has_changed(&self, variable: &str) -> bool {
        self.changed_variables.iter().flatten().any(|name| name == variable)
    }

    /// Describes how the program ended, in words that follow its name. Returns `None` if it was
    /// still running.
    pub fn describe_exit(&self) -> Option<String> {
        match &self.signal {
            Some(signal) => Some(format!("was ended by {signal}")),
            None => Some(format!("ended with exit code {}", self.exit_code?)),
        }
    }

    /// Whether the program runs under `clprobe run`, which hides the other devices on purpose.
    pub fn has_chosen_device(&self) -> bool {
        self.environment.as_ref().is_some_and(|all| all.contains_key(super::RUN_PLATFORM))
    }

    /// Whether the examined process is known to have failed.
    ///
    /// Being ended from outside does not count, because it is normal for a parent to kill its
    /// children and for a pipe to close.
    pub fn has_process_failed(&self) -> bool {
        /// A shell's statuses for SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
        const ENDED_BY_OTHERS: [i64; 5] = [129, 130, 137, 141, 143];
        self.process_status.is_some_and(|status| status != 0 && !ENDED_BY_OTHERS.contains(&status))
    }

    /// The examined process's exit status, if the process failed and a wrapper hid the failure, as
    /// `./app | tee log` does.
    pub fn hidden_failure(&self) -> Option<i64> {
        self.process_status.filter(|_| self.has_process_failed() && self.exit_code == Some(0))
    }

    /// Says which process failed and how, as in "app ended with exit code 1". Returns `None` if
    /// nothing failed. If the user interrupted the observation, only a crash counts as a failure.
    pub fn failure(&self) -> Option<String> {
        let crash = self.crash();
        if self.was_interrupted && crash.is_none() {
            return None;
        }
        if let Some(code) = self.process_exit_code {
            return Some(match crash {
                Some(signal) => format!("{} was ended by {signal}", self.name()),
                None => format!("{} ended with exit code {code}", self.name()),
            });
        }
        let has_failed = self.signal.is_some() || self.exit_code.is_some_and(|code| code != 0);
        if has_failed { Some(format!("{} {}", self.program, self.describe_exit()?)) } else { None }
    }

    /// The name of the signal or the Windows exception that the program crashed with. Returns
    /// `None` if it did not crash.
    pub fn crash(&self) -> Option<String> {
        const CRASHES: [(&str, i64); 6] = [
            ("SIGILL", 4),
            ("SIGTRAP", 5),
            ("SIGABRT", 6),
            ("SIGBUS", 7),
            ("SIGFPE", 8),
            ("SIGSEGV", 11),
        ];
        const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
        let status = self.process_status.or(self.process_exit_code).or(self.exit_code);
        // When a signal kills a command, a shell exits with 128 plus the signal's number.
        let is_this_signal = |&(name, number): &(&str, i64)| {
            self.signal.as_deref() == Some(name) || status == Some(128 + number)
        };
        if let Some((name, _)) = CRASHES.into_iter().find(is_this_signal) {
            return Some(name.into());
        }
        // On Windows, the exit status after a crash is the exception's code, whose first
        // hexadecimal digit is 8, C or E. Codes that start with E include that of a C++ exception.
        let code = status? as u32;
        let is_exception = [0x8, 0xC, 0xE].contains(&(code >> 28)) && code != STATUS_CONTROL_C_EXIT;
        if !is_exception {
            return None;
        }
        // `signal` describes `exit_code`, so it does not apply to another process's status.
        match &self.signal {
            Some(name) if status == self.exit_code => Some(name.clone()),
            _ => Some(format!("exception {code:#X}")),
        }
    }
}

/// A driver that the program's loader tried to load.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DriverLoad {
    /// The driver's file, or the name that the loader asked for.
    pub library: String,
    /// Whether the driver was loaded.
    pub loaded: bool,
    /// Why the driver was not loaded, as far as the dynamic linker says.
    pub error: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The devices that one loader gives in one program's environment, compared with those that the
/// system's loader gives to clprobe.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct View {
    /// The loader's file.
    pub loader: String,
    /// The folder of `.icd` files that is built into the loader.
    pub vendors_folder: Option<String>,
    /// True if `devices` is inferred from the drivers that the program loaded, because its calls
    /// were not seen and no worker could imitate it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_estimate: bool,
    /// The devices, in this loader's order.
    pub devices: Vec<DeviceSummary>,
    /// The system's devices that the program does not get.
    pub lacks: Vec<DeviceSummary>,
    /// The devices that the program gets and the system's loader does not give.
    pub adds: Vec<DeviceSummary>,
    /// The system's devices on which the test kernel fails only in the program's environment. Each
    /// has that attempt as its `kernel`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fails: Vec<DeviceSummary>,
    pub outcome: Option<Outcome>,
    /// The differences from clprobe that cause the loss. Trials showed that the program lacks
    /// nothing without them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Difference>,
    /// A change that was tried in the program's environment, and with which the program lacks
    /// nothing.
    pub fix: Option<Change>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl View {
    /// Whether the program is missing one of the system's devices, or cannot run the test kernel on
    /// one.
    pub fn has_missing_or_unusable_device(&self) -> bool {
        !self.lacks.is_empty() || !self.fails.is_empty()
    }
}

/// One way in which a program's environment differs from clprobe's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Difference {
    /// The program has its own copy of a library that drivers use too.
    Library(OwnLibrary),
    /// The program has a different loader.
    Loader,
    /// An environment variable has a different value, or is set for only one of the two.
    Variable {
        /// The variable's name.
        name: String,
    },
    /// The program cannot write to a folder that drivers need.
    Folder {
        /// The environment variable that sets the folder's location.
        variable: String,
    },
    /// The program has a different resource limit.
    Limit {
        resource: Resource,
        /// The program's limit. Absent if it is unlimited.
        #[serde(skip_serializing_if = "Option::is_none")]
        limit: Option<u64>,
    },
    /// The program runs as a different user.
    User,
}
