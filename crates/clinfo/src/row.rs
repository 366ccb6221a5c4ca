//! One line of clinfo's output: its label, its parameter, its form and its condition.

use clprobe_model::catalog::params::{ENDIAN_LITTLE, PCI_SLOT_ID_NV};
use clprobe_model::catalog::{Param, Query};

use super::Mode;
use super::when::When;
use super::words::Words;

pub const KERNEL_MULTIPLE: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";

#[derive(Clone, Copy)]
pub struct Row {
    /// With its indent.
    pub label: &'static str,
    /// `None` for a heading and for the kernel's line.
    pub param: Option<&'static Param>,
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
    Joined(&'static [&'static Param], &'static str),
    AddressBits,
    /// The native width, and the extensions that the type depends on.
    VectorWidths(&'static Param, &'static [&'static str]),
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

pub const fn without_param(label: &'static str, form: Form) -> Row {
    Row { label, param: None, form, suffix: "", when: When::Always, mode: None, aliased: false }
}

pub const fn row<Of, Shape>(label: &'static str, query: Query<Of, Shape>, form: Form) -> Row {
    Row { param: Some(query.param), ..without_param(label, form) }
}

pub const fn plain<Of, Shape>(label: &'static str, query: Query<Of, Shape>) -> Row {
    row(label, query, Form::Plain)
}

pub const fn heading(label: &'static str) -> Row {
    without_param(label, Form::Heading).human()
}

pub const fn raw<Of, Shape>(query: Query<Of, Shape>) -> Row {
    Row { mode: Some(Mode::Raw), ..plain("", query) }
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

    pub fn shows<Of, Shape>(&self, query: Query<Of, Shape>) -> bool {
        self.param == Some(query.param)
    }

    pub fn c_name(&self) -> &'static str {
        match (self.form, self.param) {
            (Form::KernelMultiple, _) => KERNEL_MULTIPLE,
            (_, Some(Param { alias: Some(alias), .. })) if self.aliased => alias,
            (_, Some(param)) => param.c_name,
            (_, None) => "",
        }
    }

    /// The parameters without which it has nothing to print, starting with [`Self::param`].
    pub fn params(&self) -> Vec<&'static Param> {
        let more: &[&Param] = match &self.form {
            Form::Joined(params, _) => params,
            Form::NvidiaPciAddress => &[PCI_SLOT_ID_NV.param],
            Form::AddressBits => &[ENDIAN_LITTLE.param],
            Form::VectorWidths(native, _) => std::slice::from_ref(native),
            _ => &[],
        };
        self.param.iter().chain(more).copied().collect()
    }
}
