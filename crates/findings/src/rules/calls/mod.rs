//! Rules about what an observed program's own OpenCL calls show: a call that failed, a crash or a
//! hang inside a call, or work that went to the CPU although a GPU works.
//!
//! `clprobe doctor -- COMMAND` records the program's calls in [`Calls`], and [`culprits`] picks the
//! calls that matter. The rules here explain those calls. [`builds`] explains those that compile
//! the program's kernels.
//!
//! A device given as `Option<usize>` is an index in `Calls::devices`, which is the program's own
//! list.

mod builds;

use clprobe_model::catalog::glossary::ERRORS;
use clprobe_model::catalog::params::TYPE;
use clprobe_model::catalog::types::DeviceType;
use clprobe_model::report::device_types;
use clprobe_model::text::{size, thousands};

use super::prelude::*;
use crate::culprits;

/// How many of the compiler's errors a finding quotes.
const QUOTED_ERRORS: usize = 2;

pub fn drafts(case: &Case) -> Vec<Draft> {
    let Some(program) = &case.report.application else { return Vec::new() };
    let Some(calls) = &program.calls else { return Vec::new() };
    let rule = CallRules { case, program, calls };
    let failures = culprits::failed_calls(program).into_iter();
    let mut drafts: Vec<_> = failures.filter_map(|failure| rule.failed_call(failure)).collect();
    // A program that ignores an error often crashes in a later call. The error is then the thing to
    // report, unless the program ended inside a build.
    if let Some(call) = culprits::fatal_call(program)
        && (drafts.is_empty() || call.build.is_some())
    {
        drafts.insert(0, rule.ended_in(call));
    }
    if drafts.is_empty() {
        drafts.extend(rule.uses_no_gpu());
    }
    drafts
}

/// What all the rules in this file look at.
struct CallRules<'a> {
    case: &'a Case<'a>,
    program: &'a Application,
    calls: &'a Calls,
}

/// The command line that makes a program use one device, for quoting in advice. The program's
/// arguments are never recorded, so this cannot be a command to paste.
fn run_command(device: DeviceId) -> String {
    format!("`clprobe run -d {device} -- PROGRAM`")
}

impl<'a> CallRules<'a> {
    /// Starts a draft about one of the program's devices. The draft is dropped if the device is
    /// broken for everyone, or by the program's environment, because the finding about that says
    /// more.
    fn draft(
        &self,
        id: &'static Code,
        severity: Severity,
        device: Option<usize>,
        text: String,
    ) -> Draft {
        let device_id = self.calls.device(device).and_then(|device| device.id);
        let driver = device_id.and_then(|id| self.case.report.driver_of(id.platform));
        let draft = Draft::new(id, severity, text).devices(device_id).drivers(driver);
        // `yields_to` drops this draft even for one whose cause is less well shown.
        // `unless_explained` also ranks this draft after those that always stay.
        let gap = device_id.map(Gap::Device);
        draft
            .unless_explained(gap)
            .yields_to(gap)
            .unless_explained(device_id.map(Gap::ProgramsDevice))
    }

    /// Such as " on 0:0 (NVIDIA H200)".
    fn on_device(&self, device: Option<usize>) -> String {
        self.calls
            .device(device)
            .map(|device| format!(" on {}", device.title()))
            .unwrap_or_default()
    }

    /// Reports a failed call. It is an error if the program then failed, and a warning if the
    /// program only gave up on a device.
    fn failed_call(&self, failure: &FailedCall) -> Option<Draft> {
        let name = self.program.name();
        let call = failure.summary();
        let (severity, symptom) = if culprits::has_failed(self.program) && !failure.moved_on {
            // For a request that is too large, the cause names the kernel where that is relevant.
            let for_kernel = match (&failure.kernel, &failure.excess) {
                (Some(kernel), None) => format!(" for the kernel `{kernel}`"),
                _ => String::new(),
            };
            let on_device = self.on_device(failure.device);
            (Error, format!("{name} failed after {call}{for_kernel}{on_device}."))
        } else {
            let device = self.calls.device(failure.device)?;
            (Warning, format!("{name} gave up on {} after {call}.", device.title()))
        };
        let log = failure.build.as_ref().and_then(|build| build.build_log.as_deref());
        let errors: Vec<_> =
            known::error_lines(log.unwrap_or_default()).into_iter().take(QUOTED_ERRORS).collect();
        let hypothesis = match (failure.kind, &failure.excess, &failure.build) {
            (CallKind::Search, ..) => {
                let draft = self.draft(ids::CALL_FAILED, severity, None, symptom);
                let draft = draft.unless_explained([Gap::NoDevice, Gap::ProgramsView]);
                return Some(draft.with_hypotheses([self.failed_search(failure)]));
            }
            (_, Some(excess), _) => self.too_large(failure, excess),
            (_, _, Some(build)) if build.build_log.is_some() || !build.rebuilds.is_empty() => {
                self.failed_build(failure, build)
            }
            _ => meaning_of_error(failure),
        };
        let mut draft = self
            .draft(ids::CALL_FAILED, severity, failure.device, symptom)
            .with_evidence([quote("The compiler said", &errors)]);
        if failure.kind == CallKind::Connect {
            draft = draft.unless_explained([Gap::ProgramsView]);
        }
        Some(draft.with_hypotheses([hypothesis]))
    }

