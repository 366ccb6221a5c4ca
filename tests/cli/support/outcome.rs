//! What a run printed.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use super::deadline::Deadline;

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    let mut schema =
        Outcome::of(Command::new(env!("CARGO_BIN_EXE_clprobe")).args(["generate", "schema"]))
            .json();
    forbid_undescribed_keys(&mut schema);
    jsonschema::validator_for(&schema).unwrap()
});

/// The published schema allows a later release's keys. This release must describe all of its own.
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

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stderr, self.stdout);
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no {part:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn warns(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The JSON, checked against the schema.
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

#[track_caller]
pub fn finding<'a>(report: &'a Value, id: &str) -> &'a Value {
    let found = report["findings"].as_array().unwrap().iter().find(|item| item["id"] == id);
    found.unwrap_or_else(|| panic!("no {id} in {:#}\n{:#}", report["findings"], report["drivers"]))
}

pub fn ids(report: &Value) -> Vec<&str> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["id"].as_str().unwrap())
        .collect()
}

/// The ids of the errors and warnings.
pub fn problems(report: &Value) -> Vec<&str> {
    ids(report)
        .into_iter()
        .zip(report["findings"].as_array().unwrap())
        .filter(|(_, item)| item["severity"] != "note")
        .map(|(id, _)| id)
        .collect()
}

#[cfg(any(target_os = "linux", windows))]
pub fn says(finding: &Value, part: &str) -> bool {
    ["message", "fix", "command"]
        .iter()
        .any(|key| finding[key].as_str().is_some_and(|text| text.contains(part)))
}
