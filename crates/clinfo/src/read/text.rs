//! Reads one output of clinfo (human or raw) or of AMD's program, line by line.
//!
//! ```text
//! Number of platforms                               1
//!   Platform Name                                   Acme CL        the list of platforms
//!   Platform Vendor                                 Acme
//!   Platform Name                                   Acme CL        a heading
//! Number of devices                                 1
//!   Device Name                                     Acme GPU       that platform's devices
//! NULL platform behavior                                           the closing blocks
//!   clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)  Success (1)
//!     Platform Name                                 Acme CL
//!     Device Name                                   Acme GPU
//! ICD loader properties
//! ```
//!
//! The hard part is to tell which platform or device a row belongs to. A paste may have lost its
//! indents and columns, so those are only hints. grep may have removed any of the lines, including
//! the counts and the headings. [`RowReader`] classifies each line, and [`Sections`] keeps track of
//! the platforms and builds the report.

use clprobe_model::catalog::Scope;
use clprobe_model::catalog::params::{NAME, PLATFORM_NAME, TYPE};
use clprobe_model::report::ImportFormat;

use super::ending::Ending;
use super::line::{Label, Line, Step, Tag, find_label, mode_of, split_tag, strip_label};
use super::long_value::LongValue;
use super::sections::Sections;
use super::values;
use crate::table::{self, OFFLINE_DEVICES_LABELS};

/// How the lines of the "NULL platform behavior" block start. After grep, any of them may be the
/// block's first line.
const NULL_PLATFORM_LINES: [&str; 5] = [
    "NULL platform behavior",
    "clGetPlatformInfo(NULL",
    "clGetDeviceIDs(NULL",
    "clCreateContext(NULL",
    "clCreateContextFromType(NULL",
];

/// The distance from the start of a "Platform Name" or "Device Name" label to its value. Inside the
/// "NULL platform behavior" block, the distance is two less.
const NAME_OFFSET: usize = 48;

/// The parts of an output.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// The list of platforms, and the platforms' real devices.
    Devices,
    /// Devices that AMD's driver can compile for, and that the machine does not have. Their rows
    /// are skipped.
    OfflineDevices,
    /// The block on what a program gets if it names no platform. It repeats the names of platforms
    /// and devices, which must not be read as new ones.
    NullPlatform,
    /// The block on the loader, which is the library that passes a program's calls to the drivers.
    Loader,
}

/// The state of reading one output that consists of labelled rows.
pub struct RowReader {
    format: ImportFormat,
    /// The part of the output that the last line was in.
    part: Part,
    is_first_line: bool,
    /// The value of the last row, if that value may continue on the following lines.
    open_value: Option<LongValue>,
    /// The labels that have been read for the current device, in order.
    device_labels: Vec<&'static str>,
    /// The tag on the current device's rows. Only raw output has tags.
    device_tag: Option<Tag>,
    /// The distance from label to value in the first "Platform Name" and the first "Device Name"
    /// row. The index is a [`Scope`].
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

    /// Records what is still pending at the end of the output.
    pub fn finish(mut self, sections: &mut Sections) {
        self.close_value(sections, true);
        sections.end_platform_list(self.format);
        sections.drop_null_platform();
    }

    /// Reads the output's next line into `sections`.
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

    /// Reads a line that is no row of a platform or a device: a count, a fatal error, or a line of
    /// a closing block. Returns `None` for any other line.
    fn read_structure(&mut self, line: &str, sections: &mut Sections) -> Option<Step> {
        let (platforms, devices) = match self.format {
            ImportFormat::Amd => ("Number of platforms:", "Number of devices:"),
            ImportFormat::ClinfoHuman => ("Number of platforms", "Number of devices"),
            ImportFormat::ClinfoRaw | ImportFormat::ClinfoJson => ("#PLATFORMS", "#DEVICES"),
        };
        let count = |label| usize::try_from(values::number(strip_label(line, label)?)?).ok();
        let mut loader_names = table::LOADER.iter().flat_map(|&(label, c_name)| [label, c_name]);

        if let Some(ending) = Ending::parse(line) {
            return Some(self.read_ending(ending, sections));
        } else if let Some(count) = count(platforms) {
            if !self.is_first_line {
                return Some(Step::StartsAnother);
            }
            sections.platform_count = Some(count);
        } else if let Some(count) = count(devices) {
            if self.is_in_closing_blocks() || sections.is_complete() {
                return Some(Step::StartsAnother);
            }
            self.enter(Part::Devices, sections);
            sections.set_device_count(self.format, count);
        } else if OFFLINE_DEVICES_LABELS.iter().any(|label| line.starts_with(label)) {
            self.enter(Part::OfflineDevices, sections);
        } else if NULL_PLATFORM_LINES.iter().any(|start| line.starts_with(start)) {
            self.enter(Part::NullPlatform, sections);
        } else if line.starts_with("ICD loader properties") {
            self.enter(Part::Loader, sections);
        } else {
            let (name, value) =
                loader_names.find_map(|name| Some((name, strip_label(line, name)?)))?;
            self.enter(Part::Loader, sections);
            sections.record_loader_row(name, value);
        }
        Some(Step::Understood)
    }

    /// Reads a line that says that the program failed.
    fn read_ending(&mut self, ending: Ending, sections: &mut Sections) -> Step {
        // Listing the platforms is the first thing that a run does, so that failure starts an
        // output.
        if matches!(ending, Ending::NoPlatforms { .. }) && !self.is_first_line {
            return Step::StartsAnother;
        }
        self.close_value(sections, true);
        sections.end_platform_list(self.format);
        sections.record_failure(ending);
        Step::Understood
    }

