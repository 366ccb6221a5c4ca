//! Which rows a view has, and so which queries it needs.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::plan::Target;
use clprobe_model::plan::{Breadth, Plan};
use clprobe_model::report::{Answers, DeviceId, Report};

use super::row::{Form, Row};
use super::when::Object;
use super::{Mode, View, table};

impl View {
    pub(super) fn platform_rows(&self) -> impl Iterator<Item = &'static Row> {
        let printed = self.is_detailed() || !self.props.is_empty();
        table::PLATFORM.iter().filter(move |row| printed && self.has(row))
    }

    pub(super) fn device_rows(&self, offline: bool) -> impl Iterator<Item = &'static Row> {
        let rows = match offline {
            _ if self.list => &table::DEVICE[..1],
            true if self.breadth == Breadth::Advertised => table::OFFLINE_DEVICE,
            _ => table::DEVICE,
        };
        rows.iter().filter(|row| self.has(row))
    }

    fn has(&self, row: &Row) -> bool {
        row.is_in(self.mode) && (self.props.is_empty() || self.matches(row.c_name()))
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
                && self.tries(row, Object { answers: &device.answers, platform: &platform.answers })
        });
        devices.map(|(_, device)| device.id).collect()
    }

    fn params_for(&self, rows: Vec<&Row>, object: Object) -> Vec<&'static Param> {
        let mut params = Vec::new();
        for row in rows.into_iter().filter(|row| self.tries(row, object)) {
            let mut unknown = row.when.needs();
            unknown.retain(|param| !object.answers.contains(param));
            match row.form {
                _ if !unknown.is_empty() => params.extend(unknown),
                Form::Precision(_, extensions)
                    if self.mode == Mode::Human
                        && !has_any_extension(object.answers, extensions) => {}
                Form::NvidiaPciAddress => {
                    params.extend(row.params());
                    params.push(PCI_DOMAIN_ID_NV.param);
                }
                _ => {
                    params.extend(row.params());
                    params.extend(row.param.and_then(|param| param.valid_if));
                }
            }
        }
        params
    }
}

/// An empty list means that no extension is needed.
pub fn has_any_extension(answers: &Answers, extensions: &[&str]) -> bool {
    extensions.is_empty() || extensions.iter().any(|name| answers.has_extension(name))
}

impl Plan for View {
    fn wanted(&self, target: Target, answers: &Answers, platform: &Answers) -> Vec<&'static Param> {
        let object = Object { answers, platform };
        let rows: Vec<_> = match target {
            Target::Platform(_) => self.platform_rows().collect(),
            Target::Device(_) => self.device_rows(false).collect(),
            Target::Offline(_) => self.device_rows(true).collect(),
        };
        // What the rows' conditions depend on is asked before the rows themselves.
        let mut params = match target {
            Target::Platform(_) if self.list && rows.is_empty() && !self.offline => {
                vec![PLATFORM_NAME.param]
            }
            Target::Platform(_) => {
                vec![PLATFORM_NAME.param, PLATFORM_VERSION.param, PLATFORM_EXTENSIONS.param]
            }
            _ if self.list || rows.is_empty() => Vec::new(),
            Target::Offline(_) => vec![EXTENSIONS.param],
            Target::Device(_) => vec![VERSION.param, EXTENSIONS.param],
        };
        if params.iter().all(|param| answers.contains(param)) {
            params.extend(self.params_for(rows, object));
            // Raw lines and the NULL platform's block name a platform by its suffix.
            if target.scope() == Scope::Platform
                && !self.list
                && (self.breadth != Breadth::Advertised || table::HAS_SUFFIX.holds(object))
            {
                params.push(PLATFORM_ICD_SUFFIX_KHR.param);
            }
        }
        params
    }
}
