//! Recovers when the worker that holds the loader and every driver crashes or hangs.
//!
//! The call that was under way proves little. Drivers run threads of their own, so one driver can
//! end the process while another is being queried. Nor is it safe simply to start again: a GPU that
//! has wedged (stopped responding) makes the loader hang in every later process, which would cost
//! the answers of all the healthy drivers.
//!
//! So each driver is loaded alone, in a worker without the loader, and its answers there take the
//! place of those that were lost. A driver is blamed only for what it does alone. If no driver does
//! anything wrong, the pass through the loader is repeated. The fault then either does not happen
//! again, or it needs several drivers or a layer. Either way a hang is waited for twice at most.

use std::time::Duration;

use clprobe_model::report::{Driver, DriverStatus, Fault, FaultKind, Platform, Report, Via};

use super::alone::{Hints, IsolatedLoad};
use super::shared_pass::SharedPass;
use super::walk::{InterruptedCall, OnFault, Walk};
use super::{LiveLoader, Needs, Prober};
use crate::supervise::{Session, Variables};

/// If a driver's thread crashed the shared worker, it may take as long to crash again alone. So we
/// wait for as long as the shared pass took, plus this margin, up to `LONGEST_THREAD_WAIT`.
const THREAD_MARGIN: Duration = Duration::from_millis(150);
const LONGEST_THREAD_WAIT: Duration = Duration::from_secs(3);

pub struct Recovery<'p, 'a> {
    pub prober: &'p Prober,
    pub needs: Needs<'a>,
    /// The call during which the shared worker crashed or hung.
    pub call: InterruptedCall,
    /// The loader's session as it was before any driver started.
    pub before_listing: Session,
    /// Whether the loader was expected to hang, on an `.icd` file that is a pipe or is enormous.
    pub hang_explained_by_icd_file: bool,
}

