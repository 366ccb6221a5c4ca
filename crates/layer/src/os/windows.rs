//! What the layer needs from Windows: mapping its record, staying loaded, and listing the process's
//! DLLs.
//!
//! The system's functions are declared here, because `build.rs` compiles the layer with plain
//! `rustc`, and so without any other crate.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::io::AsRawHandle;
use std::ptr::{NonNull, null, null_mut};

type Handle = *mut c_void;

const PAGE_READWRITE: u32 = 4;
const FILE_MAP_WRITE: u32 = 2;
/// `GET_MODULE_HANDLE_EX_FLAG_PIN` and `GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS`.
const PIN_BY_ADDRESS: u32 = 1 | 4;
const MAX_LIBRARIES: usize = 4096;
const MAX_PATH_LENGTH: usize = 4096;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CloseHandle(handle: Handle) -> i32;
    fn CreateFileMappingW(_: Handle, _: Handle, _: u32, _: u32, _: u32, _: *const u16) -> Handle;
    fn GetCurrentProcess() -> Handle;
    fn GetModuleFileNameW(module: Handle, into: *mut u16, capacity: u32) -> u32;
    fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut Handle) -> i32;
    fn K32EnumProcessModules(_: Handle, into: *mut Handle, capacity: u32, needed: *mut u32) -> i32;
    fn MapViewOfFile(_: Handle, access: u32, _: u32, _: u32, length: usize) -> *mut c_void;
}

/// Gives a new file this length, and maps it. The mapping does not need the file to stay open.
pub fn map(file: &File, length: usize) -> Option<NonNull<c_void>> {
    let file = file.as_raw_handle();
    // SAFETY: the file is open, and the mapping's handle is checked and then closed once.
    unsafe {
        let mapping = CreateFileMappingW(file, null_mut(), PAGE_READWRITE, 0, length as _, null());
        let mapping = NonNull::new(mapping)?.as_ptr();
        let address = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, length);
        CloseHandle(mapping);
        NonNull::new(address)
    }
}

/// Keeps this DLL loaded until the process ends. Otherwise a program that loaded and freed its
/// OpenCL loader repeatedly would get a new record each time.
pub fn prepare_process() {
    // SAFETY: the address is within this DLL, and the handle is written to a temporary.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, prepare_process as *const u16, &mut null_mut()) };
}

/// Windows has no `fork`.
pub fn is_forked_child() -> bool {
    false
}

/// Visits the file of each DLL of this process, in the order in which they were loaded.
pub fn for_each_library(visit: &mut dyn FnMut(&[u8])) {
    let (mut modules, mut path) = (vec![null_mut(); MAX_LIBRARIES], vec![0; MAX_PATH_LENGTH]);
    let capacity = size_of_val(modules.as_slice()) as u32;
    // SAFETY: the buffer goes with its size in bytes.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), capacity, &mut 0) };
    // The first module is the program itself.
    for module in modules.into_iter().skip(1).take_while(|module| !module.is_null()) {
        // SAFETY: the buffer goes with its length.
        let length = unsafe { GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32) };
        visit(String::from_utf16_lossy(path.get(..length as usize).unwrap_or_default()).as_bytes());
    }
}
