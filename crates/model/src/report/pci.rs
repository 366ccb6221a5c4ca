//! PCI addresses, which say where a card sits in the machine.
//!
//! An address is the most reliable way to match an OpenCL device with one of the operating system's
//! GPUs. OpenCL has three ways to ask for it: a standard extension from Khronos, AMD's topology
//! query, and a set of NVIDIA's queries. This file converts all three to one type.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Answers, Value};
use crate::catalog::CType;
use crate::catalog::Param;
use crate::catalog::params::*;
use crate::catalog::types::{PciBusInfo, TopologyAmd, TopologyType};

/// A PCI address, written in hexadecimal as `domain:bus:device.function`.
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

    /// Reads a device's address from the first kind of query that gives one.
    pub fn of(answers: &Answers) -> Option<Self> {
        answers
            .get(PCI_BUS_INFO_KHR)
            .map(Self::from)
            .or_else(|| Self::of_amd(answers.get(TOPOLOGY_AMD)?))
            .or_else(|| Self::of_nvidia(answers))
    }

    /// Reads an address from the struct that Khronos's query or AMD's query returns.
    pub fn in_struct(value: &Value) -> Option<Self> {
        match TopologyAmd::from_value(value) {
            Some(topology) => Self::of_amd(topology),
            None => PciBusInfo::from_value(value).map(Self::from),
        }
    }

    /// AMD's struct has no domain, so the domain is taken to be 0.
    fn of_amd(TopologyAmd { kind, bus, device, function }: TopologyAmd) -> Option<Self> {
        let [bus, device, function] = [bus, device, function].map(u64::from);
        (kind == TopologyType::Pcie).then_some(Self { domain: 0, bus, device, function })
    }

    /// Reads an address from NVIDIA's queries, whose slot number packs the device and the function
    /// together.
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

/// Parses an address as `lspci` and `nvidia-smi` print it, with or without the domain.
impl FromStr for PciAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (place, function) = text.split_once('.')?;
            let parts = place.split(':').chain([function]);
            let numbers: Option<Vec<u64>> =
                parts.map(|part| u64::from_str_radix(part, 16).ok()).collect();
            match numbers?[..] {
                [domain, bus, device, function] => Some(Self { domain, bus, device, function }),
                [bus, device, function] => Some(Self { domain: 0, bus, device, function }),
                _ => None,
            }
        };
        parse().ok_or_else(|| format!("`{text}` is not a PCI address"))
    }
}
