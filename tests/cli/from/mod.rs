//! Reports that travel: `--from`, `--markdown` and `--redact`.

mod damaged;
mod pastes;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::support::scripts::*;
use crate::support::{Machine, Outcome, ids, problems};

const VERSION_1: &str = include_str!("../../fixtures/report-v1.json");
const VERSION_1_MARKDOWN: &str = include_str!("../../fixtures/report-v1.md");

fn troubled() -> Machine {
    let machine =
        Machine::with(&[H100, &with(EVERYTHING, "fault 0x1002 abort\nfault 0x410F torn")]);
    machine.register("gone", &machine.path("gone.dll"));
    machine
}

#[test]
fn a_report_of_schema_version_1_opens_whole() {
    let machine = Machine::bare();
    let folded = VERSION_1_MARKDOWN.lines().find(|line| line.starts_with('{')).unwrap();
    for (file, json) in [(VERSION_1, VERSION_1), (VERSION_1_MARKDOWN, folded)] {
        let mut opened = machine.report(&["--from", &machine.write("saved", file)]);
        let saved: Value = serde_json::from_str(json).unwrap();
        // Findings are worked out again, and their words may improve.
        assert!(ids(&saved).iter().all(|id| ids(&opened).contains(id)));
        opened["findings"] = saved["findings"].clone();
        assert_holds(&opened, &saved, "");
    }
}

#[test]
fn the_first_releases_compressed_block_opens_whole() {
    let file = include_str!("../../fixtures/report-v1-compressed.md");
    // Unpack the block as the manual says to, without clprobe's own code.
    let block = file.split("-----").nth(2).unwrap();
    let gzip = BASE64_STANDARD.decode(block.split_whitespace().collect::<String>()).unwrap();
    let saved: Value = serde_json::from_reader(GzDecoder::new(&gzip[..])).unwrap();

    let machine = Machine::bare();
    let mut opened = machine.report(&["--from", &machine.write("saved", file)]);
    assert_eq!(opened["platforms"].as_array().unwrap().len(), 5);
    assert!(ids(&saved).iter().all(|id| ids(&opened).contains(id)));
    opened["findings"] = saved["findings"].clone();
    assert_holds(&opened, &saved, "");
}

#[test]
fn saved_trials_and_applications_open_whole() {
    let machine = Machine::bare();
    for (file, id) in [
        (include_str!("../../fixtures/trials-v1/variable.json"), "kernel-build-failed"),
        (include_str!("../../fixtures/trials-v1/fix.md"), "environment-hides-devices"),
        (include_str!("../../fixtures/trials-v1/application.json"), "application-sees-less"),
        (include_str!("../../fixtures/trials-v1/application.md"), "application-sees-less"),
    ] {
        let mut opened = machine.report(&["--from", &machine.write("saved", file)]);
        assert_eq!(
            (problems(&opened), &opened["findings"][0]["verified"]),
            (vec![id], &json!(true))
        );
        if let Ok(saved) = serde_json::from_str::<Value>(file) {
            opened["findings"] = saved["findings"].clone();
            assert_holds(&opened, &saved, "");
        }
    }
}

#[test]
fn reports_of_release_0_2_open_whole_and_reach_the_same_verdict() {
    let machine = Machine::bare();
    for (name, id, cause, is_verified) in [
        ("build-variable.json", "kernel-build-failed", "environment-variable", true),
        // That release called this fix verified, though it costs the other driver's device.
        ("conflict.json", "driver-conflict", "driver-conflict", false),
        ("hidden-device.md", "environment-hides-devices", "environment-variable", true),
        ("looked-for.json", "application-loads-no-opencl", "loader-missing", false),
        ("memory-limit.json", "driver-dependency-missing", "resource-limit", true),
        ("own-library.json", "application-sees-less", "own-library", true),
        ("own-variable.md", "application-sees-less", "environment-variable", true),
    ] {
        let file = format!("{}/tests/fixtures/v1-of-0.2/{name}", env!("CARGO_MANIFEST_DIR"));
        let mut opened = machine.report(&["--from", &file]);
        let found = crate::support::finding(&opened, id);
        assert_eq!(problems(&opened), [id], "{name}");
        assert_eq!((&found["cause"], found["verified"] == true), (&json!(cause), is_verified));

        // A Markdown report holds its JSON on one line.
        let text = std::fs::read_to_string(&file).unwrap();
        let json = text.lines().find(|line| line.starts_with("{\"")).unwrap_or(&text);
        let saved: Value = serde_json::from_str(json).unwrap();
        opened["findings"] = saved["findings"].clone();
        assert_holds(&opened, &saved, name);
    }
}

