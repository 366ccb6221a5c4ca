//! Builds a kernel (a program for a device), and may run it. This is the worker's side of
//! `compute/kernel.rs`.
//!
//! Each [`Stage`] is announced before its calls are made. So if the driver crashes, the main
//! process knows in which stage. The OpenCL objects are explained in
//! [`crate::sys::opencl::compute`].

use std::ffi::CString;
use std::hash::{DefaultHasher, Hash, Hasher};

use clprobe_model::report::{DeviceId, Failure, Stage};

use super::objects::Objects;
use super::protocol::{Job, KernelOutcome};
use crate::sys::opencl::Device;
use crate::sys::opencl::compute::{Context, Program};
use crate::sys::opencl::launch::{Argument, Range};

/// The test kernel. It uses only integers, so every device of every version must give exactly the
/// same results.
const SOURCE: &str = "__kernel void probe(__global uint *numbers) {
    uint i = get_global_id(0);
    numbers[i] = numbers[i] * 3 + i;
}
";
/// How many numbers the test kernel works on.
const COUNT: u32 = 1024;

/// Where the package managers keep their records.
const PACKAGE_RECORDS: [&str; 3] = ["/var/lib/dpkg", "/var/lib/rpm", "/var/lib/pacman/local"];

/// A hash that changes when software is installed or removed, or when the search paths change.
///
/// Drivers cache a built kernel by its source. After an upgrade that breaks the compiler, our
/// cached kernel would still run although no new kernel builds. So this hash is put in the source.
/// The kernel is then built again after such a change, and otherwise comes quickly from the cache.
fn installation_stamp() -> u64 {
    let paths = ["PATH", "LD_LIBRARY_PATH"].map(|name| std::env::var_os(name).unwrap_or_default());
    let folders =
        paths.iter().flat_map(std::env::split_paths).chain(PACKAGE_RECORDS.map(Into::into));
    let mut hasher = DefaultHasher::new();
    for folder in folders {
        let modified = folder.metadata().and_then(|metadata| metadata.modified()).ok();
        (&folder, modified).hash(&mut hasher);
    }
    hasher.finish()
}

fn input(index: u32) -> u32 {
    index * 7 + 1
}

fn expected(index: u32) -> u32 {
    input(index) * 3 + index
}

/// Does the job on the device. `begin` is called at the start of each stage.
pub fn attempt(
    objects: &Objects,
    device: DeviceId,
    job: &Job,
    begin: impl FnMut(Stage),
) -> KernelOutcome {
    let mut attempt = Attempt { begin, outcome: KernelOutcome::default() };
    let result = attempt.all_stages(objects, device, job);
    KernelOutcome { failure: result.err(), ..attempt.outcome }
}

struct Attempt<F> {
    begin: F,
    outcome: KernelOutcome,
}

impl<F: FnMut(Stage)> Attempt<F> {
    fn all_stages(
        &mut self,
        objects: &Objects,
        device: DeviceId,
        job: &Job,
    ) -> Result<(), Failure> {
        let (platform, device) = objects.device(device)?;
        let context = self.stage(Stage::Context, || Context::on_device(platform, device))?;
        match job {
            Job::Build { source, options } => {
                self.build(context, device, source, options).map(drop)
            }
            Job::Inspect => self.inspect(context, device),
            Job::Run => self.run(context, device),
        }
    }

    fn stage<T>(
        &mut self,
        stage: Stage,
        calls: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        (self.begin)(stage);
        calls()
    }

    fn build(
        &mut self,
        context: Context,
        device: Device,
        source: &str,
        options: &str,
    ) -> Result<Program, Failure> {
        let program = self.stage(Stage::Program, || context.program(source))?;
        self.compile(program, device, options).map(|()| program)
    }

    /// Compiles the program, and keeps the compiler's log whether or not that succeeds.
    fn compile(&mut self, program: Program, device: Device, options: &str) -> Result<(), Failure> {
        // The options come from the command line, so they cannot hold a NUL.
        let options = CString::new(options).unwrap_or_default();
        let built = self.stage(Stage::Build, || program.build(device, &options));
        let log = program
            .build_log(device)
            .unwrap_or_else(|failure| format!("The build log cannot be read: {failure}"));
        let log = log.trim_end();
        self.outcome.build_log = (!log.is_empty()).then(|| log.into());
        built
    }

    /// Builds the test kernel, and asks which multiple of work-group sizes the device prefers for
    /// it.
    fn inspect(&mut self, context: Context, device: Device) -> Result<(), Failure> {
        let program = self.stage(Stage::Program, || context.program(SOURCE))?;
        match self.compile(program, device, "") {
            // Carry on after a failed build. The error that people know, and search for, is the one
            // that the next call then gives.
            Err(failure) if failure.code == Some(opencl_sys::CL_BUILD_PROGRAM_FAILURE) => {}
            built => built?,
        }
        let kernel = self.stage(Stage::Kernel, || program.kernel(c"probe"))?;
        let multiple = self.stage(Stage::Inspect, || kernel.work_group_multiple(device))?;
        self.outcome.work_group_multiple = Some(multiple);
        Ok(())
    }

    fn run(&mut self, context: Context, device: Device) -> Result<(), Failure> {
        let queue = self.stage(Stage::Queue, || context.queue(device))?;
        let source = format!("{SOURCE}typedef int installed_{:x};\n", installation_stamp());
        let program = self.build(context, device, &source, "")?;
        let kernel = self.stage(Stage::Kernel, || program.kernel(c"probe"))?;
        let numbers = self.stage(Stage::Run, || {
            let bytes: Vec<u8> = (0..COUNT).map(input).flat_map(u32::to_ne_bytes).collect();
            let numbers = context.buffer(&bytes)?;
            queue.launch(kernel, &[Argument::Buffer(&numbers)], Range::of(COUNT as usize))?;
            Ok(numbers)
        })?;
        let bytes = self.stage(Stage::Read, || queue.read_bytes(&numbers))?;
        let results: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        (self.begin)(Stage::Check);
        check(&results)
    }
}

fn check(results: &[u32]) -> Result<(), Failure> {
    let wrong: Vec<_> =
        (0..).zip(results).filter(|&(index, &got)| got != expected(index)).collect();
    let Some(&(index, got)) = wrong.first() else { return Ok(()) };
    Err(Failure::wrong_result(format!(
        "{} of {COUNT} results are wrong; number {index} is {got}, not {}",
        wrong.len(),
        expected(index)
    )))
}
