//! Counts the launches of kernels, and finds out whether a failed launch asked for too much.
//!
//! A *kernel* is a function that runs on a device, once for each *work-item*. The program divides
//! the work-items into *work-groups* of up to three dimensions. Each device limits the size of a
//! group, and a kernel may lower that limit.

use super::Excess;
use crate::call::Call;
use crate::handles::{DEVICES, LAUNCHED};
use crate::next::QueryTarget;
use crate::record::{Failure, Limit};

const OUT_OF_RESOURCES: i32 = -5;
const INVALID_WORK_GROUP_SIZE: i32 = -54;
const INVALID_WORK_ITEM_SIZE: i32 = -55;
/// The errors that a driver can give only after it has accepted the kernel's handle, which is then
/// safe to query. They are a failed allocation, a lack of resources, and the errors about the
/// kernel's arguments or sizes.
const ERRORS_OF_A_VALID_KERNEL: [i32; 9] = [-4, -5, -38, -49, -50, -51, -52, -54, -55];

const QUEUE_DEVICE: u32 = 0x1091;
const DEVICE_MAX_WORK_GROUP_SIZE: u32 = 0x1004;
const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
const KERNEL_FUNCTION_NAME: u32 = 0x1190;
const KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;

impl Call<'_> {
    pub fn after_launch(&mut self) {
        let queue = self.arguments.queue;
        // The device is unknown if the queue has been evicted from the cache, or was made by an
        // extension that bypasses layers.
        if self.device.is_none() {
            // SAFETY: the driver has just accepted the queue, and gives its device out.
            unsafe {
                let device =
                    self.next.handles(QueryTarget::Queue(queue), QUEUE_DEVICE).first().copied();
                self.device = device.and_then(|device| self.note_device(device));
            }
            self.device.inspect(|&device| DEVICES.insert(queue, device));
        }
        if let Some(device) = self.device_entry() {
            device.launches.increment();
            self.mark_success(&device.launched_after);
        }
        LAUNCHED.insert(self.arguments.kernel, 0);
    }

    /// Names the kernel of a failed call, if the call has one that is safe to ask about.
    pub fn describe_kernel(&self, failure: &Failure, error: i32) {
        let kernel = self.arguments.kernel;
        failure.kernel_had_run.set(LAUNCHED.get(kernel).is_some().into());
        failure.kernel.set(b"");
        if ERRORS_OF_A_VALID_KERNEL.contains(&error) {
            // SAFETY: the driver has accepted the kernel, if the call has one.
            let name = unsafe { self.next.text(QueryTarget::Kernel(kernel), KERNEL_FUNCTION_NAME) };
            failure.kernel.set(&name);
        }
    }

    /// The limit that the work-group of a failed launch exceeded, if any.
    pub fn work_group_excess(&self, error: i32) -> Option<Excess> {
        let arguments = self.arguments;
        // NVIDIA's driver gives `OUT_OF_RESOURCES` for a group that needs too many registers.
        if ![OUT_OF_RESOURCES, INVALID_WORK_GROUP_SIZE, INVALID_WORK_ITEM_SIZE].contains(&error)
            || arguments.group_size.is_null()
            || arguments.dimensions > 3
        {
            return None;
        }
        let (next, kernel, device) = (self.next, arguments.kernel, self.device_handle()?);
        // SAFETY: with such an error, the driver has read the sizes and accepted the kernel.
        unsafe {
            let sides = std::slice::from_raw_parts(arguments.group_size, arguments.dimensions as _);
            let items = sides.iter().fold(1_u64, |items, &side| items.saturating_mul(side as u64));
            let device_limit = next.number(QueryTarget::Device(device), DEVICE_MAX_WORK_GROUP_SIZE);
            let longest_sides = next.sizes(QueryTarget::Device(device), DEVICE_MAX_WORK_ITEM_SIZES);
            let about_kernel = QueryTarget::KernelOnDevice { kernel, device };
            let kernel_limit = next.number(about_kernel, KERNEL_WORK_GROUP_SIZE);

            let side_excess = sides.iter().zip(longest_sides).find_map(|(&side, longest)| {
                Excess::of(Limit::WorkGroupSide, side as u64, Some(longest as u64))
            });
            Excess::of(Limit::WorkGroup, items, device_limit).or(side_excess).or(Excess::of(
                Limit::KernelWorkGroup,
                items,
                kernel_limit,
            ))
        }
    }
}
