//! The types that describe a well-known OpenCL driver. `drivers.rs` has the data.
//!
//! A *driver* is a shared library that implements OpenCL for some hardware, and an `.icd` file
//! registers it with the system. Findings and `doctor` read what is particular to one driver from
//! its [`KnownDriver`]. A *node* is a file in `/dev` through which a driver reaches a GPU.

use super::{Code, Message};
use crate::report::{Maker, UnusableFolder};

/// Environment variables to set, each as `(name, value)`.
pub type Settings = &'static [(&'static str, &'static str)];

/// What clprobe knows about one driver.
pub struct KnownDriver {
    /// The driver's name in messages.
    pub name: &'static str,
    /// The maker whose GPUs the driver serves. `None` if it serves several makers' GPUs, or only
    /// CPUs.
    pub maker: Option<Maker>,
    pub serves_cpu: bool,
    /// Lower-case substrings that identify the driver in the name of its `.icd` file or its
    /// library.
    pub name_parts: &'static [&'static str],
    /// Prefixes of the name of the driver's platform.
    pub platforms: &'static [&'static str],
    /// Where the driver's library is on Linux. Each path is absolute, or relative to the system's
    /// library folders.
    pub libraries: &'static [&'static str],
    /// Prefixes of the paths of the nodes that only this driver uses.
    pub nodes: &'static [&'static str],
    /// The node of a GPU that is not on the PCI bus. A container that lacks this node may show no
    /// other sign of the GPU.
    pub chip_node: Option<&'static str>,
    /// The node through which the driver reaches its GPU under WSL.
    pub wsl_node: Option<&'static str>,
    /// The operating system's drivers for this maker's GPUs that the OpenCL driver cannot work
    /// with.
    pub unusable_kernel_drivers: &'static [&'static str],
    /// Whether it is normal for the driver to have no device, because it is installed along with
    /// other packages.
    pub is_often_idle: bool,
    /// The usual name of the driver's `.icd` file, if that does not follow from the library's name.
    pub icd_name: Option<&'static str>,
    /// Prefixes of the names of files that the driver opens after it is loaded, and cannot work
    /// without.
    pub needs: &'static [&'static str],
    /// Substrings of the names of files that the driver looks for, but works without.
    pub optional: &'static [&'static str],
    /// The driver's environment variables whose values a report may show.
    pub variables: &'static [&'static str],
    /// Prefixes of the names of all the driver's environment variables.
    pub prefixes: &'static [&'static str],
    /// The environment variables that choose among the driver's devices, each with the way in which
    /// its value names a device.
    pub selectors: &'static [(&'static str, SelectorFormat)],
    /// The settings that make the driver print its errors.
    pub log: Settings,
    /// The settings that turn off the driver's cache of compiled kernels.
    pub no_cache: Settings,
    /// A cache folder that the driver cannot work without.
    pub cache: Option<Folder>,
    /// What the driver prints about a GPU that it does not know. `{model}` stands for the GPU's PCI
    /// device ID.
    pub unknown_gpu: &'static [&'static str],
    /// The driver's own error messages that point to a cause.
    pub messages: &'static [Message],
    pub workarounds: &'static [Workaround],
}

/// Environment variables that bring back a missing GPU under some releases of a driver.
pub struct Workaround {
    /// The variables to set. In a value, `{address}` stands for the GPU's PCI address.
    pub settings: Settings,
    /// The cause that is shown to be at fault if the workaround works.
    pub cause: &'static Code,
    /// The explanation to give if the workaround works.
    pub meaning: &'static str,
}

/// How the value of one of [`KnownDriver::selectors`] names a device.
#[derive(Clone, Copy, PartialEq)]
pub enum SelectorFormat {
    /// By the device's index in the driver's list.
    Index,
    /// As `GPU-` and the device's UUID. NVIDIA needs this, because its indexes follow a different
    /// order from its OpenCL devices.
    Uuid,
    /// As the name of Mesa's driver for the GPU, a colon, and the GPU's index among that driver's.
    MesaDriver,
    /// By the name of the PoCL back end that serves the device, such as `cpu` or `cuda`.
    PoclPart,
}

/// A folder that a driver writes to, and the rule by which the driver finds it.
pub struct Folder {
    /// The environment variable that names the folder directly.
    pub variable: &'static str,
    /// The fallbacks if `variable` is unset, each as
    /// `(variable, path within that variable's folder)`. The first variable that is set wins.
    pub otherwise: &'static [(&'static str, &'static str)],
    /// The folder if none of the variables is set.
    pub default: &'static str,
}

impl PartialEq for KnownDriver {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl KnownDriver {
    /// Whether the driver cannot work without the file of this name.
    pub fn needs_file(&self, name: &str) -> bool {
        self.needs.iter().any(|prefix| name.starts_with(prefix))
    }

    pub fn uses_node(&self, path: &str) -> bool {
        self.nodes.iter().any(|prefix| path.starts_with(prefix))
    }

    /// Whether `folder` is this driver's cache, and cannot be written to.
    pub fn keeps_cache_in(&self, folder: &UnusableFolder) -> bool {
        folder.is_unwritable() && self.cache.iter().any(|cache| cache.variable == folder.variable)
    }
}
