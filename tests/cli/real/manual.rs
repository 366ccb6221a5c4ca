//! Tests of the Markdown pages in the repository's root and in `docs/`: their examples must run,
//! and their links must lead somewhere.
//!
//! Each line of a code block marked `sh` is run as a command. Mark a block `shell` if it must not
//! be run.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::with_real_drivers;
use crate::support::scripts::H100;
use crate::support::{Machine, Outcome};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root.to_owned(), root.join("docs")].map(|folder| folder.read_dir().unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The contents of the page's code blocks that are marked with this language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A machine such as a reader of the manual might have: with a fake GPU, a real CPU driver, and the
/// files that the examples name.
fn readers_machine() -> Machine {
    let machine = with_real_drivers(&["pocl"]).add_drivers(&[H100]);
    machine.save("report.md", &["report"]);
    machine.write("my.cl", "kernel void k(global TYPE *x) { *x = 1; }");
    machine.library_at("build/libmydriver.so", H100);
    symlink("/usr/bin/clinfo", machine.path("app")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_clprobe")).parent().unwrap();
    machine.set("PATH", &format!("{}:/usr/bin:/bin", programs.display()))
}

#[test]
#[ignore = "needs PoCL, clinfo, jq and gdb"]
fn every_example_runs() {
    let mut examples = 0;
    for (path, page) in pages() {
        let machine = readers_machine();
        for line in blocks(&page, "sh").into_iter().flat_map(str::lines) {
            let outcome = Outcome::of(machine.program("bash").args(["-o", "pipefail", "-c", line]));
            // The H100's answers break some rules of `lint`, and the test driver cannot pass `test
            // --full`.
            let code = i32::from(line.contains(".so lint") || line.contains(".so test --full"));
            assert_eq!(outcome.code, code, "{path:?}: {line}\n{outcome:#?}");
            examples += 1;
        }
    }
    assert!(examples > 30, "{examples}");
}

#[test]
fn a_filled_in_issue_template_opens() {
    let template = blocks(include_str!("../../../docs/ci.md"), "markdown")[0];
    let command = template.split('`').nth(1).unwrap().strip_prefix("clprobe ").unwrap();
    let machine = Machine::with(&[H100]);
    let issue = machine.write("issue.md", template.to_owned() + &machine.run(&[command]).stdout);
    Machine::bare().run(&["compare", &issue]).exits(0).prints("NVIDIA H100");
}

#[test]
fn every_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        for link in page.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = std::fs::read_to_string(target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let exists = section.is_empty() || headings.any(|heading| anchor(heading) == section);
            assert!(!text.is_empty() && exists, "{path:?}: {link}");
        }
    }
}
