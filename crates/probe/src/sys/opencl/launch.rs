//! Sets a kernel's arguments, and runs the kernel.
//!
//! A device runs many copies of a kernel, called *work-items*. They run in batches called
//! *work-groups*, and the work-items of a group share *local memory*.

use std::ptr::{self, null};

use super::api::check;
use super::compute::{Kernel, Queue, Result};
use super::memory::{DeviceBuffer, Image, SharedMemory};

pub enum Argument<'a> {
    Buffer(&'a DeviceBuffer),
    Image(&'a Image),
    Shared(&'a SharedMemory),
    /// This many bytes of local memory for each work-group.
    Local(usize),
}

/// How many copies of a kernel to run, in one dimension.
#[derive(Clone, Copy)]
pub struct Range {
    pub work_items: usize,
    /// The number of work-items in each work-group. The driver chooses if this is `None`.
    group_size: Option<usize>,
}

impl Range {
    pub fn of(work_items: usize) -> Self {
        Self { work_items, group_size: None }
    }

    pub(crate) fn of_groups(groups: usize, group_size: usize) -> Self {
        Self { work_items: groups * group_size, group_size: Some(group_size) }
    }
}

impl Kernel {
    fn set_argument(self, index: u32, argument: &Argument) -> Result<()> {
        let Self(api, kernel) = self;
        // SAFETY: a handle is passed by its address and size, and local memory by its size alone.
        // Shared memory exists only where the platform has the function for it.
        check(unsafe {
            match *argument {
                Argument::Buffer(DeviceBuffer { handle, .. })
                | Argument::Image(Image { handle, .. }) => api.clSetKernelArg(
                    kernel,
                    index,
                    size_of_val(handle),
                    ptr::from_ref(handle).cast(),
                ),
                Argument::Local(size) => api.clSetKernelArg(kernel, index, size, null()),
                Argument::Shared(memory) => {
                    api.clSetKernelArgSVMPointer(kernel, index, memory.start.as_ptr())
                }
            }
        }?)
    }
}

impl Queue {
    /// Runs the kernel, and waits for it to end.
    pub fn launch(self, kernel: Kernel, arguments: &[Argument], range: Range) -> Result<()> {
        for (index, argument) in (0..).zip(arguments) {
            kernel.set_argument(index, argument)?;
        }
        let Self(api, queue) = self;
        let all = &range.work_items;
        let group = range.group_size.as_ref().map_or(null(), ptr::from_ref);
        // SAFETY: there is one dimension, and one size for it or null.
        unsafe {
            check(
                api.clEnqueueNDRangeKernel(queue, kernel.1, 1, None, all, group, 0, None, None)?,
            )?;
            check(api.clFinish(queue)?)
        }
    }
}
