//! Discovery on Windows. `os/mod.rs` explains the main public functions.
//!
//! The OpenCL loader finds drivers in four places, in this order: the variable `OCL_ICD_FILENAMES`,
//! the registry key of each display adapter or software component, Microsoft's OpenCLOn12 package,
//! and the registry's `Vendors` key.
//!
//! 32-bit and 64-bit programs need different drivers, and have separate registrations. "WOW" is
//! Windows's name for running a 32-bit process on a 64-bit system.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clprobe_model::report;
use clprobe_model::report::{
    Disabled, Driver, Gpu, Host, ICD_FILENAMES, Layer, Loader, Os, SourceType,
};
use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE, Type, Value};

use crate::discover::paths;
use crate::discover::paths::split_path_list;
use crate::discover::variables::{drivers_in_filenames, layers_in_variable, variable};
use crate::discover::{Registrations, System};
use crate::sys::facts;
use crate::sys::facts::PresentDevice;
use crate::sys::process;

const CLASSES: &str = r"SYSTEM\CurrentControlSet\Control\Class";
const DISPLAY_CLASS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";
const SOFTWARE_COMPONENT_CLASS: &str = "{5c4c3332-344d-483c-8739-259e934c9cc8}";
const CLASSES_WITH_DRIVERS: [&str; 2] = [DISPLAY_CLASS, SOFTWARE_COMPONENT_CLASS];
const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const VENDORS_32: &str = r"SOFTWARE\WOW6432Node\Khronos\OpenCL\Vendors";
const LAYERS: &str = r"SOFTWARE\Khronos\OpenCL\Layers";
/// The family name of the Store package that holds OpenCLOn12, a driver that runs on Direct3D 12.
const MAPPING_LAYERS: &str = "Microsoft.D3DMappingLayers_8wekyb3d8bbwe";
/// Qualcomm's vendor id.
const QUALCOMM: u16 = 0x5143;
const IS_64_BIT: bool = cfg!(target_pointer_width = "64");
/// The flag that gives a process of either bitness the 64-bit view of the registry.
const KEY_WOW64_64KEY: u32 = 0x100;

/// Opens a key under `HKLM`. With `CLPROBE_ROOT`, the key is under `HKCU\Software\clprobe\NAME`
/// instead, where `NAME` is the root folder's name.
fn machine_key(system: &System, path: &str) -> Option<Key> {
    match system.root.as_ref() {
        Some(root) => CURRENT_USER
            .open(format!(r"Software\clprobe\{}\{path}", root.file_name()?.display()))
            .ok(),
        None => LOCAL_MACHINE.options().read().access(KEY_WOW64_64KEY).open(path).ok(),
    }
}

/// Whether this is a 32-bit process on 64-bit Windows. A `CLPROBE_ROOT` always has our own bitness.
fn is_wow(system: &System) -> bool {
    !IS_64_BIT && system.root.is_none() && std::env::var_os("PROCESSOR_ARCHITEW6432").is_some()
}

fn is_elevated(system: &System) -> bool {
    system.root.is_none() && facts::is_elevated()
}

pub fn loader_candidates(system: &System) -> Vec<OsString> {
    installed_loaders(system).into_iter().map(Into::into).collect()
}

pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    // The loader ignores its variables in an elevated process.
    let heeds_variables = !is_elevated(system) || !loader.loads_drivers();
    let filenames = variable(loader, ICD_FILENAMES).filter(|_| heeds_variables);
    let mut drivers: Vec<_> = drivers_in_filenames(filenames).collect();
    let named = drivers.len();
    drivers.extend(
        CLASSES_WITH_DRIVERS
            .into_iter()
            .flat_map(|class| adapter_drivers(system, class, is_wow(system))),
    );
    let mut passed_over = Vec::new();
    let looks_for_packages = !loader.loads_drivers()
        || loader.path.as_ref().is_none_or(|path| looks_for_mapping_layer(path));
    let opencl_on_12 = mapping_layer(system, std::env::consts::ARCH);
    if looks_for_packages {
        drivers.extend(opencl_on_12);
    } else {
        passed_over.extend(opencl_on_12);
    }
    let (ours, other) = if is_wow(system) { (VENDORS_32, VENDORS) } else { (VENDORS, VENDORS_32) };
    drivers.extend(drivers_in_vendors_key(system, ours));
    drivers.extend(
        drivers_in_vendors_key(system, other)
            .map(|driver| Driver { disabled: Some(Disabled::OtherBitness), ..driver }),
    );
    // Under `clprobe run`, `OCL_ICD_FILENAMES` names the chosen driver, and our layer hides the
    // others.
    if named > 0 && loader.reads(report::LAYERS) && std::env::var_os(report::RUN_PLATFORM).is_some()
    {
        let hidden = drivers.split_off(named).into_iter();
        passed_over.extend(
            hidden.filter(|other| drivers.iter().all(|named| named.library != other.library)),
        );
    }

    let layer_values = values(system, LAYERS)
        .into_iter()
        .filter(|(library, _)| !library.is_empty())
        .map(|(library, _)| Layer::new(format!(r"HKLM\{LAYERS}"), library));
    let layers = layer_values.chain(layers_in_variable(loader).filter(|_| heeds_variables));
    Registrations { drivers, passed_over, layers: layers.collect(), ..Registrations::default() }
}

/// The drivers that a 32-bit program is given, or a 64-bit one if we are 32-bit.
pub fn drivers_of_other_bitness(system: &System) -> Vec<PathBuf> {
    let of_adapters = CLASSES_WITH_DRIVERS
        .into_iter()
        .flat_map(|class| adapter_drivers(system, class, !is_wow(system)));
    let (vendors, arch) = if is_wow(system) { (VENDORS, "x86_64") } else { (VENDORS_32, "x86") };
    let drivers = of_adapters
        .chain(mapping_layer(system, arch))
        .chain(drivers_in_vendors_key(system, vendors));
    drivers.filter(|driver| driver.disabled.is_none()).map(|driver| driver.library.into()).collect()
}

/// The system folder of programs of the other bitness. A 32-bit process reaches the real `System32`
/// under the name `Sysnative`.
pub fn system_folder_of_other_bitness(system: &System) -> PathBuf {
    windows_folder(system).join(if is_wow(system) { "Sysnative" } else { "SysWOW64" })
}

fn windows_folder(system: &System) -> PathBuf {
    let real = || std::env::var_os("SystemRoot").map_or(r"C:\Windows".into(), PathBuf::from);
    system.root.as_ref().map_or_else(real, Into::into)
}

fn values(system: &System, path: &str) -> Vec<(String, Value)> {
    machine_key(system, path).and_then(|key| Some(key.values().ok()?.collect())).unwrap_or_default()
}

/// The drivers in the `Vendors` key at `path`.
///
/// Each value's name is a DLL, and only a `REG_DWORD` of 0 enables it. The loader reads each
/// value's data into four bytes, and stops at the first value that does not fit, so all later
/// drivers are lost too. It reads text as ANSI, so eight bytes of UTF-16 still fit.
fn drivers_in_vendors_key(system: &System, path: &str) -> impl Iterator<Item = Driver> {
    let mut has_stopped = false;
    values(system, path).into_iter().filter_map(move |(library, value)| {
        let is_text = matches!(value.ty(), Type::String | Type::ExpandString | Type::MultiString);
        let is_too_large = value.len() > if is_text { 8 } else { 4 };
        let disabled = if has_stopped {
            Some(Disabled::AfterLargeValue)
        } else if is_too_large {
            Some(Disabled::ValueTooLarge)
        } else if matches!(value.ty(), Type::U32) && value.iter().all(|&byte| byte == 0) {
            None
        } else {
            Some(Disabled::ValueNotZero)
        };
        has_stopped |= is_too_large;
        let is_listed = !library.is_empty() || is_too_large;
        let driver = Driver::new(SourceType::Registry, format!(r"HKLM\{path}"), library);
        is_listed.then_some(Driver { disabled, ..driver })
    })
}

