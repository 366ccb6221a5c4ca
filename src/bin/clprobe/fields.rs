//! `--fields`: bare values for a script, as text or as JSON.

use std::str::FromStr;

use clprobe_clinfo::labels::params_labelled;
use clprobe_model::report::{Entry, Report, Value};
use clprobe_model::select::key::Key;
use clprobe_model::text::{escape, join};
use indexmap::IndexMap;

/// One item of `--fields`.
#[derive(Clone)]
pub struct Field {
    typed: String,
    /// There are several only for a label of clinfo's such as "Max 2D image size".
    pub keys: Vec<Key>,
}

impl FromStr for Field {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let mut keys: Vec<_> = Key::named(typed).into_iter().collect();
        if keys.is_empty() {
            keys.extend(
                params_labelled(typed).into_iter().map(|(scope, it)| Key::Param(scope, it)),
            );
        }
        if keys.is_empty() {
            keys.push(Key::parse(typed)?);
        }
        Ok(Self { typed: typed.trim().into(), keys })
    }
}

impl Field {
    fn value(&self, entry: Entry) -> Option<Value> {
        let mut values: Vec<_> =
            self.keys.iter().filter_map(|it| it.lookup(entry).value()).collect();
        if values.len() > 1 { Some(Value::List(values)) } else { values.pop() }
    }
}

/// One line for each device, with tabs between the values.
pub fn lines(report: &Report, fields: &[Field]) -> String {
    let line = |entry| {
        let text = |field: &Field| field.value(entry).map(|it| it.to_string()).unwrap_or_default();
        join(fields.iter().map(|field| escape(&text(field)).into_owned()), "\t") + "\n"
    };
    report.entries().map(line).collect()
}

/// One object for each device, with each value under its key as that was typed.
pub fn objects<'a>(report: &Report, fields: &'a [Field]) -> Vec<IndexMap<&'a str, Option<Value>>> {
    let object = |entry| fields.iter().map(|field| (&*field.typed, field.value(entry))).collect();
    report.entries().map(object).collect()
}
