//! Tests that the redactor hides names and identifiers, and leaves the rest of a report unchanged.

use clprobe_findings::assess::{assess_saved, reword_findings};
use clprobe_model::report::{Report, json};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::Redactor;

fn redactor(host: &str, user: &str, home: &str) -> Redactor {
    let mut report = Report::default();
    report.host.name = Some(host.into());
    report.host.user = Some(user.into());
    report.host.home = Some(home.into());
    Redactor::new(&report).unwrap()
}

/// Each case is a text, and what it must become. The cases share one redactor, so their order
/// decides the placeholders' numbers.
#[track_caller]
fn assert_texts(mut redactor: Redactor, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(redactor.text(text), *expected);
    }
}

#[test]
fn names_homes_and_uuids_are_replaced_and_other_text_is_kept() {
    let first = "00000000-0000-0000-0000-000000000001";
    assert_texts(
        redactor("tower.lab.example", "ada", "/srv/people/ada"),
        &[
            ("ada@TOWER: adapter", "user-1@host-1: adapter"),
            ("\x1b[1;32mada\x1b[0m", "\x1b[1;32muser-1\x1b[0m"),
            ("0,GPU-4b2c1a9f-8d3e-6f7a-0000-111122223333", &format!("0,GPU-{first}")),
            ("uuid~4B2C1A9F", &format!("uuid~{first}")),
            ("id 4b2c1a9f8d3e6f7a0000111122223333.", &format!("id {first}.")),
            ("GPU-accelerated", "GPU-accelerated"),
            ("/srv/people/ada/.cache -L/srv/people/ada", "/home/user-1/.cache -L/home/user-1"),
            ("/scratch/ada/lib:/tmp/pocl-ada", "/scratch/user-1/lib:/tmp/pocl-user-1"),
            (
                "/home/bob/lib.so and /home/bob, by bob",
                "/home/user-2/lib.so and /home/user-2, by user-2",
            ),
            (r"C:\Users\Eve Q\a.dll", r"C:\Users\user-3\a.dll"),
            (r"in C:\Users\Joe O'Neil it failed", r"in C:\Users\user-4 it failed"),
            ("/mnt/c/Users/Eve Q/a", "/mnt/c/Users/user-3/a"),
        ],
    );
}

#[test]
fn a_name_in_any_alphabet_is_hidden_in_either_case() {
    for (name, other) in
        [("jürgen", "JÜRGEN"), ("ИВАН", "иван"), ("νικος", "ΝΙΚΟΣ"), ("strauß", "STRAUSS")]
    {
        assert_texts(
            redactor("büro", name, &format!("/home/{name}")),
            &[
                (&format!("İ {other}@BÜRO"), "İ user-1@host-1"),
                (&format!(r"C:\Users\{other}\a.dll"), r"C:\Users\user-1\a.dll"),
            ],
        );
    }
}

#[test]
fn an_account_is_hidden_in_each_of_its_spellings() {
    assert_texts(
        redactor("pc", "ada@corp.example", "/home/ada@corp.example"),
        &[("ada, ada@corp.example and /tmp/ada", "user-1, user-1 and /tmp/user-1")],
    );
    assert_texts(
        redactor("PC", "ada", r"C:\Users\Ada van Lovelace"),
        &[
            ("c:/users/ada van lovelace", r"C:\Users\user-1"),
            (r"D:\Lovelace\a.dll", r"D:\user-1\a.dll"),
        ],
    );
    assert_texts(redactor("pc", "", "/srv/ada"), &[("ada said", "user-1 said")]);
}

#[test]
fn a_name_that_is_a_common_word_does_not_change_system_paths() {
    assert_texts(
        redactor("10.0.0.5", "dev", "/home/dev"),
        &[
            ("dev@10.0.0.5: /dev/nvidia0 535.10.01", "user-1@host-1: /dev/nvidia0 535.10.01"),
            ("/home/dev/lib/a.so", "/home/user-1/lib/a.so"),
        ],
    );
    assert_texts(
        redactor("kfd", "nvidia", "/"),
        &[("nvidia ran nvidia-smi on NVIDIA /dev/kfd", "user-1 ran nvidia-smi on NVIDIA /dev/kfd")],
    );
}

#[test]
fn the_user_behind_sudo_is_hidden_too() {
    let mut report = saved_report();
    report["host"] = json!({ "user": "root", "home": "/root", "sudo_user": "ada" });
    report["loader"]["output"] = "ada cannot read /scratch/ada or /mnt/root/a".into();
    let redacted = serde_json::to_value(redacted(&report)).unwrap();
    assert_eq!(
        redacted["host"],
        json!({ "user": "user-1", "home": "/home/user-1", "sudo_user": "user-2" })
    );
    assert_eq!(redacted["loader"]["output"], "user-2 cannot read /scratch/user-2 or /mnt/user-1/a");
}

