//! Hides every OpenCL platform but one, for `clprobe run`. A *platform* holds the devices of one
//! driver.
//!
//! On Windows, an environment variable can put a driver first, but none can hide the drivers that
//! are named in the registry. The chosen driver may then even be listed twice. So this module
//! replaces `clGetPlatformIDs`, which is the only way for a program to learn of a platform.

use std::ffi::OsString;
use std::sync::OnceLock;

use crate::PLATFORM_VARIABLE;
use crate::next::{Handle, INVALID_VALUE, MAX_LOADERS, Next, SUCCESS};

struct Filter {
    next: Next,
    wanted_name: OsString,
}

/// The filter for each loader in this process, by the loader's number.
static FILTERS: [OnceLock<Filter>; MAX_LOADERS] = [const { OnceLock::new() }; MAX_LOADERS];

/// Sets up the filter for the loader with this number. Returns false if no platform has been
/// chosen, so that there is nothing to hide.
pub(crate) fn prepare(loader: usize, next: Next) -> bool {
    match (FILTERS.get(loader), std::env::var_os(PLATFORM_VARIABLE)) {
        (Some(filter), Some(wanted_name)) => filter.set(Filter { next, wanted_name }).is_ok(),
        _ => false,
    }
}

/// Takes the place of `clGetPlatformIDs`. If no platform has the wanted name, or if the arguments
/// are invalid, the call is passed on unchanged.
pub(crate) unsafe extern "system" fn platform_ids<const LOADER: usize>(
    capacity: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    let Some(Filter { next, wanted_name }) = FILTERS.get(LOADER).and_then(OnceLock::get) else {
        return INVALID_VALUE;
    };
    let is_wanted = |&platform: &Handle| {
        // SAFETY: the loader has just given this platform.
        let name = unsafe { next.platform_name(platform) };
        name.trim_ascii() == wanted_name.as_encoded_bytes()
    };
    let has_valid_arguments = if into.is_null() { !count.is_null() } else { capacity > 0 };
    let chosen = next.platforms().into_iter().find(is_wanted).filter(|_| has_valid_arguments);
    // SAFETY: the program vouches for both pointers, and there is room for one platform.
    unsafe {
        let Some(platform) = chosen else { return next.platform_ids(capacity, into, count) };
        if !into.is_null() {
            into.write(platform);
        }
        if !count.is_null() {
            count.write(1);
        }
    }
    SUCCESS
}
