//! A small OpenCL loader, so that the tests need no OpenCL installed.
//!
//! A *loader* is the library that programs link to. It loads every registered driver, merges their
//! lists of platforms, and passes each later call to the driver that owns the call's object. A
//! *layer* is a library that the loader puts in between. `tests/driver/lib.rs` explains dispatch
//! tables, through which all these calls go.
//!
//! This loader follows the rules of Khronos's. It loads the drivers that `OCL_ICD_FILENAMES` lists,
//! then the registered drivers, and then the layers that `OPENCL_LAYERS` lists. Like clprobe, it
//! looks for registrations under `CLPROBE_ROOT`, which `Machine` in `tests/cli/support` sets.
//!
//! `Machine::under_ocl_icd` and `Machine::without_layers` overwrite the names of two of those
//! variables in the built file. So each name must stay a plain string literal.

#![allow(unsafe_code, clippy::too_many_arguments, clippy::missing_safety_doc)]

#[macro_use]
#[path = "../driver/api.rs"]
mod api;

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use api::{Handle, write_answer, write_list};

type GetFunction = unsafe extern "system" fn(*const c_char) -> Option<GetPlatformIds>;
type GetPlatformIds = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;

/// The handles of all drivers' platforms, without duplicates. The first use loads the drivers.
static PLATFORMS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let drivers = paths_in_variable("OCL_ICD_FILENAMES").into_iter().chain(registered_drivers());
    let mut platforms: Vec<usize> =
        drivers.filter_map(|driver| load_platforms(&driver)).flatten().collect();
    let mut seen = std::collections::HashSet::new();
    platforms.retain(|&platform| seen.insert(platform));
    platforms
});

/// A dispatch table: the address of each OpenCL function, or 0.
type Table = [usize; 149];
type InitLayer = unsafe extern "system" fn(u32, *const Table, *mut u32, *mut *const usize) -> i32;

/// The table through which every exported function calls. An entry is the function of the last
/// layer that has one, or else this loader's own.
static DISPATCH: LazyLock<Table> = LazyLock::new(|| {
    LazyLock::force(&PLATFORMS);
    let mut table = own_table();
    for layer in paths_in_variable("OPENCL_LAYERS") {
        match with_layer(table, &layer) {
            Some(layered) => table = layered,
            // A copy of the test driver can stand in for a layer that crashes as it is loaded.
            None => drop(load_platforms(&layer)),
        }
    }
    table
});

/// Loads a layer on top of `table`, and returns the table with the layer's functions put in.
/// Returns `None` if the library does not load, is no layer, or fails to initialise.
fn with_layer(mut table: Table, layer: &Path) -> Option<Table> {
    let (mut length, mut own) = (0, std::ptr::null());
    // SAFETY: the library is a layer, with OpenCL's types. Neither it nor `next` is ever freed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(layer).ok()?));
        let initialize = library.get::<InitLayer>("clInitLayer").ok()?;
        let next = Box::leak(Box::new(table));
        if initialize(table.len() as u32, next, &mut length, &mut own) != 0 {
            return None;
        }
        for (entry, &function) in
            table.iter_mut().zip(std::slice::from_raw_parts(own, length as usize))
        {
            if function != 0 {
                *entry = function;
            }
        }
    }
    Some(table)
}

fn paths_in_variable(variable: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty());
    value.map(|value| std::env::split_paths(&value).collect()).unwrap_or_default()
}

fn root() -> PathBuf {
    std::env::var_os("CLPROBE_ROOT").unwrap_or_default().into()
}

/// The libraries that the `.icd` files name, in the order of the files' names. Only one final
/// newline is removed, so other white space becomes part of the path and the driver does not load.
#[cfg(unix)]
fn registered_drivers() -> Vec<PathBuf> {
    let folder = std::env::var_os("OCL_ICD_VENDORS")
        .map_or(root().join("etc/OpenCL/vendors"), PathBuf::from);
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && file.extension().is_some_and(|ending| ending == "icd"));
    files.sort();
    let texts = files.iter().filter_map(|file| std::fs::read_to_string(file).ok());
    texts.map(|text| text.strip_suffix('\n').unwrap_or(&text).into()).collect()
}

/// The first driver of the first display adapter, and then the enabled drivers under Khronos's
/// `Vendors` key. There a value's name is the library, and a DWORD of zero enables it.
#[cfg(windows)]
fn registered_drivers() -> Vec<PathBuf> {
    let open = |path| {
        windows_registry::CURRENT_USER
            .open(format!(r"Software\clprobe\{}\{path}", root().file_name()?.display()))
            .ok()
    };
    let adapter =
        open(r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}\0000");
    let mut drivers: Vec<PathBuf> = adapter
        .and_then(|key| key.get_multi_string("OpenCLDriverName").ok()?.into_iter().next())
        .into_iter()
        .map(Into::into)
        .collect();
    if let Some(key) = open(r"SOFTWARE\Khronos\OpenCL\Vendors") {
        // Khronos's loader reads each value into four bytes, and stops at the first value that does
        // not fit. Text takes one byte a character there, and two here.
        let fits = |value: &windows_registry::Value| {
            value.len() <= if value.ty() == windows_registry::Type::String { 8 } else { 4 }
        };
        let names =
            key.values().unwrap().take_while(|(_, value)| fits(value)).map(|(name, _)| name);
        drivers.extend(names.filter(|name| key.get_u32(name) == Ok(0)).map(PathBuf::from));
    }
    drivers
}

