//! A change to a process's surroundings. A fix's words, its command and its trial all come from one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Host, Limits, NOT_SHOWN, UnknownKeys, is_default};
use crate::text::join;

/// How a worker's surroundings differed from clprobe's.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Change {
    /// The variables that were set, with their values.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set: BTreeMap<String, String>,
    /// The variables that were unset.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    /// How many variables and folders a search left out in turn. They are not named.
    #[serde(skip_serializing_if = "is_default")]
    pub left_out: usize,
    /// The folders that were taken off the library path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without_folders: Vec<String>,
    /// A folder that was put at the start of the library path.
    pub with_folder: Option<String>,
    /// A variable that was set to a new, empty folder.
    pub new_folder_in: Option<String>,
    /// Where that folder was made, if not in the usual temporary folder.
    pub new_folder_under: Option<String>,
    /// The resource limits that were set. Null is unlimited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Option<u64>>")]
    pub limits: Limits,
    /// A library that was registered with the loader.
    pub register: Option<String>,
    /// The libraries that were registered in the folder of another loader.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub register_there: Vec<String>,
    /// The `.icd` file that was passed over.
    pub switch_off: Option<String>,
    /// A program's own loader, in whose place the system's was loaded.
    pub replace_loader: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Change {
    pub fn setting<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let set = settings.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { set: set.collect(), ..Self::default() }
    }

    pub fn unsetting(name: &str) -> Self {
        Self { unset: vec![name.into()], ..Self::default() }
    }

    /// Makes a variable what it is for clprobe.
    pub fn restore(&mut self, name: &str, ours: Option<&str>) {
        match ours {
            Some(value) => self.set.extend([(name.into(), value.into())]),
            None => self.unset.push(name.into()),
        }
    }

    pub fn new_folder(variable: &str, host: &Host) -> Self {
        let new_folder_under = host.spare_folder.clone();
        Self { new_folder_in: Some(variable.into()), new_folder_under, ..Self::default() }
    }

    /// Whether it only takes something out of the environment.
    pub fn is_removal(&self) -> bool {
        !self.unset.is_empty() || !self.without_folders.is_empty()
    }

    /// As an instruction, such as "unset A, and set B=1".
    pub fn describe(&self, host: &Host) -> String {
        let path = host.library_path();
        let each = |items: &[String], step: &dyn Fn(&String) -> String| {
            Vec::from_iter(items.iter().map(step))
        };
        let set = self.set.iter().map(|(name, value)| match &**value {
            NOT_SHOWN => format!("set {name} as it is here"),
            _ => format!("set {name}={value}"),
        });
        let limits = self.limits.iter().map(|(resource, &limit)| {
            format!("change the limit on {} (`{}`)", resource.facts().name, resource.ulimit(limit))
        });
        let steps = [
            each(&self.unset, &|name| format!("unset {name}")),
            each(&self.without_folders, &|folder| format!("take {folder} off {path}")),
            each(self.with_folder.as_slice(), &|folder| format!("add {folder} to {path}")),
            set.chain(limits).collect(),
            each(self.new_folder_in.as_slice(), &|name| format!("point {name} at a new folder")),
            each(self.switch_off.as_slice(), &|file| match self.register {
                Some(_) => format!("replace {file}"),
                None => format!("switch off {file}"),
            }),
            each(self.register.as_slice(), &|library| format!("register {library}")),
            each(&self.register_there, &|library| format!("register {library} with that loader")),
            each(self.replace_loader.as_slice(), &|file| {
                format!("put the system's loader in the place of {file}")
            }),
        ];
        join(steps.concat(), ", and ")
    }
}
