//! Selects the platforms, devices and rows that a view shows of a report. The text and the JSON
//! formats both use this selection.

use clprobe_model::report::{Device, Platform, Report};

use super::cell::Cell;
use crate::View;
use crate::row::Row;
use crate::when::Object;

/// A report, and the view of it that is being printed.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub report: &'a Report,
    pub view: &'a View,
}

impl<'a> Writer<'a> {
    /// The platforms to print. With `-d`, these are only the platforms that `-d` names.
    pub fn platforms(self) -> impl Iterator<Item = &'a Platform> {
        let chosen = &self.view.devices;
        self.report.platforms.iter().filter(move |platform| {
            chosen.is_empty() || chosen.iter().any(|id| id.platform == platform.index)
        })
    }

    /// Those of `devices` that `-d` lets through.
    pub fn devices(self, devices: &'a [Device]) -> impl Iterator<Item = &'a Device> {
        devices.iter().filter(move |device| self.view.shows_device(device.id))
    }

    pub fn platform_cells(self, platform: &'a Platform) -> impl Iterator<Item = Cell<'a>> {
        let object = Object { answers: &platform.answers, platform: &platform.answers };
        self.cells(self.view.platform_rows(), object, None)
    }

    /// The cells to print for a device. `offline` says that the device is one of the platform's
    /// `offline_devices`.
    pub fn device_cells(
        self,
        platform: &'a Platform,
        device: &'a Device,
        offline: bool,
    ) -> impl Iterator<Item = Cell<'a>> {
        let object = Object { answers: &device.answers, platform: &platform.answers };
        self.cells(self.view.device_rows(offline), object, Some(device))
    }

    /// A cell for each of `rows` that is printed for `object`. `device` is `None` if the object is
    /// a platform.
    pub fn cells(
        self,
        rows: impl Iterator<Item = &'static Row>,
        object: Object<'a>,
        device: Option<&'a Device>,
    ) -> impl Iterator<Item = Cell<'a>> {
        rows.filter_map(move |row| Cell::new(self.view, row, object, device))
    }
}
