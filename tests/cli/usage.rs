//! Tests of the command line in general: options, help, errors in writing the output, and `clprobe
//! generate`. Two tests also generate `docs/parameters.md` and `docs/findings.md` from the output
//! of `explain`.

use std::fmt::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::support::scripts::*;
use crate::support::{Machine, assert_page_is};

#[test]
fn options_work_before_and_after_a_command() {
    let machine = Machine::with(&[POCL, H100, CLOVER]);
    assert_eq!(
        machine.run(&["-d", "0", "--timeout", "9", "require", "-d", "2"]).exits(0).stdout,
        "0:0\n2:0\n"
    );
    machine.run(&["--isolate", "clinfo", "-l"]).exits(0).prints("Platform #2: Clover");
    for flag in ["-v", "-V", "--version"] {
        machine.run(&[flag]).exits(0).prints(env!("CARGO_PKG_VERSION"));
    }
}

#[test]
fn an_option_out_of_place_is_refused_with_the_reason() {
    for (words, reason) in [
        ("--driver x doctor", "`doctor` does not take --driver"),
        ("test --from x", "`test` does not take --from"),
        ("--from x --isolate", "cannot be used with"),
        ("explain -d 0", "`explain` does not take --device"),
        ("--json --markdown", "cannot be used with"),
        ("--prop mem -l", "cannot be used with"),
        ("--timeout 0", "above 0"),
        ("doctor --ignore nonsense", "no finding"),
        ("--fields nmae", "`name`"),
    ] {
        Machine::bare().run(&words.split(' ').collect::<Vec<_>>()).exits(2).warns(reason);
    }
}

