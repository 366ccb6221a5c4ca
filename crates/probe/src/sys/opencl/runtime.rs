//! Lists the platforms of a loaded library, and the devices of each platform.
//!
//! A *platform* is one implementation of OpenCL. The library may be a loader, which lists the
//! platforms of all drivers, or a single driver (an *ICD*). `api.rs` explains how functions are
//! found in each case.

use std::ffi::{CStr, OsString, c_char, c_void};
use std::ptr::{self, NonNull};

use clprobe_model::limits;
use clprobe_model::report::Failure;
use opencl_sys::{
    CL_DEVICE_NOT_FOUND, CL_DEVICE_TYPE_ALL, CL_PLATFORM_NOT_FOUND_KHR, CL_SUCCESS, cl_int, cl_uint,
};

use super::api::{
    Api, DeviceHandle, GetPlatformFunction, PlatformHandle, as_function, check, dispatch_slot,
};
use super::buffer::Buffer;
use super::call::call_driver;
use super::info::{Info, addresses};
use crate::sys::{Library, linking};

type GetPlatformIds =
    unsafe extern "system" fn(cl_uint, *mut PlatformHandle, *mut cl_uint) -> cl_int;
type GetLoaderInfo = unsafe extern "system" fn(cl_uint, usize, *mut c_void, *mut usize) -> cl_int;
type GetFunction = unsafe extern "system" fn(*const c_char) -> *mut c_void;
type SetDispatchData = unsafe extern "system" fn(PlatformHandle, *mut c_void) -> cl_int;

/// `CL_ICD2_TAG_KHR`, which a `cl_khr_icd` 2.0 driver puts in two slots of its dispatch table.
const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };
const ICD2_TAG_SLOTS: [usize; 2] = [0, 31];

/// A library that can list platforms.
#[derive(Clone, Copy)]
pub struct Runtime {
    library: Library,
    get_platform_ids: GetPlatformIds,
    /// Whether the library was entered as a driver. Its functions are then found through each
    /// platform, and need not be exported.
    pub is_icd: bool,
}

#[derive(Clone, Copy)]
pub struct Platform {
    pub(super) api: Api,
    pub(super) handle: PlatformHandle,
}

#[derive(Clone, Copy)]
pub struct Device {
    pub(super) api: Api,
    pub(super) handle: DeviceHandle,
}

/// Finds an extension's function by asking the library for it, or else among the library's exports.
fn extension_function(library: Library, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the type is that of clGetExtensionFunctionAddress, and `name` is a C string.
    let address = unsafe {
        as_function::<GetFunction>(library.symbol(c"clGetExtensionFunctionAddress"))
            .map(|get| call_driver(|| get(name.as_ptr())))
    };
    address.and_then(NonNull::new).or_else(|| library.symbol(name))
}

impl Runtime {
    /// Enters a library through its exported `clGetPlatformIDs`. This suits a loader, or a
    /// standalone OpenCL library that needs no loader.
    pub(crate) fn exported(library: Library) -> Option<Self> {
        // SAFETY: the type is that of clGetPlatformIDs.
        let get_platform_ids = unsafe { as_function(library.symbol(c"clGetPlatformIDs")) }?;
        Some(Self { library, get_platform_ids, is_icd: false })
    }

    /// Enters a driver as a loader does, through `clIcdGetPlatformIDsKHR`.
    pub fn icd(library: Library) -> Option<Self> {
        let address = extension_function(library, c"clIcdGetPlatformIDsKHR");
        // SAFETY: clIcdGetPlatformIDsKHR has the type of clGetPlatformIDs.
        let get_platform_ids = unsafe { as_function(address) }?;
        Some(Self { library, get_platform_ids, is_icd: true })
    }

    pub(crate) fn exports(self, name: &CStr) -> bool {
        self.library.symbol(name).is_some()
    }

    /// What a loader says about itself, if it has the extension for that.
    pub(crate) fn loader_info(self) -> Option<Info> {
        let address = extension_function(self.library, c"clGetICDLoaderInfoOCLICD");
        // SAFETY: the type is that of clGetICDLoaderInfoOCLICD.
        let get: GetLoaderInfo = unsafe { as_function(address) }?;
        Some(Info::new(move |code, room, into, size| {
            // SAFETY: `Info` passes a buffer with the room that it states.
            Ok(call_driver(|| unsafe { get(code, room, into, size) }))
        }))
    }

    pub fn platforms(self) -> Result<Vec<Platform>, Failure> {
        let list = |room, into: *mut c_void, count| {
            // SAFETY: `list_handles` passes room for `room` handles, or no room and null.
            Ok(call_driver(|| unsafe { (self.get_platform_ids)(room, into.cast(), count) }))
        };
        let handles =
            list_handles("platforms", limits::PLATFORMS, CL_PLATFORM_NOT_FOUND_KHR, list)?;
        Ok(handles.into_iter().map(|handle| self.platform(PlatformHandle(handle))).collect())
    }

