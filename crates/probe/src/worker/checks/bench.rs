//! The test bench that all checks share. It builds a kernel from source, runs it, and reads its
//! results.
//!
//! The OpenCL objects that it uses are explained in [`crate::sys::opencl::compute`]. An error here
//! is a sentence that names the stage that failed, and becomes the reason of the failed check.

use std::ffi::CString;

use clprobe_model::report::{DeviceId, Failure, Feature, Stage};

use crate::sys::opencl::Device;
use crate::sys::opencl::compute::{Context, Kernel, Queue};
use crate::sys::opencl::launch::{Argument, Range};
use crate::worker::objects::Objects;
use crate::worker::protocol::Claims;

/// The value that fills an output buffer before the kernel runs.
pub(crate) const UNWRITTEN: u8 = 0xCD;

/// The size in bytes of each number in a buffer. The host holds them all as `u64`.
#[derive(Clone, Copy)]
pub enum Width {
    Bits16 = 2,
    Bits32 = 4,
    Bits64 = 8,
}

impl Width {
    /// Lays the numbers out as the device expects them, truncating each to this width.
    pub fn pack(self, numbers: &[u64]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &number in numbers {
            match self {
                Self::Bits16 => bytes.extend((number as u16).to_ne_bytes()),
                Self::Bits32 => bytes.extend((number as u32).to_ne_bytes()),
                Self::Bits64 => bytes.extend(number.to_ne_bytes()),
            }
        }
        bytes
    }

    pub(crate) fn unpack(self, bytes: &[u8]) -> Vec<u64> {
        match self {
            Self::Bits16 => {
                bytes.as_chunks().0.iter().map(|&chunk| u16::from_ne_bytes(chunk).into()).collect()
            }
            Self::Bits32 => {
                bytes.as_chunks().0.iter().map(|&chunk| u32::from_ne_bytes(chunk).into()).collect()
            }
            Self::Bits64 => {
                bytes.as_chunks().0.iter().map(|&chunk| u64::from_ne_bytes(chunk)).collect()
            }
        }
    }
}

/// One device, ready to run kernels.
pub struct Bench<'a> {
    pub claims: &'a Claims,
    pub context: Context,
    pub queue: Queue,
    /// What the compiler said, if the last build failed.
    pub build_log: Option<String>,
    device: Device,
    /// Tells the main process which stage is beginning, in case the driver crashes in it.
    announce: &'a dyn Fn(Stage),
}

/// One run of a kernel whose arguments are its input, its output, and perhaps local memory.
pub struct Launch<'a> {
    pub width: Width,
    pub input: &'a [u64],
    /// How many numbers the output has.
    pub results: usize,
    pub range: Range,
    /// The size of a third argument, which is memory that each work-group shares.
    pub local_bytes: Option<usize>,
}

impl<'a> Launch<'a> {
    pub fn new(width: Width, input: &'a [u64], results: usize, range: Range) -> Self {
        Self { width, input, results, range, local_bytes: None }
    }
}

fn in_stage<T>(
    announce: &dyn Fn(Stage),
    stage: Stage,
    calls: impl FnOnce() -> Result<T, Failure>,
) -> Result<T, String> {
    announce(stage);
    calls().map_err(|failure| stage.describe(&failure))
}

impl<'a> Bench<'a> {
    pub fn new(
        objects: &Objects,
        id: DeviceId,
        claims: &'a Claims,
        announce: &'a dyn Fn(Stage),
    ) -> Result<Self, String> {
        let (platform, device) = in_stage(announce, Stage::Reach, || objects.device(id))?;
        let context = in_stage(announce, Stage::Context, || Context::on_device(platform, device))?;
        let queue = in_stage(announce, Stage::Queue, || context.queue(device))?;
        Ok(Self { claims, context, queue, build_log: None, device, announce })
    }

    /// Announces a stage, makes its calls, and describes any failure.
    pub fn stage<T>(
        &self,
        stage: Stage,
        calls: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, String> {
        in_stage(self.announce, stage, calls)
    }

    /// Builds `source`, and returns its kernel, which must be named `check_` and the feature's
    /// name.
    pub fn build(&mut self, feature: Feature, source: &str) -> Result<Kernel, String> {
        // Without an option, every compiler takes the source as OpenCL C 1.x.
        let options = match (feature, self.claims.major_version) {
            (Feature::SubGroups | Feature::Svm, 2) => c"-cl-std=CL2.0",
            (Feature::SubGroups | Feature::Svm, 3..) => c"-cl-std=CL3.0",
            _ => c"",
        };
        let program = self.stage(Stage::Program, || self.context.program(source))?;
        if let Err(reason) = self.stage(Stage::Build, || program.build(self.device, options)) {
            let log = program.build_log(self.device).unwrap_or_default();
            self.build_log = (!log.trim().is_empty()).then(|| log.trim_end().into());
            return Err(reason);
        }
        let name = CString::new(format!("check_{}", feature.name())).unwrap_or_default();
        self.stage(Stage::Kernel, || program.kernel(&name))
    }

    /// The largest work-group size, up to `wanted`, that both the device and this kernel allow.
    pub(crate) fn group_size(&self, kernel: Kernel, wanted: usize) -> Result<usize, String> {
        let of_kernel = self.stage(Stage::Inspect, || kernel.largest_work_group(self.device))?;
        Ok(of_kernel.min(self.claims.largest_work_group).clamp(1, wanted as u64) as usize)
    }

    /// Runs the kernel once, and returns the numbers in its output.
    pub fn run(&self, kernel: Kernel, launch: Launch) -> Result<Vec<u64>, String> {
        let output = self.stage(Stage::Run, || {
            let input = self.context.buffer(&launch.width.pack(launch.input))?;
            let unwritten = vec![UNWRITTEN; launch.results * launch.width as usize];
            let output = self.context.buffer(&unwritten)?;
            let mut arguments = vec![Argument::Buffer(&input), Argument::Buffer(&output)];
            arguments.extend(launch.local_bytes.map(Argument::Local));
            self.queue.launch(kernel, &arguments, launch.range)?;
            Ok(output)
        })?;
        let bytes = self.stage(Stage::Read, || self.queue.read_bytes(&output))?;
        Ok(launch.width.unpack(&bytes))
    }
}
