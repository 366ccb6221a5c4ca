//! Formats a row's value as text, for human or for raw output.
//!
//! [`Form`] has an example of each form of value. `read/values.rs` does the reverse, so a change
//! here usually needs a change there.

use clprobe_model::catalog::CType;
use clprobe_model::catalog::Version;
use clprobe_model::catalog::params::{
    ENDIAN_LITTLE, PCI_BUS_INFO_KHR, QUEUE_PROPERTIES, SVM_CAPABILITIES,
};
use clprobe_model::catalog::types::{TopologyAmd, TopologyType};
use clprobe_model::report::{PciAddress, Value};
use clprobe_model::text::{escape, join};

use super::cell::Cell;
use super::numbers::{date, hex, ranges, rounded_size};
use super::phrases::labelled;
use crate::Mode;
use crate::plan::has_any_extension;
use crate::row::{Form, Unknown};
use crate::words;
use crate::words::Words;

/// A line break and the indent that puts the next item of a list under the first item.
const NEXT_LINE: &str = "\n                                                  ";

/// What stands between the flags of a bitfield, or between the items of a list.
fn separator(mode: Mode) -> &'static str {
    if mode == Mode::Human { ", " } else { " | " }
}

/// The text of a cell's value, without the row's suffix. It may have several lines.
pub fn value(cell: &Cell, mode: Mode) -> String {
    let human = mode == Mode::Human;
    let number = cell.number();
    let answers = cell.answers;
    let number_of = |param| answers.value(param).and_then(Value::as_number).unwrap_or(0);
    match cell.row.form {
        Form::Heading => String::new(),
        Form::Hex => hex(number),
        Form::Memory if human && number > 1024 => format!("{number} ({})", rounded_size(number)),
        Form::FreeMemory if human => join(
            cell.numbers()
                .iter()
                .map(|kib| format!("{kib} ({})", rounded_size(kib.wrapping_mul(1024)))),
            " ",
        ),
        Form::BitsAndBytes if human => format!("{number} bits ({} bytes)", number / 8),
        Form::TimeOffset if human => format!("{number}ns ({})", date(number)),
        Form::Ranges if human => ranges(number),
        Form::Version if human => format!("{} ({})", hex(number), Version::unpack(number as u32)),
        Form::Version => hex(number),
        Form::NameVersions => name_versions(cell.value(), mode),
        Form::Luid => luid(cell),
        Form::Numbers(between) if human => join(cell.value().items(), between),
        Form::Numbers(_) | Form::FreeMemory => join(cell.value().items(), " "),
        Form::Checklist(words) if human => checklist_with_extras(cell, words),
        Form::Precision(words, extensions) if human => precision_checklist(cell, words, extensions),
        Form::Precision(words, _) => known_flags(words, number, mode).join(separator(mode)),
        Form::Flags(words) | Form::Checklist(words) => {
            flags(words, number, mode).join(separator(mode))
        }
        Form::Choice(words) => words.word(number, mode).map_or_else(|| hex(number), Into::into),
        Form::Choices(words, unknown) => choices(cell, words, unknown, mode).join(separator(mode)),
        Form::Interops => interops(&cell.numbers(), mode),
        Form::QueueFamilies => queue_families(cell.value(), mode),
        Form::Peers => format!("[ {} ]", join(cell.value().items(), separator(mode))),
        Form::PciAddress => pci_struct(cell.value()),
        // The standard query is preferred to NVIDIA's own, if the report has its answer.
        Form::NvidiaPciAddress => pci(answers
            .get(PCI_BUS_INFO_KHR)
            .map(PciAddress::from)
            .or(PciAddress::of_nvidia(answers))),
        Form::Joined(params, between) => join(params.iter().map(|param| number_of(param)), between),
        Form::AddressBits => format!(
            "{number}, {}-Endian",
            if answers.is_true(ENDIAN_LITTLE.param) { "Little" } else { "Big" }
        ),
        Form::VectorWidths(native, []) => format!("{number:8} / {:<8}", number_of(native)),
        Form::VectorWidths(native, extensions) => {
            format!(
                "{number:8} / {:<8} ({})",
                number_of(native),
                extension_among(cell, extensions).unwrap_or("n/a")
            )
        }
        Form::PartitionHeading => {
            let sources = feature_sources(cell, Version::new(1, 2, 0), "cl_ext_device_fission");
            if sources.is_empty() { "(n/a)".into() } else { format!("({sources})") }
        }
        Form::Plain
        | Form::Memory
        | Form::BitsAndBytes
        | Form::TimeOffset
        | Form::Ranges
        | Form::KernelMultiple => plain(cell, mode),
    }
}