/// Everything in `saved` is in `opened`, which may have gained derived keys.
fn assert_holds(opened: &Value, saved: &Value, path: &str) {
    match (opened, saved) {
        (_, Value::Object(fields)) => {
            assert!(opened.is_object(), "{path}");
            for (key, field) in fields {
                assert_holds(&opened[key], field, &format!("{path}/{key}"));
            }
        }
        (Value::Array(opened_items), Value::Array(items)) => {
            assert_eq!(opened_items.len(), items.len(), "{path}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(&opened_items[index], item, &format!("{path}/{index}"));
            }
        }
        _ => assert_eq!(opened, saved, "{path}"),
    }
}

#[test]
fn a_saved_report_renders_as_the_live_run_did() {
    let machine = troubled();
    let (json, markdown) =
        (machine.save("r.json", &["--json"]), machine.save("r.md", &["--markdown"]));
    let views: [&[&str]; 7] = [
        &[],
        &["-s"],
        &["--json"],
        &["--markdown"],
        &["-l"],
        &["--fields", "id,uuid"],
        &["require", "kind=gpu"],
    ];
    for view in views {
        let live = machine.run(view).stdout;
        for file in [&json, &markdown] {
            assert_eq!(
                Machine::bare()
                    .run(&[view, &["--from", file]].concat())
                    .exits(0)
                    .stdout
                    .replace(" This command is for the reporter's machine:", "")
                    .replace(" This command is for the reporter\\'s machine:", ""),
                live,
                "{view:?}"
            );
        }
    }
}

#[test]
fn every_kind_of_report_is_saved_again_unchanged() {
    let machine = troubled();
    let kinds: [&[&str]; 6] = [
        &["doctor"],
        &["report"],
        &["-A", "--image-formats"],
        &["-d", "1", "--prop", "uuid"],
        &["--redact", "-t", "gpu"],
        &["--isolate"],
    ];
    for kind in kinds {
        let saved = machine.save("r.json", &[kind, &["--json"]].concat());
        let again = Outcome::of(
            machine.command(&["--from", "-", "--json"]).stdin(std::fs::File::open(&saved).unwrap()),
        );
        again.report();
        assert_eq!(again.stdout, std::fs::read_to_string(&saved).unwrap(), "{kind:?}");
    }
}

