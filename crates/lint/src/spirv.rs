//! The rule about what a device that takes SPIR-V must list in its three SPIR-V queries.

use std::collections::BTreeSet;

use clprobe_model::catalog::params::*;
use clprobe_model::report::Device;

use super::checker::Checker;
use super::claims::Claim::{Holds, Int64};
use super::claims::*;
use super::rule::{Check, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("spirv-queries", "OpenCL conformance suite, api, spirv_query_requirements", Check::Device(spirv_queries),
            "A device that takes SPIR-V and answers the SPIR-V queries lists OpenCL.std, the capabilities that every kernel may use, and the capabilities and extensions that stand for each of its features."),
    ]
}

const ALWAYS: &str = "OpenCL.std Addresses Float16Buffer Int16 Int8 Kernel Linkage Vector16";

/// What a device must list if it makes all these claims. A name's form says which query it belongs
/// to: extensions begin with `SPV_`, instruction sets with `OpenCL.`, and the rest are capabilities.
#[rustfmt::skip]
const BY_CLAIM: &[(&[Claim], &str)] = &[
    (&[Int64], "Int64"),
    (&[IMAGES], "Image1D ImageBasic ImageBuffer LiteralSampler Sampled1D SampledBuffer"),
    (&[IMAGES, READ_WRITE_IMAGES], "ImageReadWrite"),
    (&[GENERIC_ADDRESS_SPACE], "GenericPointer"),
    (&[SUB_GROUPS], "Groups"),
    (&[WORK_GROUP_COLLECTIVES], "Groups"),
    (&[PIPES], "Pipes"),
    (&[DEVICE_ENQUEUE], "DeviceEnqueue"),
    (&[Holds(IL_VERSION, "SPIR-V_1.6")], "UniformDecoration"),
    (&[Holds(INTEGER_DOT_PRODUCT_CAPABILITIES, "input_4x8bit")], "DotProductInput4x8Bit"),
    (&[extension("cl_khr_expect_assume")], "SPV_KHR_expect_assume ExpectAssumeKHR"),
    (&[extension("cl_khr_extended_bit_ops")], "SPV_KHR_bit_instructions BitInstructions"),
    (&[extension("cl_khr_fp16")], "Float16"),
    (&[extension("cl_khr_fp64")], "Float64"),
    (&[extension("cl_khr_int64_base_atomics")], "Int64Atomics"),
    (&[extension("cl_khr_int64_extended_atomics")], "Int64Atomics"),
    (&[extension("cl_khr_integer_dot_product")], "SPV_KHR_integer_dot_product DotProduct DotProductInput4x8BitPacked"),
    (&[extension("cl_khr_kernel_clock")], "SPV_KHR_shader_clock ShaderClockKHR"),
    (&[extension("cl_khr_mipmap_image"), extension("cl_khr_mipmap_image_writes")], "ImageMipmap"),
    (&[extension("cl_khr_spirv_extended_debug_info")], "OpenCL.DebugInfo.100"),
    (&[extension("cl_khr_spirv_linkonce_odr")], "SPV_KHR_linkonce_odr"),
    (&[extension("cl_khr_spirv_no_integer_wrap_decoration")], "SPV_KHR_no_integer_wrap_decoration"),
    (&[extension("cl_khr_subgroup_ballot")], "GroupNonUniformBallot"),
    (&[extension("cl_khr_subgroup_clustered_reduce")], "GroupNonUniformClustered"),
    (&[extension("cl_khr_subgroup_named_barrier")], "NamedBarrier"),
    (&[extension("cl_khr_subgroup_non_uniform_arithmetic")], "GroupNonUniformArithmetic"),
    (&[extension("cl_khr_subgroup_non_uniform_vote")], "GroupNonUniform GroupNonUniformVote"),
    (&[extension("cl_khr_subgroup_rotate")], "SPV_KHR_subgroup_rotate GroupNonUniformRotateKHR"),
    (&[extension("cl_khr_subgroup_shuffle")], "GroupNonUniformShuffle"),
    (&[extension("cl_khr_subgroup_shuffle_relative")], "GroupNonUniformShuffleRelative"),
    (&[extension("cl_khr_work_group_uniform_arithmetic")], "SPV_KHR_uniform_group_instructions GroupUniformArithmeticKHR"),
    (&[extension("cl_intel_bfloat16_conversions")], "SPV_INTEL_bfloat16_conversion BFloat16ConversionINTEL"),
    (&[extension("cl_intel_spirv_device_side_avc_motion_estimation")], "SPV_INTEL_device_side_avc_motion_estimation SubgroupAvcMotionEstimationINTEL SubgroupAvcMotionEstimationChromaINTEL SubgroupAvcMotionEstimationIntraINTEL"),
    (&[extension("cl_intel_spirv_media_block_io")], "SPV_INTEL_media_block_io SubgroupImageMediaBlockIOINTEL"),
    (&[extension("cl_intel_spirv_subgroups")], "SPV_INTEL_subgroups SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL SubgroupShuffleINTEL"),
    (&[extension("cl_intel_split_work_group_barrier")], "SPV_INTEL_split_barrier SplitBarrierINTEL"),
    (&[extension("cl_intel_subgroup_buffer_prefetch")], "SPV_INTEL_subgroup_buffer_prefetch SubgroupBufferPrefetchINTEL"),
];

