//! Parses the text after a row's label into typed values. This is the reverse of
//! `write/spelling.rs`.
//!
//! The row's [`Form`] says what to expect. Most forms are parsed by the same code for human output,
//! raw output and AMD's program:
//!
//! ```text
//! 65536 (64KiB)                                a number; the rounded size is ignored
//! 16384x16384 pixels                           two parameters in one row
//! GPU, Default                                 flags in human output
//! CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT  flags in raw output
//! <getInfo:12: get CL_DEVICE_NAME : error -30> a query that failed
//! ```
//!
//! Unless it says otherwise, a function here returns `None` for text that it does not understand.

use std::sync::LazyLock;

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::TopologyType;
use clprobe_model::catalog::{Element, Param, Type, Version};
use clprobe_model::decode;
use clprobe_model::report::{Answers, Failure, Goal, KernelRun, PciAddress, Stage, Value};
use clprobe_model::text::join;
use regex_lite::Regex;

use super::ending::stage_named_in;
use crate::Mode;
use crate::row::{Form, Row};
use crate::words;
use crate::words::Words;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// A failed query, such as `<get CL_DEVICE_NAME : error -30>`. It captures the error code.
static ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<.*:\s+error\s+(-?\d+)>"));
/// A queue family in human output, such as `ccs   (4)`. It captures the name and the count.
static FAMILY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*\((\d+)\)\s*$"));
/// A queue family in raw output, which starts with `name:count:properties:`.
static RAW_FAMILY: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^\s:]+):(\d+):([^:]*):"));
/// A PCI bus, device and function as AMD's program prints them: `PCI[ B#3, D#0, F#0 ]`.
static AMD_TOPOLOGY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"B#(-?\d+),\s*D#(\d+),\s*F#(\d+)"));

/// Parses `text` as the value of `row`, and stores the result in `answers`. A row may give answers
/// for several parameters, or for none. Returns `None` if the text was not understood.
pub fn record(row: &Row, text: &str, mode: Mode, answers: &mut Answers) -> Option<()> {
    let Some(param) = row.param else { return Some(()) };
    if let Some(failure) = failure(text) {
        // In a row with several parameters, the message names the one whose query failed.
        let named = row.params().into_iter().rfind(|other| text.contains(other.c_name));
        let failed = named.unwrap_or(param);
        if !failed.optional {
            answers.record(failed, Err(failure));
        }
        return Some(());
    }
    // This is clinfo's complaint about an answer's size. It has neither a value nor an error code.
    if text.starts_with('<') && text.contains("size mismatch") {
        return Some(());
    }
    let text = if text.trim() == "(n/a)" { "" } else { text };
    // The forms that combine several parameters give a number for each of them.
    let several: Vec<(&Param, u64)> = match row.form {
        // clinfo prints the peers as memory addresses, which mean nothing outside its process.
        Form::Peers => Vec::new(),
        Form::NvidiaPciAddress => {
            let address = pci_address(text)?;
            // NVIDIA's "slot" packs the device and function numbers together.
            let slot = address.device << 3 | address.function;
            let mut parts = vec![(PCI_BUS_ID_NV.param, address.bus), (PCI_SLOT_ID_NV.param, slot)];
            let has_domain = text.matches(':').count() == 2;
            if has_domain {
                parts.push((PCI_DOMAIN_ID_NV.param, address.domain));
            }
            parts
        }
        // The planar YUV width is dropped, because clinfo prints the 2D image width in its place.
        Form::Joined(params, _) => params
            .iter()
            .copied()
            .zip(numbers(text)?)
            .filter(|(param, _)| *param != PLANAR_YUV_MAX_WIDTH_INTEL.param)
            .collect(),
        Form::VectorWidths(native, _) => [param, native].into_iter().zip(numbers(text)?).collect(),
        Form::AddressBits => {
            let mut parts = vec![(param, number(text)?)];
            if text.contains("Endian") {
                parts.push((ENDIAN_LITTLE.param, text.contains("Little").into()));
            }
            parts
        }
        _ => {
            let mut value = value(row.form, param, text, mode)?;
            // AMD's program prints each item of a list as a row of its own, so the items that were
            // recorded earlier go before this one.
            if let (Form::Numbers(""), Value::List(items)) = (row.form, &mut value) {
                items.splice(..0, answers.value(param).map_or(&[][..], Value::items).to_vec());
            }
            answers.record(param, Ok(value));
            Vec::new()
        }
    };
    for (param, number) in several {
        answers.record(param, Ok(integer(param, number)?));
    }
    Some(())
}

