//! Builds a report from clinfo's sequence. It lists every platform first. Then it names each one
//! again, as the *heading* of its devices.

use anyhow::{Result, ensure};
use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::{EXTENSIONS, LUID_VALID, PLATFORM_NAME};
use clprobe_model::limits::{DEVICES_PER_OUTPUT, PLATFORMS};
use clprobe_model::report::{
    Answers, Device, DeviceId, Fault, Goal, Import, ImportFormat, KernelRun, Platform, Report,
    Stage, UnknownKeys, Via,
};

use super::ending::Ending;
use super::line::Step;
use super::{Imported, NotUnderstood, values};
use crate::row::{Form, Row};
use crate::{Mode, table};

/// Until the first device, a heading counts as a platform too.
const PLATFORMS_AND_HEADINGS: usize = 2 * PLATFORMS;

#[derive(Default)]
pub struct Sections {
    report: Report,
    /// The platform whose devices are being read. `None` while the platforms are being listed.
    current: Option<usize>,
    /// How many platforms the output said that there are.
    pub platform_count: Option<usize>,
    /// The list of platforms came before the first heading, so no heading was lost.
    has_seen_list: bool,
    /// How many devices each platform said that it has.
    device_counts: Vec<Option<usize>>,
    devices_read: usize,
    /// Once it is set, rows overwrite the last device or platform, and the output is refused.
    is_past_limit: bool,
    /// A list is known to have every platform and device.
    pub is_complete_list: bool,
    pub not_understood: NotUnderstood,
    /// The lines since the last one that was understood. If no such line follows, they are
    /// whatever came after the output.
    pub trailing: NotUnderstood,
}

impl Sections {
    /// A count of platforms is no evidence by itself, since other programs print that too.
    pub fn is_empty(&self) -> bool {
        let says_something = |platform: &Platform| {
            platform.answers.iter().next().is_some()
                || platform.devices.iter().any(|device| device.answers.iter().next().is_some())
        };
        self.platform_count != Some(0)
            && self.report.loader.fault.is_none()
            && !self.report.platforms.iter().any(says_something)
    }

    /// Adds a platform at `index`. Those after it must have no devices yet.
    fn insert_platform(&mut self, index: usize, platform: Option<Platform>) {
        if self.report.platforms.len() >= PLATFORMS_AND_HEADINGS {
            self.is_past_limit = true;
            return;
        }
        let platform = platform.unwrap_or_else(|| Platform::new(index, Via::Loader));
        self.report.platforms.insert(index, platform);
        self.device_counts.insert(index, None);
        self.renumber();
    }

    fn remove_platform(&mut self, index: usize) -> Platform {
        self.device_counts.remove(index);
        let platform = self.report.platforms.remove(index);
        self.renumber();
        platform
    }

    fn renumber(&mut self) {
        for (index, platform) in self.report.platforms.iter_mut().enumerate() {
            platform.index = index;
        }
    }

    pub fn start_platform(&mut self) {
        self.insert_platform(self.report.platforms.len(), None);
    }

    fn next_index(&self) -> usize {
        self.current.map_or(0, |current| current + 1)
    }

    fn enter(&mut self, index: usize) {
        self.current = Some(index.min(self.report.platforms.len() - 1));
    }

    /// The next platform's devices follow.
    pub fn enter_next(&mut self) {
        if self.next_index() == self.report.platforms.len() {
            self.start_platform();
        }
        self.enter(self.next_index());
    }

    /// Finds or starts the platform that a row is about. Raw output tags the rows of headings.
    pub fn place_platform_row(&mut self, row: &Row, value: &str, is_tagged: bool) -> Step {
        let last = self.report.platforms.last();
        let has_row =
            |platform: &Platform| row.param.is_some_and(|key| platform.answers.contains(key));
        if self.current.is_none() && !is_tagged {
            if last.is_none_or(has_row) {
                self.start_platform();
            }
            return Step::Understood;
        }
        if !row.shows(PLATFORM_NAME) {
            let current = self.current.map(|current| &self.report.platforms[current]);
            let fits =
                current.is_some_and(|platform| platform.devices.is_empty() && !has_row(platform));
            return if fits { Step::Understood } else { Step::StartsAnother };
        }
        self.has_seen_list |= self.current.is_none() && last.is_some();
        if let Some(index) = self.awaiting_heading(value) {
            self.enter(index);
        } else if self.has_left(value) || self.platform_count == Some(self.next_index()) {
            return Step::StartsAnother;
        } else {
            self.enter_unlisted(None);
        }
        Step::Understood
    }

    /// Enters a platform whose rows in the list were lost with the start of the paste, or filtered.
    fn enter_unlisted(&mut self, platform: Option<Platform>) {
        let index = self.next_index();
        // What is left of a platform whose name was lost cannot be tied to any heading.
        let next = self.report.platforms.get(index);
        if next.is_some_and(|next| next.get(PLATFORM_NAME).is_none()) {
            self.remove_platform(index);
        }
        self.insert_platform(index, platform);
        self.enter(index);
    }

