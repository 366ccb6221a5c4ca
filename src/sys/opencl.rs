//! The shim: the four functions that an inventory needs, by symbol or by dispatch slot.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

use opencl_sys::{
    CL_DEVICE_NOT_FOUND, CL_DEVICE_TYPE_ALL, CL_PLATFORM_NOT_FOUND_KHR, CL_SUCCESS, cl_device_type,
    cl_int, cl_uint,
};

use super::buffer::Buffer;
use super::{Library, linking};
use crate::limits;
use crate::report::Failure;

pub type Handle = *mut c_void;

type GetPlatformIds = unsafe extern "system" fn(cl_uint, *mut Handle, *mut cl_uint) -> cl_int;
type GetDeviceIds =
    unsafe extern "system" fn(Handle, cl_device_type, cl_uint, *mut Handle, *mut cl_uint) -> cl_int;
type GetInfo = unsafe extern "system" fn(Handle, cl_uint, usize, *mut c_void, *mut usize) -> cl_int;
type GetLoaderInfo = unsafe extern "system" fn(cl_uint, usize, *mut c_void, *mut usize) -> cl_int;
type GetFunction = unsafe extern "system" fn(*const c_char) -> *mut c_void;
type GetPlatformFunction = unsafe extern "system" fn(Handle, *const c_char) -> *mut c_void;
type SetDispatchData = unsafe extern "system" fn(Handle, *mut c_void) -> cl_int;

/// `CL_ICD2_TAG_KHR`, which a `cl_khr_icd` 2.0 driver puts in two slots of its dispatch table.
const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };
const ICD2_TAG_SLOTS: [usize; 2] = [0, 31];

/// A library that can list platforms.
#[derive(Clone, Copy)]
pub struct Runtime {
    library: Library,
    get_platform_ids: GetPlatformIds,
    /// Its functions are in each platform's dispatch table, and need not be exported.
    pub is_icd: bool,
}

#[derive(Clone, Copy)]
pub struct Platform {
    pub handle: Handle,
    get_platform_info: Option<GetInfo>,
    get_device_ids: Option<GetDeviceIds>,
    get_device_info: Option<GetInfo>,
}

/// Something that answers queries.
#[derive(Clone, Copy)]
pub struct Object(Getter);

#[derive(Clone, Copy)]
enum Getter {
    Handle(Option<GetInfo>, Handle),
    Loader(GetLoaderInfo),
}

/// # Safety
/// `F` must be the function pointer type that OpenCL gives to whatever `address` was found as.
unsafe fn function<F: Copy>(address: Option<NonNull<c_void>>) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<Handle>()) };
    // SAFETY: the address is not null, and the caller vouches for the type.
    address.map(|address| unsafe { std::mem::transmute_copy(&address) })
}

fn extension_function(library: Library, name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: the type is that of clGetExtensionFunctionAddress, and `name` is a C string.
    let address = unsafe {
        function::<GetFunction>(library.symbol(c"clGetExtensionFunctionAddress"))
            .map(|get| get(name.as_ptr()))
    };
    address.and_then(NonNull::new).or_else(|| library.symbol(name))
}

impl Runtime {
    /// A loader, or a whole OpenCL library.
    pub fn exported(library: Library) -> Option<Self> {
        // SAFETY: the type is that of clGetPlatformIDs.
        let get_platform_ids = unsafe { function(library.symbol(c"clGetPlatformIDs")) }?;
        Some(Self { library, get_platform_ids, is_icd: false })
    }

    /// An installable client driver.
    pub fn icd(library: Library) -> Option<Self> {
        let address = extension_function(library, c"clIcdGetPlatformIDsKHR");
        // SAFETY: clIcdGetPlatformIDsKHR has the type of clGetPlatformIDs.
        let get_platform_ids = unsafe { function(address) }?;
        Some(Self { library, get_platform_ids, is_icd: true })
    }

    pub fn exports(self, name: &CStr) -> bool {
        self.library.symbol(name).is_some()
    }

    /// The loader as an object that describes itself, if it has that extension.
    pub fn loader(self) -> Option<Object> {
        let address = extension_function(self.library, c"clGetICDLoaderInfoOCLICD");
        // SAFETY: the type is that of clGetICDLoaderInfoOCLICD.
        unsafe { function(address) }.map(|get| Object(Getter::Loader(get)))
    }

    pub fn platforms(self) -> Result<Vec<Platform>, Failure> {
        // SAFETY: `handles` passes room for `room` handles, or no room and a null pointer.
        let list = |room, into, count| unsafe { (self.get_platform_ids)(room, into, count) };
        let handles = handles("platforms", limits::PLATFORMS, CL_PLATFORM_NOT_FOUND_KHR, list)?;
        Ok(handles.into_iter().map(|handle| self.platform(handle)).collect())
    }

    pub fn platform(self, handle: Handle) -> Platform {
        let for_platform = self.icd2_functions(handle);
        let find = |slot, name: &CStr| match for_platform {
            // SAFETY: the handle is this driver's, and `name` is a C string.
            Some(get) => NonNull::new(unsafe { get(handle, name.as_ptr()) }),
            None if self.is_icd => dispatch_slot(handle, slot),
            None => self.library.symbol(name),
        };
        // SAFETY: each slot and name is paired with the type that OpenCL gives it.
        unsafe {
            Platform {
                handle,
                get_platform_info: function(find(1, c"clGetPlatformInfo")),
                get_device_ids: function(find(2, c"clGetDeviceIDs")),
                get_device_info: function(find(3, c"clGetDeviceInfo")),
            }
        }
    }

