//! Reads the facts about a Linux machine that matter only once a problem has been found.
//!
//! These are the things that a user would otherwise be told to check: whether a GPU's kernel module
//! is blocked, what the kernel's log says, which package installed each OpenCL driver, and whether
//! a driver is on the disk without being *registered*. A driver is registered by an `.icd` file,
//! which names the driver's library for the OpenCL loader.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;

use clprobe_model::known;
use clprobe_model::known::DRIVERS;
use clprobe_model::known::hardware::KERNEL_MODULES;
use clprobe_model::limits::{EVIDENCE_ITEMS, FOUND_DRIVERS, SEARCHED_FILES};
use clprobe_model::report::{Driver, LoadProblem, Os, Report, SourceType};
use clprobe_model::text::file_name;
use clprobe_probe::discover::paths;
use clprobe_probe::discover::paths::entries;
use clprobe_probe::discover::{System, host_scan, icd_file};

use super::file_index::FileIndex;

/// Adds these facts to the report. It does nothing on other systems than Linux.
pub fn add_diagnostic_facts(system: &System, report: &mut Report, files: &FileIndex) {
    if report.host.os != Some(Os::Linux) {
        return;
    }
    if !report.host.gpus.is_empty() {
        report.host.blocked_modules = blocked_modules(system);
        report.host.kernel_log = kernel_log(system);
    }
    for driver in &mut report.drivers {
        driver.package = driver.path.as_deref().and_then(|file| package_of(system, file));
    }
    if report.loader.path.is_none() && report.host.other_loaders.is_empty() {
        let loaders = files.find(|name| name == "libOpenCL.so.1");
        report.host.other_loaders.extend(loaders.take(1).map(|file| paths::absolute_string(file)));
    }
    let found = search_for_drivers(system, report, files);
    host_scan::add_unregistered(report, found);
}

/// Searches the disk for drivers. It looks for any `.icd` file, for the libraries of well-known
/// drivers, and for the libraries that are registered but are missing from their registered place.
fn search_for_drivers(system: &System, report: &Report, files: &FileIndex) -> Vec<Driver> {
    let missing =
        report.drivers.iter().filter(|driver| driver.problem == Some(LoadProblem::LibraryMissing));
    let known = DRIVERS.iter().flat_map(|driver| driver.libraries).map(|path| file_name(path));
    let names: Vec<_> = known.chain(missing.map(Driver::library_name)).collect();
    let registrations =
        files.find(|name| name.ends_with(".icd")).map(|file| icd_file::read(file, None));
    let libraries = files.find(move |name| names.contains(&name));
    let libraries =
        libraries.map(|file| Driver::new(SourceType::Library, paths::absolute_string(file), file));
    registrations
        .chain(libraries)
        .filter_map(|driver| host_scan::with_resolved_library(system, driver))
        .take(FOUND_DRIVERS)
        .collect()
}

fn read_or_empty(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into()
}

/// Maps each blocked GPU kernel module to a description of the setting that blocks it. The setting
/// is on the kernel's command line, or in one of modprobe's configuration files.
fn blocked_modules(system: &System) -> BTreeMap<String, String> {
    let command_line = read_or_empty(system.path("/proc/cmdline"));
    let folders = ["/etc/modprobe.d", "/usr/lib/modprobe.d"].map(|folder| system.path(folder));
    let modprobe_files: Vec<_> = folders
        .iter()
        .flat_map(|folder| entries(folder))
        .filter(|file| file.is_file() && has_extension(file, "conf"))
        .map(|file| (read_or_empty(&file), file))
        .collect();

    let mut blocked = BTreeMap::new();
    for (_, module) in KERNEL_MODULES {
        let by_argument = command_line
            .split_whitespace()
            .find(|argument| argument_blocks(argument, module))
            .map(|argument| format!("`{argument}` on the kernel's command line"));
        let by_file = modprobe_files.iter().find_map(|(text, file)| {
            let line = text.lines().find(|line| modprobe_line_blocks(line, module))?;
            Some(format!("`{}` in {}", line.trim(), file.display()))
        });
        if let Some(setting) = by_argument.or(by_file) {
            blocked.insert(module.into(), setting);
        }
    }
    blocked
}

