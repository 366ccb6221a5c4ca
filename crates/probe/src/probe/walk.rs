//! Puts a plan's queries to the platforms and devices of one session.

use clprobe_model::catalog::Param;
use clprobe_model::plan::{Plan, Target};
use clprobe_model::report::{Answers, Device, DeviceId, Failure, Fault, Platform, Via};

use super::allowance::Allowance;
use super::queries;
use crate::supervise::{Interruption, Session};
use crate::worker::protocol::{ListDevices, ListOfflineDevices, Request};

pub struct Walk<'a> {
    pub session: Session,
    pub allowance: Allowance,
    /// The call that ended a walk that does not resume.
    pub interrupted: Option<InterruptedCall>,
    plan: &'a dyn Plan,
    on_fault: OnFault,
    /// A query that is left for last, with the objects that it has still to be put to.
    postponed: Option<(&'static Param, Vec<Target>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFault {
    /// Go on with the next query in a new worker. For one driver, whose fault it must be.
    Resume,
    /// Skip all that is left. For several drivers in one process, where any of them may be at fault.
    Stop,
}

pub struct InterruptedCall {
    pub fault: Fault,
    /// The platform that was being asked, if any was.
    pub platform: Option<usize>,
    pub query: Option<&'static Param>,
}

/// How much of a plan to ask. Its first batch has the names and versions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Batches {
    First,
    All,
}

impl<'a> Walk<'a> {
    pub fn new(session: Session, plan: &'a dyn Plan, on_fault: OnFault) -> Self {
        let allowance = Allowance::default();
        Self { session, allowance, interrupted: None, plan, on_fault, postponed: None }
    }

    /// Leaves a query for last, so that a fault there cannot cost the other answers.
    pub(crate) fn postpone(&mut self, query: &'static Param) {
        self.postponed = Some((query, Vec::new()));
    }

    pub fn platform(&mut self, index: usize, via: Via) -> Platform {
        let mut platform = Platform::new(index, via);
        self.ask(Target::Platform(index), &mut platform.answers, None, Batches::All);
        platform
    }

    /// Every device is named before any is asked in detail. If a query then wedges a GPU for good,
    /// the report still shows what the machine has.
    pub fn add_devices(
        &mut self,
        platforms: &mut [Platform],
        is_wanted: impl Fn(DeviceId) -> bool,
    ) {
        for platform in platforms.iter_mut() {
            match self.list(platform.index, ListDevices { platform: platform.index }) {
                Ok(devices) => platform.devices = devices,
                Err(failure) => platform.set_listing_failure(failure),
            }
        }
        for batches in [Batches::First, Batches::All] {
            for Platform { answers, devices, .. } in platforms.iter_mut() {
                for device in devices.iter_mut().filter(|device| is_wanted(device.id)) {
                    self.ask(
                        Target::Device(device.id),
                        &mut device.answers,
                        Some(answers),
                        batches,
                    );
                    device.derive_keys();
                }
            }
        }
        self.ask_postponed(platforms);
    }

    pub fn add_offline_devices(
        &mut self,
        platform: &mut Platform,
        is_wanted: impl Fn(DeviceId) -> bool,
    ) {
        let mut listed = self.list(platform.index, ListOfflineDevices { platform: platform.index });
        for device in listed.iter_mut().flatten().filter(|device| is_wanted(device.id)) {
            let target = Target::Offline(device.id);
            self.ask(target, &mut device.answers, Some(&platform.answers), Batches::All);
            device.derive_keys();
        }
        platform.offline_devices = Some(listed);
    }

    /// Makes calls, unless the walk has ended or the allowance is used up.
    pub fn attempt<T>(
        &mut self,
        platform: Option<usize>,
        calls: impl FnOnce(&mut Session) -> Result<T, Interruption>,
    ) -> Result<T, Failure> {
        if let Some(refusal) = self.refusal() {
            return Err(refusal);
        }
        calls(&mut self.session).map_err(|interruption| self.charge(interruption, platform, None))
    }

    fn refusal(&self) -> Option<Failure> {
        match self.interrupted {
            Some(_) => Some(Failure::skipped("the driver stopped working")),
            None => self.allowance.refusal(),
        }
    }

    fn charge(
        &mut self,
        interruption: Interruption,
        platform: Option<usize>,
        query: Option<&'static Param>,
    ) -> Failure {
        let failure = Failure::from(&interruption);
        match self.on_fault {
            OnFault::Resume => self.allowance.charge(interruption, query),
            OnFault::Stop => {
                let fault = interruption.into_fault().unwrap_or_default();
                self.interrupted = Some(InterruptedCall { fault, platform, query });
            }
        }
        failure
    }

    fn list(
        &mut self,
        platform: usize,
        request: impl Request<Reply = Result<usize, Failure>> + Clone,
    ) -> Result<Vec<Device>, Failure> {
        let count = self.attempt(Some(platform), |session| session.set_up(request))??;
        Ok((0..count).map(|device| Device::new(DeviceId { platform, device })).collect())
    }

    fn ask(
        &mut self,
        target: Target,
        answers: &mut Answers,
        platform: Option<&Answers>,
        batches: Batches,
    ) {
        loop {
            let mut batch: Vec<&Param> = Vec::new();
            for param in self.plan.wanted(target, answers, platform.unwrap_or(answers)) {
                if !answers.contains(param) && !batch.contains(&param) {
                    batch.push(param);
                }
            }
            if batch.is_empty() {
                return self.plan.drop_expected_errors(answers);
            }
            self.ask_batch(target, batch, answers);
            if batches == Batches::First {
                return;
            }
        }
    }

    /// Stops at the first fault. What is left is asked of the next worker.
    fn ask_batch(&mut self, target: Target, mut batch: Vec<&'static Param>, answers: &mut Answers) {
        batch.retain(|param| match self.reason_to_skip(param, target) {
            Some(skipped) => {
                answers.record(param, Err(skipped));
                false
            }
            None => true,
        });
        let large_bytes = self.allowance.large_answer_bytes.entry(target.platform()).or_default();
        if let Err(lost) = queries::ask(&mut self.session, target, &batch, answers, large_bytes) {
            let failure = self.charge(lost.why, Some(target.platform()), Some(lost.param));
            answers.record(lost.param, Err(failure));
        }
    }

    fn reason_to_skip(&mut self, param: &Param, target: Target) -> Option<Failure> {
        if self.allowance.has_hung(param) {
            return Some(Failure::skipped("this query hung on another device"));
        }
        if let Some((_, targets)) = self.postponed.as_mut().filter(|(query, _)| *query == param) {
            targets.push(target);
            return Some(Failure::skipped("this query was left for last"));
        }
        self.refusal().or_else(|| self.allowance.size_refusal(target.platform()))
    }

    fn ask_postponed(&mut self, platforms: &mut [Platform]) {
        let Some((query, targets)) = self.postponed.take() else { return };
        for platform in platforms {
            let target = Target::Platform(platform.index);
            if targets.contains(&target) {
                self.ask_batch(target, vec![query], &mut platform.answers);
            }
            for device in &mut platform.devices {
                if targets.contains(&Target::Device(device.id)) {
                    self.ask_batch(Target::Device(device.id), vec![query], &mut device.answers);
                    device.derive_keys();
                }
            }
        }
    }
}
