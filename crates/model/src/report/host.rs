//! Facts about the machine that affect OpenCL, such as its GPUs, permissions and environment.
//!
//! The probe collects these from the operating system, and findings use them to explain why a
//! device is missing. A *device node* is a file in `/dev` through which a driver reaches a GPU.
//!
//! Each field is also a key that conditions can test, such as `host.os`. `clprobe explain` prints
//! the field's doc comment as that key's help.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Gpu, Limits, Maker, UnknownKeys, UnusableFolder};

/// Stands for the value of an environment variable that could be a secret, because it is not one of
/// the [`reported_variables`](crate::known::reported_variables).
pub const NOT_SHOWN: &str = "(not shown)";

/// The machine. Anything that could not be found out is absent.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Host {
    /// The machine's host name.
    pub name: Option<String>,
    pub os: Option<Os>,
    /// The architecture that clprobe was built for, such as `x86_64`.
    pub arch: Option<String>,
    /// The operating system's name and release, for people to read.
    pub os_name: Option<String>,
    /// On Linux, the distribution's id, followed by the ids of the distributions that it is like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distribution: Vec<String>,
    /// On Linux, the distribution's release, such as `13` or `24.04`.
    pub release: Option<String>,
    /// The kernel's release.
    pub kernel: Option<String>,
    /// The processor's model.
    pub cpu: Option<String>,
    /// The user who ran clprobe.
    pub user: Option<String>,
    /// The user who ran clprobe through `sudo` or `doas`.
    pub sudo_user: Option<String>,
    /// The home folder of `user`.
    pub home: Option<String>,
    /// Whether clprobe ran as root, or elevated on Windows.
    pub privileged: Option<bool>,
    pub sandbox: Option<Sandbox>,
    /// The GPUs, on the PCI bus or in the processor's own chip. Server and virtual display adapters
    /// are left out.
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
    /// A folder that can hold temporary files and programs, if the usual temporary folder cannot.
    pub spare_folder: Option<String>,
    /// OpenCL loaders other than the one in use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_loaders: Vec<String>,
    /// The resource limits that differ from those of an ordinary login. Null means unlimited.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Option<u64>>")]
    pub limits: Limits,
    /// The GPUs' kernel modules that are blocked from loading, each with the setting that blocks
    /// it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub blocked_modules: BTreeMap<String, String>,
    /// The kernel's latest complaints about GPUs. `doctor` reads them if it finds a problem and has
    /// permission.
    pub kernel_log: Option<Vec<String>>,
    /// The environment variables that are set, from a fixed list. Any other variable that causes a
    /// problem is included with the value `(not shown)`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub environment: BTreeMap<String, String>,
    /// The folder that was used in place of the machine's root, if `CLPROBE_ROOT` named one.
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

/// The kind of sandbox that separates the program from the machine.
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
    /// The node's path.
    pub path: String,
    /// Whether this user may read and write the node.
    pub accessible: bool,
    /// Why opening the node failed, although its permissions allow that. Only `doctor` tries to
    /// open it.
    pub error: Option<String>,
    /// The node's permission bits, in octal.
    pub mode: String,
    /// The number of the node's group.
    pub gid: u32,
    /// The name of the node's group. In a container, the group often has no name.
    pub group: Option<String>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

/// NVIDIA's kernel module, if it is loaded.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NvidiaModule {
    /// The module's version, which NVIDIA's libraries must match.
    pub version: String,
    /// Whether the module `nvidia_uvm` is loaded too. Absent if the loaded modules cannot be seen.
    pub uvm_loaded: Option<bool>,
    /// Whether the machine has been suspended since it started, which `nvidia_uvm` may not survive.
    pub was_suspended: Option<bool>,
    #[serde(flatten)]
    pub unknown_keys: UnknownKeys,
}

impl DeviceNode {
    /// The group's name, or its number if it has no name.
    pub fn group_name(&self) -> String {
        self.group.clone().unwrap_or(self.gid.to_string())
    }

    /// Whether `path` is a device node through which some OpenCL driver reaches a GPU.
    pub fn is_gpu_path(path: &str) -> bool {
        const NODES: [&str; 5] =
            ["/dev/kfd", "/dev/dxg", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/kgsl-3d0"];
        const NUMBERED: [&str; 3] = ["/dev/nvidia", "/dev/dri/renderD", "/dev/mali"];
        let stem = path.trim_end_matches(|c: char| c.is_ascii_digit());
        NODES.contains(&path) || (stem != path && NUMBERED.contains(&stem))
    }
}

impl Host {
    /// The recorded value of an environment variable. Returns `None` if the variable was unset, or
    /// is not one that reports record.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str)
    }

    /// The name of the environment variable that lists the folders to search for libraries.
    pub fn library_path_variable(&self) -> &'static str {
        if self.os == Some(Os::Windows) { "PATH" } else { "LD_LIBRARY_PATH" }
    }

    /// Whether `gpus` can be trusted to be complete, so that a GPU that is not listed is really
    /// absent.
    ///
    /// WSL hides which GPU is behind it. Windows on Arm always has a GPU, so an empty list there
    /// means only that the GPU was not found.
    pub fn has_complete_gpu_list(&self) -> bool {
        match self.os {
            Some(Os::Linux) => self.sandbox != Some(Sandbox::Wsl),
            Some(Os::Windows) => self.is_x86() || !self.gpus.is_empty(),
            _ => false,
        }
    }

    /// Whether the processor is x86, which is assumed if the architecture is unknown.
    ///
    /// `arch` alone is not enough, because an x86 build of clprobe also runs on Windows on Arm.
    /// There, a Qualcomm GPU shows that the machine is not x86.
    pub fn is_x86(&self) -> bool {
        self.arch.as_deref().is_none_or(|arch| arch.starts_with("x86"))
            && self.gpus.iter().all(|gpu| gpu.maker() != Some(Maker::Qualcomm))
    }

    /// Whether the path of any device node starts with `prefix`.
    pub fn has_node(&self, prefix: &str) -> bool {
        self.device_nodes.iter().any(|node| node.path.starts_with(prefix))
    }
}
