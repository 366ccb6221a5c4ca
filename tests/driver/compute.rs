//! The test driver's functions that create contexts, build programs and run kernels.
//!
//! To compute with OpenCL, a caller creates a *context* for some devices and a *queue* for
//! commands. It builds a *program* from source text, takes a *kernel* (a function) from the
//! program, and launches the kernel on a *buffer* of data.
//!
//! This driver has no compiler. Any source builds unless it contains `#error`. Every launch
//! computes what clprobe's one test kernel computes, whatever the source says. So `clprobe test`
//! passes, and the feature checks of `test --full` get wrong results.
//!
//! `api.rs` gives the OpenCL name and the parameter names of each `extern` function.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use opencl_sys::*;

use crate::api::{Handle, write_answer, write_list};
use crate::faults::{self, Fault};
use crate::queries::{devices, limit};
use crate::script::Role;

/// The context property that asks for AMD's offline devices, which a driver can compile for but
/// which are not installed.
const OFFLINE_DEVICES_AMD: isize = 0x403F;

/// The contents of the latest context, program and buffer. A caller uses one of each at a time, so
/// the handles need no state of their own.
struct State {
    /// The addresses of the context's devices.
    devices: Vec<usize>,
    source: String,
    /// The latest build's log, with its final NUL.
    log: String,
    built: bool,
    /// The contents of the latest buffer that was created with data.
    numbers: Vec<u32>,
}

static STATE: Mutex<State> = Mutex::new(State {
    devices: Vec::new(),
    source: String::new(),
    log: String::new(),
    built: false,
    numbers: Vec::new(),
});

fn state() -> std::sync::MutexGuard<'static, State> {
    STATE.lock().unwrap()
}

/// Finishes a `clCreate...` call. Stores the status, and returns null if there is an error.
/// Otherwise returns a new object, which holds only the pointer to the dispatch table and is never
/// freed.
unsafe fn new_handle_or_error(error: Option<i32>, status: *mut i32) -> Handle {
    // SAFETY: the caller passes a null or writable status.
    unsafe {
        write_list::<u8, _>(&[], 0, std::ptr::null_mut(), status, error.unwrap_or(CL_SUCCESS))
    };
    if error.is_some() {
        std::ptr::null_mut()
    } else {
        Box::into_raw(Box::new(crate::DISPATCH.as_ptr())).cast()
    }
}

unsafe fn new_context(devices: &[Handle], status: *mut i32) -> Handle {
    state().devices = devices.iter().map(|device| device.addr()).collect();
    let error = faults::reach_step("context")
        .and_then(Fault::error)
        .or(devices.is_empty().then_some(CL_DEVICE_NOT_FOUND));
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { new_handle_or_error(error, status) }
}

/// Implements the `clRelease...` functions, which have nothing to free.
pub unsafe extern "system" fn succeed(_: Handle) -> i32 {
    CL_SUCCESS
}

pub unsafe extern "system" fn create_context(
    _: *const isize,
    count: u32,
    devices: *const Handle,
    _: Handle,
    _: Handle,
    status: *mut i32,
) -> Handle {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { new_context(std::slice::from_raw_parts(devices, count as usize), status) }
}

pub unsafe extern "system" fn context_of_type(
    properties: *const isize,
    types: u64,
    _: Handle,
    _: Handle,
    status: *mut i32,
) -> Handle {
    // SAFETY: a list of properties starts with the platform's pair, and has an end after it.
    unsafe {
        let platform = if properties.is_null() { 0 } else { *properties.add(1) };
        let offline = !properties.is_null() && *properties.add(2) == OFFLINE_DEVICES_AMD;
        new_context(
            &devices(
                platform as Handle,
                types,
                if offline { Role::OfflineDevice } else { Role::Device },
            ),
            status,
        )
    }
}

/// Returns the number of the context's devices, or for any other query their handles.
pub unsafe extern "system" fn context_info(
    _: Handle,
    code: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    let bytes: Vec<u8> = match code {
        CL_CONTEXT_NUM_DEVICES => (state().devices.len() as u32).to_ne_bytes().into(),
        _ => state().devices.iter().flat_map(|device| device.to_ne_bytes()).collect(),
    };
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_answer(&bytes, capacity, out, size) }
}

pub unsafe extern "system" fn create_queue(
    _: Handle,
    _: Handle,
    _: u64,
    status: *mut i32,
) -> Handle {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { new_handle_or_error(None, status) }
}

