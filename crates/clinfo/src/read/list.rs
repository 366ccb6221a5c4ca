//! Reads the output of `clinfo -l`, which has only the names of platforms and devices.
//!
//! ```text
//! Platform #0: Acme CL
//!  +-- Device #0: Acme GPU
//!  `-- Device #1: Acme CPU
//! ```
//!
//! `clinfo -l --raw` prints the same list like this:
//!
//! ```text
//! 0: Acme CL
//! 0.0: Acme GPU
//! 0.1: Acme CPU
//! ```
//!
//! A list has no counts. The reader uses the numbers and the branches to tell whether lines are
//! missing.

use super::line::{Line, Step};
use super::sections::Sections;
use crate::{Mode, table};

/// One line of a list: an index and a name. A device's index counts within its platform.
pub enum Listed<'a> {
    Platform(usize, &'a str),
    Device(usize, &'a str),
}

impl Listed<'_> {
    /// Parses a line such as `Platform #0: name` or `+-- Device #0: name`. The branch is optional.
    pub fn parse(line: &str) -> Option<Listed<'_>> {
        if let Some(rest) = line.strip_prefix("Platform #") {
            return split_number_and_name(rest)
                .map(|(number, name)| Listed::Platform(number, name));
        }
        let branch = line.trim_start_matches(['`', '+', '-', ' ']);
        split_number_and_name(branch.strip_prefix("Device #")?)
            .map(|(number, name)| Listed::Device(number, name))
    }

    /// Whether the line can be the first of a list. A device's line must have its branch for that,
    /// because other programs print `Device #0: name` too.
    pub fn starts_list(line: &str) -> bool {
        Listed::parse(line).is_some() && !line.starts_with("Device")
    }

    /// Parses a platform's `0: name` or a device's `0.0: name`.
    pub fn parse_raw(line: &str) -> Option<Listed<'_>> {
        if !line.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (number, name) = line.split_once(": ")?;
        match number.split_once('.') {
            None => Some(Listed::Platform(number.parse().ok()?, name)),
            Some((platform, device)) => {
                platform.parse::<usize>().ok()?;
                Some(Listed::Device(device.parse().ok()?, name))
            }
        }
    }

    /// Whether the line is the first of a raw list. `following` gives the lines after it.
    ///
    /// Lines such as `0: name` could be any numbered list. So they count only if they are numbered
    /// in order, and lead to the line of a first device, such as `0.0: name`.
    pub fn starts_raw_list<'b>(line: &str, following: impl Iterator<Item = Line<'b>>) -> bool {
        if !line.starts_with("0: ") {
            return false;
        }
        let non_blank = following.map(|line| line.text.trim()).filter(|text| !text.is_empty());
        for (platform, text) in non_blank.enumerate() {
            if text.starts_with(&format!("{platform}.0: ")) {
                return true;
            }
            if !text.starts_with(&format!("{}: ", platform + 1)) {
                break;
            }
        }
        false
    }
}

/// Splits `0: name` into the number and the name, which must not be empty.
fn split_number_and_name(text: &str) -> Option<(usize, &str)> {
    let (number, name) = text.split_once(':')?;
    Some((number.parse().ok()?, name.strip_prefix(' ').filter(|name| !name.is_empty())?))
}

/// The state of reading one list.
pub struct ListReader {
    /// [`Listed::parse`] or [`Listed::parse_raw`].
    parse: fn(&str) -> Option<Listed<'_>>,
    /// The number on the last platform's line.
    last_platform: Option<usize>,
    /// The number on the last device's line, or `None` if the current platform has had no device.
    last_device: Option<usize>,
    has_devices: bool,
    /// Whether a line is known to be missing before or between the lines that were read.
    pub has_gap: bool,
    /// Whether the last device's branch was `+--`, which means that another device follows.
    expects_another_device: bool,
}

impl ListReader {
    pub fn new(parse: fn(&str) -> Option<Listed<'_>>) -> Self {
        Self {
            parse,
            last_platform: None,
            last_device: None,
            has_devices: false,
            has_gap: false,
            expects_another_device: false,
        }
    }

    /// Whether the list seems to have every platform and device. A list without devices does not
    /// count, because grep may have removed them.
    pub fn is_complete(&self) -> bool {
        self.has_devices && !self.has_gap && !self.expects_another_device
    }

    /// Reads the list's next line, which has no indent, into `sections`.
    pub fn read(&mut self, line: &str, sections: &mut Sections) -> Step {
        match (self.parse)(line) {
            None => return Step::NotUnderstood,
            Some(Listed::Platform(number, name)) => {
                if self.last_platform.is_some_and(|last| number <= last) {
                    return Step::StartsAnother;
                }
                self.has_gap |= self.expects_another_device
                    || number != self.last_platform.map_or(0, |last| last + 1);
                self.last_platform = Some(number);
                self.last_device = None;
                sections.enter_next_platform();
                sections.record_platform_row(&table::PLATFORM[0], name, Mode::Human);
            }
            Some(Listed::Device(number, name)) => {
                // grep may have removed the platforms' lines. A new platform then shows only in the
                // devices' numbers starting again.
                let starts_over = self.last_device.is_some_and(|last| number <= last);
                if starts_over || !sections.has_current_platform() {
                    sections.enter_next_platform();
                }
                self.has_gap |= self.last_platform.is_none()
                    || number != self.last_device.map_or(0, |last| last + 1);
                self.last_device = Some(number);
                self.has_devices = true;
                self.expects_another_device = line.starts_with('+');
                sections.start_device();
                sections.record_device_row(&table::DEVICE[0], name, Mode::Human);
            }
        }
        Step::Understood
    }
}
