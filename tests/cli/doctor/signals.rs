//! The signals that reach an observed program interrupt only the calls that they would alone.

use super::harmless::result_both_ways;
use crate::support::scripts::POCL;
use crate::support::{Machine, example_file};

/// Runs cases of `tests/sleeper` side by side.
#[track_caller]
fn each_gives(cases: &[(&str, &str)]) {
    let script = r#"for case; do "$0" $case >$case & done; wait
        for case; do echo "$case: $(cat $case)"; done >part; mv part result"#;
    let sleeper = example_file("test_sleeper");
    let mut command = vec!["sh", "-c", script, sleeper.to_str().unwrap()];
    command.extend(cases.iter().map(|(case, _)| case));
    let expected = String::from_iter(cases.iter().map(|(case, it)| format!("{case}: {it}\n")));
    assert_eq!(result_both_ways(&Machine::with(&[POCL]), r#""$@""#, &command), expected);
}

#[test]
fn a_wait_lasts_until_its_event_or_its_timeout() {
    each_gives(&[
        ("epoll_wait", "Ok(0)"),
        ("epoll_wait-event", "Ok(1)"),
        ("epoll_wait-others-signalled", "Ok(0)"),
        ("sigtimedwait", "Err(EAGAIN)"),
        ("semtimedop", "Err(EAGAIN)"),
        ("read", "Err(EAGAIN)"),
        ("accept", "Err(EAGAIN)"),
        ("connect", "Err(EAGAIN)"),
    ]);
}

#[test]
#[ignore = "needs io_uring, which containers often forbid"]
fn a_wait_on_an_io_uring_lasts_until_its_timeout() {
    each_gives(&[("io_uring_enter", "Err(ETIME)")]);
}

#[test]
fn a_transfer_moves_all_its_bytes() {
    let writes = ["write", "writev", "write-terminal", "send", "sendmsg"];
    let others = ["recv", "recvmsg", "read-device", "sendfile", "copy_file_range"];
    each_gives(&Vec::from_iter(writes.into_iter().chain(others).map(|case| (case, "all"))));
}

#[test]
fn a_call_still_ends_early_where_it_would_alone() {
    each_gives(&[
        ("epoll_wait-handler", "Err(EINTR)"),
        ("epoll_wait-queued", "Err(EINTR)"),
        ("send-closed", "a part"),
        ("recv-reset", "a part"),
        ("send-reset", "connection reset"),
        ("write-handler", "a part"),
        ("send-timeout", "a part"),
        ("send-nonblocking", "a part"),
        ("sendfile-pipe", "a part"),
    ]);
}

#[test]
fn a_signal_for_the_process_reaches_its_main_thread() {
    each_gives(&["ctrl-c", "ctrl-z", "child"].map(|case| (case, "20 of 20")));
}

/// Runs `rest` while a case is blocked in its write, which must deliver each of its bytes once.
#[track_caller]
fn writes_all_beside(case: &str, rest: &str) {
    let reader = "read -r _ <go; cksum >part; mv part result";
    let script = format!(r#"{{ "$0" {case} | {{ {reader}; }}; }} >&- 2>&- & sleep 0.5; {rest}"#);
    let sleeper = example_file("test_sleeper");
    let command = ["sh", "-c", &script, sleeper.to_str().unwrap(), env!("CARGO_BIN_EXE_clprobe")];
    let parent = r#"mkfifo go; "$@"; echo >go; rm go"#;
    let sum = result_both_ways(&Machine::with(&[POCL]), parent, &command);
    assert!(sum.ends_with(" 1000000\n"), "{sum}");
}

#[test]
fn a_restarted_write_outlasts_the_command() {
    writes_all_beside("write-output", r#""$1" -l"#);
}

#[test]
fn a_restarted_write_gives_its_true_count_when_a_debugger_starts() {
    writes_all_beside("write-all-output", r#""$1" doctor -- true"#);
}