#[test]
fn a_later_releases_keys_are_kept_and_its_schema_refused() {
    let machine = troubled();
    let mut report = machine.doctor();
    let device = "/platforms/0/devices/0";
    let places =
        ["", "/tool", "/host", "/loader", "/drivers/0", "/platforms/0", device, "/findings/0"]
            .map(String::from);
    for place in places.into_iter().chain(
        ["/pci_bus_info_khr", "/kernel", "/kernel/stages/0"].map(|rest| format!("{device}{rest}")),
    ) {
        report.pointer_mut(&place).unwrap()["novelty"] = json!({ "depth": [1.5] });
    }
    report.pointer_mut(device).unwrap()["errors"]["other_novelty"] =
        json!({ "error": "new_cause" });
    let finding = json!({ "id": "new-finding", "severity": "note", "cause": "new-cause", "message": "m", "fix": "f", "drivers": [], "devices": [] });
    report["findings"].as_array_mut().unwrap().push(finding);
    assert_eq!(
        machine.run(&["--json", "--from", &machine.write("r.json", report.to_string())]).json(),
        report
    );

    report["tool"]["version"] = "99.0.0".into();
    report["host"]["sandbox"] = "novelty".into();
    let file = machine.write("r.json", report.to_string());
    machine.run(&["--from", &file]).exits(2).warns("needs clprobe 99.0.0").warns("`novelty`");

    report["schema_version"] = 2.into();
    machine
        .run(&["--from", &machine.write("r.json", report.to_string())])
        .exits(2)
        .warns("schema_version 2");
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    let machine = Machine::with(&[H100, POCL]);
    let formats: [&[&str]; 5] =
        [&["--json"], &["--markdown"], &["clinfo"], &["clinfo", "--raw"], &["clinfo", "--json"]];
    for format in formats {
        let clean = machine.run(format).stdout;
        let each_line = |change: &dyn Fn(&str) -> String| {
            clean.lines().map(|line| change(line) + "\n").collect::<String>().into_bytes()
        };
        let mut variants = vec![
            clean.replace('\n', "\r\n").into_bytes(),
            format!("\u{FEFF}{clean}").into_bytes(),
            format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("Here {{\"is\": 1}} mine:\n```\nPS C:\\> clinfo\nMESA: warning\n{clean}$ \n```\nThanks").into_bytes(),
            clean.trim_end().into(),
            each_line(&|line| format!("\t  {line}")),
            each_line(&|line| format!("\u{2003}\u{3000}{line}")),
            each_line(&|line| format!("> > {line}")),
            each_line(&|line| format!("\x1b[1m{}\x1b[0m ", line.replace(' ', "\u{A0}"))),
            clean.replace('\n', "\r").into_bytes(),
        ];
        if format == ["--json"] {
            let mut sorted: Value = serde_json::from_str(&clean).unwrap();
            sorted.sort_all_objects();
            machine.run(&["diff", &machine.write("sorted", sorted.to_string())]).exits(0);
        }
        if format[0] == "clinfo" && !format.contains(&"--json") {
            let spaces = regex_lite::Regex::new(r"^ +| {3,}").unwrap();
            variants.push(each_line(&|line| spaces.replace_all(line, " ").into()));
            variants.push(each_line(&|line| format!("> {line}\nlibfoo: noise")));
        }
        let expected = machine.report(&["--from", &machine.write("clean", &clean)]);
        assert_eq!(expected["platforms"][1]["devices"][0]["kind"], "cpu");
        for (index, variant) in variants.iter().enumerate() {
            assert_eq!(
                machine.report(&["--from", &machine.write("variant", variant)]),
                expected,
                "{format:?} {index}"
            );
        }
    }
}

#[test]
fn a_drivers_own_odd_characters_are_not_taken_for_a_pastes() {
    let name = "> a\u{A0}b\x1b[1m\r";
    let machine = Machine::with(&[&with(POCL, &text(0x102B, name))]);
    for format in ["--json", "--markdown"] {
        let opened = machine.report(&["--from", &machine.save("saved", &[format])]);
        assert_eq!(opened["platforms"][0]["devices"][0]["name"], name, "{format}");
    }
}

#[test]
fn both_of_clinfos_lists_are_read() {
    let empty = platform_only(CLOVER, "");
    let machine = Machine::with(&[&empty, &(with(H100, "") + &device_of(CLOVER)), POCL]);
    let names = ["--fields", "id,name,platform.name"];
    for list in [&["clinfo", "-l"][..], &["clinfo", "-l", "--raw"]] {
        let (clean, live) = (machine.run(list).stdout, machine.run(&names).stdout);
        for ending in ["\n", " \n"] {
            let file = machine.write("list", clean.replace('\n', ending));
            let opened = machine.run(&[&names[..], &["--from", &file]].concat());
            assert_eq!((&opened.stdout, &*opened.stderr), (&live, ""), "{list:?} {ending:?}");
        }
    }
}

