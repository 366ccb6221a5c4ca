//! Rules about abilities that a device states in more than one place, where the statements must
//! agree.
//!
//! For example, a device can state that it has double precision through an extension, through a
//! floating-point configuration, through its vector widths, and through a *feature macro*. A
//! feature macro, such as `__opencl_c_fp64`, tells source code in OpenCL C (the language of
//! kernels) what the compiler supports. Each such statement is a [`Claim`], and most rules here say
//! that one claim implies another.

use clprobe_model::ability::{Ability, Claim};
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::*;
use clprobe_model::flag;
use clprobe_model::report::{Device, Lookup};

use super::checker::{Checker, absent_from};
use super::claims::*;
use super::minimums::EMBEDDED_PROFILE;
use super::rule::{Check, DEVICE_QUERIES, Rule};

const BACKWARDS_COMPATIBILITY: &str =
    "OpenCL API specification, appendix H, OpenCL 3.0 Backwards Compatibility";

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("feature-macro", BACKWARDS_COMPATIBILITY, Check::Device(feature_macro),
            "On OpenCL 3.0 and later, the compiler lists an OpenCL C feature exactly when the matching query says that the device has it."),
        Rule::new("feature-dependency", DEVICE_QUERIES, Check::Device(feature_dependency),
            "3D image writes and read-write images need images. Pipes need the generic address space. Device enqueue needs that and program-scope variables, and a replaceable default queue needs device enqueue."),
        Rule::new("double-support", DEVICE_QUERIES, Check::Device(double_support),
            "The cl_khr_fp64 extension, a double-precision configuration and double vector widths other than 0 all go together. An embedded device with doubles also has cles_khr_int64."),
        Rule::new("half-support", DEVICE_QUERIES, Check::Device(half_support),
            "The half vector widths are other than 0 exactly when the device has cl_khr_fp16."),
        Rule::new("sub-group-support", DEVICE_QUERIES, Check::Device(sub_group_support),
            "A device with cl_khr_subgroups has sub-groups that make progress independently. A device without sub-groups claims neither."),
        Rule::new("image-alignment", DEVICE_QUERIES, Check::Device(image_alignment),
            "The alignments of a 2D image over a buffer are powers of two where the device has cl_khr_image2d_from_buffer, and 0 where it does not."),
        Rule::new("linear-image-handles", DEVICE_QUERIES, Check::Device(linear_image_handles),
            "The kinds of external memory whose images are taken to be linear are among those that the device can import."),
        Rule::new("semaphore-handles", DEVICE_QUERIES, Check::Device(semaphore_handles),
            "A device with cl_khr_external_semaphore can import or export at least one kind of semaphore."),
        Rule::new("sync-device-count", DEVICE_QUERIES, Check::Device(sync_device_count),
            "The number of devices that a command buffer can synchronise with is the length of their list."),
    ]
}

/// The claim that the device's compiler lists this feature macro.
const fn feature(name: &'static str) -> Claim {
    Claim::listed(OPENCL_C_FEATURES, name)
}

/// Each feature macro, with the claim that the device must make exactly when it lists that macro.
#[rustfmt::skip]
const FEATURE_MACROS: &[(&str, Claim)] = &[
    ("__opencl_c_images", stated(Ability::Images)),
    ("__opencl_c_read_write_images", stated(Ability::ReadWriteImages)),
    ("__opencl_c_3d_image_writes", Claim::extension("cl_khr_3d_image_writes")),
    ("__opencl_c_fp64", stated(Ability::Fp64)),
    ("__opencl_c_int64", stated(Ability::Int64)),
    ("__opencl_c_pipes", stated(Ability::Pipes)),
    ("__opencl_c_device_enqueue", stated(Ability::DeviceEnqueue)),
    ("__opencl_c_generic_address_space", stated(Ability::GenericAddressSpace)),
    ("__opencl_c_program_scope_global_variables", stated(Ability::ProgramVariables)),
    ("__opencl_c_subgroups", stated(Ability::SubGroups)),
    ("__opencl_c_work_group_collective_functions", stated(Ability::WorkGroupCollectives)),
    ("__opencl_c_atomic_order_acq_rel", flag!(ATOMIC_MEMORY_CAPABILITIES, AtomicCapabilities::ORDER_ACQ_REL)),
    ("__opencl_c_atomic_order_seq_cst", flag!(ATOMIC_MEMORY_CAPABILITIES, AtomicCapabilities::ORDER_SEQ_CST)),
    ("__opencl_c_atomic_scope_device", flag!(ATOMIC_MEMORY_CAPABILITIES, AtomicCapabilities::SCOPE_DEVICE)),
    ("__opencl_c_atomic_scope_all_devices", flag!(ATOMIC_MEMORY_CAPABILITIES, AtomicCapabilities::SCOPE_ALL_DEVICES)),
    ("__opencl_c_integer_dot_product_input_4x8bit", flag!(INTEGER_DOT_PRODUCT_CAPABILITIES, DotProductCapabilities::INPUT_4X8BIT)),
    ("__opencl_c_integer_dot_product_input_4x8bit_packed", flag!(INTEGER_DOT_PRODUCT_CAPABILITIES, DotProductCapabilities::INPUT_4X8BIT_PACKED)),
];

