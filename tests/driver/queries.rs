//! The test driver's functions that list platforms and devices, and answer queries about them.
//!
//! The answers come from the script (`script.rs`). The fault kinds that corrupt a list or an answer
//! are implemented here, and `faults.rs` describes them.

use std::sync::LazyLock;

use opencl_sys::*;

use crate::api::{Handle, write_answer, write_list};
use crate::faults::{self, Fault};
use crate::script::{Answers, Role, SCRIPT};

/// The queries that return device handles: the two for a device's parent, the one for a command
/// buffer's sync devices, and [`PEERS`].
const DEVICE_HANDLES: [u32; 4] = [0x1042, 0x4054, 0x12AC, 0x4089];
/// The queries that return pointers to strings: the SPIR-V instruction sets and extensions.
const STRING_POINTERS: [u32; 2] = [0x12B9, 0x12BA];
/// `CL_DEVICE_P2P_DEVICES_AMD`.
const PEERS: u32 = 0x4089;

/// A platform or a device. Its handle is its address in [`OBJECTS`].
#[repr(C)]
pub struct Object {
    /// This must be the first field, because that is where a loader looks for the dispatch table.
    dispatch: &'static [usize; 192],
    role: Role,
    /// The index in [`OBJECTS`] of the device's platform, or of the platform itself.
    platform: usize,
    answers: &'static Answers,
}

static OBJECTS: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let mut objects = Vec::new();
    let mut platform = 0;
    for (index, (role, answers)) in SCRIPT.objects.iter().enumerate() {
        if *role == Role::Platform {
            platform = index;
        }
        objects.push(Object { dispatch: &crate::DISPATCH, role: *role, platform, answers });
    }
    objects
});

fn handle(object: &Object) -> Handle {
    std::ptr::from_ref(object).cast_mut().cast()
}

/// Finds the object that has this handle. A null handle stands for the first platform.
fn object(given: Handle) -> Option<&'static Object> {
    OBJECTS.iter().find(|object| given.is_null() || handle(object) == given)
}

/// A device's answer to the query `code`, as a number. `device` is the address of its handle.
/// Without an answer there is no limit, and the result is `u64::MAX`.
pub fn limit(device: usize, code: u32) -> u64 {
    let answer =
        object(device as Handle).and_then(|device| device.answers.get(&code)?.as_ref().ok());
    answer.map_or(u64::MAX, |bytes| {
        bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    })
}

/// The platform's devices that have this role and one of the types in the bit mask `types`. A mask
/// that includes `CL_DEVICE_TYPE_DEFAULT` matches every device.
pub fn devices(platform: Handle, types: u64, role: Role) -> Vec<Handle> {
    let is_of_type = |device: &&Object| {
        let device_type = device
            .answers
            .get(&CL_DEVICE_TYPE)
            .and_then(|answer| answer.as_ref().ok()?.first().copied());
        types & CL_DEVICE_TYPE_DEFAULT != 0 || types & u64::from(device_type.unwrap_or(0)) != 0
    };
    let devices = OBJECTS.iter().filter(|device| {
        device.role == role && Some(device.platform) == object(platform).map(|found| found.platform)
    });
    devices.filter(is_of_type).map(handle).collect()
}

/// Returns a list of platforms or devices to the caller, after applying the step's fault.
unsafe fn write_handles(
    step: &str,
    handles: &[Handle],
    error_if_empty: i32,
    capacity: u32,
    out: *mut Handle,
    count: *mut u32,
) -> i32 {
    let fault = faults::reach_step(step);
    let lost = usize::from(fault.is_some_and(|fault| fault.kind == "one-less"));
    let handles = &handles[..handles.len() - lost];
    let claimed = if fault.is_some_and(|fault| fault.kind == "absurd") {
        2_000_000_000
    } else {
        handles.len() as u32
    };
    match fault.and_then(Fault::error) {
        Some(error) => error,
        None => {
            // SAFETY: the caller keeps OpenCL's contract.
            unsafe { write_list(handles, capacity as usize, out, count, claimed) };
            if handles.is_empty() { error_if_empty } else { CL_SUCCESS }
        }
    }
}

