//! Contexts, programs and kernels. There is no compiler: it acts out clprobe's one kernel.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use opencl_sys::*;

use crate::api::{Handle, give, give_list};
use crate::faults::{self, Fault};
use crate::queries::{devices, limit};
use crate::script::Role;

const OFFLINE_DEVICES_AMD: isize = 0x403F;

/// A caller has one of each thing at a time, so they can all live here.
struct State {
    devices: Vec<usize>,
    source: String,
    log: String,
    built: bool,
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

unsafe fn created(error: Option<i32>, status: *mut i32) -> Handle {
    // SAFETY: the caller passes a null or writable status.
    unsafe {
        give_list::<u8, _>(&[], 0, std::ptr::null_mut(), status, error.unwrap_or(CL_SUCCESS))
    };
    if error.is_some() {
        std::ptr::null_mut()
    } else {
        Box::into_raw(Box::new(crate::DISPATCH.as_ptr())).cast()
    }
}

unsafe fn context_on(devices: &[Handle], status: *mut i32) -> Handle {
    state().devices = devices.iter().map(|device| device.addr()).collect();
    let error = faults::at("context")
        .and_then(Fault::error)
        .or(devices.is_empty().then_some(CL_DEVICE_NOT_FOUND));
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { created(error, status) }
}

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
    unsafe { context_on(std::slice::from_raw_parts(devices, count as usize), status) }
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
        context_on(
            &devices(
                platform as Handle,
                types,
                if offline { Role::OfflineDevice } else { Role::Device },
            ),
            status,
        )
    }
}

pub unsafe extern "system" fn context_info(
    _: Handle,
    code: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    let bytes: Vec<u8> = match code {
        CL_CONTEXT_NUM_DEVICES => (state().devices.len() as u32).to_ne_bytes().into(),
        _ => state().devices.iter().flat_map(|device| device.to_ne_bytes()).collect(),
    };
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give(&bytes, room, into, size) }
}

pub unsafe extern "system" fn create_queue(
    _: Handle,
    _: Handle,
    _: u64,
    status: *mut i32,
) -> Handle {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { created(None, status) }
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
        created(is_too_large.then_some(CL_INVALID_BUFFER_SIZE), status)
    }
}

pub unsafe extern "system" fn image_formats(
    _: Handle,
    flags: u64,
    _: u32,
    room: u32,
    into: *mut [u32; 2],
    count: *mut u32,
) -> i32 {
    let all = [[CL_RGBA, CL_FLOAT], [CL_RGBA, CL_UNORM_INT8], [CL_R, CL_FLOAT]];
    let formats = match flags {
        CL_MEM_READ_ONLY => &all[..],
        CL_MEM_WRITE_ONLY => &all[..2],
        _ => &all[..1],
    };
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give_list(formats, room as usize, into, count, formats.len() as u32) }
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
        created(None, status)
    }
}

/// Whether the latest program's source has this word in it.
pub fn source_contains(word: &str) -> bool {
    state().source.contains(word)
}

pub unsafe extern "system" fn program_info(
    program: Handle,
    code: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        match code {
            CL_PROGRAM_SOURCE => give(format!("{}\0", state().source).as_bytes(), room, into, size),
            _ => context_info(program, CL_CONTEXT_DEVICES, room, into, size),
        }
    }
}

pub unsafe extern "system" fn kernel_name(
    _: Handle,
    _: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give(b"blur\0", room, into, size) }
}

pub unsafe extern "system" fn finish(_: Handle) -> i32 {
    faults::at("finish").and_then(Fault::error).unwrap_or(CL_SUCCESS)
}

pub unsafe extern "system" fn build(
    _: Handle,
    _: u32,
    _: *const Handle,
    options: *const c_char,
    _: Handle,
    _: Handle,
) -> i32 {
    let error = faults::at("build").and_then(Fault::error);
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
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        if faults::at("log").is_some_and(|fault| fault.kind == "absurd") {
            return give_list::<u8, _>(&[], 0, into.cast(), size, usize::MAX);
        }
        give(state().log.as_bytes(), room, into, size)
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
        faults::at(&name);
    }
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { created((!state().built).then_some(CL_INVALID_PROGRAM_EXECUTABLE), status) }
}

pub unsafe extern "system" fn set_argument(_: Handle, _: u32, _: usize, _: Handle) -> i32 {
    CL_SUCCESS
}

pub unsafe extern "system" fn kernel_info(
    _: Handle,
    _: Handle,
    _: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give(&32_usize.to_ne_bytes(), room, into, size) }
}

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
    let fault = faults::at("run");
    if fault.is_none_or(|fault| fault.kind != "nothing") {
        state()
            .numbers
            .iter_mut()
            .zip(0..)
            .for_each(|(number, index)| *number = number.wrapping_mul(3).wrapping_add(index));
    }
    fault.and_then(Fault::error).unwrap_or(CL_SUCCESS)
}

pub unsafe extern "system" fn read_buffer(
    _: Handle,
    _: Handle,
    _: u32,
    _: usize,
    size: usize,
    into: Handle,
    _: u32,
    _: Handle,
    _: Handle,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give_list(&state().numbers, size / 4, into.cast(), std::ptr::null_mut(), ()) }
}
