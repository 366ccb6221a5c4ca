//! Applies one row of the table to one platform or device.
//!
//! The result is a [`Cell`], or nothing if the row is not printed. A report holds decoded values,
//! while clinfo prints from the driver's numbers and strings. So a cell also has methods that
//! convert a value back to what the driver gave.

use std::borrow::Cow;

use clprobe_model::catalog::{Param, Scope, Type};
use clprobe_model::decode;
use clprobe_model::plan::Breadth;
use clprobe_model::report::{Answer, Answers, Device, Failure, Goal, Stage, Value};
use clprobe_model::text;

use super::phrases::error_text;
use crate::plan::has_any_extension;
use crate::row::{Form, Row};
use crate::when::Object;
use crate::{Mode, View};

/// One row, with the data to print in it.
pub struct Cell<'a> {
    pub row: &'static Row,
    /// All the answers of the platform or the device.
    pub answers: &'a Answers,
    /// `None` in a platform's row.
    pub device: Option<&'a Device>,
    /// The message to print in place of the value, if getting the value failed.
    pub error: Option<String>,
}

impl<'a> Cell<'a> {
    /// Returns `None` if the row is not printed. That happens when the row does not apply to the
    /// object, when the report lacks the answer, or when `-a` hides the row's error.
    pub fn new(
        view: &View,
        row: &'static Row,
        object: Object<'a>,
        device: Option<&'a Device>,
    ) -> Option<Self> {
        if !view.attempts_row(row, object) {
            return None;
        }
        let mut cell = Self { row, answers: object.answers, device, error: None };
        cell.error = match row.form {
            Form::KernelMultiple => cell.kernel_error()?,
            // The device lacks this floating-point type. The row says `(n/a)`, and needs no answer.
            Form::Precision(_, extensions)
                if view.mode == Mode::Human && !has_any_extension(object.answers, extensions) =>
            {
                None
            }
            _ => cell.query_error()?,
        };
        // AMD's driver refuses to give an empty list of peers, so clinfo gets an error for it.
        let has_no_peers = matches!(row.form, Form::Peers) && cell.value().items().is_empty();
        let is_refused = cell.error.is_some() || has_no_peers;
        // `-a` attempts rows whose condition does not hold, and drops the ones that fail. `-A`
        // prints those failures too.
        if is_refused && !row.when.holds(object) && view.breadth != Breadth::KeepErrors {
            return None;
        }
        Some(cell)
    }

    /// The error message for the first of the row's queries that failed.
    ///
    /// Returns `Some(None)` if all the queries succeeded. Returns `None` if the report lacks an
    /// answer, so that the row cannot be printed at all.
    fn query_error(&self) -> Option<Option<String>> {
        for param in self.row.params() {
            let answer = self.answers.answer(param)?;
            if let Err(failure) = &answer.result {
                // clinfo's buffer has exactly the size of the type. A driver whose answer is longer
                // refuses that buffer with `CL_INVALID_VALUE`, so that is the error to print.
                let is_too_long = match (answer.param.ty, &answer.bytes) {
                    (Type::One(one), Some(bytes)) => bytes.len() > one.size(),
                    _ => false,
                };
                let failure = if is_too_long {
                    &Failure::code(opencl_sys::CL_INVALID_VALUE)
                } else {
                    failure
                };
                let uses_row_name = Some(param) == self.row.param
                    || matches!(self.row.form, Form::VectorWidths(..));
                let name = if uses_row_name { self.c_name() } else { answer.param.c_name };
                return Some(Some(error_text(
                    &describe_query(name, answer.param, self.answers.scope(), failure),
                    failure,
                )));
            }
        }
        Some(None)
    }

