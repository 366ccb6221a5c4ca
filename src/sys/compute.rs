//! The calls that create OpenCL objects, through `opencl3`.
//!
//! They use its plain functions and release nothing: its wrappers panic when a release fails, and
//! the worker is about to end anyway.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use opencl_sys::{
    CL_CONTEXT_DEVICES, CL_CONTEXT_PLATFORM, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, CL_TRUE,
};
use opencl3::context::context;
use opencl3::{command_queue, kernel, memory, program};

use super::opencl::Handle;

type Result<T> = std::result::Result<T, i32>;

#[derive(Clone, Copy)]
pub struct Context(Handle);
#[derive(Clone, Copy)]
pub struct Queue(Handle);
#[derive(Clone, Copy)]
pub struct Program(Handle);
#[derive(Clone, Copy)]
pub struct Kernel(Handle);

pub struct Numbers {
    buffer: Handle,
    count: usize,
}

/// A null pointer for no platform, which is not the same as an empty list.
fn with_properties<T>(
    platform: Option<Handle>,
    more: &[isize],
    call: impl FnOnce(*const isize) -> T,
) -> T {
    let Some(platform) = platform else { return call(null()) };
    let properties = [&[CL_CONTEXT_PLATFORM, platform as isize], more, &[0]].concat();
    call(properties.as_ptr())
}

impl Context {
    pub fn on_device(platform: Option<Handle>, device: Handle) -> Result<Self> {
        with_properties(platform, &[], |list| {
            context::create_context(&[device], list, None, null_mut())
        })
        .map(Self)
    }

    pub fn of_type(platform: Option<Handle>, more: &[isize], device_type: u64) -> Result<Self> {
        with_properties(platform, more, |list| {
            context::create_context_from_type(device_type, list, None, null_mut())
        })
        .map(Self)
    }

    pub fn devices(self) -> Result<Vec<Handle>> {
        let handles: Vec<isize> = context::get_context_info(self.0, CL_CONTEXT_DEVICES)?.into();
        Ok(handles.into_iter().map(|handle| handle as Handle).collect())
    }

    /// Each format's channel order and data type.
    pub fn image_formats(self, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
        let formats = memory::get_supported_image_formats(self.0, flags, image_type)?;
        Ok(formats.iter().map(|f| (f.image_channel_order, f.image_channel_data_type)).collect())
    }

    pub fn queue(self, device: Handle) -> Result<Queue> {
        // SAFETY: the context was made on this device.
        unsafe { command_queue::create_command_queue(self.0, device, 0) }.map(Queue)
    }

    pub fn program(self, source: &str) -> Result<Program> {
        // A length of zero would make the driver look for a NUL.
        let source = if source.is_empty() { "\n" } else { source };
        program::create_program_with_source(self.0, &[source]).map(Program)
    }

    pub fn numbers(self, initial: &[u32]) -> Result<Numbers> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let source = initial.as_ptr().cast_mut().cast();
        // SAFETY: the driver copies exactly the slice's bytes, and writes none.
        let buffer = unsafe { memory::create_buffer(self.0, flags, size_of_val(initial), source) }?;
        Ok(Numbers { buffer, count: initial.len() })
    }
}

impl Program {
    pub fn build(self, device: Handle, options: &CStr) -> Result<()> {
        program::build_program(self.0, &[device], options, None, null_mut())
    }

    pub fn build_log(self, device: Handle) -> Result<String> {
        program::get_program_build_info(self.0, device, program::CL_PROGRAM_BUILD_LOG)
            .map(Into::into)
    }

    pub fn kernel(self, name: &CStr) -> Result<Kernel> {
        kernel::create_kernel(self.0, name).map(Kernel)
    }
}

impl Kernel {
    pub fn work_group_multiple(self, device: Handle) -> Result<usize> {
        let query = kernel::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
        kernel::get_kernel_work_group_info(self.0, device, query).map(Into::into)
    }
}

impl Queue {
    /// Runs one work-item for each number, with `numbers` as the only argument, and waits.
    pub fn run(self, kernel: Kernel, numbers: &Numbers) -> Result<()> {
        let argument = (&raw const numbers.buffer).cast();
        // SAFETY: the argument is one buffer handle, and the one-dimensional range is its length.
        unsafe {
            kernel::set_kernel_arg(kernel.0, 0, size_of::<Handle>(), argument)?;
            command_queue::enqueue_nd_range_kernel(
                self.0,
                kernel.0,
                1,
                null(),
                &numbers.count,
                null(),
                0,
                null(),
            )?;
        }
        command_queue::finish(self.0)
    }

    pub fn read(self, numbers: &Numbers) -> Result<Vec<u32>> {
        let mut read = vec![0_u32; numbers.count];
        let (size, into) = (size_of_val(&read[..]), read.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `read` is as large as the buffer.
        unsafe {
            command_queue::enqueue_read_buffer(
                self.0,
                numbers.buffer,
                CL_TRUE,
                0,
                size,
                into,
                0,
                null(),
            )
        }?;
        Ok(read)
    }
}
