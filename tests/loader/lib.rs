//! A small ICD loader with the rules of Khronos's, so that the tests need nothing installed.
//!
//! It finds registrations under `CLPROBE_ROOT`, as clprobe does.

#![allow(unsafe_code, clippy::too_many_arguments, clippy::missing_safety_doc)]

#[macro_use]
#[path = "../driver/api.rs"]
mod api;

use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use api::{Handle, give, give_list};

type GetFunction = unsafe extern "system" fn(*const c_char) -> Option<GetPlatformIds>;
type GetPlatformIds = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;

static PLATFORMS: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let drivers = listed_in("OCL_ICD_FILENAMES").into_iter().chain(registered());
    let mut platforms: Vec<usize> =
        drivers.filter_map(|driver| platforms_of(&driver)).flatten().collect();
    let mut seen = std::collections::HashSet::new();
    platforms.retain(|&platform| seen.insert(platform));
    platforms
});

type Table = [usize; 149];
type InitLayer = unsafe extern "system" fn(u32, *const Table, *mut u32, *mut *const usize) -> i32;

/// What each export calls: the last layer's function, or else our own.
static DISPATCH: LazyLock<Table> = LazyLock::new(|| {
    LazyLock::force(&PLATFORMS);
    listed_in("OPENCL_LAYERS").iter().fold(own_table(), |next, layer| {
        // A copy of the test driver can stand in for a layer that crashes as it is loaded.
        with_layer(next, layer).unwrap_or_else(|| {
            platforms_of(layer);
            next
        })
    })
});

fn with_layer(mut table: Table, layer: &Path) -> Option<Table> {
    let (mut length, mut own) = (0, std::ptr::null());
    // SAFETY: the library is a layer, with OpenCL's types. It and the table below it are never freed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(layer).ok()?));
        let initialize = library.get::<InitLayer>("clInitLayer").ok()?;
        let next = Box::leak(Box::new(table));
        (initialize(table.len() as u32, next, &mut length, &mut own) == 0).then_some(())?;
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

fn listed_in(variable: &str) -> Vec<PathBuf> {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty());
    value.map(|value| std::env::split_paths(&value).collect()).unwrap_or_default()
}

fn root() -> PathBuf {
    std::env::var_os("CLPROBE_ROOT").unwrap_or_default().into()
}

#[cfg(unix)]
fn registered() -> Vec<PathBuf> {
    let folder = std::env::var_os("OCL_ICD_VENDORS")
        .map_or(root().join("etc/OpenCL/vendors"), PathBuf::from);
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file() && file.extension().is_some_and(|ending| ending == "icd"));
    files.sort();
    let texts = files.iter().filter_map(|file| std::fs::read_to_string(file).ok());
    texts.map(|text| text.strip_suffix('\n').unwrap_or(&text).into()).collect()
}

#[cfg(windows)]
fn registered() -> Vec<PathBuf> {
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
        // Each value is read into four bytes, in which text takes one byte a character.
        let fits = |value: &windows_registry::Value| {
            value.len() <= if value.ty() == windows_registry::Type::String { 8 } else { 4 }
        };
        let names =
            key.values().unwrap().take_while(|(_, value)| fits(value)).map(|(name, _)| name);
        drivers.extend(names.filter(|name| key.get_u32(name) == Ok(0)).map(PathBuf::from));
    }
    drivers
}

fn platforms_of(driver: &Path) -> Option<Vec<usize>> {
    // SAFETY: the library is a test driver, with OpenCL's types, and is never closed.
    unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(driver).ok()?));
        let list = library.get::<GetFunction>(b"clGetExtensionFunctionAddress").ok()?(
            c"clIcdGetPlatformIDsKHR".as_ptr(),
        )?;
        let (mut handles, mut count) = ([std::ptr::null_mut(); 8], 0);
        (list(8, handles.as_mut_ptr(), &mut count) == 0).then_some(())?;
        Some(
            handles
                .get(..count as usize)?
                .iter()
                .map(|handle| handle.expose_provenance())
                .collect(),
        )
    }
}

/// What a call is dispatched on: its first argument, or for a context, the platform named there.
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
                    // SAFETY: an object's first word points to its driver's table. A null entry crashes.
                    unsafe { (*(*$first.object().cast::<*const Function>()).add($slot))($first $(, $arg)*) }
                }
                table[$slot] = to_driver as *const () as usize;
            })*
            table
        }
    };
}
opencl_api!(forward);

/// Only looked for, to tell a loader's OpenCL version, and never called.
macro_rules! later_entry_points {
    ($($export:ident)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "system" fn $export() {}
    )*};
}
later_entry_points!(clCreateSubBuffer clCreateImage clSVMAlloc clGetHostTimer clSetProgramSpecializationConstant clSetContextDestructorCallback clGetKernelSuggestedLocalWorkSize);

#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetPlatformIDs(
    room: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    // SAFETY: the function in the first slot has this type.
    unsafe { std::mem::transmute::<usize, GetPlatformIds>(DISPATCH[0])(room, into, count) }
}

unsafe extern "system" fn platform_ids(room: u32, into: *mut usize, count: *mut u32) -> i32 {
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give_list(&PLATFORMS, room as usize, into, count, PLATFORMS.len() as u32) };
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

unsafe extern "system" fn describe(code: u32, room: usize, into: Handle, size: *mut usize) -> i32 {
    let text = [c"OpenCL 3.0", c"1.0.0", c"Khronos OpenCL ICD Loader", c"clprobe's tests"]
        [code as usize - 1];
    // SAFETY: the caller keeps OpenCL's contract.
    unsafe { give(text.to_bytes_with_nul(), room, into, size) }
}
