//! Rules about what each version of OpenCL requires of a device or a platform.
//!
//! Requirements do not simply grow with the version. OpenCL 3.0 made most of the features of 2.x
//! optional again, and 3.1 requires some of them once more. OpenCL C, the language of kernels, has
//! version numbers of its own. SPIR-V is a binary format in which kernels can be supplied instead.
//! The table in [`rules`] states each requirement, and the function of the same name checks it.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::Version;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::*;
use clprobe_model::flag;
use clprobe_model::report::{Device, Platform};
use clprobe_model::text::join;

use super::checker::Checker;
use super::claims::{self, V1_0, V1_1, V1_2, V2_0, V2_1, V2_2, V3_0, V3_1};
use super::rule::{Check, DEVICE_QUERIES, PLATFORM_QUERIES, Rule};

const REQUIRED_EXTENSIONS: &str =
    "OpenCL API specification, section 4.2.1, Required OpenCL Extensions";

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("required-extension", REQUIRED_EXTENSIONS, Check::NonCustomDevice(required_extension),
            "A device lists the extensions that became part of its version: byte stores and 32-bit atomics from OpenCL 1.1, three image extensions on 2.x, and nine more from 3.1."),
        Rule::new("required-feature", DEVICE_QUERIES, Check::NonCustomDevice(required_feature),
            "OpenCL 2.x demands coarse shared virtual memory, pipes, device queues, program-scope variables and, with images, read-write images. OpenCL 2.1, 2.2 and 3.1 demand sub-groups."),
        Rule::new("required-host-timer", PLATFORM_QUERIES, Check::Platform(required_host_timer),
            "A platform of OpenCL 2.1 or 2.2 can match the host's clock to a device's, so its host timer resolution is not 0."),
        Rule::new("required-spirv", DEVICE_QUERIES, Check::NonCustomDevice(required_spirv),
            "OpenCL 2.1 and cl_khr_il_program demand SPIR-V 1.0, OpenCL 2.2 demands 1.0 to 1.2, and OpenCL 3.1 demands 1.0 to 1.4."),
        Rule::new("language-version", DEVICE_QUERIES, Check::NonCustomDevice(language_version),
            "The compiler takes the OpenCL C of the device's own version, or 1.2 on OpenCL 3.x. A 3.x device may name a newer one only if it has the features that OpenCL C 2.0 demands."),
        Rule::new("language-version-list", DEVICE_QUERIES, Check::NonCustomDevice(language_version_list),
            "The list of OpenCL C versions has 1.0, 1.1, 1.2, 3.0, the version in opencl_c_version, and on OpenCL 3.1 also 3.1."),
    ]
}

const EXTENSIONS_FROM_1_1: [&str; 5] = [
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

const EXTENSIONS_OF_2_X: [&str; 3] =
    ["cl_khr_3d_image_writes", "cl_khr_depth_images", "cl_khr_image2d_from_buffer"];

const EXTENSIONS_FROM_3_1: [&str; 9] = [
    "cl_khr_device_uuid",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_spirv_queries",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_suggested_local_work_size",
];

/// The features that OpenCL C 2.0 requires and 3.0 made optional, apart from those for images.
const FEATURES_OF_OPENCL_C_2_0: [&str; 9] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
];

fn a_device_of(version: Version) -> String {
    format!("an OpenCL {} device", version.short())
}

fn required_extension(device: &Device, checker: &mut Checker) -> Option<()> {
    let version = claims::version(device)?;
    let mut required = Vec::new();
    if version >= V1_1 {
        required.extend(EXTENSIONS_FROM_1_1);
    }
    if (V2_0..V3_0).contains(&version) {
        required.extend(EXTENSIONS_OF_2_X);
    }
    if version >= V3_1 {
        required.extend(EXTENSIONS_FROM_3_1);
    }
    checker.require(device, EXTENSIONS, &required, &a_device_of(version))
}

