//! Rules about the form of single answers, and about pairs of answers that say one thing in two
//! ways.
//!
//! For example, a version string must follow a fixed pattern. OpenCL 3.0 added a numeric form of
//! each version, and a form with versions of each list of names, and the old and new forms must
//! agree. The table in [`rules`] states each requirement, and the function of the same name checks
//! it.

use std::collections::BTreeSet;

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::*;
use clprobe_model::catalog::{Param, Scope, Version};
use clprobe_model::report::{Answers, Device, Value};
use clprobe_model::text::join;

use super::checker::{Checker, error_if};
use super::claims::{self, V3_0};
use super::queries::section_of;
use super::rule::{ALL_QUERIES, Check, DEVICE_QUERIES, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("version-string", ALL_QUERIES, Check::Answers(version_string),
            "A version string is \"OpenCL\", or \"OpenCL C\" for the language, then a space, the major and minor version, another space, and the vendor's own text."),
        Rule::new("profile-string", ALL_QUERIES, Check::Answers(profile_string),
            "The profile is FULL_PROFILE or EMBEDDED_PROFILE."),
        Rule::new("numeric-version", ALL_QUERIES, Check::Answers(numeric_version),
            "A numeric version has the same major and minor version as its string."),
        Rule::new("versioned-list", ALL_QUERIES, Check::Answers(versioned_list),
            "The extensions, the intermediate languages and the built-in kernels are each given as a string and as a list with versions. Both must hold the same names."),
        Rule::new("duplicate-name", ALL_QUERIES, Check::Answers(duplicate_name),
            "A list with versions names nothing twice. A repeat in the plain string is a warning."),
        Rule::new("conformance-version", "OpenCL conformance suite, computeinfo, conformance_version", Check::Device(conformance_version),
            "The version of the conformance suite that a device passed has the form vYYYY-MM-DD-NN."),
        Rule::new("device-type", DEVICE_QUERIES, Check::Device(device_type),
            "A device has exactly one type, which is not \"default\". Before OpenCL 3.0 a combination is a warning."),
        Rule::new("vendor-id", DEVICE_QUERIES, Check::Device(vendor_id),
            "The vendor ID is a 16-bit PCI vendor ID, or one that Khronos gives out from 0x10000 on. The conformance suite does not check it, so this is a warning."),
        Rule::new("address-bits", DEVICE_QUERIES, Check::NonCustomDevice(address_bits),
            "Addresses have 32 or 64 bits."),
        Rule::new("work-item-sizes", DEVICE_QUERIES, Check::Device(work_item_sizes),
            "There is one largest work-group size for each dimension."),
        Rule::new("sub-device-count", DEVICE_QUERIES, Check::Device(sub_device_count),
            "A device cannot be split into more sub-devices than it has compute units."),
        Rule::new("root-device", DEVICE_QUERIES, Check::Device(root_device),
            "A device that its platform lists has no parent, and a reference count of 1."),
        Rule::new("node-mask", DEVICE_QUERIES, Check::Device(node_mask),
            "A device with a valid LUID has a node mask of exactly one bit."),
    ]
}

fn matches(pattern: &str, text: &str) -> bool {
    regex_lite::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}

fn version_string(answers: &Answers, checker: &mut Checker) -> Option<()> {
    checker.reference = section_of(answers.scope());
    let mut strings = vec![(answers.scope().version(), "OpenCL")];
    if answers.is_true(COMPILER_AVAILABLE.param) {
        strings.push((OPENCL_C_VERSION.param, "OpenCL C"));
    }
    // The space after the version is required. clinfo's output loses a space at the end of a line,
    // though.
    let space = if checker.is_imported { "( |$)" } else { " " };
    for (param, prefix) in strings {
        let Some(text) = answers.value(param).and_then(Value::as_str) else { continue };
        if !matches(&format!(r"^{prefix} \d+\.\d+{space}"), text) {
            let form = format!("\"{prefix} MAJOR.MINOR \", with that last space");
            checker.error(&[param], format!("{} is \"{text}\", and must begin {form}.", param.key));
        }
    }
    Some(())
}

