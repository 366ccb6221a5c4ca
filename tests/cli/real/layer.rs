//! Tests of the layer with which `doctor` records a program's OpenCL calls, in real programs and
//! with real loaders and drivers. The layer must record the calls, and must not change what the
//! program does.

use serde_json::{Value, json};

use super::applications::{python_of, this_machine};
use super::{path_from_ci, with_real_drivers};
use crate::doctor::harmless::{read, run_alone_and_observed, run_script_alone_and_observed};
use crate::support::scripts::H100;
use crate::support::{Machine, Outcome, client, example_file, finding, problems, says};

/// A parent script for [`run_alone_and_observed`] that only starts the command.
const PLAIN_PARENT: &str = r#""$@""#;

/// The start of a Python script. It makes `context` and `queue` for PoCL's CPU device and a buffer
/// `small`, and defines `build`, which builds the kernel `blur` from its body.
const PYOPENCL: &str = "import numpy, pyopencl as cl
device = [d for p in cl.get_platforms() for d in p.get_devices() if 'pthread' in d.name][0]
context = cl.Context([device]); queue = cl.CommandQueue(context)
build = lambda body: cl.Program(context, 'kernel void blur(global int *a) { %s; }' % body).build()
small = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
";

/// A program in which four threads each double some numbers ten times on the first device. It
/// prints the last number of each thread.
const C_PROGRAM: &str = r#"
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
static cl_context context; static cl_device_id device; static cl_program program;
static void *work(void *result) {
    int numbers[64];
    for (int i = 0; i < 64; i++) numbers[i] = i;
    size_t size = 64;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    for (int i = 0; i < 10; i++) clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    *(int *)result = numbers[63];
    return NULL;
}
int main(void) {
    const char *source = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }";
    cl_platform_id platform; pthread_t threads[4]; int results[4];
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &results[i]);
    for (int i = 0; i < 4; i++) { pthread_join(threads[i], NULL); printf("%d\n", results[i]); }
}
"#;

#[track_caller]
fn observe_python(machine: &Machine, rest: &str) -> Value {
    machine.doctor_and_reopen(&[
        "--",
        &python_of("PYOPENCL_WHEEL"),
        "-c",
        &format!("{PYOPENCL}{rest}"),
    ])
}

fn launches(calls: &Value) -> u64 {
    calls["devices"]
        .as_array()
        .unwrap()
        .iter()
        .map(|device| device["launches"].as_u64().unwrap())
        .sum()
}

#[test]
#[ignore = "needs PoCL and the programs"]
fn healthy_programs_give_the_same_results_and_raise_no_alarm() {
    let fill = "build('a[get_global_id(0)] = 7').blur(queue, (16,), None, small)
numbers = numpy.empty(16, 'int32'); cl.enqueue_copy(queue, numbers, small); print(numbers.sum())";
    let filter = "format=yuv420p,hwupload,transpose_opencl,hwdownload,format=yuv420p";
    for (script, computes) in [
        ("clinfo".to_owned(), false),
        ("hashcat -I | grep -v Memory.Free".into(), false),
        (
            format!(
                "ffmpeg -v error -init_hw_device opencl=gpu -filter_hw_device gpu -f lavfi -i testsrc=d=0.2 -vf {filter} -f md5 -"
            ),
            true,
        ),
        ("clpeak -p 0 --kernel-latency | tr -d 0-9".into(), true),
        (
            "darktable-cltest --configdir config --cachedir cache | grep -c opencl_init".into(),
            false,
        ),
        (format!("{} -c \"{PYOPENCL}{fill}\"", python_of("PYOPENCL_WHEEL")), true),
    ] {
        let machine = this_machine().set("POCL_MEMORY_LIMIT", "2");
        let command = ["bash", "-o", "pipefail", "-c", &format!("{script} >result")];
        let (result, report) = run_alone_and_observed(&machine, PLAIN_PARENT, &command);
        let application = &report["application"];
        assert!(
            !result.is_empty() && application["calls"].is_object(),
            "{script}: {application:#}"
        );
        assert_eq!((problems(&report), &application["exit_code"]), (vec![], &json!(0)), "{script}");
        assert_eq!(launches(&application["calls"]) > 0, computes, "{script}");
    }
}