    fn awaiting_heading(&self, name: &str) -> Option<usize> {
        let mut later = self.report.platforms.iter().skip(self.next_index());
        later.find(|platform| platform.name() == name.trim()).map(|platform| platform.index)
    }

    /// Whether every listed platform of this name has had its heading.
    pub fn has_left(&self, name: &str) -> bool {
        let is_listed = self.report.platforms.iter().any(|platform| platform.name() == name.trim());
        self.has_seen_list && is_listed && self.awaiting_heading(name).is_none()
    }

    /// Ends the list of platforms. Outside raw output a heading looks like the start of one more
    /// platform, so the names at the end of the list that repeat its start are the first headings.
    pub fn find_headings(&mut self, format: ImportFormat) {
        let platforms = &self.report.platforms;
        if self.current.is_some() || format == ImportFormat::ClinfoRaw || platforms.len() < 2 {
            return;
        }
        let is_heading_of = |(heading, platform): (&Platform, &Platform)| {
            is_only_a_name(heading) && heading.name() == platform.name()
        };
        let repeats_from =
            |&listed: &usize| platforms[listed..].iter().zip(platforms).all(is_heading_of);
        let fewest = platforms.len().div_ceil(2);
        let counted = self.platform_count.filter(|count| (fewest..platforms.len()).contains(count));
        let last = platforms.len() - 1;

        if let Some(listed) = counted.into_iter().chain(fewest..=last).find(repeats_from) {
            self.report.platforms.truncate(listed);
            self.device_counts.truncate(listed);
            self.enter(last - listed);
        } else if let Some(named) =
            (0..last).find(|&earlier| is_heading_of((&platforms[last], &platforms[earlier])))
        {
            self.remove_platform(last);
            self.enter(named);
        } else if is_only_a_name(&platforms[last])
            && !is_only_a_name(&platforms[last - 1])
            && self.platform_count.is_none()
        {
            let heading = self.remove_platform(last);
            self.enter_unlisted(Some(heading));
        } else {
            return;
        }
        self.has_seen_list = true;
    }

    /// A count of devices follows the heading, unless grep dropped the heading.
    pub fn count_devices(&mut self, format: ImportFormat, count: usize) {
        self.find_headings(format);
        if !self.is_at_heading() {
            self.enter_next();
        }
        if let Some(current) = self.current {
            self.device_counts[current] = Some(count);
        }
    }

    fn is_at_heading(&self) -> bool {
        self.current.is_some_and(|current| {
            self.device_counts[current].is_none()
                && self.report.platforms[current].devices.is_empty()
        })
    }

