//! The OpenCL functions that clprobe and clinfo call, for the test driver, loader and client.

pub type Handle = *mut std::ffi::c_void;

/// Calls `$each!` with each function's dispatch slot, name, short name and signature.
#[rustfmt::skip]
macro_rules! opencl_api {
    ($each:ident) => { $each! {
        1 clGetPlatformInfo platform_info(platform: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        2 clGetDeviceIDs device_ids(platform: Handle, types: u64, room: u32, into: *mut Handle, count: *mut u32) -> i32;
        3 clGetDeviceInfo device_info(device: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        4 clCreateContext create_context(properties: *const isize, count: u32, devices: *const Handle, notify: Handle, data: Handle, status: *mut i32) -> Handle;
        5 clCreateContextFromType context_of_type(properties: *const isize, types: u64, notify: Handle, data: Handle, status: *mut i32) -> Handle;
        7 clReleaseContext succeed(context: Handle) -> i32;
        8 clGetContextInfo context_info(context: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        9 clCreateCommandQueue create_queue(context: Handle, device: Handle, properties: u64, status: *mut i32) -> Handle;
        14 clCreateBuffer create_buffer(context: Handle, flags: u64, size: usize, source: Handle, status: *mut i32) -> Handle;
        19 clGetSupportedImageFormats image_formats(context: Handle, flags: u64, ty: u32, room: u32, into: *mut [u32; 2], count: *mut u32) -> i32;
        26 clCreateProgramWithSource create_program(context: Handle, count: u32, texts: *const *const u8, lengths: *const usize, status: *mut i32) -> Handle;
        29 clReleaseProgram succeed(program: Handle) -> i32;
        30 clBuildProgram build(program: Handle, count: u32, devices: *const Handle, options: *const std::ffi::c_char, notify: Handle, data: Handle) -> i32;
        32 clGetProgramInfo program_info(program: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        33 clGetProgramBuildInfo build_log(program: Handle, device: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        34 clCreateKernel create_kernel(program: Handle, name: *const u8, status: *mut i32) -> Handle;
        37 clReleaseKernel succeed(kernel: Handle) -> i32;
        38 clSetKernelArg set_argument(kernel: Handle, index: u32, size: usize, value: Handle) -> i32;
        39 clGetKernelInfo kernel_name(kernel: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        40 clGetKernelWorkGroupInfo kernel_info(kernel: Handle, device: Handle, code: u32, room: usize, into: Handle, size: *mut usize) -> i32;
        47 clFinish finish(queue: Handle) -> i32;
        48 clEnqueueReadBuffer read_buffer(queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, into: Handle, waits: u32, events: Handle, event: Handle) -> i32;
        59 clEnqueueNDRangeKernel run(queue: Handle, kernel: Handle, dimensions: u32, offsets: Handle, global: Handle, local: Handle, waits: u32, events: Handle, event: Handle) -> i32;
    } };
}

/// Answers a query in OpenCL's way.
///
/// # Safety
/// `into` is null or has `room` bytes, and `size` is null or writable.
pub unsafe fn give(bytes: &[u8], room: usize, into: Handle, size: *mut usize) -> i32 {
    if !into.is_null() && room < bytes.len() {
        return opencl_sys::CL_INVALID_VALUE;
    }
    // SAFETY: the caller's promise, and the check above.
    unsafe { give_list(bytes, bytes.len(), into.cast(), size, bytes.len()) }
}

/// Copies up to `room` items, and stores `count`.
///
/// # Safety
/// `into` is null or has room for `room` items, and `count_into` is null or writable.
pub unsafe fn give_list<T: Copy, N>(
    items: &[T],
    room: usize,
    into: *mut T,
    count_into: *mut N,
    count: N,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        if !into.is_null() {
            into.copy_from(items.as_ptr(), items.len().min(room));
        }
        if !count_into.is_null() {
            count_into.write(count);
        }
    }
    opencl_sys::CL_SUCCESS
}