    /// Like [`Self::query_error`], for the row whose value comes from building a kernel. Returns
    /// `None` if the report has no such attempt for the device.
    fn kernel_error(&self) -> Option<Option<String>> {
        let run = self.device?.kernel.as_ref().filter(|run| run.goal == Goal::Inspect)?;
        let doing = match run.failed_stage {
            Some(Stage::Program) => "create program",
            Some(Stage::Build) => "build program",
            Some(Stage::Kernel) => "create kernel",
            Some(Stage::Inspect) => "get kernel info",
            _ => "create context",
        };
        Some(run.failure.as_ref().map(|failure| error_text(doing, failure)))
    }

    pub fn c_name(&self) -> &'static str {
        self.row.c_name()
    }

    fn answer(&self) -> Option<&'a Answer> {
        self.answers.answer(self.row.param?)
    }

    pub fn param(&self) -> Option<&'static Param> {
        Some(self.answer()?.param)
    }

    /// The value of the row's main parameter, or `Value::Null` if there is none.
    pub fn value(&self) -> &'a Value {
        self.row.param.and_then(|param| self.answers.value(param)).unwrap_or(&Value::Null)
    }

    /// Whether the value means anything. Some parameters are valid only if another parameter is
    /// true. Otherwise the driver's bytes are whatever happened to be in memory.
    pub fn is_defined(&self) -> bool {
        self.param().and_then(|param| param.valid_if).is_none_or(|flag| self.answers.is_true(flag))
    }

    /// The value as the integer that the driver gave, or 0 if the value is not defined.
    pub fn number(&self) -> u64 {
        if !self.is_defined() {
            return 0;
        }
        match (self.value(), self.param().and_then(|param| param.ty.names())) {
            (value, Some(names)) => value.bits(names),
            (Value::Version(version), _) => version.pack().into(),
            (Value::Number(number), _) => *number as u64,
            // The kernel's row has no parameter, so its number comes from the kernel that was
            // built.
            _ => self
                .device
                .and_then(|device| device.kernel.as_ref()?.work_group_multiple)
                .unwrap_or(0),
        }
    }

    /// A list's items as the integers that the driver gave.
    ///
    /// Some lists use zeros as terminators. Decoding drops those zeros, but clinfo's output depends
    /// on them. So this uses the driver's bytes if it can. Only a live run has the bytes.
    pub fn numbers(&self) -> Vec<u64> {
        let Some(answer) = self.answer() else { return Vec::new() };
        if let (Some(bytes), Some(element)) = (&answer.bytes, answer.param.ty.element()) {
            return bytes.chunks(element.size()).filter_map(decode::integer).collect();
        }
        let items = self.value().items();
        if items.is_empty() && matches!(answer.param.ty, Type::Properties(_)) {
            // An empty list of this type consists of its terminator.
            return vec![0];
        }
        match answer.param.ty.names() {
            Some(names) => items.iter().map(|item| item.bits(names)).collect(),
            None => items.iter().filter_map(Value::as_number).collect(),
        }
    }

    /// The value as the string that the driver gave, or `None` if the value is no string.
    ///
    /// Some strings hold a list, such as the extensions. A saved report has only the list's items,
    /// so they are joined again, and the spacing may differ from the driver's.
    pub fn string(&self) -> Option<Cow<'a, str>> {
        let answer = self.answer()?;
        match (answer.param.ty, &answer.bytes) {
            (Type::Words(_), Some(bytes)) => Some(decode::c_string(bytes).into()),
            (Type::Words(separator), None) => {
                Some(text::join(self.value().items(), &separator.to_string()).into())
            }
            _ => match self.value() {
                Value::Text(text) => Some(text.into()),
                _ => None,
            },
        }
    }
}

/// clinfo's words for the call that failed. An answer of variable length takes two calls: one for
/// its size, and then one for its contents.
fn describe_query(c_name: &str, param: &Param, scope: Scope, failure: &Failure) -> String {
    let is_string = param.ty.element().is_none();
    if !failure.in_size_query {
        format!("get {c_name}")
    } else if is_string || scope == Scope::Platform {
        format!("get {c_name} size")
    } else {
        format!("get number of {c_name}")
    }
}
