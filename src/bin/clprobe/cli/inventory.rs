//! Runs `clprobe` without a command, which lists the machine's platforms and devices.
//!
//! The output flags choose a [`View`] of the same report. Two of the views imitate the `clinfo`
//! tool.

use anyhow::Result;
use clap::Args;
use clprobe_clinfo as clinfo;
use clprobe_clinfo::Mode;
use clprobe_model::catalog::Param;
use clprobe_model::plan;
use clprobe_model::plan::Breadth;
use clprobe_model::report::{Report, json};
use clprobe_model::select::filter::{Filter, narrow_to_view};
use clprobe_model::select::key::Key;
use clprobe_model::select::mismatch;
use clprobe_probe as probe;
use clprobe_probe::compute;
use clprobe_probe::{Depth, Needs};

use super::context::Context;
use super::exit::Exit;
use super::{console, pipeline};
use crate::compare;
use crate::fields::{self, Field};
use crate::render::{inventory, summary_columns};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Inventory {
    /// Show one row for each device, and any problems
    #[arg(short, long, group = "view", conflicts_with = "prop")]
    summary: bool,
    /// Show the devices side by side: what each is, and what it can do
    #[arg(long, group = "view", conflicts_with = "prop")]
    brief: bool,
    /// Print the report as JSON. With -s, --brief or --fields, it holds only what that shows
    #[arg(long, conflicts_with_all = ["markdown", "list"])]
    json: bool,
    /// Print the report as Markdown, which --from opens again
    #[arg(long, group = "view")]
    markdown: bool,
    /// Print the values of these keys, separated by tabs, with one line for each device
    #[arg(
        long,
        value_name = "KEY,...",
        value_delimiter = ',',
        group = "view",
        conflicts_with = "prop"
    )]
    fields: Vec<Field>,
    /// List only the names, as clinfo does
    #[arg(short, long, group = "view", conflicts_with = "prop")]
    list: bool,
    /// Print C names and raw values, as clinfo does
    #[arg(long, conflicts_with_all = ["summary", "brief", "json", "markdown", "fields"], overrides_with = "human")]
    raw: bool,
    /// Print tables, which is the default
    #[arg(long, conflicts_with_all = ["json", "markdown", "fields"])]
    human: bool,
    /// Also list the image formats of each device
    #[arg(long, conflicts_with_all = ["summary", "brief", "fields", "list", "raw"])]
    image_formats: bool,
}

/// The form of the output. Most variants are named after the flag that chooses them.
#[derive(Clone, Copy)]
enum View<'a> {
    /// The default, which shows every parameter.
    Tables,
    Summary,
    Brief,
    Json,
    Markdown,
    Fields(&'a [Field]),
    JsonFields(&'a [Field]),
    /// One of clinfo's formats, for `--raw` and `--list`. Unlike `clprobe clinfo`, this makes none
    /// of the extra calls in `clinfo_experiments.rs`.
    Clinfo {
        mode: Mode,
        list: bool,
    },
}

impl Inventory {
    fn view(&self) -> View<'_> {
        match self {
            Self { json: true, fields, .. } if !fields.is_empty() => View::JsonFields(fields),
            Self { json: true, .. } => View::Json,
            Self { summary: true, .. } => View::Summary,
            Self { brief: true, .. } => View::Brief,
            Self { markdown: true, .. } => View::Markdown,
            Self { raw: true, .. } => View::Clinfo { mode: Mode::Raw, list: self.list },
            Self { list: true, .. } => View::Clinfo { mode: Mode::Human, list: true },
            Self { fields, .. } if !fields.is_empty() => View::Fields(fields),
            _ => View::Tables,
        }
    }
}