impl<'a> Recovery<'_, 'a> {
    /// Completes `report` after the interrupted `pass`. Returns a worker with the loader open,
    /// unless the loader could not list its platforms or a driver has stopped working.
    pub fn run(&self, report: &mut Report, mut pass: SharedPass<'a>) -> Option<LiveLoader<'a>> {
        let registered = report.drivers.clone();
        let fault = self.call.fault.clone();
        pass.record_in(report);
        let mut results = self.load_each_alone(report, pass.duration);

        let is_explained = self.hang_explained_by_icd_file || self.has_culprit(report, &results);
        let start_up: Duration = results.iter().map(|(_, alone)| alone.start_up).sum();
        for (_, alone) in &mut results {
            alone.finish();
        }
        if !is_explained && let Some(second) = self.pass_again(report, start_up) {
            // Through the loader one call starts every driver, so their times add up. A timeout
            // that this sum explains is not reported as a fault.
            let was_only_slow = fault.kind == FaultKind::TimedOut
                && pass.listed.is_none()
                && start_up > self.prober.launch.timeout / 2;
            report.loader.transient_fault = (!was_only_slow).then_some(fault);
            report.drivers = registered;
            return Some(second.complete(self.prober, self.needs, report));
        }

        if pass.listed.is_none() {
            report.loader.record_fault(fault);
        } else if !is_explained {
            report.loader.fault = Some(fault);
        }
        for (index, alone) in results {
            self.merge(report, index, alone);
        }
        let is_wedged = report.drivers.iter().any(|driver| driver.stopped_working);
        (pass.listed.is_some() && !is_wedged).then(|| self.resume_through_loader(report, pass))
    }

    /// Returns each driver's index in the report with its result. The workers are left running.
    /// `shared_time` is how long the interrupted pass lasted.
    fn load_each_alone(
        &self,
        report: &Report,
        shared_time: Duration,
    ) -> Vec<(usize, IsolatedLoad)> {
        let mut results = self.prober.parallel_map(&report.loadable_drivers(), |&index| {
            let driver = &report.drivers[index];
            let hints = Hints {
                loader_hung: self.call.fault.kind == FaultKind::TimedOut,
                suspect_query: self.call.query.filter(|_| self.was_being_asked(driver)),
                ..Hints::default()
            };
            (index, IsolatedLoad::load(self.prober, driver, self.needs.plan, hints))
        });
        if self.call.fault.kind == FaultKind::Crashed && !self.has_culprit(report, &results) {
            std::thread::sleep((shared_time + THREAD_MARGIN).min(LONGEST_THREAD_WAIT));
            for (_, alone) in &mut results {
                alone.check_worker_is_alive();
            }
        }
        results
    }

    /// Whether some driver explains the fault. A driver does so if it has a fault alone, or if it
    /// was being queried and has lost devices since.
    fn has_culprit(&self, report: &Report, results: &[(usize, IsolatedLoad)]) -> bool {
        results.iter().any(|(index, alone)| {
            let driver = &report.drivers[*index];
            !alone.driver.faults.is_empty()
                || (self.was_being_asked(driver)
                    && lost_devices_since_listing(report, driver, alone))
        })
    }

    fn was_being_asked(&self, driver: &Driver) -> bool {
        self.call.platform.is_some_and(|platform| driver.platforms.contains(&platform))
    }

    /// Repeats the pass through the loader, and returns the pass if it succeeds this time.
    /// `start_up`, the time that the drivers took to start alone, is added to the timeout for
    /// listing.
    ///
    /// A layer (a library between the loader and the drivers) may be the cause. So if any layer is
    /// registered, a second pass runs without layers. If the ordinary pass fails again, the report
    /// records whether that second pass worked.
    fn pass_again(&self, report: &mut Report, start_up: Duration) -> Option<SharedPass<'a>> {
        let without_layers = Variables::from([
            ("OPENCL_LAYERS".into(), None),
            ("OPENCL_LAYER_PATH".into(), Some("/dev/null".into())),
        ]);
        let mut changes = vec![Variables::new()];
        if !report.layers.is_empty() {
            changes.push(without_layers);
        }
        let timeout = self.prober.launch.timeout + start_up;
        let passes = self.prober.parallel_map(&changes, |change| {
            let mut session = self.before_listing.duplicate();
            session.launch.environment.extend(change.clone());
            let pass =
                SharedPass::run(session, report.loader.kind, &report.drivers, self.needs, timeout);
            pass.walk.interrupted.is_none().then_some(pass)
        });
        let mut passes = passes.into_iter();
        let again = passes.next().flatten();
        if again.is_none() {
            report.loader.works_without_layers = passes.next().map(|bare| bare.is_some());
        }
        again
    }

    /// Merges what the driver at `index` gave alone into the report. Its platforms keep the indexes
    /// that the loader gave them.
    fn merge(&self, report: &mut Report, index: usize, mut alone: IsolatedLoad) {
        let call = &self.call;
        let mut before = report.drivers[index].clone();
        if before.platforms.is_empty() {
            before.platforms = alone.matching_loader_platforms(report);
        }
        if before.platforms.is_empty() {
            return alone.add_as_direct(report, index);
        }
        let lost_devices = lost_devices_since_listing(report, &before, &alone);
        let is_listed_here = |platform: &&mut Platform| before.platforms.contains(&platform.index);
        for listed in report.platforms.iter_mut().filter(is_listed_here) {
            // Applications get the loader's devices, so the answers from the driver alone are not
            // used if the number of devices differs. An error code from the listing means that
            // applications get no device. After a crash or a hang, the number is unknown.
            let count_is_known =
                listed.listing_failure().is_none_or(|failure| failure.is_error_code());
            if let Some(now) = alone.counterpart(listed, &before)
                && (!count_is_known || now.devices.len() == listed.devices.len())
            {
                *listed = Platform { via: Via::Loader, ..now.clone().with_index(listed.index) };
            }
        }

        // The shared worker's fault is also charged to this driver if it was being queried, and it
        // has since lost devices, or the fault was a hang and it has a fault alone too.
        let is_same = |fault: &Fault| fault.call == call.fault.call;
        let hung_and_also_fails_alone =
            call.fault.kind == FaultKind::TimedOut && !alone.driver.faults.is_empty();
        if self.was_being_asked(&before)
            && (lost_devices || hung_and_also_fails_alone)
            && !alone.driver.faults.iter().any(is_same)
        {
            alone.driver.faults.insert(0, call.fault.clone());
        }
        before.stopped_working = lost_devices || alone.driver.stopped_working;
        before.status = DriverStatus::Ok;
        before.add_faults(alone.driver.faults);
        report.drivers[index] = before;
    }

    /// Starts a new worker with the loader, and queries again the platforms that belong to no
    /// driver that we know of.
    fn resume_through_loader(&self, report: &mut Report, pass: SharedPass) -> LiveLoader<'a> {
        let mut walk = Walk::new(pass.walk.session.duplicate(), self.needs.plan, OnFault::Resume);
        for position in 0..report.platforms.len() {
            let index = report.platforms[position].index;
            if report.driver_of(index).is_none() {
                report.platforms[position] = walk.platform(index, Via::Loader);
                walk.add_devices(&mut report.platforms[position..=position], |_| true);
            }
        }
        LiveLoader { walk, platform_count: pass.platform_count() }
    }
}

/// Whether the driver lacks, when loaded alone, a platform or a device that the loader listed a
/// moment ago.
fn lost_devices_since_listing(report: &Report, driver: &Driver, alone: &IsolatedLoad) -> bool {
    report.platforms_of(driver).any(|before| {
        alone.counterpart(before, driver).is_none_or(|now| now.devices.len() < before.devices.len())
    })
}