/// The error that clinfo printed in place of a value, or `None` if the text is no such error.
fn failure(text: &str) -> Option<Failure> {
    if !text.starts_with('<') {
        return None;
    }
    Some(Failure::code(ERROR.captures(text)?[1].parse().ok()?))
}

/// Parses the value of the [`Form::KernelMultiple`] row, which clinfo gets by building a kernel.
/// The text is a number, or the error from one stage of the build.
pub fn kernel_line(text: &str) -> Option<KernelRun> {
    let run = KernelRun::new(Goal::Inspect);
    let Some(failure) = failure(text) else {
        return Some(KernelRun { work_group_multiple: Some(number(text)?), ..run });
    };
    let stage = stage_named_in(text).unwrap_or(Stage::Inspect);
    Some(KernelRun::failed(Goal::Inspect, stage, failure))
}

/// Parses the value of a row that has a single parameter.
fn value(form: Form, param: &Param, text: &str, mode: Mode) -> Option<Value> {
    // In a list of properties, a zero is a terminator and not an item.
    let list = |numbers: Vec<u64>| {
        let kept = numbers
            .into_iter()
            .filter(|&number| number != 0 || !matches!(param.ty, Type::Properties(_)));
        kept.map(|number| integer(param, number)).collect::<Option<_>>().map(Value::List)
    };
    match form {
        Form::Flags(words) | Form::Checklist(words) | Form::Precision(words, _) => {
            integer(param, bits(words, text)?)
        }
        Form::Choice(words) => integer(param, member(words, text)?),
        Form::Choices(words, _) => list(members(words, text)?),
        Form::Interops => list(interops(text)?),
        Form::Numbers(_) if text.trim().is_empty() => list(Vec::new()),
        Form::Numbers(_) | Form::FreeMemory => list(numbers(text)?),
        Form::Ranges if mode == Mode::Human => integer(param, ranges(text)?),
        Form::NameVersions | Form::QueueFamilies if text.trim().is_empty() => {
            Some(Value::List(Vec::new()))
        }
        Form::NameVersions => raw_name_versions(text),
        Form::QueueFamilies if mode == Mode::Human => {
            Some(Value::List(vec![queue_family_line(text)?]))
        }
        Form::QueueFamilies => RAW_FAMILY
            .captures_iter(text)
            .map(|found| queue_family(&found[1], &found[2], &found[3]))
            .collect::<Option<_>>()
            .map(Value::List),
        Form::PciAddress => pci_struct(param, text),
        _ => value_by_type(param, text),
    }
}

/// Parses a value whose form adds nothing to what the parameter's type says.
fn value_by_type(param: &Param, text: &str) -> Option<Value> {
    let bytes = || hex::decode(text.trim().replace('-', "")).ok();
    match param.ty {
        Type::Text => Some(Value::Text(text.into())),
        Type::Words(separator) => Some(decode::words(text, separator)),
        Type::One(Element::Uuid | Element::Luid) => decode::decode(param.ty, &bytes()?, 0),
        Type::One(Element::Bool) => boolean(text).map(Value::Bool),
        _ => integer(param, number(text)?),
    }
}