    /// Whether the closing blocks have begun. No platform or device of this output can follow them.
    fn is_in_closing_blocks(&self) -> bool {
        matches!(self.part, Part::NullPlatform | Part::Loader)
    }

    /// Moves to a part of the output, which may be the current part, and ends any open value.
    fn enter(&mut self, part: Part, sections: &mut Sections) {
        self.close_value(sections, false);
        self.part = part;
    }

    /// Records the open value, if there is one. `is_last` says that no row follows it in the
    /// output.
    fn close_value(&mut self, sections: &mut Sections, is_last: bool) {
        if let Some(value) = self.open_value.take()
            && let Some(answers) = sections.current_answers(value.label.scope)
        {
            value.close(answers, is_last);
        }
    }

    /// Reads a row of a platform or a device, or a further line of the open value. `line` has had
    /// its tag and its indent removed.
    fn read_row(&mut self, tag: Option<Tag>, line: Line, sections: &mut Sections) -> Step {
        if let Some(open) = &mut self.open_value
            && open.take_detail(line.text).is_some()
        {
            return Step::Understood;
        }
        let Some((label, value)) = find_label(self.format, line.text) else {
            return understood_if(self.open_value.as_mut().and_then(|open| open.take_items(line)));
        };
        let is_name = label.row.shows(NAME) || label.row.shows(PLATFORM_NAME);
        if is_name && self.is_name_in_null_platform_block(label, line.text, value, sections) {
            self.enter(Part::NullPlatform, sections);
            return Step::Understood;
        }
        match self.part {
            Part::OfflineDevices if label.scope == Scope::Device => return Step::Understood,
            Part::NullPlatform | Part::Loader => return Step::StartsAnother,
            Part::Devices | Part::OfflineDevices => {}
        }
        // rocminfo and cryptocurrency miners share some labels with AMD's program. So a label of
        // one word, such as "Name:", counts only after a platform has been seen. "Device Type:"
        // counts only if its value is an OpenCL constant.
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
        // If the text stops without a line ending in the middle of a device, the last value was
        // probably cut short too. That value is not recorded.
        let is_truncated = !line.is_ended && sections.is_within_counted_device();
        if self.open_value.is_some() || is_truncated {
            return Step::Understood;
        }
        understood_if(match label.scope {
            Scope::Platform => sections.record_platform_row(label.row, value, mode),
            Scope::Device => sections.record_device_row(label.row, value, mode),
        })
    }

    /// Whether a row with a platform's or a device's name belongs to the "NULL platform behavior"
    /// block. grep may have removed the block's other lines:
    ///
    /// ```text
    ///   Platform Name                                   Acme CL
    ///   Platform Name                                   Acme CL
    ///   Device Name                                     Acme GPU
    ///     Platform Name                                 Acme CL
    ///     Device Name                                   Acme GPU
    /// ```
    ///
    /// The block's labels are indented by two more spaces, so they are two characters nearer to
    /// their values. That still shows when the indent is lost. If the columns are lost too, the
    /// block is recognised by the third mention of a platform, since the list and the heading
    /// account for only two.
    fn is_name_in_null_platform_block(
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
            Part::Devices => {
                if !sections.may_be_at_end() {
                    false
                } else if has_columns {
                    offset + 2 == usual
                } else {
                    label.scope == Scope::Platform && sections.is_past_platform(name)
                }
            }
        }
    }

    /// Decides which device a row belongs to. If the row is the first of a new device, this starts
    /// that device, and if necessary moves on to the next platform.
    fn place_device_row(
        &mut self,
        label: Label,
        tag: Option<Tag>,
        sections: &mut Sections,
    ) -> Step {
        sections.end_platform_list(self.format);
        let is_amd = self.format == ImportFormat::Amd;
        let is_always_first = if is_amd { label.row.shows(TYPE) } else { label.row.shows(NAME) };
        // grep may have removed the row that normally starts a device. Each device then starts with
        // whichever row the previous device started with.
        let is_next_device = sections.current_device().is_none()
            || is_always_first
            || tag != self.device_tag
            || self.device_labels.first() == Some(&label.text);
        if !is_next_device {
            let is_new_label = !self.device_labels.contains(&label.text);
            if is_new_label {
                self.device_labels.push(label.text);
            }
            // AMD's program prints each label once for a device, so a repeat is not its line.
            return if is_new_label || !is_amd { Step::Understood } else { Step::NotUnderstood };
        }

        // With `-d` and `--prop` there are no counts, and only the tags show where the next
        // platform's devices start. Either the suffix changes, or the index fails to rise.
        let is_next_platform = match (&self.device_tag, &tag) {
            (Some(last), Some(tag)) => last.suffix != tag.suffix || tag.device <= last.device,
            _ => false,
        };
        if !sections.has_current_platform()
            || (is_next_platform && sections.current_device().is_some())
        {
            sections.enter_next_platform();
        }
        if sections.has_all_devices_of_platform() {
            return Step::StartsAnother;
        }
        sections.start_device();
        (self.device_labels, self.device_tag) = (vec![label.text], tag);
        Step::Understood
    }
}

/// Converts the result of a parser that returns `None` for text that it does not understand.
fn understood_if(read: Option<()>) -> Step {
    if read.is_some() { Step::Understood } else { Step::NotUnderstood }
}
