//! Tests against other people's files and programs: published outputs of clinfo, GitHub's Markdown
//! renderer, and a Node.js package that parses clinfo's output.

use super::{path_from_ci, with_real_drivers};
use crate::support::scripts::*;
use crate::support::{Machine, Outcome};

#[test]
#[ignore = "needs a folder of published clinfo output, named by CLINFO_DUMPS"]
fn published_dumps_are_understood() {
    let files =
        std::fs::read_dir(path_from_ci("CLINFO_DUMPS")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|ending| ending == "txt" || ending == "json"))
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let (machine, file) = (Machine::bare(), file.to_str().unwrap());
        let outcome = machine.run(&["--json", "--from", file]).exits(0);
        assert!(
            outcome.stderr.is_empty()
                || outcome.stderr.contains("warning: 1 line of")
                || outcome.stderr.contains("[no-devices]"),
            "{}",
            outcome.stderr
        );
        let report = outcome.report();
        assert_eq!(report["imported"]["complete"], true, "{file}");
        for device in report["platforms"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|platform| platform["devices"].as_array().unwrap())
        {
            for key in [
                "display_name",
                "kind",
                "opencl_version",
                "global_mem_size",
                "max_work_item_sizes",
                "single_fp_config",
                "extensions",
            ] {
                assert!(!device[key].is_null(), "{key} in {file}");
            }
        }
        assert_eq!(
            machine.run(&["--json", "--from", &machine.write("r.json", &outcome.stdout)]).stdout,
            outcome.stdout,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs cmark-gfm"]
fn markdown_renders_a_drivers_text_as_text() {
    let hostile = "a|b\\|c <img src=x> [d](e) ![f](g) www.h.example i@j.example ``` </details> *k* &amp;\n# l";
    let render = |name: &str| {
        let lines = [0x102B, 0x102C, 0x102D].map(|code| text(code, name)).concat()
            + &text(0x1030, &name.replace('\n', " "));
        let machine = Machine::with(&[&with(POCL, &lines)]);
        let file = machine.save("r.md", &["--markdown"]);
        let html = Outcome::of(machine.program("cmark-gfm").args([
            "--unsafe",
            "-e",
            "table",
            "-e",
            "autolink",
            "-e",
            "strikethrough",
            &file,
        ]))
        .stdout;
        let tags = regex_lite::Regex::new(r"</?(\w+)").unwrap();
        tags.captures_iter(&html)
            .map(|tag| tag[1].to_owned())
            .filter(|tag| tag != "code")
            .collect::<Vec<_>>()
    };
    assert_eq!(render(hostile), render("harmless"));
}

#[test]
#[ignore = "needs Node.js, and npm's systeminformation under NODE_PATH"]
fn systeminformation_reads_the_drop_in_as_it_reads_clinfo() {
    let machine = with_real_drivers(&["pocl"])
        .add_drivers(&[&with(EVERYTHING, &text(0x1030, "cl_amd_device_attribute_query"))]);
    let script = "require('systeminformation').graphics().then(found => console.log(JSON.stringify(found.controllers)))";
    let controllers = |path: &str| {
        Outcome::of(
            machine
                .program("node")
                .args(["-e", script])
                .env("PATH", path)
                .env("NODE_PATH", std::env::var("NODE_PATH").unwrap()),
        )
        .exits(0)
        .stdout
    };
    let path = std::env::var("PATH").unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_clprobe"), machine.path("clinfo")).unwrap();
    let theirs = controllers(&path);
    assert!(theirs.contains("device board_name_amd"), "{theirs}");
    assert_eq!(controllers(&format!("{}:{path}", machine.path(""))), theirs);
}
