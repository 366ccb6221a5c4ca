//! One difference between two reports, as `diff --json` prints it.

use clprobe_model::catalog::Param;
use clprobe_model::report::{Device, Driver, Platform, Value};
use serde::Serialize;
use serde_with::skip_serializing_none;

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub change: ChangeKind,
    #[serde(flatten)]
    pub place: Place,
    pub key: Option<String>,
    #[serde(skip)]
    pub param: Option<&'static Param>,
    pub old: Option<Value>,
    pub new: Option<Value>,
    pub old_error: Option<String>,
    pub new_error: Option<String>,
    /// For a set, such as extensions or flags, in place of `old` and `new`.
    pub added: Option<Vec<Value>>,
    pub removed: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
}

/// The thing that changed, with its number on each side.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub subject: Subject,
    pub name: String,
    pub old_id: Option<String>,
    pub new_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Host,
    Loader,
    Driver,
    Platform,
    Device,
    Finding,
}

impl Change {
    pub(super) fn new(change: ChangeKind, place: Place) -> Self {
        Self {
            change,
            place,
            key: None,
            param: None,
            old: None,
            new: None,
            old_error: None,
            new_error: None,
            added: None,
            removed: None,
        }
    }
}

impl Place {
    /// The place of something that has no number.
    pub(super) fn named(subject: Subject, name: &str) -> Self {
        Self { subject, name: name.into(), old_id: None, new_id: None }
    }
}

/// Something that can be added, removed or changed.
pub(super) trait Comparable {
    const SUBJECT: Subject;
    fn label(&self) -> &str;
    fn id(&self) -> Option<String>;
}

impl Comparable for Driver {
    const SUBJECT: Subject = Subject::Driver;
    fn label(&self) -> &str {
        self.name()
    }
    fn id(&self) -> Option<String> {
        None
    }
}

impl Comparable for Platform {
    const SUBJECT: Subject = Subject::Platform;
    fn label(&self) -> &str {
        self.name()
    }
    fn id(&self) -> Option<String> {
        Some(self.index.to_string())
    }
}

impl Comparable for Device {
    const SUBJECT: Subject = Subject::Device;
    fn label(&self) -> &str {
        self.name()
    }
    fn id(&self) -> Option<String> {
        Some(self.id.to_string())
    }
}

pub(super) fn place<T: Comparable>(old: Option<&T>, new: Option<&T>) -> Place {
    let name = new.or(old).map_or("", T::label).into();
    Place { subject: T::SUBJECT, name, old_id: old.and_then(T::id), new_id: new.and_then(T::id) }
}