/// Feature macros that are checked in only one direction. The flag demands the macro, but the
/// specification does not forbid the macro without the flag.
const CLOCK_MACROS: [(&str, Claim); 3] = [
    (
        "__opencl_c_kernel_clock_scope_device",
        flag!(KERNEL_CLOCK_CAPABILITIES_KHR, KernelClockCapabilities::DEVICE),
    ),
    (
        "__opencl_c_kernel_clock_scope_work_group",
        flag!(KERNEL_CLOCK_CAPABILITIES_KHR, KernelClockCapabilities::WORK_GROUP),
    ),
    (
        "__opencl_c_kernel_clock_scope_sub_group",
        flag!(KERNEL_CLOCK_CAPABILITIES_KHR, KernelClockCapabilities::SUB_GROUP),
    ),
];

/// A device that makes the first claim of a pair must also make the second.
#[rustfmt::skip]
const DEPENDENCIES: &[(Claim, Claim)] = &[
    (Claim::extension("cl_khr_3d_image_writes"), stated(Ability::Images)),
    (stated(Ability::ReadWriteImages), stated(Ability::Images)),
    (stated(Ability::Pipes), stated(Ability::GenericAddressSpace)),
    (stated(Ability::DeviceEnqueue), stated(Ability::GenericAddressSpace)),
    (stated(Ability::DeviceEnqueue), stated(Ability::ProgramVariables)),
    (flag!(DEVICE_ENQUEUE_CAPABILITIES, EnqueueCapabilities::REPLACEABLE_DEFAULT), stated(Ability::DeviceEnqueue)),
    (feature("__opencl_c_3d_image_writes"), feature("__opencl_c_images")),
    (feature("__opencl_c_read_write_images"), feature("__opencl_c_images")),
    (feature("__opencl_c_pipes"), feature("__opencl_c_generic_address_space")),
    (feature("__opencl_c_device_enqueue"), feature("__opencl_c_generic_address_space")),
    (feature("__opencl_c_device_enqueue"), feature("__opencl_c_program_scope_global_variables")),
];

/// Reports an error if the device makes the first claim, and denies the second. A missing answer
/// denies nothing.
fn implies(device: &Device, first: Claim, second: Claim, checker: &mut Checker) -> Option<()> {
    if first.is_made_by(&device.answers)? && !second.is_made_by(&device.answers)? {
        let mut params = vec![first.param, second.param];
        params.dedup();
        let message = format!(
            "{}, but {}.",
            first.describe(&device.answers),
            second.describe(&device.answers)
        );
        checker.error(&params, message);
    }
    Some(())
}

/// Reports an error if the device makes either claim, and denies the other.
fn go_together(device: &Device, first: Claim, second: Claim, checker: &mut Checker) {
    implies(device, first, second, checker);
    implies(device, second, first, checker);
}

fn feature_macro(device: &Device, checker: &mut Checker) -> Option<()> {
    if !device.get(COMPILER_AVAILABLE)? {
        return Some(());
    }
    for &(name, claim) in FEATURE_MACROS {
        go_together(device, feature(name), claim, checker);
        // Some of these queries come with an extension. A device without that extension has no
        // answer to contradict the macro, so the macro is checked against the extension itself.
        if let (Lookup::NotApplicable, [needed]) =
            (device.answers.lookup(claim.param), claim.param.extensions)
        {
            implies(device, feature(name), Claim::extension(needed), checker);
        }
    }
    checker.reference = DEVICE_QUERIES;
    for (name, claim) in CLOCK_MACROS {
        implies(device, claim, feature(name), checker);
    }
    Some(())
}

