//! The type of one row of the catalogue, and the builder methods that the rows are written with.
//!
//! A *parameter* is one thing that a platform or a device can be asked for, such as its name. The
//! rows themselves are in [`params`](super::params).

use super::{Type, Version};

/// Everything that the catalogue records about one parameter.
#[derive(Debug)]
pub struct Param {
    /// The number that is passed to `clGetPlatformInfo` or `clGetDeviceInfo`.
    pub code: u32,
    /// The name in JSON and on the command line.
    pub key: &'static str,
    /// The name of the constant in OpenCL's C headers, such as `CL_DEVICE_NAME`.
    pub c_name: &'static str,
    /// A second C name for the same code, such as the name that it had in an extension.
    pub alias: Option<&'static str>,
    pub ty: Type,
    pub unit: Option<Unit>,
    /// The parameter's name in a table on the screen.
    pub label: &'static str,
    /// The explanation that `clprobe explain` and the JSON schema give.
    pub help: &'static str,
    /// The OpenCL version from which every platform or device must answer the query. `None` if only
    /// extensions define the parameter.
    pub since: Option<Version>,
    /// The extensions that define the parameter. An object that lists any of them must answer the
    /// query, whatever its OpenCL version.
    pub extensions: &'static [&'static str],
    /// The version of the extension that added the parameter, if earlier versions lack it.
    pub revision: Option<Version>,
    /// A boolean parameter that must be true for the answer to mean anything.
    pub valid_if: Option<&'static Param>,
    /// Whether only some drivers have the parameter, with no way to tell which. A driver's refusal
    /// to answer is then not reported as an error.
    pub optional: bool,
    /// Whether the value is a live reading, such as free memory, which changes from run to run on
    /// an unchanged machine.
    pub reading: bool,
    /// Whether the number is shown in hexadecimal.
    pub hexadecimal: bool,
    pub sizing: Sizing,
}

/// A group of related parameters, which are shown together under one heading.
pub struct Subject {
    pub title: &'static str,
    pub params: &'static [&'static Param],
}

impl Subject {
    pub(super) const fn new(title: &'static str, params: &'static [&'static Param]) -> Self {
        Self { title, params }
    }
}

/// How to find out how large a buffer the answer needs.
#[derive(Clone, Copy, Debug)]
pub enum Sizing {
    /// Ask the driver for the size first, which is the normal way.
    Ask,
    /// Pass a buffer for this many elements. The driver returns as many as there is room for.
    RoomFor(usize),
    /// The driver refuses to give the size, but this other parameter holds the number of elements.
    CountedBy(&'static Param),
}

/// The unit of a numeric parameter.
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

    /// How many bytes one of this unit is. Returns `None` if it is not a unit of memory.
    pub fn bytes(self) -> Option<u64> {
        match self {
            Self::Bytes => Some(1),
            Self::Kibibytes => Some(1024),
            _ => None,
        }
    }
}

/// Starts a row with the defaults, which the builder methods below override.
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

impl Param {
    pub(super) const fn about(self, label: &'static str, help: &'static str) -> Self {
        Self { label, help, ..self }
    }

    pub(super) const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(super) const fn hexadecimal(self) -> Self {
        Self { hexadecimal: true, ..self }
    }

    pub(super) const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub(super) const fn reading(self) -> Self {
        Self { reading: true, ..self }
    }

    pub(super) const fn since(self, major: u32, minor: u32) -> Self {
        Self { since: Some(Version::new(major, minor, 0)), ..self }
    }

    pub(super) const fn revision(self, major: u32, minor: u32, patch: u32) -> Self {
        Self { revision: Some(Version::new(major, minor, patch)), ..self }
    }

    pub(super) const fn sized(self, sizing: Sizing) -> Self {
        Self { sizing, ..self }
    }

    pub(super) const fn unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Names the extensions that define the parameter.
    pub(super) const fn with(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }

    /// Marks a list in which a zero is not an item, but ends the list or one of its parts.
    pub(super) const fn zero_terminated(self) -> Self {
        match self.ty {
            Type::List(element) => Self { ty: Type::Properties(element), ..self },
            _ => panic!("only a list has terminators"),
        }
    }

    /// The parameter's key, its C name and its alias if it has one.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.key, self.c_name].into_iter().chain(self.alias)
    }
}

impl PartialEq for Param {
    fn eq(&self, other: &Self) -> bool {
        self.c_name == other.c_name
    }
}