pub unsafe extern "system" fn create_buffer(
    _: Handle,
    _: u64,
    size: usize,
    source: Handle,
    status: *mut i32,
) -> Handle {
    let is_too_large = size as u64 > limit(state().devices[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    // SAFETY: a source that is not null has `size` bytes of numbers to copy.
    unsafe {
        if !source.is_null() {
            state().numbers = std::slice::from_raw_parts(source.cast(), size / 4).into();
        }
        new_handle_or_error(is_too_large.then_some(CL_INVALID_BUFFER_SIZE), status)
    }
}

/// Lists three formats for reading, two of those for writing, and one for any other access.
pub unsafe extern "system" fn image_formats(
    _: Handle,
    flags: u64,
    _: u32,
    capacity: u32,
    out: *mut [u32; 2],
    count: *mut u32,
) -> i32 {
    let all = [[CL_RGBA, CL_FLOAT], [CL_RGBA, CL_UNORM_INT8], [CL_R, CL_FLOAT]];
    let formats = match flags {
        CL_MEM_READ_ONLY => &all[..],
        CL_MEM_WRITE_ONLY => &all[..2],
        _ => &all[..1],
    };
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_list(formats, capacity as usize, out, count, formats.len() as u32) }
}

pub unsafe extern "system" fn create_program(
    _: Handle,
    _: u32,
    texts: *const *const u8,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    // SAFETY: there is at least one text, and if there are lengths, the first is its own.
    unsafe {
        let first = std::slice::from_raw_parts(*texts, lengths.as_ref().copied().unwrap_or(0));
        state().source = String::from_utf8_lossy(first).into();
        new_handle_or_error(None, status)
    }
}

/// Whether the latest program's source has this word in it.
pub fn source_contains(word: &str) -> bool {
    state().source.contains(word)
}

/// Returns the program's source, or for any other query the context's devices.
pub unsafe extern "system" fn program_info(
    program: Handle,
    code: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        match code {
            CL_PROGRAM_SOURCE => {
                write_answer(format!("{}\0", state().source).as_bytes(), capacity, out, size)
            }
            _ => context_info(program, CL_CONTEXT_DEVICES, capacity, out, size),
        }
    }
}

/// Answers every query about a kernel with "blur", the name of the test client's kernel.
pub unsafe extern "system" fn kernel_name(
    _: Handle,
    _: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_answer(b"blur\0", capacity, out, size) }
}

pub unsafe extern "system" fn finish(_: Handle) -> i32 {
    faults::reach_step("finish").and_then(Fault::error).unwrap_or(CL_SUCCESS)
}

/// Pretends to build the latest program. The log of a failed build names a made-up missing file.
/// The log of a build with options repeats them, so that a test can see what the driver was given.
pub unsafe extern "system" fn build(
    _: Handle,
    _: u32,
    _: *const Handle,
    options: *const c_char,
    _: Handle,
    _: Handle,
) -> i32 {
    let error = faults::reach_step("build").and_then(Fault::error);
    // SAFETY: options are null or a C string.
    let options = if options.is_null() { c"" } else { unsafe { CStr::from_ptr(options) } };
    let mut state = state();
    let error = error.or(state.source.contains("#error").then_some(CL_BUILD_PROGRAM_FAILURE));
    state.built = error.is_none();
    state.log = match error {
        Some(_) => "cannot open /usr/lib/clc/made-up.bc\n\0".into(),
        None if options.is_empty() => "\0".into(),
        None => format!("built {} bytes with {}\0", state.source.len(), options.to_string_lossy()),
    };
    error.unwrap_or(CL_SUCCESS)
}

pub unsafe extern "system" fn build_log(
    _: Handle,
    _: Handle,
    _: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        if faults::reach_step("log").is_some_and(|fault| fault.kind == "absurd") {
            return write_list::<u8, _>(&[], 0, out.cast(), size, usize::MAX);
        }
        write_answer(state().log.as_bytes(), capacity, out, size)
    }
}

pub unsafe extern "system" fn create_kernel(
    _: Handle,
    name: *const u8,
    status: *mut i32,
) -> Handle {
    // SAFETY: the name is a C string.
    let name = unsafe { CStr::from_ptr(name.cast()) }.to_string_lossy();
    // The kernel of each check is a step of its own, such as `check_double`.
    if name.starts_with("check_") {
        faults::reach_step(&name);
    }
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        new_handle_or_error((!state().built).then_some(CL_INVALID_PROGRAM_EXECUTABLE), status)
    }
}

pub unsafe extern "system" fn set_argument(_: Handle, _: u32, _: usize, _: Handle) -> i32 {
    CL_SUCCESS
}

/// Answers every query about a kernel's work-groups with the number 32.
pub unsafe extern "system" fn kernel_info(
    _: Handle,
    _: Handle,
    _: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_answer(&32_usize.to_ne_bytes(), capacity, out, size) }
}

/// Launches a kernel. `group` points to the size of a work-group, which must be within the device's
/// limit. The arithmetic must match the kernel in `crates/probe/src/worker/kernel.rs`.
pub unsafe extern "system" fn run(
    _: Handle,
    _: Handle,
    _: u32,
    _: Handle,
    _: Handle,
    group: Handle,
    _: u32,
    _: Handle,
    _: Handle,
) -> i32 {
    // SAFETY: the size of a group is null, or at least one number.
    let group = unsafe { group.cast::<usize>().as_ref() }.copied().unwrap_or(1);
    if group as u64 > limit(state().devices[0], CL_DEVICE_MAX_WORK_GROUP_SIZE) {
        return CL_INVALID_WORK_GROUP_SIZE;
    }
    let fault = faults::reach_step("run");
    if fault.is_none_or(|fault| fault.kind != "nothing") {
        for (number, index) in state().numbers.iter_mut().zip(0..) {
            *number = number.wrapping_mul(3).wrapping_add(index);
        }
    }
    fault.and_then(Fault::error).unwrap_or(CL_SUCCESS)
}

pub unsafe extern "system" fn read_buffer(
    _: Handle,
    _: Handle,
    _: u32,
    _: usize,
    size: usize,
    out: Handle,
    _: u32,
    _: Handle,
    _: Handle,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_list(&state().numbers, size / 4, out.cast(), std::ptr::null_mut(), ()) }
}
