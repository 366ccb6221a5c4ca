//! JSON whose objects may repeat a key, as clinfo's do for the versions of OpenCL C.

use serde::{Deserialize, Serialize};
use serde_with::{Map, serde_as};

#[serde_as]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Node {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Vec<Node>),
    Object(#[serde_as(as = "Map<_, _>")] Vec<(String, Node)>),
}

impl Node {
    pub fn number(number: u64) -> Self {
        Self::Number(number.into())
    }

    pub fn texts(texts: impl IntoIterator<Item = String>) -> Self {
        Self::List(texts.into_iter().map(Self::Text).collect())
    }

    pub fn object<K: Into<String>>(entries: impl IntoIterator<Item = (K, Node)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, node)| (key.into(), node)).collect())
    }

    pub fn entries(&self) -> &[(String, Node)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// Spaces around a key do not count, for the sake of clinfo's `" raw "`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.trim() == key).map(|(_, node)| node)
    }
}
