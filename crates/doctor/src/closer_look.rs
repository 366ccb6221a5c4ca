//! What is read only once there is a problem: all that a user would otherwise be told to check.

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
use clprobe_probe::discover::{System, icd_file, surroundings};

use super::file_index::FileIndex;

pub fn look_closer(system: &System, report: &mut Report, files: &FileIndex) {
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
        report.host.other_loaders.extend(loaders.take(1).map(|file| paths::shown(file)));
    }
    let found = drivers_anywhere(system, report, files);
    surroundings::add_unregistered(report, found);
}

/// The libraries of known drivers and of broken registrations, and stray `.icd` files.
fn drivers_anywhere(system: &System, report: &Report, files: &FileIndex) -> Vec<Driver> {
    let gone = report.drivers.iter().filter(|it| it.problem == Some(LoadProblem::LibraryMissing));
    let known = DRIVERS.iter().flat_map(|driver| driver.libraries).map(|path| file_name(path));
    let names = Vec::from_iter(known.chain(gone.map(Driver::library_name)));
    let registrations =
        files.find(|name| name.ends_with(".icd")).map(|it| icd_file::read(it, None));
    let libraries = files.find(move |name| names.contains(&name));
    let libraries = libraries.map(|it| Driver::new(SourceType::Library, paths::shown(it), it));
    registrations
        .chain(libraries)
        .filter_map(|it| surroundings::located(system, it))
        .take(FOUND_DRIVERS)
        .collect()
}

fn read(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into()
}

/// By the kernel's command line, or by a file of modprobe's.
fn blocked_modules(system: &System) -> BTreeMap<String, String> {
    let mut blocked = BTreeMap::new();
    let command_line = read(system.path("/proc/cmdline"));
    let folders = ["/etc/modprobe.d", "/usr/lib/modprobe.d"].map(|it| system.path(it));
    let files = folders.iter().flat_map(|folder| entries(folder));
    let files =
        files.filter(|file| file.is_file() && file.extension().is_some_and(|it| it == "conf"));
    let files = Vec::from_iter(files.map(|file| (read(&file), file)));
    for (_, module) in KERNEL_MODULES {
        let blocks = |argument: &&str| match argument.split_once('=') {
            Some((name, list)) if name.ends_with("blacklist") => {
                list.split(',').any(|it| it == module)
            }
            Some(_) => *argument == format!("{module}.modeset=0"),
            // NVIDIA's module does not need the kernel to set display modes.
            None => *argument == "nomodeset" && module != "nvidia",
        };
        let argument = command_line.split_whitespace().find(blocks);
        let by_argument = argument.map(|it| format!("`{it}` on the kernel's command line"));
        let by_file = files.iter().find_map(|(text, file)| {
            let line =
                text.lines().find(|line| match Vec::from_iter(line.split_whitespace())[..] {
                    ["blacklist", name] | ["alias", name, "off"] => name == module,
                    ["install", name, "/bin/false" | "/bin/true"] => name == module,
                    ["options", name, "modeset=0"] => name == module,
                    _ => false,
                });
            Some(format!("`{}` in {}", line?.trim(), file.display()))
        });
        blocked.extend(by_argument.or(by_file).map(|setting| (module.into(), setting)));
    }
    blocked
}

/// `None` where only root may read it. Each record is some numbers, a semicolon and the text.
fn kernel_log(system: &System) -> Option<Vec<String>> {
    let mut options = std::fs::File::options();
    // A read past the last record would wait for the next.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let records = BufReader::new(options.read(true).open(system.path("/dev/kmsg")).ok()?).lines();
    let mut lines = indexmap::IndexSet::new();
    for record in records.map_while(Result::ok).take(SEARCHED_FILES) {
        if let Some((_, text)) = record.split_once(';')
            && known::is_gpu_complaint(text)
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
    let lists_it = |list: &Path| {
        read(list).lines().any(|line| line.trim_start_matches('/') == file.trim_start_matches('/'))
    };
    let name_of = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
    let of_dpkg = || {
        let mut lists = entries(&system.path("/var/lib/dpkg/info")).into_iter();
        let list =
            lists.find(|it| it.extension().is_some_and(|it| it == "list") && lists_it(it))?;
        let name = name_of(&list.with_extension(""))?.split(':').next()?.to_owned();
        let status = read(system.path("/var/lib/dpkg/status"));
        let (_, entry) = status.split_once(&format!("Package: {name}\n"))?;
        Some(format!("{name} {}", entry.lines().find_map(|line| line.strip_prefix("Version: "))?))
    };
    let of_pacman = || {
        let mut folders = entries(&system.path("/var/lib/pacman/local")).into_iter();
        name_of(&folders.find(|folder| lists_it(&folder.join("files")))?)
    };
    let of_rpm = || {
        let mut rpm = std::process::Command::new(system.path("/usr/bin/rpm"));
        let output = rpm.args(["-qf", "--qf", "%{NAME} %{VERSION}", "--", file]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
    };
    of_dpkg().or_else(of_pacman).or_else(of_rpm)
}