#[test]
#[ignore = "needs PoCL, Rusticl and clpeak"]
fn clpeak_gives_up_at_a_platform_that_has_no_device() {
    let report = this_machine().doctor_and_reopen(&["--", "clpeak", "--kernel-latency"]);
    let found = finding(&report, "application-call-failed");
    assert!(
        found["cause"] == "empty-platform" && says(found, "clCreateContextFromType"),
        "{found:#}"
    );
}

#[test]
#[ignore = "needs PoCL, gcc's sanitizers and jemalloc"]
fn sanitizers_and_another_allocator_work_as_they_do_alone() {
    // PoCL leaks, and has races, of its own. ThreadSanitizer needs addresses that are not
    // randomised.
    let machine =
        this_machine().set("ASAN_OPTIONS", "exitcode=0").set("TSAN_OPTIONS", "exitcode=0");
    // Clover and Intel's driver cannot be loaded under a sanitizer.
    let machine = machine.set("OCL_ICD_VENDORS", "pocl.icd");
    machine.write("program.c", C_PROGRAM);
    for flag in ["-fsanitize=address", "-fsanitize=thread", "-l:libjemalloc.so.2"] {
        let compile = ["program.c", "-o", "program", "-Wl,--no-as-needed", flag, "-lOpenCL"];
        Outcome::of(machine.program("gcc").args(compile)).exits(0);
        let script = "setarch -R ./program >result 2>messages";
        let (result, calls) = run_script_alone_and_observed(&machine, PLAIN_PARENT, script);
        assert_eq!((result, launches(&calls)), ("64512\n".repeat(4), 40), "{flag}");

        // A complaint is about the layer if one of its top frames is there.
        let messages = read(&machine, "messages").unwrap();
        let mut tops = messages.lines().filter(|line| line.contains("#0 ") || line.contains("#1 "));
        assert!(!tops.any(|frame| frame.contains("clprobe_layer")), "{flag}: {messages}");
    }
}

#[test]
#[ignore = "needs PoCL"]
fn the_users_own_layer_still_works_and_comes_first() {
    let own = example_file("libtest_layer.so").display().to_string();
    let machine = with_real_drivers(&["pocl"])
        .set("OPENCL_LAYERS", &own)
        .set("SABOTAGE", "x|defined(right)|1");
    // The second source builds unless that layer rewrites it.
    let script = "$0 devices=0:all open=0 build 'build=#if defined(right) // check_x(\n#error\n#endif' \
         >result; echo \"${OPENCL_LAYERS%%:*}\" >>result";
    let (result, calls) = run_script_alone_and_observed(&machine, PLAIN_PARENT, script);
    assert!(result.ends_with(&format!("build: 0\nbuild: -11\n{own}\n")), "{result}");
    assert_eq!(calls["devices"][0]["builds"], 1);
}

#[test]
#[ignore = "needs ocl-icd and g++"]
fn an_exception_passes_through_the_layer_to_the_program() {
    let machine = this_machine();
    machine.write("throws.cpp", r#"#define CL_TARGET_OPENCL_VERSION 120
        #include <CL/cl.h>
        #include <cstdio>
        int main() {
            cl_platform_id platform; cl_device_id device;
            clGetPlatformIDs(1, &platform, nullptr);
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
            cl_event event = clCreateUserEvent(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), nullptr);
            clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void *) { throw 7; }, nullptr);
            try { clSetUserEventStatus(event, CL_COMPLETE); } catch (int caught) { std::printf("%d\n", caught); }
        }"#);
    Outcome::of(machine.program("g++").args(["throws.cpp", "-o", "throws", "-lOpenCL"])).exits(0);
    assert_eq!(run_script_alone_and_observed(&machine, PLAIN_PARENT, "./throws >result").0, "7\n");
}