pub fn run(args: &Inventory, context: &Context) -> Result<Exit> {
    let options = &context.options;
    let view = args.view();
    let filter = options.filter();
    let full_plan = plan::Inventory(options.breadth());
    // `--list` prints only names, so the other queries are skipped unless the selection needs their
    // answers.
    let needs = match view {
        View::Clinfo { list: true, .. } if !filter.needs_answers() => {
            Needs { depth: Depth::Listing, ..Needs::inventory(&plan::NamesOnly) }
        }
        _ => Needs::inventory(&full_plan),
    };
    let unfiltered = context.report(|prober| {
        let mut report = probe::inventory(prober, needs);
        if args.image_formats {
            let chosen = filter.chosen(&report);
            compute::list_image_formats(prober, &mut report, &chosen);
        }
        report
    })?;
    let has_no_formats = unfiltered.devices().all(|device| device.image_formats.is_none());
    if args.image_formats && options.saved.from.is_some() && has_no_formats {
        console::say("warning: this report was saved without --image-formats");
    }

    // clinfo's formats need names and versions that `--prop` would drop from the report. So for
    // those formats the writer applies `--prop`, and the report keeps every parameter.
    let mut selection = filter.clone();
    if let View::Clinfo { .. } = view {
        selection.props.clear();
    }
    // These hints need the whole report, so they are worked out before it is filtered.
    let mut misspellings = mismatch::misspelt_features(&filter, &unfiltered);
    let keys: Vec<_> = args.fields.iter().flat_map(|field| field.keys.clone()).collect();
    misspellings.extend(mismatch::misspelt_fields(&keys, &unfiltered));
    let alternatives = mismatch::describe_available_devices(&filter, &unfiltered);
    let mut prepared = pipeline::prepare(unfiltered, &selection, options.redaction.redact)?;
    let has_devices = prepared.matched;
    prepared.matched &= filter.props_match_any_answer(&prepared.report);
    console::say_each(&misspellings);
    prepared.warn();
    if !prepared.matched {
        for line in &alternatives {
            console::say_bare(line);
        }
    }
    if args.json && args.brief {
        narrow_to_view(&mut prepared.report, "brief", &compare::brief_keys());
    } else if args.json && args.summary {
        narrow_to_view(&mut prepared.report, "summary", &summary_columns::keys());
    }
    let report = &prepared.report;
    if let View::Json | View::Clinfo { .. } | View::Fields(_) | View::JsonFields(_) = view {
        pipeline::explain_no_devices(report, needs.depth);
    }
    // JSON is printed even if the selection matched no device.
    if has_devices || matches!(view, View::Json | View::JsonFields(_)) {
        print_view(view, report, &filter, full_plan.0)?;
    }
    Ok(Exit::success_if(prepared.matched))
}

fn print_view(view: View, report: &Report, filter: &Filter, breadth: Breadth) -> Result<()> {
    match view {
        View::Json => console::print(&json::pretty(report)?),
        View::JsonFields(wanted) => {
            console::print(&json::pretty(&fields::objects(report, wanted))?)
        }
        View::Tables => {
            console::show(|page| inventory::draw_full(page, report, breadth != Breadth::Advertised))
        }
        View::Summary => console::show(|page| inventory::draw_summary(page, report)),
        View::Brief => console::show(|page| inventory::draw_brief(page, report)),
        View::Markdown => console::print_markdown(report),
        View::Fields(wanted) => console::print(&fields::lines(report, wanted)),
        View::Clinfo { mode, list } => {
            let view = clinfo::View { mode, list, ..clinfo_view(report, filter, breadth) };
            console::print(&clinfo::write::write(report, &view)?)
        }
    }
}

/// Translates the user's selection, and any selection that the report was saved with, into the
/// equivalent of clinfo's flags.
fn clinfo_view(report: &Report, filter: &Filter, breadth: Breadth) -> clinfo::View {
    let selection = report.selection.clone().unwrap_or_default();
    let mut view = clinfo::View { breadth, ..clinfo::View::default() };
    for pattern in filter.props.iter().chain(&selection.props) {
        view.props.push(pattern.to_uppercase().replace('-', "_"));
        // clinfo's writer matches only C names, so a label is translated into those.
        let labelled =
            Key::params().filter_map(Key::param).filter(|param| param.is_labelled(pattern));
        view.props.extend(labelled.flat_map(Param::names).map(String::from));
    }
    if selection.chooses_devices() {
        view.devices = report.devices().map(|device| device.id).collect();
    }
    view
}