/// Whether an argument on the kernel's command line blocks `module`.
fn argument_blocks(argument: &str, module: &str) -> bool {
    match argument.split_once('=') {
        Some((name, list)) if name.ends_with("blacklist") => {
            list.split(',').any(|listed| listed == module)
        }
        Some(_) => argument == format!("{module}.modeset=0"),
        // NVIDIA's module does not need the kernel to set display modes.
        None => argument == "nomodeset" && module != "nvidia",
    }
}

fn modprobe_line_blocks(line: &str, module: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().collect();
    match words[..] {
        ["blacklist", name] | ["alias", name, "off"] => name == module,
        ["install", name, "/bin/false" | "/bin/true"] => name == module,
        ["options", name, "modeset=0"] => name == module,
        _ => false,
    }
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|actual| actual == extension)
}

/// The latest distinct complaints about GPUs in the kernel's log. Returns `None` if the log cannot
/// be opened, as where only root may read it.
///
/// Each record in `/dev/kmsg` is some numbers, a semicolon and the text.
fn kernel_log(system: &System) -> Option<Vec<String>> {
    let mut options = std::fs::File::options();
    // A read past the last record would wait for the next.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let records = BufReader::new(options.read(true).open(system.path("/dev/kmsg")).ok()?).lines();
    let mut lines = indexmap::IndexSet::new();
    for record in records.map_while(Result::ok).take(SEARCHED_FILES) {
        if let Some((_, text)) = record.split_once(';')
            && known::is_gpu_problem_line(text)
        {
            lines.insert(text.to_owned());
        }
    }
    let older = lines.len().saturating_sub(EVIDENCE_ITEMS);
    Some(lines.into_iter().skip(older).collect())
}

/// The name and the version of the package that installed a file.
fn package_of(system: &System, file: &str) -> Option<String> {
    let within_root = system.root.as_ref().and_then(|root| file.strip_prefix(root.to_str()?));
    let file = within_root.unwrap_or(file);
    dpkg_package(system, file)
        .or_else(|| pacman_package(system, file))
        .or_else(|| rpm_package(system, file))
}

/// dpkg lists a package's files in `NAME.list` or `NAME:ARCH.list`, and all versions in `status`.
fn dpkg_package(system: &System, file: &str) -> Option<String> {
    let mut lists = entries(&system.path("/var/lib/dpkg/info")).into_iter();
    let list = lists.find(|list| has_extension(list, "list") && lists_file(list, file))?;
    let name = list.with_extension("").file_name()?.to_str()?.split(':').next()?.to_owned();
    let status = read_or_empty(system.path("/var/lib/dpkg/status"));
    let (_, entry) = status.split_once(&format!("Package: {name}\n"))?;
    let version = entry.lines().find_map(|line| line.strip_prefix("Version: "))?;
    Some(format!("{name} {version}"))
}

/// pacman keeps a folder for each package, which is named after the package and its version.
fn pacman_package(system: &System, file: &str) -> Option<String> {
    let mut folders = entries(&system.path("/var/lib/pacman/local")).into_iter();
    let folder = folders.find(|folder| lists_file(&folder.join("files"), file))?;
    Some(folder.file_name()?.to_str()?.to_owned())
}

fn rpm_package(system: &System, file: &str) -> Option<String> {
    let mut rpm = std::process::Command::new(system.path("/usr/bin/rpm"));
    let output = rpm.args(["-qf", "--qf", "%{NAME} %{VERSION}", "--", file]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}

/// Whether the text file `list` has `file` as one of its lines, with or without a leading slash.
fn lists_file(list: &Path, file: &str) -> bool {
    let file = file.trim_start_matches('/');
    read_or_empty(list).lines().any(|line| line.trim_start_matches('/') == file)
}
