//! The resource limits of a process, which the shell's `ulimit` command shows and sets.
//!
//! A tight limit can make a driver fail. GPU drivers, for example, reserve far more address space
//! than they use. So a report records any limits that are unusual.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A process's soft limits. `None` means unlimited.
pub type Limits = BTreeMap<Resource, Option<u64>>;

/// Something that Linux limits for each process. Sizes are in bytes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    AddressSpace,
    Data,
    FileSize,
    LockedMemory,
    OpenFiles,
    Processes,
    Stack,
}

/// How one resource is named and set.
pub struct ResourceFacts {
    pub resource: Resource,
    /// The resource's name in `/proc/PID/limits`.
    pub name: &'static str,
    /// The letter of the `ulimit` option that sets the limit.
    pub option: char,
    /// The size of the unit that `ulimit` counts in, such as 1024 for KiB.
    pub unit: u64,
    /// A limit that suits any driver, and that an ordinary login allows. `None` means unlimited.
    pub usual: Option<u64>,
}

const MIB: u64 = 1 << 20;

/// The rows must be in the order of [`Resource`]'s variants, because [`Resource::facts`] indexes
/// this table.
#[rustfmt::skip]
pub const RESOURCES: [ResourceFacts; 7] = [
    ResourceFacts { resource: Resource::AddressSpace, name: "address space", option: 'v', unit: 1024, usual: None },
    ResourceFacts { resource: Resource::Data, name: "data size", option: 'd', unit: 1024, usual: None },
    ResourceFacts { resource: Resource::FileSize, name: "file size", option: 'f', unit: 1024, usual: None },
    ResourceFacts { resource: Resource::LockedMemory, name: "locked memory", option: 'l', unit: 1024, usual: Some(8 * MIB) },
    ResourceFacts { resource: Resource::OpenFiles, name: "open files", option: 'n', unit: 1, usual: Some(1024) },
    ResourceFacts { resource: Resource::Processes, name: "processes", option: 'u', unit: 1, usual: Some(1024) },
    ResourceFacts { resource: Resource::Stack, name: "stack size", option: 's', unit: 1024, usual: Some(8 * MIB) },
];

impl Resource {
    pub fn is_memory(self) -> bool {
        matches!(self, Self::AddressSpace | Self::Data)
    }

    pub fn facts(self) -> &'static ResourceFacts {
        &RESOURCES[self as usize]
    }

    /// Whether `limit` is lower than usual. For the stack, a higher limit is unusual too, because
    /// each thread reserves that much memory.
    pub fn is_unusual(self, limit: Option<u64>) -> bool {
        let limit = limit.unwrap_or(u64::MAX);
        let usual = self.facts().usual.unwrap_or(u64::MAX);
        limit < usual || (self == Self::Stack && limit > usual)
    }

    /// Returns the shell command that sets this limit.
    pub fn ulimit(self, limit: Option<u64>) -> String {
        let ResourceFacts { option, unit, .. } = self.facts();
        let value = limit.map_or("unlimited".into(), |limit| (limit / unit).to_string());
        format!("ulimit -{option} {value}")
    }
}
