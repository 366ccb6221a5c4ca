//! An OpenCL layer that makes a working driver compute wrong results, by editing the source of each
//! program before the driver sees it.
//!
//! A *layer* is a library that the loader puts between a program and the drivers, if
//! `OPENCL_LAYERS` names it. The tests under `tests/cli/real` use this one to show that each check
//! of `clprobe test --full` can fail, and to stand for a user's own layer. It is not the layer with
//! which `doctor` observes programs, which is in `crates/layer`.
//!
//! The environment variable `SABOTAGE` lists the edits, one on each line, as `CHECK|OLD|NEW`. In a
//! source that contains `check_CHECK(`, which is that check's kernel, every `OLD` becomes `NEW`. An
//! example is `math|sin(a)|sin(a) * 1.00001f`.

#![allow(unsafe_code, clippy::missing_safety_doc)]

use std::ffi::c_void;
use std::sync::OnceLock;

type Handle = *mut c_void;
type CreateProgram =
    unsafe extern "system" fn(Handle, u32, *const *const u8, *const usize, *mut i32) -> Handle;

/// The index of `clCreateProgramWithSource` in a dispatch table, which is the array of function
/// pointers through which a loader calls a layer or a driver.
const SLOT: usize = 26;
const LAYER_API_VERSION: u32 = 100;

/// The `clCreateProgramWithSource` of the next layer, or of the loader.
static NEXT: OnceLock<CreateProgram> = OnceLock::new();
/// This layer's dispatch table. For an empty entry the loader bypasses this layer.
static TABLE: [Option<CreateProgram>; SLOT + 1] = {
    let mut table = [None; SLOT + 1];
    table[SLOT] = Some(create_program as CreateProgram);
    table
};

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetLayerInfo(
    _: u32,
    _: usize,
    version: *mut u32,
    _: *mut usize,
) -> i32 {
    // SAFETY: a loader asks only for the version, and has room for it.
    unsafe { version.write(LAYER_API_VERSION) };
    0
}

/// Called by the loader, which passes the table to forward calls to, and receives this layer's
/// table.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn clInitLayer(
    _: u32,
    next: *const CreateProgram,
    count: *mut u32,
    table: *mut *const Option<CreateProgram>,
) -> i32 {
    // SAFETY: the loader passes a whole table, and two places for results.
    unsafe {
        NEXT.get_or_init(|| *next.add(SLOT));
        count.write(TABLE.len() as u32);
        table.write(TABLE.as_ptr());
    }
    0
}

unsafe extern "system" fn create_program(
    context: Handle,
    _: u32,
    texts: *const *const u8,
    lengths: *const usize,
    status: *mut i32,
) -> Handle {
    // SAFETY: clprobe passes one text, with its length.
    let bytes = unsafe { std::slice::from_raw_parts(*texts, *lengths) };
    let mut source = String::from_utf8_lossy(bytes).into_owned();
    for line in std::env::var("SABOTAGE").unwrap().lines() {
        let [kernel, old, new] = line.split('|').collect::<Vec<_>>().try_into().unwrap();
        if source.contains(&format!("check_{kernel}(")) {
            source = source.replace(old, new);
        }
    }
    // SAFETY: the text goes with its length, and the rest is the caller's.
    unsafe { NEXT.get().unwrap()(context, 1, &source.as_ptr(), &source.len(), status) }
}
