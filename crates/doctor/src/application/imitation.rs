//! Builds the [`Setup`] of a worker that imitates a program, and that changes none of the program's
//! files.
//!
//! A *worker* is a child process that loads the OpenCL drivers. To imitate a program, it is given
//! the program's loader, environment variables, libraries, limits and user.
//!
//! A program's variables can name files that a driver then writes, such as a trace. So the worker
//! is *confined*: it may write files only in a scratch folder. But a driver may give up when such a
//! write is denied, and that failure would be our doing. So the variables that lead to such writes
//! are found first, and no worker is given them.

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
use crate::trials::run::{Run, Runner, first_of_each_model};
use crate::trials::setup::Setup;
use crate::watch::{ObservedProcess, is_loader};

/// The most libraries of the program that a worker preloads.
const MAX_LIBRARIES: usize = 64;

/// How far a worker goes with the devices.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    ListDevices,
    /// The worker also runs the test kernel on them.
    RunKernel,
}

impl Extent {
    /// The least extent that can show what is wrong in `view`.
    pub fn needed_for(view: &View) -> Self {
        if view.fails.is_empty() { Self::ListDevices } else { Self::RunKernel }
    }
}

/// Sets up and runs the workers that imitate a program.
#[derive(Clone, Copy)]
pub struct Imitator<'a> {
    pub runner: Runner<'a>,
    /// Set if this system cannot keep a worker from writing to files. Workers then get only the
    /// variables that are known to name no output file.
    pub is_unconfined: bool,
}

/// The variables that would make a worker write to the program's files. They matter for all
/// workers, because our variables are often the same as the program's.
///
/// Returns `None` if this cannot be found out safely, because the system cannot confine or trace a
/// worker.
pub fn output_variables(prober: &Prober, program: &ObservedProcess) -> Option<Vec<OsString>> {
    let runner = Runner { prober, report: &Report::default() };
    if !can_confine() {
        return None;
    }
    let imitator = Imitator { runner, is_unconfined: false };
    let setup = imitator.setup_of(program);
    imitator.outputs_in(&setup.unwrap_or_else(|| imitator.confine(runner.setup(), &[])))
}

impl Imitator<'_> {
    /// Finds the variables of a confined setup that lead to denied writes. Returns `None` if the
    /// worker cannot be traced.
    fn outputs_in(&self, setup: &Setup) -> Option<Vec<OsString>> {
        // Gives the number of devices, and the paths that only our confinement kept from being
        // written.
        let run_without = |names: &[OsString]| {
            let mut setup = setup.clone();
            setup.environment.retain(|name, _| !names.contains(name));
            let (run, trace) =
                self.runner.run_traced(&setup, &|all: &[DeviceSummary]| first_of_each_model(all));
            let denied = trace?.failed_files.into_iter().filter(|file| {
                let folder = Path::new(&file.path).parent().unwrap_or(Path::new("/"));
                // A `noexec` mount does not stop writes, so it cannot explain the denial.
                let is_our_doing = folders::access_error(folder, setup.account.as_ref())
                    .is_none_or(|obstacle| obstacle == FileError::NotExecutable);
                file.writes && file.error == FileError::Denied && is_our_doing
            });
            Some((run.devices.len(), denied.map(|file| file.path).collect::<Vec<_>>()))
        };
        let (devices, denied) = run_without(&[])?;
        let names: Vec<_> =
            setup.environment.keys().filter(|name| !is_known_input(name)).cloned().collect();
        if denied.is_empty() || names.is_empty() {
            return Some(Vec::new());
        }
        // A driver tries some writes, such as to its cache, whatever the variables are.
        let (_, usual) = run_without(&names)?;
        if denied.len() <= usual.len() {
            return Some(Vec::new());
        }
        let stops_writes = |names: &[OsString], devices_needed: usize| {
            let (devices_left, denied) = run_without(names)?;
            Some(devices_left >= devices_needed && denied.len() <= usual.len())
        };
        let driver_settings =
            names.iter().filter(|name| known::may_affect_drivers(&name.to_string_lossy()));
        let candidates = [names.clone(), driver_settings.cloned().collect()];
        // Prefer variables that can go without costing a device. The program's files matter more
        // than a device, though, so the last resort is to withhold all the unknown variables.
        let outputs = [devices, 0].into_iter().find_map(|devices_needed| {
            minimize(&candidates, 0, |names| stops_writes(names, devices_needed)).ok()
        });
        Some(outputs.unwrap_or(names))
    }

    /// The setup that imitates `program`, apart from the program's own libraries, which
    /// [`own_libraries`] lists.
    ///
    /// Returns `None` if the program has no loader, or if no worker can imitate it. A worker cannot
    /// have another bitness, see a sandbox's files, or read an `.icd` file that is gone.
    pub fn setup_of(&self, program: &ObservedProcess) -> Option<Setup> {
        let record = &program.record;
        let has_other_files = record.sandbox.is_some()
            || !record.missing_nodes.is_empty()
            || program.has_lost_icd_file;
        let has_other_bitness = record.arch.is_some();
        if has_other_bitness || has_other_files {
            return None;
        }
        let mut setup = self.runner.setup();
        match &program.environment {
            // Windows cannot confine a worker, and its drivers need many variables that
            // `is_known_input` rejects. So there a worker keeps our own values of those.
            Some(environment) if cfg!(windows) => {
                setup.environment.retain(|name, _| !is_known_input(name));
                let known = environment.iter().filter(|(name, _)| is_known_input(name));
                setup.environment.extend(known.map(|(name, value)| (name.clone(), value.clone())));
            }
            Some(environment) => setup.environment = environment.clone(),
            // Another user can read a worker's variables, and ours may hold secrets.
            None if program.account.is_some() => {
                setup.environment.retain(|name, _| is_known_input(name))
            }
            None => {}
        }
        // A program that is bundled as one file deletes its unpacked loader as it ends. Its
        // variables can still be tried with our loader.
        let loader = program.loader.as_ref()?;
        if loader.is_file() {
            use_loader(&mut setup, loader);
        }
        setup.account = program.account.clone();
        setup.working_folder = program.folder.clone();
        setup.limits = program.limits.clone();
        setup.limits.retain(|resource, limit| resource.is_unusual(*limit));
        Some(self.confine(setup, &record.unusable_folders))
    }

    /// Returns `setup`, changed so that the worker cannot overwrite the program's files.
    ///
    /// The worker is confined, and gets a new folder in place of each one that drivers need. A
    /// folder that is `unusable` because the program cannot write to it is not replaced, so the
    /// worker has the same trouble. Where a worker cannot be confined, it instead gets only the
    /// variables that are known to name no output.
    pub fn confine(&self, mut setup: Setup, unusable: &[UnusableFolder]) -> Setup {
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

    /// The goal of getting all the system's devices. If it runs the kernel, the worker must also
    /// run the test kernel on the devices that ran it for us.
    pub fn goal(&self, extent: Extent) -> Goal {
        let mut devices = self.runner.report.device_summaries();
        if extent == Extent::RunKernel {
            for device in &mut devices {
                device.kernel =
                    self.runner.with_kernel(device).kernel.filter(KernelRun::ran_without_hanging);
            }
        }
        Goal::AllOf { devices }
    }

    pub fn run(&self, setup: &Setup, extent: Extent) -> Run {
        let goal = self.goal(extent);
        self.runner.run(setup, &|listed| goal.kernels(listed))
    }

    /// Compares a program's devices with the system's.
    pub fn view_of(&self, devices: Vec<DeviceSummary>) -> View {
        let ours = self.runner.report.device_summaries();
        let (adds, lacks) = differences(&devices, &ours);
        let fails = ours.iter().filter_map(|device| {
            let theirs = self.runner.with_kernel(device).worse_run(&devices)?.clone();
            Some(DeviceSummary { kernel: Some(theirs), ..device.clone() })
        });
        View { fails: fails.collect(), devices, lacks, adds, ..View::default() }
    }

    /// Whether a worker with this setup gets all the system's devices. If it runs the kernel, the
    /// worker must also be able to use them.
    pub fn gets_all_devices(&self, setup: &Setup, extent: Extent) -> Answer {
        self.goal(extent).is_met(&[], &self.run(setup, extent))
    }
}

