//! Stores what one platform or device answered to each query, and converts the answers to and from
//! JSON.
//!
//! A *query* asks the driver for one parameter of the [catalogue](crate::catalog). In the JSON,
//! each successful answer appears under its parameter's key, and the failures are collected under
//! `errors`.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Failure, Lookup, Set, UnknownKeys, Value};
use crate::catalog::params::*;
use crate::catalog::{Param, Query, Scope, Shape, Version};

/// The result of one query.
#[derive(Clone, Debug)]
pub struct Answer {
    pub param: &'static Param,
    pub result: Result<Value, Failure>,
    /// The raw bytes that the driver returned. They are not saved, so only a live run has them.
    pub bytes: Option<Vec<u8>>,
}

/// All the answers of one platform or one device.
#[derive(Clone, Debug)]
pub struct Answers {
    scope: Scope,
    /// The answers, by their parameter's code. They are boxed to save memory, since about half of a
    /// B-tree's slots stay empty.
    by_code: BTreeMap<u32, Box<Answer>>,
    /// The failures that belong to no parameter in the catalogue, by their key in `errors`.
    /// Examples are a failure to list the devices, and the error of a parameter that a later
    /// release added.
    pub other_errors: IndexMap<String, Failure>,
    unknown_keys: UnknownKeys,
}

