//! Rules about the capabilities that every device must have. Most are flags in a bitfield, such as
//! the rounding modes of a floating-point type.
//!
//! The table in [`rules`] states each requirement, and the function of the same name checks it. A
//! device has either the *full profile*, or the *embedded profile*, which has weaker requirements.
//! *Host queues* take commands from the program, and *device queues* take commands from running
//! kernels.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::Version;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::*;
use clprobe_model::report::Device;

use super::checker::Checker;
use super::claims::{self, V2_0, stated};
use super::minimums::EMBEDDED_PROFILE;
use super::rule::{Check, DEVICE_QUERIES, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("single-precision", DEVICE_QUERIES, Check::NonCustomDevice(single_precision),
            "Floats round to nearest and have infinities and NaNs. In the embedded profile, rounding to nearest or to zero is enough."),
        Rule::new("double-precision", DEVICE_QUERIES, Check::NonCustomDevice(double_precision),
            "Doubles, if there are any, have fused multiply-add, rounding to nearest, infinities, NaNs and denormals. Before OpenCL 2.0 they also round to zero and to infinity."),
        Rule::new("half-precision", DEVICE_QUERIES, Check::NonCustomDevice(half_precision),
            "Halves, if there are any, round to zero, or else round to nearest and have infinities and NaNs."),
        Rule::new("runs-kernels", DEVICE_QUERIES, Check::NonCustomDevice(runs_kernels),
            "A device can run OpenCL kernels."),
        Rule::new("queue-properties", DEVICE_QUERIES, Check::NonCustomDevice(queue_properties),
            "Host queues and command buffers can be profiled. Device queues can be profiled and run out of order, and a device without them gives no properties for them."),
        Rule::new("atomic-capabilities", DEVICE_QUERIES, Check::NonCustomDevice(atomic_capabilities),
            "Atomics and fences have the relaxed order and the work-group scope, and fences also have acquire-release. A stronger order or a wider scope implies the weaker ones, except for the work-item scope."),
        Rule::new("compiler-and-linker", DEVICE_QUERIES, Check::NonCustomDevice(compiler_and_linker),
            "A device of the full profile has a compiler and a linker, and any device with a compiler has a linker."),
        Rule::new("local-memory-type", DEVICE_QUERIES, Check::NonCustomDevice(local_memory_type),
            "Local memory is of the type local or global. Only a custom device may have none."),
        Rule::new("dot-product-capabilities", DEVICE_QUERIES, Check::Device(dot_product_capabilities),
            "Integer dot products take packed input, and from version 2.0 of cl_khr_integer_dot_product they also take vectors."),
    ]
}

fn single_precision(device: &Device, checker: &mut Checker) -> Option<()> {
    if !device.answers.is_embedded()? {
        let required = [FpConfig::ROUND_TO_NEAREST, FpConfig::INF_NAN];
        return checker.require(device, SINGLE_FP_CONFIG, &required, "the full profile");
    }
    let config = device.get(SINGLE_FP_CONFIG)?;
    if !config.contains(FpConfig::ROUND_TO_NEAREST) && !config.contains(FpConfig::ROUND_TO_ZERO) {
        checker.reference = EMBEDDED_PROFILE;
        let message = format!(
            "single_fp_config is [{}], and must have round_to_nearest or round_to_zero.",
            config
        );
        checker.error(&[SINGLE_FP_CONFIG.param], message);
    }
    Some(())
}

fn double_precision(device: &Device, checker: &mut Checker) -> Option<()> {
    if !stated(Ability::Fp64).is_made_by(&device.answers)? {
        return Some(());
    }
    let mut required =
        vec![FpConfig::FMA, FpConfig::ROUND_TO_NEAREST, FpConfig::INF_NAN, FpConfig::DENORM];
    let mut who = "doubles";
    if claims::version(device).is_some_and(|version| version < V2_0) {
        required.extend([FpConfig::ROUND_TO_ZERO, FpConfig::ROUND_TO_INF]);
        who = "doubles before OpenCL 2.0";
    }
    checker.require(device, DOUBLE_FP_CONFIG, &required, who)
}

fn half_precision(device: &Device, checker: &mut Checker) -> Option<()> {
    let config = device.get(HALF_FP_CONFIG)?;
    let rounds_to_nearest =
        config.contains(FpConfig::ROUND_TO_NEAREST) && config.contains(FpConfig::INF_NAN);
    if !rounds_to_nearest && !config.contains(FpConfig::ROUND_TO_ZERO) {
        let message = format!(
            "half_fp_config is [{}], and must have round_to_zero, or round_to_nearest and inf_nan.",
            config
        );
        checker.error(&[HALF_FP_CONFIG.param], message);
    }
    Some(())
}

