//! Runs a failing driver again, to see which files it could not open and what it complains of.
//!
//! The driver is loaded alone, in a worker process without the OpenCL loader. The worker's system
//! calls are traced, and the variables that switch on drivers' debug logs are set.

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

use super::run::{Runner, first_of_each_model};
use crate::file_index::FileIndex;

/// Traces the driver with this index in the report's `drivers`.
pub fn trace_driver(runner: Runner, index: usize, files: &FileIndex) -> Trial {
    let change = debug_settings(runner.report, index);
    let system = runner.setup();
    let mut setup = system.clone().with(&change, &system).unwrap_or(system);
    setup.drivers = vec![runner.library_of(index)];
    let (run, trace) = runner.run_traced(&setup, &|all: &[DeviceSummary]| first_of_each_model(all));
    let kernels = run.devices.iter().filter_map(|device| device.kernel.as_ref());
    let outputs =
        kernels.flat_map(|kernel| [&kernel.build_log, &kernel.output]).chain([&run.output]);
    let log = first_error_lines(outputs.flatten().flat_map(|text| text.lines()));

    let mut trial =
        Trial { purpose: Purpose::Log, change, driver: Some(index), log, ..Trial::default() };
    if let Some(trace) = trace {
        trial.own_libraries = trace
            .libraries
            .iter()
            .filter_map(|file| library_file::shadowing(&runner.prober.system, file))
            .collect();
        let missing = trace.failed_files.iter().filter(|file| file.is_missing_library());
        trial.missing_libraries = Some(missing.map(|file| file.name().into()).collect());
        trial.failed_files = relevant_failures(trace.failed_files, &trial.log, runner.report);
    }
    for file in trial.failed_files.iter_mut().filter(|file| file.error == FileError::Missing) {
        file.elsewhere = files.closest_to(file.name());
    }
    trial
}

/// The change that switches on the debug log of every known driver, and switches off its cache.
fn debug_settings(report: &Report, driver: usize) -> Change {
    let settings = DRIVERS.iter().flat_map(|known| [known.log, known.no_cache]).flatten();
    let settings = settings.map(|(name, value)| Step::set(name, value));
    // Mesa's Rusticl driver does nothing until a variable enables it, and only then meets whatever
    // else is wrong. So the latest step that set one of the driver's own variables is repeated.
    let known = KnownDriver::of_file(&report.drivers[driver]);
    let own_variables = known.map_or(&[][..], |known| known.variables);
    let enables_driver =
        |step: &&Step| matches!(step, Step::Set { name, .. } if own_variables.contains(&&**name));
    let mut tried = report.trials.iter().flat_map(|trial| trial.change.steps());
    settings.chain(tried.rfind(enables_driver).cloned()).collect()
}

/// Keeps the last few failures that could explain the driver's trouble.
fn relevant_failures(
    mut failed: Vec<FailedFile>,
    log: &[String],
    report: &Report,
) -> Vec<FailedFile> {
    // A compiler looks for hundreds of files that it can do without. So a missing file counts only
    // if it is code, or if the log mentions it.
    let log = log.join("\n");
    failed.retain(|file| {
        file.error != FileError::Missing || is_code(file) || log.contains(file.name())
    });
    // Every process looks for the files in `LD_PRELOAD`, so a missing one says nothing of a driver.
    let preloads = report.host.variable("LD_PRELOAD").unwrap_or_default().split([':', ' ']);
    failed.retain(|file| preloads.clone().all(|preload| file_name(preload) != file.name()));
    failed.drain(..failed.len().saturating_sub(EVIDENCE_ITEMS));
    failed
}

/// Tries to open each accessible device node, such as `/dev/kfd`, and records any error.
///
/// A node's permissions can allow access that its kernel driver then refuses. But opening a node
/// can wake its GPU. So this is done only if the OpenCL driver with index `driver` has no device,
/// and it is done in a worker.
pub fn open_device_nodes(prober: &Prober, report: &mut Report, driver: usize) {
    let driver = &report.drivers[driver];
    if driver.is_broken()
        || report.platforms_of(driver).any(|platform| !platform.devices.is_empty())
    {
        return;
    }
    let mut session = prober.session("a device node");
    for node in report.host.device_nodes.iter_mut().filter(|node| node.accessible) {
        let path = prober.system.path(&node.path).into();
        node.error =
            session.call(OpenNode { path }).unwrap_or_else(|fault| Some(format!("it {fault}")));
    }
}

/// Whether the file is a library, a file that kernels are built from, or a GPU's device node.
fn is_code(file: &FailedFile) -> bool {
    let is_needed = DRIVERS.iter().any(|driver| driver.needs_file(file.name()));
    file.is_missing_library()
        || is_needed
        || [".bc", ".spv"].iter().any(|extension| file.path.ends_with(extension))
}

/// The first few distinct lines of a log that report trouble. Later errors tend to follow from the
/// first ones.
fn first_error_lines<'a>(log: impl Iterator<Item = &'a str>) -> Vec<String> {
    // The PoCL and ROCm drivers start a message with a time and a place in their source code, which
    // are left out here.
    let lines = log.filter(|line| !line.contains("POCL: in fn")).map(|line| {
        let after_time = line.split_once("] ").filter(|(start, _)| start.contains(" us: "));
        after_time.map_or(line, |(_, rest)| rest).trim()
    });
    let lines: indexmap::IndexSet<_> =
        lines.filter(|line| known::is_error_or_warning(line)).collect();
    lines.into_iter().take(EVIDENCE_ITEMS).map(Into::into).collect()
}
