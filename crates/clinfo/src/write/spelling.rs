//! How each form of value is spelt in clinfo's two text modes.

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

/// Starts a further line of a value, under the first.
const NEXT_LINE: &str = "\n                                                  ";

fn separator(mode: Mode) -> &'static str {
    if mode == Mode::Human { ", " } else { " | " }
}

pub fn value(cell: &Cell, mode: Mode) -> String {
    let human = mode == Mode::Human;
    let (number, answers) = (cell.number(), cell.answers);
    let of = |param| answers.value(param).and_then(Value::as_number).unwrap_or(0);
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
        Form::Luid => {
            let digits =
                cell.value().as_str().filter(|_| cell.is_defined()).unwrap_or("0000000000000000");
            escape(
                &digits
                    .split_at_checked(4)
                    .map_or(digits.into(), |(first, rest)| format!("{first}-{rest}")),
            )
            .into()
        }
        Form::Numbers(between) if human => join(cell.value().items(), between),
        Form::Numbers(_) | Form::FreeMemory => join(cell.value().items(), " "),
        Form::Checklist(words) if human => checklist_with_reason(cell, words),
        Form::Precision(words, extensions) if human => match has_any_extension(answers, extensions)
        {
            true => format!(
                "({}){}",
                extension_among(cell, extensions).unwrap_or("core"),
                checklist(words, number)
            ),
            false => "(n/a)".into(),
        },
        Form::Precision(words, _) => known_flags(words, number, mode).join(separator(mode)),
        Form::Flags(words) | Form::Checklist(words) => {
            flags(words, number, mode).join(separator(mode))
        }
        Form::Choice(words) => words.word(number, mode).map_or_else(|| hex(number), Into::into),
        Form::Choices(words, unknown) => choices(cell, words, unknown, mode).join(separator(mode)),
        Form::Interops => interops(&cell.numbers(), mode),
        Form::QueueFamilies => queue_families(cell.value(), mode),
        Form::Peers => format!("[ {} ]", join(cell.value().items(), separator(mode))),
        Form::PciAddress => match TopologyAmd::from_value(cell.value()).map(|it| it.kind) {
            Some(TopologyType::Unknown(0)) => String::new(),
            Some(other @ TopologyType::Unknown(_)) => format!("<unknown ({other})>"),
            _ => pci(PciAddress::in_struct(cell.value())),
        },
        Form::NvidiaPciAddress => pci(answers
            .get(PCI_BUS_INFO_KHR)
            .map(PciAddress::from)
            .or(PciAddress::of_nvidia(answers))),
        Form::Joined(params, between) => join(params.iter().map(|param| of(param)), between),
        Form::AddressBits => format!(
            "{number}, {}-Endian",
            if answers.is_true(ENDIAN_LITTLE.param) { "Little" } else { "Big" }
        ),
        Form::VectorWidths(native, []) => format!("{number:8} / {:<8}", of(native)),
        Form::VectorWidths(native, extensions) => {
            format!(
                "{number:8} / {:<8} ({})",
                of(native),
                extension_among(cell, extensions).unwrap_or("n/a")
            )
        }
        Form::PartitionHeading => {
            match reasons(cell, Version::new(1, 2, 0), "cl_ext_device_fission") {
                none if none.is_empty() => "(n/a)".into(),
                reasons => format!("({reasons})"),
            }
        }
        Form::Plain
        | Form::Memory
        | Form::BitsAndBytes
        | Form::TimeOffset
        | Form::Ranges
        | Form::KernelMultiple => plain(cell, mode),
    }
}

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

fn pci(address: Option<PciAddress>) -> String {
    address.map(|address| format!("PCI-E, {address}")).unwrap_or_default()
}

fn extension_among(cell: &Cell, extensions: &[&'static str]) -> Option<&'static str> {
    extensions.iter().copied().find(|name| cell.answers.has_extension(name))
}

/// Why a feature is there: `core`, an extension, or both.
fn reasons(cell: &Cell, since: Version, extension: &'static str) -> String {
    let core = (cell.answers.opencl_version() >= Some(since)).then_some("core");
    join(core.into_iter().chain(extension_among(cell, &[extension])), ", ")
}

fn checklist(words: Words, bits: u64) -> String {
    words
        .spelt(Mode::Human)
        .map(|(bit, word)| format!("\n{}", labelled(4, word, yes_or_no(bits & bit != 0))))
        .collect()
}

fn checklist_with_reason(cell: &Cell, words: Words) -> String {
    let list = checklist(words, cell.number());
    if cell.row.shows(SVM_CAPABILITIES) {
        return format!("({}){list}", reasons(cell, Version::new(2, 0, 0), "cl_amd_svm"));
    }
    if cell.row.shows(QUEUE_PROPERTIES)
        && cell.answers.has_extension("cl_intel_exec_by_local_thread")
    {
        return format!("{list}\n{}", labelled(4, "Local thread execution (Intel)", "Yes"));
    }
    list
}

pub fn known_flags(words: Words, bits: u64, mode: Mode) -> Vec<String> {
    words.spelt(mode).filter(|(bit, _)| bits & bit != 0).map(|(_, word)| word.into()).collect()
}

/// The known flags, then all the others as one number.
pub fn flags(words: Words, bits: u64, mode: Mode) -> Vec<String> {
    let others = words.spelt(mode).fold(bits, |rest, (bit, _)| rest & !bit);
    known_flags(words, bits, mode).into_iter().chain((others != 0).then(|| hex(others))).collect()
}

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

fn interops(numbers: &[u64], mode: Mode) -> String {
    let groups = numbers.strip_suffix(&[0]).unwrap_or(numbers).split(|&number| number == 0);
    let spell =
        |&number: &u64| words::INTEROPS.word(number, mode).map_or_else(|| hex(number), Into::into);
    join(groups.map(|group| join(group.iter().map(spell), " ")), separator(mode))
}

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

/// A queue family's name, count, properties and capabilities.
pub fn family(entry: &Value) -> (&str, u64, u64, u64) {
    let bits = |key, words: Words| entry.field(key).map_or(0, |flags| flags.bits(words.names));
    let count = entry.field("count").and_then(Value::as_number).unwrap_or(0);
    (
        entry.name().unwrap_or_default(),
        count,
        bits("properties", words::QUEUE),
        bits("capabilities", words::INTEL_QUEUE),
    )
}

fn queue_families(list: &Value, mode: Mode) -> String {
    let entries = list.items().iter().map(family).map(|(name, count, properties, capabilities)| {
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
