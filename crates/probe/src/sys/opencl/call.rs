//! What happens around each call into a driver.
//!
//! Most drivers are C++, and some let an exception escape. In a C program nothing catches it, so the
//! C++ runtime prints its type and text, and aborts. That is often the only word of the cause. Here
//! the search for a handler would go on into Rust's frames, which either abort without those words,
//! or crash because they belong to another unwinder. So each call is made from a frame that the
//! unwinder takes for the end of the stack.

use std::cell::RefCell;

thread_local! {
    static AFTER_EACH_CALL: RefCell<Box<dyn FnMut()>> = RefCell::new(Box::new(|| {}));
}

/// Has `hook` run whenever a driver returns from a call of this thread's.
pub fn after_each_call(hook: impl FnMut() + 'static) {
    AFTER_EACH_CALL.set(Box::new(hook));
}

/// `call` does nothing but call one of the driver's functions.
pub(crate) fn call_driver<T>(call: impl FnOnce() -> T + Copy) -> T {
    let result = from_last_frame(call);
    AFTER_EACH_CALL.with_borrow_mut(|hook| hook());
    result
}

/// `call` is `Copy` so that this frame has nothing to drop, which would bring Rust's unwinder in.
#[inline(never)]
fn from_last_frame<T>(call: impl FnOnce() -> T + Copy) -> T {
    // SAFETY: it emits no instruction, and only says that this frame has no return address.
    #[cfg(all(target_os = "linux", panic = "unwind", target_arch = "x86_64"))]
    unsafe {
        std::arch::asm!(".cfi_undefined rip");
    }
    // SAFETY: as above.
    #[cfg(all(target_os = "linux", panic = "unwind", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!(".cfi_undefined x30");
    }
    // A tail call would give the frame up.
    std::hint::black_box(call())
}
