//! The dispatch table below the layer, and the queries that the layer makes through it.
//!
//! A loader finds the driver for a call by following the call's first handle, so a query about an
//! invalid handle would crash the program. That is why the queries here are `unsafe`. A handle is
//! good enough once a driver has given it out or accepted it.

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

/// A driver that starts its table with this has left it to the loader to fill in every function.
const ICD2_TAG: u64 = if size_of::<usize>() == 4 { 0x434C_3331 } else { 0x4F50_454E_434C_3331 };

const MOST_PLATFORMS: usize = 64;
/// A longer answer is taken for a driver's mistake.
const LONGEST_ANSWER: usize = 64 << 20;
/// Some drivers write a little more than they said they would.
const PADDING: usize = 256;

pub const MOST_LOADERS: usize = 4;
/// The table of each loader in this process.
pub static NEXT: [OnceLock<Next>; MOST_LOADERS] = [const { OnceLock::new() }; MOST_LOADERS];

pub struct Next(pub Table);

/// What a query is about. Each has a function of its own, such as `clGetDeviceInfo`.
#[derive(Clone, Copy)]
pub enum About {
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
    /// The address of the function in this place of the table.
    pub fn function(&self, place: usize) -> Option<usize> {
        self.0.get(place).copied().filter(|&address| address != 0)
    }

    /// As [`Self::function`], if the object's driver has that function too.
    ///
    /// Each object starts with a pointer to its driver's own dispatch table, and the loader calls an
    /// entry of that without looking. A driver may leave out a function that the program never uses.
    ///
    /// # Safety
    /// The object is null or valid.
    unsafe fn function_for(&self, place: usize, object: Handle) -> Option<usize> {
        // SAFETY: the caller's promise. Every table has the places that the layer uses, which are
        // all of OpenCL 1.0.
        let is_in_driver = unsafe {
            let table = *object.cast::<*const usize>().as_ref()?;
            *table.as_ref()? as u64 == ICD2_TAG || *table.add(place) != 0
        };
        self.function(place).filter(|_| is_in_driver)
    }

    /// Makes a query, and returns the size of the whole answer. With no buffer it only gets the size.
    ///
    /// # Safety
    /// The handles are valid, and `into` is null or has `room` bytes.
    pub unsafe fn query(
        &self,
        about: About,
        code: u32,
        room: usize,
        into: *mut u8,
    ) -> Option<usize> {
        let (place, object, device) = match about {
            About::Platform(platform) => (functions::PLATFORM_INFO, platform, None),
            About::Device(device) => (functions::DEVICE_INFO, device, None),
            About::Context(context) => (functions::CONTEXT_INFO, context, None),
            About::Queue(queue) => (functions::QUEUE_INFO, queue, None),
            About::Program(program) => (functions::PROGRAM_INFO, program, None),
            About::Kernel(kernel) => (functions::KERNEL_INFO, kernel, None),
            About::Build { program, device } => (functions::BUILD_INFO, program, Some(device)),
            About::KernelOnDevice { kernel, device } => {
                (functions::WORK_GROUP_INFO, kernel, Some(device))
            }
        };
        // SAFETY: the caller's promise.
        let (function, mut size) = (unsafe { self.function_for(place, object) }?, 0);
        // SAFETY: the function in each of those places has this type. The caller vouches for the rest.
        let status = unsafe {
            match device {
                None => transmute::<usize, Query>(function)(object, code, room, into, &mut size),
                Some(device) => {
                    let function = transmute::<usize, PairQuery>(function);
                    function(object, device, code, room, into, &mut size)
                }
            }
        };
        (status == SUCCESS).then_some(size)
    }

    /// An answer of any length. It is empty if the query fails, or if memory is short.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn bytes(&self, about: About, code: u32) -> Vec<u8> {
        let mut answer = Vec::new();
        // SAFETY: the caller's promise, and the buffer has more than `size` bytes.
        unsafe {
            let size = self.query(about, code, 0, null_mut()).unwrap_or(0);
            if size > 0 && size <= LONGEST_ANSWER && answer.try_reserve(size + PADDING).is_ok() {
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
    pub unsafe fn text(&self, about: About, code: u32) -> Vec<u8> {
        // SAFETY: the caller's promise.
        let mut text = unsafe { self.bytes(about, code) };
        text.truncate(text.iter().position(|&byte| byte == 0).unwrap_or(text.len()));
        text
    }

    /// An integer of 32 or 64 bits.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn number(&self, about: About, code: u32) -> Option<u64> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.bytes(about, code) };
        let narrow = bytes.as_slice().try_into().map(u32::from_ne_bytes).map(u64::from);
        narrow.or_else(|_| bytes.as_slice().try_into().map(u64::from_ne_bytes)).ok()
    }

    /// An array of `size_t`.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn sizes(&self, about: About, code: u32) -> Vec<usize> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.bytes(about, code) };
        bytes.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect()
    }

    /// One handle, or an array of them. Nulls are left out.
    ///
    /// # Safety
    /// The handles in `about` are valid.
    pub unsafe fn handles(&self, about: About, code: u32) -> Vec<Handle> {
        // SAFETY: the caller's promise.
        let addresses = unsafe { self.sizes(about, code) }.into_iter();
        addresses.filter(|&address| address != 0).map(|address| address as Handle).collect()
    }

    /// # Safety
    /// The platform is valid.
    pub unsafe fn platform_name(&self, platform: Handle) -> Vec<u8> {
        // SAFETY: the caller's promise.
        unsafe { self.text(About::Platform(platform), PLATFORM_NAME) }
    }

    /// Calls `clGetPlatformIDs`.
    ///
    /// # Safety
    /// `into` is null or has room for `room` handles, and `count` is null or writable.
    pub unsafe fn platform_ids(&self, room: u32, into: *mut Handle, count: *mut u32) -> i32 {
        type List = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;
        let Some(function) = self.function(functions::PLATFORM_IDS) else { return INVALID_VALUE };
        // SAFETY: the function in that place has this type. The caller vouches for the pointers.
        unsafe { transmute::<usize, List>(function)(room, into, count) }
    }

    /// All the platforms. The loader has started their drivers before it loaded any layer, so this
    /// starts nothing.
    pub fn platforms(&self) -> Vec<Handle> {
        let mut platforms = [null_mut(); MOST_PLATFORMS];
        // SAFETY: the array goes with its length.
        unsafe { self.platform_ids(MOST_PLATFORMS as u32, platforms.as_mut_ptr(), &mut 0) };
        platforms.into_iter().take_while(|platform| !platform.is_null()).collect()
    }

    /// Calls a function such as `clRetainProgram`, which takes one handle.
    ///
    /// # Safety
    /// The function in this place is of that kind, and the handle is one that it may be given.
    pub unsafe fn call_on(&self, place: usize, object: Handle) -> bool {
        type Call = unsafe extern "system" fn(Handle) -> i32;
        // SAFETY: the caller's promise.
        unsafe {
            let function = self.function_for(place, object);
            function.is_some_and(|function| transmute::<usize, Call>(function)(object) == SUCCESS)
        }
    }
}
