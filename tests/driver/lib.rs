//! An OpenCL driver that answers from a script beside its own file, and misbehaves on request.
//!
//! It is both an installable client driver and a whole OpenCL library. `script.rs` has the format.

#![allow(unsafe_code, clippy::too_many_arguments, clippy::missing_safety_doc)]

#[macro_use]
mod api;
mod compute;
mod faults;
mod queries;
mod script;
mod system;

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use api::Handle;
use compute::*;
use queries::*;
use script::{Interface, SCRIPT};

const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };

/// The dispatch table holds private twins of the exports, which a global loader would otherwise
/// override with its own.
macro_rules! define {
    ($($slot:literal $export:ident $body:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(
            #[unsafe(no_mangle)]
            pub unsafe extern "system" fn $export($($arg: $ty),*) -> $result {
                // An optimiser must not merge this function with its body. The dispatch table would then
                // hold the exported name, which the loader has too, and each would call the other.
                let body = std::hint::black_box($body as unsafe extern "system" fn($($ty),*) -> $result);
                // SAFETY: the caller keeps OpenCL's contract.
                unsafe { body($($arg),*) }
            }
        )*

        fn functions() -> Vec<(usize, &'static str, usize)> {
            vec![$(($slot, stringify!($export), $body as *const () as usize)),*]
        }
    };
}
opencl_api!(define);

static DISPATCH: LazyLock<[usize; 192]> = LazyLock::new(|| {
    let mut table = [0; 192];
    if SCRIPT.interface == Interface::Icd2 {
        (table[0], table[31]) = (ICD2_TAG as usize, ICD2_TAG as usize);
        return table;
    }
    for (slot, _, address) in functions() {
        table[slot] = if SCRIPT.null_slot == Some(slot) { 0 } else { address };
    }
    table
});

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetPlatformIDs(
    room: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { platform_ids(room, into, count) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    // SAFETY: the caller passes a C string.
    match (unsafe { CStr::from_ptr(name) }.to_bytes(), SCRIPT.interface) {
        (_, Interface::Whole) => std::ptr::null(),
        (b"clIcdGetPlatformIDsKHR", _) => platform_ids as _,
        (b"clGetPlatformInfo", _) => platform_info as _,
        (b"clIcdGetFunctionAddressForPlatformKHR", Interface::Icd2) => function_for_platform as _,
        (b"clIcdSetPlatformDispatchDataKHR", Interface::Icd2) => set_dispatch_data as _,
        _ => std::ptr::null(),
    }
}

static HAS_DISPATCH_DATA: std::sync::OnceLock<()> = std::sync::OnceLock::new();

extern "system" fn set_dispatch_data(_platform: Handle, _data: Handle) -> i32 {
    HAS_DISPATCH_DATA.get_or_init(|| ());
    0
}

unsafe extern "system" fn function_for_platform(_platform: Handle, name: *const c_char) -> usize {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let found = functions().into_iter().find(|(_, export, _)| export.as_bytes() == name);
    found.filter(|_| HAS_DISPATCH_DATA.get().is_some()).map_or(0, |(.., address)| address)
}
