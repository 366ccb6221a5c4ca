//! Creates and reads the memory that kernels work on: buffers, images, and shared virtual memory.
//! The *host* is the processor that runs clprobe, as opposed to the device.

use std::ffi::c_void;
use std::ptr::NonNull;

use clprobe_model::report::Failure;
use opencl_sys::{
    CL_MAP_READ, CL_MAP_WRITE, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, CL_RGBA, CL_TRUE,
    CL_UNSIGNED_INT8,
};

use super::api::{MemoryHandle, check};
use super::compute::{Context, Queue, Result, create};

const COPY_FROM_HOST: u64 = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
const PIXEL_BYTES: usize = 4;

/// Plain bytes in the device's memory.
pub struct DeviceBuffer {
    pub(super) handle: MemoryHandle,
    size: usize,
}

/// A 2D image in a format that every device with images has: four unsigned bytes a pixel.
pub struct Image {
    pub(super) handle: MemoryHandle,
    width: usize,
    height: usize,
}

/// Memory that has the same address on the host and on the device.
pub struct SharedMemory {
    pub(super) start: NonNull<c_void>,
    size: usize,
}

impl SharedMemory {
    pub fn address(&self) -> usize {
        self.start.addr().get()
    }
}

impl Context {
    /// Creates a buffer on the device that holds a copy of `contents`.
    pub fn buffer(self, contents: &[u8]) -> Result<DeviceBuffer> {
        let (size, contents) = (contents.len(), contents.as_ptr().cast_mut().cast());
        // SAFETY: the driver copies exactly the slice's bytes, and writes none.
        let handle = create(|status| unsafe {
            self.0.clCreateBuffer(self.1, COPY_FROM_HOST, size, contents, status)
        });
        Ok(DeviceBuffer { handle: handle?, size })
    }

    /// Creates an image that is `width` pixels wide, with a copy of `pixels`. It uses the call from
    /// OpenCL 1.0, which every later version keeps.
    pub fn image(self, width: usize, pixels: &[u8]) -> Result<Image> {
        let (format, height) = ([CL_RGBA, CL_UNSIGNED_INT8], pixels.len() / PIXEL_BYTES / width);
        let (flags, pixels) = (COPY_FROM_HOST, pixels.as_ptr().cast_mut().cast());
        // SAFETY: the driver copies only whole rows that the slice has, and writes none.
        let handle = create(|status| unsafe {
            self.0.clCreateImage2D(self.1, flags, &format, width, height, 0, pixels, status)
        });
        Ok(Image { handle: handle?, width, height })
    }

    /// Allocates shared virtual memory. Call this only for a device of OpenCL 2.0 or later, since
    /// an older driver's dispatch table lacks the function.
    pub(crate) fn shared_memory(self, size: usize) -> Result<SharedMemory> {
        // SAFETY: only a handle and numbers are passed.
        let start = unsafe { self.0.clSVMAlloc(self.1, CL_MEM_READ_WRITE, size, 0) }?;
        let start =
            NonNull::new(start).ok_or_else(|| Failure::malformed("clSVMAlloc gave null"))?;
        Ok(SharedMemory { start, size })
    }
}

impl Queue {
    pub(crate) fn read_bytes(self, buffer: &DeviceBuffer) -> Result<Vec<u8>> {
        let mut bytes = vec![0; buffer.size];
        let (memory, size, into) = (buffer.handle, bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `bytes` is as large as the buffer.
        check(unsafe {
            self.0.clEnqueueReadBuffer(self.1, memory, CL_TRUE, 0, size, into, 0, None, None)
        }?)?;
        Ok(bytes)
    }

    pub(crate) fn read_image(self, image: &Image) -> Result<Vec<u8>> {
        let mut bytes = vec![0; image.width * image.height * PIXEL_BYTES];
        let (origin, region, into) =
            ([0; 3], [image.width, image.height, 1], bytes.as_mut_ptr().cast());
        // SAFETY: the read blocks, and `bytes` is as large as the image.
        check(unsafe {
            self.0.clEnqueueReadImage(
                self.1,
                image.handle,
                CL_TRUE,
                &origin,
                &region,
                0,
                0,
                into,
                0,
                None,
                None,
            )
        }?)?;
        Ok(bytes)
    }

    /// Maps the shared memory, passes its bytes to `access`, and unmaps it. The host may touch
    /// shared memory only while it is mapped.
    pub(crate) fn with_mapped<T>(
        self,
        memory: &SharedMemory,
        access: impl FnOnce(&mut [u8]) -> T,
    ) -> Result<T> {
        let (api, start, size) = (self.0, memory.start.as_ptr(), memory.size);
        let flags = CL_MAP_READ | CL_MAP_WRITE;
        // SAFETY: the map blocks, and the allocation of `size` bytes is the host's until the unmap.
        unsafe {
            check(api.clEnqueueSVMMap(self.1, CL_TRUE, flags, start, size, 0, None, None)?)?;
            let result = access(std::slice::from_raw_parts_mut(start.cast(), size));
            check(api.clEnqueueSVMUnmap(self.1, start, 0, None, None)?)?;
            Ok(result)
        }
    }
}
