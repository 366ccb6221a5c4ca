//! A GPU as the operating system sees it, whether or not OpenCL does.
//!
//! Comparing these with the OpenCL devices is how clprobe notices that a GPU is missing. A *kernel
//! driver* here is the operating system's driver for the GPU, such as `amdgpu`. The OpenCL driver
//! is a separate library that depends on it.
//!
//! `clprobe explain` prints the fields' doc comments as the help for keys such as `host.gpus.name`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Maker, PciAddress, UnknownKeys};

/// A GPU as the operating system sees it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Gpu {
    /// The GPU's PCI address, such as `0000:01:00.0`.
    #[schemars(with = "Option<String>")]
    pub pci_address: Option<PciAddress>,
    /// The maker's PCI vendor ID.
    pub vendor_id: u16,
    /// The model's PCI device ID, or 0 for a GPU that is not on the PCI bus.
    pub device_id: u16,
    /// The GPU's name in the system's `pci.ids`, or in Device Manager.
    pub name: Option<String>,
    /// The kernel driver that is bound to the GPU. On Windows, the provider of the display driver.
    pub kernel_driver: Option<String>,
    /// On Windows, the display driver's version.
    pub driver_version: Option<String>,
    /// On Windows, the display driver's date, such as `2021-03-11`.
    pub driver_date: Option<String>,
    /// The file in `/dev` that the kernel made for the GPU.
    pub node: Option<String>,
    /// For an AMD GPU on Linux, whether the kernel's compute interface (KFD) has accepted it. ROCm
    /// needs that.
    pub in_kfd: Option<bool>,
    /// The code that Windows's Device Manager shows for the GPU, if it is not working.
    pub problem_code: Option<u32>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl Gpu {
    pub fn maker(&self) -> Option<Maker> {
        Maker::with_id(self.vendor_id.into())
    }

    /// Returns `false` for the basic display adapter of a server or a virtual machine, for which
    /// there is no OpenCL driver.
    #[cfg(any(target_os = "linux", windows))]
    pub fn can_compute(&self) -> bool {
        const ATI_SERVER_CHIPS: [u16; 2] = [0x4752, 0x515E];
        match self.maker() {
            Some(Maker::Amd) => !ATI_SERVER_CHIPS.contains(&self.device_id),
            Some(Maker::Intel | Maker::Nvidia | Maker::Qualcomm) => true,
            _ => false,
        }
    }

    /// Whether one of these kernel drivers is bound to the GPU.
    pub fn is_bound_to(&self, kernel_drivers: &[&str]) -> bool {
        self.kernel_driver.as_deref().is_some_and(|name| kernel_drivers.contains(&name))
    }

    /// The version and date of the Windows display driver, as in "27.21.14.6192 of 2021-03-11".
    pub fn driver_release(&self) -> Option<String> {
        let date = self.driver_date.as_ref().map(|date| format!(" of {date}"));
        Some(self.driver_version.clone()? + &date.unwrap_or_default())
    }

    /// Names the GPU for a message, with its maker, and with its PCI address if it has one.
    pub fn title(&self) -> String {
        let maker = self.maker().map_or("Unknown", Maker::name);
        let name = match &self.name {
            Some(name) if name.starts_with(maker) => name.clone(),
            Some(name) => format!("{maker} {name}"),
            None => format!("{maker} GPU {:04x}:{:04x}", self.vendor_id, self.device_id),
        };
        match self.pci_address {
            Some(address) => format!("{name} at {address}"),
            None => name,
        }
    }
}
