//! Rules about the names of extensions, and about what each extension depends on.
//!
//! An *extension* is an optional addition to OpenCL that a platform or device lists by name. Names
//! that start with `cl_khr_` are reserved for Khronos, whose *registry* lists them all.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Version, glossary};
use clprobe_model::report::{Answers, Device};
use clprobe_model::text::join;

use super::checker::Checker;
use super::claims::{self, V1_0, V1_2, V2_0, V3_0};
use super::rule::{Check, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("unknown-khr-extension", "OpenCL conformance suite, compiler, compiler_defines_for_extensions", Check::Answers(unknown_khr_extension),
            "A name that begins with cl_khr_ is one that Khronos has defined. This is a warning, since the extension may be newer than this release of clprobe."),
        Rule::new("extension-dependency", "OpenCL API registry, cl.xml, the dependencies of each extension", Check::Device(extension_dependency),
            "A device with an extension also has the extensions that it builds on. An OpenCL version that is too old for the extension is a warning."),
    ]
}

/// Extensions that the conformance suite accepts, though they are not in the registry.
const ONLY_IN_THE_SUITE: [&str; 3] = [
    "cl_khr_command_buffer_mutable_memory_commands",
    "cl_khr_cooperative_matrix",
    "cl_khr_external_memory_dx",
];

/// Each row has an extension, the oldest OpenCL version that it works with, and the other
/// extensions that it needs.
#[rustfmt::skip]
const DEPENDENCIES: &[(&str, Version, &[&str])] = &[
    ("cl_arm_import_memory_android_hardware_buffer", V1_0, &["cl_arm_import_memory"]),
    ("cl_arm_import_memory_dma_buf", V1_0, &["cl_arm_import_memory"]),
    ("cl_arm_import_memory_host", V1_0, &["cl_arm_import_memory"]),
    ("cl_arm_import_memory_protected", V1_0, &["cl_arm_import_memory_dma_buf"]),
    ("cl_ext_buffer_device_address", V3_0, &[]),
    ("cl_ext_cxx_for_opencl", V2_0, &[]),
    ("cl_ext_float_atomics", V2_0, &[]),
    ("cl_ext_image_from_buffer", V3_0, &["cl_ext_image_requirements_info"]),
    ("cl_ext_image_raw10_raw12", V1_2, &[]),
    ("cl_ext_image_requirements_info", V3_0, &[]),
    ("cl_ext_image_unorm_int_2_101010", V1_2, &[]),
    ("cl_ext_image_unsigned_10x6_12x4_14x2", V1_2, &[]),
    ("cl_ext_immutable_memory_objects", V1_2, &[]),
    ("cl_img_unified_svm_external_memory_dma_buf", V1_0, &["cl_khr_unified_svm"]),
    ("cl_khr_command_buffer", V1_2, &[]),
    ("cl_khr_command_buffer_multi_device", V1_0, &["cl_khr_command_buffer"]),
    ("cl_khr_command_buffer_mutable_dispatch", V1_0, &["cl_khr_command_buffer"]),
    ("cl_khr_external_memory", V3_0, &[]),
    ("cl_khr_external_memory_android_hardware_buffer", V3_0, &["cl_khr_external_memory"]),
    ("cl_khr_external_memory_dma_buf", V3_0, &["cl_khr_external_memory"]),
    ("cl_khr_external_memory_opaque_fd", V3_0, &["cl_khr_external_memory"]),
    ("cl_khr_external_memory_win32", V3_0, &["cl_khr_external_memory"]),
    ("cl_khr_external_semaphore", V1_2, &["cl_khr_semaphore"]),
    ("cl_khr_external_semaphore_dx_fence", V1_2, &["cl_khr_semaphore", "cl_khr_external_semaphore"]),
    ("cl_khr_external_semaphore_opaque_fd", V1_2, &["cl_khr_semaphore", "cl_khr_external_semaphore"]),
    ("cl_khr_external_semaphore_sync_fd", V1_2, &["cl_khr_semaphore", "cl_khr_external_semaphore"]),
    ("cl_khr_external_semaphore_win32", V1_2, &["cl_khr_semaphore", "cl_khr_external_semaphore"]),
    ("cl_khr_gl_depth_images", V1_0, &["cl_khr_gl_sharing"]),
    ("cl_khr_gl_event", V1_0, &["cl_khr_gl_sharing"]),
    ("cl_khr_gl_msaa_sharing", V1_0, &["cl_khr_gl_depth_images", "cl_khr_gl_sharing"]),
    ("cl_khr_mipmap_image_writes", V1_0, &["cl_khr_mipmap_image"]),
    ("cl_khr_semaphore", V1_2, &[]),
];

fn unknown_khr_extension(answers: &Answers, checker: &mut Checker) -> Option<()> {
    let known = || glossary::extensions().map(|(name, _)| name).chain(ONLY_IN_THE_SUITE);
    let is_unknown =
        |name: &&str| name.starts_with("cl_khr_") && !known().any(|known_name| known_name == *name);
    let unknown = join(answers.extensions()?.names().filter(is_unknown), ", ");
    if !unknown.is_empty() {
        let message = format!("extensions has {unknown}, which the Khronos registry lacks.");
        checker.warning(&[answers.scope().extensions()], message);
    }
    Some(())
}

fn extension_dependency(device: &Device, checker: &mut Checker) -> Option<()> {
    let version = claims::version(device)?;
    for &(name, least, needed) in DEPENDENCIES {
        if !device.has(EXTENSIONS, name) {
            continue;
        }
        let who = format!("a device with {name}");
        // Apple shares with OpenGL through an extension of its own.
        let is_replaced = |needed: &&str| {
            *needed == "cl_khr_gl_sharing" && device.has(EXTENSIONS, "cl_APPLE_gl_sharing")
        };
        let needed: Vec<_> = needed.iter().copied().filter(|name| !is_replaced(name)).collect();
        checker.require(device, EXTENSIONS, &needed, &who);
        // This extension needs numeric versions. Those are in core OpenCL only from 3.0 on, and
        // need an extension before that.
        if name == "cl_ext_cxx_for_opencl" && version < V3_0 {
            checker.require(device, EXTENSIONS, &["cl_khr_extended_versioning"], &who);
        }
        if version < least {
            let (least, version) = (least.short(), version.short());
            let message = format!("{name} needs OpenCL {least}, and the device has {version}.");
            checker.warning(&[EXTENSIONS.param, VERSION.param], message);
        }
    }
    Some(())
}
