//! Discovery on Linux. `os/mod.rs` explains the public functions.
//!
//! Besides the distribution's own folders, this looks where conda, NixOS and GPU vendors install
//! their loaders and drivers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clprobe_model::known::{DRIVERS, MALI};
use clprobe_model::report::{Driver, Host, Loader, Os, Sandbox};

use super::sysfs::{self, read_system};
use super::unix;
use crate::discover::paths::entries;
use crate::discover::{Registrations, System};

const VENDORS: &str = "/etc/OpenCL/vendors";
const LOADER: &str = "libOpenCL.so.1";

/// How deeply `ld.so.conf` may include other files. The limit is needed because a file could
/// include itself.
const MOST_INCLUDES: u32 = 3;

/// Prefixes that have an `etc/OpenCL/vendors` and a `lib` of their own.
const PREFIXES: [&str; 5] =
    ["/", "/usr/local", "/run/opengl-driver", "/usr/local/cuda", "/usr/local/nvidia"];

pub fn loader_candidates(system: &System) -> Vec<OsString> {
    unix::by_name(system, &[LOADER, "libOpenCL.so"])
}

pub fn registrations(system: &System, loader: &Loader) -> Registrations {
    let usual = system.existing([VENDORS, "/run/opengl-driver/etc/OpenCL/vendors"]).next();
    unix::registrations(system, loader, &usual.unwrap_or_else(|| system.path(VENDORS)))
}

pub fn library_folders(system: &System) -> Vec<PathBuf> {
    let multiarch = match std::env::consts::ARCH {
        "x86" => "/usr/lib/i386-linux-gnu".into(),
        "arm" => "/usr/lib/arm-linux-gnueabihf".into(),
        "powerpc64" => "/usr/lib/powerpc64le-linux-gnu".into(),
        arch => format!("/usr/lib/{arch}-linux-gnu"),
    };
    let configured = configured_folders(system, &system.path("/etc/ld.so.conf"), MOST_INCLUDES);
    let usual = [&multiarch, "/usr/lib64", "/usr/lib", "/lib64", "/lib", "/run/opengl-driver/lib"];
    unix::library_folders(system, configured.iter().map(String::as_str).chain(usual))
}

/// The library folders that an `ld.so.conf` file lists. Each line is a folder, or an `include` of
/// the files that match a pattern with a `*`. `depth` is how many more levels of includes to
/// follow.
fn configured_folders(system: &System, file: &Path, depth: u32) -> Vec<String> {
    let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
    let mut folders = Vec::new();
    for line in text.lines().filter_map(|line| line.split('#').next()).map(str::trim) {
        let Some(pattern) = line.strip_prefix("include").filter(|_| depth > 0) else {
            if line.starts_with('/') {
                folders.push(line.to_owned());
            }
            continue;
        };
        let pattern = system.path(Path::new("/etc").join(pattern.trim())).display().to_string();
        let files = match pattern.split_once('*') {
            None => vec![pattern.into()],
            Some((start, end)) => {
                let mut files = entries(Path::new(start.rsplit_once('/').unwrap_or_default().0));
                files.retain(|file| {
                    file.to_str().is_some_and(|path| path.starts_with(start) && path.ends_with(end))
                });
                files
            }
        };
        folders.extend(files.iter().flat_map(|file| configured_folders(system, file, depth - 1)));
    }
    folders
}

/// The installation prefixes to search: the usual ones, conda's, and each folder in `/opt`.
fn prefixes(system: &System) -> Vec<PathBuf> {
    let conda = std::env::var_os("CONDA_PREFIX").map(PathBuf::from);
    system.existing(PREFIXES).chain(conda).chain(entries(&system.path("/opt"))).collect()
}

pub fn installed_drivers(system: &System) -> Vec<Driver> {
    let registered_elsewhere = prefixes(system)
        .into_iter()
        .map(|prefix| prefix.join(&VENDORS[1..]))
        .chain([system.path("/usr/share/OpenCL/vendors")])
        .flat_map(|folder| unix::icd_files(&folder, None));
    let libraries = DRIVERS.iter().flat_map(|driver| driver.libraries).copied();
    let (paths, names): (Vec<_>, Vec<_>) = libraries.partition(|name| name.starts_with('/'));
    let files = (names.into_iter().flat_map(|name| system.libraries(name)))
        .chain(system.existing(paths))
        .chain(find_renamed_mali_driver(system));
    registered_elsewhere
        .filter(Driver::is_loadable)
        .chain(files.map(unix::driver_from_file))
        .collect()
}

