//! Describes how one parameter of a platform or a device changed between two reports.
//!
//! The `sameness` module decides whether the two answers differ. This module builds the [`Change`],
//! which lists only the added and removed items if the value is a set.

use std::collections::HashSet;

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::{EXTENSIONS_WITH_VERSION, PLATFORM_EXTENSIONS_WITH_VERSION};
use clprobe_model::report::{Answers, Report, Value, json_name};

use super::{Change, ChangeKind, Place};
use crate::sameness::{Normaliser, differ, is_unordered_list, item_text};

/// Returns the change in `param`, or `None` if there is none to show. `sides` has the old answers
/// and then the new ones, each with their report.
pub fn change(
    normaliser: &Normaliser,
    place: &Place,
    param: &'static Param,
    sides: [(&Report, &Answers); 2],
) -> Option<Change> {
    let results = sides.map(|(_, answers)| answers.answer(param).map(|answer| &answer.result));
    // Nearly all answers are equal as they stand, which is much quicker to test than their
    // canonical forms.
    let is_equally_redacted = sides[0].0.redacted == sides[1].0.redacted;
    if (results[0] == results[1] && is_equally_redacted)
        || !differ(&sides.map(|(report, answers)| normaliser.canonical(report, answers, param)))
    {
        return None;
    }
    let [old, new] = sides
        .map(|(report, answers)| Some(normaliser.comparable(report, param, answers.value(param)?)));
    let [old_error, new_error] =
        results.map(|result| result?.as_ref().err().map(|failure| json_name(&failure.error)));
    let change = Change {
        key: Some(param.key.into()),
        param: Some(param),
        ..Change::new(ChangeKind::Changed, place.clone())
    };
    match (old, new) {
        (Some(old), Some(new)) if is_unordered_list(param) => {
            let added = only_in(param, &new, &old, sides[1].1, sides[0].1);
            let removed = only_in(param, &old, &new, sides[0].1, sides[1].1);
            let has_items = !added.is_empty() || !removed.is_empty();
            has_items.then_some(Change { added: Some(added), removed: Some(removed), ..change })
        }
        (old, new) => Some(Change { old, new, old_error, new_error, ..change }),
    }
}

/// Returns the items of `list` that `other` lacks. `list_answers` and `other_answers` are the
/// answers that the two lists come from.
fn only_in(
    param: &Param,
    list: &Value,
    other: &Value,
    list_answers: &Answers,
    other_answers: &Answers,
) -> Vec<Value> {
    let others: HashSet<String> = other.items().iter().map(item_text).collect();
    let mut items: Vec<&Value> =
        list.items().iter().filter(|item| !others.contains(&item_text(item))).collect();
    // An extension that was added or removed is already shown under the plain list of extensions.
    // It is not repeated under the list with versions.
    if [EXTENSIONS_WITH_VERSION.param, PLATFORM_EXTENSIONS_WITH_VERSION.param].contains(&param)
        && let Some(extensions) = list_answers.extensions()
        && let Some(other_extensions) = other_answers.extensions()
    {
        let other_names: HashSet<&str> = other_extensions.names().collect();
        let shown: HashSet<&str> =
            extensions.names().filter(|name| !other_names.contains(name)).collect();
        items.retain(|item| !item.name().is_some_and(|name| shown.contains(name)));
    }
    items.into_iter().cloned().collect()
}
