//! The type for one difference between two reports.
//!
//! `diff --json` serialises these types directly, so the names of their fields and variants are
//! part of its output.

use clprobe_model::catalog::Param;
use clprobe_model::report::{Device, Driver, Platform, Value};
use serde::Serialize;
use serde_with::skip_serializing_none;

/// A driver, platform, device or finding that was added or removed, or one value that changed.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub change: ChangeKind,
    #[serde(flatten)]
    pub place: Place,
    /// The key of the value that changed. `None` if the whole thing was added or removed.
    pub key: Option<String>,
    /// The parameter that `key` names, if it names one. It says how to format the values.
    #[serde(skip)]
    pub param: Option<&'static Param>,
    /// The old value. `None` if it was absent, if its query failed, or if the value is a set.
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// The name of the error, if the old query failed.
    pub old_error: Option<String>,
    pub new_error: Option<String>,
    /// The new items of a set, such as extensions or flags. A set has `added` and `removed` in
    /// place of `old` and `new`.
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

/// The thing that changed.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub subject: Subject,
    pub name: String,
    /// A platform's index or a device's `P:D` in the old report. `None` if the thing has no number,
    /// or is not in that report.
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

/// The place of a thing that is in the old report, the new report, or both. It gets the newer name.
pub(super) fn place<T: Comparable>(old: Option<&T>, new: Option<&T>) -> Place {
    let name = new.or(old).map_or("", T::label).into();
    Place { subject: T::SUBJECT, name, old_id: old.and_then(T::id), new_id: new.and_then(T::id) }
}