/// Whether a variable is known to name no file that is written.
pub fn is_known_input(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| known::is_reported(name) || known::is_essential(name))
}

/// Whether a variable could make a worker write to a user's file, given that the worker runs in an
/// empty folder. A driver's setting without a path separator can only name a file in that folder.
pub fn may_name_output(name: &OsStr, value: &OsStr) -> bool {
    let is_setting = known::may_affect_drivers(&name.to_string_lossy())
        && !value.to_string_lossy().contains(std::path::is_separator);
    !(is_known_input(name) || is_setting || name == "TMPDIR" || name == "XDG_CACHE_HOME")
}

/// Makes the setup open this loader.
pub fn use_loader(setup: &mut Setup, loader: &Path) {
    setup.loader = loader_file::describe(loader);
    // PyOpenCL's wheel (its Python package) has drivers beside its loader. It tells the loader so
    // through a variable that it sets on import, which `/proc` does not show. The drivers are found
    // through the wheel's own search path.
    if let Some(folder) = loader.parent().filter(|folder| folder.ends_with("pyopencl/.libs"))
        && let Some(package) = folder.parent()
    {
        setup.set("PYOPENCL_HOME", Some(package));
        setup.edit_paths(LIBRARY_PATH, |folders| folders.push(folder.into()));
    }
}

/// The program's libraries that can upset a driver, and that an imitating worker therefore
/// preloads.
///
/// These are the program's own copies of system libraries, and any LLVM, since two LLVMs clash
/// whatever their names are. Any other library that was loaded before the driver can upset it too,
/// by exporting a symbol that the driver uses. But a worker loads libraries globally, and would
/// meet such a clash where the program does not. So those early libraries count only if the program
/// crashed.
pub fn own_libraries(system: &System, program: &ObservedProcess) -> Vec<PathBuf> {
    let early = if program.record.crash().is_some() { program.early_library_count } else { 0 };
    let files = program.libraries.iter().chain(&program.dropped_libraries).enumerate();
    let suspects = files.filter(|&(index, file)| {
        let name = library_file::soname(file);
        let is_opencl = is_loader(file)
            || program.record.drivers.iter().any(|driver| file.ends_with(&driver.library));
        let may_clash = index < early
            || name.contains("LLVM")
            || library_file::shadowing(system, file).is_some();
        may_clash
            && !is_opencl
            && !library_file::is_c_library(&name)
            && !library_file::is_system_library(system, file)
    });
    let files: indexmap::IndexSet<_> = suspects.map(|(_, file)| file).collect();
    files.into_iter().take(MAX_LIBRARIES).cloned().collect()
}
