//! A change to the environment that a process runs in, such as unsetting a variable.
//!
//! A [`Change`] is a list of [`Step`]s. A fix's description, its shell command and the trial that
//! tests it are all derived from the same change. The code for each of the three matches on every
//! kind of step. So a new kind does not compile until all three handle it, and a trial cannot leave
//! out a part of what it claims to test.
//!
//! Some steps edit *registrations*, which tell the loader (the OpenCL library that programs link
//! to) where the drivers are. On Linux, a registration is an `.icd` file that names a driver's
//! library.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Host, Limits, NOT_SHOWN, Resource, UnknownKeys, is_default};
use crate::text::join;

/// One part of a [`Change`]. The variants are declared in the order in which the steps are applied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Unsets an environment variable.
    Unset(String),
    /// Removes a folder from the library path, which [`Host::library_path_variable`] names.
    RemoveFolder(String),
    /// Puts a folder at the start of the library path.
    AddFolder(String),
    /// Sets an environment variable. The value [`NOT_SHOWN`] stands for the value that the variable
    /// has in clprobe's own environment.
    Set { name: String, value: String },
    /// Sets a resource limit. `None` means unlimited.
    Limit(Resource, Option<u64>),
    /// Points a variable at a new, empty folder. The folder is created in `under`, or in the usual
    /// temporary folder if that is `None`.
    NewFolder { variable: String, under: Option<String> },
    /// Disables this `.icd` file, so that the loader does not load its driver.
    SwitchOff(String),
    /// Makes an `.icd` file name a different library.
    Rewrite { file: String, library: String },
    /// Registers a library with the system's loader.
    Register(String),
    /// Registers a library with a program's own loader.
    RegisterThere(String),
    /// Uses the system's loader in place of the loader at this path.
    ReplaceLoader(String),
}

impl Step {
    pub fn set(name: &str, value: &str) -> Self {
        Self::Set { name: name.into(), value: value.into() }
    }

    /// The step that gives a variable the value that it has for clprobe. `ours` is that value, or
    /// `None` if the variable is unset.
    pub fn restore(name: &str, ours: Option<&str>) -> Self {
        ours.map_or_else(|| Self::Unset(name.into()), |value| Self::set(name, value))
    }

    /// The step that points `variable` at a new folder. It avoids the usual temporary folder if the
    /// host found that unusable.
    pub fn new_folder(variable: &str, host: &Host) -> Self {
        Self::NewFolder { variable: variable.into(), under: host.spare_folder.clone() }
    }

    /// Words the step as an instruction, such as "unset A".
    fn describe(&self, host: &Host) -> String {
        let path = host.library_path_variable();
        match self {
            Self::Unset(name) => format!("unset {name}"),
            Self::RemoveFolder(folder) => format!("take {folder} off {path}"),
            Self::AddFolder(folder) => format!("add {folder} to {path}"),
            Self::Set { name, value } if value == NOT_SHOWN => format!("set {name} as it is here"),
            Self::Set { name, value } => format!("set {name}={value}"),
            Self::Limit(resource, limit) => {
                let name = resource.facts().name;
                format!("change the limit on {name} (`{}`)", resource.ulimit(*limit))
            }
            Self::NewFolder { variable, .. } => format!("point {variable} at a new folder"),
            Self::SwitchOff(file) => format!("switch off {file}"),
            Self::Rewrite { file, library } => format!("replace {file}, and register {library}"),
            Self::Register(library) => format!("register {library}"),
            Self::RegisterThere(library) => format!("register {library} with that loader"),
            Self::ReplaceLoader(file) => format!("put the system's loader in the place of {file}"),
        }
    }
}

/// A set of steps that are applied together.
///
/// The JSON has room for only one `AddFolder`, one `NewFolder`, one `ReplaceLoader`, and one step
/// that edits the system's registrations. Any more would be lost when the report is saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Change {
    /// Sorted, so that two changes with the same steps are equal.
    steps: Vec<Step>,
    /// See [`Change::search_among`].
    left_out: usize,
    unknown_keys: UnknownKeys,
}

impl FromIterator<Step> for Change {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut steps: Vec<Step> = steps.into_iter().collect();
        steps.sort();
        steps.dedup();
        Self { steps, ..Self::default() }
    }
}

impl From<Step> for Change {
    fn from(step: Step) -> Self {
        Self::from_iter([step])
    }
}

impl Change {
    /// The change that sets these environment variables, given as `(name, value)`.
    pub fn setting<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        settings.into_iter().map(|(name, value)| Step::set(name, value)).collect()
    }

    /// A change without steps, which records that a search tried leaving out `left_out` things in
    /// turn. Only the number is kept, because the names could be private.
    pub fn search_among(left_out: usize) -> Self {
        Self { left_out, ..Self::default() }
    }

    pub fn left_out(&self) -> usize {
        self.left_out
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn unset_variables(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().filter_map(|step| match step {
            Step::Unset(name) => Some(name),
            _ => None,
        })
    }

    pub fn removed_folders(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().filter_map(|step| match step {
            Step::RemoveFolder(folder) => Some(folder),
            _ => None,
        })
    }

    /// Whether the change unsets a variable or removes a folder from the library path.
    pub fn is_removal(&self) -> bool {
        self.unset_variables().chain(self.removed_folders()).next().is_some()
    }

    /// Words the change as an instruction, such as "unset A, and set B=1".
    pub fn describe(&self, host: &Host) -> String {
        join(self.steps.iter().map(|step| step.describe(host)), ", and ")
    }
}

