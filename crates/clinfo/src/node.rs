//! A JSON value whose objects may repeat a key. It is used to write and to read clinfo's JSON.
//!
//! `serde_json::Value` keeps only one value for each key, and clinfo repeats keys. For example, the
//! versions of the OpenCL C language that a device supports are all under the key `"OpenCL C"`.

use serde::{Deserialize, Serialize};
use serde_with::{Map, serde_as};

/// Any JSON value. An object keeps all its entries, in their original order.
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

    /// An object's entries. Any other kind of value has none.
    pub fn entries(&self) -> &[(String, Node)] {
        if let Self::Object(entries) = self { entries } else { &[] }
    }

    /// The first value under `key`. Spaces around a key are ignored, because clinfo writes some
    /// `"raw"` keys as `" raw "`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.trim() == key).map(|(_, node)| node)
    }
}