/// Parses a boolean in any of the formats. `Little` and `Big` are how AMD's program answers whether
/// a device is little-endian.
pub fn boolean(text: &str) -> Option<bool> {
    match text.trim() {
        "Yes" | "CL_TRUE" | "true" | "1" | "Little" => Some(true),
        "No" | "CL_FALSE" | "false" | "0" | "Big" => Some(false),
        _ => None,
    }
}

/// Converts a number to a value of the parameter's type, such as a set of flags or a version. For a
/// list, the result is one item.
///
/// clinfo reads some 4-byte answers into 8 bytes, which leaves stray data in the upper half. So
/// only the lower half is used for a 4-byte type.
pub fn integer(param: &Param, number: u64) -> Option<Value> {
    let element = param.ty.element()?;
    decode::from_integer(
        element,
        if element.size() == 4 { number & u64::from(u32::MAX) } else { number },
    )
}

/// The number that the text starts with: `12`, `-3`, `0x1f`, or the hexadecimal `1002h` of AMD's
/// program. A negative number is returned in two's complement.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim();
    let leading = |text: &str, radix| {
        u64::from_str_radix(text.split(|c: char| !c.is_digit(radix)).next()?, radix).ok()
    };
    match (text.strip_prefix("0x"), text.strip_suffix('h'), text.strip_prefix('-')) {
        (Some(digits), ..) | (_, Some(digits), _) => leading(digits, 16),
        (_, _, Some(digits)) => leading(digits, 10).map(u64::wrapping_neg),
        _ => leading(text, 10),
    }
}

/// Every decimal number that is outside round brackets, so `2048 (2MiB) 4096 (4MiB)` gives 2048 and
/// 4096. The text must start with a number.
fn numbers(text: &str) -> Option<Vec<u64>> {
    number(text)?;
    let outside = text.split(['(', ')']).step_by(2);
    let digits = outside
        .flat_map(|part| part.split(|c: char| !c.is_ascii_digit() && c != '-'))
        .filter(|digits| !digits.is_empty());
    digits.map(number).collect()
}

/// Parses positions of bits, such as `0-3, 8`, into a number with those bits set.
fn ranges(text: &str) -> Option<u64> {
    let mut bits = 0;
    for range in text.split(',').map(str::trim).filter(|range| !range.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let from_first = u64::MAX.checked_shl(first.parse().ok()?)?;
        let up_to_last = u64::MAX >> 63_u32.checked_sub(last.parse().ok()?)?;
        bits |= from_first & up_to_last;
    }
    Some(bits)
}

/// The value of one flag or enum member. `word` is one of `words`, a word for "none", or the number
/// that clinfo prints for a member that it does not know, as in `<unknown> (0x2069)`.
fn member(words: Words, word: &str) -> Option<u64> {
    let word = join(word.split_whitespace(), " ");
    if let Some(value) = words.value(&word) {
        return Some(value);
    }
    if ["None", "CL_NONE", "none specified"].contains(&&*word) {
        return Some(0);
    }
    let digits = word.split_once("<unknown> (").map_or(&*word, |(_, rest)| rest);
    number(&digits.to_lowercase())
}

/// The values in a list of flags or enum members, which commas or `|` separate.
fn members(words: Words, text: &str) -> Option<Vec<u64>> {
    text.split([',', '|'])
        .filter(|word| !word.trim().is_empty())
        .map(|word| member(words, word))
        .collect()
}

/// The bitfield that has all the listed flags set.
fn bits(words: Words, text: &str) -> Option<u64> {
    Some(members(words, text)?.into_iter().fold(0, |all, bit| all | bit))
}

/// Parses Intel's list of graphics APIs, such as `DXVA (INTEL) VA-API`. Spaces separate the names,
/// except that a space before a bracket is part of a name.
fn interops(text: &str) -> Option<Vec<u64>> {
    let with_commas = join(text.split_whitespace(), ",").replace(",(", " (");
    members(words::INTEROPS, &with_commas)
}

