//! Rules about what a platform says on behalf of all its devices.
//!
//! A platform is one driver's group of devices. Some of a platform's answers, such as its
//! extensions, must describe what all of those devices have in common. These rules compare such
//! answers with the devices' own. The table in [`rules`] states each requirement.

use std::collections::BTreeSet;

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::*;
use clprobe_model::report::{Lookup, Platform, Set, Value};

use super::checker::{Checker, absent_from, error_if};
use super::rule::{Check, PLATFORM_QUERIES, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("platform-extension", "OpenCL conformance suite, api, platform_extensions", Check::Platform(platform_extension),
            "Each Khronos extension of a platform is on all its devices, except for those about loading the driver. It is an error for the extensions that the conformance suite looks for, and a warning for the rest."),
        Rule::new("platform-handle-types", PLATFORM_QUERIES, Check::Platform(platform_handle_types),
            "A platform lists the kinds of semaphore and of external memory that all its devices have. Leaving out one that they all have is a warning."),
        Rule::new("command-buffer-remap", PLATFORM_QUERIES, Check::Platform(command_buffer_remap),
            "A platform that remaps command buffers automatically can also remap their queues on request."),
        Rule::new("svm-types", "The cl_khr_unified_svm extension", Check::Platform(svm_types),
            "A platform and its devices list the same number of kinds of shared virtual memory, and the platform's entry for a kind is what all the devices with that kind have in common."),
    ]
}

/// Whether the conformance suite fails a device for lacking this extension of its platform.
fn suite_looks_for(extension: &str) -> bool {
    let named =
        ["cl_khr_byte_addressable_store", "cl_khr_3d_image_writes", "cl_khr_fp16", "cl_khr_fp64"];
    named.contains(&extension) || extension.ends_with("_atomics")
}

fn platform_extension(platform: &Platform, checker: &mut Checker) -> Option<()> {
    // The `cl_khr_icd` extensions are about loading the driver, so devices need not list them.
    let is_for_devices =
        |name: &&str| name.starts_with("cl_khr_") && !name.starts_with("cl_khr_icd");
    let of_platform = platform.get(PLATFORM_EXTENSIONS)?;
    for device in &platform.devices {
        let Some(of_device) = device.get(EXTENSIONS) else { continue };
        let missing = absent_from(of_device, of_platform.names().filter(is_for_devices));
        if !missing.is_empty() {
            let severity = error_if(missing.iter().copied().any(suite_looks_for));
            let missing = missing.join(", ");
            let id = device.id;
            let message = format!("extensions has {missing}, which device {id} lacks.");
            checker.report(severity, &[PLATFORM_EXTENSIONS.param], message);
        }
    }
    Some(())
}

fn platform_handle_types(platform: &Platform, checker: &mut Checker) -> Option<()> {
    for (param, device_param) in [
        (PLATFORM_SEMAPHORE_TYPES_KHR.param, SEMAPHORE_TYPES_KHR.param),
        (PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR.param, SEMAPHORE_IMPORT_HANDLE_TYPES_KHR.param),
        (PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR.param, SEMAPHORE_EXPORT_HANDLE_TYPES_KHR.param),
        (
            PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR.param,
            EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR.param,
        ),
    ] {
        let Some(of_platform) = platform.answers.value(param).map(Value::names) else { continue };
        let key = param.key;
        let mut of_devices = Vec::new();
        for device in &platform.devices {
            let of_device = match device.answers.lookup(device_param) {
                Lookup::Value(list) => list.names(),
                Lookup::NotApplicable => Set::default(),
                Lookup::Failed(_) | Lookup::NotRecorded => continue,
            };
            let missing = absent_from(of_device, of_platform.names()).join(", ");
            if !missing.is_empty() {
                let message = format!("{key} has {missing}, which device {} lacks.", device.id);
                checker.error(&[param], message);
            }
            of_devices.push(of_device);
        }
        // The reverse check needs an answer from every device of the platform.
        if let Some(first) = of_devices.first()
            && checker.has_every_device
            && of_devices.len() == platform.devices.len()
        {
            let mut common: BTreeSet<&str> = first.names().collect();
            for set in &of_devices {
                common = set.names().filter(|name| common.contains(name)).collect();
            }
            let missing = absent_from(of_platform, common).join(", ");
            if !missing.is_empty() {
                checker
                    .warning(&[param], format!("{key} lacks {missing}, which every device has."));
            }
        }
    }
    Some(())
}

fn command_buffer_remap(platform: &Platform, checker: &mut Checker) -> Option<()> {
    let query = PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR;
    let capabilities = platform.get(query)?;
    if capabilities.contains(PlatformCommandBufferCapabilities::AUTOMATIC_REMAP)
        && !capabilities.contains(PlatformCommandBufferCapabilities::REMAP_QUEUES)
    {
        let key = query.param.key;
        let message = format!("{key} is [{capabilities}], but automatic_remap needs remap_queues.");
        checker.error(&[query.param], message);
    }
    Some(())
}

/// SVM is shared virtual memory. Each list has one bitfield of capabilities for each kind of SVM,
/// and an index means the same kind in the platform's list and in the devices' lists.
fn svm_types(platform: &Platform, checker: &mut Checker) -> Option<()> {
    let param = PLATFORM_SVM_TYPE_CAPABILITIES_KHR.param;
    let key = param.key;
    let kinds = platform.get(PLATFORM_SVM_TYPE_CAPABILITIES_KHR)?;
    let mut of_devices = Vec::new();
    for device in &platform.devices {
        let of_device = device.get(SVM_TYPE_CAPABILITIES_KHR)?;
        if of_device.len() != kinds.len() {
            let (ours, theirs, id) = (kinds.len(), of_device.len(), device.id);
            let message =
                format!("The length of {key} is {ours}, but on device {id} it is {theirs}.");
            checker.error(&[param], message);
            return Some(());
        }
        of_devices.push(of_device);
    }
    if !checker.has_every_device || of_devices.is_empty() {
        return None;
    }
    for (index, kind) in kinds.iter().enumerate() {
        // A device that lacks a kind altogether has 0 there, and does not count.
        let entries = of_devices.iter().map(|kinds| kinds[index].bits());
        let common = entries.filter(|&bits| bits != 0).reduce(|a, b| a & b).unwrap_or(0);
        let stated = kind.bits();
        if stated != common {
            let message = format!(
                "Entry {index} of {key} is {stated:#x}, but the devices share {common:#x}."
            );
            checker.error(&[param], message);
        }
    }
    Some(())
}
