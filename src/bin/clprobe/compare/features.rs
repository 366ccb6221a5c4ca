//! Builds the rows of `compare` for individual extensions and OpenCL C features.
//!
//! An *extension* is an optional addition to OpenCL, and a *feature* is an optional part of OpenCL
//! C, the language of kernels. A device reports each kind as one long list of names. A row for each
//! name shows much more clearly which device lacks what.

use std::collections::{BTreeMap, BTreeSet};

use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Param, Query, Version, shape};
use clprobe_model::limits::COMPARED_FEATURES;
use clprobe_model::report::{Entry, Lookup, Value};

use super::Row;

type List = Query<OfDevice, shape::Set>;

/// Each section's title, the list of names, and the list that gives those names' versions.
const SECTIONS: [(&str, List, List); 2] = [
    ("Extensions", EXTENSIONS, EXTENSIONS_WITH_VERSION),
    ("OpenCL C features", OPENCL_C_FEATURES, OPENCL_C_FEATURES),
];

/// Whether `param` is one of the lists that [`rows`] splits into rows.
pub fn is_list(param: &Param) -> bool {
    SECTIONS.iter().any(|(_, names, versions)| [names.param, versions.param].contains(&param))
}

/// Returns a row for each name that some device lists, and a second row if the devices have
/// different versions of it.
///
/// Such a table has a cell for each name and each device, so it can be far larger than the reports.
/// Past a limit this returns `None`, and the caller shows each device's whole list in one cell.
pub fn rows<'a>(entries: &[Entry<'a>]) -> Option<Vec<Row<'a>>> {
    let mut rows = Vec::new();
    for (title, query, versioned) in SECTIONS {
        let lists: Vec<Lookup<BTreeSet<&str>>> = entries
            .iter()
            .map(|entry| {
                entry
                    .device
                    .lookup(query)
                    .and_then(|list| Some(list.names().map(str::trim).collect()))
            })
            .collect();
        let versions: Vec<BTreeMap<String, Version>> = entries
            .iter()
            .map(|entry| entry.device.get(versioned).unwrap_or_default().with_versions())
            .map(|items| items.map(|item| (item.name.trim().to_owned(), item.version)).collect())
            .collect();
        let mut names = BTreeSet::<&str>::new();
        for list in &lists {
            if let Lookup::Value(list) = list {
                names.extend(list);
            }
        }
        if names.len().saturating_mul(entries.len()) > COMPARED_FEATURES {
            return None;
        }
        for name in names {
            let cells = lists.iter().map(|list| match list {
                Lookup::Value(list) => Lookup::Value(Value::Bool(list.contains(name))),
                // A device older than OpenCL 3.0 has no list of features, and may have the feature
                // all the same. So the cell must not say "no".
                Lookup::NotApplicable => Lookup::NotApplicable,
                Lookup::Failed(_) | Lookup::NotRecorded => Lookup::NotRecorded,
            });
            rows.push(Row::derived(title, name.into(), name.into(), cells.collect()));

            let device_versions = versions.iter().map(|versions| versions.get(name));
            if device_versions.clone().flatten().collect::<BTreeSet<_>>().len() > 1 {
                let cells = device_versions.map(|version| match version {
                    Some(&version) => Lookup::Value(Value::Version(version)),
                    None => Lookup::NotApplicable,
                });
                let (key, label) = (format!("{name}.version"), format!("{name} version"));
                rows.push(Row::derived(title, key, label, cells.collect()));
            }
        }
    }
    Some(rows)
}
