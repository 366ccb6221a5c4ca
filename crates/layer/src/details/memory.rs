//! Records the largest buffer that the program creates on each device, and finds out whether a
//! failed call asked for too large a buffer or image.
//!
//! Buffers and images are OpenCL's two kinds of device memory. Each device limits the size of one
//! buffer, and each dimension of an image.

use super::Excess;
use crate::call::Call;
use crate::functions::Role;
use crate::next::QueryTarget;
use crate::record::Limit;

const ALLOCATION_FAILURE: i32 = -4;
const INVALID_CONTEXT: i32 = -34;

const DEVICE_MAX_MEM_ALLOC_SIZE: u32 = 0x1010;
const DEVICE_IMAGE2D_MAX_WIDTH: u32 = 0x1011;
const DEVICE_IMAGE2D_MAX_HEIGHT: u32 = 0x1012;
const DEVICE_IMAGE3D_MAX_WIDTH: u32 = 0x1013;
const DEVICE_IMAGE3D_MAX_HEIGHT: u32 = 0x1014;
const DEVICE_IMAGE3D_MAX_DEPTH: u32 = 0x1015;

const IMAGE_2D: u32 = 0x10F1;
const IMAGE_3D: u32 = 0x10F2;
const IMAGE_2D_ARRAY: u32 = 0x10F3;
const IMAGE_1D: u32 = 0x10F4;
const IMAGE_1D_ARRAY: u32 = 0x10F5;

impl Call<'_> {
    pub fn after_allocation(&self) {
        if let Some(device) = self.device_entry() {
            device.largest_buffer.store_max(self.arguments.buffer_size as u64);
            self.mark_success(&device.allocated_after);
        }
    }

    /// The limit on a buffer or an image that a failed call exceeded, if any.
    pub fn memory_excess(&self, error: i32) -> Option<Excess> {
        let exceeds = |limit, requested, query| {
            // SAFETY: a driver has given this device out.
            let allowed =
                unsafe { self.next.number(QueryTarget::Device(self.device_handle()?), query) };
            Excess::of(limit, requested, allowed)
        };
        if self.function.role != Role::Allocate {
            // NVIDIA's driver accepts a buffer of any size, and fails when the buffer is first
            // used.
            let largest = self.device_entry().filter(|_| error == ALLOCATION_FAILURE)?;
            return exceeds(Limit::Buffer, largest.largest_buffer.get(), DEVICE_MAX_MEM_ALLOC_SIZE);
        }
        if self.arguments.buffer_size > 0 {
            let size = self.arguments.buffer_size as u64;
            return exceeds(Limit::Buffer, size, DEVICE_MAX_MEM_ALLOC_SIZE);
        }
        let [width, height, depth] = self.image_size(error)?.map(|side| side as u64);
        if depth == 0 {
            return exceeds(Limit::ImageWidth, width, DEVICE_IMAGE2D_MAX_WIDTH)
                .or_else(|| exceeds(Limit::ImageHeight, height, DEVICE_IMAGE2D_MAX_HEIGHT));
        }
        exceeds(Limit::ImageWidth, width, DEVICE_IMAGE3D_MAX_WIDTH)
            .or_else(|| exceeds(Limit::ImageHeight, height, DEVICE_IMAGE3D_MAX_HEIGHT))
            .or_else(|| exceeds(Limit::ImageDepth, depth, DEVICE_IMAGE3D_MAX_DEPTH))
    }

    /// The width, the height and the depth. A dimension that the image does not have is zero.
    fn image_size(&self, error: i32) -> Option<[usize; 3]> {
        // Drivers differ in the error that they give for an image that is too large. So the size is
        // checked after any error, except one that the driver gives before it reads the
        // description.
        let arguments = Some(self.arguments).filter(|_| error != INVALID_CONTEXT)?;
        // SAFETY: the driver has accepted the context, and so has gone on to read the description.
        let Some(image) = (unsafe { arguments.image.as_ref() }) else {
            return Some([arguments.width, arguments.height, arguments.depth]);
        };
        match image.kind {
            IMAGE_1D | IMAGE_1D_ARRAY => Some([image.width, 0, 0]),
            IMAGE_2D | IMAGE_2D_ARRAY => Some([image.width, image.height, 0]),
            IMAGE_3D => Some([image.width, image.height, image.depth]),
            _ => None,
        }
    }
}
