//! Describes one line of clinfo's output: its label, its parameter, how its value is written, and
//! when it is printed.
//!
//! `table.rs` lists the rows, and builds them with the `const` functions here. A *parameter* is one
//! fact that OpenCL can be asked about a platform or a device. *Human* and *raw* are clinfo's two
//! text formats (see [`Mode`]).

use clprobe_model::catalog::params::{ENDIAN_LITTLE, PCI_SLOT_ID_NV};
use clprobe_model::catalog::{Param, Query};

use super::Mode;
use super::when::When;
use super::words::Words;

/// The label in raw output of the [`Form::KernelMultiple`] row, which has no parameter to take a C
/// name from.
pub const KERNEL_MULTIPLE: &str = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";

/// One line of clinfo's output, or several lines if the value is a list or a checklist.
#[derive(Clone, Copy)]
pub struct Row {
    /// The label in human output. Leading spaces indent the row under the row above. The label is
    /// empty if the row appears only in raw output.
    pub label: &'static str,
    /// `None` for a heading, and for the [`Form::KernelMultiple`] row.
    pub param: Option<&'static Param>,
    pub form: Form,
    /// Text that follows the value in human output. It is usually a unit.
    pub suffix: &'static str,
    /// The condition under which clinfo prints the row.
    pub when: When,
    /// The only mode that has this row, or `None` if both modes have it.
    pub mode: Option<Mode>,
    /// Whether raw output and JSON use the parameter's alias instead of its main C name.
    pub aliased: bool,
}

/// How a row's value is written, where the parameter's type alone does not decide that.
///
/// The examples show human output. `write/spelling.rs` writes each form, and `read/values.rs`
/// parses it.
#[derive(Clone, Copy)]
pub enum Form {
    /// A string, a decimal number, or `Yes` or `No`.
    Plain,
    /// A label with no value, above a group of rows.
    Heading,
    /// A number in hexadecimal: `0x10de`.
    Hex,
    /// A number of bytes, followed by a rounded size: `65536 (64KiB)`.
    Memory,
    /// AMD's list of amounts in KiB, each with a rounded size: `2048 (2MiB) 4096 (4MiB)`.
    FreeMemory,
    /// A number of bits: `1024 bits (128 bytes)`.
    BitsAndBytes,
    /// Nanoseconds since 1970, followed by the date: `0ns (Thu Jan  1 00:00:00 1970)`.
    TimeOffset,
    /// A version that is packed into an integer: `0xc00000 (3.0.0)`.
    Version,
    /// A list of names with packed versions, one on each line: `cl_khr_fp64  0x400000 (1.0.0)`.
    NameVersions,
    /// A locally unique identifier, by which Windows knows a device: `0102-030405060708`.
    Luid,
    /// A list of numbers, with this separator in human output: `1024x1024x64`.
    Numbers(&'static str),
    /// The positions of the set bits, as ranges: `0-3, 8`.
    Ranges,
    /// A bitfield, as the words for its set bits: `relaxed, work-group scope`.
    Flags(Words),
    /// A bitfield that has one `Yes` or `No` line for each flag. In raw output it is like `Flags`.
    Checklist(Words),
    /// The checklist for one floating-point type. The type exists if the device has one of these
    /// extensions, or always if the list is empty. For a type that does not exist, the value is
    /// `(n/a)`.
    Precision(Words, &'static [&'static str]),
    /// One member of an enum: `Read/Write`.
    Choice(Words),
    /// A list of members of an enum: `equally, by counts`.
    Choices(Words, Unknown),
    /// Intel's groups of graphics APIs that can be used with OpenCL at once: `GL D3D11, VA-API`.
    Interops,
    /// Intel's kinds of command queue. Each has a name, a count, properties and capabilities.
    QueueFamilies,
    /// The other devices that an AMD GPU can copy memory to directly: `[ 0:1 ]`.
    Peers,
    /// A PCI address that is the answer to a single query: `PCI-E, 0000:03:00.0`.
    PciAddress,

    // The forms from here to `VectorWidths` combine several parameters in one line. Only human
    // output uses them. Raw output has a separate row for each parameter.
    /// A PCI address that is put together from NVIDIA's bus, slot and domain parameters.
    NvidiaPciAddress,
    /// The values of these parameters, with this separator between them: `16384x16384`.
    Joined(&'static [&'static Param], &'static str),
    /// The size of an address and the byte order: `64, Little-Endian`.
    AddressBits,
    /// A type's preferred and native vector widths: `1 / 1 (cl_khr_fp64)`. The fields are the
    /// parameter for the native width, and the extensions that provide the type.
    VectorWidths(&'static Param, &'static [&'static str]),

    /// The heading of the rows on splitting a device into sub-devices. Its value says why the
    /// device supports that: `(core, cl_ext_device_fission)`. Only human output has it.
    PartitionHeading,
    /// The number that a work-group's size should be a multiple of. This value is no answer of the
    /// device. clinfo builds a small kernel (a function that runs on the device) and queries that.
    KernelMultiple,
}

/// How a [`Form::Choices`] list writes a value that clinfo has no word for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    /// `0x2069`.
    Hex,
    /// `<unknown> (0x2069)`, for the affinity domains along which a device can be split.
    Domain,
    /// `by <unknown> (0x2069)`, for the ways to split a device. Zero is written as `None`.
    Scheme,
}

pub const fn without_param(label: &'static str, form: Form) -> Row {
    Row { label, param: None, form, suffix: "", when: When::Always, mode: None, aliased: false }
}

/// A row that is always printed, in both modes. The methods of [`Row`] can restrict that.
pub const fn row<Of, Shape>(label: &'static str, query: Query<Of, Shape>, form: Form) -> Row {
    Row { param: Some(query.param), ..without_param(label, form) }
}

pub const fn plain<Of, Shape>(label: &'static str, query: Query<Of, Shape>) -> Row {
    row(label, query, Form::Plain)
}

pub const fn heading(label: &'static str) -> Row {
    without_param(label, Form::Heading).human()
}

/// A row that appears only in raw output and JSON.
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

    /// Restricts the row to human output.
    pub const fn human(self) -> Self {
        Self { mode: Some(Mode::Human), ..self }
    }

    pub const fn aliased(self) -> Self {
        Self { aliased: true, ..self }
    }

    pub fn appears_in(&self, mode: Mode) -> bool {
        self.mode.is_none_or(|only| only == mode)
    }

    /// Whether `query` is for the row's main parameter.
    pub fn shows<Of, Shape>(&self, query: Query<Of, Shape>) -> bool {
        self.param == Some(query.param)
    }

    /// The row's label in raw output, and its key in JSON. A heading has an empty C name.
    pub fn c_name(&self) -> &'static str {
        match (self.form, self.param) {
            (Form::KernelMultiple, _) => KERNEL_MULTIPLE,
            (_, Some(Param { alias: Some(alias), .. })) if self.aliased => alias,
            (_, Some(param)) => param.c_name,
            (_, None) => "",
        }
    }

    /// The parameters that must all be answered for the row to have a value, starting with
    /// [`Self::param`]. A [`Form::Joined`] row lists that first parameter twice.
    pub fn params(&self) -> Vec<&'static Param> {
        let others: &[&Param] = match &self.form {
            Form::Joined(params, _) => params,
            Form::NvidiaPciAddress => &[PCI_SLOT_ID_NV.param],
            Form::AddressBits => &[ENDIAN_LITTLE.param],
            Form::VectorWidths(native, _) => std::slice::from_ref(native),
            _ => &[],
        };
        self.param.iter().chain(others).copied().collect()
    }
}
