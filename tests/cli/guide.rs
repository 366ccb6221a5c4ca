//! Keeps the output in `docs/guide.md` true. `INSTA_UPDATE=always cargo test` rewrites it.

use crate::support::scripts::*;
use crate::support::{Machine, assert_page_is, client, on_terminal};

const BLOCK: &str = "```console\n$ ";

#[test]
fn the_guide_shows_what_its_commands_print() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/guide.md")).unwrap();
    let mut parts = page.split(BLOCK);
    let mut current = parts.next().unwrap().to_owned();
    for part in parts {
        let (command, rest) = part.split_once('\n').unwrap();
        let (_old_output, prose) = rest.split_once("```\n").unwrap();
        current += &format!("{BLOCK}{command}\n{}```\n{prose}", output_of(command));
    }
    assert_page_is("guide.md", &current);
}

fn output_of(command: &str) -> String {
    let machine = Machine::with(&[H100, POCL]);
    let arguments: Vec<_> =
        command.split(' ').skip(1).map(|word| word.trim_matches('\'')).collect();
    match arguments[..] {
        ["--summary"] => from_line("P:D", &run(&machine, &arguments)),
        ["doctor"] => {
            let machine =
                Machine::with(&[POCL]).gpu("0000:00:06.0", 0x10DE, 0x2330, Some("nvidia"));
            machine
                .install("nvidia", &with(H100, "fault devices error -1 if=CUDA_VISIBLE_DEVICES"));
            from_line("error: ", &run(&machine.set("CUDA_VISIBLE_DEVICES", "7"), &arguments))
        }
        ["doctor", "--", program] => {
            std::fs::copy(client(), machine.path(program)).unwrap();
            let steps = ["devices=0:gpu", "open=0", "build", "buffer=64", "launch=4096", "check"];
            from_line("error: ", &run(&machine, &[&arguments[..], &steps].concat()))
        }
        ["compare", file, _] => {
            machine.write(file, Machine::with(&[ARC]).run(&["report"]).stdout);
            let output = run(&machine, &arguments);
            output.lines().take(16).map(|line| format!("{line}\n")).collect::<String>() + "...\n"
        }
        _ => run(&machine, &arguments),
    }
}

fn run(machine: &Machine, arguments: &[&str]) -> String {
    on_terminal(machine.command(&[&["--color", "never"], arguments].concat()), 100)
}

/// The lines before this one describe the machine that runs the test.
fn from_line(start: &str, output: &str) -> String {
    let (_, rest) = output.split_once(&format!("\n{start}")).unwrap_or_else(|| panic!("{output}"));
    format!("...\n{start}{rest}")
}
