//! The OpenCL functions that clprobe and clinfo call, as one table.
//!
//! The test driver, the test loader and the test client each include this file, and each generates
//! its own code from the table. So a new row needs an implementation only in the driver.
//!
//! Many OpenCL functions return data of variable length through three parameters. `out` is the
//! caller's buffer, and `capacity` is the size of that buffer. `size` or `count` receives the
//! length of the whole answer. A caller usually calls twice: first with a null `out` to learn the
//! length, and then with a buffer.

/// An opaque pointer to an OpenCL object, such as a device. It also stands for any other pointer
/// whose type does not matter here.
pub type Handle = *mut std::ffi::c_void;

/// Calls the macro `$each!` with the table of functions. A row has the function's index in the
/// dispatch table, its OpenCL name, the name of the driver's Rust function that implements it, and
/// its signature.
#[rustfmt::skip]
macro_rules! opencl_api {
    ($each:ident) => { $each! {
        1 clGetPlatformInfo platform_info(platform: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        2 clGetDeviceIDs device_ids(platform: Handle, types: u64, capacity: u32, out: *mut Handle, count: *mut u32) -> i32;
        3 clGetDeviceInfo device_info(device: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        4 clCreateContext create_context(properties: *const isize, count: u32, devices: *const Handle, notify: Handle, data: Handle, status: *mut i32) -> Handle;
        5 clCreateContextFromType context_of_type(properties: *const isize, types: u64, notify: Handle, data: Handle, status: *mut i32) -> Handle;
        7 clReleaseContext succeed(context: Handle) -> i32;
        8 clGetContextInfo context_info(context: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        9 clCreateCommandQueue create_queue(context: Handle, device: Handle, properties: u64, status: *mut i32) -> Handle;
        14 clCreateBuffer create_buffer(context: Handle, flags: u64, size: usize, source: Handle, status: *mut i32) -> Handle;
        19 clGetSupportedImageFormats image_formats(context: Handle, flags: u64, ty: u32, capacity: u32, out: *mut [u32; 2], count: *mut u32) -> i32;
        26 clCreateProgramWithSource create_program(context: Handle, count: u32, texts: *const *const u8, lengths: *const usize, status: *mut i32) -> Handle;
        29 clReleaseProgram succeed(program: Handle) -> i32;
        30 clBuildProgram build(program: Handle, count: u32, devices: *const Handle, options: *const std::ffi::c_char, notify: Handle, data: Handle) -> i32;
        32 clGetProgramInfo program_info(program: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        33 clGetProgramBuildInfo build_log(program: Handle, device: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        34 clCreateKernel create_kernel(program: Handle, name: *const u8, status: *mut i32) -> Handle;
        37 clReleaseKernel succeed(kernel: Handle) -> i32;
        38 clSetKernelArg set_argument(kernel: Handle, index: u32, size: usize, value: Handle) -> i32;
        39 clGetKernelInfo kernel_name(kernel: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        40 clGetKernelWorkGroupInfo kernel_info(kernel: Handle, device: Handle, code: u32, capacity: usize, out: Handle, size: *mut usize) -> i32;
        47 clFinish finish(queue: Handle) -> i32;
        48 clEnqueueReadBuffer read_buffer(queue: Handle, buffer: Handle, blocking: u32, offset: usize, size: usize, out: Handle, waits: u32, events: Handle, event: Handle) -> i32;
        59 clEnqueueNDRangeKernel run(queue: Handle, kernel: Handle, dimensions: u32, offsets: Handle, global: Handle, local: Handle, waits: u32, events: Handle, event: Handle) -> i32;
    } };
}

/// Answers a query: copies `bytes` to `out`, stores their length in `size`, and returns the status.
/// A buffer that is too small is an error, as OpenCL specifies.
///
/// # Safety
/// `out` is null or has `capacity` bytes, and `size` is null or writable.
pub unsafe fn write_answer(bytes: &[u8], capacity: usize, out: Handle, size: *mut usize) -> i32 {
    if !out.is_null() && capacity < bytes.len() {
        return opencl_sys::CL_INVALID_VALUE;
    }
    // SAFETY: the caller's promise, and the check above.
    unsafe { write_list(bytes, bytes.len(), out.cast(), size, bytes.len()) }
}

/// Copies up to `capacity` items to `out`, stores `count` in `count_out`, and returns success.
/// `count` need not be the number of items, so that the driver can lie about a length.
///
/// # Safety
/// `out` is null or has room for `capacity` items, and `count_out` is null or writable.
pub unsafe fn write_list<T: Copy, N>(
    items: &[T],
    capacity: usize,
    out: *mut T,
    count_out: *mut N,
    count: N,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        if !out.is_null() {
            out.copy_from(items.as_ptr(), items.len().min(capacity));
        }
        if !count_out.is_null() {
            count_out.write(count);
        }
    }
    opencl_sys::CL_SUCCESS
}
