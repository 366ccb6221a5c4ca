//! Draws the parameters of one platform or device, with a table for each *subject*, such as memory.
//!
//! A pipe gets one line for each parameter. A terminal gets a more compact form, which leaves out
//! repetition and puts long lists in columns. An *ability* is an optional part of OpenCL, such as
//! double precision. Each ability has one *claim*, the parameter by which a device says that it has
//! the ability.

use clprobe_model::ability::{self, Ability};
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Param, Query, Subject, Version, shape};
use clprobe_model::report::{Answer, Answers, Lookup, Value};

use super::page::{BAD, DIM, PLAIN, Page};
use super::value;

/// From this width on, subjects stand in two columns.
const MIN_WIDTH_FOR_TWO_COLUMNS: usize = 150;
/// A list that would wrap to more lines than this beside its label goes under it, in columns.
const MAX_WRAPPED_LINES: usize = 3;

type Width = Query<OfDevice, shape::Number>;

/// Each scalar type, with the parameters for its preferred and its native vector width. A width is
/// the number of such values that the device handles as one vector.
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
    /// Whether the empty parameters of an absent ability collapse into one row. That is done on a
    /// terminal, unless `-a` asks for every line or `--prop` chooses the lines.
    pub is_condensed: bool,
    /// Whether a main ability that the device lacks gets a row even without an answer. This is off
    /// under `--prop`, where nobody asked for that row.
    pub shows_what_is_lacking: bool,
}

/// Draws the table of each subject. On a wide terminal, the tables fill two columns of about the
/// same height.
pub fn draw_subjects(page: &mut Page, answers: &Answers, layout: Layout) {
    let all = answers.scope().subjects();
    let half =
        page.width().filter(|&width| width >= MIN_WIDTH_FOR_TWO_COLUMNS).map(|width| width / 2 - 1);
    // The last two subjects, the compiler's lists and the extensions, need the whole width.
    let (narrow, wide) = all.split_at(if half.is_some() { all.len().saturating_sub(2) } else { 0 });
    let tables = narrow.iter().map(|subject| {
        let mut table = page.column(half);
        draw_subject(&mut table, subject, answers, layout);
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
    for subject in wide {
        draw_subject(page, subject, answers, layout);
    }
}

/// One line of a subject's table.
enum Row<'a> {
    Answer(&'a Answer),
    /// The label of an ability that the device lacks, which is shown with "no". People look for
    /// these abilities, and would take a missing row for an oversight.
    Lacking(&'static str),
}

/// Chooses the rows of one subject's table.
fn subject_rows<'a>(
    subject: &Subject,
    answers: &'a Answers,
    layout: Layout,
    on_terminal: bool,
) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for param in subject.params {
        let answer = answers.answer(param);
        if let Some(ability) = lacking_main_ability(param, answers)
            && (layout.shows_what_is_lacking || answer.is_some())
        {
            rows.push(Row::Lacking(ability.label));
            continue;
        }
        let Some(answer) = answer else { continue };
        if on_terminal && is_subsumed(answer, answers) {
            continue;
        }
        if layout.is_condensed
            && let Some(absent) = absent_ability(answer, answers)
        {
            // The claim's row stands for all of the ability's parameters.
            if absent.claim.param == *param {
                rows.push(Row::Lacking(absent.label));
            }
            continue;
        }
        rows.push(Row::Answer(answer));
    }
    rows
}

fn draw_subject(page: &mut Page, subject: &Subject, answers: &Answers, layout: Layout) {
    let on_terminal = page.width().is_some();
    let rows = subject_rows(subject, answers, layout, on_terminal);
    if rows.is_empty() {
        return;
    }
    if answers.scope().subjects().len() == 1 {
        page.gap();
    } else {
        page.title(subject.title);
    }
    if on_terminal && subject.title == "Vectors" && draw_vector_widths(page, answers).is_some() {
        return;
    }
    let is_alone = subject.title == "Extensions" && rows.len() == 1;
    for row in rows {
        match row {
            Row::Answer(answer) => draw_answer(page, answer, layout.label_width, is_alone),
            Row::Lacking(label) => {
                let label_width = layout.label_width.max(label.len() + 2);
                page.parameter(label, label_width, (DIM, "no"));
            }
        }
    }
}

/// Returns the main ability whose claim is `param`, if the device lacks that ability and `param` is
/// empty or has no answer.
fn lacking_main_ability(param: &Param, answers: &Answers) -> Option<&'static ability::Row> {
    let ability = Ability::MAIN.into_iter().find(|ability| ability.row().claim.param == param)?;
    let says_nothing = match answers.lookup(param) {
        Lookup::Value(value) => value.items().is_empty(),
        Lookup::NotApplicable | Lookup::NotRecorded => true,
        Lookup::Failed(_) => false,
    };
    if says_nothing && ability.is_in(answers) == Some(false) { Some(ability.row()) } else { None }
}

/// Returns the ability that this answer is about, if both the answer and the ability's claim are
/// false, zero or empty. Such an answer only repeats that the device lacks the ability.
fn absent_ability(answer: &Answer, answers: &Answers) -> Option<&'static ability::Row> {
    if !answer.result.as_ref().is_ok_and(Value::is_nothing) {
        return None;
    }
    let param = answer.param;
    let is_about = |row: &&ability::Row| {
        row.claim.param == param || row.related.iter().any(|part| param.key.contains(part))
    };
    let rows = Ability::ALL.iter().map(|ability| ability.row());
    rows.filter(|row| !row.related.is_empty())
        .filter(is_about)
        .find(|row| answers.value(row.claim.param).is_some_and(Value::is_nothing))
}

/// Whether the answer is the first of a pair in [`SUBSUMED`], and the second really does hold all
/// that it says.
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

/// Draws all fourteen widths as one small table. If any is missing, this draws nothing and returns
/// `None`.
fn draw_vector_widths(page: &mut Page, answers: &Answers) -> Option<()> {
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

/// Draws one parameter and its value or its error. `is_alone` means that it is the only row under
/// "Extensions", so that its list needs no label.
fn draw_answer(page: &mut Page, answer: &Answer, label_width: usize, is_alone: bool) {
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
    let is_extension_list =
        [EXTENSIONS_WITH_VERSION.param, PLATFORM_EXTENSIONS_WITH_VERSION.param].contains(&param);
    let (label, usual_version) = if is_extension_list {
        ("Extensions", Some(Version::FIRST))
    } else if param == OPENCL_C_FEATURES.param {
        (param.label, Some(Version::new(3, 0, 0)))
    } else {
        (param.label, None)
    };
    let shorten = |item: &Value| match (item.field("name"), item.field("version")) {
        (Some(name), Some(version)) if version.as_version() == usual_version => name.clone(),
        _ => item.clone(),
    };
    let value = match value {
        Value::List(items) => &Value::List(items.iter().map(shorten).collect()),
        other => other,
    };
    let line = value::line(param, value);
    let mut items = value::items(param, value);
    if param.key.contains("extensions") {
        items.sort();
    }
    let is_long =
        line.len() > room * MAX_WRAPPED_LINES || items.iter().any(|item| item.len() > room);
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
