//! The rows of `compare` for single extensions and OpenCL C features.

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

pub fn is_list(param: &Param) -> bool {
    SECTIONS.iter().any(|(_, names, versions)| [names.param, versions.param].contains(&param))
}

/// A row for each name that some device lists, and another if its version differs.
///
/// Such a table has a cell for each name and each device, so it can be far larger than the reports.
/// Past a limit this gives `None`, and the caller shows each device's whole list in one cell.
pub fn rows<'a>(entries: &[Entry<'a>]) -> Option<Vec<Row<'a>>> {
    let mut rows = Vec::new();
    for (title, query, versioned) in SECTIONS {
        let lists: Vec<Lookup<BTreeSet<&str>>> = entries
            .iter()
            .map(|it| {
                it.device.lookup(query).and_then(|list| Some(list.names().map(str::trim).collect()))
            })
            .collect();
        let versions: Vec<BTreeMap<String, Version>> = entries
            .iter()
            .map(|entry| entry.device.get(versioned).unwrap_or_default().with_versions())
            .map(|items| items.map(|it| (it.name.trim().to_owned(), it.version)).collect())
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
            let has_it = lists.iter().map(|list| match list {
                Lookup::Value(list) => Lookup::Value(Value::Bool(list.contains(name))),
                // An older device may well have what OpenCL 3.0 calls a feature.
                Lookup::NotApplicable => Lookup::NotApplicable,
                Lookup::Failed(_) | Lookup::NotRecorded => Lookup::NotRecorded,
            });
            rows.push(Row::derived(title, name.into(), name.into(), has_it.collect()));

            let its_versions = versions.iter().map(|versions| versions.get(name));
            if its_versions.clone().flatten().collect::<BTreeSet<_>>().len() > 1 {
                let cells = its_versions.map(|version| match version {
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
