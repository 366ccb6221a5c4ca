//! Plain `clprobe`, in all its views.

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
use crate::render::{inventory, overview};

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

#[derive(Clone, Copy)]
enum View<'a> {
    Tables,
    Summary,
    Brief,
    Json,
    Markdown,
    Fields(&'a [Field]),
    JsonFields(&'a [Field]),
    /// One of clinfo's formats, without its experiments.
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
    let (view, filter) = (args.view(), options.filter());
    let everything = plan::Inventory(options.breadth());
    let needs = match view {
        View::Clinfo { list: true, .. } if !filter.needs_answers() => {
            Needs { depth: Depth::Listing, ..Needs::inventory(&plan::NamesOnly) }
        }
        _ => Needs::inventory(&everything),
    };
    let whole = context.report(|prober| {
        let mut report = probe::inventory(prober, needs);
        if args.image_formats {
            let chosen = filter.chosen(&report);
            compute::list_image_formats(prober, &mut report, &chosen);
        }
        report
    })?;
    let has_no_formats = whole.devices().all(|device| device.image_formats.is_none());
    if args.image_formats && options.saved.from.is_some() && has_no_formats {
        console::say("warning: this report was saved without --image-formats");
    }

    // clinfo's lines need names and versions that --prop would drop, so their writer applies it.
    let mut selection = filter.clone();
    if let View::Clinfo { .. } = view {
        selection.props.clear();
    }
    let mut misspellings = mismatch::misspelt_features(&filter, &whole);
    let keys: Vec<_> = args.fields.iter().flat_map(|field| field.keys.clone()).collect();
    misspellings.extend(mismatch::misspelt_fields(&keys, &whole));
    let alternatives = mismatch::what_there_is(&filter, &whole);
    let mut prepared = pipeline::prepare(whole, &selection, options.redaction.redact)?;
    let has_devices = prepared.matched;
    prepared.matched &= filter.finds_props(&prepared.report);
    misspellings.iter().for_each(|warning| console::say(warning));
    prepared.warn();
    if !prepared.matched {
        alternatives.iter().for_each(|line| console::say_bare(line));
    }
    if args.json && args.brief {
        narrow_to_view(&mut prepared.report, "brief", &compare::brief_keys());
    } else if args.json && args.summary {
        narrow_to_view(&mut prepared.report, "summary", &overview::KEYS);
    }
    let report = &prepared.report;
    if let View::Json | View::Clinfo { .. } | View::Fields(_) | View::JsonFields(_) = view {
        pipeline::explain_emptiness(report, needs.depth);
    }
    match view {
        View::Json => console::print(&json::pretty(report)?),
        View::JsonFields(wanted) => {
            console::print(&json::pretty(&fields::objects(report, wanted))?)
        }
        _ if !has_devices => Ok(()),
        View::Tables => console::show(|page| {
            inventory::everything(page, report, everything.0 != Breadth::Advertised)
        }),
        View::Summary => console::show(|page| inventory::summary(page, report)),
        View::Brief => console::show(|page| inventory::brief(page, report)),
        View::Markdown => console::print_markdown(report),
        View::Fields(wanted) => console::print(&fields::lines(report, wanted)),
        View::Clinfo { mode, list } => {
            let view = clinfo::View { mode, list, ..clinfo_view(report, &filter, everything.0) };
            console::print(&clinfo::write::write(report, &view)?)
        }
    }?;
    Ok(Exit::success_if(prepared.matched))
}

/// Our selection, and any that the report was saved with, as clinfo's flags would say it.
fn clinfo_view(report: &Report, filter: &Filter, breadth: Breadth) -> clinfo::View {
    let selection = report.selection.clone().unwrap_or_default();
    let mut view = clinfo::View { breadth, ..clinfo::View::default() };
    for pattern in filter.props.iter().chain(&selection.props) {
        view.props.push(pattern.to_uppercase().replace('-', "_"));
        // clinfo's lines know only C names.
        let labelled =
            Key::params().filter_map(Key::param).filter(|param| param.is_labelled(pattern));
        view.props.extend(labelled.flat_map(Param::names).map(String::from));
    }
    if selection.chooses_devices() {
        view.devices = report.devices().map(|device| device.id).collect();
    }
    view
}
