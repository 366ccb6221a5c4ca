//! PCI addresses, from any vendor's query.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Answers, Value};
use crate::catalog::Param;
use crate::catalog::params::*;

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

impl PciAddress {
    /// Every query that [`Self::of`] reads.
    pub const QUERIES: [&Param; 5] = [
        PCI_BUS_INFO_KHR.param,
        TOPOLOGY_AMD.param,
        PCI_DOMAIN_ID_NV.param,
        PCI_BUS_ID_NV.param,
        PCI_SLOT_ID_NV.param,
    ];

    pub fn of(answers: &Answers) -> Option<Self> {
        [PCI_BUS_INFO_KHR, TOPOLOGY_AMD]
            .into_iter()
            .find_map(|query| Self::in_struct(answers.get(query)?))
            .or_else(|| Self::of_nvidia(answers))
    }

    /// From Khronos's struct, or from AMD's, which has a type and no domain.
    pub fn in_struct(value: &Value) -> Option<Self> {
        if value.field("type").is_some_and(|ty| ty.as_str() != Some("pcie")) {
            return None;
        }
        let number = |key| value.field(key)?.as_number();
        Some(Self {
            domain: number("domain").unwrap_or(0),
            bus: number("bus")?,
            device: number("device")?,
            function: number("function")?,
        })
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