impl Answers {
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            by_code: BTreeMap::new(),
            other_errors: IndexMap::new(),
            unknown_keys: UnknownKeys::new(),
        }
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub fn insert(&mut self, answer: Answer) {
        self.by_code.insert(answer.param.code, Box::new(answer));
    }

    /// Stores a result that has no raw bytes, replacing any earlier answer for the parameter.
    pub fn record(&mut self, param: &'static Param, result: Result<Value, Failure>) {
        self.insert(Answer { param, result, bytes: None });
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Answer) -> bool) {
        self.by_code.retain(|_, answer| keep(answer));
    }

    pub fn answer(&self, param: &Param) -> Option<&Answer> {
        self.by_code.get(&param.code).map(Box::as_ref)
    }

    /// Whether the query was made, with or without success.
    pub fn contains(&self, param: &Param) -> bool {
        self.by_code.contains_key(&param.code)
    }

    /// Iterates over the answers in the catalogue's order.
    pub fn iter(&self) -> impl Iterator<Item = &Answer> {
        self.scope.params().filter_map(|param| self.answer(param))
    }

    /// Iterates over the answers in the order of their codes.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Answer> {
        self.by_code.values_mut().map(Box::as_mut)
    }

    /// Drops the raw bytes of every answer, and keeps the decoded values.
    pub fn forget_bytes(&mut self) {
        for answer in self.iter_mut() {
            answer.bytes = None;
        }
    }

    /// Every failure, with the key that it has under `errors` in the JSON.
    pub fn errors(&self) -> impl Iterator<Item = (&str, &Failure)> {
        let of_parameters = self
            .iter()
            .filter_map(|answer| Some((answer.param.key, answer.result.as_ref().err()?)));
        of_parameters.chain(self.other_errors.iter().map(|(key, failure)| (key.as_str(), failure)))
    }

    /// Returns the parameter's value, or the reason why there is none.
    ///
    /// This is for code that handles every parameter alike. Code that names one parameter uses
    /// [`Self::typed`].
    pub fn lookup(&self, param: &Param) -> Lookup<'_, &Value> {
        match self.answer(param).map(|answer| &answer.result) {
            Some(Ok(value)) => Lookup::Value(value),
            Some(Err(failure)) => Lookup::Failed(failure),
            None if param.optional || self.applies(param) == Some(false) => Lookup::NotApplicable,
            None => Lookup::NotRecorded,
        }
    }

    /// Like [`Self::lookup`], but converts the value to the query's Rust type.
    pub fn typed<Subject, S: Shape>(&self, query: Query<Subject, S>) -> Lookup<'_, S::Value<'_>> {
        self.lookup(query.param).and_then(S::read)
    }

    /// Returns the value as the query's Rust type, or `None` if there is no value for any reason.
    pub fn get<Subject, S: Shape>(&self, query: Query<Subject, S>) -> Option<S::Value<'_>> {
        S::read(self.value(query.param)?)
    }

    /// Returns the untyped value, or `None` if the query failed or was not made.
    pub fn value(&self, param: &Param) -> Option<&Value> {
        self.answer(param)?.result.as_ref().ok()
    }

    pub fn is_true(&self, param: &Param) -> bool {
        self.value(param) == Some(&Value::Bool(true))
    }

    pub fn opencl_version(&self) -> Option<Version> {
        Version::in_banner(self.value(self.scope.version())?.as_str()?)
    }

    /// Whether a device implements OpenCL's embedded profile, which requires less than the full
    /// profile. Returns `None` if the device named neither profile.
    pub fn is_embedded(&self) -> Option<bool> {
        match self.get(PROFILE)?.trim() {
            "EMBEDDED_PROFILE" => Some(true),
            "FULL_PROFILE" => Some(false),
            _ => None,
        }
    }

    pub fn extensions(&self) -> Option<Set<'_>> {
        self.value(self.scope.extensions()).map(Value::names)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions().is_some_and(|extensions| extensions.has(name))
    }

    /// Whether the platform or device must answer this query, given its OpenCL version and its
    /// extensions. Returns `None` if that depends on a version or a list of extensions that is not
    /// known.
    pub fn applies(&self, param: &Param) -> Option<bool> {
        if param.valid_if.and_then(|flag| self.value(flag)) == Some(&Value::Bool(false)) {
            return Some(false);
        }
        let is_core = param
            .since
            .is_some_and(|since| since <= Version::FIRST || self.opencl_version() >= Some(since));
        if is_core
            || param.extensions.iter().any(|name| self.has_extension_revision(name, param.revision))
        {
            return Some(true);
        }
        let version_is_missing = param.since.is_some() && self.opencl_version().is_none();
        let list_is_missing = !param.extensions.is_empty() && self.extensions().is_none();
        if version_is_missing || list_is_missing { None } else { Some(false) }
    }

    /// Whether the object lists `extension`, in at least the version `needed` if one is given.
    fn has_extension_revision(&self, extension: &str, needed: Option<Version>) -> bool {
        let versioned = match self.scope {
            Scope::Platform => self.get(PLATFORM_EXTENSIONS_WITH_VERSION),
            Scope::Device => self.get(EXTENSIONS_WITH_VERSION),
        };
        self.has_extension(extension)
            && (needed.is_none() || versioned.and_then(|list| list.version_of(extension)) >= needed)
    }

    pub(crate) fn read_platform<'de, D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::read(Scope::Platform, source)
    }

    pub(crate) fn read_device<'de, D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::read(Scope::Device, source)
    }

    /// Deserialises the keys that are left over once the platform or device has taken its own
    /// fields.
    fn read<'de, D: Deserializer<'de>>(scope: Scope, source: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved {
            #[serde(default)]
            errors: IndexMap<String, Failure>,
            #[serde(flatten)]
            values: UnknownKeys,
        }

        let saved = Saved::deserialize(source)?;
        let mut answers = Self::new(scope);
        for (key, json) in saved.values {
            let Some(param) = scope.by_key(&key) else {
                answers.unknown_keys.insert(key, json);
                continue;
            };
            let value = Value::from_json(param.ty, &json).ok_or_else(|| {
                D::Error::custom(format!("a {}'s `{key}` has the wrong type", scope.name()))
            })?;
            answers.record(param, Ok(value));
        }
        for (key, failure) in saved.errors {
            match scope.by_key(&key) {
                Some(param) => answers.record(param, Err(failure)),
                None => {
                    answers.other_errors.insert(key, failure);
                }
            }
        }
        Ok(answers)
    }
}

impl Serialize for Answers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for answer in self.iter() {
            if let Ok(value) = &answer.result {
                map.serialize_entry(answer.param.key, value)?;
            }
        }
        for (key, json) in &self.unknown_keys {
            map.serialize_entry(key, json)?;
        }
        map.serialize_entry("errors", &self.errors().collect::<IndexMap<_, _>>())?;
        map.end()
    }
}
