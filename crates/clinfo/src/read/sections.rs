//! Builds a report from the rows of one output, and tracks which platform and device they are
//! about.
//!
//! clinfo prints each platform twice. First comes the *list* of all platforms, with their own rows.
//! Then each platform is named again, as the *heading* of its devices:
//!
//! ```text
//! Number of platforms       2
//!   Platform Name           Acme CL       the list
//!   Platform Vendor         Acme
//!   Platform Name           Other CL
//!   Platform Vendor         Other
//!   Platform Name           Acme CL       the first heading
//! Number of devices         1
//!   Device Name             Acme GPU
//!   Platform Name           Other CL      the second heading
//! Number of devices         0
//! ```
//!
//! The trap is that a heading looks exactly like the start of one more platform in the list. The
//! count of platforms cannot be relied on, because a paste may have lost that line. So every name
//! is added as a platform until something shows that the list is over, such as a device's row.
//! [`Sections::end_platform_list`] then works out which of those platforms were really headings.
//!
//! Raw output has no such problem, because its headings have a tag such as `[ACME/*]`.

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

/// The limit on the number of platforms while reading. It is doubled because, until the list has
/// ended, each heading is stored as a platform too.
const PLATFORMS_AND_HEADINGS: usize = 2 * PLATFORMS;

/// A report that is being built from one output, and the reader's position in that report.
#[derive(Default)]
pub struct Sections {
    report: Report,
    /// The index of the platform whose devices are being read. It is `None` during the list of
    /// platforms.
    current: Option<usize>,
    /// The number in the output's "Number of platforms" line, if there was one.
    pub platform_count: Option<usize>,
    /// Whether the list of platforms came before the first heading. If it did, no heading was lost
    /// with the start of the paste.
    has_seen_list: bool,
    /// The number in each platform's "Number of devices" line, if there was one. It has the same
    /// indices as `report.platforms`.
    device_counts: Vec<Option<usize>>,
    /// How many devices have been started, on all platforms together.
    devices_read: usize,
    /// Whether the output has too many platforms or devices. Further rows then overwrite the last
    /// platform or device, and [`Self::finish`] returns an error.
    is_past_limit: bool,
    /// Whether the output is from `clinfo -l`, and is known to have every platform and device.
    pub is_complete_list: bool,
    /// The lines inside the output that were not understood.
    pub not_understood: NotUnderstood,
    /// The lines since the last line that was understood. They move to `not_understood` when
    /// another line is understood. If none is, they are just text that came after the output.
    pub trailing: NotUnderstood,
}

impl Sections {
    /// Whether nothing was read that shows this to be clinfo's output. A count of platforms is not
    /// enough, since other programs print one too. A count of zero is enough, because that is all
    /// that clinfo prints on a machine without platforms.
    pub fn is_empty(&self) -> bool {
        let has_any_answer = |platform: &Platform| {
            platform.answers.iter().next().is_some()
                || platform.devices.iter().any(|device| device.answers.iter().next().is_some())
        };
        self.platform_count != Some(0)
            && self.report.loader.fault.is_none()
            && !self.report.platforms.iter().any(has_any_answer)
    }

    /// Inserts `platform`, or a new empty platform, at `index`. The platforms after it must have no
    /// devices yet, because a device's id holds its platform's index and is not updated.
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

    /// Adds an empty platform to the end of the list.
    pub fn start_platform(&mut self) {
        self.insert_platform(self.report.platforms.len(), None);
    }

    /// The index of the platform whose heading is expected next.
    fn next_index(&self) -> usize {
        self.current.map_or(0, |current| current + 1)
    }

    /// Makes the platform at `index` the current one. The index is clamped, since the platform may
    /// not have been added if the limit was reached.
    fn enter(&mut self, index: usize) {
        self.current = Some(index.min(self.report.platforms.len() - 1));
    }

    /// Makes the next platform the current one, and adds it if the list did not have it.
    pub fn enter_next_platform(&mut self) {
        if self.next_index() == self.report.platforms.len() {
            self.start_platform();
        }
        self.enter(self.next_index());
    }

