//! Tests of `clprobe run`, which starts a command with a chosen device as the first that the
//! command finds. If it cannot arrange that, it refuses to start the command.
//!
//! The command in most of these tests is clprobe itself, which lists the devices that it gets.

use crate::support::Machine;
#[cfg(target_os = "linux")]
use crate::support::Outcome;
use crate::support::scripts::*;

const CLPROBE: &str = env!("CARGO_BIN_EXE_clprobe");

/// The names of the devices that a program gets under `run` with this selection.
#[track_caller]
fn devices_under_run(machine: &Machine, selection: &[&str]) -> Vec<String> {
    let arguments = [&["run"], selection, &["--", CLPROBE, "--fields", "name"]].concat();
    machine.run(&arguments).exits(0).stdout.lines().map(Into::into).collect()
}

#[test]
fn the_chosen_device_comes_first() {
    let machine = Machine::with(&[POCL, INTEL_CPU, H100]);
    for (selection, start) in [
        (&[][..], "NVIDIA"),
        (&["-t", "gpu"], "NVIDIA"),
        (&["-d", "0:0"], "pthread"),
        (&["--where", "platform.name~intel"], "AMD EPYC"),
    ] {
        let names = devices_under_run(&machine, selection);
        assert!(names[0].starts_with(start), "{selection:?}: {names:?}");
        assert_eq!(names.len(), 1);
    }
}

#[test]
fn a_dry_run_prints_the_variables_and_starts_nothing() {
    let machine = Machine::with(&[POCL]);
    let library = machine.install("z", H100);
    let printed = machine.run(&["run", "--dry-run", "--", "no-such-program"]).exits(0).stdout;
    let value = |name: &str| printed.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    assert_eq!(value("CLPROBE_RUN_PLATFORM="), "NVIDIA CUDA");
    if cfg!(windows) {
        assert_eq!(value("OCL_ICD_FILENAMES="), library);
    } else {
        let files = std::fs::read_dir(value("OCL_ICD_VENDORS=")).unwrap();
        let named: Vec<_> =
            files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        assert_eq!(named, [library + "\n"]);
    }
    assert_eq!(machine.run(&["run", "--dry-run"]).exits(0).stdout, printed);
}

#[test]
fn a_driver_that_a_variable_names_is_hidden_too() {
    let machine = Machine::with(&[H100]);
    let named = machine.library("named", POCL);
    let machine = machine.set("OCL_ICD_FILENAMES", &named);
    for (kind, start) in [("gpu", "NVIDIA"), ("cpu", "pthread")] {
        let names = devices_under_run(&machine, &["-t", kind]);
        assert!(names.len() == 1 && names[0].starts_with(start), "{names:?}");
    }
}

#[test]
fn an_nvidia_driver_without_khronoss_pci_query_is_recognised() {
    let extensions = text(0x1030, "cl_khr_icd cl_nv_device_attribute_query");
    let machine =
        Machine::with(&[POCL, &with(H100, &format!("{extensions}0x1060 !-30\n0x410F !-30"))]);
    machine.run(&["--fields", "pci_address", "-t", "gpu"]).exits(0).prints("0000:00:");
    assert!(devices_under_run(&machine, &["-t", "gpu"])[0].starts_with("NVIDIA"));
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn doctor_takes_the_variables_of_run_for_a_choice() {
    let machine = Machine::with(&[POCL]);
    #[cfg(target_os = "linux")]
    let machine = machine.nvidia_gpu();
    machine.install("nvidia", H100);
    let client = crate::support::client();
    let work = [&*client, "devices=0:all", "open=0", "build", "launch=64"];
    let (run, doctor) = (["run", "-t", "cpu", "--"], ["doctor", "--json"]);
    for arguments in [
        [&run[..], &[CLPROBE], &doctor].concat(),
        [&run[..], &[CLPROBE], &doctor, &["--"], &work].concat(),
        [&doctor[..], &["--", CLPROBE], &run, &work].concat(),
    ] {
        let report = machine.run(&arguments).report();
        assert_eq!(
            crate::support::problems(&report),
            [""; 0],
            "{arguments:?}: {:#}",
            report["findings"]
        );
    }
}

#[test]
fn a_device_that_does_not_come_first_is_refused() {
    // This driver reads no variable, and its two GPUs cannot be told apart.
    let machine = Machine::with(&[&(H100.to_owned() + &device_of(H100))]);
    let refused = machine.run(&["run", "-d", "0:1", "--", CLPROBE]).exits(125);
    assert_eq!(refused.warns("cannot make device 0:1").stdout, "");
    assert_eq!(devices_under_run(&machine, &["-d", "0:0"]).len(), 2);
}

#[test]
fn the_exit_status_tells_who_failed() {
    let machine = Machine::with(&[POCL]);
    machine.run(&["run", "--", CLPROBE, "--no-such-flag"]).exits(2);
    machine.run(&["run", "-t", "gpu", "--", CLPROBE]).exits(125).warns("no usable device matches");
    machine.run(&["run", "--no-such-flag"]).exits(125);
    machine.run(&["run", "--", &machine.write("notes.txt", "")]).exits(126);
    machine.run(&["run", "--", "no-such-program"]).exits(127).warns("no-such-program");
}

#[cfg(unix)]
#[test]
fn it_becomes_the_command() {
    use std::os::unix::process::ExitStatusExt;

    let machine = Machine::with(&[POCL]);
    let mut command = machine.command(&["run", "--", "sh", "-c", "echo $$; kill -TERM $$"]);
    let child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let id = child.id();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.signal(), output.stdout),
        (Some(libc::SIGTERM), format!("{id}\n").into())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_command_inherits_ignored_signals_and_closed_streams() {
    let machine = Machine::with(&[POCL]);
    let state = |prefix: &str| {
        let script =
            format!("trap '' PIPE CHLD; exec {prefix} bash -c 'trap -p; [ -e /dev/stdin ]' <&-");
        let outcome = Outcome::of(machine.program("bash").args(["-c", &script, CLPROBE]));
        (outcome.code, outcome.stdout)
    };
    assert_eq!(state(r#""$0" run --"#), state(""));
}

#[cfg(unix)]
#[test]
fn a_script_needs_no_interpreter_line() {
    use std::os::unix::fs::PermissionsExt;

    let machine = Machine::with(&[POCL]);
    let script = machine.write("job", "exit 7");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    machine.run(&["run", "--", &script]).exits(7);
}

#[cfg(windows)]
#[test]
fn a_batch_file_in_the_current_folder_is_found_by_its_stem() {
    let machine = Machine::with(&[POCL]);
    machine.write("job.cmd", "@exit /b 7\r\n");
    machine.run(&["run", "--", "job"]).exits(7);
    let report = machine.run(&["doctor", "--json", "--", "job"]).report();
    assert_eq!(report["application"]["exit_code"], 7);
}
