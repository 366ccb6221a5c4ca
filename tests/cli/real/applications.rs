//! Tests of `doctor -- COMMAND` and `run` on real programs, most of them Python with PyOpenCL. They
//! cover the ways in which a program comes to get other devices than clprobe: its own variables,
//! its own loader or its own libraries.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{path_from_ci, with_real_drivers};
use crate::doctor::harmless::run_alone_and_observed;
use crate::support::scripts::H100;
use crate::support::{Machine, Outcome, finding, ids, problems, says};

const SEES_LESS: &str = "application-sees-less";
/// A Python statement that prints the names of all devices.
const LIST: &str =
    "import pyopencl as cl; print([d.name for p in cl.get_platforms() for d in p.get_devices()])";

/// A machine that uses the real computer's loader and drivers, because real programs know nothing
/// of `CLPROBE_ROOT`. It still has a temporary folder and a clean environment.
pub fn this_machine() -> Machine {
    Machine::bare().set("CLPROBE_ROOT", "")
}

/// The interpreter of the Python environment whose folder this variable names.
pub fn python_of(environment: &str) -> String {
    path_from_ci(environment) + "/bin/python"
}

#[track_caller]
fn observe(machine: &Machine, command: &[&str]) -> Value {
    machine.run(&[&["doctor", "--json", "--"], command].concat()).report()
}

/// Like [`observe`], with `--trace`, for something that is over too soon to be polled.
#[track_caller]
fn trace(machine: &Machine, command: &[&str]) -> Value {
    machine.run(&[&["doctor", "--json", "--trace", "--"], command].concat()).report()
}

/// Asserts that the command gets too few devices, that the finding mentions `cause` and has a
/// verified fix, and that the command works after that fix.
#[track_caller]
fn assert_fix_cures(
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
    // With the second value, the loader reads no `.icd` file.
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
        path_from_ci("NVIDIA_LOADER")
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
    assert_eq!(run_alone_and_observed(&this_machine(), r#""$@""#, &command).0, "one");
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
    let (prefix, python) = (path_from_ci("PYOPENCL_CONDA"), python_of("PYOPENCL_CONDA"));
    assert_fix_cures(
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
    let mut loader = std::fs::read(path_from_ci("PYOPENCL_CONDA") + "/lib/libOpenCL.so.1").unwrap();
    // conda writes the environment's folder into the loader in the same way.
    let (old, new) =
        (path_from_ci("PYOPENCL_CONDA") + "/etc/OpenCL/vendors", machine.vendors() + "\0");
    let offsets: Vec<_> = memchr::memmem::find_iter(&loader, &old).collect();
    for at in offsets {
        loader[at..at + new.len()].copy_from_slice(new.as_bytes());
    }
    machine.write("bundle/libOpenCL.so.1", loader);
    machine.install("own", H100);
    let command = ["sh", "-c", "LD_LIBRARY_PATH=$0 exec clinfo -l", &machine.path("bundle")];
    assert_fix_cures(machine, observe, &command, "with that loader");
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
    let (machine, old) = (this_machine(), path_from_ci("OLD_CPP_LIBRARY"));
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
    assert_fix_cures(
        machine,
        trace,
        &["sh", "-c", "LD_LIBRARY_PATH=$0 exec clinfo -l", folder],
        "GLIBCXX",
    );
}

#[test]
#[ignore = "needs PoCL, Rusticl, the other loaders and the programs"]
fn run_puts_a_device_first_under_every_loader() {
    let machine = with_real_drivers(&["pocl", "rusticl"]);
    let wheel = python_of("PYOPENCL_WHEEL");
    let find = format!(
        "import glob; print(*glob.glob('{}/lib/*/site-packages/pyopencl/.libs/libOpenCL*'), end='')",
        path_from_ci("PYOPENCL_WHEEL")
    );
    let newest_ocl_icd = Outcome::of(machine.program(&wheel).args(["-c", &find])).stdout;
    for loader in [machine.loader(), path_from_ci("NVIDIA_LOADER"), newest_ocl_icd] {
        let machine = with_real_drivers(&["pocl", "rusticl"]);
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
