//! Implements `--fields`, which prints bare values for a script, as text or as JSON.
//!
//! Each field names a [`Key`]: a parameter, a derived value such as `kind`, or a fact about the
//! host. A field may also be a label from the output of the `clinfo` tool.

use std::str::FromStr;

use clprobe_clinfo::labels::params_labelled;
use clprobe_model::report::{Entry, Report, Value};
use clprobe_model::select::key::Key;
use clprobe_model::text::{escape, join};
use indexmap::IndexMap;

/// One item of `--fields`.
#[derive(Clone)]
pub struct Field {
    /// The field as the user typed it, which becomes its key in the JSON.
    typed: String,
    /// The keys that the field stands for. There are several only for a clinfo label that covers
    /// several parameters, such as "Max 2D image size".
    pub keys: Vec<Key>,
}

impl FromStr for Field {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let mut keys: Vec<_> = Key::named(typed).into_iter().collect();
        if keys.is_empty() {
            keys.extend(
                params_labelled(typed).into_iter().map(|(scope, param)| Key::Param(scope, param)),
            );
        }
        // Nothing matched, so let `Key::parse` produce the error message.
        if keys.is_empty() {
            keys.push(Key::parse(typed)?);
        }
        Ok(Self { typed: typed.trim().into(), keys })
    }
}

impl Field {
    /// The field's value for one device, or a list if several of its keys have a value.
    fn value(&self, entry: Entry) -> Option<Value> {
        let mut values: Vec<_> =
            self.keys.iter().filter_map(|key| key.lookup(entry).value()).collect();
        if values.len() > 1 { Some(Value::List(values)) } else { values.pop() }
    }
}

/// One line for each device, with tabs between the values.
pub fn lines(report: &Report, fields: &[Field]) -> String {
    let line = |entry| {
        let text =
            |field: &Field| field.value(entry).map(|value| value.to_string()).unwrap_or_default();
        join(fields.iter().map(|field| escape(&text(field)).into_owned()), "\t") + "\n"
    };
    report.entries().map(line).collect()
}

/// One JSON object for each device, with each value under the name that the user typed.
pub fn objects<'a>(report: &Report, fields: &'a [Field]) -> Vec<IndexMap<&'a str, Option<Value>>> {
    let object = |entry| fields.iter().map(|field| (&*field.typed, field.value(entry))).collect();
    report.entries().map(object).collect()
}
