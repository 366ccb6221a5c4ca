//! [`Outcome`], the result of running a program, and functions that look things up in clprobe's
//! JSON report.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use super::deadline::Deadline;

/// What a finished program printed, and its exit code. The assertions return `self`, so they can be
/// chained: `outcome.exits(2).warns("cannot read")`.
#[derive(Debug)]
pub struct Outcome {
    /// The exit code, or -1 if a signal ended the program.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// clprobe's own JSON schema for reports, made strict.
static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    let mut schema =
        Outcome::of(Command::new(env!("CARGO_BIN_EXE_clprobe")).args(["generate", "schema"]))
            .json();
    forbid_undescribed_keys(&mut schema);
    jsonschema::validator_for(&schema).unwrap()
});

/// Makes the schema reject unknown keys. The published schema allows them, since a later release
/// may add some. This release must still describe every key that it writes.
fn forbid_undescribed_keys(schema: &mut Value) {
    if let Value::Object(object) = schema {
        object.values_mut().for_each(forbid_undescribed_keys);
        if object.get("type").is_some_and(|ty| ty == "object") && object.contains_key("properties")
        {
            object.insert("additionalProperties".into(), false.into());
        }
    }
}

impl Outcome {
    /// Runs the command to its end. Panics if it cannot start, or prints something that is not
    /// UTF-8.
    pub fn of(command: &mut Command) -> Self {
        let _deadline = Deadline::start();
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stderr, self.stdout);
        self
    }

    /// Asserts that standard output contains `part`.
    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no {part:?} in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error contains `part`, in a message of any kind.
    #[track_caller]
    pub fn warns(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr);
        self
    }

    /// Parses standard output as JSON. For a report, use [`Self::report`].
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Parses standard output as a report, and asserts that it matches clprobe's schema.
    #[track_caller]
    pub fn report(&self) -> Value {
        let report = self.json();
        let errors: Vec<_> = SCHEMA
            .iter_errors(&report)
            .map(|error| format!("{}: {error}", error.instance_path()))
            .collect();
        assert!(errors.is_empty(), "{errors:#?}");
        report
    }
}

/// The first device of the platform with this name.
#[track_caller]
pub fn device<'a>(report: &'a Value, platform: &str) -> &'a Value {
    let found =
        report["platforms"].as_array().unwrap().iter().find(|item| item["name"] == platform);
    &found.unwrap_or_else(|| panic!("no platform {platform}: {:#}", report["drivers"]))["devices"]
        [0]
}

/// The report's first finding with this id. Panics if there is none, so a call is also an
/// assertion.
#[track_caller]
pub fn finding<'a>(report: &'a Value, id: &str) -> &'a Value {
    let found = report["findings"].as_array().unwrap().iter().find(|item| item["id"] == id);
    found.unwrap_or_else(|| panic!("no {id} in {:#}\n{:#}", report["findings"], report["drivers"]))
}

/// The ids of all the report's findings, including notes, in order.
pub fn ids(report: &Value) -> Vec<&str> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}

/// The ids of the findings that are errors or warnings, in order. A healthy machine has none.
pub fn problems(report: &Value) -> Vec<&str> {
    ids(report)
        .into_iter()
        .zip(report["findings"].as_array().unwrap())
        .filter(|(_, item)| item["severity"] != "note")
        .map(|(id, _)| id)
        .collect()
}

/// Whether the finding's message, fix or command contains `part`.
#[cfg(any(target_os = "linux", windows))]
pub fn says(finding: &Value, part: &str) -> bool {
    ["message", "fix", "command"]
        .iter()
        .any(|key| finding[key].as_str().is_some_and(|text| text.contains(part)))
}
