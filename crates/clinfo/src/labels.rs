//! Finds the parameters that one of clinfo's labels stands for.

use clprobe_model::catalog::params::PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
use clprobe_model::catalog::{Param, Scope};
use clprobe_model::text::fold;

use crate::row::{Form, Row};
use crate::table;

/// The parameters whose values clinfo prints beside or under this label, which may be in any case.
pub fn params_labelled(label: &str) -> Vec<(Scope, &'static Param)> {
    let label = fold(label);
    let mut found = Vec::new();
    for (scope, rows) in [(Scope::Platform, table::PLATFORM), (Scope::Device, table::DEVICE)] {
        for (index, row) in rows.iter().enumerate() {
            if label.is_empty() || !has_label(row, &label) {
                continue;
            }
            let params = match row.form {
                Form::KernelMultiple => vec![PREFERRED_WORK_GROUP_SIZE_MULTIPLE.param],
                Form::Heading | Form::PartitionHeading => {
                    // The rows under a heading are indented, or else name the heading's subject.
                    let subject = row.label.split(['(', ')']).nth(1);
                    let is_below = |other: &&Row| {
                        other.label.is_empty()
                            || other.label.starts_with(' ')
                            || subject.is_some_and(|subject| other.label.contains(subject))
                    };
                    rows[index + 1..].iter().take_while(is_below).flat_map(Row::params).collect()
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

/// A checklist gives each of its flags a line, and so a label, of its own.
fn has_label(row: &Row, folded: &str) -> bool {
    let flags = match row.form {
        Form::Checklist(words) | Form::Precision(words, _) => words.members,
        _ => &[],
    };
    fold(row.label) == folded || flags.iter().any(|(_, word)| fold(word) == folded)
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
        let keys: Vec<_> = params_labelled("max 2D image size").iter().map(|it| it.1.key).collect();
        assert_eq!(keys, ["image2d_max_width", "image2d_max_height"]);
    }
}
