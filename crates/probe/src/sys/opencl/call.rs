//! Wraps each call into a driver, to keep the message of a C++ exception and to run a hook
//! afterwards.
//!
//! Most drivers are C++, and some let an exception escape. In a C program nothing catches it, so
//! the C++ runtime prints its type and text, and aborts. That message is often the only sign of the
//! cause. Here the search for a handler would go on into Rust's frames, which either abort without
//! the message, or crash because they belong to another unwinder. So on Linux each call is made
//! from a frame that the unwinder takes for the end of the stack.

use std::cell::RefCell;

thread_local! {
    static AFTER_EACH_CALL: RefCell<Box<dyn FnMut()>> = RefCell::new(Box::new(|| {}));
}

/// Sets the hook that runs whenever a call into a driver returns on this thread. It replaces any
/// earlier hook.
pub fn after_each_call(hook: impl FnMut() + 'static) {
    AFTER_EACH_CALL.set(Box::new(hook));
}

/// Runs `call`, and then the hook. `call` must do nothing but call one of the driver's functions.
pub(crate) fn call_driver<T>(call: impl FnOnce() -> T + Copy) -> T {
    let result = from_last_frame(call);
    AFTER_EACH_CALL.with_borrow_mut(|hook| hook());
    result
}

/// Runs `call` from a frame at which unwinding stops. `call` is `Copy` so that this frame has
/// nothing to drop, which would bring Rust's unwinder in.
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
    // `black_box` prevents a tail call, which would remove this frame from the stack.
    std::hint::black_box(call())
}