impl JsonSchema for Change {
    fn schema_name() -> Cow<'static, str> {
        "Change".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Saved::json_schema(generator)
    }
}

/// How a worker process's environment differed from clprobe's own.
// This is the form that a `Change` has in the JSON.
#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Saved {
    /// The environment variables that were set, with their values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    set: BTreeMap<String, String>,
    /// The environment variables that were unset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unset: Vec<String>,
    /// How many variables and folders a search left out in turn. They are not named.
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
    /// The folders that were removed from the library path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    without_folders: Vec<String>,
    /// A folder that was put at the start of the library path.
    with_folder: Option<String>,
    /// An environment variable that was set to a new, empty folder.
    new_folder_in: Option<String>,
    /// Where that folder was made, if not in the usual temporary folder.
    new_folder_under: Option<String>,
    /// The resource limits that were set. Null means unlimited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Option<u64>>")]
    limits: Limits,
    /// A library that was registered with the loader.
    register: Option<String>,
    /// The libraries that were registered in the folder of another loader.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    register_there: Vec<String>,
    /// The `.icd` file that was ignored.
    switch_off: Option<String>,
    /// A program's own loader, in place of which the system's loader was used.
    replace_loader: Option<String>,
    #[serde(flatten)]
    unknown_keys: UnknownKeys,
}

impl From<Saved> for Change {
    fn from(saved: Saved) -> Self {
        let mut steps: Vec<Step> = saved.unset.into_iter().map(Step::Unset).collect();
        steps.extend(saved.without_folders.into_iter().map(Step::RemoveFolder));
        steps.extend(saved.with_folder.map(Step::AddFolder));
        steps.extend(saved.set.into_iter().map(|(name, value)| Step::Set { name, value }));
        steps
            .extend(saved.limits.into_iter().map(|(resource, limit)| Step::Limit(resource, limit)));
        let under = saved.new_folder_under;
        steps.extend(saved.new_folder_in.map(|variable| Step::NewFolder { variable, under }));
        steps.extend(match (saved.switch_off, saved.register) {
            (Some(file), Some(library)) => Some(Step::Rewrite { file, library }),
            (Some(file), None) => Some(Step::SwitchOff(file)),
            (None, Some(library)) => Some(Step::Register(library)),
            (None, None) => None,
        });
        steps.extend(saved.register_there.into_iter().map(Step::RegisterThere));
        steps.extend(saved.replace_loader.map(Step::ReplaceLoader));
        Self {
            left_out: saved.left_out,
            unknown_keys: saved.unknown_keys,
            ..Self::from_iter(steps)
        }
    }
}

impl From<Change> for Saved {
    fn from(Change { steps, left_out, unknown_keys }: Change) -> Self {
        let mut saved = Self { left_out, unknown_keys, ..Self::default() };
        for step in steps {
            match step {
                Step::Unset(name) => saved.unset.push(name),
                Step::RemoveFolder(folder) => saved.without_folders.push(folder),
                Step::AddFolder(folder) => saved.with_folder = Some(folder),
                Step::Set { name, value } => saved.set.extend([(name, value)]),
                Step::Limit(resource, limit) => saved.limits.extend([(resource, limit)]),
                Step::NewFolder { variable, under } => {
                    saved.new_folder_in = Some(variable);
                    saved.new_folder_under = under;
                }
                Step::SwitchOff(file) => saved.switch_off = Some(file),
                Step::Rewrite { file, library } => {
                    saved.switch_off = Some(file);
                    saved.register = Some(library);
                }
                Step::Register(library) => saved.register = Some(library),
                Step::RegisterThere(library) => saved.register_there.push(library),
                Step::ReplaceLoader(file) => saved.replace_loader = Some(file),
            }
        }
        saved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_survives_a_round_trip_through_json() {
        let text = || String::from("x");
        let others = [
            Step::Unset(text()),
            Step::RemoveFolder(text()),
            Step::AddFolder(text()),
            Step::set("A", "1"),
            Step::Limit(Resource::AddressSpace, None),
            Step::NewFolder { variable: text(), under: Some(text()) },
            Step::RegisterThere(text()),
            Step::ReplaceLoader(text()),
        ];
        let rewrite = Step::Rewrite { file: text(), library: text() };
        for registration in [Step::SwitchOff(text()), Step::Register(text()), rewrite] {
            let change = Change::from_iter(others.iter().cloned().chain([registration]));
            let saved = serde_json::to_string(&change).unwrap();
            assert_eq!(serde_json::from_str::<Change>(&saved).unwrap(), change);
        }
    }
}
