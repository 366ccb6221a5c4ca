//! Lays out clinfo's text output: human, raw, and the list of `-l`.
//!
//! The full output has every platform's own rows first. It then names each platform again, above
//! that platform's devices. The blocks from `closing.rs` come last.
//!
//! ```text
//! Number of platforms                               1
//!   Platform Name                                   Acme CL
//!   Platform Vendor                                 Acme
//!
//!   Platform Name                                   Acme CL
//! Number of devices                                 1
//!   Device Name                                     Acme GPU
//! ```
//!
//! In raw output, each line of the second part starts with a prefix such as `[ACME/0]`. The prefix
//! has the platform's short name and the device's index, or `*` in a line about the platform.

use clprobe_model::catalog::params::{EXTENSIONS, EXTENSIONS_WITH_VERSION};
use clprobe_model::report::{Device, Platform};

use super::cell::Cell;
use super::phrases::{error_text, labelled, platform_name, short_name};
use super::writer::Writer;
use super::{closing, spelling};
use crate::{Mode, table};

/// The whole output, as text.
pub fn document(writer: &Writer) -> String {
    let view = writer.view;
    let mut page = Page { writer: *writer, lines: Vec::new(), prefix_width: prefix_width(writer) };
    if view.is_detailed() {
        let count = writer.platforms().filter(|platform| !platform.is_null).count();
        page.lines.push(labelled(
            0,
            page.human_or_raw("Number of platforms", "#PLATFORMS"),
            &count.to_string(),
        ));
    }
    for platform in writer.platforms() {
        for cell in writer.platform_cells(platform) {
            page.add_row("", &cell);
        }
        page.add_blank_line();
    }
    for platform in writer.platforms() {
        page.add_platform_devices(platform);
    }
    page.lines.extend(closing::null_behaviour(writer));
    page.lines.extend(closing::loader(writer));
    page.lines.into_iter().map(|line| line + "\n").collect()
}

/// The width to which raw output pads each `[NAME/N]` prefix. It allows for the longest short name,
/// the digits of the largest device count, and two spaces.
fn prefix_width(writer: &Writer) -> usize {
    let longest_name =
        writer.platforms().map(|platform| short_name(platform).len()).max().unwrap_or(0);
    let most_devices = writer
        .platforms()
        .filter_map(|platform| platform.devices.last())
        .map(|device| device.id.device + 1)
        .max();
    longest_name + most_devices.unwrap_or(0).to_string().len() + "[/]  ".len()
}

/// The output so far.
struct Page<'a> {
    writer: Writer<'a>,
    lines: Vec<String>,
    prefix_width: usize,
}

impl<'a> Page<'a> {
    /// Picks the argument for the view's mode.
    fn human_or_raw<T>(&self, human: T, raw: T) -> T {
        if self.writer.view.mode == Mode::Human { human } else { raw }
    }

    /// Adds a blank line, unless `-l`, `-d` or `--prop` has cut the output down.
    fn add_blank_line(&mut self) {
        if self.writer.view.is_detailed() {
            self.lines.push(String::new());
        }
    }

    /// The padded `[NAME/place]` that starts a raw line, or nothing in human output. `place` is a
    /// device's index, or `*` for the platform.
    fn prefix(&self, platform: &Platform, place: &str) -> String {
        let tag = format!("[{}/{place}]", short_name(platform));
        // The padding is made by hand. A driver can give a suffix of any length, and `format!`
        // cannot pad to a very large width.
        let padding = " ".repeat(self.prefix_width.saturating_sub(tag.len()));
        self.human_or_raw(String::new(), tag + &padding)
    }