    /// Decides which platform a row belongs to, and starts or enters that platform. The row's value
    /// is not recorded yet. `is_tagged` says that the row has a tag, which in raw output marks a
    /// heading.
    pub fn place_platform_row(&mut self, row: &Row, value: &str, is_tagged: bool) -> Step {
        let last = self.report.platforms.last();
        let has_row =
            |platform: &Platform| row.param.is_some_and(|key| platform.answers.contains(key));
        // In the list, a row that the last platform already has must start the next platform.
        if self.current.is_none() && !is_tagged {
            if last.is_none_or(has_row) {
                self.start_platform();
            }
            return Step::Understood;
        }
        // After the list, any other row than a name fits only if it adds to a platform whose
        // devices have not begun.
        if !row.shows(PLATFORM_NAME) {
            let current = self.current.map(|current| &self.report.platforms[current]);
            let fits =
                current.is_some_and(|platform| platform.devices.is_empty() && !has_row(platform));
            return if fits { Step::Understood } else { Step::StartsAnother };
        }
        // The row is a heading.
        self.has_seen_list |= self.current.is_none() && last.is_some();
        if let Some(index) = self.awaiting_heading(value) {
            self.enter(index);
        } else if self.is_past_platform(value) || self.platform_count == Some(self.next_index()) {
            return Step::StartsAnother;
        } else {
            self.enter_unlisted(None);
        }
        Step::Understood
    }

    /// Inserts and enters a platform that has a heading but is not in the list. Its rows in the
    /// list were lost with the start of the paste, or filtered out. `platform` is the heading, if
    /// that has already been read as a platform.
    fn enter_unlisted(&mut self, platform: Option<Platform>) {
        let index = self.next_index();
        // A paste that starts in the middle of the list leaves a platform without a name. Those
        // rows cannot be matched with any heading, so they are dropped.
        let next = self.report.platforms.get(index);
        if next.is_some_and(|next| next.get(PLATFORM_NAME).is_none()) {
            self.remove_platform(index);
        }
        self.insert_platform(index, platform);
        self.enter(index);
    }

    /// The index of the first platform after the current one that has this name.
    fn awaiting_heading(&self, name: &str) -> Option<usize> {
        let mut later = self.report.platforms.iter().skip(self.next_index());
        later.find(|platform| platform.name() == name.trim()).map(|platform| platform.index)
    }

    /// Whether the list has a platform with this name, and every such platform has had its heading.
    pub fn is_past_platform(&self, name: &str) -> bool {
        let is_listed = self.report.platforms.iter().any(|platform| platform.name() == name.trim());
        self.has_seen_list && is_listed && self.awaiting_heading(name).is_none()
    }

    /// Ends the list of platforms, and works out which of its last entries were really headings.
    ///
    /// A heading has no row but its name. There may be several headings before the first device, if
    /// the first platforms have no devices and the counts were filtered out. If any heading is
    /// found, the last heading's platform becomes the current one. This does nothing once there is
    /// a current platform, so it is safe to call at every sign of a device.
    pub fn end_platform_list(&mut self, format: ImportFormat) {
        let platforms = &self.report.platforms;
        if self.current.is_some() || format == ImportFormat::ClinfoRaw || platforms.len() < 2 {
            return;
        }
        let is_heading_of = |(heading, platform): (&Platform, &Platform)| {
            is_only_a_name(heading) && heading.name() == platform.name()
        };
        // Whether the entries from index `listed` on are headings of the first platforms, in order.
        let repeats_from =
            |&listed: &usize| platforms[listed..].iter().zip(platforms).all(is_heading_of);
        // There cannot be more headings than platforms, so at least half of the entries are real.
        let fewest = platforms.len().div_ceil(2);
        let counted = self.platform_count.filter(|count| (fewest..platforms.len()).contains(count));
        let last = platforms.len() - 1;

        if let Some(listed) = counted.into_iter().chain(fewest..=last).find(repeats_from) {
            // The usual case: `A B A` is the list `A B`, and then the heading of `A`. The length
            // that the output itself gave for the list is tried first.
            self.report.platforms.truncate(listed);
            self.device_counts.truncate(listed);
            self.enter(last - listed);
        } else if let Some(named) =
            (0..last).find(|&earlier| is_heading_of((&platforms[last], &platforms[earlier])))
        {
            // `B C C`: the last entry is the heading of some platform other than the first.
            self.remove_platform(last);
            self.enter(named);
        } else if is_only_a_name(&platforms[last])
            && !is_only_a_name(&platforms[last - 1])
            && self.platform_count.is_none()
        {
            // `B A`, where `B` has more rows than its name: the paste starts after the rows of `A`
            // in the list, so `A` is known only from its heading.
            let heading = self.remove_platform(last);
            self.enter_unlisted(Some(heading));
        } else {
            return;
        }
        self.has_seen_list = true;
    }

