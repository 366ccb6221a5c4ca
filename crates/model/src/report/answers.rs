//! What one platform or device said to each query.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Failure, Lookup, Set, UnknownKeys, Value};
use crate::catalog::params::*;
use crate::catalog::{Param, Query, Scope, Shape, Version};

#[derive(Clone, Debug)]
pub struct Answer {
    pub param: &'static Param,
    pub result: Result<Value, Failure>,
    /// As the driver gave them. Only a live run has them.
    pub bytes: Option<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct Answers {
    scope: Scope,
    /// Boxed, since about half of the tree's slots stay empty.
    by_code: BTreeMap<u32, Box<Answer>>,
    /// Failures of anything but a catalogued query: listing devices, or a later release's keys.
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

    /// In the catalogue's order.
    pub fn iter(&self) -> impl Iterator<Item = &Answer> {
        self.scope.params().filter_map(|param| self.answer(param))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Answer> {
        self.by_code.values_mut().map(Box::as_mut)
    }

    pub fn forget_bytes(&mut self) {
        self.iter_mut().for_each(|answer| answer.bytes = None);
    }

    pub fn errors(&self) -> impl Iterator<Item = (&str, &Failure)> {
        let of_parameters =
            self.iter().filter_map(|a| Some((a.param.key, a.result.as_ref().err()?)));
        of_parameters.chain(self.other_errors.iter().map(|(key, failure)| (key.as_str(), failure)))
    }

    /// For code that handles any parameter. Code that names one uses [`Self::typed`].
    pub fn lookup(&self, param: &Param) -> Lookup<'_, &Value> {
        match self.answer(param).map(|answer| &answer.result) {
            Some(Ok(value)) => Lookup::Value(value),
            Some(Err(failure)) => Lookup::Failed(failure),
            None if param.optional || self.applies(param) == Some(false) => Lookup::NotApplicable,
            None => Lookup::NotRecorded,
        }
    }

    pub fn typed<Subject, S: Shape>(&self, query: Query<Subject, S>) -> Lookup<'_, S::Value<'_>> {
        self.lookup(query.param).and_then(S::read)
    }

    pub fn get<Subject, S: Shape>(&self, query: Query<Subject, S>) -> Option<S::Value<'_>> {
        S::read(self.value(query.param)?)
    }

    pub fn value(&self, param: &Param) -> Option<&Value> {
        self.answer(param)?.result.as_ref().ok()
    }

    pub fn is_true(&self, param: &Param) -> bool {
        self.value(param) == Some(&Value::Bool(true))
    }

    pub fn opencl_version(&self) -> Option<Version> {
        Version::in_banner(self.value(self.scope.version())?.as_str()?)
    }

    /// Whether a device is of the embedded profile, for which the specification asks less.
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

    /// Whether the object must answer this query, by its OpenCL version and its extensions.
    /// `None` if that depends on one of those, and it is not known.
    pub fn applies(&self, param: &Param) -> Option<bool> {
        if param.valid_if.and_then(|flag| self.value(flag)) == Some(&Value::Bool(false)) {
            return Some(false);
        }
        let is_core = param
            .since
            .is_some_and(|since| since <= Version::FIRST || self.opencl_version() >= Some(since));
        if is_core || param.extensions.iter().any(|name| self.has_revision(name, param.revision)) {
            return Some(true);
        }
        let version_is_missing = param.since.is_some() && self.opencl_version().is_none();
        let list_is_missing = !param.extensions.is_empty() && self.extensions().is_none();
        if version_is_missing || list_is_missing { None } else { Some(false) }
    }

    fn has_revision(&self, extension: &str, needed: Option<Version>) -> bool {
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
                None => drop(answers.other_errors.insert(key, failure)),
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
