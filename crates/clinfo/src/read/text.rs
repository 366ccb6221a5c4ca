//! Reads the rows of one text output. Indents and columns are only hints, since pastes lose them.

use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::{NAME, PLATFORM_NAME, TYPE};
use clprobe_model::report::ImportFormat;

use super::ending::Ending;
use super::line::{Label, Line, Step, Tag, after, find_label, mode_of, split_tag};
use super::long_value::LongValue;
use super::sections::Sections;
use super::values;
use crate::table;

/// How the lines of the block on the NULL platform start. Any of them may be the first after grep.
const NULL_PLATFORM_LINES: [&str; 5] = [
    "NULL platform behavior",
    "clGetPlatformInfo(NULL",
    "clGetDeviceIDs(NULL",
    "clCreateContext(NULL",
    "clCreateContextFromType(NULL",
];

/// How far a name stands from the start of its label, outside that block.
const NAME_OFFSET: usize = 48;

/// The parts of an output.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Devices,
    /// Devices that AMD's driver can compile for, and that the machine does not have.
    OfflineDevices,
    /// What a program gets if it names no platform. It repeats platforms' and devices' names.
    NullPlatform,
    Loader,
}

pub struct RowReader {
    format: ImportFormat,
    part: Part,
    is_first_line: bool,
    open_value: Option<LongValue>,
    /// The labels that the current device has had, and its tag in raw output.
    device_labels: Vec<&'static str>,
    device_tag: Option<Tag>,
    /// How far a name stands from the start of its label, for platforms and for devices.
    name_offsets: [Option<usize>; 2],
}

impl RowReader {
    pub fn new(format: ImportFormat) -> Self {
        Self {
            format,
            part: Part::Devices,
            is_first_line: true,
            open_value: None,
            device_labels: Vec::new(),
            device_tag: None,
            name_offsets: [None; 2],
        }
    }

    pub fn finish(mut self, sections: &mut Sections) {
        self.close_value(sections, true);
        sections.find_headings(self.format);
        sections.drop_null_platform();
    }

    pub fn read(&mut self, line: Line, sections: &mut Sections) -> Step {
        let (tag, text) = split_tag(line.text);
        let line = Line { text, ..line };
        let step = match self.read_structure(text, sections) {
            Some(step) => step,
            None => self.read_row(tag, line, sections),
        };
        self.is_first_line = false;
        step
    }

    /// Counts, errors, and the blocks that close an output. `None` for any other line.
    fn read_structure(&mut self, line: &str, sections: &mut Sections) -> Option<Step> {
        let (platforms, devices) = match self.format {
            ImportFormat::Amd => ("Number of platforms:", "Number of devices:"),
            ImportFormat::ClinfoHuman => ("Number of platforms", "Number of devices"),
            ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => ("#PLATFORMS", "#DEVICES"),
        };
        let count = |label| usize::try_from(values::number(after(line, label)?)?).ok();
        let mut loader_names = table::LOADER.iter().flat_map(|&(label, c_name)| [label, c_name]);

        if let Some(ending) = Ending::parse(line) {
            return Some(self.read_ending(ending, sections));
        } else if let Some(count) = count(platforms) {
            if !self.is_first_line {
                return Some(Step::StartsAnother);
            }
            sections.platform_count = Some(count);
        } else if let Some(count) = count(devices) {
            if self.has_closed() || sections.is_complete() {
                return Some(Step::StartsAnother);
            }
            self.enter(Part::Devices, sections);
            sections.count_devices(self.format, count);
        } else if line.starts_with("Number of offline devices") || line.starts_with("#OFFDEVICES") {
            self.enter(Part::OfflineDevices, sections);
        } else if NULL_PLATFORM_LINES.iter().any(|start| line.starts_with(start)) {
            self.enter(Part::NullPlatform, sections);
        } else if line.starts_with("ICD loader properties") {
            self.enter(Part::Loader, sections);
        } else {
            let (name, value) = loader_names.find_map(|name| Some((name, after(line, name)?)))?;
            self.enter(Part::Loader, sections);
            sections.loader_row(name, value);
        }
        Some(Step::Understood)
    }

    fn read_ending(&mut self, ending: Ending, sections: &mut Sections) -> Step {
        if matches!(ending, Ending::NoPlatforms { .. }) && !self.is_first_line {
            return Step::StartsAnother;
        }
        self.close_value(sections, true);
        sections.find_headings(self.format);
        sections.give_up(ending);
        Step::Understood
    }

    fn has_closed(&self) -> bool {
        matches!(self.part, Part::NullPlatform | Part::Loader)
    }

    fn enter(&mut self, part: Part, sections: &mut Sections) {
        self.close_value(sections, false);
        self.part = part;
    }