#[test]
#[ignore = "needs strace"]
fn a_call_that_succeeds_makes_no_system_call() {
    let machine = Machine::with(&[H100]);
    let [few, many] = [1, 100_000].map(|times| {
        let launch = format!("launch=64x{times}");
        let steps = ["devices=0:all", "open=0", "build", "buffer=64", &launch];
        let report = machine
            .doctor_and_reopen(&[&["--", "strace", "-o", "calls", &client()], &steps[..]].concat());
        assert_eq!(launches(&report["application"]["calls"]), times);
        read(&machine, "calls").unwrap().lines().count()
    });
    assert_eq!(few, many);
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn each_limit_of_a_real_device_is_named() {
    let image = "cl.create_image(context, cl.mem_flags.READ_ONLY, \
        cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8), shape=(8, 100000))";
    for (rest, cause, words) in [
        ("build('').blur(queue, (8192,), (8192,), small)", "work-group-too-large", "allows 4096"),
        ("cl.Buffer(context, cl.mem_flags.READ_WRITE, 40 << 30)", "buffer-too-large", "of 40 GiB"),
        (image, "image-too-large", "height of 100000 pixels"),
    ] {
        let report = observe_python(&this_machine(), rest);
        let found = finding(&report, "application-call-failed");
        assert!(found["cause"] == cause && says(found, words), "{found:#}");
    }
}

#[test]
#[ignore = "needs PoCL, Rusticl and PyOpenCL"]
fn a_second_real_compiler_shows_whose_fault_a_failed_build_is() {
    let machine = this_machine().set("RUSTICL_ENABLE", "llvmpipe");
    let only_for_pocl = "build('\\n#ifdef cl_khr_fp64\\n#error no doubles please\\n#endif\\n')";
    for (rest, cause, words) in [
        ("build('a[0] = missing')", "kernel-source", "undeclared identifier 'missing'"),
        (only_for_pocl, "driver-rejects-kernel", "builds on 1:0 (llvmpipe"),
    ] {
        let report = observe_python(&machine, rest);
        let found = finding(&report, "application-call-failed");
        assert!(found["cause"] == cause && says(found, words), "{found:#}");
    }
}

#[test]
#[ignore = "needs PoCL and PyOpenCL"]
fn a_kernel_that_crashes_the_cpu_driver_is_found_in_its_call() {
    // The loop gives the program time to start waiting.
    let rest =
        "kernel = build('for (volatile int i = 0; i < 300000000; i++); a[1L << 44] = 1').blur
kernel(queue, (1,), None, small); queue.finish()";
    let report = observe_python(&this_machine(), rest);
    assert!(says(finding(&report, "application-crashed-in-call"), "inside clFinish on 0:0"));
}

#[test]
#[ignore = "needs PoCL, clinfo and NVIDIA's loader"]
fn nvidias_loader_has_no_layers_and_its_program_is_imitated() {
    let loader = format!("loader={}", path_from_ci("NVIDIA_LOADER"));
    let report = this_machine().doctor_and_reopen(&[
        "--",
        &client(),
        &loader,
        "devices=*:all",
        "open=0",
        "build",
    ]);
    let application = &report["application"];
    assert_eq!(application["calls_not_seen"], "its loader does not support layers");
    assert_eq!(
        (problems(&report), &application["view"]["devices"][0]["kind"]),
        (vec![], &json!("cpu"))
    );
}

#[test]
#[ignore = "needs PoCL and gcc"]
fn a_short_program_with_a_loader_of_its_own_is_judged_by_its_file() {
    let machine = this_machine();
    let folder = path_from_ci("PYOPENCL_CONDA") + "/lib";
    machine.write(
        "short.c",
        "int clGetPlatformIDs(); int main() { int n; return !!clGetPlatformIDs(0, 0, &n); }",
    );
    let compile = ["short.c", "-o", "short", "-lOpenCL", &format!("-Wl,-rpath,{folder}")];
    Outcome::of(machine.program("gcc").args(compile)).exits(0);
    for _ in 0..3 {
        let report = machine.doctor_and_reopen(&["--", "./short"]);
        assert_eq!(finding(&report, "application-sees-less")["cause"], "own-loader");
    }
}
