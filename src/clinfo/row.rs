//! One line of clinfo's output: its label, its parameter, its form and its condition.

use super::Mode;
use super::when::When;
use super::words::Words;
use crate::catalog::{Param, Scope};

pub const KERNEL_MULTIPLE: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";

#[derive(Clone, Copy)]
pub struct Row {
    /// With its indent.
    pub label: &'static str,
    /// The catalogue's key; empty for a heading and for the kernel's line.
    pub key: &'static str,
    pub form: Form,
    /// After the value, for people.
    pub suffix: &'static str,
    pub when: When,
    /// The only mode that has this row, if not both.
    pub mode: Option<Mode>,
    /// It goes by the parameter's other C name.
    pub aliased: bool,
}

/// How a value is spelt, where that is more than its type says.
#[derive(Clone, Copy)]
pub enum Form {
    Plain,
    Heading,
    Hex,
    /// With a rounded size after it.
    Memory,
    FreeMemory,
    BitsAndBytes,
    TimeOffset,
    Version,
    NameVersions,
    Luid,
    /// A list of numbers, with this between them for people.
    Numbers(&'static str),
    /// The set bits, as ranges.
    Ranges,
    Flags(Words),
    /// For people, one Yes or No line for each flag.
    Checklist(Words),
    /// A checklist that applies under one of these extensions, or with none, always.
    Precision(Words, &'static [&'static str]),
    Choice(Words),
    Choices(Words, Unknown),
    Interops,
    QueueFamilies,
    Peers,
    PciAddress,
    /// The rest are for people only, and gather several parameters in one line.
    NvidiaPciAddress,
    Joined(&'static [&'static str], &'static str),
    AddressBits,
    /// The native width's key, and the extensions that the type depends on.
    VectorWidths(&'static str, &'static [&'static str]),
    PartitionHeading,
    KernelMultiple,
}

/// How a list spells a value that clinfo has no word for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Hex,
    Domain,
    /// As [`Self::Domain`] after "by", and zero is "None".
    Scheme,
}

pub const fn row(label: &'static str, key: &'static str, form: Form) -> Row {
    Row { label, key, form, suffix: "", when: When::Always, mode: None, aliased: false }
}

pub const fn plain(label: &'static str, key: &'static str) -> Row {
    row(label, key, Form::Plain)
}

pub const fn heading(label: &'static str) -> Row {
    row(label, "", Form::Heading).human()
}

pub const fn raw(key: &'static str) -> Row {
    Row { mode: Some(Mode::Raw), ..plain("", key) }
}

impl Row {
    pub const fn when(self, when: When) -> Self {
        Self { when, ..self }
    }

    pub const fn suffix(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    pub const fn human(self) -> Self {
        Self { mode: Some(Mode::Human), ..self }
    }

    pub const fn aliased(self) -> Self {
        Self { aliased: true, ..self }
    }

    pub fn is_in(&self, mode: Mode) -> bool {
        self.mode.is_none_or(|only| only == mode)
    }

    pub fn param(&self, scope: Scope) -> Option<&'static Param> {
        scope.by_key(self.key)
    }

    pub fn c_name(&self, scope: Scope) -> &'static str {
        match (self.form, self.param(scope)) {
            (Form::KernelMultiple, _) => KERNEL_MULTIPLE,
            (_, Some(param)) => param.alias.filter(|_| self.aliased).unwrap_or(param.c_name),
            (_, None) => "",
        }
    }

    /// The parameters without which it has nothing to print, its own first.
    pub fn keys(&self) -> Vec<&'static str> {
        let more: &[&str] = match &self.form {
            Form::Heading | Form::PartitionHeading | Form::KernelMultiple => return Vec::new(),
            Form::Joined(keys, _) => keys,
            Form::NvidiaPciAddress => &["pci_slot_id_nv"],
            Form::AddressBits => &["endian_little"],
            Form::VectorWidths(native, _) => std::slice::from_ref(native),
            _ => &[],
        };
        [&[self.key], more].concat()
    }
}