    /// Records a "Number of devices" line. The line normally follows a heading. If grep removed the
    /// heading, the line itself moves on to the next platform.
    pub fn set_device_count(&mut self, format: ImportFormat, count: usize) {
        self.end_platform_list(format);
        if !self.is_at_heading() {
            self.enter_next_platform();
        }
        if let Some(current) = self.current {
            self.device_counts[current] = Some(count);
        }
    }

    /// Whether the current platform has had neither a count of devices nor a device.
    fn is_at_heading(&self) -> bool {
        self.current.is_some_and(|current| {
            self.device_counts[current].is_none()
                && self.report.platforms[current].devices.is_empty()
        })
    }

    /// Takes the error messages among the lines just before a failure, as what the driver printed
    /// about the failure. Those lines then do not count as lines that were not understood.
    fn take_diagnostics(&mut self) -> Option<String> {
        let NotUnderstood { diagnostics, .. } = std::mem::take(&mut self.trailing);
        Some(diagnostics.trim_end().to_owned()).filter(|text| !text.is_empty())
    }

    /// Records the failure with which the program gave up. The place in the output decides what the
    /// failure is recorded against:
    ///
    /// - Just after a heading, listing that platform's devices failed.
    /// - In the middle of a device, the attempt to build a kernel on that device failed.
    /// - Anywhere else, the failure is recorded against the loader.
    pub fn record_failure(&mut self, ending: Ending) {
        let printed = self.take_diagnostics();
        let (stage, failure) = match &ending {
            Ending::NoPlatforms { failure, .. } | Ending::NoDevices(failure) => {
                (Stage::Reach, failure.clone())
            }
            Ending::Error(stage, failure) => (*stage, Some(failure.clone())),
            Ending::Crash(fault) => (Stage::Reach, Some(fault.into())),
        };
        let is_at_heading = self.is_at_heading();
        let is_within_device = self.is_within_device();
        match (ending, self.current) {
            (Ending::NoPlatforms { .. }, _) => {
                self.platform_count = Some(0);
                self.report.loader.error =
                    failure.map(|failure| format!("listing the platforms failed: {failure}"));
            }
            (_, Some(current)) if is_at_heading => {
                self.device_counts[current] = Some(0);
                if let Some(failure) = failure {
                    self.report.platforms[current].set_listing_failure(failure);
                }
            }
            (Ending::Error(..) | Ending::Crash(_), _) if is_within_device => {
                let run = failure.map(|failure| KernelRun::failed(Goal::Inspect, stage, failure));
                self.set_kernel(run.map(|run| KernelRun { output: printed, ..run }));
                return;
            }
            (Ending::Crash(fault), _) => {
                self.report.loader.fault = Some(Fault { output: printed, ..fault });
                return;
            }
            _ => {
                self.report.loader.error =
                    failure.map(|failure| format!("clinfo gave up: {failure}"));
            }
        }
        self.report.loader.output = self.report.loader.output.take().or(printed);
    }

    fn set_kernel(&mut self, run: Option<KernelRun>) {
        if let Some(device) = self.current_device() {
            device.kernel = run;
        }
    }

