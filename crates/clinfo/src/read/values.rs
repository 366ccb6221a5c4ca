//! Turns the text after a label back into typed values: the inverse of the writer's spelling.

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

static ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^<.*:\s+error\s+(-?\d+)>"));
static FAMILY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*\((\d+)\)\s*$"));
static RAW_FAMILY: LazyLock<Regex> = LazyLock::new(|| pattern(r"([^\s:]+):(\d+):([^:]*):"));
static AMD_TOPOLOGY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"B#(-?\d+),\s*D#(\d+),\s*F#(\d+)"));

/// Records what `text` says for `row`. `None` means that it was not understood.
pub fn record(row: &Row, text: &str, mode: Mode, answers: &mut Answers) -> Option<()> {
    let Some(param) = row.param else { return Some(()) };
    if let Some(failure) = failure(text) {
        let named = row.params().into_iter().rfind(|other| text.contains(other.c_name));
        let failed = named.unwrap_or(param);
        if !failed.optional {
            answers.record(failed, Err(failure));
        }
        return Some(());
    }
    if text.starts_with('<') && text.contains("size mismatch") {
        return Some(());
    }
    let text = if text.trim() == "(n/a)" { "" } else { text };
    let several: Vec<(&Param, u64)> = match row.form {
        // Its addresses mean nothing outside that process.
        Form::Peers => Vec::new(),
        Form::NvidiaPciAddress => {
            let address = pci_address(text)?;
            let domain = (text.matches(':').count() == 2)
                .then_some((PCI_DOMAIN_ID_NV.param, address.domain));
            let slot = address.device << 3 | address.function;
            [(PCI_BUS_ID_NV.param, address.bus), (PCI_SLOT_ID_NV.param, slot)]
                .into_iter()
                .chain(domain)
                .collect()
        }
        // clinfo prints the 2D image's width there.
        Form::Joined(params, _) => params
            .iter()
            .copied()
            .zip(numbers(text)?)
            .filter(|(param, _)| *param != PLANAR_YUV_MAX_WIDTH_INTEL.param)
            .collect(),
        Form::VectorWidths(native, _) => [param, native].into_iter().zip(numbers(text)?).collect(),
        Form::AddressBits => {
            let endian = text
                .contains("Endian")
                .then(|| (ENDIAN_LITTLE.param, text.contains("Little").into()));
            [(param, number(text)?)].into_iter().chain(endian).collect()
        }
        _ => {
            let mut value = value(row.form, param, text, mode)?;
            // AMD's program gives a list one item a line.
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

fn failure(text: &str) -> Option<Failure> {
    if !text.starts_with('<') {
        return None;
    }
    Some(Failure::code(ERROR.captures(text)?[1].parse().ok()?))
}

pub fn kernel_line(text: &str) -> Option<KernelRun> {
    let run = KernelRun::new(Goal::Inspect);
    let Some(failure) = failure(text) else {
        return Some(KernelRun { work_group_multiple: Some(number(text)?), ..run });
    };
    let stage = stage_named_in(text).unwrap_or(Stage::Inspect);
    Some(KernelRun::failed(Goal::Inspect, stage, failure))
}

fn value(form: Form, param: &Param, text: &str, mode: Mode) -> Option<Value> {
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
        Form::QueueFamilies if mode == Mode::Human => Some(Value::List(vec![family_line(text)?])),
        Form::QueueFamilies => RAW_FAMILY
            .captures_iter(text)
            .map(|found| family(&found[1], &found[2], &found[3]))
            .collect::<Option<_>>()
            .map(Value::List),
        Form::PciAddress => pci_struct(param, text),
        _ => by_type(param, text),
    }
}

fn by_type(param: &Param, text: &str) -> Option<Value> {
    let bytes = || hex::decode(text.trim().replace('-', "")).ok();
    match param.ty {
        Type::Text => Some(Value::Text(text.into())),
        Type::Words(separator) => Some(decode::words(text, separator)),
        Type::One(Element::Uuid | Element::Luid) => decode::decode(param.ty, &bytes()?, 0),
        Type::One(Element::Bool) => boolean(text).map(Value::Bool),
        _ => integer(param, number(text)?),
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.trim() {
        "Yes" | "CL_TRUE" | "true" | "1" | "Little" => Some(true),
        "No" | "CL_FALSE" | "false" | "0" | "Big" => Some(false),
        _ => None,
    }
}

/// clinfo reads some 4-byte answers as 8, which leaves stray bytes on top.
pub fn integer(param: &Param, number: u64) -> Option<Value> {
    let element = param.ty.element()?;
    decode::from_integer(
        element,
        if element.size() == 4 { number & u64::from(u32::MAX) } else { number },
    )
}

/// The number that the text starts with: `12`, `-3`, `0x1f`, or AMD's `1002h`.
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

/// Every decimal number outside brackets, if the text starts with one.
fn numbers(text: &str) -> Option<Vec<u64>> {
    number(text)?;
    let outside = text.split(['(', ')']).step_by(2);
    let digits = outside
        .flat_map(|part| part.split(|c: char| !c.is_ascii_digit() && c != '-'))
        .filter(|digits| !digits.is_empty());
    digits.map(number).collect()
}

fn ranges(text: &str) -> Option<u64> {
    text.split(',').map(str::trim).filter(|range| !range.is_empty()).try_fold(0, |bits, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        Some(bits | (u64::MAX.checked_shl(first)? & u64::MAX >> 63_u32.checked_sub(last)?))
    })
}

fn member(words: Words, word: &str) -> Option<u64> {
    let word = join(word.split_whitespace(), " ");
    let unknown = word.split_once("<unknown> (").map_or(&*word, |(_, rest)| rest);
    words
        .value(&word)
        .or_else(|| ["None", "CL_NONE", "none specified"].contains(&&*word).then_some(0))
        .or_else(|| number(&unknown.to_lowercase()))
}

fn members(words: Words, text: &str) -> Option<Vec<u64>> {
    text.split([',', '|'])
        .filter(|word| !word.trim().is_empty())
        .map(|word| member(words, word))
        .collect()
}

fn bits(words: Words, text: &str) -> Option<u64> {
    Some(members(words, text)?.into_iter().fold(0, |all, bit| all | bit))
}

/// Spaces part the names, and some names hold one before their bracket.
fn interops(text: &str) -> Option<Vec<u64>> {
    let glued = join(text.split_whitespace(), ",").replace(",(", " (");
    members(words::INTEROPS, &glued)
}

fn name_version(name: &str, packed: &str) -> Option<Value> {
    let version = Version::unpack(number(packed)?.try_into().ok()?);
    Some(Value::structure([
        ("name", Value::Text(name.into())),
        ("version", Value::Version(version)),
    ]))
}

/// Such as `OpenCL C  0x402000 (1.2.0)`.
pub fn name_version_line(text: &str) -> Option<Value> {
    let (rest, dotted) = text.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    Version::parse(dotted)?;
    let rest = rest.trim_end();
    // A name of the greatest length leaves no space before its version.
    let start = if rest.ends_with(" 0") { rest.len() - 1 } else { rest.rfind("0x")? };
    name_version(rest[..start].trim(), &rest[start..])
}

/// Such as `OpenCL C:0x400000 OpenCL C:0x401000`.
fn raw_name_versions(text: &str) -> Option<Value> {
    let (mut items, mut rest) = (Vec::new(), text);
    while let Some(colon) = rest.find(":0") {
        let (name, from_version) = (rest[..colon].trim_start(), &rest[colon + 1..]);
        let (packed, following) = from_version.split_once(' ').unwrap_or((from_version, ""));
        items.push(name_version(name, packed)?);
        rest = following;
    }
    Some(Value::List(items))
}

/// Without its capabilities, for which clinfo prints the properties again.
pub fn family(name: &str, count: &str, properties: &str) -> Option<Value> {
    Some(Value::structure([
        ("name", Value::Text(name.into())),
        ("count", Value::Number(number(count)?.into())),
        ("properties", Value::flags(words::QUEUE.names, bits(words::QUEUE, properties)?)),
    ]))
}

pub fn family_line(text: &str) -> Option<Value> {
    let found = FAMILY.captures(text)?;
    family(&found[1], &found[2], "")
}

/// Buses from 0x80 are printed sign-extended, or negative.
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

fn pci_struct(param: &Param, text: &str) -> Option<Value> {
    let is_amd = param == TOPOLOGY_AMD.param;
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
