//! Reads what Linux shows about GPUs and processes in `/sys`, `/proc` and `/dev`.
//!
//! This finds the hardware without OpenCL, so that clprobe can notice a GPU that has no OpenCL
//! device. A *kernel driver* is the part of Linux that runs a GPU, and is distinct from an OpenCL
//! driver. A *node* is the file in `/dev` through which programs reach the GPU. DRM, the kernel's
//! graphics subsystem, gives a GPU a *render node* for work that needs no display.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use clprobe_model::report::{DeviceNode, Gpu, Limits, Maker, NvidiaModule, RESOURCES};
use memchr::memmem;

use crate::discover::System;
use crate::discover::paths::entries;
use crate::sys::facts;

/// The PCI class of display controllers.
const DISPLAY_CLASS: &str = "0x03";
/// The PCI class of processing accelerators, which data-centre GPUs use.
const ACCELERATOR_CLASS: &str = "0x1200";
/// Where distributions keep the database of PCI devices' names.
const PCI_IDS: [&str; 3] =
    ["/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids", "/usr/share/pci.ids"];

/// GPUs that are part of a system on a chip, and are not on the PCI bus. Each row has the kernel
/// drivers, the maker's PCI vendor id, and the GPU's name.
const SOC_GPUS: [(&[&str], u16, &str); 4] = [
    (&["mali", "panfrost", "panthor"], 0x13B5, "Mali"),
    (&["adreno", "kgsl", "msm", "msm_dpu", "msm_mdp"], 0x5143, "Adreno"),
    (&["v3d"], 0x14E4, "VideoCore"),
    (&["asahi"], 0x106B, "GPU"),
];

/// Makers' own kernel drivers, which are outside DRM. Each row has the driver, its entry in `/sys`,
/// and its node.
const NON_DRM_DRIVERS: [(&str, &str, &str); 2] = [
    ("mali", "/sys/class/misc/mali0", "/dev/mali0"),
    ("kgsl", "/sys/class/kgsl/kgsl-3d0", "/dev/kgsl-3d0"),
];

/// The GPUs on the PCI bus, followed by those in a system on a chip.
pub fn gpus(system: &System) -> Vec<Gpu> {
    let mut gpus = pci_gpus(system);
    for (kernel_driver, node) in kernel_drivers(system) {
        let Some(&(_, vendor_id, name)) =
            SOC_GPUS.iter().find(|(drivers, ..)| drivers.contains(&&*kernel_driver))
        else {
            continue;
        };
        // Such a chip has one GPU, which may have several entries in `/sys`.
        if gpus.iter().all(|gpu| gpu.vendor_id != vendor_id) {
            gpus.push(Gpu {
                vendor_id,
                name: Some(name.into()),
                kernel_driver: Some(kernel_driver),
                node,
                ..Gpu::default()
            });
        }
    }
    gpus
}

/// Each kernel driver that offers a GPU, with the node that it offers it through.
fn kernel_drivers(system: &System) -> Vec<(String, Option<String>)> {
    let present = NON_DRM_DRIVERS
        .iter()
        .filter(|(_, entry, node)| system.existing([*entry, *node]).next().is_some());
    let outside_drm = present.map(|&(driver, _, node)| (driver.into(), Some(node.into())));
    // In reverse order, a GPU's render node (`renderD128`) comes before its display node (`card0`).
    let entries = entries(&system.path("/sys/class/drm")).into_iter().rev();
    let in_drm = entries
        .filter_map(|entry| Some((kernel_driver(&entry.join("device"))?, render_node(&entry))));
    outside_drm.chain(in_drm).collect()
}

fn file_name_of(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}

fn kernel_driver(device: &Path) -> Option<String> {
    file_name_of(&device.join("driver").read_link().ok()?)
}

fn render_node(entry: &Path) -> Option<String> {
    file_name_of(entry)
        .filter(|name| name.starts_with("renderD"))
        .map(|name| format!("/dev/dri/{name}"))
}

fn pci_gpus(system: &System) -> Vec<Gpu> {
    let mut gpus: Vec<Gpu> = entries(&system.path("/sys/bus/pci/devices"))
        .iter()
        .filter_map(|folder| gpu(system, folder))
        .collect();
    if !gpus.is_empty()
        && let Some(names) = system.existing(PCI_IDS).find_map(|file| std::fs::read(file).ok())
    {
        for gpu in &mut gpus {
            gpu.name = model_name(&names, gpu);
        }
    }
    gpus
}

/// Reads one PCI device's folder in `/sys`. Returns `None` unless it is a GPU that OpenCL could
/// use.
fn gpu(system: &System, folder: &Path) -> Option<Gpu> {
    let class = read(&folder.join("class"))
        .filter(|class| class.starts_with(DISPLAY_CLASS) || class.starts_with(ACCELERATOR_CLASS))?;
    let id = |name| u16::from_str_radix(read(&folder.join(name))?.strip_prefix("0x")?, 16).ok();
    let mut gpu = Gpu {
        pci_address: file_name_of(folder)?.parse().ok(),
        vendor_id: id("vendor")?,
        device_id: id("device")?,
        kernel_driver: kernel_driver(folder),
        node: entries(&folder.join("drm")).iter().find_map(|entry| render_node(entry)),
        ..Gpu::default()
    };
    if gpu.is_bound_to(&["amdgpu"]) {
        gpu.in_kfd = gpu.node.as_deref().and_then(|node| is_in_kfd(system, node));
    }
    // Intel's accelerators are neural processors.
    let is_npu = class.starts_with(ACCELERATOR_CLASS) && gpu.maker() == Some(Maker::Intel);
    // A virtual function with no kernel driver is a slice of a GPU that waits to be given to a
    // virtual machine.
    let is_spare_slice = gpu.kernel_driver.is_none() && folder.join("physfn").is_symlink();
    (gpu.can_compute() && !is_npu && !is_spare_slice).then_some(gpu)
}

