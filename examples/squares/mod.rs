//! A small computation that the examples share, written with the `opencl3` crate. Nothing here uses
//! clprobe.

// opencl3 cannot check a kernel's arguments, so its calls are unsafe.
#![allow(unsafe_code)]

use std::error::Error;

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

/// A kernel, which is a function that runs on the device. It runs once for each number, and
/// `get_global_id` gives the index of that number.
const SOURCE: &str =
    "kernel void square(global int *n) { n[get_global_id(0)] *= n[get_global_id(0)]; }";

/// Squares the numbers from 1 to 4 on the device.
pub fn compute(device: &Device) -> Result<[i32; 4], Box<dyn Error>> {
    let context = Context::from_device(device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let kernel = Kernel::create(&program, "square")?;
    let mut numbers = [1, 2, 3, 4];
    // SAFETY: the buffer is as long as `numbers`, and is the kernel's only argument.
    unsafe {
        let (length, start) = (numbers.len(), numbers.as_mut_ptr().cast());
        let buffer = Buffer::<i32>::create(&context, CL_MEM_COPY_HOST_PTR, length, start)?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(length)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut numbers, &[])?;
    }
    Ok(numbers)
}
