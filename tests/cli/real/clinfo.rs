//! Compares the output of `clprobe clinfo` (the *drop-in*) with that of the real clinfo, on the
//! same drivers.
//!
//! The drop-in must match clinfo 3.0.25.02.14, apart from the known mistakes of clinfo that this
//! file excuses. It must also print every line that the previous release, 3.0.23.01.25, prints. In
//! this file "ours" is the drop-in's output, and "theirs" is clinfo's.

use std::process::Command;

use regex_lite::Regex;
use serde_json::Value;

use super::{path_from_ci, with_ocl_icd, with_real_drivers};
use crate::support::scripts::*;
use crate::support::{Machine, Outcome};

const FLAGS: [&str; 26] = [
    "",
    "--raw",
    "--json",
    "-l",
    "-l --raw",
    "-a",
    "-A",
    "--raw -a",
    "--raw -A",
    "--json -a",
    "--raw --human",
    "-d 0:0",
    "-d0:1 --raw",
    "-d 1:0 -l",
    "-d 0:0 --json",
    "--prop mem",
    "--prop name -l",
    "--prop Max-Work -d 0:0",
    "--prop version --json",
    "--offline",
    "--offline -l",
    "--null-platform --raw",
    "-l --json",
    "-d 0:0 -d 1:0",
    "--prop name --prop vendor",
    "--prop atomic",
];

/// Parts of the lines and keys that clinfo gets wrong. `docs/clinfo.md` says that the drop-in
/// differs there on purpose.
const MISPRINTED: [&str; 14] = [
    "  Capabilities  ",
    "QUEUE_FAMILY_PROPERTIES",
    "Global free memory",
    "GLOBAL_FREE_MEMORY",
    "LUID ",
    "LUID_KHR",
    "Node Mask",
    "NODE_MASK",
    "Topology (NV)",
    "planar YUV",
    "P2P devices (AMD)",
    "CL_DEVICE_P2P_DEVICES_AMD",
    "Core Temperature",
    "CORE_TEMPERATURE",
];

/// The six 4-byte answers that clinfo reads as 8 bytes, so that the upper half is left over from
/// the previous query. Each is listed by its label and by its raw name.
const READ_TOO_WIDE: [&str; 12] = [
    "Base address alignment for 2D",
    "IMAGE_BASE_ADDRESS_ALIGNMENT",
    "Pitch alignment",
    "IMAGE_PITCH_ALIGNMENT",
    "size per CU",
    "SIZE_PER_COMPUTE_UNIT",
    "atomic counters",
    "MAX_ATOMIC_COUNTERS",
    "  Preferred size",
    "ON_DEVICE_PREFERRED_SIZE",
    "  Max size  ",
    "ON_DEVICE_MAX_SIZE",
];

fn is_excused(line: &str) -> bool {
    MISPRINTED.iter().chain(&READ_TOO_WIDE).any(|label| line.contains(label))
}

/// The release that is installed on Debian 12.
const PREVIOUS_CLINFO: &str = "clinfo";

fn clinfo(program: &str, machine: &Machine, flags: &[&str]) -> String {
    output_of_clinfo(machine.program(program).args(flags).env("TZ", "UTC"))
}

/// Runs clinfo, and returns its output without the function names and line numbers that its error
/// messages start with.
pub fn output_of_clinfo(command: &mut Command) -> String {
    let text = Outcome::of(command).exits(0).stdout;
    Regex::new(r"<\w+:\d+: ").unwrap().replace_all(&text, "<").into()
}

