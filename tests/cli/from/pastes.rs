//! Tests that `--from` finds a report in a *paste*, which is text as people post it in a bug
//! report. The output of clprobe or clinfo may be inside a log, have a prefix on each line, or be
//! one of several outputs.

use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome};

/// A short output of clinfo with nothing around it. Several other files in its folder hold damaged
/// copies.
pub(super) const CLEAN: &str = include_str!("../../fixtures/pastes/clean.txt");

/// The arguments that make clprobe print each format that `--from` reads.
pub(super) const FORMATS: [&[&str]; 7] = [
    &["--json"],
    &["--markdown"],
    &["clinfo"],
    &["clinfo", "--raw"],
    &["clinfo", "--json"],
    &["clinfo", "-l"],
    &["clinfo", "-l", "--raw"],
];

/// Writes `text` to a file, and runs clprobe with these arguments and `--from` that file.
pub(super) fn open(text: &str, arguments: &[&str]) -> Outcome {
    let machine = Machine::bare();
    machine.run(&[arguments, &["--from", &machine.write("paste", text)]].concat())
}

/// The report that clprobe reads from `text`. Asserts that it gives no warning.
#[track_caller]
pub(super) fn read(text: &str) -> Value {
    let outcome = open(text, &["--json"]).exits(0);
    assert_eq!(outcome.stderr, "");
    outcome.json()
}

/// Rewrites each line. `change` gets the line's number, counting from 1, and its text.
pub(super) fn map_lines(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| change(number, line) + "\n").collect()
}

#[test]
fn the_clean_output_is_found_in_each_paste_of_it() {
    let clean = read(CLEAN);
    for paste in [
        include_str!("../../fixtures/pastes/after-rocminfo.txt"),
        include_str!("../../fixtures/pastes/ci-timestamps.txt"),
        include_str!("../../fixtures/pastes/wrapped-extensions.txt"),
        &format!("ada@tower:~$ clinfo{CLEAN}"),
        CLEAN.split_once('\n').unwrap().1,
    ] {
        assert_eq!(read(paste), clean, "{paste}");
    }
    for paste in [
        include_str!("../../fixtures/pastes/broken-then-working.txt"),
        include_str!("../../fixtures/pastes/list-then-full.txt"),
    ] {
        let outcome = open(paste, &["--json"]).warns("holds 2 outputs, and this is part 2");
        assert_eq!(outcome.json(), clean, "{paste}");
    }
}

#[test]
fn a_prefix_on_every_line_is_found_in_every_format() {
    let prefixes: [fn(usize) -> String; 8] = [
        |line| format!("2026-01-02T03:04:{:02}.{line}Z ", line / 20),
        |line| format!("Jan 02 03:04:{:02} tower probe[77]: ", line / 20),
        |line| format!("{line:6}\t"),
        |line| format!("#8 {}.{:03} ", line / 100, line % 100),
        |_| "\x1b[36mgpu-1  |\x1b[0m ".into(),
        |line| format!("\x1b_bk;t={line}\x07"),
        |_| "0: ".into(),
        |_| "# ".into(),
    ];
    let machine = Machine::with(&[H100, POCL]);
    for format in FORMATS {
        let clean = machine.run(format).stdout;
        let expected = read(&clean);
        for prefix in prefixes {
            let log = map_lines(&format!("starting\n{clean}done"), |n, line| prefix(n) + line);
            assert!(read(&log) == expected, "{format:?} after {:?}", prefix(1));
        }
    }
}

#[test]
fn an_output_goes_on_when_the_words_of_its_time_stamps_change() {
    let amd = "Number of platforms: 1\n  Platform Name: Acme\n\n  Platform Name: Acme\n\
        Number of devices: 1\n  Device Type: CL_DEVICE_TYPE_GPU\n  Max compute units: 8\n  \
        Name: Acme GPU\n  Vendor: Acme\n";
    for (before, after) in [
        ("11:59:59 AM", "12:00:00 PM"),
        ("31 janvier 2026 오전 11:59:59", "1 février 2026 오후 12:00:00"),
        ("[Sat Jan 31 23:59:59 2026]", "[Sun Feb  1 00:00:00 2026]"),
        ("3/28/2026 11:59:59 pm CET", "3/29/2026 3:00:00 am CEST"),
    ] {
        for clean in [CLEAN, amd] {
            let (expected, lines) = (read(clean), clean.lines().count());
            for change in [2, lines / 2, lines - 1] {
                let stamp = |number| if number < change { before } else { after };
                let log = map_lines(clean, |n, line| format!("{} {line}", stamp(n)));
                assert!(read(&log) == expected, "{log}");
                let two_tasks =
                    map_lines(clean, |n, line| format!("{0} 0: {line}\n{0} 1: {line}", stamp(n)));
                let second = open(&two_tasks, &["--json", "--part", "2"]).exits(0);
                assert!(second.json() == expected, "{two_tasks}");
            }
        }
    }
}

