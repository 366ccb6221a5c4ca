//! Runs a failing driver again, traced and with its debug log on, to see what it could not get.

use clprobe_model::known;
use clprobe_model::known::{DRIVERS, KnownDriver};
use clprobe_model::limits::EVIDENCE_ITEMS;
use clprobe_model::report::{
    Change, DeviceSummary, FailedFile, FileError, Purpose, Report, Step, Trial,
};
use clprobe_model::text::file_name;
use clprobe_probe::Prober;
use clprobe_probe::discover::library_file;
use clprobe_probe::worker::protocol::OpenNode;

use super::run::{Runner, one_of_each};
use crate::file_index::FileIndex;

pub fn trace_driver(runner: Runner, index: usize, files: &FileIndex) -> Trial {
    let driver = &runner.report.drivers[index];
    let settings = DRIVERS.iter().flat_map(|known| [known.log, known.no_cache]).flatten();
    let settings = settings.map(|(name, value)| Step::set(name, value));
    // Rusticl does nothing until it is enabled, and only then meets whatever else is wrong.
    let own = KnownDriver::of_file(driver).map_or(&[][..], |known| known.variables);
    let mut tried = runner.report.trials.iter().flat_map(|trial| trial.change.steps());
    let enables = |step: &&Step| matches!(step, Step::Set { name, .. } if own.contains(&&**name));
    let change: Change = settings.chain(tried.rfind(enables).cloned()).collect();

    let system = runner.setup();
    let mut setup = system.clone().with(&change, &system).unwrap_or(system);
    setup.drivers = vec![runner.library_of(index)];
    let (run, trace) = runner.run_traced(&setup, &|all: &[DeviceSummary]| one_of_each(all));
    let kernels = run.devices.iter().filter_map(|device| device.kernel.as_ref());
    let words = kernels.flat_map(|kernel| [&kernel.build_log, &kernel.output]).chain([&run.output]);
    let log = lines_of_trouble(words.flatten().flat_map(|text| text.lines()));

    let mut trial =
        Trial { purpose: Purpose::Log, change, driver: Some(index), log, ..Trial::default() };
    let (libraries, failed) = trace.map(|it| (it.libraries, it.failed_files)).unzip();
    trial.own_libraries = libraries
        .iter()
        .flatten()
        .filter_map(|file| library_file::shadowing(&runner.prober.system, file))
        .collect();
    trial.missing_libraries = failed.as_ref().map(|files| {
        let libraries = files.iter().filter(|file| file.is_missing_library());
        libraries.map(|file| file.name().into()).collect()
    });
    trial.failed_files = failed.unwrap_or_default();
    // A compiler looks for hundreds of files that it can do without.
    let said = trial.log.join("\n");
    trial.failed_files.retain(|file| {
        file.error != FileError::Missing || is_code(file) || said.contains(file.name())
    });
    // Every process looks for the files in `LD_PRELOAD`, so a missing one says nothing of a driver.
    let preloads = runner.report.host.variable("LD_PRELOAD").unwrap_or_default().split([':', ' ']);
    trial.failed_files.retain(|file| preloads.clone().all(|it| file_name(it) != file.name()));
    trial.failed_files.drain(..trial.failed_files.len().saturating_sub(EVIDENCE_ITEMS));
    for file in trial.failed_files.iter_mut().filter(|it| it.error == FileError::Missing) {
        file.elsewhere = files.closest_to(file.name());
    }
    trial
}

/// Permissions can allow a node whose driver then refuses it. Opening one can wake its GPU, so
/// this is done only for a driver that has no device, and in a worker.
pub fn open_device_nodes(prober: &Prober, report: &mut Report, driver: usize) {
    let driver = &report.drivers[driver];
    if driver.is_broken() || report.platforms_of(driver).any(|it| !it.devices.is_empty()) {
        return;
    }
    let mut session = prober.session("a device node");
    for node in report.host.device_nodes.iter_mut().filter(|node| node.accessible) {
        let path = prober.system.path(&node.path).into();
        node.error =
            session.call(OpenNode { path }).unwrap_or_else(|fault| Some(format!("it {fault}")));
    }
}

/// Whether it is a library, a file that kernels are built from, or a GPU's node.
fn is_code(file: &FailedFile) -> bool {
    let is_needed = DRIVERS.iter().any(|driver| driver.needs_file(file.name()));
    file.is_missing_library()
        || is_needed
        || [".bc", ".spv"].iter().any(|it| file.path.ends_with(it))
}

/// The first such lines, since later errors tend to follow from them.
fn lines_of_trouble<'a>(log: impl Iterator<Item = &'a str>) -> Vec<String> {
    // PoCL and ROCm start a line with a time and a place in their source.
    let lines = log.filter(|line| !line.contains("POCL: in fn")).map(|line| {
        let after_time = line.split_once("] ").filter(|(start, _)| start.contains(" us: "));
        after_time.map_or(line, |(_, rest)| rest).trim()
    });
    let lines = indexmap::IndexSet::<_>::from_iter(lines.filter(|it| known::speaks_of_trouble(it)));
    lines.into_iter().take(EVIDENCE_ITEMS).map(Into::into).collect()
}
