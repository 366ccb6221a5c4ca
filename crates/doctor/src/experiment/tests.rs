//! Tests the engine on simulated machines, each with one planted cause among many other environment
//! variables.
//!
//! A machine has two GPUs of one driver, and a CPU. The first GPU fails to build the test kernel
//! while the cause is present. Every other variable is either harmless or a trap, which means that
//! unsetting it looks like a cure and is not one.

use std::ffi::OsStr;
use std::sync::atomic::{AtomicU32, Ordering};

use clprobe_model::report::{Change, DeviceId, KernelRun, Kind, PciAddress, Stage, Step};
use fastrand::Rng;

use super::minimize::MANY_RUNS;
use super::*;
use crate::trials::run::NO_KERNEL;

const CAUSE: &str = "CAUSE";
/// Without this variable, the driver lists another GPU in the place of the failing one.
const KEEPS_GPU: &str = "KEEPS_GPU";
/// Without this variable, the kernel passes, but the CPU is gone.
const KEEPS_CPU: &str = "KEEPS_CPU";
/// Without this variable, the driver finds a kernel that was cached before the fault.
const HIDES_OLD_CACHE: &str = "HIDES_OLD_CACHE";
/// Without this variable, the failing driver is not loaded.
const REGISTERS_DRIVER: &str = "REGISTERS_DRIVER";
/// Without this variable, the kernel passes on the GPU and fails on the CPU.
const SPARES_CPU: &str = "SPARES_CPU";
const TRAPS: [&str; 5] = [SPARES_CPU, KEEPS_GPU, KEEPS_CPU, HIDES_OLD_CACHE, REGISTERS_DRIVER];
const NO_CACHE: (&str, &str) = ("POCL_KERNEL_CACHE", "0");

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The kernel fails while [`CAUSE`] is set.
    Variable,
    /// The kernel fails unless the cache is switched off.
    DamagedCache,
    /// The kernel passes once in this many starts, whatever the setup.
    Flaky(u32),
    /// The driver kills the worker while [`CAUSE`] is set.
    Crash,
}

struct Machine {
    fault: Fault,
    /// Whether the GPUs have PCI addresses by which they can be told apart.
    has_addresses: bool,
    starts: AtomicU32,
}

impl Machine {
    /// Simulates one worker.
    fn start(&self, setup: &Setup, choice: Choice) -> Run {
        let has = |name: &str| setup.environment.contains_key(OsStr::new(name));
        let gpu = |name: &str, bus| DeviceSummary {
            name: name.into(),
            kind: Some(Kind::Gpu),
            driver: Some(0),
            pci_address: self.has_addresses.then(|| PciAddress { bus, ..PciAddress::default() }),
            ..DeviceSummary::default()
        };
        let mut run = Run::default();
        if has(REGISTERS_DRIVER) {
            if self.fault == Fault::Crash && has(CAUSE) {
                return Run { fault: Some(Default::default()), ..run };
            }
            run.loaded_drivers.push(0);
            run.devices.push(if has(KEEPS_GPU) { gpu("failing", 1) } else { gpu("other", 2) });
        }
        if has(KEEPS_CPU) {
            run.devices.push(DeviceSummary { kind: Some(Kind::Cpu), ..DeviceSummary::default() });
        }
        for (platform, device) in run.devices.iter_mut().enumerate() {
            device.id = Some(DeviceId { platform, device: 0 });
        }

        let uses_cache = !has(NO_CACHE.0);
        let is_cured = match self.fault {
            Fault::Variable | Fault::Crash => !has(CAUSE) || (uses_cache && !has(HIDES_OLD_CACHE)),
            Fault::DamagedCache => !uses_cache,
            Fault::Flaky(period) => self.starts.fetch_add(1, Ordering::Relaxed) % period == 1,
        };
        let chosen = choice(&run.devices);
        for device in run.devices.iter_mut().filter(|device| chosen.contains(&device.id.unwrap())) {
            device.kernel = Some(kernel(match device.kind {
                Some(Kind::Cpu) => has(SPARES_CPU),
                _ => is_cured || !has(KEEPS_CPU) || !has(SPARES_CPU) || device.name != "failing",
            }));
        }
        run
    }

    /// Returns the steps that the engine calls a cure. The candidates unset variables or switch off
    /// the cache.
    fn cure(&self, variables: &[String], random: &mut Rng) -> Vec<Step> {
        let environment = variables.iter().map(|name| (name.into(), "1".into())).collect();
        let control = Setup { environment, ..Setup::default() };
        let mut devices = self.start(&control, NO_KERNEL).devices;
        for cpu in devices.iter_mut().filter(|device| device.kind == Some(Kind::Cpu)) {
            cpu.kernel = Some(kernel(true));
        }
        let goal = match devices.first().cloned() {
            Some(gpu) => {
                Goal::Kernel { device: DeviceSummary { kernel: Some(kernel(false)), ..gpu }.into() }
            }
            None => Goal::NewDevice { driver: Some(0) },
        };
        let removals: Vec<_> = variables.iter().cloned().map(Step::Unset).collect();
        let mut candidates: Vec<_> = removals.iter().map(|step| vec![step.clone()]).collect();
        candidates.extend(removals.chunks(random.usize(2..9)).map(<[_]>::to_vec));
        candidates.extend([removals, vec![Step::set(NO_CACHE.0, NO_CACHE.1)]]);
        random.shuffle(&mut candidates);

        let start = &|setup: &Setup, choice: Choice| self.start(setup, choice);
        let experiment = Experiment { start, control, devices: &devices, goal, runs: MANY_RUNS };
        let found = experiment.find_cure(&candidates, &|setup, steps| {
            setup.with(&steps.iter().cloned().collect::<Change>(), &Setup::default())
        });
        assert_eq!(found.trial.verifies(), !found.parts.is_empty());
        found.parts
    }
}

fn kernel(passed: bool) -> KernelRun {
    let failed_stage = (!passed).then_some(Stage::Build);
    let mut run = KernelRun::new(clprobe_model::report::Goal::Run);
    (run.passed, run.failed_stage) = (passed, failed_stage);
    run
}

#[test]
fn only_the_planted_cause_is_ever_verified() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let harmless = (0..random.usize(0..30)).map(|number| format!("HARMLESS_{number}"));
        let planted = TRAPS.into_iter().chain([CAUSE]).map(String::from);
        let mut variables: Vec<_> = harmless.chain(planted).collect();
        random.shuffle(&mut variables);

        let unset_cause = vec![Step::Unset(CAUSE.into())];
        for (fault, expected) in [
            (Fault::Variable, unset_cause.clone()),
            (Fault::Crash, unset_cause),
            (Fault::DamagedCache, vec![Step::set(NO_CACHE.0, NO_CACHE.1)]),
            (Fault::Flaky(random.u32(2..8)), Vec::new()),
        ] {
            let machine = Machine { fault, has_addresses: random.bool(), starts: 0.into() };
            assert_eq!(machine.cure(&variables, &mut random), expected, "seed {seed}: {fault:?}");
        }
    }
}
