//! The rule about what a device that accepts SPIR-V must list in its three SPIR-V queries.
//!
//! SPIR-V is a binary intermediate language (IL) in which a program can supply kernels instead of
//! source code. A device lists the SPIR-V *capabilities*, *extensions* and *extended instruction
//! sets* that it accepts. Each OpenCL feature of the device obliges it to list the SPIR-V
//! counterparts of that feature.

use std::collections::BTreeSet;

use clprobe_model::ability::{Ability, Claim};
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::types::KnownCapability as Cap;
use clprobe_model::catalog::types::*;
use clprobe_model::flag;
use clprobe_model::report::Device;

use super::checker::Checker;
use super::claims::*;
use super::rule::{Check, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("spirv-queries", "OpenCL conformance suite, api, spirv_query_requirements", Check::Device(spirv_queries),
            "A device that takes SPIR-V and answers the SPIR-V queries lists OpenCL.std, the capabilities that every kernel may use, and the capabilities and extensions that stand for each of its features."),
    ]
}

/// Each row has claims, capabilities and names. A device that makes all of a row's claims must list
/// the row's capabilities and names, so the row without claims applies to every device. A name that
/// begins with `SPV_` is an extension, and any other is an instruction set.
#[rustfmt::skip]
const BY_CLAIM: &[(&[Claim], &[Cap], &[&str])] = &[
    (&[], &[Cap::Addresses, Cap::Float16Buffer, Cap::Int16, Cap::Int8, Cap::Kernel, Cap::Linkage, Cap::Vector16], &["OpenCL.std"]),
    (&[stated(Ability::Int64)], &[Cap::Int64], &[]),
    (&[stated(Ability::Images)], &[Cap::Image1D, Cap::ImageBasic, Cap::ImageBuffer, Cap::LiteralSampler, Cap::Sampled1D, Cap::SampledBuffer], &[]),
    (&[stated(Ability::Images), stated(Ability::ReadWriteImages)], &[Cap::ImageReadWrite], &[]),
    (&[stated(Ability::GenericAddressSpace)], &[Cap::GenericPointer], &[]),
    (&[stated(Ability::SubGroups)], &[Cap::Groups], &[]),
    (&[stated(Ability::WorkGroupCollectives)], &[Cap::Groups], &[]),
    (&[stated(Ability::Pipes)], &[Cap::Pipes], &[]),
    (&[stated(Ability::DeviceEnqueue)], &[Cap::DeviceEnqueue], &[]),
    (&[Claim::listed(IL_VERSION, "SPIR-V_1.6")], &[Cap::UniformDecoration], &[]),
    (&[flag!(INTEGER_DOT_PRODUCT_CAPABILITIES, DotProductCapabilities::INPUT_4X8BIT)], &[Cap::DotProductInput4x8Bit], &[]),
    (&[Claim::extension("cl_khr_expect_assume")], &[Cap::ExpectAssumeKHR], &["SPV_KHR_expect_assume"]),
    (&[Claim::extension("cl_khr_extended_bit_ops")], &[Cap::BitInstructions], &["SPV_KHR_bit_instructions"]),
    (&[Claim::extension("cl_khr_fp16")], &[Cap::Float16], &[]),
    (&[Claim::extension("cl_khr_fp64")], &[Cap::Float64], &[]),
    (&[Claim::extension("cl_khr_int64_base_atomics")], &[Cap::Int64Atomics], &[]),
    (&[Claim::extension("cl_khr_int64_extended_atomics")], &[Cap::Int64Atomics], &[]),
    (&[Claim::extension("cl_khr_integer_dot_product")], &[Cap::DotProduct, Cap::DotProductInput4x8BitPacked], &["SPV_KHR_integer_dot_product"]),
    (&[Claim::extension("cl_khr_kernel_clock")], &[Cap::ShaderClockKHR], &["SPV_KHR_shader_clock"]),
    (&[Claim::extension("cl_khr_mipmap_image"), Claim::extension("cl_khr_mipmap_image_writes")], &[Cap::ImageMipmap], &[]),
    (&[Claim::extension("cl_khr_spirv_extended_debug_info")], &[], &["OpenCL.DebugInfo.100"]),
    (&[Claim::extension("cl_khr_spirv_linkonce_odr")], &[], &["SPV_KHR_linkonce_odr"]),
    (&[Claim::extension("cl_khr_spirv_no_integer_wrap_decoration")], &[], &["SPV_KHR_no_integer_wrap_decoration"]),
    (&[Claim::extension("cl_khr_subgroup_ballot")], &[Cap::GroupNonUniformBallot], &[]),
    (&[Claim::extension("cl_khr_subgroup_clustered_reduce")], &[Cap::GroupNonUniformClustered], &[]),
    (&[Claim::extension("cl_khr_subgroup_named_barrier")], &[Cap::NamedBarrier], &[]),
    (&[Claim::extension("cl_khr_subgroup_non_uniform_arithmetic")], &[Cap::GroupNonUniformArithmetic], &[]),
    (&[Claim::extension("cl_khr_subgroup_non_uniform_vote")], &[Cap::GroupNonUniform, Cap::GroupNonUniformVote], &[]),
    (&[Claim::extension("cl_khr_subgroup_rotate")], &[Cap::GroupNonUniformRotateKHR], &["SPV_KHR_subgroup_rotate"]),
    (&[Claim::extension("cl_khr_subgroup_shuffle")], &[Cap::GroupNonUniformShuffle], &[]),
    (&[Claim::extension("cl_khr_subgroup_shuffle_relative")], &[Cap::GroupNonUniformShuffleRelative], &[]),
    (&[Claim::extension("cl_khr_work_group_uniform_arithmetic")], &[Cap::GroupUniformArithmeticKHR], &["SPV_KHR_uniform_group_instructions"]),
    (&[Claim::extension("cl_intel_bfloat16_conversions")], &[Cap::BFloat16ConversionINTEL], &["SPV_INTEL_bfloat16_conversion"]),
    (&[Claim::extension("cl_intel_spirv_device_side_avc_motion_estimation")], &[Cap::SubgroupAvcMotionEstimationINTEL, Cap::SubgroupAvcMotionEstimationChromaINTEL, Cap::SubgroupAvcMotionEstimationIntraINTEL], &["SPV_INTEL_device_side_avc_motion_estimation"]),
    (&[Claim::extension("cl_intel_spirv_media_block_io")], &[Cap::SubgroupImageMediaBlockIOINTEL], &["SPV_INTEL_media_block_io"]),
    (&[Claim::extension("cl_intel_spirv_subgroups")], &[Cap::SubgroupBufferBlockIOINTEL, Cap::SubgroupImageBlockIOINTEL, Cap::SubgroupShuffleINTEL], &["SPV_INTEL_subgroups"]),
    (&[Claim::extension("cl_intel_split_work_group_barrier")], &[Cap::SplitBarrierINTEL], &["SPV_INTEL_split_barrier"]),
    (&[Claim::extension("cl_intel_subgroup_buffer_prefetch")], &[Cap::SubgroupBufferPrefetchINTEL], &["SPV_INTEL_subgroup_buffer_prefetch"]),
    (&[flag!(HALF_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat16AddEXT], &["SPV_EXT_shader_atomic_float16_add"]),
    (&[flag!(HALF_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat16AddEXT], &["SPV_EXT_shader_atomic_float16_add"]),
    (&[flag!(SINGLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat32AddEXT], &["SPV_EXT_shader_atomic_float_add"]),
    (&[flag!(SINGLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat32AddEXT], &["SPV_EXT_shader_atomic_float_add"]),
    (&[flag!(DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat64AddEXT], &["SPV_EXT_shader_atomic_float_add"]),
    (&[flag!(DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_ADD)], &[Cap::AtomicFloat64AddEXT], &["SPV_EXT_shader_atomic_float_add"]),
    (&[flag!(HALF_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat16MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
    (&[flag!(HALF_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat16MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
    (&[flag!(SINGLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat32MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
    (&[flag!(SINGLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat32MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
    (&[flag!(DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::GLOBAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat64MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
    (&[flag!(DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, FpAtomicCapabilities::LOCAL_FP_ATOMIC_MIN_MAX)], &[Cap::AtomicFloat64MinMaxEXT], &["SPV_EXT_shader_atomic_float_min_max"]),
];

fn spirv_queries(device: &Device, checker: &mut Checker) -> Option<()> {
    if !device.get(IL_VERSION)?.names().any(|name| name.starts_with("SPIR-V")) {
        return Some(());
    }
    let is_made = |claim: &Claim| claim.is_made_by(&device.answers) == Some(true);
    let mut capabilities = Vec::new();
    let mut names = BTreeSet::new();
    for (claims, row_capabilities, row_names) in BY_CLAIM {
        if claims.iter().all(is_made) {
            capabilities.extend_from_slice(row_capabilities);
            names.extend(row_names.iter().copied());
        }
    }
    // These requirements depend on the OpenCL version, which the table cannot express.
    if device.has(IL_VERSION, "SPIR-V_1.1") {
        let version = version(device)?;
        if version == V2_2 {
            capabilities.extend([Cap::PipeStorage, Cap::SubgroupDispatch]);
        } else if version >= V3_0 && is_made(&stated(Ability::SubGroups)) {
            capabilities.push(Cap::SubgroupDispatch);
        }
    }
    let mut capabilities: Vec<_> = capabilities.into_iter().map(SpirvCapability::Known).collect();
    capabilities.sort_by_cached_key(ToString::to_string);
    capabilities.dedup();
    let (extensions, instruction_sets): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|name| name.starts_with("SPV_"));
    let who = "a device with these features";
    checker.require(device, SPIRV_EXTENDED_INSTRUCTION_SETS, &instruction_sets, who);
    checker.require(device, SPIRV_EXTENSIONS, &extensions, who);
    checker.require(device, SPIRV_CAPABILITIES, &capabilities, who);
    Some(())
}
