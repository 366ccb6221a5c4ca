//! Platforms, devices and their answers.

use std::sync::LazyLock;

use opencl_sys::*;

use crate::api::{Handle, give, give_list};
use crate::faults::{self, Fault};
use crate::script::{Answers, Role, SCRIPT};

const DEVICE_HANDLES: [u32; 4] = [0x1042, 0x4054, 0x12AC, 0x4089];
const STRING_POINTERS: [u32; 2] = [0x12B9, 0x12BA];
const PEERS: u32 = 0x4089;

#[repr(C)]
pub struct Object {
    dispatch: &'static [usize; 192],
    role: Role,
    /// The index in `OBJECTS` of its platform.
    platform: usize,
    answers: &'static Answers,
}

static OBJECTS: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let objects =
        SCRIPT.objects.iter().enumerate().scan(0, |platform, (index, (role, answers))| {
            *platform = if *role == Role::Platform { index } else { *platform };
            Some(Object { dispatch: &crate::DISPATCH, role: *role, platform: *platform, answers })
        });
    objects.collect()
});

fn handle(object: &Object) -> Handle {
    std::ptr::from_ref(object).cast_mut().cast()
}

/// A null handle stands for the first platform.
fn object(given: Handle) -> Option<&'static Object> {
    OBJECTS.iter().find(|object| given.is_null() || handle(object) == given)
}

/// A device's answer to a query for a size.
pub fn limit(device: usize, code: u32) -> u64 {
    let answer =
        object(device as Handle).and_then(|device| device.answers.get(&code)?.as_ref().ok());
    answer.map_or(u64::MAX, |bytes| {
        bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    })
}

pub fn devices(platform: Handle, types: u64, role: Role) -> Vec<Handle> {
    let is_of_type = |device: &&Object| {
        let its_type = device
            .answers
            .get(&CL_DEVICE_TYPE)
            .and_then(|answer| answer.as_ref().ok()?.first().copied());
        types & CL_DEVICE_TYPE_DEFAULT != 0 || types & u64::from(its_type.unwrap_or(0)) != 0
    };
    let devices = OBJECTS.iter().filter(|device| {
        device.role == role && Some(device.platform) == object(platform).map(|found| found.platform)
    });
    devices.filter(is_of_type).map(handle).collect()
}

unsafe fn list(
    step: &str,
    handles: &[Handle],
    none: i32,
    room: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    let fault = faults::at(step);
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
            unsafe { give_list(handles, room as usize, into, count, claimed) };
            if handles.is_empty() { none } else { CL_SUCCESS }
        }
    }
}

pub unsafe extern "system" fn platform_ids(room: u32, into: *mut Handle, count: *mut u32) -> i32 {
    let platforms: Vec<_> =
        OBJECTS.iter().filter(|object| object.role == Role::Platform).map(handle).collect();
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { list("platforms", &platforms, CL_PLATFORM_NOT_FOUND_KHR, room, into, count) }
}

pub unsafe extern "system" fn device_ids(
    platform: Handle,
    types: u64,
    room: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe {
        list(
            "devices",
            &devices(platform, types, Role::Device),
            CL_DEVICE_NOT_FOUND,
            room,
            into,
            count,
        )
    }
}

pub unsafe extern "system" fn device_info(
    device: Handle,
    code: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    faults::at("queries");
    // As AMD's driver does.
    if code == PEERS && into.is_null() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { platform_info(device, code, room, into, size) }
}

pub unsafe extern "system" fn platform_info(
    given: Handle,
    code: u32,
    room: usize,
    into: Handle,
    size: *mut usize,
) -> i32 {
    let fault = faults::at(&format!("{code:#06x}"));
    let mut bytes =
        match object(given).ok_or(CL_INVALID_PLATFORM).and_then(|object| answer(object, code)) {
            Ok(bytes) => bytes,
            Err(error) => return error,
        };
    // SAFETY: the caller keeps OpenCL's contract, and an overrun is what the script asked for.
    unsafe {
        match fault.map_or("", |fault| &fault.kind) {
            "terabyte" => {
                return give_list::<u8, _>(
                    &[],
                    0,
                    into.cast(),
                    size,
                    usize::try_from(1_u64 << 40).unwrap_or(usize::MAX),
                );
            }
            "unwritten" => return give_list::<u8, _>(&[], 0, into.cast(), size, bytes.len()),
            "overrun" if !into.is_null() => into.cast::<u8>().write_bytes(
                b'!',
                room + fault.and_then(|fault| fault.number).unwrap_or(8) as usize,
            ),
            "unterminated" | "torn" => drop(bytes.pop()),
            "bad-pointer" => bytes = 8_usize.to_ne_bytes().into(),
            _ => {}
        }
        give(&bytes, room, into, size)
    }
}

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
