//! The functions that an OpenCL loader calls to set the layer up. They are the shared library's
//! only exports.
//!
//! A *dispatch table* is an array with a pointer for each OpenCL function. The loader gives the
//! layer the table to which calls are to be passed on, and gets the layer's own table in return.
//! Where the layer's table has a null, the loader bypasses the layer for that function.

use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::functions::{self, TABLE_LENGTH, Table};
use crate::next::{INVALID_VALUE, MAX_LOADERS, NEXT, Next, SUCCESS};
use crate::record::Layout;
use crate::{filter, os, start};

const LAYER_API_VERSION: u32 = 0x4240;
const LAYER_NAME: u32 = 0x4241;
const API_VERSION_100: u32 = 100;

/// How many times a loader has set the layer up in this process.
static LOADER_COUNT: AtomicUsize = AtomicUsize::new(0);
/// The table that each loader was given, by the loader's number.
static OWN_TABLES: [OnceLock<Table>; MAX_LOADERS] = [const { OnceLock::new() }; MAX_LOADERS];
/// This process's record, once the first loader has set the layer up. It stays unset if nothing is
/// being recorded.
pub(crate) static LAYOUT: OnceLock<&Layout> = OnceLock::new();

/// `clGetLayerInfo`, with which a loader asks for the layer's name and the version of its
/// interface.
///
/// # Safety
/// `into` is null or has `capacity` bytes, and `size` is null or writable.
#[cfg_attr(shared_library, unsafe(export_name = "clGetLayerInfo"))]
pub unsafe extern "system" fn layer_info(
    parameter: u32,
    capacity: usize,
    into: *mut u8,
    size: *mut usize,
) -> i32 {
    let answer: &[u8] = match parameter {
        LAYER_API_VERSION => &API_VERSION_100.to_ne_bytes(),
        LAYER_NAME => b"clprobe\0",
        _ => return INVALID_VALUE,
    };
    if !into.is_null() && capacity < answer.len() {
        return INVALID_VALUE;
    }
    // SAFETY: the caller's promise, and the check above.
    unsafe {
        if !into.is_null() {
            into.copy_from_nonoverlapping(answer.as_ptr(), answer.len());
        }
        if !size.is_null() {
            size.write(answer.len());
        }
    }
    SUCCESS
}

/// `clInitLayer`, which exchanges dispatch tables with a loader. After an error, the loader goes on
/// without the layer.
///
/// # Safety
/// `next` has `next_length` entries, and the other two pointers are writable.
#[cfg_attr(shared_library, unsafe(export_name = "clInitLayer"))]
pub unsafe extern "system" fn initialize(
    next_length: u32,
    next: *const usize,
    own_length: *mut u32,
    own: *mut *const usize,
) -> i32 {
    if next.is_null() || own_length.is_null() || own.is_null() {
        return INVALID_VALUE;
    }
    // SAFETY: the caller's promise.
    let next = unsafe { std::slice::from_raw_parts(next, next_length as usize) };
    let Some(table) = table_for_new_loader(next) else { return INVALID_VALUE };
    // SAFETY: the caller's promise. The table is static.
    unsafe {
        own_length.write(TABLE_LENGTH.min(next.len()) as u32);
        own.write(table.as_ptr());
    }
    SUCCESS
}

/// The form of [`initialize`] that Khronos's newest loader asks for. No properties are defined.
///
/// # Safety
/// As for [`initialize`].
#[cfg_attr(shared_library, unsafe(export_name = "clInitLayerWithProperties"))]
pub unsafe extern "system" fn initialize_with_properties(
    next_length: u32,
    next: *const usize,
    own_length: *mut u32,
    own: *mut *const usize,
    _properties: *const c_void,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { initialize(next_length, next, own_length, own) }
}

/// Builds the layer's dispatch table for a loader. `given` is the table to which calls are passed
/// on. Returns `None` if the process has too many loaders.
///
/// One process can have several loaders, such as the system's and the one in a Python wheel. They
/// share this one copy of the layer, and each call must go back to the loader that it came from. So
/// each loader gets a number, and a table of wrappers that were compiled for that number.
fn table_for_new_loader(given: &[usize]) -> Option<&'static Table> {
    let loader = LOADER_COUNT.fetch_add(1, Ordering::Relaxed);
    let (wrappers, filtered_platforms) = match loader {
        0 => (functions::wrappers::<0>(), filter::platform_ids::<0> as *const ()),
        1 => (functions::wrappers::<1>(), filter::platform_ids::<1> as *const ()),
        2 => (functions::wrappers::<2>(), filter::platform_ids::<2> as *const ()),
        3 => (functions::wrappers::<3>(), filter::platform_ids::<3> as *const ()),
        _ => return None,
    };
    if loader == 0 {
        os::prepare_process();
        if let Some(layout) = start::create_record() {
            let _ = LAYOUT.set(layout);
        }
    }

    let mut next = [0; TABLE_LENGTH];
    next.iter_mut().zip(given).for_each(|(entry, &function)| *entry = function);
    let mut own = [0; TABLE_LENGTH];
    if filter::prepare(loader, Next(next)) {
        // Under `clprobe run`, a filter hides all platforms but the chosen one. The recording
        // wrapper must see what the program sees, so the filter goes between it and the loader.
        next[functions::PLATFORM_IDS] = filtered_platforms as usize;
        own[functions::PLATFORM_IDS] = filtered_platforms as usize;
    }
    if LAYOUT.get().is_some() {
        for ((entry, wrapper), function) in own.iter_mut().zip(wrappers).zip(next) {
            if function != 0 {
                *entry = wrapper;
            }
        }
    }
    NEXT.get(loader)?.set(Next(next)).ok()?;
    Some(OWN_TABLES.get(loader)?.get_or_init(|| own))
}