/// Whether KFD, the kernel's compute interface for AMD's GPUs, serves the GPU with this render
/// node.
///
/// KFD has a folder for each processor and GPU that it serves, which names the GPU's render node.
/// Returns `None` if there is no folder, or if any is unreadable, as it is for a GPU that a device
/// cgroup denies.
fn is_in_kfd(system: &System, render_node: &str) -> Option<bool> {
    let line = format!("drm_render_minor {}", render_node.strip_prefix("/dev/dri/renderD")?);
    let folders = entries(&system.path("/sys/class/kfd/kfd/topology/nodes"));
    let properties: Vec<String> =
        folders.iter().map(|folder| read(&folder.join("properties"))).collect::<Option<_>>()?;
    let mut lines = properties.iter().flat_map(|text| text.lines());
    (!properties.is_empty()).then(|| lines.any(|other| other == line))
}

/// Looks the GPU up in `names`, the contents of `pci.ids`. There a vendor's line is followed by its
/// models' lines, each of which starts with a tab.
fn model_name(names: &[u8], gpu: &Gpu) -> Option<String> {
    let vendor = memmem::find(names, format!("\n{:04x}  ", gpu.vendor_id).as_bytes())?;
    let model = format!("\t{:04x}  ", gpu.device_id);
    let lines = names[vendor + 1..].split(|&byte| byte == b'\n').skip(1);
    let mut models = lines.take_while(|line| matches!(line.first(), Some(b'\t' | b'#')));
    models
        .find_map(|line| line.strip_prefix(model.as_bytes()))
        .map(|name| String::from_utf8_lossy(name).into())
}

/// The GPUs' nodes, with their permissions and whether we may open them.
pub fn device_nodes(system: &System) -> Vec<DeviceNode> {
    let in_folder = |folder: &'static str| {
        entries(&system.path(folder)).into_iter().filter_map(move |node| {
            let path = Some(format!("{folder}/{}", file_name_of(&node)?))
                .filter(|path| DeviceNode::is_gpu_path(path))?;
            let metadata = node.metadata().ok()?;
            Some(DeviceNode {
                path,
                accessible: facts::can_read_and_write(&node),
                mode: format!("{:04o}", metadata.mode() & 0o7777),
                gid: metadata.gid(),
                group: name_of(system, "/etc/group", metadata.gid()),
                ..DeviceNode::default()
            })
        })
    };
    ["/dev", "/dev/dri"].into_iter().flat_map(in_folder).collect()
}

/// The name of the user or group with this id. `table` is `/etc/passwd` or `/etc/group`.
pub fn name_of(system: &System, table: &str, id: u32) -> Option<String> {
    let text = std::fs::read_to_string(system.path(table)).ok()?;
    let row = text
        .lines()
        .find(|row| row.split(':').nth(2).and_then(|number| number.parse().ok()) == Some(id))?;
    row.split(':').next().map(Into::into)
}

/// The state of NVIDIA's kernel module. `None` if no version of that module can be read.
pub(crate) fn nvidia_module(system: &System) -> Option<NvidiaModule> {
    let is_version = |word: &&str| {
        word.contains('.') && word.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit())
    };
    let banner = read_system(system, "/sys/module/nvidia/version")
        .or_else(|| read_system(system, "/proc/driver/nvidia/version"))?;
    let is_loaded = |module| system.path("/sys/module").join(module).exists();
    Some(NvidiaModule {
        version: banner.split_whitespace().find(is_version)?.into(),
        uvm_loaded: is_loaded("nvidia").then(|| is_loaded("nvidia_uvm")),
        was_suspended: read_system(system, "/sys/power/suspend_stats/success")
            .map(|times| times.trim() != "0"),
        ..NvidiaModule::default()
    })
}

/// Reads the soft resource limits from a process's `limits` file in `/proc`.
pub fn limits_in(file: &Path) -> Limits {
    parse_limits(&read(file).unwrap_or_default())
}

/// Parses the soft limits from lines such as "Max open files 1024 4096". A limit that is not a
/// number, such as "unlimited", becomes `None`.
pub fn parse_limits(text: &str) -> Limits {
    let limits = RESOURCES.iter().filter_map(|facts| {
        let rest =
            text.lines().find_map(|line| line.strip_prefix("Max ")?.strip_prefix(facts.name))?;
        Some((facts.resource, rest.split_whitespace().next()?.parse().ok()))
    });
    limits.collect()
}

/// Reads the first 2 KiB of a text file, and trims them. The limit matters for `/proc/cpuinfo`,
/// which is slow to generate in full on a large machine.
pub(super) fn read(path: &Path) -> Option<String> {
    let mut bytes = Vec::with_capacity(2048);
    std::fs::File::open(path).ok()?.take(2048).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim().into())
}

/// Like [`read`], for a system path that `CLPROBE_ROOT` may move.
pub(super) fn read_system(system: &System, path: &str) -> Option<String> {
    read(&system.path(path))
}
