//! Removes the answers that a driver cannot be blamed for, before the rules see them.
//!
//! A query *applies* to a platform or device if its OpenCL version or one of its extensions
//! promises that query. An answer to any other query means nothing. A report may also be imported
//! from a *dump*, which is the saved output of clinfo. People filter dumps with `grep`, `head` or
//! `jq`, and a list that was cut short would look like a driver's mistake.

use std::borrow::Cow;

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Element, Param, Type};
use clprobe_model::report::{Answers, Device, ImportFormat, Lookup, Platform, Report};

/// Returns the platform and its devices, with only the answers that rules may judge.
pub fn with_applicable_answers<'a>(report: &Report, platform: &'a Platform) -> Cow<'a, Platform> {
    let format = report.imported.as_ref().map(|import| import.format);
    let of_devices = platform.devices.iter().map(|device| &device.answers);
    // Most reports have nothing to remove, and a copy would double the memory of a large report.
    if format.is_none() && of_devices.chain([&platform.answers]).all(is_all_applicable) {
        return Cow::Borrowed(platform);
    }
    let is_json_dump = format == Some(ImportFormat::ClinfoJson);
    let is_text_dump = format.is_some() && !is_json_dump;
    let mut platform = platform.clone();
    keep_applicable(&mut platform.answers);
    if is_text_dump && platform.devices.iter().all(is_excerpt) {
        drop_lists(&mut platform.answers);
    }
    for device in &mut platform.devices {
        keep_applicable(&mut device.answers);
        if is_text_dump && is_excerpt(device) {
            drop_lists(&mut device.answers);
        }
        if is_json_dump {
            drop_collapsed_lists(&mut device.answers);
        }
    }
    Cow::Owned(platform)
}

fn is_all_applicable(answers: &Answers) -> bool {
    answers.iter().all(|answer| answers.applies(answer.param) == Some(true))
}

/// Removes the answers to queries that do not apply. `--all-props` records such queries too.
fn keep_applicable(answers: &mut Answers) {
    let params = answers.iter().map(|answer| answer.param);
    let applicable: Vec<_> = params.filter(|param| answers.applies(param) == Some(true)).collect();
    answers.retain(|answer| applicable.contains(&answer.param));
}

/// Whether only a part of the device's dump was saved. Every complete dump has these four lines,
/// which are spread from its top to its bottom.
fn is_excerpt(device: &Device) -> bool {
    let always_printed =
        [NAME.param, MAX_COMPUTE_UNITS.param, GLOBAL_MEM_SIZE.param, EXTENSIONS.param];
    !always_printed.iter().all(|param| device.answers.contains(param))
}

/// Removes every list and bitfield but the device's type. A dump spreads such a value over several
/// lines, so `grep` or `head` can leave a part of it. That would read as a device that lacks the
/// rest.
fn drop_lists(answers: &mut Answers) {
    answers.retain(|answer| {
        let is_list = matches!(
            answer.param.ty,
            Type::Words(_) | Type::List(_) | Type::One(Element::Flags(_))
        );
        !is_list || answer.param == TYPE.param
    });
}

/// Removes two lists if they have only one entry. clinfo's JSON gives these lists as objects in
/// which one key repeats. A tool such as `jq` keeps only the last entry of each, so a list of one
/// entry proves nothing.
fn drop_collapsed_lists(answers: &mut Answers) {
    answers.retain(|answer| {
        let repeats_a_key =
            [OPENCL_C_ALL_VERSIONS.param, ILS_WITH_VERSION.param].contains(&answer.param);
        !(repeats_a_key && answer.result.as_ref().is_ok_and(|list| list.items().len() == 1))
    });
}

/// Counts the queries that apply to the report's devices, but that the rules could not check: core
/// OpenCL queries that were not recorded, and queries that were skipped.
pub fn unrecorded_answers(report: &Report) -> usize {
    let count = |answers: &Answers| {
        let is_unrecorded = |param: &&Param| match answers.lookup(param) {
            Lookup::NotRecorded => param.since.is_some(),
            Lookup::Failed(failure) => failure.is_skipped(),
            Lookup::Value(_) | Lookup::NotApplicable => false,
        };
        answers.scope().params().filter(is_unrecorded).count()
    };
    report.devices().map(|device| count(&device.answers)).sum()
}
