//! Declares the OpenCL functions that clprobe calls, and finds their addresses.
//!
//! There are three ways to find a function, which are the variants of [`Api`]. A loader exports
//! each function by name. A driver, or ICD, seldom does. Instead, the first word of each of the
//! driver's objects points to a "dispatch table" of function pointers, in which each function has a
//! fixed slot. That is laid down by the extension `cl_khr_icd`. A driver that follows version 2.0
//! of the extension leaves the table empty, and hands out functions on request.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use clprobe_model::report::Failure;
use opencl_sys::{CL_SUCCESS, cl_int, cl_uint};

use super::call::call_driver;
use crate::sys::Library;

/// Declares a type for each kind of handle, which is an opaque pointer to a driver's object.
macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(pub *mut c_void);
    )*};
}
handles!(
    PlatformHandle,
    DeviceHandle,
    ContextHandle,
    QueueHandle,
    ProgramHandle,
    KernelHandle,
    MemoryHandle
);

/// An argument for which we always pass null, such as a callback or a list of events.
pub type Unused = Option<NonNull<c_void>>;

/// The type of `clIcdGetFunctionAddressForPlatformKHR`, which returns a function by its name.
pub type GetPlatformFunction =
    unsafe extern "system" fn(PlatformHandle, *const c_char) -> *mut c_void;

/// Where one platform's functions are found.
#[derive(Clone, Copy)]
pub enum Api {
    Exported(Library),
    DispatchTable(PlatformHandle),
    OnRequest(PlatformHandle, GetPlatformFunction),
}