/// A boolean, a number or a string, with no decoration.
fn plain(cell: &Cell, mode: Mode) -> String {
    match (cell.value(), mode) {
        (Value::Bool(yes), Mode::Human) => yes_or_no(*yes).into(),
        (Value::Bool(true), Mode::Raw) => "CL_TRUE".into(),
        (Value::Bool(false), Mode::Raw) => "CL_FALSE".into(),
        (Value::Number(number), _) => number.to_string(),
        _ => cell.string().map_or_else(|| cell.number().to_string(), |text| escape(&text).into()),
    }
}

fn yes_or_no(yes: bool) -> &'static str {
    if yes { "Yes" } else { "No" }
}

/// A locally unique identifier, with a dash after its first four digits. It is all zeros if the
/// device says that it has no valid identifier.
fn luid(cell: &Cell) -> String {
    let digits = cell.value().as_str().filter(|_| cell.is_defined()).unwrap_or("0000000000000000");
    match digits.split_at_checked(4) {
        Some((first, rest)) => escape(&format!("{first}-{rest}")).into(),
        None => escape(digits).into(),
    }
}

/// The PCI address in the standard's struct or in AMD's. AMD's struct has a type, which can say
/// that it holds nothing (type 0), or something other than a PCI address.
fn pci_struct(value: &Value) -> String {
    match TopologyAmd::from_value(value).map(|topology| topology.kind) {
        Some(TopologyType::Unknown(0)) => String::new(),
        Some(other @ TopologyType::Unknown(_)) => format!("<unknown ({other})>"),
        _ => pci(PciAddress::in_struct(value)),
    }
}

fn pci(address: Option<PciAddress>) -> String {
    address.map(|address| format!("PCI-E, {address}")).unwrap_or_default()
}

