//! Describes how one parameter has changed.

use std::collections::HashSet;

use clprobe_model::catalog::Param;
use clprobe_model::catalog::params::{EXTENSIONS_WITH_VERSION, PLATFORM_EXTENSIONS_WITH_VERSION};
use clprobe_model::report::{Answers, Report, Value, json_name};

use super::{Change, ChangeKind, Place};
use crate::sameness::{Basis, differ, is_set, spelling};

/// `sides` has the old answers and then the new ones, each with their report.
pub fn change(
    basis: &Basis,
    place: &Place,
    param: &'static Param,
    sides: [(&Report, &Answers); 2],
) -> Option<Change> {
    let results = sides.map(|(_, answers)| answers.answer(param).map(|answer| &answer.result));
    // Nearly all answers are equal as they stand, and that is much quicker to see.
    let is_equally_redacted = sides[0].0.redacted == sides[1].0.redacted;
    if (results[0] == results[1] && is_equally_redacted)
        || !differ(&sides.map(|(report, answers)| basis.canonical(report, answers, param)))
    {
        return None;
    }
    let [old, new] =
        sides.map(|(report, answers)| Some(basis.comparable(report, param, answers.value(param)?)));
    let [old_error, new_error] =
        results.map(|result| result?.as_ref().err().map(|failure| json_name(&failure.error)));
    let change = Change {
        key: Some(param.key.into()),
        param: Some(param),
        ..Change::new(ChangeKind::Changed, place.clone())
    };
    match (old, new) {
        (Some(old), Some(new)) if is_set(param) => {
            let added = only_in(param, &new, &old, sides[1].1, sides[0].1);
            let removed = only_in(param, &old, &new, sides[0].1, sides[1].1);
            let has_items = !added.is_empty() || !removed.is_empty();
            has_items.then_some(Change { added: Some(added), removed: Some(removed), ..change })
        }
        (old, new) => Some(Change { old, new, old_error, new_error, ..change }),
    }
}

/// The items of `list` that `other` lacks. `ours` and `theirs` are the answers that the two are from.
fn only_in(
    param: &Param,
    list: &Value,
    other: &Value,
    ours: &Answers,
    theirs: &Answers,
) -> Vec<Value> {
    let others: HashSet<String> = other.items().iter().map(spelling).collect();
    let mut items: Vec<&Value> =
        list.items().iter().filter(|item| !others.contains(&spelling(item))).collect();
    // An extension that came or went is already shown under the plain list of extensions.
    if [EXTENSIONS_WITH_VERSION.param, PLATFORM_EXTENSIONS_WITH_VERSION.param].contains(&param)
        && let (Some(ours), Some(theirs)) = (ours.extensions(), theirs.extensions())
    {
        let theirs: HashSet<&str> = theirs.names().collect();
        let shown: HashSet<&str> = ours.names().filter(|name| !theirs.contains(name)).collect();
        items.retain(|item| !item.name().is_some_and(|name| shown.contains(name)));
    }
    items.into_iter().cloned().collect()
}
