//! PCI addresses, from any vendor's query.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Answers, Value};
use crate::catalog::CType;
use crate::catalog::Param;
use crate::catalog::params::*;
use crate::catalog::types::{PciBusInfo, TopologyAmd, TopologyType};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Hash,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    SerializeDisplay,
    DeserializeFromStr,
)]
pub struct PciAddress {
    pub domain: u64,
    pub bus: u64,
    pub device: u64,
    pub function: u64,
}

impl From<PciBusInfo> for PciAddress {
    fn from(info: PciBusInfo) -> Self {
        Self {
            domain: info.pci_domain.into(),
            bus: info.pci_bus.into(),
            device: info.pci_device.into(),
            function: info.pci_function.into(),
        }
    }
}

impl PciAddress {
    /// Every query that [`Self::of`] reads.
    pub(crate) const QUERIES: [&Param; 5] = [
        PCI_BUS_INFO_KHR.param,
        TOPOLOGY_AMD.param,
        PCI_DOMAIN_ID_NV.param,
        PCI_BUS_ID_NV.param,
        PCI_SLOT_ID_NV.param,
    ];

    pub fn of(answers: &Answers) -> Option<Self> {
        answers
            .get(PCI_BUS_INFO_KHR)
            .map(Self::from)
            .or_else(|| Self::of_amd(answers.get(TOPOLOGY_AMD)?))
            .or_else(|| Self::of_nvidia(answers))
    }

    /// From the value of Khronos's query, or of AMD's.
    pub fn in_struct(value: &Value) -> Option<Self> {
        match TopologyAmd::from_value(value) {
            Some(topology) => Self::of_amd(topology),
            None => PciBusInfo::from_value(value).map(Self::from),
        }
    }

    /// AMD's struct has no domain.
    fn of_amd(TopologyAmd { kind, bus, device, function }: TopologyAmd) -> Option<Self> {
        let [bus, device, function] = [bus, device, function].map(u64::from);
        (kind == TopologyType::Pcie).then_some(Self { domain: 0, bus, device, function })
    }

    pub fn of_nvidia(answers: &Answers) -> Option<Self> {
        let slot = answers.get(PCI_SLOT_ID_NV)?;
        Some(Self {
            domain: answers.get(PCI_DOMAIN_ID_NV).unwrap_or(0),
            bus: answers.get(PCI_BUS_ID_NV)? & 0xFF,
            device: (slot >> 3) & 0xFF,
            function: slot & 7,
        })
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        write!(f, "{domain:04x}:{bus:02x}:{device:02x}.{function:x}")
    }
}

/// Takes what lspci and nvidia-smi print, with or without the domain.
impl FromStr for PciAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (place, function) = text.split_once('.')?;
            let parts = place.split(':').chain([function]);
            let numbers: Option<Vec<u64>> =
                parts.map(|n| u64::from_str_radix(n, 16).ok()).collect();
            match numbers?[..] {
                [domain, bus, device, function] => Some(Self { domain, bus, device, function }),
                [bus, device, function] => Some(Self { domain: 0, bus, device, function }),
                _ => None,
            }
        };
        parse().ok_or_else(|| format!("`{text}` is not a PCI address"))
    }
}