#[test]
fn outputs_whose_lines_take_turns_are_kept_apart() {
    let machines = [Machine::with(&[POCL]), Machine::with(&[H100, CLOVER])];
    for format in [&["--json"][..], &["clinfo"], &["clinfo", "--raw"]] {
        let outputs = machines.each_ref().map(|machine| machine.run(format).stdout);
        let mut lines = outputs.each_ref().map(|output| output.lines());
        let mut log = String::new();
        for _ in outputs[1].lines() {
            for (task, lines) in lines.iter_mut().enumerate() {
                log.extend(lines.next().map(|line| format!("{task}: {line}\n2: other work\n")));
            }
        }
        for (part, output) in ["1", "2"].into_iter().zip(&outputs) {
            assert!(open(&log, &["--json", "--part", part]).json() == read(output), "{format:?}");
        }
    }
}

#[test]
fn several_outputs_of_any_formats_are_never_merged() {
    let (small, large) = (Machine::with(&[POCL]), Machine::with(&[H100, CLOVER]));
    let smalls = FORMATS.map(|format| small.run(format).stdout);
    for format in FORMATS {
        let large = large.run(format).stdout;
        let file = smalls.iter().flat_map(|small| [small.as_str(), &large]).collect::<String>();
        let outcome = open(&file, &["--json"]).warns("holds 14 outputs, and this is part 14");
        assert!(outcome.json() == read(&large), "{format:?}");
    }
    let file = smalls.concat();
    assert!(open(&file, &["--json", "--part", "4"]).json() == read(&smalls[3]));
    open(&file, &["--part", "8"]).exits(2).warns("holds 7 outputs, so there is no part 8");
}

#[test]
fn a_report_is_found_among_other_json() {
    let report = Machine::with(&[POCL]).run(&["--json"]).stdout;
    let compact = serde_json::from_str::<Value>(&report).unwrap().to_string();
    let log = "{\"schema_version\":7,\"level\":\"info\"}\n{\"devices\":[1]}\n".repeat(200);
    for file in [
        format!("{log}{report}{log}"),
        format!("{{\"cut\":[\n{compact}\n{log}"),
        format!("{{\"node\":\"a\",\"report\":{compact}}}"),
        report.replace("  \"loader\"", "MESA: warning\n  \"loader\""),
    ] {
        assert!(read(&file) == read(&report), "{}", &file[..40]);
    }
    let cut_then_whole = format!("{}\n{report}", &report[..report.len() / 2]);
    open(&cut_then_whole, &["-s"]).exits(0).warns("holds 2 outputs");
    open(&cut_then_whole, &["--part", "1"]).exits(2).warns("cut short");
}

#[test]
fn an_output_is_found_within_json_strings() {
    let machine = Machine::with(&[H100, POCL]);
    for format in FORMATS {
        let clean = machine.run(format).stdout;
        let stdout = clean.strip_suffix('\n').unwrap_or(&clean);
        let whole = format!("ok: [n1] => {:#}", json!({ "cmd": "é\\", "stdout": stdout }));
        let by_line = map_lines(&clean, |_, line| {
            json!({ "log": format!("{line}\n"), "stream": "stdout" }).to_string()
        });
        assert!(read(&whole) == read(&clean) && read(&by_line) == read(&clean), "{format:?}");
    }
}

#[test]
fn clinfos_json_is_read_after_a_script_rewrote_it() {
    let report = read(
        r#"{"platforms":[{"CL_PLATFORM_NAME":null}],"devices":[{"online":[
            {"CL_DEVICE_MAX_WORK_ITEM_SIZES":[64.0,2.0,1.0],"CL_DEVICE_GLOBAL_MEM_SIZE":1e+17}]}]}"#,
    );
    let (platform, device) = (&report["platforms"][0], &report["platforms"][0]["devices"][0]);
    assert_eq!(
        json!([platform["name"], device["max_work_item_sizes"], device["global_mem_size"]]),
        json!([null, [64, 2, 1], 100_000_000_000_000_000_u64])
    );
}

#[test]
fn a_warning_shows_the_first_line_that_was_not_understood() {
    let paste = format!(
        "hello\n\n\n{}bye\n",
        CLEAN.replace("  Device Type", "odd   one\nodder\n  Device Type")
    );
    open(&paste, &["-s"]).warns("2 lines of").warns("the first is line 13: odd one\n");
}