fn required_feature(device: &Device, checker: &mut Checker) -> Option<()> {
    let version = claims::version(device)?;
    let is_2_x = (V2_0..V3_0).contains(&version);
    let has_images = device.get(IMAGE_SUPPORT) == Some(true);
    for (is_required, claim, feature) in [
        (
            is_2_x,
            flag!(SVM_CAPABILITIES, SvmCapabilities::COARSE_GRAIN_BUFFER),
            "shared virtual memory",
        ),
        (is_2_x, Ability::Pipes.claim_for(&device.answers), "pipes"),
        (is_2_x, Ability::DeviceEnqueue.claim_for(&device.answers), "device queues"),
        (is_2_x, claims::stated(Ability::ProgramVariables), "program-scope variables"),
        (is_2_x && has_images, claims::stated(Ability::ReadWriteImages), "read-write images"),
        (version >= V2_1 && version != V3_0, claims::stated(Ability::SubGroups), "sub-groups"),
    ] {
        if is_required && claim.is_made_by(&device.answers) == Some(false) {
            let absence = claim.describe(&device.answers);
            let who = a_device_of(version);
            checker.error(&[claim.param], format!("{absence}, but {who} must have {feature}."));
        }
    }
    Some(())
}

fn required_host_timer(platform: &Platform, checker: &mut Checker) -> Option<()> {
    let version = platform.answers.opencl_version()?;
    if (V2_1..V3_0).contains(&version) && platform.get(PLATFORM_HOST_TIMER_RESOLUTION)? == 0 {
        let message = format!(
            "host_timer_resolution is 0, but an OpenCL {} platform must have a host timer.",
            version.short()
        );
        checker.error(&[PLATFORM_HOST_TIMER_RESOLUTION.param], message);
    }
    Some(())
}

fn required_spirv(device: &Device, checker: &mut Checker) -> Option<()> {
    const SPIRV: [&str; 5] = ["SPIR-V_1.0", "SPIR-V_1.1", "SPIR-V_1.2", "SPIR-V_1.3", "SPIR-V_1.4"];
    let version = claims::version(device)?;
    let (required, who) = if version == V2_1 {
        (&SPIRV[..1], a_device_of(version))
    } else if version == V2_2 {
        (&SPIRV[..3], a_device_of(version))
    } else if version >= V3_1 {
        (&SPIRV[..], a_device_of(version))
    } else if device.has(EXTENSIONS, "cl_khr_il_program") {
        (&SPIRV[..1], "a device with cl_khr_il_program".into())
    } else {
        return Some(());
    };
    checker.require(device, IL_VERSION, required, &who)
}

fn language_version(device: &Device, checker: &mut Checker) -> Option<()> {
    let version = claims::version(device)?;
    let text = device.get(OPENCL_C_VERSION)?;
    let language = Version::in_language_banner(text)?;
    if !device.get(COMPILER_AVAILABLE)? {
        return Some(());
    }
    let least = if version >= V3_0 { V1_2 } else { version.min(V2_0) };
    if language < least {
        let who = a_device_of(version);
        let least = least.short();
        let message = format!("opencl_c_version is \"{text}\", but {who} must have {least}.");
        checker.error(&[OPENCL_C_VERSION.param, VERSION.param], message);
    }
    if version >= V3_0 && language > V1_2 {
        let mut required = FEATURES_OF_OPENCL_C_2_0.to_vec();
        if device.get(IMAGE_SUPPORT) == Some(true) {
            required.extend(["__opencl_c_3d_image_writes", "__opencl_c_read_write_images"]);
        }
        let who = format!("a device whose opencl_c_version is {}", language.short());
        checker.require(device, OPENCL_C_FEATURES, &required, &who);
    }
    Some(())
}

fn language_version_list(device: &Device, checker: &mut Checker) -> Option<()> {
    let versions = device.get(OPENCL_C_ALL_VERSIONS)?.with_versions().map(|entry| entry.version);
    let listed: Vec<String> = versions.map(Version::short).collect();
    if !device.get(COMPILER_AVAILABLE)? {
        return Some(());
    }
    let mut required = std::collections::BTreeSet::from([V1_0, V1_1, V1_2, V3_0]);
    required.extend(device.get(OPENCL_C_VERSION).and_then(Version::in_language_banner));
    if claims::version(device)? >= V3_1 {
        required.insert(V3_1);
    }
    let required = required.into_iter().map(Version::short);
    let missing = join(required.filter(|version| !listed.contains(version)), ", ");
    if !missing.is_empty() {
        let listed = listed.join(", ");
        let message = format!("opencl_c_all_versions is [{listed}], and must also have {missing}.");
        checker.error(&[OPENCL_C_ALL_VERSIONS.param], message);
    }
    Some(())
}
