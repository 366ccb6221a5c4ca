//! One row applied to one object: whether it is printed, and the data behind it.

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

pub struct Cell<'a> {
    pub row: &'static Row,
    pub answers: &'a Answers,
    pub device: Option<&'a Device>,
    /// Printed in place of the value.
    pub error: Option<String>,
}

impl<'a> Cell<'a> {
    pub fn new(
        view: &View,
        row: &'static Row,
        object: Object<'a>,
        device: Option<&'a Device>,
    ) -> Option<Self> {
        if !view.tries(row, object) {
            return None;
        }
        let mut cell = Self { row, answers: object.answers, device, error: None };
        cell.error = match row.form {
            Form::KernelMultiple => cell.kernel_error()?,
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
        if is_refused && !row.when.holds(object) && view.breadth != Breadth::KeepErrors {
            return None;
        }
        Some(cell)
    }

    /// `None` if the report lacks the answer.
    fn query_error(&self) -> Option<Option<String>> {
        for param in self.row.params() {
            let answer = self.answers.answer(param)?;
            if let Err(failure) = &answer.result {
                // clinfo offers too little room for such an answer, and is refused.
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

    pub fn value(&self) -> &'a Value {
        self.row.param.and_then(|param| self.answers.value(param)).unwrap_or(&Value::Null)
    }

    /// False where the driver's bytes are only what happened to be in memory.
    pub fn is_defined(&self) -> bool {
        self.param().and_then(|param| param.valid_if).is_none_or(|flag| self.answers.is_true(flag))
    }

    /// The integer that the value came from.
    pub fn number(&self) -> u64 {
        match (self.value(), self.param().and_then(|param| param.ty.names())) {
            _ if !self.is_defined() => 0,
            (value, Some(names)) => value.bits(names),
            (Value::Version(version), _) => version.pack().into(),
            (Value::Number(number), _) => *number as u64,
            _ => self
                .device
                .and_then(|device| device.kernel.as_ref()?.work_group_multiple)
                .unwrap_or(0),
        }
    }

    /// A list's integers, with the zeros that the typed value drops.
    pub fn numbers(&self) -> Vec<u64> {
        let Some(answer) = self.answer() else { return Vec::new() };
        match (&answer.bytes, answer.param.ty.element(), answer.param.ty.names()) {
            (Some(bytes), Some(element), _) => {
                bytes.chunks(element.size()).filter_map(decode::integer).collect()
            }
            _ if self.value().items().is_empty()
                && matches!(answer.param.ty, Type::Properties(_)) =>
            {
                vec![0]
            }
            (_, _, Some(names)) => {
                self.value().items().iter().map(|item| item.bits(names)).collect()
            }
            _ => self.value().items().iter().filter_map(Value::as_number).collect(),
        }
    }

    /// The string as the driver gave it, or for a saved list, put back together.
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

fn describe_query(c_name: &str, param: &Param, scope: Scope, failure: &Failure) -> String {
    let is_string = param.ty.element().is_none();
    match failure.in_size_query {
        true if is_string || scope == Scope::Platform => format!("get {c_name} size"),
        true => format!("get number of {c_name}"),
        false => format!("get {c_name}"),
    }
}