fn profile_string(answers: &Answers, checker: &mut Checker) -> Option<()> {
    checker.reference = section_of(answers.scope());
    let (param, profile) = match answers.scope() {
        Scope::Platform => (PLATFORM_PROFILE.param, answers.get(PLATFORM_PROFILE)?),
        Scope::Device => (PROFILE.param, answers.get(PROFILE)?),
    };
    if !["FULL_PROFILE", "EMBEDDED_PROFILE"].contains(&profile) {
        let message =
            format!("profile is \"{profile}\", and must be FULL_PROFILE or EMBEDDED_PROFILE.");
        checker.error(&[param], message);
    }
    Some(())
}

fn numeric_version(answers: &Answers, checker: &mut Checker) -> Option<()> {
    checker.reference = section_of(answers.scope());
    let pairs: &[(&Param, &Param)] = match answers.scope() {
        Scope::Platform => &[(PLATFORM_NUMERIC_VERSION.param, PLATFORM_VERSION.param)],
        Scope::Device => &[
            (NUMERIC_VERSION.param, VERSION.param),
            (OPENCL_C_NUMERIC_VERSION_KHR.param, OPENCL_C_VERSION.param),
        ],
    };
    for &(numeric, string) in pairs {
        let Some(number) = answers.value(numeric).and_then(Value::as_version) else { continue };
        let Some(text) = answers.value(string).and_then(Value::as_str) else { continue };
        if Version::in_language_banner(text).is_some_and(|stated| stated.short() != number.short())
        {
            let message = format!("{} is {number}, but {} is \"{text}\".", numeric.key, string.key);
            checker.error(&[numeric, string], message);
        }
    }
    Some(())
}

/// The lists that are given in two forms. Each pair has the plain string, and then the list with
/// versions.
fn paired_lists(scope: Scope) -> Vec<(&'static Param, &'static Param)> {
    match scope {
        Scope::Platform => {
            vec![(PLATFORM_EXTENSIONS.param, PLATFORM_EXTENSIONS_WITH_VERSION.param)]
        }
        Scope::Device => vec![
            (EXTENSIONS.param, EXTENSIONS_WITH_VERSION.param),
            (IL_VERSION.param, ILS_WITH_VERSION.param),
            (BUILT_IN_KERNELS.param, BUILT_IN_KERNELS_WITH_VERSION.param),
        ],
    }
}

/// The names in a list, spelt as the plain string spells them. There, the name of an intermediate
/// language includes its version, as in `SPIR-V_1.2`.
fn names_in(answers: &Answers, list: &Param) -> Option<Vec<String>> {
    let spell = |item: &Value| match item.field("version").and_then(Value::as_version) {
        Some(version) if list == ILS_WITH_VERSION.param => {
            Some(format!("{}_{}", item.name()?, Version::short(version)))
        }
        _ => Some(item.name()?.to_owned()),
    };
    answers.value(list)?.items().iter().map(spell).collect()
}

fn versioned_list(answers: &Answers, checker: &mut Checker) -> Option<()> {
    checker.reference = section_of(answers.scope());
    for (string, versioned) in paired_lists(answers.scope()) {
        let [Some(in_string), Some(in_versioned)] =
            [string, versioned].map(|list| names_in(answers, list).map(BTreeSet::from_iter))
        else {
            continue;
        };
        // This list comes last in clinfo's output for a device, so nothing shows whether it was cut
        // short.
        let may_be_cut_short = checker.is_imported && versioned == EXTENSIONS_WITH_VERSION.param;
        let mut report = |has: &Param, lacks: &Param, names: String| {
            if !names.is_empty() {
                let message = format!("{} has {names}, which {} lacks.", has.key, lacks.key);
                checker.error(&[string, versioned], message);
            }
        };
        if !may_be_cut_short {
            report(string, versioned, join(in_string.difference(&in_versioned), ", "));
        }
        report(versioned, string, join(in_versioned.difference(&in_string), ", "));
    }
    Some(())
}

fn duplicate_name(answers: &Answers, checker: &mut Checker) -> Option<()> {
    checker.reference = section_of(answers.scope());
    for (string, versioned) in paired_lists(answers.scope()) {
        for list in [string, versioned] {
            let names = names_in(answers, list).unwrap_or_default();
            let mut seen = BTreeSet::new();
            let repeated: BTreeSet<_> = names.iter().filter(|&name| !seen.insert(name)).collect();
            if !repeated.is_empty() {
                let message = format!("{} has {} more than once.", list.key, join(repeated, ", "));
                checker.report(error_if(list == versioned), &[list], message);
            }
        }
    }
    Some(())
}