/// One item of a [`Form::NameVersions`] list. `packed` is the version as an integer: `0x402000`.
fn name_version(name: &str, packed: &str) -> Option<Value> {
    let version = Version::unpack(number(packed)?.try_into().ok()?);
    Some(Value::structure([
        ("name", Value::Text(name.into())),
        ("version", Value::Version(version)),
    ]))
}

/// Parses a name and its version in human output, such as `OpenCL C  0x402000 (1.2.0)`.
pub fn name_version_line(text: &str) -> Option<Value> {
    let (rest, dotted) = text.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    Version::parse(dotted)?;
    let rest = rest.trim_end();
    // A name that fills its column leaves no space before the version, so the version is found by
    // its `0x`. Version zero is printed as a bare `0`.
    let start = if rest.ends_with(" 0") { rest.len() - 1 } else { rest.rfind("0x")? };
    name_version(rest[..start].trim(), &rest[start..])
}

/// Parses names and their versions in raw output, such as `OpenCL C:0x400000 OpenCL C:0x401000`. A
/// name may contain spaces.
fn raw_name_versions(text: &str) -> Option<Value> {
    let mut items = Vec::new();
    let mut rest = text;
    while let Some(colon) = rest.find(":0") {
        let (name, from_version) = (rest[..colon].trim_start(), &rest[colon + 1..]);
        let (packed, following) = from_version.split_once(' ').unwrap_or((from_version, ""));
        items.push(name_version(name, packed)?);
        rest = following;
    }
    Some(Value::List(items))
}

/// One of Intel's queue families, which are kinds of command queue. The result has no capabilities,
/// because clinfo prints the properties a second time in their place.
pub fn queue_family(name: &str, count: &str, properties: &str) -> Option<Value> {
    Some(Value::structure([
        ("name", Value::Text(name.into())),
        ("count", Value::Number(number(count)?.into())),
        ("properties", Value::flags(words::QUEUE.names, bits(words::QUEUE, properties)?)),
    ]))
}

/// Parses the first line of a queue family in human output, such as `ccs   (4)`. The properties are
/// on a later line, so they are empty in the result.
pub fn queue_family_line(text: &str) -> Option<Value> {
    let found = FAMILY.captures(text)?;
    queue_family(&found[1], &found[2], "")
}

/// Parses clinfo's `PCI-E, 0000:03:00.0`, or the `PCI[ B#3, D#0, F#0 ]` of AMD's program.
///
/// A bus number of 0x80 or more may be printed sign-extended or negative, so only its low byte is
/// kept.
fn pci_address(text: &str) -> Option<PciAddress> {
    let address = match AMD_TOPOLOGY.captures(text) {
        Some(found) => PciAddress {
            domain: 0,
            bus: number(&found[1])?,
            device: number(&found[2])?,
            function: number(&found[3])?,
        },
        None => text.strip_prefix("PCI-E,")?.trim().parse().ok()?,
    };
    Some(PciAddress { bus: address.bus & 0xFF, ..address })
}

/// Parses a PCI address into the struct that `param` has, which is AMD's or the standard's.
fn pci_struct(param: &Param, text: &str) -> Option<Value> {
    let is_amd = param == TOPOLOGY_AMD.param;
    // clinfo prints nothing when the type in AMD's struct is zero.
    if is_amd && text.trim().is_empty() {
        return decode::decode(param.ty, &[0; 24], 0);
    }
    let PciAddress { domain, bus, device, function } = pci_address(text)?;
    let first = if is_amd {
        ("type", Value::Name(TopologyType::Pcie.to_string()))
    } else {
        ("domain", Value::Number(domain.into()))
    };
    let rest = [("bus", bus), ("device", device), ("function", function)]
        .map(|(key, number)| (key, Value::Number(number.into())));
    Some(Value::structure([first].into_iter().chain(rest)))
}