#[test]
fn what_is_no_report_is_refused_by_name_and_cause() {
    let machine = Machine::bare();
    let wrong_type =
        VERSION_1.replace("\"max_compute_units\": 132", "\"max_compute_units\": \"many\"");
    for (contents, cause) in [
        ("", "it is empty"),
        ("a shopping list", "neither a clprobe report nor"),
        ("0: milk\n1: eggs", "neither a clprobe report nor"),
        ("{\"name\": \"a package\"}", "neither a clprobe report nor"),
        (&VERSION_1[..VERSION_1.len() / 2], "cut short"),
        (&wrong_type, "`max_compute_units` has the wrong type"),
        (&"{\"a\":".repeat(100_000), "cut short"),
        (&format!("{{ \"platforms\" : {}", "[".repeat(100_000)), "nested more than"),
    ] {
        machine
            .run(&["--from", &machine.write("input.txt", contents)])
            .exits(2)
            .warns("input.txt")
            .warns(cause);
    }
    std::fs::File::create(machine.path("huge")).unwrap().set_len((64 << 20) + 1).unwrap();
    machine.run(&["--from", "huge"]).exits(2).warns("64 MiB");
    machine.run(&["--from", "absent"]).exits(2).warns("absent");
}

#[test]
fn a_dump_cut_short_gives_what_it_has_and_no_more() {
    let machine = Machine::with(&[H100, POCL]);
    let formats: [(&[&str], &str); 3] =
        [(&[], "85017493504"), (&["--raw"], "85017493504"), (&["--json"], "85017493504")];
    for (format, torn) in formats {
        let text = machine.run(&[&["clinfo"], format].concat()).stdout;
        let report = machine
            .report(&["--from", &machine.write("cut", &text[..text.find(torn).unwrap() + 4])]);
        let device = &report["platforms"][0]["devices"][0];
        assert_eq!(
            json!([
                device["max_compute_units"],
                device["global_mem_size"],
                report["imported"]["complete"]
            ]),
            json!([132, null, false])
        );
        assert_eq!(
            (ids(&report), report["platforms"].as_array().unwrap().len()),
            (vec![], 2),
            "{format:?}"
        );
    }
}

#[test]
fn a_dumps_kernel_line_and_strange_lines_are_reported() {
    let machine = Machine::with(&[&with(POCL, "fault build error -11")]);
    let text = machine
        .run(&["clinfo"])
        .stdout
        .replace("<create", "<getWGsizes:1504: create")
        .replace("  Device Profile", "odd\nodder\n  Device Profile");
    let outcome = machine
        .run(&["doctor", "--json", "--from", &machine.write("dump", text)])
        .exits(1)
        .warns("2 lines of");
    assert_eq!(problems(&outcome.report()), ["kernel-build-failed"]);
}

#[test]
fn the_output_of_amds_program_is_read() {
    let text = "Number of platforms:\t\t 1\n  Platform Profile:\t FULL_PROFILE\n  Platform Name:\t Made up\n\n  Platform Name:\t Made up\n\
        Number of devices:\t 1\n  Device Type:\t CL_DEVICE_TYPE_GPU\n  Vendor ID:\t 1002h\n  Board name:\t A Board\n\
        Device Topology:\t PCI[ B#-60, D#0, F#1 ]\n Max work items[0]:\t 8\n Max work items[1]:\t 4\n  Max clock frequency:\t 900Mhz\n\
        Local memory type:\t Scratchpad\n  Queue on Host properties:\n Out-of-Order:\t No\n Profiling :\t Yes\n  Name:\t gfx1\n  Extensions:\t cl_a cl_b \n";
    let machine = Machine::bare();
    let fields = "display_name,name,vendor_id,pci_address,max_work_item_sizes,max_clock_frequency,local_mem_type,queue_properties,extensions";
    let outcome = machine.run(&["--from", &machine.write("dump", text), "--fields", fields]);
    assert_eq!(
        (&*outcome.stdout, &*outcome.stderr),
        ("A Board\tgfx1\t4098\t0000:c4:00.1\t8,4\t900\tlocal\tprofiling_enable\tcl_a,cl_b\n", "")
    );
}