fn conformance_version(device: &Device, checker: &mut Checker) -> Option<()> {
    let param = LATEST_CONFORMANCE_VERSION_PASSED.param;
    let text = device.get(LATEST_CONFORMANCE_VERSION_PASSED)?;
    if !matches(r"^v\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])-\d\d$", text) {
        let message =
            format!("{} is \"{text}\", and must be a date as in vYYYY-MM-DD-NN.", param.key);
        checker.error(&[param], message);
    }
    Some(())
}

fn device_type(device: &Device, checker: &mut Checker) -> Option<()> {
    let types = device.get(TYPE)?;
    if types.bits().count_ones() != 1 || types == DeviceType::DEFAULT {
        let is_error = types.is_empty() || claims::version(device) >= Some(V3_0);
        let message = format!("type is [{types}], and must be one type other than default.");
        checker.report(error_if(is_error), &[TYPE.param], message);
    }
    Some(())
}

fn vendor_id(device: &Device, checker: &mut Checker) -> Option<()> {
    /// Khronos has given out about ten IDs, in order. This leaves room for many more.
    const LAST_KHRONOS_ID: u64 = 0x100FF;
    /// What reading an empty PCI slot gives, so no vendor has it.
    const NO_PCI_VENDOR: u64 = 0xFFFF;
    let id = device.get(VENDOR_ID)?;
    if id == 0 || id == NO_PCI_VENDOR || id > LAST_KHRONOS_ID {
        let message = format!("vendor_id is {id:#x}, which is neither a PCI nor a Khronos ID.");
        checker.warning(&[VENDOR_ID.param], message);
    }
    Some(())
}

fn address_bits(device: &Device, checker: &mut Checker) -> Option<()> {
    let bits = device.get(ADDRESS_BITS)?;
    if bits != 32 && bits != 64 {
        let message = format!("address_bits is {bits}, and must be 32 or 64.");
        checker.error(&[ADDRESS_BITS.param], message);
    }
    Some(())
}

fn work_item_sizes(device: &Device, checker: &mut Checker) -> Option<()> {
    let entries = device.get(MAX_WORK_ITEM_SIZES)?.len();
    let dimensions = device.get(MAX_WORK_ITEM_DIMENSIONS)?;
    if entries as u64 != dimensions {
        checker.error(
            &[MAX_WORK_ITEM_SIZES.param, MAX_WORK_ITEM_DIMENSIONS.param],
            format!(
                "The length of max_work_item_sizes is {entries}, \
                 but max_work_item_dimensions is {dimensions}."
            ),
        );
    }
    Some(())
}

fn sub_device_count(device: &Device, checker: &mut Checker) -> Option<()> {
    let parts = device.get(PARTITION_MAX_SUB_DEVICES)?;
    let units = device.get(MAX_COMPUTE_UNITS)?;
    if parts > units {
        checker.error(
            &[PARTITION_MAX_SUB_DEVICES.param, MAX_COMPUTE_UNITS.param],
            format!("partition_max_sub_devices is {parts}, but max_compute_units is only {units}."),
        );
    }
    Some(())
}

/// A root device is one that a platform lists, as opposed to a sub-device that a program splits
/// off.
fn root_device(device: &Device, checker: &mut Checker) -> Option<()> {
    for (param, wanted) in
        [(PARENT_DEVICE.param, Value::Null), (REFERENCE_COUNT.param, Value::Number(1))]
    {
        if let Some(value) = device.answers.value(param)
            && *value != wanted
        {
            let message = format!("{} is {value}, and must be {wanted}.", param.key);
            checker.error(&[param], message);
        }
    }
    Some(())
}

/// A LUID is Windows's identifier for a display adapter. The node mask says which of the adapter's
/// nodes the device is.
fn node_mask(device: &Device, checker: &mut Checker) -> Option<()> {
    let mask = device.get(NODE_MASK)?;
    if device.get(LUID_VALID)? && !mask.is_power_of_two() {
        checker.error(
            &[NODE_MASK.param, LUID_VALID.param],
            format!("node_mask is {mask:#x}, and must have one bit, since luid_valid is true."),
        );
    }
    Some(())
}
