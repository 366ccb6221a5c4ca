//! Safe wrappers for the OpenCL calls that create contexts, programs, kernels and queues.
//!
//! A *context* holds everything that is made for a device. In a context, a *program* is compiled
//! from source. A *kernel* is one function of a program. A *queue* runs kernels on buffers of
//! device memory. Each type here is a handle, together with the way to find its driver's functions.

use std::ffi::CStr;
use std::ptr::{self, null, null_mut};

use clprobe_model::limits::ANSWER_BYTES;
use clprobe_model::report::Failure;
use opencl_sys::{
    CL_CONTEXT_DEVICES, CL_CONTEXT_PLATFORM, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    CL_KERNEL_WORK_GROUP_SIZE, CL_PROGRAM_BUILD_LOG, CL_SUCCESS, cl_int,
};

use super::api::{
    Api, ContextHandle, DeviceHandle, KernelHandle, ProgramHandle, QueueHandle, check,
};
use super::buffer::Buffer;
use super::{Device, Info, Platform, addresses};

pub(super) type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
pub struct Context(pub(super) Api, pub(super) ContextHandle);
#[derive(Clone, Copy)]
pub struct Queue(pub(super) Api, pub(super) QueueHandle);
#[derive(Clone, Copy)]
pub struct Program(Api, ProgramHandle);
#[derive(Clone, Copy)]
pub struct Kernel(pub(super) Api, pub(super) KernelHandle);

/// Makes a call that creates an object. Such calls return the handle, and store their status
/// through the pointer that `call` is given.
pub(super) fn create<Handle>(call: impl FnOnce(*mut cl_int) -> Result<Handle>) -> Result<Handle> {
    let mut status = CL_SUCCESS;
    let handle = call(&mut status)?;
    check(status).map(|()| handle)
}

/// Passes `call` the list of properties for a new context: keys and values in turn, and then a
/// zero. The list names the platform, followed by `more`. For the null platform there is no list at
/// all.
fn with_properties<T>(
    platform: Platform,
    more: &[isize],
    call: impl FnOnce(*const isize) -> T,
) -> T {
    if platform.handle.0.is_null() {
        return call(null());
    }
    let properties = [&[CL_CONTEXT_PLATFORM, platform.handle.0 as isize], more, &[0]].concat();
    call(properties.as_ptr())
}

impl Context {
    pub(crate) fn on_device(platform: Platform, device: Device) -> Result<Self> {
        let api = platform.api;
        let handle = with_properties(platform, &[], |properties| {
            // SAFETY: the properties end in zero, and there is one device.
            create(|status| unsafe {
                api.clCreateContext(properties, 1, &device.handle, None, None, status)
            })
        });
        Ok(Self(api, handle?))
    }

    /// Creates a context on all of the platform's devices of a type, such as its GPUs.
    pub fn of_type(
        platform: Platform,
        more_properties: &[isize],
        device_type: u64,
    ) -> Result<Self> {
        let api = platform.api;
        let handle = with_properties(platform, more_properties, |properties| {
            // SAFETY: the properties end in zero.
            create(|status| unsafe {
                api.clCreateContextFromType(properties, device_type, None, None, status)
            })
        });
        Ok(Self(api, handle?))
    }

    pub fn devices(self) -> Result<Vec<Device>> {
        // SAFETY: `Info` passes the room that it states.
        let info = Info::new(move |code, room, into, size| unsafe {
            self.0.clGetContextInfo(self.1, code, room, into, size)
        });
        let bytes = info.of_any_size(CL_CONTEXT_DEVICES)?;
        let handles = addresses(&bytes)
            .map(|address| DeviceHandle(ptr::with_exposed_provenance_mut(address)));
        Ok(handles.map(|handle| Device { api: self.0, handle }).collect())
    }

    /// Lists the image formats that allow the access in `flags`. Each is a channel order and a data
    /// type.
    pub fn image_formats(self, flags: u64, image_type: u32) -> Result<Vec<(u32, u32)>> {
        // SAFETY: each call below passes room for `room` formats, or no room and null.
        let list = |room, into, count| unsafe {
            self.0.clGetSupportedImageFormats(self.1, flags, image_type, room, into, count)
        };
        let mut count = 0;
        check(list(0, null_mut(), &mut count)?)?;
        let size = (count as usize).saturating_mul(size_of::<[u32; 2]>());
        if size > ANSWER_BYTES {
            return Err(Failure::too_large(size));
        }
        let mut buffer = Buffer::new(size);
        if count > 0 {
            check(list(count, buffer.pointer(), null_mut())?)?;
        }
        let formats = buffer.contents()?.as_chunks::<4>().0.as_chunks::<2>().0.iter();
        Ok(formats.map(|format| format.map(u32::from_ne_bytes).into()).collect())
    }

    pub fn queue(self, device: Device) -> Result<Queue> {
        // SAFETY: only handles and numbers are passed.
        let handle = create(|status| unsafe {
            self.0.clCreateCommandQueue(self.1, device.handle, 0, status)
        });
        Ok(Queue(self.0, handle?))
    }

    pub fn program(self, source: &str) -> Result<Program> {
        // A length of zero would make the driver look for a NUL.
        let source = if source.is_empty() { "\n" } else { source };
        // SAFETY: there is one text, with its length.
        let handle = create(|status| unsafe {
            self.0.clCreateProgramWithSource(self.1, 1, &source.as_ptr(), &source.len(), status)
        });
        Ok(Program(self.0, handle?))
    }
}

impl Program {
    pub fn build(self, device: Device, options: &CStr) -> Result<()> {
        // SAFETY: there is one device, and the options are a C string.
        check(unsafe {
            self.0.clBuildProgram(self.1, 1, &device.handle, options.as_ptr(), None, None)
        }?)
    }

    pub fn build_log(self, device: Device) -> Result<String> {
        // SAFETY: `Info` passes the room that it states.
        let info = Info::new(move |code, room, into, size| unsafe {
            self.0.clGetProgramBuildInfo(self.1, device.handle, code, room, into, size)
        });
        info.text(CL_PROGRAM_BUILD_LOG)
    }

    pub fn kernel(self, name: &CStr) -> Result<Kernel> {
        // SAFETY: the name is a C string.
        let handle =
            create(|status| unsafe { self.0.clCreateKernel(self.1, name.as_ptr(), status) });
        Ok(Kernel(self.0, handle?))
    }
}

impl Kernel {
    /// The device runs this kernel best in work-groups whose size is a multiple of this number.
    pub(crate) fn work_group_multiple(self, device: Device) -> Result<u64> {
        self.size_on(device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    }

    /// The most copies of this kernel that can run as one work-group. It can be below the device's
    /// limit, as when the kernel needs many registers.
    pub(crate) fn largest_work_group(self, device: Device) -> Result<u64> {
        self.size_on(device, CL_KERNEL_WORK_GROUP_SIZE)
    }

    fn size_on(self, device: Device, query: u32) -> Result<u64> {
        // SAFETY: `Info` passes the room that it states.
        let info = Info::new(move |code, room, into, size| unsafe {
            self.0.clGetKernelWorkGroupInfo(self.1, device.handle, code, room, into, size)
        });
        info.integer(query, size_of::<usize>())
    }
}