    /// A program may pass null for a platform, and the loader then chooses one.
    pub fn null_platform(self) -> Platform {
        self.platform(PlatformHandle(ptr::null_mut()))
    }

    fn platform(self, handle: PlatformHandle) -> Platform {
        let api = match self.icd2_functions(handle) {
            Some(get) => Api::OnRequest(handle, get),
            None if self.is_icd => Api::DispatchTable(handle),
            None => Api::Exported(self.library),
        };
        Platform { api, handle }
    }

    /// Prepares a `cl_khr_icd` 2.0 platform for use, and returns the function that looks up its
    /// other functions. Returns `None` for any other platform.
    fn icd2_functions(self, platform: PlatformHandle) -> Option<GetPlatformFunction> {
        let is_tagged = |slot| {
            // SAFETY: this is called only for an ICD's platform, and OpenCL 1.0 has both slots.
            unsafe { dispatch_slot(platform, slot) }
                .is_some_and(|tag| tag.addr().get() as u64 == ICD2_TAG)
        };
        if !self.is_icd || !ICD2_TAG_SLOTS.into_iter().all(is_tagged) {
            return None;
        }
        let find = |name| extension_function(self.library, name);
        // SAFETY: the types are those of the extension. The driver only copies the data pointer
        // into its objects, for a loader to read, and no loader uses it in this process.
        unsafe {
            let set: SetDispatchData = as_function(find(c"clIcdSetPlatformDispatchDataKHR"))?;
            set(platform, Box::into_raw(Box::new([0_usize; 256])).cast());
            as_function(find(c"clIcdGetFunctionAddressForPlatformKHR"))
        }
    }
}

/// Calls `list` once to count handles, and again to fetch them. `what` names them in errors. `none`
/// is the error code that only means that there are none.
fn list_handles(
    what: &str,
    limit: usize,
    none: cl_int,
    list: impl Fn(cl_uint, *mut c_void, *mut cl_uint) -> Result<cl_int, Failure>,
) -> Result<Vec<*mut c_void>, Failure> {
    let mut count = 0;
    let status = list(0, ptr::null_mut(), &mut count)?;
    if status == none || (status == CL_SUCCESS && count == 0) {
        return Ok(Vec::new());
    }
    check(status)?;
    if count as usize > limit {
        return Err(Failure::malformed(format!("{count} {what} are past the limit of {limit}")));
    }
    let mut buffer = Buffer::new(count as usize * size_of::<usize>());
    check(list(count, buffer.pointer(), ptr::null_mut())?)?;
    let handles: Vec<*mut c_void> =
        addresses(buffer.contents()?).map(ptr::with_exposed_provenance_mut).collect();
    if handles.iter().any(|handle| handle.is_null()) {
        return Err(Failure::malformed(format!("the list of {what} holds a null handle")));
    }
    Ok(handles)
}

impl Platform {
    pub fn address(self) -> usize {
        self.handle.0.addr()
    }

    pub fn info(self) -> Info {
        // SAFETY: the handle is this library's, and `Info` passes the room that it states.
        Info::new(move |code, room, into, size| unsafe {
            self.api.clGetPlatformInfo(self.handle, code, room, into, size)
        })
    }

    pub fn devices(self) -> Result<Vec<Device>, Failure> {
        // SAFETY: `list_handles` passes room for `room` handles, or no room and null.
        let list = |room, into: *mut c_void, count| unsafe {
            self.api.clGetDeviceIDs(self.handle, CL_DEVICE_TYPE_ALL, room, into.cast(), count)
        };
        let handles =
            list_handles("devices", limits::DEVICES_PER_PLATFORM, CL_DEVICE_NOT_FOUND, list)?;
        Ok(handles
            .into_iter()
            .map(|handle| Device { api: self.api, handle: DeviceHandle(handle) })
            .collect())
    }

    /// The file of the driver behind a loader's platform. That is the file that holds the
    /// platform's `clGetPlatformInfo`, or else the file that holds the platform object itself.
    pub(crate) fn driver_file(self) -> Option<OsString> {
        // SAFETY: a loader's platforms are ICDs', and OpenCL 1.0 has this slot.
        let function = unsafe { dispatch_slot(self.handle, 1) }.map(NonNull::as_ptr);
        function.into_iter().chain([self.handle.0]).find_map(linking::file_of)
    }
}

impl Device {
    pub fn address(self) -> usize {
        self.handle.0.addr()
    }

    pub fn info(self) -> Info {
        // SAFETY: the handle is this library's, and `Info` passes the room that it states.
        Info::new(move |code, room, into, size| unsafe {
            self.api.clGetDeviceInfo(self.handle, code, room, into, size)
        })
    }
}
