//! Facts about the machine that bear on OpenCL.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Gpu, Limits, Maker, UnknownKeys, UnusableFolder};

/// Stands for the value of a variable that is not on the fixed list, since that could be a secret.
pub const NOT_SHOWN: &str = "(not shown)";

/// The machine. What could not be learnt is absent.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Host {
    /// Its host name.
    pub name: Option<String>,
    pub os: Option<Os>,
    /// The architecture that clprobe was built for, such as `x86_64`.
    pub arch: Option<String>,
    /// The system's name and release, for people.
    pub os_name: Option<String>,
    /// On Linux, the distribution's id and then those of the ones it is like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distribution: Vec<String>,
    /// On Linux, the distribution's release, such as `13` or `24.04`.
    pub release: Option<String>,
    /// The kernel's release.
    pub kernel: Option<String>,
    /// The processor's model.
    pub cpu: Option<String>,
    /// Who ran clprobe.
    pub user: Option<String>,
    /// Who ran it through `sudo` or `doas`.
    pub sudo_user: Option<String>,
    /// The home folder of `user`.
    pub home: Option<String>,
    /// Whether it ran as root, or elevated on Windows.
    pub privileged: Option<bool>,
    pub sandbox: Option<Sandbox>,
    /// The GPUs, on the PCI bus or in the processor's own chip. Server and virtual display adapters are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gpus: Vec<Gpu>,
    /// The files in `/dev` through which drivers reach GPUs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub device_nodes: Vec<DeviceNode>,
    pub nvidia: Option<NvidiaModule>,
    /// PoCL's cache folder, if it can be neither written nor created.
    pub unwritable_pocl_cache: Option<String>,
    /// The folders that drivers need, and that this process cannot use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unusable_folders: Vec<UnusableFolder>,
    /// A folder that can take temporary files and programs, if the usual one cannot.
    pub spare_folder: Option<String>,
    /// OpenCL loaders other than the one in use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_loaders: Vec<String>,
    /// The resource limits that differ from those of an ordinary login. Null is unlimited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Option<u64>>")]
    pub limits: Limits,
    /// The GPUs' kernel modules that are kept from loading, each with the setting that does it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub blocked_modules: BTreeMap<String, String>,
    /// The kernel's last complaints about GPUs. `doctor` reads them after a problem, where it may.
    pub kernel_log: Option<Vec<String>>,
    /// Those of a fixed list of variables that are set. Any other that is a cause is `(not shown)`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The folder that stood in for the machine's root, if `CLPROBE_ROOT` named one.
    pub root: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// The operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Os {
    Linux,
    Windows,
    Macos,
    Android,
    Freebsd,
}

/// What stands between the program and the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sandbox {
    Container,
    Flatpak,
    Snap,
    Wsl,
}

/// A GPU's file in `/dev`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DeviceNode {
    /// Where it is.
    pub path: String,
    /// Whether this user may read and write it.
    pub accessible: bool,
    /// Why opening it failed, though its permissions allow that. Only `doctor` tries.
    pub error: Option<String>,
    /// Its permission bits, in octal.
    pub mode: String,
    /// Its group's number.
    pub gid: u32,
    /// Its group's name. A container often has none for it.
    pub group: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// NVIDIA's kernel module, where it is loaded.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NvidiaModule {
    /// The module's version, which the libraries must match.
    pub version: String,
    /// Whether `nvidia_uvm` is loaded too. Absent where modules cannot be seen.
    pub uvm_loaded: Option<bool>,
    /// Whether the machine has been suspended since it started, which `nvidia_uvm` may not survive.
    pub was_suspended: Option<bool>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl DeviceNode {
    pub fn group_name(&self) -> String {
        self.group.clone().unwrap_or(self.gid.to_string())
    }

    /// Whether a path is that of a node through which some OpenCL driver reaches a GPU.
    pub fn is_gpu_path(path: &str) -> bool {
        const NODES: [&str; 5] =
            ["/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/kgsl-3d0"];
        const NUMBERED: [&str; 3] = ["/dev/nvidia", "/dev/dri/renderD", "/dev/mali"];
        let stem = path.trim_end_matches(|c: char| c.is_ascii_digit());
        NODES.contains(&path) || (stem != path && NUMBERED.contains(&stem))
    }
}

impl Host {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str)
    }

    /// The variable with the folders that libraries are looked for in.
    pub fn library_path(&self) -> &'static str {
        if self.os == Some(Os::Windows) { "PATH" } else { "LD_LIBRARY_PATH" }
    }

    /// Whether a GPU that is not in `gpus` is absent. WSL hides which GPU is behind it, and Windows
    /// on Arm always has one, so there an empty list says nothing.
    pub fn lists_gpus(&self) -> bool {
        match self.os {
            Some(Os::Linux) => self.sandbox != Some(Sandbox::Wsl),
            Some(Os::Windows) => self.is_x86() || !self.gpus.is_empty(),
            _ => false,
        }
    }

    /// As far as is known. An x86 build also runs on Windows on Arm, where the GPU gives that away.
    pub fn is_x86(&self) -> bool {
        self.arch.as_deref().is_none_or(|arch| arch.starts_with("x86"))
            && self.gpus.iter().all(|gpu| gpu.maker() != Some(Maker::Qualcomm))
    }

    pub fn has_node(&self, prefix: &str) -> bool {
        self.device_nodes.iter().any(|node| node.path.starts_with(prefix))
    }
}