#[test]
fn short_help_fits_a_screen_and_long_help_has_examples() {
    let short = Machine::bare().run(&["-h"]).exits(0).stdout;
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.len() <= 80), "{short}");
    Machine::bare().run(&["--help"]).exits(0).prints("Examples:").prints("--always-all-props");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let machine = Machine::with(&[INTEL_CPU]);
    let mut child =
        machine.command(&["--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_trouble() {
    let machine = Machine::with(&[POCL]);
    crate::support::Outcome::of(
        machine.command(&[]).stdout(std::fs::File::create("/dev/full").unwrap()),
    )
    .exits(2)
    .warns("cannot write");
}

#[test]
fn the_manual_and_completions_cover_every_command() {
    let commands = "doctor report compare diff require run test lint explain clinfo generate";
    for what in ["man", "bash", "zsh", "fish", "powershell"] {
        let text = Machine::bare().run(&["generate", what]).exits(0).prints("isolate").stdout;
        for command in commands.split(' ') {
            // Several command names are ordinary words, so look for the text that defines each one.
            let definition = match what {
                "man" => format!(".SH \"CLPROBE {}\"", command.to_uppercase()),
                "bash" => format!("clprobe,{command})"),
                "zsh" => format!("({command})"),
                "fish" => format!("-a \"{command}\""),
                _ => format!("'clprobe;{command}'"),
            };
            assert!(text.contains(&definition), "{what} lacks {definition}");
        }
    }
}

#[test]
fn the_manual_page_names_the_variables_that_a_report_may_hold() {
    let page = Machine::bare().run(&["generate", "man"]).prints(".SH SEE ALSO").stdout;
    assert!(page.split_once(".SH ENVIRONMENT").unwrap().1.contains("CUDA_VISIBLE_DEVICES"));
}

#[test]
fn the_schema_describes_every_key() {
    let schema = Machine::bare().run(&["generate", "schema"]).json();
    let definitions = schema["$defs"].as_object().unwrap();
    let is_described = |property: &Value| {
        let target =
            property["$ref"].as_str().map(|path| &definitions[path.rsplit('/').next().unwrap()]);
        property["description"].is_string()
            || target.is_some_and(|target| target["description"].is_string())
    };
    for (key, property) in definitions
        .values()
        .chain([&schema])
        .filter_map(|property| property["properties"].as_object())
        .flatten()
    {
        assert!(is_described(property), "{key}");
    }
}

#[test]
fn the_page_of_parameters_is_current() {
    let found = Machine::bare().run(&["explain", "--json"]).json();
    let mut page = "# Parameters\n\nEvery query that clprobe makes. `clprobe explain KEY` adds the C name and the names of the values.\n\
        This page is made from the catalogue: `INSTA_UPDATE=always cargo test` writes it.\n".to_owned();
    for subject in
        found["parameters"].as_array().unwrap().chunk_by(|a, b| a["subject"] == b["subject"])
    {
        write!(
            page,
            "\n## {}\n\n| Key | Type | Needs | Meaning |\n|---|---|---|---|\n",
            subject[0]["subject"].as_str().unwrap()
        )
        .unwrap();
        for param in subject {
            let text = |key: &str| param[key].as_str().map(String::from);
            let extensions = param["extensions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|name| format!("`{}`", name.as_str().unwrap()));
            let needs = text("since")
                .into_iter()
                .chain(extensions)
                .reduce(|a, b| format!("{a} or {b}"))
                .unwrap_or("`-a`".into());
            let ty = text("type").into_iter().chain(text("unit")).collect::<Vec<_>>().join(", ");
            writeln!(
                page,
                "| `{}` | {ty} | {needs} | {} |",
                text("key").unwrap(),
                text("help").unwrap().replace("__constant", "`__constant`")
            )
            .unwrap();
        }
    }
    assert_page_is("parameters.md", &page);
}

#[test]
fn the_page_of_findings_is_current() {
    let found = Machine::bare().run(&["explain", "--json"]).json();
    let rules: Vec<_> = found["terms"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|term| term["kind"] == "finding")
        .collect();
    let mut page = "# Findings and causes\n\n`clprobe explain` prints any of these, and `doctor --ignore ID` keeps a finding from failing a job.\n\
        This page is made from the rules: `INSTA_UPDATE=always cargo test` writes it.\n".to_owned();
    for rules in rules.chunk_by(|a, b| a["topic"] == b["topic"]) {
        let heading = rules[0]["topic"].as_str().unwrap();
        write!(page, "\n## {heading}\n\n| Finding | Cause | Fix |\n|---|---|---|\n").unwrap();
        for rule in rules {
            let [id, cause, fix] = ["name", "help", "fix"].map(|key| rule[key].as_str().unwrap());
            writeln!(page, "| `{id}` | {cause} | {fix} |").unwrap();
        }
    }
    page += "\n## Causes\n\nA finding that has only one cause has its id as its `cause`.\n\n";
    page += "| Cause | Meaning | Usual fix |\n|---|---|---|\n";
    for cause in found["terms"].as_array().unwrap().iter().filter(|term| term["kind"] == "cause") {
        let [name, meaning, fix] = ["name", "help", "fix"].map(|key| cause[key].as_str().unwrap());
        writeln!(page, "| `{name}` | {meaning} | {fix} |").unwrap();
    }
    assert_page_is("findings.md", &page);
}

#[test]
fn a_commands_help_lists_only_options_that_it_takes() {
    let machine = Machine::bare();
    for command in [
        "doctor", "report", "compare", "diff", "require", "run", "test", "lint", "explain",
        "generate",
    ] {
        let help = machine.run(&[command, "--help"]).exits(0).stdout;
        let lists = |option: &str| help.contains(&format!(" {option} "));
        assert_eq!(lists("--part"), lists("--from"), "{command}");
        // Try only the options that take no value, since a made-up value would be refused first.
        for flag in ["--redact", "--all-props", "--isolate", "--in-process", "--driver-output"] {
            let said = machine
                .run(&[command, flag, if command == "generate" { "man" } else { "--color=never" }])
                .stderr;
            assert!(!(lists(flag) && said.contains("does not take")), "{command}: {said}");
        }
    }
}

#[test]
fn a_slash_and_a_question_mark_ask_for_help() {
    Machine::bare().run(&["/?"]).exits(0).prints("Usage:");
    Machine::bare().run(&["doctor", "/?"]).exits(0).prints("--save-kernels");
}