fn runs_kernels(device: &Device, checker: &mut Checker) -> Option<()> {
    checker.require(device, EXECUTION_CAPABILITIES, &[ExecCapabilities::KERNEL], "every device")
}

fn queue_properties(device: &Device, checker: &mut Checker) -> Option<()> {
    for query in [QUEUE_PROPERTIES, COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR] {
        checker.require(device, query, &[QueueProperties::PROFILING_ENABLE], "every device");
    }
    let on_device = device.get(QUEUE_ON_DEVICE_PROPERTIES)?;
    let has_device_queues = stated(Ability::DeviceEnqueue).is_made_by(&device.answers);
    // If the device does not say whether it has device queues, go by whether it gives properties
    // for them.
    if has_device_queues.unwrap_or(!on_device.is_empty()) {
        let required =
            [QueueProperties::PROFILING_ENABLE, QueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE];
        checker.require(device, QUEUE_ON_DEVICE_PROPERTIES, &required, "device queues");
    } else if !on_device.is_empty() {
        let absence = stated(Ability::DeviceEnqueue).describe(&device.answers);
        checker.error(
            &[QUEUE_ON_DEVICE_PROPERTIES.param, stated(Ability::DeviceEnqueue).param],
            format!("queue_on_device_properties is [{on_device}], but {absence}."),
        );
    }
    Some(())
}

fn atomic_capabilities(device: &Device, checker: &mut Checker) -> Option<()> {
    let memory = [AtomicCapabilities::ORDER_RELAXED, AtomicCapabilities::SCOPE_WORK_GROUP];
    checker.require(device, ATOMIC_MEMORY_CAPABILITIES, &memory, "every device");
    let fences = [
        AtomicCapabilities::ORDER_RELAXED,
        AtomicCapabilities::ORDER_ACQ_REL,
        AtomicCapabilities::SCOPE_WORK_GROUP,
    ];
    checker.require(device, ATOMIC_FENCE_CAPABILITIES, &fences, "every device");
    for (query, stronger, weaker) in [
        (
            ATOMIC_MEMORY_CAPABILITIES,
            AtomicCapabilities::ORDER_SEQ_CST,
            AtomicCapabilities::ORDER_ACQ_REL,
        ),
        (
            ATOMIC_MEMORY_CAPABILITIES,
            AtomicCapabilities::SCOPE_ALL_DEVICES,
            AtomicCapabilities::SCOPE_DEVICE,
        ),
        (
            ATOMIC_FENCE_CAPABILITIES,
            AtomicCapabilities::SCOPE_ALL_DEVICES,
            AtomicCapabilities::SCOPE_DEVICE,
        ),
    ] {
        if device.has(query, stronger) {
            checker.require(device, query, &[weaker], &format!("a device with {stronger}"));
        }
    }
    Some(())
}

fn compiler_and_linker(device: &Device, checker: &mut Checker) -> Option<()> {
    let is_full = device.answers.is_embedded() == Some(false);
    let has_compiler = device.get(COMPILER_AVAILABLE);
    if is_full && has_compiler == Some(false) {
        let message = "compiler_available is false, and must be true in the full profile.";
        checker.error(&[COMPILER_AVAILABLE.param], message.into());
    }
    if (is_full || has_compiler?) && !device.get(LINKER_AVAILABLE)? {
        let when = if is_full { "in the full profile" } else { "where there is a compiler" };
        let message = format!("linker_available is false, and must be true {when}.");
        checker.error(&[LINKER_AVAILABLE.param], message);
    }
    Some(())
}

fn local_memory_type(device: &Device, checker: &mut Checker) -> Option<()> {
    let kind = device.get(LOCAL_MEM_TYPE)?;
    if !matches!(kind, LocalMemType::Local | LocalMemType::Global) {
        let message = format!("local_mem_type is {kind}, and must be local or global.");
        checker.error(&[LOCAL_MEM_TYPE.param], message);
    }
    Some(())
}

fn dot_product_capabilities(device: &Device, checker: &mut Checker) -> Option<()> {
    let query = INTEGER_DOT_PRODUCT_CAPABILITIES;
    checker.require(
        device,
        query,
        &[DotProductCapabilities::INPUT_4X8BIT_PACKED],
        "integer dot products",
    )?;
    let revision = device.get(EXTENSIONS_WITH_VERSION)?.version_of("cl_khr_integer_dot_product")?;
    if revision >= Version::new(2, 0, 0) {
        let who = format!("cl_khr_integer_dot_product {revision}");
        checker.require(device, query, &[DotProductCapabilities::INPUT_4X8BIT], &who);
    }
    Some(())
}