#[test]
fn large_machines_fit_a_github_comment_and_open_whole() {
    let other_arcs = (1..8).map(|n| device_of(&with(ARC, &format!("0x106A {n:032x}"))));
    let eight_gpus = with(ARC, "") + &other_arcs.collect::<String>();
    for (scripts, heading) in [
        (&[&eight_gpus, INTEL_CPU][..], "### Devices 0:0 to 0:7: "),
        (&[ARC, H100, NAVI, MALI, INTEL_CPU, POCL_6], "### Device 5:0: "),
    ] {
        let machine = Machine::with(scripts);
        let saved = machine.save("r.json", &["report", "--json"]);
        let outcome = machine.run(&["report", "--from", &saved]).prints(heading).prints("-BEGIN ");
        assert!(outcome.stdout.chars().count() <= 65_536 && outcome.stderr.is_empty());

        let logged = outcome.stdout.lines().map(|line| format!("12:00:01 {line}\r\n"));
        let opened =
            machine.run(&["--json", "--from", &machine.write("r.md", logged.collect::<String>())]);
        assert!(opened.stdout == std::fs::read_to_string(&saved).unwrap());

        let cut = &outcome.stdout[..outcome.stdout.len() - 200];
        machine.run(&["--from", &machine.write("r.md", cut)]).exits(2).warns("cut short");
    }
}

#[test]
fn the_folded_report_is_plain_if_it_fits_that_way_or_in_no_way() {
    let plain = "```json\n{\"schema_version\":1,";
    Machine::with(&[H100, INTEL_CPU, POCL, CLOVER]).run(&["report"]).exits(0).prints(plain);
    Machine::with(&[&with(POCL, &text(0x102D, &"long ".repeat(14_000)))])
        .run(&["--markdown"])
        .exits(0)
        .prints(plain)
        .warns("attach it as a file");
}

#[test]
fn redaction_reaches_every_format_and_every_message() {
    let machine = Machine::with(&[&with(EVERYTHING, "fault 0x1002 abort")]);
    let mut report = machine.doctor();
    let [uuid, luid] = ["uuid", "luid"]
        .map(|key| report["platforms"][0]["devices"][0][key].as_str().unwrap().to_owned());
    report["host"] = json!({ "name": "ada-desk", "user": "lovelace", "home": "/srv/al", "environment": { "CUDA_VISIBLE_DEVICES": format!("GPU-{uuid}") } });
    report["drivers"][0]["source"] = "/srv/al/conda/a.icd".into();
    report["drivers"][0]["faults"][0]["output"] =
        format!(r"lovelace@ADA-DESK: {uuid} {luid} in C:\Users\Byron\x").into();
    let saved = machine.write("r.json", report.to_string());
    let stand_in = "00000000-0000-0000-0000-000000000001";
    let views: [(&[&str], i32, &str); 8] = [
        (&[], 0, "user-1@host-1"),
        (&["--json"], 0, stand_in),
        (&["--markdown"], 0, stand_in),
        (&["--raw"], 0, stand_in),
        (&["--fields", "uuid,luid"], 0, stand_in),
        (&["doctor"], 1, "user-1@host-1"),
        (&["report"], 0, stand_in),
        (&["require", "uuid~x"], 3, stand_in),
    ];
    for (view, code, redacted) in views {
        let outcome = machine.run(&[view, &["--from", &saved, "--redact"]].concat()).exits(code);
        let shown =
            if view.first() == Some(&"require") { &outcome.stderr } else { &outcome.stdout };
        assert!(shown.contains(redacted), "{view:?}: {shown}");
        let all = (outcome.stdout + &outcome.stderr).to_lowercase();
        for secret in [&uuid, &luid, "ada-desk", "lovelace", "/srv/al", "byron"] {
            assert!(!all.contains(secret), "{secret} in {view:?}");
        }
    }
    let redacted = machine.report(&["report", "--from", &saved]);
    assert_eq!(
        json!([redacted["redacted"], redacted["platforms"][0]["devices"][0]["uuid"]]),
        json!([true, "00000000-0000-0000-0000-000000000001"])
    );
}

#[test]
fn a_partial_dump_claims_no_more_than_it_shows() {
    let machine = Machine::with(&[H100, POCL]);
    let names = machine.save("names", &["clinfo", "--prop", "name"]);
    assert_eq!(machine.run(&["--from", &names, "--fields", "id"]).stdout, "0:0\n1:0\n");
    let text = machine.run(&["clinfo"]).stdout;
    let cut = machine.write("cut", &text[..text.find("  Device Profile").unwrap()]);
    assert!(!machine.run(&["-s", "--from", &cut]).stdout.contains("has no device"));
    machine.run(&["doctor", "--from", &cut]).prints("Cannot tell");
}