/// The first of `extensions` that the cell's device has.
fn extension_among(cell: &Cell, extensions: &[&'static str]) -> Option<&'static str> {
    extensions.iter().copied().find(|name| cell.answers.has_extension(name))
}

/// Says where a device gets a feature from: `core` if its OpenCL version is at least `since`, the
/// name of `extension` if it has that, or both. The text is empty if neither is true.
fn feature_sources(cell: &Cell, since: Version, extension: &'static str) -> String {
    let core = (cell.answers.opencl_version() >= Some(since)).then_some("core");
    join(core.into_iter().chain(extension_among(cell, &[extension])), ", ")
}

/// One `Yes` or `No` line for each flag. Every line starts with a line break, so that the list can
/// follow a label.
fn checklist(words: Words, bits: u64) -> String {
    words
        .spellings(Mode::Human)
        .map(|(bit, word)| format!("\n{}", labelled(4, word, yes_or_no(bits & bit != 0))))
        .collect()
}

/// The checklist for a floating-point type, after the extension that provides the type.
fn precision_checklist(cell: &Cell, words: Words, extensions: &[&'static str]) -> String {
    if !has_any_extension(cell.answers, extensions) {
        return "(n/a)".into();
    }
    let source = extension_among(cell, extensions).unwrap_or("core");
    format!("({source}){}", checklist(words, cell.number()))
}

/// A checklist with the extras that clinfo adds to two rows. The row on shared virtual memory says
/// where the feature comes from, and the row on queue properties has a line for one Intel
/// extension.
fn checklist_with_extras(cell: &Cell, words: Words) -> String {
    let list = checklist(words, cell.number());
    if cell.row.shows(SVM_CAPABILITIES) {
        return format!("({}){list}", feature_sources(cell, Version::new(2, 0, 0), "cl_amd_svm"));
    }
    if cell.row.shows(QUEUE_PROPERTIES)
        && cell.answers.has_extension("cl_intel_exec_by_local_thread")
    {
        return format!("{list}\n{}", labelled(4, "Local thread execution (Intel)", "Yes"));
    }
    list
}

/// The words for the set bits that clinfo knows. Other bits are dropped.
pub fn known_flags(words: Words, bits: u64, mode: Mode) -> Vec<String> {
    words.spellings(mode).filter(|(bit, _)| bits & bit != 0).map(|(_, word)| word.into()).collect()
}

/// The words for the set bits that clinfo knows, then all other set bits as one hexadecimal number.
pub fn flags(words: Words, bits: u64, mode: Mode) -> Vec<String> {
    let unknown_bits = words.spellings(mode).fold(bits, |rest, (bit, _)| rest & !bit);
    let mut flags = known_flags(words, bits, mode);
    if unknown_bits != 0 {
        flags.push(hex(unknown_bits));
    }
    flags
}

/// The word for each member of a list of enum values.
pub fn choices(cell: &Cell, words: Words, unknown: Unknown, mode: Mode) -> Vec<String> {
    let spell = |number| match (words.word(number, mode), unknown) {
        (Some(word), _) => word.into(),
        (None, Unknown::Scheme) if number == 0 => {
            if mode == Mode::Human { "None" } else { "CL_NONE" }.into()
        }
        (None, Unknown::Scheme) => format!("by <unknown> ({})", hex(number)),
        (None, Unknown::Domain) => format!("<unknown> ({})", hex(number)),
        (None, Unknown::Hex) => hex(number),
    };
    cell.numbers().into_iter().map(spell).collect()
}

/// Intel's groups of graphics APIs. In `numbers`, a zero ends each group.
fn interops(numbers: &[u64], mode: Mode) -> String {
    let groups = numbers.strip_suffix(&[0]).unwrap_or(numbers).split(|&number| number == 0);
    let spell =
        |&number: &u64| words::INTEROPS.word(number, mode).map_or_else(|| hex(number), Into::into);
    join(groups.map(|group| join(group.iter().map(spell), " ")), separator(mode))
}

/// Takes apart one item of a [`Form::NameVersions`] list.
pub fn name_and_version(entry: &Value) -> (&str, Version) {
    let version = entry.field("version").and_then(Value::as_version);
    (entry.name().unwrap_or_default(), version.unwrap_or(Version::new(0, 0, 0)))
}

fn name_versions(list: &Value, mode: Mode) -> String {
    let entries = list.items().iter().map(name_and_version).map(|(name, version)| {
        let (name, packed) = (escape(name), hex(version.pack().into()));
        match mode {
            Mode::Human => format!("{name:65}{packed:>8} ({version})"),
            Mode::Raw => format!("{name}:{packed}"),
        }
    });
    join(entries, if mode == Mode::Human { NEXT_LINE } else { " " })
}

/// One kind of command queue on an Intel device.
pub struct QueueFamily<'a> {
    pub name: &'a str,
    /// How many queues the family has.
    pub count: u64,
    /// The bits of [`words::QUEUE`].
    pub properties: u64,
    /// The bits of [`words::INTEL_QUEUE`].
    pub capabilities: u64,
}

/// Takes apart one item of a [`Form::QueueFamilies`] list.
pub fn queue_family(entry: &Value) -> QueueFamily<'_> {
    let bits = |key, words: Words| entry.field(key).map_or(0, |flags| flags.bits(words.names));
    QueueFamily {
        name: entry.name().unwrap_or_default(),
        count: entry.field("count").and_then(Value::as_number).unwrap_or(0),
        properties: bits("properties", words::QUEUE),
        capabilities: bits("capabilities", words::INTEL_QUEUE),
    }
}

fn queue_families(list: &Value, mode: Mode) -> String {
    let entries = list.items().iter().map(|entry| {
        let QueueFamily { name, count, properties, capabilities } = queue_family(entry);
        let name = escape(name);
        let properties = flags(words::QUEUE, properties, mode).join(separator(mode));
        let capabilities = match (capabilities, mode) {
            (0, Mode::Human) => "default".into(),
            _ => flags(words::INTEL_QUEUE, capabilities, mode).join(separator(mode)),
        };
        match mode {
            Mode::Human => format!(
                "{name:65}({count})\n{:>113}  {properties}\n{:>113}  {capabilities}",
                "Queue properties", "Capabilities"
            ),
            Mode::Raw => format!("{name}:{count}:{properties}:{capabilities}"),
        }
    });
    join(entries, if mode == Mode::Human { NEXT_LINE } else { " " })
}