#[test]
fn a_host_name_is_hidden_in_the_kernel_release_unless_it_is_an_ordinary_part() {
    for (host, release, expected) in [
        ("tower", "6.6.1-gentoo-tower", "6.6.1-gentoo-host-1"),
        ("39", "6.8.0-39-generic", "6.8.0-39-generic"),
        ("arch", "6.8.7-arch1-1", "6.8.7-arch1-1"),
    ] {
        let mut report = saved_report();
        report["host"] = json!({ "name": host, "kernel": release });
        assert_eq!(redacted(&report).host.kernel.unwrap(), expected);
    }
}

fn saved_report() -> Json {
    let saved = include_str!("../../../../tests/fixtures/report-v1.json");
    let mut report: Json = serde_json::from_str(saved).unwrap();
    report["redacted"] = false.into();
    report
}

fn open(report: &Json) -> Report {
    assess_saved(json::read(&report.to_string()).unwrap())
}

fn redacted(report: &Json) -> Report {
    let report = open(report);
    let mut redacted = Redactor::new(&report).unwrap().report(report).unwrap();
    reword_findings(&mut redacted);
    redacted
}

/// Names that are also values, parts of system paths, or words of findings.
#[rustfmt::skip]
const AWKWARD_NAMES: [&str; 24] = [
    "dev", "usr", "lib", "etc", "gpu", "ok", "nvidia", "nvidia0", "linux", "debian", "x86_64", "iris",
    "driver", "error", "sandboxed", "user", "host", "535", "10", "10.0.0.5", "H100", "OpenCL", "root",
    "ada@corp.example",
];

fn any_name() -> impl Strategy<Value = String> {
    prop_oneof![
        prop::sample::select(&AWKWARD_NAMES[..]).prop_map(String::from),
        "[a-zé][a-z0-9_-]{2,9}[a-z]"
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_user_name_is_hidden_in_folders_outside_system_paths(
        user in "zo[a-z]{3,8}",
        parent in prop::sample::select(&["/usr/workspace", "/scratch", "/usr/local/work", "/gpfs/u"][..]),
        (before, after) in ("([0-9]{4}|my_)?", "([0-9]{1,4}|-old)?"),
    ) {
        let path = |name: &str| format!("{parent}/{before}{name}{after}/lib");
        prop_assert_eq!(redactor("pc", &user, "/").text(&path(&user)), path("user-1"));
    }

    #[test]
    fn any_name_is_hidden_in_text_and_homes_and_nothing_else_changes(user in any_name(), host in any_name()) {
        prop_assume!(user != host);
        let mut report = saved_report();
        report["host"] = json!({
            "name": host, "user": user, "home": format!("/home/{user}"), "os": "linux",
            "arch": "x86_64", "os_name": "Debian GNU/Linux 12", "distribution": ["debian"],
            "sandbox": "container", "nvidia": { "version": "535.10.01", "uvm_loaded": true },
            "device_nodes": [{ "path": "/dev/nvidia0", "accessible": false, "mode": "660", "gid": 44 }],
            "environment": { "RUSTICL_ENABLE": "iris", "LD_LIBRARY_PATH": format!("/usr/lib:/home/{user}/lib") },
        });
        report["loader"]["output"] = format!("{user} at \x1b[1m{host}: /dev/nvidia0 535.10.01").into();
        report["novelty"] = json!({ "log": format!("by {user}."), "state": "gpu" });
        let mut expected = serde_json::to_value(open(&report)).unwrap();
        let redacted = redacted(&report);
        let mut found = serde_json::to_value(&redacted).unwrap();

        let drawn_again = serde_json::to_value(assess_saved(redacted)).unwrap();
        prop_assert_eq!(&drawn_again["findings"], &found["findings"]);
        for report in [&mut expected, &mut found] {
            let findings = report["findings"].as_array().unwrap().iter();
            report["findings"] = findings.map(|finding| finding["id"].clone()).collect();
            for platform in report["platforms"].as_array_mut().unwrap() {
                for device in platform["devices"].as_array_mut().unwrap() {
                    device.as_object_mut().unwrap().retain(|key, _| !key.ends_with("uid"));
                }
            }
        }
        expected["host"]["name"] = "host-1".into();
        expected["host"]["user"] = "user-1".into();
        expected["host"]["home"] = "/home/user-1".into();
        expected["host"]["environment"]["LD_LIBRARY_PATH"] = "/usr/lib:/home/user-1/lib".into();
        for key in ["host", "platforms", "findings"] {
            prop_assert_eq!(&found[key], &expected[key]);
        }
        prop_assert_eq!(&found["loader"]["output"], "user-1 at \x1b[1mhost-1: /dev/nvidia0 535.10.01");
        prop_assert_eq!(&found["novelty"], &json!({ "log": "by user-1.", "state": "gpu" }));
    }
}
