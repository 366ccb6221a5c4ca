//! The table of abilities, which are the optional parts of OpenCL.
//!
//! Each entry gives the variant of [`Ability`], the key that stands for it in the JSON and in
//! conditions, and a [`Row`] that says how to detect it. To add an ability, add an entry.
//!
//! An entry's doc comment is also the help text that `clprobe explain` prints. The macro accepts
//! only one `///` line for it, so those lines are not wrapped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rule::*;
use super::{Claim, Row, Rule};
use crate::catalog::Param;
use crate::catalog::params::*;
use crate::catalog::types::EnqueueCapabilities;
use crate::flag;
use crate::report::Answers;

/// Declares the enum [`Ability`], and the struct [`Abilities`] that stores a device's abilities in
/// the report.
macro_rules! abilities {
    ($(#[doc = $help:literal] $(#[$serde:meta])? $variant:ident, $key:ident = $row:expr;)*) => {
        /// An optional part of OpenCL. Each is also a word that a condition can be.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Ability {
            $(#[doc = $help] $variant,)*
        }

        impl Ability {
            /// Every ability.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The ability's word in a condition, such as `fp64`.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($key),)*
                }
            }

            #[doc(hidden)]
            pub fn help(self) -> &'static str {
                match self {
                    $(Self::$variant => $help.trim_start(),)*
                }
            }

            #[doc(hidden)]
            pub const fn row(self) -> &'static Row {
                match self {
                    $(Self::$variant => &const { $row },)*
                }
            }
        }

        // The report stores the abilities instead of recomputing them, because `--prop` may drop
        // the answers that they come from. A field is `None` if the answer that would decide it is
        // missing, or if that query failed.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub struct Abilities {
            $(
                #[doc = $help]
                #[serde(skip_serializing_if = "Option::is_none")]
                $(#[$serde])?
                $key: Option<bool>,
            )*
        }

        impl Abilities {
            /// Works out every ability from a device's answers.
            pub fn of(answers: &Answers) -> Self {
                Self { $($key: Ability::$variant.is_in(answers),)* }
            }

            /// Works out the abilities that a saved report does not state.
            pub fn fill_in(&mut self, answers: &Answers) {
                $(self.$key = self.$key.or_else(|| Ability::$variant.is_in(answers));)*
            }

            pub fn get(&self, ability: Ability) -> Option<bool> {
                match ability {
                    $(Ability::$variant => self.$key,)*
                }
            }
        }
    };
}

