//! One row of the catalogue.

use super::{Type, Version};

#[derive(Debug)]
pub struct Param {
    pub code: u32,
    /// The name in JSON and on the command line.
    pub key: &'static str,
    pub c_name: &'static str,
    pub alias: Option<&'static str>,
    pub ty: Type,
    pub unit: Option<Unit>,
    pub label: &'static str,
    pub help: &'static str,
    /// It applies from this OpenCL version on, and wherever one of `extensions` is present.
    pub since: Option<Version>,
    pub extensions: &'static [&'static str],
    /// The revision of the extension that added it.
    pub revision: Option<Version>,
    /// A boolean parameter that must be true for the answer to mean anything.
    pub valid_if: Option<&'static Param>,
    /// Only some drivers have it and nothing says which, so a refusal is no error.
    pub optional: bool,
    /// It changes from run to run on an unchanged machine.
    pub reading: bool,
    pub hexadecimal: bool,
    pub sizing: Sizing,
}

/// Parameters that are read together, under one title.
pub struct Subject {
    pub title: &'static str,
    pub params: &'static [&'static Param],
}

impl Subject {
    pub(super) const fn new(title: &'static str, params: &'static [&'static Param]) -> Self {
        Self { title, params }
    }
}

/// How to learn the length of a list.
#[derive(Clone, Copy, Debug)]
pub enum Sizing {
    Ask,
    /// The driver gives as many elements as there is room for.
    RoomFor(usize),
    /// The driver refuses a size query; this other parameter has the count.
    CountedBy(&'static Param),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bits,
    Bytes,
    Celsius,
    Kibibytes,
    Megahertz,
    Nanoseconds,
    Pixels,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Bits => "bits",
            Self::Bytes => "bytes",
            Self::Celsius => "degrees Celsius",
            Self::Kibibytes => "KiB",
            Self::Megahertz => "MHz",
            Self::Nanoseconds => "ns",
            Self::Pixels => "pixels",
        }
    }

    /// How many bytes one of this unit is, for the units of memory.
    pub fn bytes(self) -> Option<u64> {
        match self {
            Self::Bytes => Some(1),
            Self::Kibibytes => Some(1024),
            _ => None,
        }
    }
}

pub(super) const fn param(code: u32, key: &'static str, c_name: &'static str, ty: Type) -> Param {
    Param {
        code,
        key,
        c_name,
        alias: None,
        ty,
        unit: None,
        label: "",
        help: "",
        since: None,
        extensions: &[],
        revision: None,
        valid_if: None,
        optional: false,
        reading: false,
        hexadecimal: false,
        sizing: Sizing::Ask,
    }
}

#[rustfmt::skip]
impl Param {
    pub(super) const fn about(self, label: &'static str, help: &'static str) -> Self { Self { label, help, ..self } }
    pub(super) const fn alias(self, alias: &'static str) -> Self { Self { alias: Some(alias), ..self } }
    pub(super) const fn hexadecimal(self) -> Self { Self { hexadecimal: true, ..self } }
    pub(super) const fn optional(self) -> Self { Self { optional: true, ..self } }
    pub(super) const fn reading(self) -> Self { Self { reading: true, ..self } }
    pub(super) const fn since(self, major: u32, minor: u32) -> Self { Self { since: Some(Version::new(major, minor, 0)), ..self } }
    pub(super) const fn revision(self, major: u32, minor: u32, patch: u32) -> Self { Self { revision: Some(Version::new(major, minor, patch)), ..self } }
    pub(super) const fn sized(self, sizing: Sizing) -> Self { Self { sizing, ..self } }
    pub(super) const fn unit(self, unit: Unit) -> Self { Self { unit: Some(unit), ..self } }
    pub(super) const fn with(self, extensions: &'static [&'static str]) -> Self { Self { extensions, ..self } }
}

impl Param {
    /// Marks a list in which a zero ends the list or one of its parts, and is no item.
    pub(super) const fn zero_terminated(self) -> Self {
        match self.ty {
            Type::List(element) => Self { ty: Type::Properties(element), ..self },
            _ => panic!("only a list has terminators"),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.key, self.c_name].into_iter().chain(self.alias)
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.c_name == other.c_name
    }
}