/// Declares each function as a method of [`Api`]. The number that starts a row is the function's
/// slot in the dispatch table. A method fails if the driver lacks the function.
///
/// `"system"` is OpenCL's calling convention, which is C's everywhere but on 32-bit Windows.
macro_rules! functions {
    ($($slot:literal $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Api {$(
            /// # Safety
            /// The arguments must be as OpenCL specifies, and the platform's version must have
            /// the function.
            pub unsafe fn $name(self, $($argument: $ty),*) -> Result<$result, Failure> {
                type Function = unsafe extern "system" fn($($ty),*) -> $result;
                let name = concat!(stringify!($name), "\0");
                let name = CStr::from_bytes_until_nul(name.as_bytes()).unwrap_or_default();
                // SAFETY: `Function` is this name's signature, and the caller vouches for the rest.
                unsafe {
                    let function: Function = as_function(self.address_of($slot, name))
                        .ok_or_else(|| Failure::malformed("the driver has no function for this call"))?;
                    Ok(call_driver(|| function($($argument),*)))
                }
            }
        )*}
    };
}

functions! {
    1 clGetPlatformInfo(platform: PlatformHandle, code: cl_uint, room: usize, into: *mut c_void, size: *mut usize) -> cl_int;
    2 clGetDeviceIDs(platform: PlatformHandle, types: u64, room: cl_uint, into: *mut DeviceHandle, count: *mut cl_uint) -> cl_int;
    3 clGetDeviceInfo(device: DeviceHandle, code: cl_uint, room: usize, into: *mut c_void, size: *mut usize) -> cl_int;
    4 clCreateContext(properties: *const isize, count: cl_uint, devices: *const DeviceHandle, notify: Unused, data: Unused, status: *mut cl_int) -> ContextHandle;
    5 clCreateContextFromType(properties: *const isize, types: u64, notify: Unused, data: Unused, status: *mut cl_int) -> ContextHandle;
    8 clGetContextInfo(context: ContextHandle, code: cl_uint, room: usize, into: *mut c_void, size: *mut usize) -> cl_int;
    9 clCreateCommandQueue(context: ContextHandle, device: DeviceHandle, properties: u64, status: *mut cl_int) -> QueueHandle;
    14 clCreateBuffer(context: ContextHandle, flags: u64, size: usize, contents: *mut c_void, status: *mut cl_int) -> MemoryHandle;
    15 clCreateImage2D(context: ContextHandle, flags: u64, format: *const [cl_uint; 2], width: usize, height: usize, row_bytes: usize, contents: *mut c_void, status: *mut cl_int) -> MemoryHandle;
    19 clGetSupportedImageFormats(context: ContextHandle, flags: u64, image_type: cl_uint, room: cl_uint, into: *mut c_void, count: *mut cl_uint) -> cl_int;
    26 clCreateProgramWithSource(context: ContextHandle, count: cl_uint, texts: *const *const u8, lengths: *const usize, status: *mut cl_int) -> ProgramHandle;
    30 clBuildProgram(program: ProgramHandle, count: cl_uint, devices: *const DeviceHandle, options: *const c_char, notify: Unused, data: Unused) -> cl_int;
    33 clGetProgramBuildInfo(program: ProgramHandle, device: DeviceHandle, code: cl_uint, room: usize, into: *mut c_void, size: *mut usize) -> cl_int;
    34 clCreateKernel(program: ProgramHandle, name: *const c_char, status: *mut cl_int) -> KernelHandle;
    38 clSetKernelArg(kernel: KernelHandle, index: cl_uint, size: usize, value: *const c_void) -> cl_int;
    40 clGetKernelWorkGroupInfo(kernel: KernelHandle, device: DeviceHandle, code: cl_uint, room: usize, into: *mut c_void, size: *mut usize) -> cl_int;
    47 clFinish(queue: QueueHandle) -> cl_int;
    48 clEnqueueReadBuffer(queue: QueueHandle, memory: MemoryHandle, blocking: cl_uint, offset: usize, size: usize, into: *mut c_void, waits: cl_uint, events: Unused, event: Unused) -> cl_int;
    51 clEnqueueReadImage(queue: QueueHandle, image: MemoryHandle, blocking: cl_uint, origin: *const [usize; 3], region: *const [usize; 3], row_bytes: usize, slice_bytes: usize, into: *mut c_void, waits: cl_uint, events: Unused, event: Unused) -> cl_int;
    59 clEnqueueNDRangeKernel(queue: QueueHandle, kernel: KernelHandle, dimensions: cl_uint, offsets: Unused, global: *const usize, local: *const usize, waits: cl_uint, events: Unused, event: Unused) -> cl_int;
    126 clSVMAlloc(context: ContextHandle, flags: u64, size: usize, alignment: cl_uint) -> *mut c_void;
    131 clEnqueueSVMMap(queue: QueueHandle, blocking: cl_uint, flags: u64, start: *mut c_void, size: usize, waits: cl_uint, events: Unused, event: Unused) -> cl_int;
    132 clEnqueueSVMUnmap(queue: QueueHandle, start: *mut c_void, waits: cl_uint, events: Unused, event: Unused) -> cl_int;
    134 clSetKernelArgSVMPointer(kernel: KernelHandle, index: cl_uint, pointer: *const c_void) -> cl_int;
}

impl Api {
    /// Looks a function up only when it is called, since an older driver's table ends early.
    ///
    /// # Safety
    /// The platform's version must have the function.
    unsafe fn address_of(self, slot: usize, name: &CStr) -> Option<NonNull<c_void>> {
        match self {
            Self::Exported(library) => library.symbol(name),
            // SAFETY: the handle is an ICD's, and the caller vouches for the slot.
            Self::DispatchTable(platform) => unsafe { dispatch_slot(platform, slot) },
            // SAFETY: the handle is this driver's, and `name` is a C string.
            Self::OnRequest(platform, get) => NonNull::new(unsafe { get(platform, name.as_ptr()) }),
        }
    }
}

/// Reads one entry of the platform's dispatch table. Returns `None` for any null on the way.
///
/// # Safety
/// `platform` must be a handle from an ICD or its loader, and its version must have this slot.
pub(crate) unsafe fn dispatch_slot(
    platform: PlatformHandle,
    slot: usize,
) -> Option<NonNull<c_void>> {
    // SAFETY: by cl_khr_icd, the first word points to a table with every function of the
    // platform's version. If the driver breaks that rule, the worker dies in this call.
    unsafe {
        let table = *platform.0.cast::<*const *mut c_void>().as_ref()?;
        if table.is_null() { None } else { NonNull::new(*table.add(slot)) }
    }
}

/// # Safety
/// `F` must be the function pointer type that OpenCL gives to whatever `address` was found as.
pub(crate) unsafe fn as_function<F: Copy>(address: Option<NonNull<c_void>>) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<usize>()) };
    // SAFETY: the address is not null, and the caller vouches for the type.
    address.map(|address| unsafe { std::mem::transmute_copy(&address) })
}

/// Turns an OpenCL status code into a `Result`.
pub fn check(status: cl_int) -> Result<(), Failure> {
    if status == CL_SUCCESS { Ok(()) } else { Err(Failure::code(status)) }
}