abilities! {
    /// Whether the device computes with 64-bit floating point. Many integrated and mobile GPUs do not.
    Fp64, fp64 = row("Double precision", "double precision", Claim::any(DOUBLE_FP_CONFIG))
        .rule(ExtensionDecides);
    /// Whether the device computes with 16-bit floating point. Any device can store it.
    Fp16, fp16 = row("Half precision", "half precision", Claim::any(HALF_FP_CONFIG))
        .rule(ExtensionDecides);
    /// Whether the device has images, which other APIs call textures. Programs for photos and video often require them.
    Images, images = row("Image support", "images", Claim::any(IMAGE_SUPPORT))
        .related(&["image", "samplers"]);
    /// Whether the host and the device can use the same pointers. That is a separate matter from sharing the same physical memory.
    Svm, svm = row("Shared virtual memory", "shared virtual memory", Claim::any(SVM_CAPABILITIES))
        .rule(OrClaim(Claim::any(SVM_CAPABILITIES_ARM)))
        .related(&["atomic_alignment"]);
    /// Whether the driver takes kernels in this precompiled form. Programs that are written in SYCL depend on it.
    Spirv, spirv = row("SPIR-V", "SPIR-V", Claim::listed_with_prefix(IL_VERSION, "SPIR-V"));
    /// Whether the device computes with 64-bit integers. Only a device of the embedded profile may lack them.
    Int64, int64 = row("64-bit integers", "64-bit integers", Claim::INT64);
    /// Whether the work-items of a group run in smaller groups that can exchange values directly.
    SubGroups, sub_groups = row("Sub-groups", "sub-groups", Claim::any(MAX_NUM_SUB_GROUPS))
        .rule(OrExtension(&["cl_khr_subgroups", "cl_intel_subgroups"]))
        .amount(MAX_NUM_SUB_GROUPS.param)
        .related(&["sub_group"]);
    /// Whether kernels can pass data to each other through first-in, first-out queues.
    Pipes, pipes = row("Pipes", "pipes", Claim::any(PIPE_SUPPORT))
        .rule(RequiredInOpenCl2(Some(Claim::any(MAX_PIPE_ARGS))))
        .related(&["pipe"]);
    /// Whether a kernel can launch other kernels.
    DeviceEnqueue, device_enqueue = row("Device enqueue", "device queues", flag!(DEVICE_ENQUEUE_CAPABILITIES, EnqueueCapabilities::SUPPORTED))
        .rule(RequiredInOpenCl2(Some(Claim::any(MAX_ON_DEVICE_QUEUES))))
        .amount(DEVICE_ENQUEUE_CAPABILITIES.param)
        .related(&["on_device"]);
    /// Whether a program can have global variables that keep their values between launches.
    ProgramVariables, program_variables = row("Program variables", "program-scope variables", Claim::any(MAX_GLOBAL_VARIABLE_SIZE))
        .amount(MAX_GLOBAL_VARIABLE_SIZE.param)
        .related(&["global_variable"]);
    /// Whether one kernel can both read and write the same image.
    ReadWriteImages, read_write_images = row("Read-write images", "read-write images", Claim::any(MAX_READ_WRITE_IMAGE_ARGS))
        .amount(MAX_READ_WRITE_IMAGE_ARGS.param);
    /// Whether one pointer type can point to global, local and private memory.
    GenericAddressSpace, generic_address_space = row("Generic address space", "the generic address space", Claim::any(GENERIC_ADDRESS_SPACE_SUPPORT))
        .rule(RequiredInOpenCl2(None));
    /// Whether kernels have built-in reductions, scans and broadcasts across a work-group.
    WorkGroupCollectives, work_group_collectives = row("Work-group collectives", "work-group collectives", Claim::any(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT))
        .rule(RequiredInOpenCl2(None));
    /// Whether a launch may have a size that is no multiple of its work-group size.
    NonUniformWorkGroups, non_uniform_work_groups = row("Non-uniform work-groups", "non-uniform work-groups", Claim::any(NON_UNIFORM_WORK_GROUP_SUPPORT))
        .rule(RequiredInOpenCl2(None));
    /// Whether the device can be divided into smaller devices.
    SubDevices, sub_devices = row("Sub-devices", "sub-devices", Claim::any(PARTITION_PROPERTIES))
        .amount(PARTITION_MAX_SUB_DEVICES.param)
        .related(&["partition"]);
    /// Whether the device has a cache in front of its global memory.
    GlobalCache, global_cache = row("Global cache", "a global cache", Claim::any(GLOBAL_MEM_CACHE_TYPE))
        .amount(GLOBAL_MEM_CACHE_SIZE.param)
        .related(&["global_mem_cache"])
        .incidental();
    /// Whether the driver takes kernels in any precompiled form that is not its own.
    IntermediateLanguages, intermediate_languages = row("Intermediate languages", "intermediate languages", Claim::any(IL_VERSION))
        .amount(IL_VERSION.param)
        .related(&["ils_with_version"])
        .incidental();

    // Each of the next two keys is also the key of a parameter. The JSON holds that parameter's
    // value under the key, so the ability itself is not serialised.

    /// Whether the device has fixed functions that are launched like kernels.
    #[serde(skip)]
    BuiltInKernels, built_in_kernels = row("Built-in kernels", "built-in kernels", Claim::any(BUILT_IN_KERNELS))
        .amount(BUILT_IN_KERNELS.param)
        .related(&["built_in_kernels"])
        .incidental();
    /// Whether the device has a LUID, by which Windows identifies a graphics adapter.
    #[serde(skip)]
    LuidValid, luid_valid = row("Has a LUID", "a LUID", Claim::any(LUID_VALID))
        .related(&["luid", "node_mask"])
        .incidental();
}

impl Ability {
    /// The abilities that people ask about first, which the summaries show.
    #[doc(hidden)]
    pub const MAIN: [Self; 5] = [Self::Fp64, Self::Fp16, Self::Images, Self::Svm, Self::Spirv];
}

/// Starts a row with the defaults, which the methods below override.
const fn row(label: &'static str, noun: &'static str, claim: Claim) -> Row {
    Row { label, noun, claim, rule: ClaimAlone, amount: None, related: &[], programs_need_it: true }
}

impl Row {
    const fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Marks an ability for which [`Row::programs_need_it`] is false.
    const fn incidental(self) -> Self {
        Self { programs_need_it: false, ..self }
    }

    const fn amount(self, param: &'static Param) -> Self {
        Self { amount: Some(param), ..self }
    }

    const fn related(self, related: &'static [&'static str]) -> Self {
        Self { related, ..self }
    }
}
