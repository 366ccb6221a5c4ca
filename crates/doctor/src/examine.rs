//! The order in which `doctor` looks at a machine.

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
use super::watch::Subject;
use super::{application, closer_look};
use crate::scratch::Scratch;

/// Takes the inventory, runs the test kernel on the devices that `choose` gives, and looks for the
/// cause of whatever is missing or broken. `program` has been watched already, so that no worker of
/// ours held a device that it needed.
pub fn examine(
    prober: &Prober,
    program: Option<Subject>,
    choose: impl Fn(&Report) -> Vec<DeviceId>,
    checks_features: bool,
) -> Report {
    let tester = Tester { choose: &choose, checks_features };
    let quick = program.as_ref().and_then(|program| tester.examine_by_calls(prober, program));
    let mut report = quick.unwrap_or_else(|| tester.examine_thoroughly(prober, program));
    name_variables_that_are_causes(&mut report);
    report
}

struct Tester<'a> {
    choose: &'a dyn Fn(&Report) -> Vec<DeviceId>,
    checks_features: bool,
}

impl Tester<'_> {
    /// Judges a program that got every device of a healthy machine, in about the time of a plain
    /// `doctor`. `None` if the machine or the program needs experiments.
    ///
    /// Our variables are often the program's too, and one may name a trace file that a worker's driver
    /// would overwrite. Finding out which ones do takes seconds. So these workers simply go without
    /// every variable that could, and if that changes what they get, the result is discarded.
    fn examine_by_calls(&self, prober: &Prober, program: &Subject) -> Option<Report> {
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
        if advise(&mut report).0 {
            return None;
        }
        find_causes(prober, &mut report);
        prober.wait_for_killed_workers();

        let (runner, mut program) = (Runner { prober, report: &report }, program.clone());
        application::examine_calls(runner, &mut program);
        if application::may_suffer_from_surroundings(&program.record) {
            return None;
        }
        report.application = Some(application::judge_by_calls(runner, program));
        self.check_features(prober, &mut report);
        Some(report)
    }

    fn examine_thoroughly(&self, prober: &Prober, program: Option<Subject>) -> Report {
        prober.wait_for_killed_workers();
        let outputs = program.as_ref().map(|program| output_variables(prober, program));
        let is_unconfined = outputs == Some(None);
        let mut prober = prober.clone();
        prober
            .launch
            .environment
            .extend(outputs.into_iter().flatten().flatten().map(|it| (it, None)));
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
            report.find(id).is_some_and(|it| it.1.get(COMPILER_AVAILABLE) != Some(false))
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

/// The rules say what to try next, going by all that is known so far.
fn find_causes(prober: &Prober, report: &mut Report) {
    let files = FileIndex::new(&prober.system);
    if advise(report).0 {
        closer_look::look_closer(&prober.system, report, &files);
    }
    conflicts::load_drivers_alone(prober, report);
    conflicts::find_conflicts(prober, report);
    report.loader.lacks_link = lacks_loader_link(&prober.system, report);
    while report.trials.len() < TRIALS
        && let (_, Some(lead)) = advise(report)
    {
        let trial = trials::follow(Runner { prober, report }, lead, &files);
        if let Some(traced) = trial.driver {
            trace::open_device_nodes(prober, report, traced);
        }
        report.trials.push(trial);
        name_variables_that_are_causes(report);
    }
}

/// Distributions put `libOpenCL.so` in a package for developers, and yet programs ask for it.
fn lacks_loader_link(system: &System, report: &Report) -> bool {
    report.host.os == Some(Os::Linux)
        && !report.loader.is_broken()
        && !report.loader.chosen
        && !system.libraries("libOpenCL.so").any(|file| header::is_native(&file))
}

/// A variable that is not on the fixed list enters the report by its name alone.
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
