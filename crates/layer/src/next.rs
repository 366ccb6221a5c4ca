//! The dispatch table to which the layer passes calls on, and the queries that the layer itself
//! makes through that table.
//!
//! A *dispatch table* is an array with a pointer for each OpenCL function. A *query* asks the
//! driver for one property of an object, such as a device's name, and a numeric `code` selects the
//! property.
//!
//! The OpenCL loader finds the driver for a call by dereferencing the call's first handle. So a
//! query about an invalid handle would crash the program, which is why the queries here are
//! `unsafe`. A handle counts as valid once a driver has given it out or accepted it.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::functions::{self, Table};

/// A platform, a device or any other OpenCL object.
pub type Handle = *mut c_void;

pub const SUCCESS: i32 = 0;
pub const INVALID_VALUE: i32 = -30;
const PLATFORM_NAME: u32 = 0x0902;

/// A driver whose dispatch table starts with this value has left it to the loader to fill in every
/// function. Version 2 of `cl_khr_icd`, the interface between loaders and drivers, defines the
/// value. It is `CL31` or `OPENCL31` in ASCII.
const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };

const MAX_PLATFORMS: usize = 64;
/// A longer answer is taken for a driver's mistake.
const MAX_ANSWER_BYTES: usize = 64 << 20;
/// The spare bytes after each answer, because some drivers write a little more than they said they
/// would.
const PADDING: usize = 256;

pub const MAX_LOADERS: usize = 4;
/// The table of each loader in this process, by the loader's number.
pub static NEXT: [OnceLock<Next>; MAX_LOADERS] = [const { OnceLock::new() }; MAX_LOADERS];

/// A dispatch table that leads to the next layer, or else through the loader to the drivers.
pub struct Next(pub Table);

/// The object that a query is about. Each kind has an OpenCL function of its own, such as
/// `clGetDeviceInfo`.
#[derive(Clone, Copy)]
pub enum QueryTarget {
    Platform(Handle),
    Device(Handle),
    Context(Handle),
    Queue(Handle),
    Program(Handle),
    Kernel(Handle),
    Build { program: Handle, device: Handle },
    KernelOnDevice { kernel: Handle, device: Handle },
}

type Query = unsafe extern "system" fn(Handle, u32, usize, *mut u8, *mut usize) -> i32;
type PairQuery = unsafe extern "system" fn(Handle, Handle, u32, usize, *mut u8, *mut usize) -> i32;

impl Next {
    /// The address of the function at this index, or `None` if the table lacks that function.
    pub fn function(&self, index: usize) -> Option<usize> {
        self.0.get(index).copied().filter(|&address| address != 0)
    }

    /// As [`Self::function`], but `None` unless the object's driver has that function too.
    ///
    /// Each object starts with a pointer to its driver's own dispatch table, and the loader calls
    /// an entry of that table without checking it for null. A driver may leave out a function that
    /// the program never uses, and the layer must not crash the program by calling it.
    ///
    /// # Safety
    /// The object is null or valid. `index` is that of a function of OpenCL 1.0, so every driver's
    /// table is long enough.
    unsafe fn function_for(&self, index: usize, object: Handle) -> Option<usize> {
        // SAFETY: the caller's promise.
        let is_in_driver = unsafe {
            let table = *object.cast::<*const usize>().as_ref()?;
            *table.as_ref()? as u64 == ICD2_TAG || *table.add(index) != 0
        };
        self.function(index).filter(|_| is_in_driver)
    }

    /// Makes a query, and returns the size of the whole answer. With no buffer it only gets the
    /// size.
    ///
    /// # Safety
    /// The handles are valid, and `into` is null or has `capacity` bytes.
    pub unsafe fn query(
        &self,
        about: QueryTarget,
        code: u32,
        capacity: usize,
        into: *mut u8,
    ) -> Option<usize> {
        let (index, object, device) = match about {
            QueryTarget::Platform(platform) => (functions::PLATFORM_INFO, platform, None),
            QueryTarget::Device(device) => (functions::DEVICE_INFO, device, None),
            QueryTarget::Context(context) => (functions::CONTEXT_INFO, context, None),
            QueryTarget::Queue(queue) => (functions::QUEUE_INFO, queue, None),
            QueryTarget::Program(program) => (functions::PROGRAM_INFO, program, None),
            QueryTarget::Kernel(kernel) => (functions::KERNEL_INFO, kernel, None),
            QueryTarget::Build { program, device } => {
                (functions::BUILD_INFO, program, Some(device))
            }
            QueryTarget::KernelOnDevice { kernel, device } => {
                (functions::WORK_GROUP_INFO, kernel, Some(device))
            }
        };
        // SAFETY: the caller's promise.
        let (function, mut size) = (unsafe { self.function_for(index, object) }?, 0);
        // SAFETY: the function at each of those indexes has this type. The caller vouches for the
        // rest.
        let status = unsafe {
            match device {
                None => {
                    transmute::<usize, Query>(function)(object, code, capacity, into, &mut size)
                }
                Some(device) => {
                    let function = transmute::<usize, PairQuery>(function);
                    function(object, device, code, capacity, into, &mut size)
                }
            }
        };
        (status == SUCCESS).then_some(size)
    }