/// The software keys of a device class, with their paths relative to [`CLASSES`]. A software key
/// holds the settings of one device's driver, and may remain after the device is removed.
fn software_keys(system: &System, class: &str) -> Vec<(String, Key)> {
    let names = machine_key(system, &format!(r"{CLASSES}\{class}"))
        .and_then(|key| Some(key.keys().ok()?.collect::<Vec<_>>()));
    let keys = names.into_iter().flatten().map(|name| format!(r"{class}\{name}"));
    keys.filter_map(|name| {
        machine_key(system, &format!(r"{CLASSES}\{name}")).map(|key| (name, key))
    })
    .collect()
}

/// The devices of a class that are plugged in. Under `CLPROBE_ROOT` they are simulated: each
/// software key with a `MatchingDeviceId` stands for a device, and its `ProblemCode` for the
/// device's status.
fn present_devices(system: &System, class: &str) -> Vec<PresentDevice> {
    if system.root.is_none() {
        return facts::present_devices(class);
    }
    let devices = software_keys(system, class).into_iter().filter_map(|(name, key)| {
        Some(PresentDevice {
            instance: key.get_string("MatchingDeviceId").ok()?,
            driver_key: Some(name),
            address: None,
            problem_code: key.get_u32("ProblemCode").ok(),
        })
    });
    devices.collect()
}

/// The drivers that are registered in the software keys of a device class. `for_wow` selects the
/// drivers for 32-bit programs on 64-bit Windows.
fn adapter_drivers(system: &System, class: &str, for_wow: bool) -> Vec<Driver> {
    let value = if for_wow { "OpenCLDriverNameWow" } else { "OpenCLDriverName" };
    let present = present_devices(system, class);
    let drivers = software_keys(system, class).into_iter().filter_map(|(name, key)| {
        // Of several strings, the loader takes the first.
        let first = || key.get_multi_string(value).ok()?.into_iter().next();
        let library = key.get_string(value).ok().or_else(first).filter(|path| !path.is_empty())?;
        let mut present_keys = present.iter().flat_map(|device| &device.driver_key);
        let is_present = present_keys.any(|key| key.eq_ignore_ascii_case(&name));
        let source = format!(r"HKLM\{CLASSES}\{name}");
        let driver = Driver::new(SourceType::DisplayAdapter, source, library);
        Some(Driver { disabled: (!is_present).then_some(Disabled::AdapterAbsent), ..driver })
    });
    drivers.collect()
}

/// Whether the loader at this path looks for the OpenCLOn12 package. Loaders have done so since
/// April 2020, and those contain the package's name in UTF-16.
fn looks_for_mapping_layer(loader: &str) -> bool {
    let name: Vec<u8> = MAPPING_LAYERS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::read(loader).is_ok_and(|bytes| memchr::memmem::find(&bytes, &name).is_some())
}

