//! The parameters of one platform or device, in tables by subject.

use clprobe_model::ability::{self, Ability};
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Param, Query, Subject, Version, shape};
use clprobe_model::report::{Answer, Answers, Lookup, Value};

use super::page::{BAD, DIM, PLAIN, Page};
use super::value;

/// From this width on, subjects stand in two columns.
const TWO_COLUMNS: usize = 150;
/// A list that would wrap to more lines than this beside its label goes under it, in columns.
const MOST_WRAPPED_LINES: usize = 3;

type Width = Query<OfDevice, shape::Number>;

/// Each scalar type, with its preferred and its native vector width.
const VECTOR_WIDTHS: [(&str, Width, Width); 7] = [
    ("char", PREFERRED_VECTOR_WIDTH_CHAR, NATIVE_VECTOR_WIDTH_CHAR),
    ("short", PREFERRED_VECTOR_WIDTH_SHORT, NATIVE_VECTOR_WIDTH_SHORT),
    ("int", PREFERRED_VECTOR_WIDTH_INT, NATIVE_VECTOR_WIDTH_INT),
    ("long", PREFERRED_VECTOR_WIDTH_LONG, NATIVE_VECTOR_WIDTH_LONG),
    ("half", PREFERRED_VECTOR_WIDTH_HALF, NATIVE_VECTOR_WIDTH_HALF),
    ("float", PREFERRED_VECTOR_WIDTH_FLOAT, NATIVE_VECTOR_WIDTH_FLOAT),
    ("double", PREFERRED_VECTOR_WIDTH_DOUBLE, NATIVE_VECTOR_WIDTH_DOUBLE),
];

/// On a terminal, the first of each pair is left out where the second says the same and more.
const SUBSUMED: [(&Param, &Param); 6] = [
    (EXTENSIONS.param, EXTENSIONS_WITH_VERSION.param),
    (IL_VERSION.param, ILS_WITH_VERSION.param),
    (BUILT_IN_KERNELS.param, BUILT_IN_KERNELS_WITH_VERSION.param),
    (NUMERIC_VERSION.param, VERSION.param),
    (PLATFORM_EXTENSIONS.param, PLATFORM_EXTENSIONS_WITH_VERSION.param),
    (PLATFORM_NUMERIC_VERSION.param, PLATFORM_VERSION.param),
];

/// What all the tables of one page have in common.
#[derive(Clone, Copy)]
pub struct Layout {
    pub label_width: usize,
    /// On a terminal, a feature that is absent is one row, unless `-a` asks for every line.
    pub is_condensed: bool,
    /// Whether a ability that a device lacks gets a row. Under `--prop` nobody asked for it.
    pub shows_what_is_lacking: bool,
}

pub fn subjects(page: &mut Page, answers: &Answers, layout: Layout) {
    let all = answers.scope().subjects();
    let half = page.width().filter(|&width| width >= TWO_COLUMNS).map(|width| width / 2 - 1);
    // The last two, the compiler's lists and the extensions, want the whole width.
    let (narrow, wide) = all.split_at(if half.is_some() { all.len().saturating_sub(2) } else { 0 });
    let tables = narrow.iter().map(|subject| {
        let mut table = page.column(half);
        self::subject(&mut table, subject, answers, layout);
        table
    });
    let tables: Vec<Page> = tables.filter(|table| table.height() > 0).collect();
    if !tables.is_empty() {
        let total: usize = tables.iter().map(|table| table.height() + 1).sum();
        let (mut left, mut right) = (page.column(half), page.column(half));
        for table in &tables {
            let fits_left = right.height() == 0 && 2 * left.height() + table.height() <= total;
            let column = if fits_left { &mut left } else { &mut right };
            column.gap();
            column.append(table);
        }
        page.gap();
        page.append_pair(&left, &right);
    }
    wide.iter().for_each(|wide_subject| subject(page, wide_subject, answers, layout));
}

/// One line of a subject's table.
enum Row<'a> {
    Answer(&'a Answer),
    /// People look for these, and would take a missing row for an oversight.
    Lacking(&'static str),
}

fn subject(page: &mut Page, subject: &Subject, answers: &Answers, layout: Layout) {
    let on_terminal = page.width().is_some();
    let mut rows = Vec::new();
    for param in subject.params {
        match (lacking(param, answers), answers.answer(param)) {
            (Some(ability), answer) if layout.shows_what_is_lacking || answer.is_some() => {
                rows.push(Row::Lacking(ability.label));
            }
            (_, None) => {}
            (_, Some(answer)) if on_terminal && is_subsumed(answer, answers) => {}
            (_, Some(answer)) => {
                match layout.is_condensed.then(|| absent_ability(answer, answers)).flatten() {
                    Some(absent) if absent.claim.param == *param => {
                        rows.push(Row::Lacking(absent.label))
                    }
                    Some(_) => {}
                    None => rows.push(Row::Answer(answer)),
                }
            }
        }
    }
    match answers.scope().subjects() {
        _ if rows.is_empty() => return,
        [_only] => page.gap(),
        _ => page.title(subject.title),
    }
    if on_terminal && subject.title == "Vectors" && vector_widths(page, answers).is_some() {
        return;
    }
    let is_alone = subject.title == "Extensions" && rows.len() == 1;
    for row in rows {
        match row {
            Row::Answer(answer) => answer_row(page, answer, layout.label_width, is_alone),
            Row::Lacking(label) => {
                let label_width = layout.label_width.max(label.len() + 2);
                page.parameter(label, label_width, (DIM, "no"));
            }
        }
    }
}

/// The ability that `param` would describe, if the device lacks it and `param` says nothing.
fn lacking(param: &Param, answers: &Answers) -> Option<&'static ability::Row> {
    let ability = Ability::MAIN.into_iter().find(|it| it.row().claim.param == param)?;
    let says_nothing = match answers.lookup(param) {
        Lookup::Value(value) => value.items().is_empty(),
        Lookup::NotApplicable | Lookup::NotRecorded => true,
        Lookup::Failed(_) => false,
    };
    if says_nothing && ability.is_in(answers) == Some(false) { Some(ability.row()) } else { None }
}

