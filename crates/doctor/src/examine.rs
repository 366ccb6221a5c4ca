//! The order in which `doctor` examines a machine.
//!
//! It takes the *inventory*, which lists the platforms and devices with their parameters. It runs a
//! test kernel on the devices. It then makes the experiments that the rules of `clprobe-findings`
//! ask for. Last, it compares the user's program with the machine, if a program was observed. All
//! calls to drivers are made in *workers*, which are child processes.

use clprobe_findings::advise;
use clprobe_model::catalog::params::COMPILER_AVAILABLE;
use clprobe_model::limits::TRIALS;
use clprobe_model::plan::{Breadth, Inventory};
use clprobe_model::report::{DeviceId, Difference, NOT_SHOWN, Os, Outcome, Report};
use clprobe_probe as probe;
use clprobe_probe::compute;
use clprobe_probe::discover::{System, header};
use clprobe_probe::worker::protocol::Job;
use clprobe_probe::{Needs, Prober};

use super::application::imitation::{Imitator, may_name_output, output_variables};
use super::file_index::FileIndex;
use super::trials::run::Runner;
use super::trials::{self, conflicts, trace};
use super::watch::ObservedProcess;
use super::{application, diagnostic_facts};
use crate::scratch::Scratch;

/// Takes the inventory, runs the test kernel on the devices that `choose` returns, and looks for
/// the cause of whatever is missing or broken.
///
/// `program` must have been observed before this call, so that none of our workers held a device
/// that the program needed. If `checks_features` is set, the tested devices also get the checks of
/// [`compute::check_features`].
pub fn examine(
    prober: &Prober,
    program: Option<ObservedProcess>,
    choose: impl Fn(&Report) -> Vec<DeviceId>,
    checks_features: bool,
) -> Report {
    let examiner = Examiner { choose: &choose, checks_features };
    let quick = program.as_ref().and_then(|program| examiner.examine_by_calls(prober, program));
    let mut report = quick.unwrap_or_else(|| examiner.examine_thoroughly(prober, program));
    name_variables_that_are_causes(&mut report);
    report
}

/// The options that were given to [`examine`].
struct Examiner<'a> {
    choose: &'a dyn Fn(&Report) -> Vec<DeviceId>,
    checks_features: bool,
}

impl Examiner<'_> {
    /// The fast path, for a program whose recorded calls show that it got every device of a healthy
    /// machine. It takes about as long as a plain `doctor`. Returns `None` if the machine or the
    /// program needs experiments.
    ///
    /// Our environment variables are often the program's too, and one of them may name a trace file
    /// that a driver in a worker would overwrite. Finding out which variables do that takes
    /// seconds. So these workers go without every variable that could, and start in an empty
    /// folder. If that changes which devices they get, the result is discarded.
    fn examine_by_calls(&self, prober: &Prober, program: &ObservedProcess) -> Option<Report> {
        program.record.calls.as_ref()?;
        let scratch = Scratch::new().ok()?;
        let mut prober = prober.clone();
        let withheld = std::env::vars_os().filter(|(name, value)| may_name_output(name, value));
        prober.launch.environment.extend(withheld.map(|(name, _)| (name, None)));
        prober.launch.folder = Some(scratch.path().into());
        let prober = &prober;

        let mut report = inventory(prober);
        if !application::has_same_devices(&report, program) {
            return None;
        }
        self.test_devices(prober, &mut report);
        let (has_problem, _) = advise(&mut report);
        if has_problem {
            return None;
        }
        find_causes(prober, &mut report);
        prober.wait_for_killed_workers();

        let runner = Runner { prober, report: &report };
        let mut program = program.clone();
        application::examine_calls(runner, &mut program);
        if application::may_fail_from_own_setup(&program.record) {
            return None;
        }
        report.application = Some(application::judge_by_calls(runner, program));
        self.check_features(prober, &mut report);
        Some(report)
    }

    /// The full examination. Without a program, it ends by checking the loaders of the active conda
    /// or Python environment.
    fn examine_thoroughly(&self, prober: &Prober, program: Option<ObservedProcess>) -> Report {
        prober.wait_for_killed_workers();
        let mut is_unconfined = false;
        let mut outputs = Vec::new();
        if let Some(program) = &program {
            match output_variables(prober, program) {
                Some(names) => outputs = names,
                // This system cannot keep a worker from writing, so the search was not safe.
                None => is_unconfined = true,
            }
        }
        // No worker gets a variable that would make it write to the program's files.
        let mut prober = prober.clone();
        prober.launch.environment.extend(outputs.into_iter().map(|name| (name, None)));
        let prober = &prober;

        let mut report = inventory(prober);
        self.test_devices(prober, &mut report);
        find_causes(prober, &mut report);

        prober.wait_for_killed_workers();
        let runner = Runner { prober, report: &report };
        if let Some(mut program) = program {
            application::examine_calls(runner, &mut program);
            let (record, trial) = application::examine(Imitator { runner, is_unconfined }, program);
            report.application = Some(record);
            report.trials.extend(trial);
        } else {
            for (view, trial) in application::examine_environment(runner) {
                report.environment_loaders.push(view);
                report.trials.extend(trial);
            }
        }
        self.check_features(prober, &mut report);
        report
    }

    fn test_devices(&self, prober: &Prober, report: &mut Report) {
        let mut testable = (self.choose)(report);
        // A device that says it has no compiler is not broken for lacking one.
        testable.retain(|&id| {
            report.find(id).is_some_and(|(_, device)| device.get(COMPILER_AVAILABLE) != Some(false))
        });
        compute::test_kernel(prober, report, &testable, &Job::Run);
    }

    fn check_features(&self, prober: &Prober, report: &mut Report) {
        if self.checks_features {
            compute::check_features(prober, report);
        }
    }
}

