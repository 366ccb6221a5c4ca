//! The `lint` command, which checks the drivers' answers against the OpenCL specification.
//!
//! The rules are in the lint crate. This module applies the user's selection to their violations,
//! and works out the exit code.

use anyhow::Result;
use clap::Args;
use clprobe_lint as lint;
use clprobe_model::report::json;
use clprobe_probe::Depth;

use super::context::Context;
use super::doctor::Threshold;
use super::exit::Exit;
use super::{console, message_redaction, pipeline};
use crate::render;

#[derive(Args)]
pub struct Lint {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Exit 1 at this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: Threshold,
    /// Do not fail on violations of this rule. Repeatable
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule_name)]
    ignore: Vec<&'static str>,
    /// List the rules, and check nothing
    #[arg(long, conflicts_with_all = ["fail_on", "ignore"])]
    rules: bool,
}

fn parse_rule_name(text: &str) -> Result<&'static str, String> {
    match lint::rule_named(text) {
        Some(rule) => Ok(rule.name),
        None => Err(format!("there is no rule `{text}`; `clprobe lint --rules` lists them")),
    }
}

fn list_rules(as_json: bool) -> Result<()> {
    let rules = lint::rules();
    if as_json {
        return console::print(&json::versioned("rules", rules)?);
    }
    console::show(|page| {
        for rule in &rules {
            render::lint::draw_rule(page, rule);
        }
    })
}

pub fn run(args: &Lint, context: &Context) -> Result<Exit> {
    let options = &context.options;
    if args.rules {
        return list_rules(args.json).map(|()| Exit::Success);
    }
    let unfiltered = context.inventory()?;
    // Some rules compare a platform with all its devices, so the selection comes afterwards.
    let mut violations = lint::violations(&unfiltered);
    let prepared = pipeline::prepare(unfiltered, &options.filter(), options.redaction.redact)?;
    prepared.warn();
    pipeline::explain_no_devices(&prepared.report, Depth::Inventory);
    // The violations were found before the report was redacted, so they need redacting too.
    for violation in &mut violations {
        violation.message = message_redaction::message(&violation.message);
    }
    let report = &prepared.report;
    violations.retain(|violation| match violation.device {
        Some(id) => report.find(id).is_some(),
        None => report.platforms.iter().any(|kept| violation.platform == Some(kept.index)),
    });

    if args.json {
        console::print(&json::versioned("violations", &violations)?)?;
    } else {
        console::show(|page| render::lint::draw_results(page, report, &violations, &args.ignore))?;
    }
    let mut counted = violations.iter().filter(|violation| !args.ignore.contains(&violation.rule));
    let fails = counted.any(|violation| args.fail_on.is_met_by(violation.severity));
    Ok(Exit::success_if(report.devices().next().is_some() && !fails))
}