    /// Takes the lines before a failure for what the driver printed.
    fn take_printed(&mut self) -> Option<String> {
        let NotUnderstood { text, .. } = std::mem::take(&mut self.trailing);
        Some(text.trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    /// Charges a failure to the platform or the device that was being printed.
    pub fn give_up(&mut self, ending: Ending) {
        let printed = self.take_printed();
        let (stage, failure) = match &ending {
            Ending::NoPlatforms { failure, .. } | Ending::NoDevices(failure) => {
                (Stage::Reach, failure.clone())
            }
            Ending::Error(stage, failure) => (*stage, Some(failure.clone())),
            Ending::Crash(fault) => (Stage::Reach, Some(fault.into())),
        };
        let (is_at_heading, is_within_device) = (self.is_at_heading(), self.is_within_device());
        match (ending, self.current) {
            (Ending::NoPlatforms { .. }, _) => {
                self.platform_count = Some(0);
                self.report.loader.error =
                    failure.map(|it| format!("listing the platforms failed: {it}"));
            }
            (_, Some(current)) if is_at_heading => {
                self.device_counts[current] = Some(0);
                failure
                    .into_iter()
                    .for_each(|it| self.report.platforms[current].set_listing_failure(it));
            }
            (Ending::Error(..) | Ending::Crash(_), _) if is_within_device => {
                let run = failure.map(|failure| KernelRun::failed(Goal::Inspect, stage, failure));
                return self.set_kernel(run.map(|run| KernelRun { output: printed, ..run }));
            }
            (Ending::Crash(fault), _) => {
                return self.report.loader.fault = Some(Fault { output: printed, ..fault });
            }
            _ => self.report.loader.error = failure.map(|it| format!("clinfo gave up: {it}")),
        }
        self.report.loader.output = self.report.loader.output.take().or(printed);
    }

    fn set_kernel(&mut self, run: Option<KernelRun>) {
        if let Some(device) = self.device() {
            device.kernel = run;
        }
    }

    pub fn start_device(&mut self) {
        self.is_past_limit |= self.devices_read == DEVICES_PER_OUTPUT;
        let (false, Some(current)) = (self.is_past_limit, self.current) else { return };
        let devices = &mut self.report.platforms[current].devices;
        devices.push(Device::new(DeviceId { platform: current, device: devices.len() }));
        self.devices_read += 1;
    }

    pub fn has_platforms(&self) -> bool {
        !self.report.platforms.is_empty()
    }

    pub fn has_current_platform(&self) -> bool {
        self.current.is_some()
    }

    /// How many of the devices that the current platform counted have not started yet.
    fn devices_to_come(&self) -> Option<usize> {
        let current = self.current?;
        let read = self.report.platforms[current].devices.len();
        Some(self.device_counts[current]?.saturating_sub(read))
    }

    /// False if the counts promise more, or if not even one platform has come twice.
    pub fn may_be_at_end(&self) -> bool {
        if let Some(to_come) = self.devices_to_come() {
            return to_come == 0 && self.next_index() == self.report.platforms.len();
        }
        self.devices_read > 0 || (self.platform_count.is_none() && self.report.platforms.len() > 1)
    }

    pub fn has_all_devices_of_platform(&self) -> bool {
        self.devices_to_come() == Some(0)
    }

    /// Whether a device of an unfiltered output has rows still to come.
    pub fn is_within_counted_device(&mut self) -> bool {
        self.devices_to_come().is_some() && self.is_within_device()
    }

    /// The extensions are a device's last row.
    fn is_within_device(&mut self) -> bool {
        self.device().is_some_and(|device| !device.answers.contains(EXTENSIONS.param))
    }

    pub fn device(&mut self) -> Option<&mut Device> {
        self.report.platforms[self.current?].devices.last_mut()
    }

    /// The answers of the platform or the device that is being read.
    pub fn answers(&mut self, scope: Scope) -> Option<&mut Answers> {
        if scope == Scope::Device {
            return self.device().map(|device| &mut device.answers);
        }
        let index = self.current.or(self.report.platforms.len().checked_sub(1))?;
        Some(&mut self.report.platforms[index].answers)
    }

    pub fn current_platform_row(&mut self, row: &Row, text: &str, mode: Mode) -> Option<()> {
        values::record(row, text, mode, self.answers(Scope::Platform)?)
    }

    pub fn device_row(&mut self, row: &Row, text: &str, mode: Mode) -> Option<()> {
        if !matches!(row.form, Form::KernelMultiple) {
            return values::record(row, text, mode, &mut self.device()?.answers);
        }
        let run = values::kernel_line(text)?;
        let build_log = if run.passed { None } else { self.take_printed() };
        self.device()?.kernel = Some(KernelRun { build_log, ..run });
        Some(())
    }

    /// `name` is a label, a C name, or JSON's `_detected_version`.
    pub fn loader_row(&mut self, name: &str, text: &str) -> Option<()> {
        let loader = &mut self.report.loader;
        let fields = [
            &mut loader.name,
            &mut loader.vendor,
            &mut loader.version,
            &mut loader.opencl_version,
            &mut loader.entry_points,
        ];
        let names = table::LOADER.into_iter().chain([("_detected_version", "")]);
        let (_, field) =
            names.zip(fields).find(|((label, c_name), _)| [*label, *c_name].contains(&name))?;
        *field = Some(text.trim_end().into());
        Some(())
    }

    /// Whether every platform and device is known to be here, each down to its last row.
    pub fn is_complete(&self) -> bool {
        let platforms = &self.report.platforms;
        let has_every_platform = match self.platform_count {
            Some(count) => count == platforms.len(),
            None => self.has_seen_list,
        };
        let has_every_device = |(platform, count): (&Platform, &Option<usize>)| {
            *count == Some(platform.devices.len())
                && platform.devices.iter().all(|device| device.answers.contains(EXTENSIONS.param))
        };
        has_every_platform && platforms.iter().zip(&self.device_counts).rev().all(has_every_device)
    }

    /// Under `--null-platform`, clinfo ends with the default platform again, and does not count it.
    pub fn drop_null_platform(&mut self) {
        if let Some((last, counted)) = self.report.platforms.split_last()
            && self.platform_count == Some(counted.len())
            && counted.iter().any(|platform| platform.name() == last.name())
        {
            self.remove_platform(counted.len());
            self.current = None;
        }
    }

    pub fn finish(self, format: ImportFormat) -> Result<Imported> {
        ensure!(
            !self.is_past_limit,
            "it is past the limit of {PLATFORMS} platforms and {DEVICES_PER_OUTPUT} devices"
        );
        let complete = self.is_complete() || self.is_complete_list;
        let mut report = self.report;
        report.imported = Some(Import { format, complete, unknown_keys: UnknownKeys::new() });
        for device in report.platforms.iter_mut().flat_map(|platform| &mut platform.devices) {
            let has_luid = device.answers.is_true(LUID_VALID.param);
            device.answers.retain(|answer| has_luid || answer.param.valid_if.is_none());
            device.derive_keys();
        }
        Ok(Imported { report, not_understood: self.not_understood })
    }
}

fn is_only_a_name(platform: &Platform) -> bool {
    platform.answers.contains(PLATFORM_NAME.param) && platform.answers.iter().count() == 1
}
