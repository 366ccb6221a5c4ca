//! OpenCL as one program gets it, which may differ from what the system's loader gives.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    Calls, Change, DeviceSummary, Outcome, OwnLibrary, Resource, Sandbox, UnknownKeys,
    UnusableFolder, is_default,
};

/// The program of `-- COMMAND` or `--pid`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Application {
    /// Its file name. Its arguments are never recorded.
    pub program: String,
    /// The file name of the process that was judged, if the program started that as another.
    pub process: Option<String>,
    /// The OpenCL library that it loaded, or null.
    #[serialize_always]
    #[schemars(extend("type" = ["null", "string"]))]
    pub loader: Option<String>,
    /// It was not seen to load `loader`, which is the one that the system would give it.
    #[serde(skip_serializing_if = "is_default")]
    pub loader_is_inferred: bool,
    /// The drivers that it loaded or failed to load.
    pub drivers: Vec<DriverLoad>,
    /// Null if it was still running, or if a signal ended it.
    #[serialize_always]
    #[schemars(extend("type" = ["null", "integer"]))]
    pub exit_code: Option<i64>,
    /// The signal or the exception that ended it.
    pub signal: Option<String>,
    /// The judged process failed with this status, as a shell gives it, and the program exited 0.
    pub process_exit_code: Option<i64>,
    /// How the judged process ended, as a shell gives it. Absent if that could not be seen.
    pub process_status: Option<i64>,
    /// The user ended the observation, as with Ctrl-C.
    #[serde(skip_serializing_if = "is_default")]
    pub was_interrupted: bool,
    /// It forked after it had loaded its drivers, and the child called OpenCL. Under `--trace`, any child that ran no other program counts.
    #[serde(skip_serializing_if = "is_default")]
    pub forked_after_loading: bool,
    /// It was followed with `--trace`, and the tracer stayed to the end.
    #[serde(skip_serializing_if = "is_default")]
    pub was_traced: bool,
    pub calls: Option<Calls>,
    /// Why there are no `calls`.
    pub calls_not_seen: Option<String>,
    /// Why it is not known what it loaded.
    pub not_observed: Option<String>,
    /// What was not seen of it, or could not be imitated, though there is a `view`.
    pub partly_observed: Option<String>,
    /// The OpenCL libraries that it asked for in vain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub looked_for: Vec<String>,
    /// The OpenCL libraries that its files name, if the system has none of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub may_have_looked_for: Vec<String>,
    /// The processor that it is built for, if that is not clprobe's.
    pub arch: Option<String>,
    /// Who runs it, if that is not who ran clprobe.
    pub user: Option<String>,
    /// What gives it other files than clprobe has.
    pub sandbox: Option<Sandbox>,
    /// The host's device nodes that do not exist for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_nodes: Vec<String>,
    /// The host's device nodes whose permissions shut its user out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed_nodes: Vec<String>,
    /// The folders that drivers need, and that it cannot use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unusable_folders: Vec<UnusableFolder>,
    /// As `host.environment`, for the process that loaded OpenCL. Absent if it could not be read.
    pub environment: Option<BTreeMap<String, String>>,
    /// The variables of the fixed list, and the causes, that it set or unset itself before it loaded its drivers. Absent if that was not seen.
    pub changed_variables: Option<Vec<String>>,
    /// The devices that it can get, going by its calls or by a worker that imitates it. Absent if it loaded no OpenCL library, or never had that look for drivers.
    pub view: Option<View>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Application {
    /// The name to speak of it by.
    pub fn name(&self) -> &str {
        self.process.as_ref().unwrap_or(&self.program)
    }

    pub fn has_changed(&self, variable: &str) -> bool {
        self.changed_variables.iter().flatten().any(|name| name == variable)
    }

    /// It reads on from the program's name. `None` while it runs.
    pub fn ending(&self) -> Option<String> {
        match &self.signal {
            Some(signal) => Some(format!("was ended by {signal}")),
            None => Some(format!("ended with exit code {}", self.exit_code?)),
        }
    }

    /// Whether `run` has chosen its device, so that the others are hidden on purpose.
    pub fn has_chosen_device(&self) -> bool {
        self.environment.as_ref().is_some_and(|all| all.contains_key(super::RUN_PLATFORM))
    }

    /// Whether the judged process is known to have failed. One that was ended from outside has not,
    /// since a parent kills its workers and a pipe closes in the normal course of things.
    pub fn has_process_failed(&self) -> bool {
        /// SIGHUP, SIGINT, SIGKILL, SIGPIPE and SIGTERM.
        const ENDED_BY_OTHERS: [i64; 5] = [129, 130, 137, 141, 143];
        self.process_status.is_some_and(|status| status != 0 && !ENDED_BY_OTHERS.contains(&status))
    }

    /// The judged process's status, if that failed and a wrapper hid it, as `./app | tee log` does.
    pub fn hidden_failure(&self) -> Option<i64> {
        self.process_status.filter(|_| self.has_process_failed() && self.exit_code == Some(0))
    }

    /// Who failed and how, as in "app ended with exit code 1". After Ctrl-C, only a crash counts.
    pub fn failure(&self) -> Option<String> {
        let has_failed = self.signal.is_some() || self.exit_code.is_some_and(|code| code != 0);
        match (self.process_exit_code, self.crash()) {
            (_, None) if self.was_interrupted => None,
            (Some(_), Some(signal)) => Some(format!("{} was ended by {signal}", self.name())),
            (Some(code), None) => Some(format!("{} ended with exit code {code}", self.name())),
            (None, _) if has_failed => Some(format!("{} {}", self.program, self.ending()?)),
            (None, _) => None,
        }
    }

    /// The signal or the exception that it crashed with.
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
        // A shell exits with 128 and the signal's number.
        let is_it = |&(name, number): &(&str, i64)| {
            self.signal.as_deref() == Some(name) || status == Some(128 + number)
        };
        if let Some((name, _)) = CRASHES.into_iter().find(is_it) {
            return Some(name.into());
        }
        // On Windows the status of a crash is the exception's number, which starts with one of these
        // digits. The last is that of a C++ exception.
        let code = status? as u32;
        let is_exception = [0x8, 0xC, 0xE].contains(&(code >> 28)) && code != STATUS_CONTROL_C_EXIT;
        let named = self.signal.clone().filter(|_| status == self.exit_code);
        is_exception.then(|| named.unwrap_or(format!("exception {code:#X}")))
    }
}