#[test]
fn what_is_pasted_in_place_of_a_report_is_named() {
    let machine = Machine::with(&[POCL]);
    let markdown = machine.run(&["report"]).stdout;
    for (paste, what) in [
        (&*machine.run(&[]).stdout, "the tables that clprobe prints"),
        (&machine.run(&["-s"]).stdout, "the tables that clprobe prints"),
        (&machine.run(&["--brief"]).stdout, "`clprobe --brief`"),
        (&machine.run(&["compare", "--markdown"]).stdout, "`clprobe compare`"),
        (&machine.run(&["lint"]).stdout, "`clprobe lint`"),
        (&machine.run(&["lint", "--json"]).stdout, "`clprobe lint`"),
        (&machine.run(&["test", "--json"]).stdout, "`clprobe test`"),
        (&machine.run(&["doctor"]).stdout, "that `clprobe doctor` prints"),
        (markdown.rsplit_once("<details>").unwrap().0, "without the folded block"),
        ("OpenCL Platform #1: Acme\n* Device #1: Acme GPU, 1/2 MB, 8MCU\n", "hashcat"),
        ("0.04 [opencl_init] found 1 platform\n", "darktable"),
    ] {
        open(paste, &[]).exits(2).warns(what).warns("ask for the output of `clprobe report`");
    }
}

#[test]
fn another_programs_list_is_no_device_and_outranks_nothing() {
    let miner = "Number of platforms: 1\n  Profile: FULL_PROFILE\n  Name: Acme\n  Vendor: Acme\n";
    let eglinfo = "Device #0:\n\nDevice #1: llvmpipe\n";
    for other in [miner, eglinfo] {
        open(other, &[]).exits(2).warns("neither a clprobe report nor");
        assert_eq!(read(&format!("{other}{CLEAN}")), read(CLEAN));
    }
}

#[test]
fn backticks_make_no_difference() {
    let by_line =
        map_lines(CLEAN, |_, line| if line.is_empty() { "".into() } else { format!("`{line}`") });
    assert_eq!(read(&by_line), read(CLEAN));
    assert_eq!(read(&format!("`{}`\n", CLEAN.trim_end())), read(CLEAN));
}

#[test]
fn a_saved_report_past_the_limit_on_drivers_is_refused() {
    let mut report = Machine::with(&[POCL]).report(&[]);
    report["drivers"] = json!(vec![report["drivers"][0].clone(); 1025]);
    open(&report.to_string(), &[]).exits(2).warns("it has 1025 drivers, and the limit is 1024");
}

#[test]
fn a_kernel_that_clinfo_only_built_is_not_said_to_have_passed() {
    let machine = Machine::with(&[H100]);
    let paste = machine.save("clinfo.txt", &["clinfo"]);
    machine.run(&["report", "--from", &paste]).prints("| Kernel | built, and not run |");
}

#[test]
fn a_list_of_names_has_no_best_device() {
    let list =
        "Platform #0: One\n `-- Device #0: Some CPU\nPlatform #1: Two\n `-- Device #0: Some GPU\n";
    assert_eq!(open(list, &["--fields", "best"]).stdout, "false\nfalse\n");
}

#[test]
fn a_drivers_complaint_is_told_from_the_posters_words_by_its_form() {
    let complaint =
        "dlerror: libacme.so.2: cannot open shared object file: No such file or directory";
    for before in ["", "$ clinfo\n", "$ clinfo\nThe error I cannot get rid of is this: \n"] {
        let paste =
            format!("{before}{complaint}\nand then it fails\nERROR: clGetPlatformIDs(-1001)\n");
        let report = open(&paste, &["doctor", "--json"]).report();
        assert_eq!(report["loader"]["output"], complaint, "{paste}");
        assert_eq!(report["findings"][0]["cause"], "file-missing");
    }
}

#[test]
fn a_mark_for_a_cut_and_an_older_clinfos_words_give_no_warning() {
    let start =
        "Number of platforms  1\n  Platform Name  One\nNumber of devices  1\n  Device Name  A\n";
    for cut in ["....", "…", "[...]"] {
        let report = read(&format!(
            "{start}{cut}\n    Supported partition types  none specified\n  Max compute units  4\n"
        ));
        let device = &report["platforms"][0]["devices"][0];
        assert_eq!((&device["partition_properties"], &device["units"]), (&json!([]), &json!(4)));
    }
}

#[test]
fn a_missing_file_of_libclc_is_called_that() {
    let paste = "Number of platforms  1\n  Platform Name  Clover\nNumber of devices  1\n  Device Name  AMD CEDAR\n\
        fatal error: cannot open file '/usr/lib64/clc/cedar-r600--.bc': No such file or directory\n\
        \x20 Preferred work group size multiple  <getWGsizes:1200: create kernel : error -46>\n";
    assert_eq!(
        open(paste, &["doctor", "--json"]).report()["findings"][0]["cause"],
        "libclc-missing"
    );
}