pub unsafe extern "system" fn platform_ids(
    capacity: u32,
    out: *mut Handle,
    count: *mut u32,
) -> i32 {
    let platforms: Vec<_> =
        OBJECTS.iter().filter(|object| object.role == Role::Platform).map(handle).collect();
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        write_handles("platforms", &platforms, CL_PLATFORM_NOT_FOUND_KHR, capacity, out, count)
    }
}

pub unsafe extern "system" fn device_ids(
    platform: Handle,
    types: u64,
    capacity: u32,
    out: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        write_handles(
            "devices",
            &devices(platform, types, Role::Device),
            CL_DEVICE_NOT_FOUND,
            capacity,
            out,
            count,
        )
    }
}

pub unsafe extern "system" fn device_info(
    device: Handle,
    code: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    faults::reach_step("queries");
    // AMD's driver refuses to tell the size of this answer, so this driver does too.
    if code == PEERS && out.is_null() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { platform_info(device, code, capacity, out, size) }
}

/// Answers a query about a platform. [`device_info`] calls it for devices too.
pub unsafe extern "system" fn platform_info(
    given: Handle,
    code: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    let fault = faults::reach_step(&format!("{code:#06x}"));
    let mut bytes =
        match object(given).ok_or(CL_INVALID_PLATFORM).and_then(|object| answer(object, code)) {
            Ok(bytes) => bytes,
            Err(error) => return error,
        };
    // SAFETY: the caller keeps OpenCL's contract, and an overrun is what the script asked for.
    unsafe {
        match fault.map_or("", |fault| &fault.kind) {
            "terabyte" => {
                return write_list::<u8, _>(
                    &[],
                    0,
                    out.cast(),
                    size,
                    usize::try_from(1_u64 << 40).unwrap_or(usize::MAX),
                );
            }
            "unwritten" => return write_list::<u8, _>(&[], 0, out.cast(), size, bytes.len()),
            "overrun" if !out.is_null() => out.cast::<u8>().write_bytes(
                b'!',
                capacity + fault.and_then(|fault| fault.number).unwrap_or(8) as usize,
            ),
            "unterminated" | "torn" => drop(bytes.pop()),
            "bad-pointer" => bytes = 8_usize.to_ne_bytes().into(),
            _ => {}
        }
        write_answer(&bytes, capacity, out, size)
    }
}

/// The bytes of the object's answer, or its error. The script's stand-ins for device handles and
/// string pointers are replaced by real addresses.
fn answer(object: &'static Object, code: u32) -> Result<Vec<u8>, i32> {
    let platform = handle(&OBJECTS[object.platform]);
    let pointers = |pointers: &mut dyn Iterator<Item = usize>| {
        Ok(pointers.flat_map(usize::to_ne_bytes).collect())
    };
    match object.answers.get(&code) {
        None if code == CL_DEVICE_PLATFORM => Ok(platform.addr().to_ne_bytes().into()),
        None => Err(CL_INVALID_VALUE),
        Some(Ok(numbers)) if DEVICE_HANDLES.contains(&code) => {
            let all = devices(platform, CL_DEVICE_TYPE_ALL, Role::Device);
            let numbers = numbers.as_chunks().0.iter().map(|number| usize::from_ne_bytes(*number));
            pointers(
                &mut numbers
                    .map(|number| number.checked_sub(1).map_or(0, |index| all[index].addr())),
            )
        }
        Some(Ok(strings)) if STRING_POINTERS.contains(&code) => pointers(
            &mut strings
                .split_inclusive(|&byte| byte == 0)
                .map(|string| string.as_ptr().expose_provenance()),
        ),
        Some(answer) => answer.clone(),
    }
}
