//! Real programs under `doctor` and `run`.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{provided, with_real};
use crate::doctor::harmless::result_both_ways;
use crate::support::scripts::H100;
use crate::support::{Machine, Outcome, finding, ids, problems, says};

const SEES_LESS: &str = "application-sees-less";
const LIST: &str =
    "import pyopencl as cl; print([d.name for p in cl.get_platforms() for d in p.get_devices()])";

/// The real machine, since these programs know of no CLPROBE_ROOT.
pub fn this_machine() -> Machine {
    Machine::bare().set("CLPROBE_ROOT", "")
}

pub fn python_of(environment: &str) -> String {
    provided(environment) + "/bin/python"
}

#[track_caller]
fn observe(machine: &Machine, command: &[&str]) -> Value {
    machine.run(&[&["doctor", "--json", "--"], command].concat()).report()
}

/// As [`observe`], for something that is over too soon to be polled.
#[track_caller]
fn trace(machine: &Machine, command: &[&str]) -> Value {
    machine.run(&[&["doctor", "--json", "--trace", "--"], command].concat()).report()
}

/// The finding's command was tried, and makes the program get every device.
#[track_caller]
fn is_cured(
    mut machine: Machine,
    observe: fn(&Machine, &[&str]) -> Value,
    command: &[&str],
    cause: &str,
) {
    let report = observe(&machine, command);
    let found = finding(&report, SEES_LESS);
    assert!(says(found, cause) && found["verified"] == true, "{found:#}");
    machine.apply(found);
    let after = observe(&machine, command);
    assert_eq!((problems(&after), &after["application"]["exit_code"]), (vec![], &json!(0)));
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_variable_that_the_program_sets_itself_is_found() {
    for (name, value) in [("POCL_DEVICES", "none"), ("OCL_ICD_VENDORS", "/nowhere")] {
        let script = format!("import os; os.environ.update({name}='{value}', API_KEY='x'); {LIST}");
        let report = observe(&this_machine(), &[&python_of("PYOPENCL_WHEEL"), "-c", &script]);
        let found = finding(&report, SEES_LESS);
        assert!(says(found, &format!("In its own code or settings, unset {name}")), "{found:#}");
        assert_eq!(report["application"]["changed_variables"], json!([name]));
    }
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_variable_is_found_though_it_is_gone_by_the_end_or_is_a_childs() {
    let set = "os.environ['OCL_ICD_VENDORS'] = '/nowhere'";
    for (watch, steps) in [
        (
            trace as fn(&_, &[&str]) -> _,
            format!("{set}\ntry: cl.get_platforms()\nfinally: del os.environ['OCL_ICD_VENDORS']"),
        ),
        (observe, format!("if os.fork(): os.wait()\nelse: {set}; cl.get_platforms()")),
    ] {
        let script = format!("import os, pyopencl as cl\n{steps}");
        let report = watch(&this_machine(), &[&python_of("PYOPENCL_WHEEL"), "-c", &script]);
        assert!(says(finding(&report, SEES_LESS), "unset OCL_ICD_VENDORS"), "{script}");
    }
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_variable_that_is_set_too_late_is_no_cause() {
    let script = format!(
        "import os; os.environ['LD_PRELOAD'] = '/nowhere.so'; {LIST}; os.environ['POCL_DEVICES'] = 'none'"
    );
    let python = python_of("PYOPENCL_WHEEL");
    // With the second, no `.icd` file is read.
    for vendors in ["OCL_ICD_VENDORS=/etc/OpenCL/vendors", "OCL_ICD_VENDORS=libpocl.so.2"] {
        let report = observe(&this_machine(), &["env", vendors, &python, "-c", &script]);
        assert_eq!(report["application"]["changed_variables"], json!([]));
        assert_eq!(problems(&report), [""; 0]);
    }
}

#[test]
#[ignore = "needs PoCL, Clover, Python and NVIDIA's loader"]
fn a_loader_that_edits_its_variable_is_no_alarm() {
    let list = "libMesaOpenCL.so.1:libpocl.so.2";
    let ask = format!(
        "import ctypes as c; c.CDLL('{}').clGetPlatformIDs(0, None, c.byref(c.c_uint()))",
        provided("NVIDIA_LOADER")
    );
    let script = format!("import os; os.environ['OCL_ICD_FILENAMES'] = '{list}'; {ask}");
    for inherited in [list, ""] {
        let inherited = format!("OCL_ICD_FILENAMES={inherited}");
        let command = ["env", "OCL_ICD_VENDORS=/nowhere", &inherited, "python3", "-c", &script];
        let report = observe(&this_machine(), &command);
        let seen = &report["application"]["environment"]["OCL_ICD_FILENAMES"];
        assert_eq!((problems(&report), seen), (vec![], &json!(list)));
    }
}

#[test]
#[ignore = "needs PoCL, PyOpenCL and ffmpeg"]
fn what_a_healthy_program_does_besides_is_no_alarm() {
    let buffer = "import ctypes as c; b = c.create_string_buffer(b'POCL_DEVICES=none', 99)
c.CDLL(None).putenv(b); import pyopencl; b.value = b'POCL_DEVICES=pthread'";
    let parent = "import os, pyopencl
if os.fork(): os.wait(); os.listdir('/etc/OpenCL/vendors'); exit()";
    let helper = "import atexit, os; atexit.register(os.system, 'ffmpeg -version')";
    for first in [buffer, parent, helper] {
        let script = format!("{first}\n{LIST}");
        let report = observe(&this_machine(), &[&python_of("PYOPENCL_WHEEL"), "-c", &script]);
        assert_eq!(problems(&report), [""; 0], "{script}");
    }
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_secret_that_the_program_moves_to_another_variable_stays_out() {
    let flags = "'-Dget_global_id=0+' + os.environ.pop('API_TOKEN')";
    let build = "cl.Program(cl.create_some_context(False), 'kernel void k() { get_global_id(0); }').build()";
    let script =
        format!("import os; os.environ['POCL_EXTRA_BUILD_FLAGS'] = {flags}; {LIST}; {build}");
    let python = python_of("PYOPENCL_WHEEL");
    let report = observe(&this_machine(), &["env", "API_TOKEN=tok_9f3k", &python, "-c", &script]);
    let text = report.to_string();
    assert!(text.contains("$API_TOKEN") && !text.contains("tok_9f3k"), "{:#}", report["findings"]);
}

#[test]
#[ignore = "needs Python"]
fn pythons_subprocess_keeps_its_files() {
    // `subprocess` closes every descriptor, and the child's first file then takes the lowest.
    let child =
        "import ctypes; f = open('result', 'w'); ctypes.CDLL('libOpenCL.so.1'); f.write('one')";
    let parent = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])";
    let command = ["python3", "-c", parent, child];
    assert_eq!(result_both_ways(&this_machine(), r#""$@""#, &command).0, "one");
}

#[test]
#[ignore = "needs PoCL and clinfo"]
fn a_program_that_lives_for_a_millisecond_is_always_seen_by_the_tracer() {
    let command = ["env", "OCL_ICD_VENDORS=/nowhere", "clinfo", "-l"];
    for _ in 0..10 {
        let report = trace(&this_machine(), &command);
        assert_eq!(finding(&report, SEES_LESS)["variables"], json!(["OCL_ICD_VENDORS"]));
    }
}

#[test]
#[ignore = "needs PoCL and PyOpenCL from conda-forge"]
fn condas_loader_reads_another_folder() {
    let (prefix, python) = (provided("PYOPENCL_CONDA"), python_of("PYOPENCL_CONDA"));
    is_cured(
        this_machine(),
        observe,
        &[&python, "-c", LIST],
        &format!("{prefix}/etc/OpenCL/vendors"),
    );

    let mut active = this_machine().set("CONDA_PREFIX", &prefix);
    let report = active.doctor();
    assert_eq!(problems(&report), ["other-loader-sees-less"]);
    active.apply(finding(&report, "other-loader-sees-less"));
    assert_eq!(problems(&active.doctor()), [""; 0]);
    Outcome::of(active.program(&python).args(["-c", LIST])).exits(0).prints("pthread");
}

#[test]
#[ignore = "needs PoCL, Rusticl and a loader from conda-forge"]
fn a_loader_with_a_driver_of_its_own_keeps_it() {
    let machine = this_machine().set("RUSTICL_ENABLE", "llvmpipe");
    let mut loader = std::fs::read(provided("PYOPENCL_CONDA") + "/lib/libOpenCL.so.1").unwrap();
    // conda writes the environment's folder into the loader in the same way.
    let (old, new) = (provided("PYOPENCL_CONDA") + "/etc/OpenCL/vendors", machine.vendors() + "\0");
    for at in Vec::from_iter(memchr::memmem::find_iter(&loader, &old)) {
        loader[at..at + new.len()].copy_from_slice(new.as_bytes());
    }
    machine.write("bundle/libOpenCL.so.1", loader);
    machine.install("own", H100);
    let command = ["sh", "-c", "LD_LIBRARY_PATH=$0 exec clinfo -l", &machine.path("bundle")];
    is_cured(machine, observe, &command, "with that loader");
}

#[test]
#[ignore = "needs PoCL and PyOpenCL with its own PoCL"]
fn a_wheel_with_its_own_driver_sees_more() {
    let report = observe(&this_machine(), &[&python_of("PYOPENCL_WITH_POCL"), "-c", LIST]);
    assert_eq!(
        (problems(&report), ids(&report).contains(&"application-sees-more")),
        (vec![], true)
    );
}

#[test]
#[ignore = "needs PoCL and an old libstdc++"]
fn an_old_cpp_library_keeps_a_driver_from_loading() {
    let (machine, old) = (this_machine(), provided("OLD_CPP_LIBRARY"));
    let load = format!(
        "import ctypes; ctypes.CDLL('{old}'); cl = ctypes.CDLL('libOpenCL.so.1'); n = ctypes.c_uint(); cl.clGetPlatformIDs(0, None, ctypes.byref(n))"
    );
    let mut command = machine.program("python3");
    command.args(["-c", &format!("{load}; print(flush=True); input()")]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let running = machine.run(&["doctor", "--json", "--pid", &child.id().to_string()]);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(says(finding(&running.report(), SEES_LESS), "LD_PRELOAD"));

    let folder = old.trim_end_matches("/libstdc++.so.6");
    is_cured(machine, trace, &["sh", "-c", "LD_LIBRARY_PATH=$0 exec clinfo -l", folder], "GLIBCXX");
}

#[test]
#[ignore = "needs PoCL, Rusticl, the other loaders and the programs"]
fn run_puts_a_device_first_under_every_loader() {
    let machine = with_real(&["pocl", "rusticl"]);
    let wheel = python_of("PYOPENCL_WHEEL");
    let find = format!(
        "import glob; print(*glob.glob('{}/lib/*/site-packages/pyopencl/.libs/libOpenCL*'), end='')",
        provided("PYOPENCL_WHEEL")
    );
    let newest_ocl_icd = Outcome::of(machine.program(&wheel).args(["-c", &find])).stdout;
    for loader in [machine.loader(), provided("NVIDIA_LOADER"), newest_ocl_icd] {
        let machine = with_real(&["pocl", "rusticl"]);
        let vendors = machine.vendors() + "/";
        let machine = machine.set("OCL_ICD_VENDORS", &vendors);
        for (kind, name) in [("cpu", "pthread"), ("software", "llvmpipe")] {
            let list = [env!("CARGO_BIN_EXE_clprobe"), "--loader", &loader, "--fields", "name"];
            let listed =
                machine.run(&[&["run", "--loader", &loader, "-t", kind, "--"], &list[..]].concat());
            let names = listed.exits(0).stdout;
            assert!(names.starts_with(name) && names.lines().count() == 1, "{loader}: {names}");
        }
    }
    // NVIDIA's containers set this variable, which some of the programs' loaders read.
    let machine = machine.set("OCL_ICD_FILENAMES", "libRusticlOpenCL.so.1:libpocl.so.2");
    for command in
        [&["clinfo", "-l"][..], &[&wheel, "-c", LIST], &[&python_of("PYOPENCL_CONDA"), "-c", LIST]]
    {
        let printed = machine
            .run(&[&["run", "-t", "software", "--"], command].concat())
            .exits(0)
            .prints("llvmpipe");
        assert!(!printed.stdout.contains("pthread"), "{command:?}");
        assert_eq!(printed.stdout.matches("llvmpipe").count(), 1, "{command:?}");
    }
    machine.run(&["run", "-t", "cpu", "--", "hashcat", "-I"]).exits(0).prints("pthread");
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_fork_after_loading_is_suspected_if_the_child_uses_opencl() {
    let child = "cl.get_platforms() and os._exit(0)";
    for (rest, cause) in [
        (&*format!("os.wait() if os.fork() else {child}; os.abort()"), "forked-after-loading"),
        (&format!("os.wait() if os.fork() else {child}; os._exit(1)"), "unknown"),
        ("os.wait() if os.fork() else os._exit(0); os.abort()", "unknown"),
        ("os.system('true'); os.abort()", "unknown"),
    ] {
        let script = format!("{LIST}; cl.create_some_context(False); import os; {rest}");
        let report = observe(&this_machine(), &[&python_of("PYOPENCL_WHEEL"), "-c", &script]);
        assert_eq!(finding(&report, "application-failed")["cause"], cause);
    }
}