    /// The text that follows a cell's label: its error, or its value.
    fn value(&self, cell: &Cell) -> String {
        if let Some(error) = &cell.error {
            return error.clone();
        }
        let value = spelling::value(cell, self.writer.view.mode);
        // Human output has `(n/a)` for an empty value, except in a platform's rows, in rows without
        // a parameter, and in the lists of extensions.
        let stays_blank = cell.device.is_none()
            || cell.row.param.is_none()
            || cell.row.shows(EXTENSIONS)
            || cell.row.shows(EXTENSIONS_WITH_VERSION);
        let shown = if value.is_empty() && !stays_blank { "(n/a)" } else { &value };
        self.human_or_raw(format!("{shown}{}", cell.row.suffix), value.clone())
    }

    fn add_row(&mut self, prefix: &str, cell: &Cell) {
        let label =
            if self.writer.view.mode == Mode::Human { cell.row.label } else { cell.c_name() };
        self.lines.push(format!("{prefix}{}", labelled(2, label, &self.value(cell))));
    }

    /// Adds the line that names the platform, and then the platform's devices.
    fn add_platform_devices(&mut self, platform: &'a Platform) {
        let view = self.writer.view;
        let mut prefix = self.prefix(platform, "*");
        if view.props.is_empty() {
            let name = platform_name(platform);
            let heading = if view.list {
                format!("{}{}: {name}", self.human_or_raw("Platform #", ""), platform.index)
            } else {
                let label = self.human_or_raw("Platform Name", "CL_PLATFORM_NAME");
                format!("{prefix}{}", labelled(2, label, &name))
            };
            self.lines.push(heading);
        }
        self.add_devices(platform, &platform.devices, false, &mut prefix);
        match &platform.offline_devices {
            Some(Ok(devices)) => {
                self.add_blank_line();
                self.add_devices(platform, devices, true, &mut prefix);
            }
            Some(Err(failure)) => {
                self.add_blank_line();
                self.lines.push(error_text("create context", failure));
            }
            None => {}
        }
        self.add_blank_line();
    }

    /// Adds the count of `devices`, and then each device's lines. `offline` says that these are the
    /// GPU models that AMD's driver can compile for without the hardware.
    ///
    /// The count is printed with `prefix`, which is then updated for each device. So the count of
    /// offline devices gets the prefix of the last real device, as it does in clinfo.
    fn add_devices(
        &mut self,
        platform: &'a Platform,
        devices: &'a [Device],
        offline: bool,
        prefix: &mut String,
    ) {
        let view = self.writer.view;
        if view.is_detailed() {
            let label = if offline {
                let [human, raw] = table::OFFLINE_DEVICES_LABELS;
                self.human_or_raw(human, raw)
            } else {
                self.human_or_raw("Number of devices", "#DEVICES")
            };
            self.lines.push(format!("{prefix}{}", labelled(0, label, &devices.len().to_string())));
        }
        for device in self.writer.devices(devices) {
            let index = device.id.device;
            let is_last = devices.last().is_some_and(|last| last.id == device.id);
            // Offline devices are numbered 0, -1, -2 and so on.
            let place = if offline && index > 0 { format!("-{index}") } else { index.to_string() };
            *prefix = self.prefix(platform, &place);
            for cell in self.writer.device_cells(platform, device, offline) {
                if view.list {
                    let branch = self.list_branch(platform, index, offline, is_last);
                    self.lines.push(format!("{branch}: {}", self.value(&cell)));
                } else {
                    self.add_row(prefix, &cell);
                }
            }
            if !is_last {
                self.add_blank_line();
            }
        }
    }

    /// What `-l` prints before a device's name, such as `+-- Device #0`, or `0.0` in raw output.
    /// `is_last` says that the device is the last of the real devices, or of the offline devices.
    fn list_branch(
        &self,
        platform: &Platform,
        index: usize,
        offline: bool,
        is_last: bool,
    ) -> String {
        let ends_platform = is_last && (offline || platform.offline_devices.is_none());
        let corner = if ends_platform { '`' } else { '+' };
        self.human_or_raw(
            format!(" {corner}-- {}Device #{index}", if offline { "Offline " } else { "" }),
            format!("{}{}{index}", platform.index, if offline { '*' } else { '.' }),
        )
    }
}