/// The ability that this answer is about, if the device lacks it and the answer says no more.
fn absent_ability(answer: &Answer, answers: &Answers) -> Option<&'static ability::Row> {
    let (param, _) = (answer.param, answer.result.as_ref().ok().filter(|it| it.is_nothing())?);
    let is_about = |row: &&ability::Row| {
        row.claim.param == param || row.related.iter().any(|it| param.key.contains(it))
    };
    let rows = Ability::ALL.iter().map(|ability| ability.row());
    rows.filter(|row| !row.related.is_empty())
        .filter(is_about)
        .find(|row| answers.value(row.claim.param).is_some_and(Value::is_nothing))
}

fn is_subsumed(answer: &Answer, answers: &Answers) -> bool {
    let fuller = SUBSUMED
        .iter()
        .find(|(plain, _)| *plain == answer.param)
        .and_then(|(_, fuller)| answers.value(fuller));
    match (&answer.result, fuller) {
        (Ok(Value::Version(version)), Some(_)) => answers.opencl_version() == Some(*version),
        (Ok(plain), Some(fuller)) => {
            plain.items().iter().filter_map(Value::as_str).all(|item| {
                fuller.items().iter().filter_map(Value::name).any(|name| item.starts_with(name))
            }) && plain.items().len() <= fuller.items().len()
        }
        _ => false,
    }
}

/// All fourteen widths as one small table, if all are there.
fn vector_widths(page: &mut Page, answers: &Answers) -> Option<()> {
    let mut heading = vec![String::new()];
    let mut rows = [vec!["Preferred width".to_owned()], vec!["Native width".to_owned()]];
    for (scalar, preferred, native) in VECTOR_WIDTHS {
        heading.push(scalar.into());
        rows[0].push(answers.get(preferred)?.to_string());
        rows[1].push(answers.get(native)?.to_string());
    }
    page.table(2, &heading, &rows, &[1, 2, 3, 4, 5, 6, 7]);
    Some(())
}

fn answer_row(page: &mut Page, answer: &Answer, label_width: usize, is_alone: bool) {
    let param = answer.param;
    let value = match &answer.result {
        Ok(value) => value,
        Err(failure) => {
            return page.parameter(param.label, label_width, (BAD, &format!("error: {failure}")));
        }
    };
    let Some(room) = page.room(2 + label_width) else {
        return page.parameter(param.label, label_width, (PLAIN, &value::line(param, value)));
    };

    // Nearly every extension and feature is at one version, so only the others show theirs.
    let (label, usual) = match param {
        _ if [EXTENSIONS_WITH_VERSION.param, PLATFORM_EXTENSIONS_WITH_VERSION.param]
            .contains(&param) =>
        {
            ("Extensions", Some(Version::FIRST))
        }
        _ if param == OPENCL_C_FEATURES.param => (param.label, Some(Version::new(3, 0, 0))),
        _ => (param.label, None),
    };
    let shorten = |item: &Value| match (item.field("name"), item.field("version")) {
        (Some(name), Some(version)) if version.as_version() == usual => name.clone(),
        _ => item.clone(),
    };
    let value = match value {
        Value::List(items) => &Value::List(items.iter().map(shorten).collect()),
        other => other,
    };
    let (line, mut items) = (value::line(param, value), value::items(param, value));
    if param.key.contains("extensions") {
        items.sort();
    }
    let is_long =
        line.len() > room * MOST_WRAPPED_LINES || items.iter().any(|item| item.len() > room);
    let are_names = items.len() > 1 && items.iter().all(|item| !item.contains(", "));
    if are_names && is_alone {
        page.columns(2, &items);
    } else if are_names && is_long {
        page.parameter(label, label_width, (DIM, &format!("{} in all:", items.len())));
        page.columns(4, &items);
    } else {
        let is_absence = ["no", "none", "(empty)"].contains(&&*line);
        page.parameter(label, label_width, (if is_absence { DIM } else { PLAIN }, &line));
    }
}
