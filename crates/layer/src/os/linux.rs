//! What the layer needs from Linux: mapping its record, noticing a `fork`, and listing the
//! process's libraries.
//!
//! The C functions are declared here, because `build.rs` compiles the layer with plain `rustc`, and
//! so without the `libc` crate.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

/// C's `off_t`.
#[cfg(target_env = "musl")]
type Offset = i64;
#[cfg(not(target_env = "musl"))]
type Offset = c_long;

const UL_GETFSIZE: c_int = 1;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;
const MAP_PRIVATE_ANONYMOUS: c_int = 0x22;
const MADV_WIPEONFORK: c_int = 18;

/// The start of C's `dl_phdr_info`.
#[repr(C)]
struct LoadedObject {
    address: usize,
    file: *const c_char,
}

type Visitor = unsafe extern "C" fn(*const LoadedObject, usize, *mut c_void) -> c_int;

unsafe extern "C" {
    fn dl_iterate_phdr(visitor: Visitor, data: *mut c_void) -> c_int;
    fn madvise(address: *mut c_void, length: usize, advice: c_int) -> c_int;
    fn mmap(_: *mut c_void, _: usize, _: c_int, _: c_int, _: c_int, _: Offset) -> *mut c_void;
    fn posix_fallocate(descriptor: c_int, offset: Offset, length: Offset) -> c_int;
    fn ulimit(command: c_int, ...) -> c_long;
}

/// Gives a new file this length, and maps it. The mapping does not need the file to stay open.
///
/// Two signals could kill the program here. It would get SIGXFSZ if the file were larger than
/// `ulimit -f` allows, so that limit is checked. It would get SIGBUS if it wrote to the mapping
/// when the disk is full, so the space is reserved first.
pub fn map(file: &File, length: usize) -> Option<NonNull<c_void>> {
    // SAFETY: both calls take plain numbers.
    let has_space = unsafe {
        let allowed_blocks = ulimit(UL_GETFSIZE);
        allowed_blocks > (length / 512) as c_long
            && posix_fallocate(file.as_raw_fd(), 0, length as Offset) == 0
    };
    if has_space { new_mapping(length, MAP_SHARED, file.as_raw_fd()) } else { None }
}

fn new_mapping(length: usize, flags: c_int, descriptor: c_int) -> Option<NonNull<c_void>> {
    // SAFETY: the kernel chooses an address that nothing else uses.
    let address = unsafe { mmap(null_mut(), length, PROT_READ_WRITE, flags, descriptor, 0) };
    // `mmap` returns -1 on failure.
    NonNull::new(address).filter(|address| address.addr().get() != usize::MAX)
}

/// Points to a flag that is true in the process that loaded the layer, and false in its forks.
static IS_ORIGINAL: AtomicPtr<AtomicBool> = AtomicPtr::new(null_mut());

/// Prepares [`is_forked_child`], with a page that the kernel fills with zeros in a forked child.
/// The other ways to notice a fork would need a `pthread_atfork` handler, or a system call for each
/// OpenCL call.
pub fn prepare_process() {
    let Some(page) = new_mapping(1, MAP_PRIVATE_ANONYMOUS, -1) else { return };
    // SAFETY: the page is ours, and is never unmapped.
    unsafe {
        madvise(page.as_ptr(), 1, MADV_WIPEONFORK);
        page.cast::<AtomicBool>().as_ref().store(true, Relaxed);
    }
    IS_ORIGINAL.store(page.as_ptr().cast(), Relaxed);
}

pub fn is_forked_child() -> bool {
    // SAFETY: the pointer is null, or to the page that `prepare_process` made.
    unsafe { IS_ORIGINAL.load(Relaxed).as_ref() }.is_some_and(|flag| !flag.load(Relaxed))
}

/// Visits the file of each library of this process, in the order in which they were loaded.
pub fn for_each_library(mut visit: &mut dyn FnMut(&[u8])) {
    unsafe extern "C" fn call(object: *const LoadedObject, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the C library passes a valid object, and the pointer that it was given below.
        unsafe {
            if !(*object).file.is_null() {
                (*visit.cast::<&mut dyn FnMut(&[u8])>())(CStr::from_ptr((*object).file).to_bytes());
            }
        }
        0
    }
    // SAFETY: `call` gets a pointer of the type that it expects.
    unsafe { dl_iterate_phdr(call, (&raw mut visit).cast()) };
}
