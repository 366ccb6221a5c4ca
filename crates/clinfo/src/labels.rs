//! Finds the parameters that one of clinfo's labels stands for.
//!
//! With this, someone who knows clinfo can name a parameter on clprobe's command line by a label
//! such as "Max compute units".

use clprobe_model::catalog::params::PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::text::normalise_name;

use crate::row::{Form, Row};
use crate::table;

/// The parameters whose values clinfo prints beside or under this label, each with whether it
/// belongs to a platform or a device. The label may be in any case, and may have `-` or `_` for a
/// space.
pub fn params_labelled(label: &str) -> Vec<(Scope, &'static Param)> {
    let label = normalise_name(label);
    let mut found = Vec::new();
    for (scope, rows) in [(Scope::Platform, table::PLATFORM), (Scope::Device, table::DEVICE)] {
        for (index, row) in rows.iter().enumerate() {
            if label.is_empty() || !has_label(row, &label) {
                continue;
            }
            let params = match row.form {
                Form::KernelMultiple => vec![PREFERRED_WORK_GROUP_SIZE_MULTIPLE.param],
                Form::Heading | Form::PartitionHeading => {
                    params_under_heading(row, &rows[index + 1..])
                }
                Form::Joined(params, _) => params.to_vec(),
                _ => row.params(),
            };
            for param in params {
                if !found.contains(&(scope, param)) {
                    found.push((scope, param));
                }
            }
        }
    }
    found
}

/// The parameters of the rows that belong to `heading`. `following` is the rest of the table.
///
/// A row belongs to the heading if its label is indented, or empty (a row for raw output only). The
/// rows under "Unified Shared Memory (USM)" are not indented, but they all repeat the word in the
/// heading's brackets.
fn params_under_heading(heading: &Row, following: &[Row]) -> Vec<&'static Param> {
    let subject = heading.label.split(['(', ')']).nth(1);
    let is_under_heading = |row: &&Row| {
        row.label.is_empty()
            || row.label.starts_with(' ')
            || subject.is_some_and(|subject| row.label.contains(subject))
    };
    following.iter().take_while(is_under_heading).flat_map(Row::params).collect()
}

/// Whether the row prints the label `folded`, which has been through [`normalise_name`]. A
/// checklist prints a line for each of its flags, so the flags' words count as labels too.
fn has_label(row: &Row, folded: &str) -> bool {
    let flags = match row.form {
        Form::Checklist(words) | Form::Precision(words, _) => words.members,
        _ => &[],
    };
    normalise_name(row.label) == folded
        || flags.iter().any(|(_, word)| normalise_name(word) == folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_label_of_a_platform_or_a_device_has_a_parameter() {
        for row in table::PLATFORM.iter().chain(table::DEVICE).filter(|row| !row.label.is_empty()) {
            assert!(!params_labelled(row.label).is_empty(), "{}", row.label);
        }
    }

    #[test]
    fn a_line_with_two_values_has_both_parameters_in_its_order() {
        let keys: Vec<_> =
            params_labelled("max 2D image size").iter().map(|(_, param)| param.key).collect();
        assert_eq!(keys, ["image2d_max_width", "image2d_max_height"]);
    }
}