    /// Prepares a `cl_khr_icd` 2.0 platform for use, and gives the way to its functions.
    fn icd2_functions(self, platform: Handle) -> Option<GetPlatformFunction> {
        let tagged =
            |slot| dispatch_slot(platform, slot).is_some_and(|s| s.addr().get() as u64 == ICD2_TAG);
        if !self.is_icd || !ICD2_TAG_SLOTS.into_iter().all(tagged) {
            return None;
        }
        let find = |name| extension_function(self.library, name);
        // SAFETY: the types are those of the extension. The driver only copies the data pointer
        // into its objects, for a loader to read, and no loader uses it in this process.
        unsafe {
            let set: SetDispatchData = function(find(c"clIcdSetPlatformDispatchDataKHR"))?;
            set(platform, Box::into_raw(Box::new([0_usize; 256])).cast());
            function(find(c"clIcdGetFunctionAddressForPlatformKHR"))
        }
    }
}

fn dispatch_slot(object: Handle, slot: usize) -> Option<NonNull<c_void>> {
    // SAFETY: by cl_khr_icd, an object's first word points to a table with all of OpenCL 1.0.
    unsafe {
        let table = *object.cast::<*const Handle>().as_ref()?;
        (!table.is_null()).then(|| NonNull::new(*table.add(slot)))?
    }
}

/// Counts handles, then fetches them. `none` is the error that only means that there are none.
fn handles(
    what: &str,
    limit: usize,
    none: cl_int,
    list: impl Fn(cl_uint, *mut Handle, *mut cl_uint) -> cl_int,
) -> Result<Vec<Handle>, Failure> {
    let mut count = 0;
    match list(0, ptr::null_mut(), &mut count) {
        status if status == none || (status == CL_SUCCESS && count == 0) => return Ok(Vec::new()),
        status => check(status)?,
    }
    if count as usize > limit {
        return Err(Failure::malformed(format!("{count} {what} are past the limit of {limit}")));
    }
    let mut buffer = Buffer::new(count as usize * size_of::<Handle>());
    check(list(count, buffer.pointer().cast(), ptr::null_mut()))?;
    let handles: Vec<Handle> =
        addresses(buffer.contents()?).map(ptr::with_exposed_provenance_mut).collect();
    if handles.iter().any(|handle| handle.is_null()) {
        return Err(Failure::malformed(format!("the list of {what} holds a null handle")));
    }
    Ok(handles)
}

pub fn addresses(bytes: &[u8]) -> impl Iterator<Item = usize> {
    bytes.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word))
}

fn check(status: cl_int) -> Result<(), Failure> {
    if status == CL_SUCCESS { Ok(()) } else { Err(Failure::code(status)) }
}

fn missing_function() -> Failure {
    Failure::malformed("the driver has no function for this call")
}

impl Platform {
    pub fn object(self) -> Object {
        Object(Getter::Handle(self.get_platform_info, self.handle))
    }

    pub fn device(self, handle: Handle) -> Object {
        Object(Getter::Handle(self.get_device_info, handle))
    }

    pub fn devices(self) -> Result<Vec<Handle>, Failure> {
        let get = self.get_device_ids.ok_or_else(missing_function)?;
        // SAFETY: `handles` passes room for `room` handles, or no room and a null pointer.
        let list =
            |room, into, count| unsafe { get(self.handle, CL_DEVICE_TYPE_ALL, room, into, count) };
        handles("devices", limits::DEVICES_PER_PLATFORM, CL_DEVICE_NOT_FOUND, list)
    }

    /// The file of the driver behind an ICD loader's platform, by where its functions lie.
    pub fn driver_file(self) -> Option<String> {
        let function = dispatch_slot(self.handle, 1).map(NonNull::as_ptr);
        function.into_iter().chain([self.handle]).find_map(linking::file_of)
    }
}

impl Object {
    /// # Safety
    /// `into` must have room for `room` bytes.
    unsafe fn call(self, code: u32, room: usize, into: Handle) -> Result<usize, Failure> {
        let mut size = 0;
        // SAFETY: the caller vouches for the buffer, and the handle came from the same library.
        check(unsafe {
            match self.0 {
                Getter::Handle(get, handle) => {
                    get.ok_or_else(missing_function)?(handle, code, room, into, &mut size)
                }
                Getter::Loader(get) => get(code, room, into, &mut size),
            }
        })?;
        Ok(size)
    }

    pub fn size(self, code: u32) -> Result<usize, Failure> {
        // SAFETY: no room is offered.
        unsafe { self.call(code, 0, ptr::null_mut()) }
    }

    /// The `room` bytes that were offered, and how many of them the driver says that it wrote.
    pub fn read(self, code: u32, room: usize) -> Result<(Vec<u8>, usize), Failure> {
        let mut buffer = Buffer::new(room);
        // SAFETY: the buffer has that much room.
        let written = unsafe { self.call(code, room, buffer.pointer()) };
        Ok((buffer.contents()?.to_vec(), written?))
    }
}

/// The string that a driver's pointer leads to, if it ends within `limit` bytes.
pub fn string_at(address: usize, limit: usize) -> Option<Vec<u8>> {
    let start = NonNull::new(ptr::with_exposed_provenance_mut::<u8>(address))?;
    // SAFETY: the driver promises a C string. If it is wrong, the worker dies in this query.
    let bytes = (0..limit).map(|offset| unsafe { start.add(offset).read_volatile() });
    let string: Vec<u8> = bytes.take_while(|&byte| byte != 0).collect();
    (string.len() < limit).then_some(string)
}
