//! A fake OpenCL driver for the tests. It gives the answers that a script lists, and it crashes,
//! hangs or returns bad data where the script says so.
//!
//! The driver is a real shared library, which Cargo builds as the example `test_driver`. A test
//! copies the library once for each driver that it needs, and writes a script beside each copy.
//! `Machine::install` in `tests/cli/support` does both. To write a script, read `script.rs` for the
//! format and `faults.rs` for the misbehaviour.
//!
//! # How a driver is called
//!
//! Programs normally link to a *loader*, which passes each call on to an *installable client
//! driver* (ICD). The loader asks the driver's `clGetExtensionFunctionAddress` for
//! `clIcdGetPlatformIDsKHR`, which lists the driver's *platforms*. A platform has *devices*. Every
//! object that a driver hands out starts with a pointer to the driver's *dispatch table*, an array
//! of function pointers in a standard order. That is how the loader finds the right driver's
//! function for any later call.
//!
//! This driver also exports its functions under their standard names, so it can stand in for a
//! whole OpenCL library that needs no loader.
//!
//! # The files
//!
//! - `api.rs` lists the OpenCL functions. The test loader and the test client share that list.
//! - `script.rs` parses the script, and `faults.rs` acts out its `fault` lines.
//! - `queries.rs` lists platforms and devices, and answers queries about them.
//! - `compute.rs` pretends to build and run kernels.
//! - `system.rs` holds the code that depends on the operating system.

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

/// The value that marks a dispatch table as belonging to version 2.0 of the ICD interface. It
/// spells "OPENCL31" in ASCII, or "CL31" where a pointer has 32 bits.
const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };

/// Exports each function of `api.rs` under its OpenCL name, and defines `functions`.
///
/// Each export is only a wrapper around a private function, and the dispatch table holds the
/// private ones. A loader exports the same names. If the loader's symbols are global, they take the
/// place of this library's, so a table of the exports would lead back into the loader.
macro_rules! define {
    ($($slot:literal $export:ident $body:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(
            #[unsafe(no_mangle)]
            pub unsafe extern "system" fn $export($($arg: $ty),*) -> $result {
                // An optimiser must not merge this function with its body. The dispatch table would
                // then hold the exported name, which the loader has too, and each would call the
                // other.
                let body = std::hint::black_box($body as unsafe extern "system" fn($($ty),*) -> $result);
                // SAFETY: the caller keeps OpenCL's contract.
                unsafe { body($($arg),*) }
            }
        )*

        /// The dispatch slot, the OpenCL name and the address of each private function.
        fn functions() -> Vec<(usize, &'static str, usize)> {
            vec![$(($slot, stringify!($export), $body as *const () as usize)),*]
        }
    };
}
opencl_api!(define);

/// The dispatch table. The slots of functions that this driver lacks are null.
///
/// Under version 2.0 of the ICD interface the table holds only two tags, and the caller gets each
/// function from [`function_for_platform`].
static DISPATCH: LazyLock<[usize; 192]> = LazyLock::new(|| {
    let mut table = [0; 192];
    if SCRIPT.interface == Interface::Icd2 {
        table[0] = ICD2_TAG as usize;
        table[31] = ICD2_TAG as usize;
        return table;
    }
    for (slot, _, address) in functions() {
        table[slot] = if SCRIPT.null_slot == Some(slot) { 0 } else { address };
    }
    table
});

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetPlatformIDs(
    capacity: u32,
    out: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { platform_ids(capacity, out, count) }
}

/// Returns the entry points of the ICD interface that the script chose, and null for other names.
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

/// Set once the caller has called [`set_dispatch_data`].
static HAS_DISPATCH_DATA: std::sync::OnceLock<()> = std::sync::OnceLock::new();

/// `clIcdSetPlatformDispatchDataKHR`. It only records that it was called.
extern "system" fn set_dispatch_data(_platform: Handle, _data: Handle) -> i32 {
    HAS_DISPATCH_DATA.get_or_init(|| ());
    0
}

/// `clIcdGetFunctionAddressForPlatformKHR`. It returns null until [`set_dispatch_data`] has been
/// called, so a caller that skips that call fails its test.
unsafe extern "system" fn function_for_platform(_platform: Handle, name: *const c_char) -> usize {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let found = functions().into_iter().find(|(_, export, _)| export.as_bytes() == name);
    found.filter(|_| HAS_DISPATCH_DATA.get().is_some()).map_or(0, |(.., address)| address)
}
