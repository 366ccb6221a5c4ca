//! Walks over the platforms and devices of one session, making the queries that a [`Plan`] wants.
//!
//! A plan names queries in batches, because earlier answers (such as the OpenCL version) decide
//! which later queries apply. This module also decides what happens after a *fault*, which is a
//! crash or a hang of the worker: see [`OnFault`].

use clprobe_model::catalog::Param;
use clprobe_model::plan::{Plan, Target};
use clprobe_model::report::{Answers, Device, DeviceId, Failure, Fault, Platform, Via};

use super::fault_budget::FaultBudget;
use super::queries;
use crate::supervise::{Interruption, Session};
use crate::worker::protocol::{ListDevices, ListOfflineDevices, Request};

/// The state of one walk: its session, its plan, and the faults that it has met.
pub struct Walk<'a> {
    pub session: Session,
    pub budget: FaultBudget,
    /// The call that ended the walk. Only a walk with [`OnFault::Stop`] sets this.
    pub interrupted: Option<InterruptedCall>,
    plan: &'a dyn Plan,
    on_fault: OnFault,
    /// A query that is left for last, with the platforms and devices that still need it.
    postponed: Option<(&'static Param, Vec<Target>)>,
}

/// What a walk does when its worker crashes or hangs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFault {
    /// Go on with the next query in a new worker. This suits a worker with one driver, which must
    /// be the driver at fault.
    Resume,
    /// Skip all that is left. This suits several drivers in one process, where any of them may be
    /// at fault.
    Stop,
}

/// The call during which a worker crashed or hung.
pub struct InterruptedCall {
    pub fault: Fault,
    /// The index of the platform that the call was about, if any.
    pub platform: Option<usize>,
    /// The parameter that was being asked for, if the call was a query.
    pub query: Option<&'static Param>,
}

/// How many of a plan's batches to ask. The first batch has the names and versions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BatchLimit {
    First,
    All,
}

impl<'a> Walk<'a> {
    pub fn new(session: Session, plan: &'a dyn Plan, on_fault: OnFault) -> Self {
        let budget = FaultBudget::default();
        Self { session, budget, interrupted: None, plan, on_fault, postponed: None }
    }

    /// Leaves a query for last, so that a fault there cannot cost the other answers.
    pub(crate) fn postpone(&mut self, query: &'static Param) {
        self.postponed = Some((query, Vec::new()));
    }

    /// Queries the worker's platform at `index`. [`Self::add_devices`] adds its devices.
    pub fn platform(&mut self, index: usize, via: Via) -> Platform {
        let mut platform = Platform::new(index, via);
        self.ask(Target::Platform(index), &mut platform.answers, None, BatchLimit::All);
        platform
    }

    /// Lists the devices of each platform, and queries those that are wanted.
    ///
    /// Every device is asked its name before any is queried in detail. If a query then wedges a GPU
    /// for good, the report still shows what the machine has.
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
        for batches in [BatchLimit::First, BatchLimit::All] {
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

    /// Lists and queries a platform's offline devices. Under an extension of AMD's, these are
    /// devices that the driver can compile for, whether or not the machine has them.
    pub fn add_offline_devices(
        &mut self,
        platform: &mut Platform,
        is_wanted: impl Fn(DeviceId) -> bool,
    ) {
        let mut listed = self.list(platform.index, ListOfflineDevices { platform: platform.index });
        for device in listed.iter_mut().flatten().filter(|device| is_wanted(device.id)) {
            let target = Target::Offline(device.id);
            self.ask(target, &mut device.answers, Some(&platform.answers), BatchLimit::All);
            device.derive_keys();
        }
        platform.offline_devices = Some(listed);
    }

    /// Runs `calls` on the session, unless the walk has ended or the driver has used up its
    /// budget of faults. A crash or a hang is recorded against `platform`, and returned as a
    /// failure.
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

    /// The failure to record in place of a call, if no more calls may be made.
    fn refusal(&self) -> Option<Failure> {
        match self.interrupted {
            Some(_) => Some(Failure::skipped("the driver stopped working")),
            None => self.budget.refusal(),
        }
    }

    /// Records an interrupted call as `on_fault` says, and returns it as a failure.
    fn charge(
        &mut self,
        interruption: Interruption,
        platform: Option<usize>,
        query: Option<&'static Param>,
    ) -> Failure {
        let failure = Failure::from(&interruption);
        match self.on_fault {
            OnFault::Resume => self.budget.charge(interruption, query),
            OnFault::Stop => {
                let fault = interruption.into_fault().unwrap_or_default();
                self.interrupted = Some(InterruptedCall { fault, platform, query });
            }
        }
        failure
    }

    /// Sends a request that lists devices, and returns a device without answers for each.
    fn list(
        &mut self,
        platform: usize,
        request: impl Request<Reply = Result<usize, Failure>> + Clone,
    ) -> Result<Vec<Device>, Failure> {
        // A worker that replaces a crashed one must list the devices again, so this is set-up.
        let count = self.attempt(Some(platform), |session| session.set_up(request))??;
        Ok((0..count).map(|device| Device::new(DeviceId { platform, device })).collect())
    }

    /// Asks batches until the plan wants nothing that is unanswered. For a device, `platform` is
    /// its platform's answers. For a platform it is `None`.
    fn ask(
        &mut self,
        target: Target,
        answers: &mut Answers,
        platform: Option<&Answers>,
        batches: BatchLimit,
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
            if batches == BatchLimit::First {
                return;
            }
        }
    }

    /// Asks one batch, and stops at the first fault. The queries after the fault stay unanswered,
    /// so the plan names them again for the next worker.
    fn ask_batch(&mut self, target: Target, mut batch: Vec<&'static Param>, answers: &mut Answers) {
        batch.retain(|param| match self.reason_to_skip(param, target) {
            Some(skipped) => {
                answers.record(param, Err(skipped));
                false
            }
            None => true,
        });
        let large_bytes = self.budget.large_answer_bytes.entry(target.platform()).or_default();
        if let Err(lost) = queries::ask(&mut self.session, target, &batch, answers, large_bytes) {
            let failure = self.charge(lost.why, Some(target.platform()), Some(lost.param));
            answers.record(lost.param, Err(failure));
        }
    }

    /// Why this query should not be made now. For the postponed query, this also remembers `target`
    /// for later.
    fn reason_to_skip(&mut self, param: &Param, target: Target) -> Option<Failure> {
        if self.budget.has_hung(param) {
            return Some(Failure::skipped("this query hung on another device"));
        }
        if let Some((_, targets)) = self.postponed.as_mut().filter(|(query, _)| *query == param) {
            targets.push(target);
            return Some(Failure::skipped("this query was left for last"));
        }
        self.refusal().or_else(|| self.budget.size_refusal(target.platform()))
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