/// Reduces each row about floating-point atomics to the part that clinfo prints correctly, which is
/// the global flags. clinfo prints those a second time in place of the local ones, and garbles the
/// raw name of the third.
fn without_local_atomics(text: &str) -> String {
    let rewrites = [
        (
            r"(?m)^(    Global Min/Max .*\n)(?:    (?:Global|Local) \w+(?:/\w+)? +(?:Yes|No)\n){3}",
            "$1",
        ),
        (r"(CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXT)CL_UNKNOWN\w+", "$1"),
    ];
    let mut text = text.to_owned();
    for (pattern, replacement) in rewrites {
        text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into();
    }
    let list = Regex::new(r#"(?:"?CL_(?:GLOBAL|LOCAL)_FP_ATOMIC_\w+"?(?: \| |, ?)?)+"#).unwrap();
    let global_names = |found: &regex_lite::Captures| {
        let (quote, separator) = if found[0].starts_with('"') { ("\"", ",") } else { ("", " | ") };
        let names = ["LOAD_STORE", "ADD", "MIN_MAX"]
            .map(|name| format!("{quote}CL_GLOBAL_FP_ATOMIC_{name}_EXT{quote}"));
        names.into_iter().filter(|name| found[0].contains(name)).collect::<Vec<_>>().join(separator)
    };
    list.replace_all(&text, global_names).into()
}

fn drop_in(machine: &Machine, flags: &[&str]) -> String {
    machine.run(&[&["clinfo"], flags].concat()).exits(0).stdout
}

/// Sets the value of every excused key to null, at any depth.
fn excuse_keys(json: &mut Value) {
    match json {
        Value::Object(object) => object.iter_mut().for_each(|(key, value)| {
            if is_excused(key) { *value = Value::Null } else { excuse_keys(value) }
        }),
        Value::Array(items) => items.iter_mut().for_each(excuse_keys),
        _ => {}
    }
}

/// Compares the drop-in with both releases of clinfo. [`assert_agree`] explains `exact`.
fn compare(machine: &Machine, exact: bool) {
    for flags in FLAGS {
        let flags: Vec<_> = flags.split_whitespace().collect();
        let theirs = clinfo(&path_from_ci("NEWEST_CLINFO"), machine, &flags);
        assert_agree(&flags, &theirs, &drop_in(machine, &flags), exact);
    }
    keeps_the_previous_releases_lines(machine);
}

/// Asserts that two outputs for these flags agree. Without `exact`, blank lines and the excused
/// lines may differ. The local floating-point atomics are never compared.
pub fn assert_agree(flags: &[&str], theirs: &str, ours: &str, exact: bool) {
    let [theirs, ours] = [theirs, ours].map(without_local_atomics);
    if flags.contains(&"--json") {
        let valid = Regex::new(r"\[ 0x[0-9a-f]+ \]").unwrap().replace_all(&theirs, "[]");
        let [mut theirs, mut ours] =
            [&valid, &*ours].map(|text| serde_json::from_str::<Value>(text).unwrap());
        if !exact {
            [&mut theirs, &mut ours].into_iter().for_each(excuse_keys);
        }
        assert!(
            ours == theirs,
            "{flags:?}: {:?}",
            format!("{ours:#}").lines().zip(format!("{theirs:#}").lines()).find(|(a, b)| a != b)
        );
        return;
    }
    // clinfo misplaces its blank lines from the second platform on.
    let blanks_count = exact && !flags.contains(&"--null-platform");
    let [theirs, ours] = [&theirs, &ours].map(|text| {
        text.split('\n').filter(|line| blanks_count || !line.is_empty()).collect::<Vec<_>>()
    });
    for (theirs, ours) in theirs.iter().zip(&ours) {
        let is_misprinted = !exact && is_excused(theirs) && is_excused(ours);
        // clinfo names the NULL platform when it creates a context, which the loader refuses.
        let is_refused =
            flags.contains(&"--null-platform") && theirs.ends_with("<create context : error -32>");
        assert!(is_misprinted || is_refused || ours == theirs, "{flags:?}:\n{ours}\n{theirs}");
    }
    assert_eq!(ours.len(), theirs.len(), "{flags:?}");
}

/// Asserts that scripts written for the previous release of clinfo still find the lines that they
/// expect.
fn keeps_the_previous_releases_lines(machine: &Machine) {
    for flags in [&[][..], &["--raw"], &["-l"]] {
        assert_lines_kept(
            flags,
            &clinfo(PREVIOUS_CLINFO, machine, flags),
            &drop_in(machine, flags),
        );
    }
}

/// Asserts that `ours` has every line of `theirs` in the same order, apart from blank and excused
/// lines. It may have more.
pub fn assert_lines_kept(flags: &[&str], theirs: &str, ours: &str) {
    let mut ours = ours.lines();
    for line in theirs.lines().filter(|line| !line.is_empty() && !is_excused(line)) {
        // The newest release has a word for this bit of Arm's scheduling controls.
        let line = line
            .replace("allocation, 0x80", "allocation, Compute unit limit")
            .replace("_ARM | 0x80", "_ARM | CL_DEVICE_SCHEDULING_COMPUTE_UNIT_LIMIT_ARM");
        assert!(ours.any(|our_line| our_line == line), "{flags:?}: {line}");
    }
}

/// Asserts that `--from` reads each of clinfo's three formats to the values that clprobe gets from
/// the driver, and recovers more than four fifths of the first device's keys.
fn assert_reads_back(machine: &Machine) {
    let count = |report: &Value| report["platforms"][0]["devices"][0].as_object().unwrap().len();
    let live = machine.save("live", &["--json", "-a"]);
    for flags in [&[][..], &["--raw"], &["--json"]] {
        let dump = machine.write("dump", clinfo(PREVIOUS_CLINFO, machine, flags));
        let changes = machine.run(&["diff", &dump, &live, "--json"]);
        // A query that fails for a device that does not advertise it is absent from our report.
        let real: Vec<_> = changes.json()["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| change["old_error"].is_null())
            .cloned()
            .collect();
        assert_eq!((real, &*changes.stderr), (vec![], ""), "{flags:?}");
        assert!(
            count(&machine.report(&["--from", &dump])) * 5 > count(&machine.report(&[])) * 4,
            "{flags:?}"
        );
    }
}

#[test]
#[ignore = "needs clinfo, PoCL, Mesa and Oclgrind"]
fn real_drivers_are_printed_byte_for_byte() {
    for driver in ["pocl", "rusticl", "mesa", "oclgrind"] {
        let machine = with_real_drivers(&[driver]);
        compare(&machine, true);
        assert_reads_back(&machine);
    }
    compare(&with_real_drivers(&["pocl", "rusticl", "mesa", "oclgrind"]), false);
}

#[test]
#[ignore = "needs clinfo and Intel's CPU runtime"]
fn intels_runtime_agrees() {
    let machine = with_real_drivers(&["intel-cpu"]);
    compare(&machine, false);
    assert_reads_back(&machine);
}

#[test]
#[ignore = "needs clinfo"]
fn the_captures_agree() {
    for (_, script) in CAPTURES {
        let machine = with_ocl_icd().add_drivers(&[script]);
        compare(&machine, false);
        assert_reads_back(&machine);
    }
}

#[test]
#[ignore = "needs clinfo"]
fn every_vendors_section_agrees_in_every_version() {
    let all: Value = serde_json::from_str(include_str!("../../fixtures/everything.json")).unwrap();
    let versions = ["1.0", "1.1", "1.2", "2.0", "2.1", "3.0"];
    for (vendor, version) in ["cl_nv_", "cl_altera_", "cl_qcom_", "cl_amd_", "cl_arm_", "cl_intel_"]
        .into_iter()
        .zip(versions)
        .chain([("cl_amd_", "1.2"), ("cl_", "3.0")])
    {
        let extensions =
            all["device"]["extensions"].as_array().unwrap().iter().filter_map(Value::as_str);
        let of_vendor =
            extensions.filter(|name| name.starts_with(vendor)).collect::<Vec<_>>().join(" ");
        let banner = format!("OpenCL {version} made up");
        let script = platform_only(EVERYTHING, &text(0x901, &banner))
            + &device_of(EVERYTHING)
            + &text(0x102F, &banner)
            + &text(0x1030, &of_vendor);
        let machine = with_ocl_icd().add_drivers(&[&script]);
        compare(&machine, false);
        if vendor == "cl_" {
            assert_reads_back(&machine);
        }
    }
}

#[test]
#[ignore = "needs clinfo"]
fn odd_machines_agree() {
    let empty = platform_only(CLOVER, "");
    let two_devices = with(POCL, "") + &device_of(CLOVER);
    let offline = platform_only(POCL, &text(0x904, "cl_khr_icd cl_amd_offline_devices"))
        + &device_of(POCL)
        + &format!("offline-{}", device_of(EVERYTHING)).repeat(2);
    let failing = with(
        POCL,
        "0x102C !-5\n0x1005 !-30\n0x1011 !-6\n0x1036 !-30\n0x101B !-30\n0x1044 -\nfault build error -11",
    );
    for scripts in [&[][..], &[&*empty], &[&two_devices], &[&failing]] {
        compare(&with_ocl_icd().add_drivers(scripts), true);
    }
    for scripts in [&[&*offline][..], &[&empty, &two_devices, H100], &[&empty, &empty]] {
        compare(&with_ocl_icd().add_drivers(scripts), false);
    }
}