    fn close_value(&mut self, sections: &mut Sections, is_last: bool) {
        if let Some(value) = self.open_value.take()
            && let Some(answers) = sections.answers(value.label.scope)
        {
            value.close(answers, is_last);
        }
    }

    fn read_row(&mut self, tag: Option<Tag>, line: Line, sections: &mut Sections) -> Step {
        if self.open_value.as_mut().and_then(|value| value.take_detail(line.text)).is_some() {
            return Step::Understood;
        }
        let Some((label, value)) = find_label(self.format, line.text) else {
            return understood_if(self.open_value.as_mut().and_then(|open| open.take_items(line)));
        };
        let is_name = label.row.shows(NAME) || label.row.shows(PLATFORM_NAME);
        if is_name && self.is_repeated_name(label, line.text, value, sections) {
            self.enter(Part::NullPlatform, sections);
            return Step::Understood;
        }
        match self.part {
            Part::OfflineDevices if label.scope == Scope::Device => return Step::Understood,
            Part::NullPlatform | Part::Loader => return Step::StartsAnother,
            Part::Devices | Part::OfflineDevices => {}
        }
        // rocminfo and miners share some labels with AMD's program, such as "Name:".
        let is_only_a_word = !label.text.contains(' ') && !sections.has_platforms();
        if self.format == ImportFormat::Amd
            && (is_only_a_word || label.row.shows(TYPE) && !value.starts_with("CL_"))
        {
            return Step::NotUnderstood;
        }
        self.enter(Part::Devices, sections);
        let step = match label.scope {
            Scope::Platform => sections.place_platform_row(label.row, value, tag.is_some()),
            Scope::Device => self.place_device_row(label, tag, sections),
        };
        if step != Step::Understood {
            return step;
        }

        let mode = mode_of(self.format);
        self.open_value = LongValue::start(label, Line { text: value, ..line }, mode);
        // Output that was cut in the middle of a device was cut in the middle of a value too.
        let is_truncated = !line.is_ended && sections.is_within_counted_device();
        if self.open_value.is_some() || is_truncated {
            return Step::Understood;
        }
        understood_if(match label.scope {
            Scope::Platform => sections.current_platform_row(label.row, value, mode),
            Scope::Device => sections.device_row(label.row, value, mode),
        })
    }

    /// Whether a name belongs to the block on the NULL platform, whose other lines grep may have
    /// dropped. Its labels are indented by two more, so they stand that much nearer their values.
    /// Where the spaces are lost too, a platform's third mention gives the block away.
    fn is_repeated_name(
        &mut self,
        label: Label,
        line: &str,
        name: &str,
        sections: &Sections,
    ) -> bool {
        if self.format != ImportFormat::ClinfoHuman {
            return false;
        }
        let offset = line.len() - name.len();
        let usual = *self.name_offsets[label.scope as usize].get_or_insert(offset);
        let has_columns = offset > label.text.len() + 2;
        match self.part {
            Part::NullPlatform => !has_columns || offset != NAME_OFFSET,
            Part::Loader | Part::OfflineDevices => false,
            Part::Devices if !sections.may_be_at_end() => false,
            Part::Devices if has_columns => offset + 2 == usual,
            Part::Devices => label.scope == Scope::Platform && sections.has_left(name),
        }
    }

    /// Starts the device, and perhaps the platform, that the row is the first sign of.
    fn place_device_row(
        &mut self,
        label: Label,
        tag: Option<Tag>,
        sections: &mut Sections,
    ) -> Step {
        sections.find_headings(self.format);
        let is_amd = self.format == ImportFormat::Amd;
        let is_always_first = if is_amd { label.row.shows(TYPE) } else { label.row.shows(NAME) };
        // After grep, a device starts with whichever row the one before it started with.
        let is_next_device = sections.device().is_none()
            || is_always_first
            || tag != self.device_tag
            || self.device_labels.first() == Some(&label.text);
        if !is_next_device {
            let is_new_label = !self.device_labels.contains(&label.text);
            if is_new_label {
                self.device_labels.push(label.text);
            }
            return if is_new_label || !is_amd { Step::Understood } else { Step::NotUnderstood };
        }

        // Under -d and --prop, only the tags show where the next platform's devices start.
        let is_next_platform = match (&self.device_tag, &tag) {
            (Some(last), Some(tag)) => last.suffix != tag.suffix || tag.device <= last.device,
            _ => false,
        };
        if !sections.has_current_platform() || (is_next_platform && sections.device().is_some()) {
            sections.enter_next();
        }
        if sections.has_all_devices_of_platform() {
            return Step::StartsAnother;
        }
        sections.start_device();
        (self.device_labels, self.device_tag) = (vec![label.text], tag);
        Step::Understood
    }
}

fn understood_if(read: Option<()>) -> Step {
    if read.is_some() { Step::Understood } else { Step::NotUnderstood }
}
