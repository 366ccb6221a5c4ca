//! Decides which of the table's rows a [`View`] has, and so which queries the view needs.
//!
//! The writer uses the rows. The probe uses the queries, through the [`Plan`] trait. It calls
//! [`Plan::wanted`] repeatedly for each platform and device, because whether a row applies can
//! depend on earlier answers. For example, NVIDIA's rows apply only if the device lists NVIDIA's
//! extension.

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::plan::Target;
use clprobe_model::plan::{Breadth, Plan};
use clprobe_model::report::{Answers, DeviceId, Report};

use super::row::{Form, Row};
use super::when::Object;
use super::{Mode, View, table};

impl View {
    /// The rows to print for each platform. With `-l` or `-d` there are none, unless `--prop` is
    /// given too.
    pub(super) fn platform_rows(&self) -> impl Iterator<Item = &'static Row> {
        let printed = self.is_detailed() || !self.props.is_empty();
        table::PLATFORM.iter().filter(move |row| printed && self.includes_row(row))
    }

    /// The rows to print for each device. `offline` asks for the rows of an offline device, which
    /// is a GPU model that AMD's driver can compile for though the machine does not have one.
    pub(super) fn device_rows(&self, offline: bool) -> impl Iterator<Item = &'static Row> {
        let rows = if self.list {
            // The first row is the device's name.
            &table::DEVICE[..1]
        } else if offline && self.breadth == Breadth::Advertised {
            table::OFFLINE_DEVICE
        } else {
            table::DEVICE
        };
        rows.iter().filter(|row| self.includes_row(row))
    }

    /// Whether the row belongs to the view's mode, and passes `--prop`.
    fn includes_row(&self, row: &Row) -> bool {
        row.appears_in(self.mode) && (self.props.is_empty() || self.matches_props(row.c_name()))
    }

    /// Whether to query and print the row for this platform or device. With `-a` or `-A`, every row
    /// is attempted, even if its condition does not hold.
    pub(super) fn attempts_row(&self, row: &Row, object: Object) -> bool {
        self.breadth != Breadth::Advertised || row.when.holds(object)
    }

    /// The devices whose output has the `Form::KernelMultiple` row. The caller must build a
    /// kernel on each of these devices to get the row's value.
    pub fn kernel_devices(&self, report: &Report) -> Vec<DeviceId> {
        let Some(row) =
            self.device_rows(false).find(|row| matches!(row.form, Form::KernelMultiple))
        else {
            return Vec::new();
        };
        let devices = report.devices_with_platform().filter(|(platform, device)| {
            self.shows_device(device.id)
                && self.attempts_row(
                    row,
                    Object { answers: &device.answers, platform: &platform.answers },
                )
        });
        devices.map(|(_, device)| device.id).collect()
    }

    /// The parameters to ask for next in order to print `rows`, given the object's answers so far.
    fn params_for_rows(&self, rows: Vec<&Row>, object: Object) -> Vec<&'static Param> {
        let mut params = Vec::new();
        for row in rows.into_iter().filter(|row| self.attempts_row(row, object)) {
            // The parameters that the row's condition depends on are asked first. The row's own
            // parameters follow in a later round, if the condition turns out to hold.
            let mut unanswered = row.when.required_params();
            unanswered.retain(|param| !object.answers.contains(param));
            if !unanswered.is_empty() {
                params.extend(unanswered);
                continue;
            }
            match row.form {
                // The device lacks this floating-point type, so the row needs no query.
                Form::Precision(_, extensions)
                    if self.mode == Mode::Human
                        && !has_any_extension(object.answers, extensions) => {}
                // The row can be printed without the domain, so `Row::params` does not list it.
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

/// Whether `answers` lists at least one of `extensions`. An empty list means that no extension is
/// needed, so the result is then true.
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
        // Nearly every condition depends on the version or the extensions, so those are asked
        // before the rows themselves.
        let mut params = match target {
            Target::Platform(_) => {
                if self.list && rows.is_empty() && !self.offline {
                    vec![PLATFORM_NAME.param]
                } else {
                    vec![PLATFORM_NAME.param, PLATFORM_VERSION.param, PLATFORM_EXTENSIONS.param]
                }
            }
            Target::Device(_) | Target::Offline(_) if self.list || rows.is_empty() => Vec::new(),
            Target::Offline(_) => vec![EXTENSIONS.param],
            Target::Device(_) => vec![VERSION.param, EXTENSIONS.param],
        };
        if params.iter().all(|param| answers.contains(param)) {
            params.extend(self.params_for_rows(rows, object));
            // Raw lines and the "NULL platform behavior" block refer to a platform by its ICD
            // suffix, which is a short name such as `NV`. So the suffix is needed even when its own
            // row is not printed.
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