    /// An answer of any length. It is empty if the query fails, or if memory is short.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn bytes(&self, about: QueryTarget, code: u32) -> Vec<u8> {
        let mut answer = Vec::new();
        // SAFETY: the caller's promise, and the buffer has more than `size` bytes.
        unsafe {
            let size = self.query(about, code, 0, null_mut()).unwrap_or(0);
            if size > 0 && size <= MAX_ANSWER_BYTES && answer.try_reserve(size + PADDING).is_ok() {
                answer.resize(size + PADDING, 0);
                let is_answered = self.query(about, code, size, answer.as_mut_ptr()).is_some();
                answer.truncate(if is_answered { size } else { 0 });
            }
        }
        answer
    }

    /// A string, without its NUL.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn text(&self, about: QueryTarget, code: u32) -> Vec<u8> {
        // SAFETY: the caller's promise.
        let mut text = unsafe { self.bytes(about, code) };
        text.truncate(text.iter().position(|&byte| byte == 0).unwrap_or(text.len()));
        text
    }

    /// An integer of 32 or 64 bits.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn number(&self, about: QueryTarget, code: u32) -> Option<u64> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.bytes(about, code) };
        let narrow = bytes.as_slice().try_into().map(u32::from_ne_bytes).map(u64::from);
        narrow.or_else(|_| bytes.as_slice().try_into().map(u64::from_ne_bytes)).ok()
    }

    /// An array of `size_t`.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn sizes(&self, about: QueryTarget, code: u32) -> Vec<usize> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.bytes(about, code) };
        bytes.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect()
    }

    /// One handle, or an array of them. Nulls are left out.
    ///
    /// # Safety
    /// The handles in `about` are valid.
    pub unsafe fn handles(&self, about: QueryTarget, code: u32) -> Vec<Handle> {
        // SAFETY: the caller's promise.
        let addresses = unsafe { self.sizes(about, code) }.into_iter();
        addresses.filter(|&address| address != 0).map(|address| address as Handle).collect()
    }

    /// # Safety
    /// The platform is valid.
    pub unsafe fn platform_name(&self, platform: Handle) -> Vec<u8> {
        // SAFETY: the caller's promise.
        unsafe { self.text(QueryTarget::Platform(platform), PLATFORM_NAME) }
    }

    /// Calls `clGetPlatformIDs`.
    ///
    /// # Safety
    /// `into` is null or has room for `capacity` handles, and `count` is null or writable.
    pub unsafe fn platform_ids(&self, capacity: u32, into: *mut Handle, count: *mut u32) -> i32 {
        type List = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;
        let Some(function) = self.function(functions::PLATFORM_IDS) else { return INVALID_VALUE };
        // SAFETY: the function at that index has this type. The caller vouches for the pointers.
        unsafe { transmute::<usize, List>(function)(capacity, into, count) }
    }

    /// All the platforms. The loader started their drivers before it loaded any layer, so this call
    /// starts no driver.
    pub fn platforms(&self) -> Vec<Handle> {
        let mut platforms = [null_mut(); MAX_PLATFORMS];
        // SAFETY: the array goes with its length.
        unsafe { self.platform_ids(MAX_PLATFORMS as u32, platforms.as_mut_ptr(), &mut 0) };
        platforms.into_iter().take_while(|platform| !platform.is_null()).collect()
    }

    /// Calls a function that takes one handle, such as `clRetainProgram`. Returns whether it
    /// succeeded.
    ///
    /// # Safety
    /// The function at this index is of that kind, and the handle is one that it may be given.
    pub unsafe fn call_on(&self, index: usize, object: Handle) -> bool {
        type Call = unsafe extern "system" fn(Handle) -> i32;
        // SAFETY: the caller's promise.
        unsafe {
            let function = self.function_for(index, object);
            function.is_some_and(|function| transmute::<usize, Call>(function)(object) == SUCCESS)
        }
    }
}
