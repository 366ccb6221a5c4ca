//! The [`Setup`] of a worker that imitates a program, and changes none of that program's files.
//!
//! A program's variables can name files that a driver then writes, such as a trace. So the worker is
//! confined to a scratch folder. A driver may give up when such a write is denied, and that would
//! be our doing. So the variables that lead to one are found first, and no worker is given them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clprobe_model::known;
use clprobe_model::report::{
    DeviceSummary, FileError, KernelRun, Report, UnusableFolder, View, differences,
};
use clprobe_probe::Prober;
use clprobe_probe::discover::{System, folders, library_file, loader_file};
use clprobe_probe::sys::process::LIBRARY_PATH;

use crate::experiment::Goal;
use crate::experiment::minimize::{Answer, minimize};
use crate::sys::can_confine;
use crate::trials::run::{Run, Runner, one_of_each};
use crate::trials::setup::Setup;
use crate::watch::{Subject, is_loader};

const MOST_LIBRARIES: usize = 64;

#[derive(Clone, Copy)]
pub struct Imitator<'a> {
    pub runner: Runner<'a>,
    /// Nothing keeps a worker from writing, so it may have only variables that name no output.
    pub is_unconfined: bool,
}

/// The variables that would make any worker write to the program's files. Ours are often the same
/// as its. `None` where that cannot be found out safely.
pub fn output_variables(prober: &Prober, program: &Subject) -> Option<Vec<OsString>> {
    let runner = Runner { prober, report: &Report::default() };
    let imitator = can_confine().then_some(Imitator { runner, is_unconfined: false })?;
    let setup = imitator.setup_of(program);
    imitator.outputs_in(&setup.unwrap_or_else(|| imitator.harmless(runner.setup(), &[])))
}

impl Imitator<'_> {
    /// `None` if the worker cannot be traced.
    fn outputs_in(&self, setup: &Setup) -> Option<Vec<OsString>> {
        let run_without = |names: &[OsString]| {
            let mut setup = setup.clone();
            setup.environment.retain(|name, _| !names.contains(name));
            let (run, trace) =
                self.runner.run_traced(&setup, &|all: &[DeviceSummary]| one_of_each(all));
            let denied = trace?.failed_files.into_iter().filter(|file| {
                let folder = Path::new(&file.path).parent().unwrap_or(Path::new("/"));
                let is_our_doing = folders::obstacle(folder, setup.account.as_ref())
                    .is_none_or(|obstacle| obstacle == FileError::NotExecutable);
                file.writes && file.error == FileError::Denied && is_our_doing
            });
            Some((run.devices.len(), Vec::from_iter(denied.map(|file| file.path))))
        };
        let (devices, denied) = run_without(&[])?;
        let names = setup.environment.keys().filter(|name| !is_known_input(name)).cloned();
        let names = Vec::from_iter(names);
        if denied.is_empty() || names.is_empty() {
            return Some(Vec::new());
        }
        // A driver tries some writes, such as to its cache, whatever the variables are.
        let (_, usual) = run_without(&names)?;
        let is_quiet = |names: &[OsString]| {
            let (left, denied) = run_without(names)?;
            Some(left >= devices && denied.len() <= usual.len())
        };
        let singles =
            names.iter().filter(|name| known::may_affect_drivers(&name.to_string_lossy()));
        let candidates = [names.clone(), singles.cloned().collect()];
        let has_outputs = denied.len() > usual.len();
        Some(
            has_outputs
                .then(|| minimize(&candidates, 0, is_quiet).ok())
                .flatten()
                .unwrap_or_default(),
        )
    }

    /// It lacks the program's own libraries. A worker cannot be of another bitness, nor have a
    /// sandbox's files, nor read a file that is gone.
    pub fn setup_of(&self, program: &Subject) -> Option<Setup> {
        let record = &program.record;
        let has_other_files = record.sandbox.is_some()
            || !record.missing_nodes.is_empty()
            || program.has_lost_icd_file;
        if record.arch.is_some() || has_other_files {
            return None;
        }
        let mut setup = self.runner.setup();
        match &program.environment {
            // Windows cannot confine a worker, and its drivers need many unlisted variables. So there a
            // worker keeps our own values of those.
            Some(environment) if cfg!(windows) => {
                setup.environment.retain(|name, _| !is_known_input(name));
                let known = environment.iter().filter(|(name, _)| is_known_input(name));
                setup.environment.extend(known.map(|(name, value)| (name.clone(), value.clone())));
            }
            Some(environment) => setup.environment = environment.clone(),
            // Another user can read a worker's variables.
            None if program.account.is_some() => {
                setup.environment.retain(|name, _| is_known_input(name))
            }
            None => {}
        }
        // A one-file bundle removes its loader as it ends. Its variables can still be tried.
        if let Some(loader) = Some(program.loader.as_ref()?).filter(|file| file.is_file()) {
            use_loader(&mut setup, loader);
        }
        setup.account = program.account.clone();
        setup.working_folder = program.folder.clone();
        setup.limits = program.limits.clone();
        setup.limits.retain(|resource, limit| resource.is_unusual(*limit));
        Some(self.harmless(setup, &record.unusable_folders))
    }

    /// Confines the worker, and gives it a new folder for each that the program can write to. Where
    /// it cannot be confined, it gets only the variables that are known to name no output.
    pub fn harmless(&self, mut setup: Setup, unusable: &[UnusableFolder]) -> Setup {
        setup.environment.retain(|name, _| !self.runner.withholds(name));
        if self.is_unconfined {
            // On Windows, the unlisted variables are ours and not the program's.
            setup.environment.retain(|name, _| cfg!(windows) || is_known_input(name));
            return setup;
        }
        for (variable, _) in folders::needed(&setup.environment) {
            if !unusable.iter().any(|folder| folder.variable == variable && folder.is_unwritable())
            {
                setup.new_folders.insert(variable.into(), None);
            }
        }
        Setup { is_confined: true, ..setup }
    }

    /// The system's devices. If the worker `computes`, it must also run the test kernel on those
    /// that ran it for us.
    pub fn goal(&self, computes: bool) -> Goal {
        let is_sound = |kernel: &KernelRun| kernel.reached_hardware() && !kernel.has_hung();
        let mut devices = self.runner.report.device_summaries();
        for device in devices.iter_mut().filter(|_| computes) {
            device.kernel = self.runner.with_kernel(device).kernel.filter(is_sound);
        }
        Goal::AllOf { devices }
    }

    pub fn run(&self, setup: &Setup, computes: bool) -> Run {
        let goal = self.goal(computes);
        self.runner.run(setup, &|listed| goal.kernels(listed))
    }

    /// Sets these devices against the system's.
    pub fn view_of(&self, devices: Vec<DeviceSummary>) -> View {
        let ours = self.runner.report.device_summaries();
        let (adds, lacks) = differences(&devices, &ours);
        let fails = ours.iter().filter_map(|device| {
            let theirs = self.runner.with_kernel(device).worse_run(&devices)?.clone();
            Some(DeviceSummary { kernel: Some(theirs), ..device.clone() })
        });
        View { fails: fails.collect(), devices, lacks, adds, ..View::default() }
    }

    /// Whether it lacks none of the system's devices and, if it `computes`, can use them all.
    pub fn gets_all_devices(&self, setup: &Setup, computes: bool) -> Answer {
        self.goal(computes).is_met(&[], &self.run(setup, computes))
    }
}

