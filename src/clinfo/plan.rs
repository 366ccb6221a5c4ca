//! Which rows a view has, and so which queries it needs.

use super::row::{Form, Row};
use super::when::Object;
use super::{Mode, View, table};
use crate::catalog::{Param, Scope};
use crate::collect::plan::{Breadth, Plan};
use crate::report::{Answers, DeviceId, Report};
use crate::worker::protocol::Target;

impl View {
    pub(super) fn platform_rows(&self) -> impl Iterator<Item = &'static Row> {
        let printed = self.is_detailed() || !self.props.is_empty();
        table::PLATFORM.iter().filter(move |row| printed && self.has(row, Scope::Platform))
    }

    pub(super) fn device_rows(&self, offline: bool) -> impl Iterator<Item = &'static Row> {
        let rows = match offline {
            _ if self.list => &table::DEVICE[..1],
            true if self.breadth == Breadth::Advertised => table::OFFLINE_DEVICE,
            _ => table::DEVICE,
        };
        rows.iter().filter(|row| self.has(row, Scope::Device))
    }

    fn has(&self, row: &Row, scope: Scope) -> bool {
        row.is_in(self.mode) && (self.props.is_empty() || self.matches(row.c_name(scope)))
    }

    pub(super) fn tries(&self, row: &Row, object: Object) -> bool {
        self.breadth != Breadth::Advertised || row.when.holds(object)
    }

    /// The devices for which the kernel's line will be printed.
    pub fn kernel_devices(&self, report: &Report) -> Vec<DeviceId> {
        let Some(row) =
            self.device_rows(false).find(|row| matches!(row.form, Form::KernelMultiple))
        else {
            return Vec::new();
        };
        let devices = report.devices_with_platform().filter(|(platform, device)| {
            self.shows_device(device.id)
                && self.tries(row, Object { own: &device.answers, platform: &platform.answers })
        });
        devices.map(|(_, device)| device.id).collect()
    }

    fn keys_for(&self, rows: Vec<&Row>, object: Object) -> Vec<&'static str> {
        let mut keys = Vec::new();
        for row in rows.into_iter().filter(|row| self.tries(row, object)) {
            let unknown: Vec<_> =
                row.when.needs().into_iter().filter(|key| object.own.get(key).is_none()).collect();
            match row.form {
                _ if !unknown.is_empty() => keys.extend(unknown),
                Form::Precision(_, extensions)
                    if self.mode == Mode::Human && !offers(object.own, extensions) => {}
                Form::NvidiaPciAddress => {
                    keys.extend([&row.keys()[..], &["pci_domain_id_nv"]].concat())
                }
                _ => keys.extend(
                    row.keys()
                        .into_iter()
                        .chain(row.param(object.own.scope()).and_then(|param| param.valid_if)),
                ),
            }
        }
        keys
    }
}

/// Whether a type that depends on one of these extensions, if on any, is there.
pub fn offers(answers: &Answers, extensions: &[&str]) -> bool {
    extensions.is_empty() || extensions.iter().any(|name| answers.has("extensions", name))
}

impl Plan for View {
    fn wanted(&self, target: Target, own: &Answers, platform: &Answers) -> Vec<&'static Param> {
        let object = Object { own, platform };
        let rows: Vec<_> = match target {
            Target::Platform(_) => self.platform_rows().collect(),
            Target::Device(_) => self.device_rows(false).collect(),
            Target::Offline(_) => self.device_rows(true).collect(),
        };
        let basics: &[&str] = match target {
            Target::Platform(_) if self.list && rows.is_empty() && !self.offline => &["name"],
            Target::Platform(_) => &["name", "version", "extensions"],
            _ if self.list || rows.is_empty() => &[],
            Target::Offline(_) => &["extensions"],
            Target::Device(_) => &["version", "extensions"],
        };
        let mut keys = basics.to_vec();
        if basics.iter().all(|key| own.get(key).is_some()) {
            keys.extend(self.keys_for(rows, object));
            // Raw lines and the NULL platform's block name a platform by its suffix.
            if target.scope() == Scope::Platform
                && !self.list
                && (self.breadth != Breadth::Advertised || table::HAS_SUFFIX.holds(object))
            {
                keys.push("icd_suffix_khr");
            }
        }
        let unasked = keys.into_iter().filter(|key| own.get(key).is_none());
        unasked.filter_map(|key| target.scope().by_key(key)).collect()
    }
}
