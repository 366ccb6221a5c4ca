//! Says what `diff` compares, and what it expects to vary between machines.
//!
//! A *fleet* is a set of machines that should be identical. Their UUIDs, their PCI addresses and
//! their exact memory sizes differ all the same, so those must not count as differences.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::report::{Device, Kind};
use clprobe_model::select::key::Key;

use crate::sameness::{is_never_compared, is_per_card_identifier};

/// What is compared.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The arguments of `--ignore`: keys, each as [`Key::name`] spells it, and the ids of findings.
    pub ignored: &'a [String],
    pub extent: Extent,
}

/// How much of the two reports is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The loader, drivers, platforms and devices.
    OpenCl,
    /// Also the host's facts and the findings.
    WithHost,
    /// Like `WithHost`, but without what differs between any two machines, such as UUIDs.
    Fleet,
}

impl Rules<'_> {
    /// Whether the user ignores this key. Ignoring `checks` also ignores `checks.double`.
    pub(super) fn ignores(&self, key: &str) -> bool {
        self.ignored.iter().any(|ignored| {
            key.strip_prefix(ignored.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    /// Whether this parameter of a platform or a device is compared.
    pub(super) fn compares(&self, scope: Scope, param: &'static Param) -> bool {
        let is_ignored = !self.ignored.is_empty()
            && (self.ignores(param.key) || self.ignores(&Key::Param(scope, param).name()));
        let varies_between_machines = self.extent == Extent::Fleet && is_per_card_identifier(param);
        !is_ignored && !varies_between_machines && !is_never_compared(param)
    }
}

/// The sizes that a CPU or an integrated GPU derives from the host's memory. They depend on how
/// much memory the operating system keeps for itself, so they vary a little between identical
/// machines.
const HOST_MEMORY_PARAMS: [&Param; 6] = [
    GLOBAL_MEM_SIZE.param,
    MAX_MEM_ALLOC_SIZE.param,
    MAX_CONSTANT_BUFFER_SIZE.param,
    MAX_GLOBAL_VARIABLE_SIZE.param,
    GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE.param,
    IMAGE_MAX_BUFFER_SIZE.param,
];

/// Sizes that are within one part in this many count as the same. The loss of one memory module in
/// 32 still counts as a difference.
const MEMORY_TOLERANCE: u64 = 50;

/// The value of `param`, if it is one of [`HOST_MEMORY_PARAMS`] and the device uses the host's
/// memory.
pub(super) fn size_from_host_memory(device: &Device, param: &Param) -> Option<u64> {
    let uses_host_memory = || {
        matches!(device.kind, Some(Kind::Cpu | Kind::Software))
            || device.get(HOST_UNIFIED_MEMORY) == Some(true)
    };
    if !HOST_MEMORY_PARAMS.contains(&param) || !uses_host_memory() {
        return None;
    }
    device.answers.value(param)?.as_number()
}

pub(super) fn are_nearly_same(one: u64, other: u64) -> bool {
    one.abs_diff(other) <= one.max(other) / MEMORY_TOLERANCE
}

/// Whether both devices derive `param` from the host's memory, and their values are within the
/// tolerance.
pub(super) fn is_nearly_same_memory(param: &Param, old: &Device, new: &Device) -> bool {
    let sizes = size_from_host_memory(old, param).zip(size_from_host_memory(new, param));
    sizes.is_some_and(|(old, new)| are_nearly_same(old, new))
}