fn feature_dependency(device: &Device, checker: &mut Checker) -> Option<()> {
    for &(dependent, needed) in DEPENDENCIES {
        let is_of_language = dependent.param == OPENCL_C_FEATURES.param;
        let suite = "OpenCL conformance suite, compiler, features_macro_coupling";
        checker.reference = if is_of_language { suite } else { DEVICE_QUERIES };
        implies(device, dependent, needed, checker);
    }
    Some(())
}

fn double_support(device: &Device, checker: &mut Checker) -> Option<()> {
    let fp64 = Claim::extension("cl_khr_fp64");
    // These vendor extensions give partial support for doubles, and use the same queries. A device
    // with one may describe doubles without having `cl_khr_fp64`.
    let has_vendors_doubles = ["cl_amd_fp64", "cl_APPLE_fp64_basic_ops"]
        .into_iter()
        .any(|name| device.has(EXTENSIONS, name));
    let widths = [PREFERRED_VECTOR_WIDTH_DOUBLE, NATIVE_VECTOR_WIDTH_DOUBLE].map(Claim::any);
    for claim in [stated(Ability::Fp64)].into_iter().chain(widths) {
        implies(device, fp64, claim, checker);
        if !has_vendors_doubles {
            implies(device, claim, fp64, checker);
        }
    }
    checker.reference = EMBEDDED_PROFILE;
    implies(device, stated(Ability::Fp64), stated(Ability::Int64), checker)
}

fn half_support(device: &Device, checker: &mut Checker) -> Option<()> {
    for width in [PREFERRED_VECTOR_WIDTH_HALF, NATIVE_VECTOR_WIDTH_HALF] {
        go_together(device, Claim::extension("cl_khr_fp16"), Claim::any(width), checker);
    }
    Some(())
}

fn sub_group_support(device: &Device, checker: &mut Checker) -> Option<()> {
    let progress = Claim::any(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS);
    implies(device, Claim::extension("cl_khr_subgroups"), progress, checker);
    implies(device, Claim::extension("cl_khr_subgroups"), stated(Ability::SubGroups), checker);
    implies(device, progress, stated(Ability::SubGroups), checker)
}

fn image_alignment(device: &Device, checker: &mut Checker) -> Option<()> {
    let from_buffer = Claim::extension("cl_khr_image2d_from_buffer");
    for query in [IMAGE_PITCH_ALIGNMENT, IMAGE_BASE_ADDRESS_ALIGNMENT] {
        // In OpenCL 2.x such images are a core feature. A missing extension there is reported by
        // the rule `required-extension`.
        if version(device)? >= V3_0 {
            implies(device, Claim::any(query), from_buffer, checker);
        }
        if device.get(IMAGE_SUPPORT) == Some(true) {
            implies(device, from_buffer, Claim::any(query), checker);
        }
        if let Some(alignment @ 1..) = device.get(query)
            && !alignment.is_power_of_two()
        {
            let message =
                format!("{} is {alignment}, and must be a power of two.", query.param.key);
            checker.error(&[query.param], message);
        }
    }
    Some(())
}

fn linear_image_handles(device: &Device, checker: &mut Checker) -> Option<()> {
    let linear = EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR;
    let handles = device.answers.value(linear.param)?.names().names();
    let who = "a device that takes such images to be linear";
    let importable = device.answers.value(EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR.param)?;
    let missing = absent_from(importable.names(), handles);
    checker.lacks(EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR.param, importable, &missing, who);
    Some(())
}

fn semaphore_handles(device: &Device, checker: &mut Checker) -> Option<()> {
    let [import, export] =
        [SEMAPHORE_IMPORT_HANDLE_TYPES_KHR, SEMAPHORE_EXPORT_HANDLE_TYPES_KHR].map(Claim::any);
    if !import.is_made_by(&device.answers)? && !export.is_made_by(&device.answers)? {
        let message = format!(
            "{}, and {}.",
            import.describe(&device.answers),
            export.describe(&device.answers)
        );
        checker.error(&[import.param, export.param], message);
    }
    Some(())
}

fn sync_device_count(device: &Device, checker: &mut Checker) -> Option<()> {
    let (counter, list) = (COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR, COMMAND_BUFFER_SYNC_DEVICES_KHR);
    let count = device.get(counter)?;
    let length = device.get(list)?.len();
    if count != length as u64 {
        let (counter, list) = (counter.param, list.param);
        let message =
            format!("{} is {count}, but the length of {} is {length}.", counter.key, list.key);
        checker.error(&[counter, list], message);
    }
    Some(())
}