fn for_float_atomics(device: &Device) -> Vec<&'static str> {
    #[rustfmt::skip]
    let rows = [
        (HALF_FP_ATOMIC_CAPABILITIES_EXT, "_add", "SPV_EXT_shader_atomic_float16_add AtomicFloat16AddEXT"),
        (SINGLE_FP_ATOMIC_CAPABILITIES_EXT, "_add", "SPV_EXT_shader_atomic_float_add AtomicFloat32AddEXT"),
        (DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, "_add", "SPV_EXT_shader_atomic_float_add AtomicFloat64AddEXT"),
        (HALF_FP_ATOMIC_CAPABILITIES_EXT, "_min_max", "SPV_EXT_shader_atomic_float_min_max AtomicFloat16MinMaxEXT"),
        (SINGLE_FP_ATOMIC_CAPABILITIES_EXT, "_min_max", "SPV_EXT_shader_atomic_float_min_max AtomicFloat32MinMaxEXT"),
        (DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, "_min_max", "SPV_EXT_shader_atomic_float_min_max AtomicFloat64MinMaxEXT"),
    ];
    let mut required = Vec::new();
    for (query, operation, names) in rows {
        if device.get(query).is_some_and(|bits| bits.names().any(|bit| bit.ends_with(operation))) {
            required.push(names);
        }
    }
    required
}

fn spirv_queries(device: &Device, checker: &mut Checker) -> Option<()> {
    if !device.get(IL_VERSION)?.names().any(|name| name.starts_with("SPIR-V")) {
        return Some(());
    }
    let is_made = |claim: &Claim| claim.is_made_by(device) == Some(true);
    let claimed = BY_CLAIM.iter().filter(|(claims, _)| claims.iter().all(is_made));
    let mut required = vec![ALWAYS];
    required.extend(claimed.map(|(_, names)| *names));
    required.extend(for_float_atomics(device));
    if device.has(IL_VERSION, "SPIR-V_1.1") {
        match version(device)? {
            V2_2 => required.push("PipeStorage SubgroupDispatch"),
            later if later >= V3_0 && is_made(&SUB_GROUPS) => required.push("SubgroupDispatch"),
            _ => {}
        }
    }
    let names: BTreeSet<&str> = required.iter().flat_map(|names| names.split(' ')).collect();
    let (extensions, rest): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| name.starts_with("SPV_"));
    let (instruction_sets, capabilities): (Vec<_>, Vec<_>) =
        rest.into_iter().partition(|name| name.starts_with("OpenCL."));
    for (query, names) in [
        (SPIRV_EXTENDED_INSTRUCTION_SETS, instruction_sets),
        (SPIRV_EXTENSIONS, extensions),
        (SPIRV_CAPABILITIES, capabilities),
    ] {
        checker.require(device, query, &names, "a device with these features");
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capabilities_are_spelt_as_reports_spell_them() {
        let known = (0..8000).filter_map(::spirv::Capability::from_u32);
        let known: Vec<String> = known.map(|capability| format!("{capability:?}")).collect();
        let rows = BY_CLAIM.iter().map(|(_, names)| *names).chain([ALWAYS]);
        for name in rows.flat_map(|names| names.split(' ')) {
            let is_capability = !name.starts_with("SPV_") && !name.starts_with("OpenCL.");
            assert_eq!(known.contains(&name.to_owned()), is_capability, "{name}");
        }
    }
}