/// Whether a variable is known to name no file that is written.
pub fn is_known_input(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| known::is_listed(name) || known::is_essential(name))
}

/// Whether a variable could make a worker that runs in an empty folder write to a user's file. A
/// driver's setting with no path in it can only name a file in that folder.
pub fn may_name_output(name: &OsStr, value: &OsStr) -> bool {
    let is_setting = known::may_affect_drivers(&name.to_string_lossy())
        && !value.to_string_lossy().contains(std::path::is_separator);
    !(is_known_input(name) || is_setting || name == "TMPDIR" || name == "XDG_CACHE_HOME")
}

pub fn use_loader(setup: &mut Setup, loader: &Path) {
    setup.loader = loader_file::describe(loader);
    // PyOpenCL's wheel has drivers beside its loader. It says so in a variable that it sets as it is
    // imported, which `/proc` does not show. They are found by the wheel's own search path.
    if let Some(folder) = loader.parent().filter(|folder| folder.ends_with("pyopencl/.libs"))
        && let Some(package) = folder.parent()
    {
        setup.set("PYOPENCL_HOME", Some(package));
        setup.edit_paths(LIBRARY_PATH, |folders| folders.push(folder.into()));
    }
}

/// Those of a program's libraries that can upset a driver: its own copies of the system's, and any
/// LLVM, since two of those clash whatever their names are. Any other that it had before the driver
/// can too, by exporting a name that the driver uses. A worker loads libraries globally, and would
/// meet that where the program does not, so those count only after a crash.
pub fn own_libraries(system: &System, program: &Subject) -> Vec<PathBuf> {
    let early = if program.record.crash().is_some() { program.early_libraries } else { 0 };
    let files = program.libraries.iter().chain(&program.dropped_libraries).enumerate();
    let suspects = files.filter(|&(place, file)| {
        let name = library_file::soname(file);
        let is_opencl =
            is_loader(file) || program.record.drivers.iter().any(|it| file.ends_with(&it.library));
        let may_clash = place < early
            || name.contains("LLVM")
            || library_file::shadowing(system, file).is_some();
        may_clash
            && !is_opencl
            && !library_file::is_c_library(&name)
            && !library_file::is_the_systems(system, file)
    });
    let files = indexmap::IndexSet::<_>::from_iter(suspects.map(|(_, file)| file));
    files.into_iter().take(MOST_LIBRARIES).cloned().collect()
}
