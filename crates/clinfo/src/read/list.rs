//! Reads `clinfo -l`, which has one line for each platform and device, and `clinfo -l --raw`.

use super::line::{Line, Step};
use super::sections::Sections;
use crate::{Mode, table};

/// One line of a list: a number, and a name.
pub enum Listed<'a> {
    Platform(usize, &'a str),
    Device(usize, &'a str),
}

impl Listed<'_> {
    /// `Platform #0: name`, or `` `-- Device #0: name``.
    pub fn parse(line: &str) -> Option<Listed<'_>> {
        if let Some(rest) = line.strip_prefix("Platform #") {
            return numbered(rest).map(|(number, name)| Listed::Platform(number, name));
        }
        let branch = line.trim_start_matches(['`', '+', '-', ' ']);
        numbered(branch.strip_prefix("Device #")?)
            .map(|(number, name)| Listed::Device(number, name))
    }

    /// Other programs number their devices too, but draw no branch before them.
    pub fn starts_list(line: &str) -> bool {
        Listed::parse(line).is_some() && !line.starts_with("Device")
    }

    /// `0: name`, or `0.0: name`.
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

    /// Without a device, a raw list could be any numbered list. So one must follow the platforms.
    pub fn starts_raw_list<'b>(line: &str, following: impl Iterator<Item = Line<'b>>) -> bool {
        if !line.starts_with("0: ") {
            return false;
        }
        let written = following.map(|line| line.text.trim()).filter(|text| !text.is_empty());
        for (platform, text) in written.enumerate() {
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

fn numbered(text: &str) -> Option<(usize, &str)> {
    let (number, name) = text.split_once(':')?;
    Some((number.parse().ok()?, name.strip_prefix(' ').filter(|name| !name.is_empty())?))
}

pub struct ListReader {
    parse: fn(&str) -> Option<Listed<'_>>,
    last_platform: Option<usize>,
    last_device: Option<usize>,
    has_devices: bool,
    /// A line is missing between those that were read.
    pub has_gap: bool,
    /// The last line's branch leads on to another device.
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

    /// A list of platforms alone may be what grep has left.
    pub fn is_complete(&self) -> bool {
        self.has_devices && !self.has_gap && !self.expects_another_device
    }

    pub fn read(&mut self, line: &str, sections: &mut Sections) -> Step {
        match (self.parse)(line) {
            None => return Step::NotUnderstood,
            Some(Listed::Platform(number, name)) => {
                if self.last_platform.is_some_and(|last| number <= last) {
                    return Step::StartsAnother;
                }
                self.has_gap |= self.expects_another_device
                    || number != self.last_platform.map_or(0, |last| last + 1);
                (self.last_platform, self.last_device) = (Some(number), None);
                sections.enter_next();
                sections.current_platform_row(&table::PLATFORM[0], name, Mode::Human);
            }
            Some(Listed::Device(number, name)) => {
                // grep may have left only the devices, whose numbers start again at each platform.
                let starts_over = self.last_device.is_some_and(|last| number <= last);
                if starts_over || !sections.has_current_platform() {
                    sections.enter_next();
                }
                self.has_gap |= self.last_platform.is_none()
                    || number != self.last_device.map_or(0, |last| last + 1);
                (self.last_device, self.has_devices) = (Some(number), true);
                self.expects_another_device = line.starts_with('+');
                sections.start_device();
                sections.device_row(&table::DEVICE[0], name, Mode::Human);
            }
        }
        Step::Understood
    }
}