    /// Adds an empty device to the current platform. It does nothing if there is no current
    /// platform, or if the output is past the limit.
    pub fn start_device(&mut self) {
        self.is_past_limit |= self.devices_read == DEVICES_PER_OUTPUT;
        if self.is_past_limit {
            return;
        }
        let Some(current) = self.current else { return };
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

    /// How many of the current platform's devices have not started yet, or `None` if the platform
    /// has had no count of devices.
    fn devices_remaining(&self) -> Option<usize> {
        let current = self.current?;
        let read = self.report.platforms[current].devices.len();
        Some(self.device_counts[current]?.saturating_sub(read))
    }

    /// Whether the platforms and devices could be over, so that the closing blocks could come next.
    ///
    /// If the current platform has a count, all its devices must have started, and it must be the
    /// last platform. Otherwise a device must have been read, or else two names of platforms (a
    /// list and a heading) in an output that has no count of platforms.
    pub fn may_be_at_end(&self) -> bool {
        if let Some(remaining) = self.devices_remaining() {
            return remaining == 0 && self.next_index() == self.report.platforms.len();
        }
        self.devices_read > 0 || (self.platform_count.is_none() && self.report.platforms.len() > 1)
    }

    /// Whether the current platform has as many devices as its count says. False without a count.
    pub fn has_all_devices_of_platform(&self) -> bool {
        self.devices_remaining() == Some(0)
    }

    /// Whether the current device has rows still to come. It is true only if the platform had a
    /// count of devices, which is taken as a sign that the output was not filtered.
    pub fn is_within_counted_device(&mut self) -> bool {
        self.devices_remaining().is_some() && self.is_within_device()
    }

    /// Whether there is a current device that has not reached its extensions. Those count as a
    /// device's last row.
    fn is_within_device(&mut self) -> bool {
        self.current_device().is_some_and(|device| !device.answers.contains(EXTENSIONS.param))
    }

    /// The last device of the current platform.
    pub fn current_device(&mut self) -> Option<&mut Device> {
        self.report.platforms[self.current?].devices.last_mut()
    }

    /// The answers of the platform or the device that is being read. During the list of platforms,
    /// that is the last platform so far.
    pub fn current_answers(&mut self, scope: Scope) -> Option<&mut Answers> {
        if scope == Scope::Device {
            return self.current_device().map(|device| &mut device.answers);
        }
        let index = self.current.or(self.report.platforms.len().checked_sub(1))?;
        Some(&mut self.report.platforms[index].answers)
    }

    /// Records a row's value for the platform that is being read. Returns `None` if there is no
    /// such platform, or if the value was not understood.
    pub fn record_platform_row(&mut self, row: &Row, text: &str, mode: Mode) -> Option<()> {
        values::record(row, text, mode, self.current_answers(Scope::Platform)?)
    }

    /// Records a row's value for the current device. Returns `None` if there is no such device, or
    /// if the value was not understood.
    pub fn record_device_row(&mut self, row: &Row, text: &str, mode: Mode) -> Option<()> {
        if !matches!(row.form, Form::KernelMultiple) {
            return values::record(row, text, mode, &mut self.current_device()?.answers);
        }
        // This row is the result of building a kernel. If the build failed, clinfo has printed the
        // compiler's log just before the row.
        let run = values::kernel_line(text)?;
        let build_log = if run.passed { None } else { self.take_diagnostics() };
        self.current_device()?.kernel = Some(KernelRun { build_log, ..run });
        Some(())
    }

    /// Records one fact about the loader. `name` is a label, a C name, or JSON's
    /// `_detected_version`. Returns `None` for any other name.
    pub fn record_loader_row(&mut self, name: &str, text: &str) -> Option<()> {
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

    /// Whether the output is known to have every platform and device, each down to its last row.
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

    /// Removes the extra platform that `--null-platform` adds. With that flag, clinfo prints the
    /// default platform again at the end, and does not include it in the count of platforms.
    pub fn drop_null_platform(&mut self) {
        if let Some((last, counted)) = self.report.platforms.split_last()
            && self.platform_count == Some(counted.len())
            && counted.iter().any(|platform| platform.name() == last.name())
        {
            self.remove_platform(counted.len());
            self.current = None;
        }
    }

    /// Returns the finished report, or an error if the output had too many platforms or devices.
    pub fn finish(self, format: ImportFormat) -> Result<Imported> {
        ensure!(
            !self.is_past_limit,
            "it is past the limit of {PLATFORMS} platforms and {DEVICES_PER_OUTPUT} devices"
        );
        let complete = self.is_complete() || self.is_complete_list;
        let mut report = self.report;
        report.imported = Some(Import { format, complete, unknown_keys: UnknownKeys::new() });
        for device in report.platforms.iter_mut().flat_map(|platform| &mut platform.devices) {
            // clinfo prints a device's locally unique identifier (LUID) and node mask even when the
            // device says that they are not valid. They are then meaningless, so they are dropped.
            let has_luid = device.answers.is_true(LUID_VALID.param);
            device.answers.retain(|answer| has_luid || answer.param.valid_if.is_none());
            device.derive_keys();
        }
        Ok(Imported { report, not_understood: self.not_understood })
    }
}

/// Whether the platform has no answer but its name, as is true of a heading.
fn is_only_a_name(platform: &Platform) -> bool {
    platform.answers.contains(PLATFORM_NAME.param) && platform.answers.iter().count() == 1
}
