//! A change to a process's surroundings. A fix's words, its command and its trial all come from one.
//!
//! A change is a list of [`Step`] values. The code that words it, the code that turns it into a
//! command and the code that applies it to a worker each match on every step. So a new kind of step
//! does not compile until all three know it, and no trial can leave out a part of what it claims to try.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Host, Limits, NOT_SHOWN, Resource, UnknownKeys, is_default};
use crate::text::join;

/// The variants stand in the order in which the steps are taken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Unset(String),
    /// Takes a folder off the library path.
    RemoveFolder(String),
    /// Puts a folder at the start of the library path.
    AddFolder(String),
    /// The value [`NOT_SHOWN`] stands for the value that clprobe itself has.
    Set {
        name: String,
        value: String,
    },
    /// `None` is unlimited.
    Limit(Resource, Option<u64>),
    /// Points a variable at a new, empty folder, which is made `under` another or in the usual place.
    NewFolder {
        variable: String,
        under: Option<String>,
    },
    /// Sets an `.icd` file aside. Such a file registers a driver's library with the loader.
    SwitchOff(String),
    /// Makes an `.icd` file name another library.
    Rewrite {
        file: String,
        library: String,
    },
    /// Registers a library with the system's loader.
    Register(String),
    /// Registers a library with a program's own loader.
    RegisterThere(String),
    /// Puts the system's loader in the place of this one.
    ReplaceLoader(String),
}

impl Step {
    pub fn set(name: &str, value: &str) -> Self {
        Self::Set { name: name.into(), value: value.into() }
    }

    /// Makes a variable what it is for clprobe.
    pub fn restore(name: &str, ours: Option<&str>) -> Self {
        ours.map_or_else(|| Self::Unset(name.into()), |value| Self::set(name, value))
    }

    pub fn new_folder(variable: &str, host: &Host) -> Self {
        Self::NewFolder { variable: variable.into(), under: host.spare_folder.clone() }
    }

    fn describe(&self, host: &Host) -> String {
        let path = host.library_path();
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

/// A report has room for only one of each of these: `AddFolder`, `NewFolder`, `ReplaceLoader`, and a
/// step that edits the system's registrations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Change {
    /// Sorted, so that two changes with the same steps are equal.
    steps: Vec<Step>,
    left_out: usize,
    unknown_keys: UnknownKeys,
}

impl FromIterator<Step> for Change {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut steps = Vec::from_iter(steps);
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
    pub fn setting<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        settings.into_iter().map(|(name, value)| Step::set(name, value)).collect()
    }

    /// The record of a search that left out this many things in turn. Their names could be private.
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

    /// Whether it takes something out of the environment.
    pub fn is_removal(&self) -> bool {
        self.unset_variables().chain(self.removed_folders()).next().is_some()
    }

    /// As an instruction, such as "unset A, and set B=1".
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

/// How a worker's surroundings differed from clprobe's.
#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Saved {
    /// The variables that were set, with their values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    set: BTreeMap<String, String>,
    /// The variables that were unset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unset: Vec<String>,
    /// How many variables and folders a search left out in turn. They are not named.
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
    /// The folders that were taken off the library path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    without_folders: Vec<String>,
    /// A folder that was put at the start of the library path.
    with_folder: Option<String>,
    /// A variable that was set to a new, empty folder.
    new_folder_in: Option<String>,
    /// Where that folder was made, if not in the usual temporary folder.
    new_folder_under: Option<String>,
    /// The resource limits that were set. Null is unlimited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Option<u64>>")]
    limits: Limits,
    /// A library that was registered with the loader.
    register: Option<String>,
    /// The libraries that were registered in the folder of another loader.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    register_there: Vec<String>,
    /// The `.icd` file that was passed over.
    switch_off: Option<String>,
    /// A program's own loader, in whose place the system's was loaded.
    replace_loader: Option<String>,
    #[serde(flatten)]
    unknown_keys: UnknownKeys,
}

impl From<Saved> for Change {
    fn from(saved: Saved) -> Self {
        let mut steps = Vec::from_iter(saved.unset.into_iter().map(Step::Unset));
        steps.extend(saved.without_folders.into_iter().map(Step::RemoveFolder));
        steps.extend(saved.with_folder.map(Step::AddFolder));
        steps.extend(saved.set.into_iter().map(|(name, value)| Step::Set { name, value }));
        steps
            .extend(saved.limits.into_iter().map(|(resource, limit)| Step::Limit(resource, limit)));
        let under = saved.new_folder_under;
        steps.extend(saved.new_folder_in.map(|variable| Step::NewFolder { variable, under }));
        steps.extend(match (saved.switch_off, saved.register) {
            (Some(file), Some(library)) => Some(Step::Rewrite { file, library }),
            (file, library) => file.map(Step::SwitchOff).or(library.map(Step::Register)),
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
                    (saved.new_folder_in, saved.new_folder_under) = (Some(variable), under);
                }
                Step::SwitchOff(file) => saved.switch_off = Some(file),
                Step::Rewrite { file, library } => {
                    (saved.switch_off, saved.register) = (Some(file), Some(library));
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
    fn every_step_is_the_same_after_saving() {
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