fn inventory(prober: &Prober) -> Report {
    probe::inventory(prober, Needs::inventory(&Inventory(Breadth::Advertised)))
}

/// Gathers evidence about the causes of the report's problems.
///
/// After each trial, the rules are asked again what to try next, given all that is known so far.
/// That ends when they have no suggestion, or when the report has [`TRIALS`] trials.
fn find_causes(prober: &Prober, report: &mut Report) {
    let files = FileIndex::new(&prober.system);
    let (has_problem, _) = advise(report);
    if has_problem {
        diagnostic_facts::add_diagnostic_facts(&prober.system, report, &files);
    }
    conflicts::load_drivers_alone(prober, report);
    conflicts::find_conflicts(prober, report);
    report.loader.lacks_link = lacks_loader_link(&prober.system, report);
    while report.trials.len() < TRIALS
        && let (_, Some(experiment)) = advise(report)
    {
        let trial = trials::run_experiment(Runner { prober, report }, experiment, &files);
        if let Some(traced) = trial.driver {
            trace::open_device_nodes(prober, report, traced);
        }
        report.trials.push(trial);
        name_variables_that_are_causes(report);
    }
}

/// Whether the loader works but cannot be found as `libOpenCL.so`. Distributions put that link in a
/// development package, and yet some programs open the loader by that name. This is false for a
/// loader that was named with `--loader`.
fn lacks_loader_link(system: &System, report: &Report) -> bool {
    report.host.os == Some(Os::Linux)
        && !report.loader.is_broken()
        && !report.loader.chosen
        && !system.libraries("libOpenCL.so").any(|file| header::is_native(&file))
}

/// Adds to the report each variable of ours that an experiment has shown to be a cause.
///
/// A report holds the values of only a fixed list of variables, because any other could be a
/// secret. So a variable that is not on that list is recorded by name, with [`NOT_SHOWN`] as its
/// value.
fn name_variables_that_are_causes(report: &mut Report) {
    let cures = report.trials.iter().filter(|trial| trial.has(Outcome::Worked));
    let views = report.application.iter().flat_map(|program| &program.view);
    let of_program = views.flat_map(|view| &view.causes).filter_map(|cause| match cause {
        Difference::Variable { name } => Some(name),
        _ => None,
    });
    let names = cures.flat_map(|trial| trial.change.unset_variables()).chain(of_program);
    for name in names.filter(|name| std::env::var_os(name).is_some()) {
        report.host.environment.entry(name.clone()).or_insert(NOT_SHOWN.into());
    }
}