/// Loads a driver, and returns its platforms' handles. Returns `None` if the library does not load,
/// is no driver, returns an error, or claims more than eight platforms.
fn load_platforms(driver: &Path) -> Option<Vec<usize>> {
    // SAFETY: the library is a test driver, with OpenCL's types, and is never closed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(driver).ok()?));
        let list = library.get::<GetFunction>(b"clGetExtensionFunctionAddress").ok()?(
            c"clIcdGetPlatformIDsKHR".as_ptr(),
        )?;
        let (mut handles, mut count) = ([std::ptr::null_mut(); 8], 0);
        if list(8, handles.as_mut_ptr(), &mut count) != 0 {
            return None;
        }
        Some(
            handles
                .get(..count as usize)?
                .iter()
                .map(|handle| handle.expose_provenance())
                .collect(),
        )
    }
}

/// Finds the object whose driver must get a call, from the call's first argument. That is the
/// argument itself, except that a new context names its platform in a list of properties. Null
/// stands for the first platform.
trait Dispatch {
    fn object(self) -> Handle;
}

impl Dispatch for Handle {
    fn object(self) -> Handle {
        if self.is_null() { PLATFORMS[0] as Handle } else { self }
    }
}

impl Dispatch for *const isize {
    fn object(self) -> Handle {
        // SAFETY: a list of properties starts with the platform's pair.
        (if self.is_null() { 0 } else { unsafe { *self.add(1) } } as Handle).object()
    }
}

/// Exports each function of `api.rs`, which calls through [`DISPATCH`], and defines `own_table`.
macro_rules! forward {
    ($($slot:literal $export:ident $body:ident($first:ident: $first_ty:ty $(, $arg:ident: $ty:ty)*) -> $result:ty;)*) => {
        $(
            #[unsafe(no_mangle)]
            pub unsafe extern "system" fn $export($first: $first_ty $(, $arg: $ty)*) -> $result {
                type Function = unsafe extern "system" fn($first_ty $(, $ty)*) -> $result;
                // SAFETY: the function in this slot has this type.
                unsafe { std::mem::transmute::<usize, Function>(DISPATCH[$slot])($first $(, $arg)*) }
            }
        )*

        /// The functions that pass each call to its driver.
        fn own_table() -> Table {
            let mut table = [0; 149];
            table[0] = platform_ids as *const () as usize;
            $({
                unsafe extern "system" fn to_driver($first: $first_ty $(, $arg: $ty)*) -> $result {
                    type Function = unsafe extern "system" fn($first_ty $(, $ty)*) -> $result;
                    // SAFETY: an object's first word points to its driver's table. A null entry
                    // crashes.
                    unsafe { (*(*$first.object().cast::<*const Function>()).add($slot))($first $(, $arg)*) }
                }
                table[$slot] = to_driver as *const () as usize;
            })*
            table
        }
    };
}
opencl_api!(forward);

/// Exports empty functions with the names of later OpenCL versions. clprobe looks for these names
/// to tell a loader's version, and never calls them.
macro_rules! later_entry_points {
    ($($export:ident)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "system" fn $export() {}
    )*};
}
later_entry_points!(clCreateSubBuffer clCreateImage clSVMAlloc clGetHostTimer clSetProgramSpecializationConstant clSetContextDestructorCallback clGetKernelSuggestedLocalWorkSize);

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetPlatformIDs(
    capacity: u32,
    out: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the function in the first slot has this type.
    unsafe { std::mem::transmute::<usize, GetPlatformIds>(DISPATCH[0])(capacity, out, count) }
}

unsafe extern "system" fn platform_ids(capacity: u32, out: *mut usize, count: *mut u32) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_list(&PLATFORMS, capacity as usize, out, count, PLATFORMS.len() as u32) };
    if PLATFORMS.is_empty() { opencl_sys::CL_PLATFORM_NOT_FOUND_KHR } else { 0 }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> *const () {
    // SAFETY: the caller passes a C string.
    if unsafe { CStr::from_ptr(name) } == c"clGetICDLoaderInfoOCLICD" {
        describe as _
    } else {
        std::ptr::null()
    }
}

/// `clGetICDLoaderInfoOCLICD`. The codes 1 to 4 ask for the loader's OpenCL version, its own
/// version, its name and its vendor.
unsafe extern "system" fn describe(
    code: u32,
    capacity: usize,
    out: Handle,
    size: *mut usize,
) -> i32 {
    let text = [c"OpenCL 3.0", c"1.0.0", c"Khronos OpenCL ICD Loader", c"clprobe's tests"]
        [code as usize - 1];
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { write_answer(text.to_bytes_with_nul(), capacity, out, size) }
}
