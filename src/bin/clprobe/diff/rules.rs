//! What is compared, and what differs between two machines by nature.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::report::{Device, Kind};
use clprobe_model::select::key::Key;

use crate::sameness::{is_never_compared, is_per_card_identifier};

/// What is compared.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// Keys, each as [`Key::name`] spells it, and the ids of findings.
    pub ignored: &'a [String],
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The loader, drivers, platforms and devices.
    OpenCl,
    /// Also the host's facts and the findings.
    WithHost,
    /// The same, but not what differs between any two machines, such as UUIDs.
    Fleet,
}

impl Rules<'_> {
    /// Ignoring `checks` also ignores `checks.double`.
    pub(super) fn ignores(&self, key: &str) -> bool {
        self.ignored.iter().any(|ignored| {
            key.strip_prefix(ignored.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    pub(super) fn compares(&self, scope: Scope, param: &'static Param) -> bool {
        let is_ignored = !self.ignored.is_empty()
            && (self.ignores(param.key) || self.ignores(&Key::Param(scope, param).name()));
        let varies_between_machines = self.extent == Extent::Fleet && is_per_card_identifier(param);
        !is_ignored && !varies_between_machines && !is_never_compared(param)
    }
}

/// What a device that uses the host's memory derives from how much the kernel leaves of it.
const SHARES_OF_MEMORY: [&Param; 6] = [
    GLOBAL_MEM_SIZE.param,
    MAX_MEM_ALLOC_SIZE.param,
    MAX_CONSTANT_BUFFER_SIZE.param,
    MAX_GLOBAL_VARIABLE_SIZE.param,
    GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE.param,
    IMAGE_MAX_BUFFER_SIZE.param,
];

/// Sizes within one part in this many are the same. One dead memory module of 32 is more.
const MEMORY_TOLERANCE: u64 = 50;

pub(super) fn share_of_host_memory(device: &Device, param: &Param) -> Option<u64> {
    let uses_host_memory = || {
        matches!(device.kind, Some(Kind::Cpu | Kind::Software))
            || device.get(HOST_UNIFIED_MEMORY) == Some(true)
    };
    if !SHARES_OF_MEMORY.contains(&param) || !uses_host_memory() {
        return None;
    }
    device.answers.value(param)?.as_number()
}

pub(super) fn are_nearly_same(one: u64, other: u64) -> bool {
    one.abs_diff(other) <= one.max(other) / MEMORY_TOLERANCE
}

pub(super) fn is_nearly_same_memory(param: &Param, old: &Device, new: &Device) -> bool {
    let sizes = share_of_host_memory(old, param).zip(share_of_host_memory(new, param));
    sizes.is_some_and(|(old, new)| are_nearly_same(old, new))
}