/// A driver that a program's loader asked for.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DriverLoad {
    /// Its file, or the name that was asked for.
    pub library: String,
    /// Whether it started.
    pub loaded: bool,
    /// Why it did not, as far as the dynamic linker says.
    pub error: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The devices that one loader gives in one program's surroundings, against the system's.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct View {
    /// The loader's file.
    pub loader: String,
    /// The folder of `.icd` files that is built into it.
    pub vendors_folder: Option<String>,
    /// Its calls were not seen and no worker could imitate it, so `devices` goes by the drivers that it loaded.
    #[serde(skip_serializing_if = "is_default")]
    pub is_estimate: bool,
    /// The devices, in its order.
    pub devices: Vec<DeviceSummary>,
    /// The system's devices that it lacks.
    pub lacks: Vec<DeviceSummary>,
    /// Its devices that the system lacks.
    pub adds: Vec<DeviceSummary>,
    /// The system's devices on which the test kernel fails only for it, each with that attempt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fails: Vec<DeviceSummary>,
    pub outcome: Option<Outcome>,
    /// The differences without which, as trials showed, it lacks nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Difference>,
    /// A change that was tried in the program's surroundings, and left it lacking nothing.
    pub fix: Option<Change>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl View {
    pub fn falls_short(&self) -> bool {
        !self.lacks.is_empty() || !self.fails.is_empty()
    }
}

/// One way in which a program's surroundings differ from clprobe's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Difference {
    /// It has its own copy of a library that drivers use too.
    Library(OwnLibrary),
    /// It has another loader.
    Loader,
    /// A variable has another value, or is set for only one of the two.
    Variable {
        /// The variable.
        name: String,
    },
    /// It cannot write to a folder that drivers need.
    Folder {
        /// The variable that moves the folder.
        variable: String,
    },
    /// It has another resource limit.
    Limit {
        resource: Resource,
        /// Its limit. Absent if there is none.
        #[serde(skip_serializing_if = "Option::is_none")]
        limit: Option<u64>,
    },
    /// Another user runs it.
    User,
}