/// The OpenCLOn12 driver for this processor, if the Store's compatibility pack is installed.
fn mapping_layer(system: &System, arch: &str) -> Option<Driver> {
    let folder = facts::package_folder(MAPPING_LAYERS).filter(|_| system.root.is_none())?;
    let processor = match arch {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let library = Path::new(&folder).join(processor).join("OpenCLOn12.dll");
    Some(Driver::new(SourceType::Package, MAPPING_LAYERS, paths::absolute_string(&library)))
}

pub fn library_folders(system: &System) -> Vec<PathBuf> {
    let on_path = std::env::var_os(process::LIBRARY_PATH).filter(|_| system.root.is_none());
    [windows_folder(system).join("System32")].into_iter().chain(split_path_list(on_path)).collect()
}

/// Finds AMD's and NVIDIA's OpenCL drivers, which an update sometimes leaves unregistered. A
/// display driver's files share a folder in the DriverStore, so the registered Direct3D library
/// leads to the OpenCL library.
fn opencl_dlls_beside_display_drivers(system: &System) -> Vec<PathBuf> {
    let names = if IS_64_BIT {
        ["amdocl64.dll", "nvopencl64.dll"]
    } else {
        ["amdocl.dll", "nvopencl32.dll"]
    };
    let keys = present_devices(system, DISPLAY_CLASS)
        .into_iter()
        .filter_map(|device| machine_key(system, &format!(r"{CLASSES}\{}", device.driver_key?)));
    let for_direct3d =
        keys.filter_map(|key| key.get_multi_string("UserModeDriverName").ok()?.into_iter().next());
    let files =
        for_direct3d.flat_map(|file| names.map(|name| Path::new(&file).with_file_name(name)));
    files.filter(|file| file.is_absolute() && file.is_file()).collect()
}

/// Finds Intel's CPU runtime, which is the one driver that installs apart from a display adapter,
/// and the drivers that come with display adapters.
pub fn installed_drivers(system: &System) -> Vec<Driver> {
    let files = system.libraries(if IS_64_BIT { "intelocl64.dll" } else { "intelocl32.dll" });
    files
        .chain(opencl_dlls_beside_display_drivers(system))
        .map(|file| paths::absolute_string(&file))
        .map(|path| Driver::new(SourceType::Library, &path, &path))
        .collect()
}

pub fn installed_loaders(system: &System) -> Vec<PathBuf> {
    system.libraries("OpenCL.dll").collect()
}

pub fn host(system: &System) -> Host {
    let text =
        |path, name| Some(machine_key(system, path)?.get_string(name).ok()?.trim().to_owned());
    let windows = r"SOFTWARE\Microsoft\Windows NT\CurrentVersion";
    let build = text(windows, "CurrentBuildNumber");
    // Windows 11 still calls itself Windows 10 in `ProductName`, so the build number decides.
    let is_11 = build.as_ref().and_then(|build| build.parse::<u32>().ok()) >= Some(22_000);
    Host {
        os: Some(Os::Windows),
        name: std::env::var("COMPUTERNAME").ok(),
        user: std::env::var("USERNAME").ok(),
        os_name: text(windows, "ProductName")
            .map(|name| if is_11 { name.replace("Windows 10", "Windows 11") } else { name }),
        kernel: build,
        cpu: text(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0", "ProcessorNameString"),
        privileged: Some(is_elevated(system)),
        gpus: present_devices(system, DISPLAY_CLASS)
            .iter()
            .filter_map(|device| gpu(system, device))
            .collect(),
        ..Host::default()
    }
}

fn gpu(system: &System, device: &PresentDevice) -> Option<Gpu> {
    let instance = device.instance.to_ascii_uppercase();
    // Qualcomm's Adreno GPU is not on the PCI bus. Its id is like `ACPI\VEN_QCOM&DEV_0C36` or
    // `ACPI\QCOM0C36`.
    let is_adreno = instance.starts_with(r"ACPI\") && instance.contains("QCOM");
    let id = |prefix| u16::from_str_radix(instance.split_once(prefix)?.1.get(..4)?, 16).ok();
    let key = device
        .driver_key
        .as_ref()
        .and_then(|name| machine_key(system, &format!(r"{CLASSES}\{name}")));
    let text = |name| key.as_ref()?.get_string(name).ok();
    let gpu = Gpu {
        pci_address: device.address.filter(|_| !is_adreno),
        vendor_id: if is_adreno { QUALCOMM } else { id("VEN_")? },
        device_id: if is_adreno { 0 } else { id("DEV_")? },
        name: text("DriverDesc"),
        kernel_driver: text("ProviderName"),
        driver_version: text("DriverVersion"),
        driver_date: text("DriverDate").and_then(|date| iso_date(&date)),
        problem_code: device.problem_code,
        ..Gpu::default()
    };
    gpu.can_compute().then_some(gpu)
}

/// Converts a driver's date to the form `2021-03-11`. The registry has the month first, as in
/// `3-11-2021`, whatever the user's region is.
fn iso_date(date: &str) -> Option<String> {
    let mut numbers = date.split('-').map(|part| part.parse::<u16>().ok());
    let (month, day, year) = (numbers.next()??, numbers.next()??, numbers.next()??);
    Some(format!("{year}-{month:02}-{day:02}"))
}
