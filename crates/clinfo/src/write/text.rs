//! The layout of clinfo's human, raw and list output.

use clprobe_model::catalog::params::{EXTENSIONS, EXTENSIONS_WITH_VERSION};
use clprobe_model::report::{Device, Platform};

use super::cell::Cell;
use super::phrases::{error_text, labelled, platform_name, short_name};
use super::writer::Writer;
use super::{closing, spelling};
use crate::Mode;

pub fn document(writer: &Writer) -> String {
    let view = writer.view;
    let mut page = Page { writer: *writer, lines: Vec::new(), prefix_width: prefix_width(writer) };
    if view.is_detailed() {
        let count = writer.platforms().filter(|platform| !platform.is_null).count();
        page.lines.push(labelled(
            0,
            page.either("Number of platforms", "#PLATFORMS"),
            &count.to_string(),
        ));
    }
    for platform in writer.platforms() {
        writer.platform_cells(platform).for_each(|cell| page.row("", &cell));
        page.gap();
    }
    writer.platforms().for_each(|platform| page.devices_of(platform));
    page.lines.extend(closing::null_behaviour(writer));
    page.lines.extend(closing::loader(writer));
    page.lines.into_iter().map(|line| line + "\n").collect()
}

/// Raw lines start with `[NAME/N]`, padded to the longest and two more.
fn prefix_width(writer: &Writer) -> usize {
    let longest = writer.platforms().map(|platform| short_name(platform).len()).max().unwrap_or(0);
    let last = writer
        .platforms()
        .filter_map(|platform| platform.devices.last())
        .map(|device| device.id.device + 1)
        .max();
    longest + last.unwrap_or(0).to_string().len() + "[/]  ".len()
}

struct Page<'a> {
    writer: Writer<'a>,
    lines: Vec<String>,
    prefix_width: usize,
}

impl<'a> Page<'a> {
    fn either<T>(&self, human: T, raw: T) -> T {
        if self.writer.view.mode == Mode::Human { human } else { raw }
    }

    fn gap(&mut self) {
        if self.writer.view.is_detailed() {
            self.lines.push(String::new());
        }
    }

    fn prefix(&self, platform: &Platform, place: &str) -> String {
        let tag = format!("[{}/{place}]", short_name(platform));
        // A driver's suffix can be wider than `format!` is able to pad.
        let padding = " ".repeat(self.prefix_width.saturating_sub(tag.len()));
        self.either(String::new(), tag + &padding)
    }

    fn value(&self, cell: &Cell) -> String {
        if let Some(error) = &cell.error {
            return error.clone();
        }
        let value = spelling::value(cell, self.writer.view.mode);
        let stays_blank = cell.device.is_none()
            || cell.row.param.is_none()
            || cell.row.shows(EXTENSIONS)
            || cell.row.shows(EXTENSIONS_WITH_VERSION);
        let shown = if value.is_empty() && !stays_blank { "(n/a)" } else { &value };
        self.either(format!("{shown}{}", cell.row.suffix), value.clone())
    }

    fn row(&mut self, prefix: &str, cell: &Cell) {
        let label =
            if self.writer.view.mode == Mode::Human { cell.row.label } else { cell.c_name() };
        self.lines.push(format!("{prefix}{}", labelled(2, label, &self.value(cell))));
    }

    fn devices_of(&mut self, platform: &'a Platform) {
        let view = self.writer.view;
        let (name, mut prefix) = (platform_name(platform), self.prefix(platform, "*"));
        match view.list {
            _ if !view.props.is_empty() => {}
            true => self.lines.push(format!(
                "{}{}: {name}",
                self.either("Platform #", ""),
                platform.index
            )),
            false => self.lines.push(format!(
                "{prefix}{}",
                labelled(2, self.either("Platform Name", "CL_PLATFORM_NAME"), &name)
            )),
        }
        self.device_list(platform, &platform.devices, false, &mut prefix);
        match &platform.offline_devices {
            Some(Ok(devices)) => {
                self.gap();
                self.device_list(platform, devices, true, &mut prefix);
            }
            Some(Err(failure)) => {
                self.gap();
                self.lines.push(error_text("create context", failure));
            }
            None => {}
        }
        self.gap();
    }

    /// `prefix` is left as the last line's, which is what the next count gets.
    fn device_list(
        &mut self,
        platform: &'a Platform,
        devices: &'a [Device],
        offline: bool,
        prefix: &mut String,
    ) {
        let view = self.writer.view;
        if view.is_detailed() {
            let label = match offline {
                true => self.either("Number of offine devices (AMD)", "#OFFDEVICES"),
                false => self.either("Number of devices", "#DEVICES"),
            };
            self.lines.push(format!("{prefix}{}", labelled(0, label, &devices.len().to_string())));
        }
        for device in self.writer.devices(devices) {
            let (index, is_last) =
                (device.id.device, devices.last().is_some_and(|last| last.id == device.id));
            *prefix = self.prefix(
                platform,
                &if offline && index > 0 { format!("-{index}") } else { index.to_string() },
            );
            for cell in self.writer.device_cells(platform, device, offline) {
                if !view.list {
                    self.row(prefix, &cell);
                    continue;
                }
                let corner = if is_last && (offline || platform.offline_devices.is_none()) {
                    '`'
                } else {
                    '+'
                };
                let branch = self.either(
                    format!(" {corner}-- {}Device #{index}", if offline { "Offline " } else { "" }),
                    format!("{}{}{index}", platform.index, if offline { '*' } else { '.' }),
                );
                self.lines.push(format!("{branch}: {}", self.value(&cell)));
            }
            if !is_last {
                self.gap();
            }
        }
    }
}
