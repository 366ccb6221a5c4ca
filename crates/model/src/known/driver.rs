//! The form of what is known about one OpenCL driver.

use super::{Code, Message};
use crate::report::{Maker, UnusableFolder};

/// Variables, each with a value.
pub type Settings = &'static [(&'static str, &'static str)];

pub struct KnownDriver {
    pub name: &'static str,
    /// The maker whose GPUs, and no others, it serves.
    pub maker: Option<Maker>,
    pub serves_cpu: bool,
    /// Parts of the names of its `.icd` file and its library, in lower case.
    pub name_parts: &'static [&'static str],
    /// The starts of its platform's name.
    pub platforms: &'static [&'static str],
    /// Where its library is on Linux: by a whole path, or within the folders for libraries.
    pub libraries: &'static [&'static str],
    /// The starts of the files in `/dev` that it alone uses.
    pub nodes: &'static [&'static str],
    /// The node of a GPU that is not on the PCI bus. Without it, a container may show no sign of the GPU.
    pub chip_node: Option<&'static str>,
    /// The node through which it reaches its GPU under WSL.
    pub wsl_node: Option<&'static str>,
    /// Kernel drivers for its maker's GPUs that it cannot work with.
    pub unusable_kernel_drivers: &'static [&'static str],
    /// It comes with other packages, so having no device is usual for it.
    pub is_often_idle: bool,
    /// The usual name of its `.icd` file, where that does not follow from its library's.
    pub icd_name: Option<&'static str>,
    /// The starts of the names of files that it opens later, and cannot do without.
    pub needs: &'static [&'static str],
    /// Parts of the names of files that it looks for, and does without.
    pub optional: &'static [&'static str],
    /// The variables whose values a report may show.
    pub variables: &'static [&'static str],
    /// The starts of the names of all its variables.
    pub prefixes: &'static [&'static str],
    /// The variables that choose among its devices.
    pub selectors: &'static [(&'static str, Naming)],
    /// What makes it print its errors.
    pub log: Settings,
    /// What makes it compile afresh.
    pub no_cache: Settings,
    /// A cache that it cannot work without.
    pub cache: Option<Folder>,
    /// What it says of a GPU that it does not know. `{model}` is that GPU's PCI number.
    pub unknown_gpu: &'static [&'static str],
    pub messages: &'static [Message],
    pub workarounds: &'static [Workaround],
}

/// Variables that bring back a GPU under some releases. `{address}` is that GPU's PCI address.
pub struct Workaround {
    pub settings: Settings,
    pub cause: &'static Code,
    /// What it shows if it works.
    pub meaning: &'static str,
}

/// How a selector names a device.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// By its place in the driver's list.
    Index,
    /// As `GPU-` and its UUID. NVIDIA's indexes follow another order than its OpenCL list.
    Uuid,
    /// As Mesa's name for its GPUs, a colon, and its place among those.
    MesaDriver,
    /// By the name of PoCL's part for it, such as `cpu` or `cuda`.
    PoclPart,
}

/// A folder that a driver writes to.
pub struct Folder {
    /// The variable that moves it.
    pub variable: &'static str,
    /// Without that, it is within the first of these variables that is set.
    pub otherwise: &'static [(&'static str, &'static str)],
    pub default: &'static str,
}

impl PartialEq for KnownDriver {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl KnownDriver {
    pub fn needs_file(&self, name: &str) -> bool {
        self.needs.iter().any(|start| name.starts_with(start))
    }

    pub fn uses_node(&self, path: &str) -> bool {
        self.nodes.iter().any(|start| path.starts_with(start))
    }

    /// Whether this folder is its cache, and takes no file.
    pub fn keeps_cache_in(&self, folder: &UnusableFolder) -> bool {
        folder.is_unwritable() && self.cache.iter().any(|cache| cache.variable == folder.variable)
    }
}