    /// Explains a failed request for platforms or devices. If the program found no device of the
    /// type that it wanted, either no platform has a working one, or the program asked the wrong
    /// platform.
    fn failed_search(&self, failure: &FailedCall) -> Hypothesis {
        let report = self.case.report;
        // If the program names no platform, loaders take the first.
        let asked = self.calls.platforms.get(failure.platform.unwrap_or(0));
        let Some(asked) = asked.filter(|_| failure.code == Some(opencl_sys::CL_DEVICE_NOT_FOUND))
        else {
            return meaning_of_error(failure);
        };
        let wanted_types = device_types(&failure.types);
        let is_of_type = |device: &Device| {
            wanted_types.contains(DeviceType::DEFAULT)
                || device.get(TYPE).is_some_and(|types| types.intersects(wanted_types))
        };
        // A platform without an index is one that only the program has, so its devices are unknown.
        let is_platform_empty = asked.index.is_some_and(|index| {
            self.case.listed_devices().all(|device| device.id.platform != index)
        });
        let is_sought = |entry: &Entry| {
            report.is_visible_to_applications(entry.platform) && is_of_type(entry.device)
        };
        let sought: Vec<_> = report.entries().filter(is_sought).collect();
        let types = join(failure.types.iter().map(|name| name.to_uppercase()), " or ");
        let Some(Entry { platform, device, .. }) = clprobe_model::verdict::best(&sought) else {
            return Hypothesis::observed(causes::NO_SUCH_DEVICE).because(format!(
                "It asked for a device of type {types}, and no platform has one that works."
            ));
        };

        let place = format!("{} is on the platform {}.", device.title(), platform.name());
        let fix =
            format!("Start it as {}, which hides the other platforms.", run_command(device.id));
        let asked = &asked.platform_name;
        // A program that has been given a device may have failed for a reason of its own.
        let support =
            if self.calls.devices.is_empty() { Support::Observed } else { Support::Likely };
        if is_platform_empty {
            let why = format!("It gave up at the platform {asked}, which has no device. {place}");
            return Hypothesis::new(causes::EMPTY_PLATFORM, support).because(why).fix(fix);
        }
        let why = format!("It asked the platform {asked} for a device of type {types}. {place}");
        Hypothesis::new(causes::WRONG_PLATFORM, support).because(why).fix(fix)
    }

    /// Explains a request that exceeds one of the device's limits: on a buffer, an image or a
    /// work-group. A work-group is a batch of work-items, which are the instances of a kernel that
    /// run together.
    fn too_large(&self, failure: &FailedCall, excess: &Excess) -> Hypothesis {
        let &Excess { limit, requested, allowed, .. } = excess;
        let device = self.calls.device(failure.device).map_or("The device", |device| &device.name);
        let kernel = failure
            .kernel
            .as_ref()
            .map_or("A kernel".into(), |name| format!("The kernel `{name}`"));
        let work_group = |scope: &str, whose: &str, direction: &str| {
            Hypothesis::observed(causes::WORK_GROUP_TOO_LARGE)
                .because(format!(
                    "{kernel} was launched with {requested} work-items {scope}. {device} allows {allowed}{whose}."
                ))
                .fix(format!("Lower the program's work-group size to {allowed} or less{direction}."))
        };
        let image = |side: &str| {
            Hypothesis::observed(causes::IMAGE_TOO_LARGE).because(format!(
                "It asked for an image with a {side} of {requested} pixels. {device} allows {allowed}."
            ))
        };
        match limit {
            Limit::WorkGroup => work_group("in a group", "", ""),
            Limit::KernelWorkGroup => work_group("in a group", " for that kernel", ""),
            Limit::WorkGroupSide => {
                work_group("along one side of a group", " along that side", " along that side")
            }
            Limit::ImageWidth => image("width"),
            Limit::ImageHeight => image("height"),
            Limit::ImageDepth => image("depth"),
            Limit::Buffer => {
                // Some drivers accept the buffer, and fail only when it is used.
                let support = if failure.kind == CallKind::Allocate {
                    Support::Observed
                } else {
                    Support::Likely
                };
                let [asked, limit] = [requested, allowed].map(|bytes| size(bytes.into()));
                // If rounding makes the two sizes look equal, give them in bytes.
                let [asked, limit] = if asked == limit {
                    [requested, allowed].map(|bytes| format!("{} bytes", thousands(bytes)))
                } else {
                    [asked, limit]
                };
                Hypothesis::new(causes::BUFFER_TOO_LARGE, support).because(format!(
                    "It asked for a buffer of {asked}. {device} allows {limit} in one buffer."
                ))
            }
        }
    }

