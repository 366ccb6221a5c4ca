//! What one platform or device said to each query.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::de::Error;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Failure, Later, Value};
use crate::catalog::{Param, Scope, Version};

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
    by_key: BTreeMap<&'static str, Answer>,
    /// Failures of anything but a catalogued query: listing devices, or a later release's keys.
    pub other_errors: IndexMap<String, Failure>,
    later: Later,
}

impl Answers {
    pub fn new(scope: Scope) -> Self {
        Self { scope, by_key: BTreeMap::new(), other_errors: IndexMap::new(), later: Later::new() }
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub fn insert(&mut self, answer: Answer) {
        self.by_key.insert(answer.param.key, answer);
    }

    pub fn record(&mut self, param: &'static Param, result: Result<Value, Failure>) {
        self.insert(Answer { param, result, bytes: None });
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Answer) -> bool) {
        self.by_key.retain(|_, answer| keep(answer));
    }

    pub fn get(&self, key: &str) -> Option<&Answer> {
        self.by_key.get(key)
    }

    /// In the catalogue's order.
    pub fn iter(&self) -> impl Iterator<Item = &Answer> {
        self.scope.params().filter_map(|param| self.get(param.key))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Answer> {
        self.by_key.values_mut()
    }

    pub fn errors(&self) -> impl Iterator<Item = (&str, &Failure)> {
        let own = self.iter().filter_map(|a| Some((a.param.key, a.result.as_ref().err()?)));
        own.chain(self.other_errors.iter().map(|(key, failure)| (key.as_str(), failure)))
    }

    pub fn value(&self, key: &str) -> Option<&Value> {
        self.get(key)?.result.as_ref().ok()
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.value(key)?.as_number()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.value(key)?.as_str()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.value(key) == Some(&Value::Bool(true))
    }

    /// The items of a list; none if it is absent.
    pub fn items(&self, key: &str) -> &[Value] {
        self.value(key).map_or(&[], Value::items)
    }

    /// Whether a list or a bitfield has an item of this name.
    pub fn has(&self, key: &str, name: &str) -> bool {
        self.items(key).iter().any(|item| item.name() == Some(name))
    }

    pub fn opencl_version(&self) -> Option<Version> {
        Version::in_banner(self.text("version")?)
    }

    pub fn read_platform<'de, D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::read(Scope::Platform, source)
    }

    pub fn read_device<'de, D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::read(Scope::Device, source)
    }

    fn read<'de, D: Deserializer<'de>>(scope: Scope, source: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved {
            #[serde(default)]
            errors: IndexMap<String, Failure>,
            #[serde(flatten)]
            values: Later,
        }

        let saved = Saved::deserialize(source)?;
        let mut answers = Self::new(scope);
        for (key, json) in saved.values {
            let Some(param) = scope.by_key(&key) else {
                answers.later.insert(key, json);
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
        for (key, json) in &self.later {
            map.serialize_entry(key, json)?;
        }
        map.serialize_entry("errors", &self.errors().collect::<IndexMap<_, _>>())?;
        map.end()
    }
}