/// Finds Arm's Mali driver, if the machine has that GPU but no library with one of the usual names.
///
/// Makers of boards name the driver after the GPU and the release, as in
/// `libmali-valhall-g610-g6p0-x11.so`, and may keep it in a folder such as `libmali-x11`.
fn find_renamed_mali_driver(system: &System) -> Option<PathBuf> {
    if !system.path("/dev/mali0").exists()
        || MALI.libraries.iter().any(|name| system.libraries(name).next().is_some())
    {
        return None;
    }
    let is_mali = |entry: &PathBuf| {
        let name = entry.file_name().unwrap_or_default().display().to_string();
        ["libmali-", "libmali.so"].iter().any(|prefix| name.starts_with(prefix))
            || ["mali", "libmali"].contains(&name.as_str())
    };
    let mali_entries =
        |folder: &Path| -> Vec<_> { entries(folder).into_iter().filter(is_mali).collect() };
    let entries = library_folders(system).into_iter().flat_map(|folder| mali_entries(&folder));
    let mut files =
        entries.flat_map(|entry| if entry.is_dir() { mali_entries(&entry) } else { vec![entry] });
    // A small library of hooks is installed beside the driver, and must not be taken for it.
    files.find(|file| file.is_file() && !file.display().to_string().contains("libmali-hook"))
}

pub fn installed_loaders(system: &System) -> Vec<PathBuf> {
    let in_prefixes = prefixes(system)
        .into_iter()
        .flat_map(|prefix| ["lib", "lib64"].map(|lib| prefix.join(lib).join(LOADER)));
    system.libraries(LOADER).chain(in_prefixes).collect()
}

pub fn host(system: &System) -> Host {
    let basics = unix::host(Os::Linux);
    let release = read_system(system, "/etc/os-release").unwrap_or_default();
    let field = |key| {
        value_after(&release, key, '=').map(|value| value.trim_matches(['"', '\'']).to_owned())
    };
    let kernel = read_system(system, "/proc/sys/kernel/osrelease").or(basics.kernel.clone());
    let cpuinfo = read_system(system, "/proc/cpuinfo").unwrap_or_default();
    let ids = ["ID", "ID_LIKE"].into_iter().filter_map(field).collect::<Vec<_>>().join(" ");
    let mut limits = sysfs::limits_in(&system.path("/proc/self/limits"));
    limits.retain(|resource, limit| resource.is_unusual(*limit));
    Host {
        limits,
        os_name: field("PRETTY_NAME").or(basics.os_name.clone()),
        distribution: ids.split_whitespace().map(Into::into).collect(),
        release: field("VERSION_ID"),
        cpu: value_after(&cpuinfo, "model name", ':').map(Into::into),
        user: basics
            .user
            .clone()
            .or_else(|| sysfs::name_of(system, "/etc/passwd", nix::unistd::geteuid().as_raw())),
        sandbox: sandbox(system, kernel.as_deref().unwrap_or_default()),
        kernel,
        gpus: sysfs::gpus(system),
        device_nodes: sysfs::device_nodes(system),
        nvidia: sysfs::nvidia_module(system),
        ..basics
    }
}

/// The kind of sandbox or container that we run in, if any. `kernel` is the kernel's release.
fn sandbox(system: &System, kernel: &str) -> Option<Sandbox> {
    let exists = |path| system.path(path).exists();
    let is_set = |name| std::env::var_os(name).is_some();
    let signs = [
        (exists("/.flatpak-info"), Sandbox::Flatpak),
        (is_set("SNAP_NAME") || is_set("SNAP"), Sandbox::Snap),
        (kernel.to_lowercase().contains("microsoft"), Sandbox::Wsl),
        (exists("/.dockerenv") || exists("/run/.containerenv"), Sandbox::Container),
        (is_set("container") || is_set("KUBERNETES_SERVICE_HOST"), Sandbox::Container),
    ];
    signs.into_iter().find(|(present, _)| *present).map(|(_, sandbox)| sandbox)
}

/// The value in the first line of `text` that consists of `key`, the separator and a value.
fn value_after<'a>(text: &'a str, key: &str, separator: char) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(separator));
    pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}