    /// Reports a program that crashed, hung or exited inside an OpenCL call.
    fn ended_in(&self, call: &UnfinishedCall) -> Draft {
        let program = self.program;
        let report = self.case.report;
        let device = self.calls.device(call.device);
        let registration =
            device.and_then(|device| report.drivers.get(report.driver_of(device.id?.platform)?));
        let platform = device.and_then(|device| self.calls.platforms.get(device.platform?));
        let driver = registration
            .map(Driver::library_name)
            .or(platform.map(|platform| &*platform.platform_name));
        let driver = driver.map(|name| format!(", whose driver is {name}")).unwrap_or_default();
        let place = format!("{}{}{driver}", call.call, self.on_device(call.device));

        let name = program.name();
        let (id, severity, symptom) = if culprits::has_hung(program, call) {
            let symptom =
                format!("When it was stopped, {name} had spent {} s inside {place}.", call.seconds);
            (ids::HUNG_IN_CALL, Warning, symptom)
        } else if let Some(signal) = program.crash() {
            (ids::CRASHED_IN_CALL, Error, format!("{name} crashed ({signal}) inside {place}."))
        } else {
            (ids::CRASHED_IN_CALL, Error, format!("{name} ended inside {place}."))
        };
        let hypothesis = if call.in_forked_child {
            Hypothesis::likely(causes::FORKED)
        } else if let Some(build) = &call.build {
            self.fatal_build(call, build)
        } else {
            Hypothesis::unknown(id.fix)
        };
        self.draft(id, severity, call.device, symptom).with_hypotheses([hypothesis])
    }

    /// Detects a program that did all its work on the CPU or an emulator, although a GPU works.
    fn uses_no_gpu(&self) -> Option<Draft> {
        // Some programs build their kernels for every device, and then choose one.
        let has_launched = self.calls.devices.iter().any(|device| device.launches > 0);
        let used: Vec<_> = self
            .calls
            .used_devices()
            .filter(|device| device.launches > 0 || !has_launched)
            .collect();
        let is_slow =
            |device: &&SeenDevice| matches!(device.kind, Some(Kind::Cpu | Kind::Software));
        if used.is_empty() || !used.iter().all(is_slow) || self.program.has_chosen_device() {
            return None;
        }
        let report = self.case.report;
        let is_gpu = |entry: &Entry| {
            report.is_visible_to_applications(entry.platform)
                && entry.device.kind == Some(Kind::Gpu)
        };
        let gpu =
            clprobe_model::verdict::best(&report.entries().filter(is_gpu).collect::<Vec<_>>())?
                .device;

        let titles = join(used.iter().map(|device| device.title()), " and ");
        let message = format!(
            "{} used only {titles}, although the GPU {} works.",
            self.program.name(),
            gpu.title()
        );
        // Hiding the CPU from a program that asks only for a CPU would leave it with nothing.
        let searches = &self.calls.searches;
        let wants_cpu = !searches.is_empty()
            && searches.iter().all(|search| device_types(&search.types) == DeviceType::CPU);
        let (severity, fix) = if wants_cpu {
            (Note, "It asks only for a CPU, so choose the GPU in its own settings.".into())
        } else {
            let command = run_command(gpu.id);
            (Warning, format!("Start it as {command}, or choose the GPU in its own settings."))
        };
        let draft = Draft::observed(ids::USES_NO_GPU, severity, message).fix(fix);
        let numbers = used.iter().filter_map(|device| device.id).chain([gpu.id]);
        Some(draft.devices(numbers).unless_explained([Gap::ProgramsDevice(gpu.id)]))
    }
}

/// The fallback for a failed call: the general meaning of its error code, as `clprobe explain`
/// gives it.
fn meaning_of_error(failure: &FailedCall) -> Hypothesis {
    let known = ERRORS.iter().find(|(code, ..)| Some(*code) == failure.code);
    Hypothesis::observed(ids::CALL_FAILED).because(known.map_or("", |&(.., meaning)| meaning))
}
