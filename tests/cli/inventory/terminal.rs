//! Tests of colour and of the spinner, which names a slow call while clprobe waits for it. They run
//! clprobe on a pseudo-terminal.

use crate::support::scripts::*;
use crate::support::{Machine, on_terminal};

#[test]
fn colour_follows_the_terminal_the_variable_and_the_option() {
    for (no_color, arguments, is_coloured) in [
        ("", &["-s"][..], true),
        ("1", &["-s"], false),
        ("", &["-s", "--color", "never"], false),
        ("1", &["-s", "--color", "always"], true),
        ("", &["--json", "--color", "always"], false),
        ("", &["clinfo"], false),
    ] {
        let machine = Machine::with(&[POCL]).set("NO_COLOR", no_color);
        let screen = on_terminal(machine.command(arguments), 200);
        assert!(screen.contains("pthread-"), "{screen}");
        assert_eq!(screen.contains('\x1b'), is_coloured, "NO_COLOR={no_color} {arguments:?}");
    }
}

#[test]
fn a_spinner_names_the_slow_call_and_is_wiped_before_the_result() {
    let machine = Machine::with(&[&with(POCL, "fault 0x1002 sleep 1600")]);
    let screen = on_terminal(machine.command(&["--fields", "kind"]), 120);
    assert!(screen.contains("Waiting for") && screen.contains("MAX_COMPUTE_UNITS"), "{screen:?}");
    assert!(screen.ends_with(&format!("\r{}\rcpu\n", " ".repeat(119))), "{screen:?}");
    assert_eq!(machine.run(&["--fields", "kind"]).stderr, "");
}
