//! The optional parts of OpenCL that the screen shows as one "no" where a device lacks them.

use super::key::Key;
use crate::catalog::params::*;
use crate::catalog::{Param, Scope};
use crate::report::{Entry, Lookup};
use crate::text::fold;

#[derive(Debug)]
pub struct Ability {
    pub label: &'static str,
    /// It holds nothing where a device lacks the ability.
    pub param: &'static Param,
    /// Parts of the keys of the other parameters that then hold only zeros.
    pub related: &'static [&'static str],
    /// What gives the ability to a device that is too old for the parameter.
    extensions: &'static [&'static str],
}

const fn ability(
    label: &'static str,
    param: &'static Param,
    related: &'static [&'static str],
) -> Ability {
    Ability { label, param, related, extensions: &[] }
}

pub static ABILITIES: [Ability; 11] = [
    ability("Image support", IMAGE_SUPPORT.param, &["image", "samplers"]),
    ability("Pipes", PIPE_SUPPORT.param, &["pipe"]),
    ability("Device enqueue", DEVICE_ENQUEUE_CAPABILITIES.param, &["on_device"]),
    Ability {
        extensions: &["cl_khr_subgroups", "cl_intel_subgroups"],
        ..ability("Sub-groups", MAX_NUM_SUB_GROUPS.param, &["sub_group"])
    },
    ability("Sub-devices", PARTITION_PROPERTIES.param, &["partition"]),
    ability("Shared virtual memory", SVM_CAPABILITIES.param, &["atomic_alignment"]),
    ability("Program variables", MAX_GLOBAL_VARIABLE_SIZE.param, &["global_variable"]),
    ability("Global cache", GLOBAL_MEM_CACHE_TYPE.param, &["global_mem_cache"]),
    ability("Intermediate languages", IL_VERSION.param, &["ils_with_version"]),
    ability("Built-in kernels", BUILT_IN_KERNELS.param, &["built_in_kernels"]),
    ability("Has a LUID", LUID_VALID.param, &["luid", "node_mask"]),
];

impl Ability {
    pub fn named(name: &str) -> Option<&'static Self> {
        ABILITIES.iter().find(|ability| ability.name() == fold(name))
    }

    /// As it is typed.
    pub fn name(&self) -> String {
        fold(self.label)
    }

    /// `None` if the report does not say.
    pub fn is_in(&self, entry: Entry) -> Option<bool> {
        match Key::Param(Scope::Device, self.param).lookup(entry) {
            Lookup::Value(value) => Some(!value.is_nothing()),
            Lookup::NotApplicable if self.extensions.is_empty() => Some(false),
            Lookup::NotApplicable => {
                let listed = entry.device.get(EXTENSIONS)?;
                Some(self.extensions.iter().any(|name| listed.has(name)))
            }
            Lookup::Failed(_) | Lookup::NotRecorded => None,
        }
    }
}
