//! Finds out where a worker crashes on Windows.
//!
//! A crashed process leaves only the exception's code, as its exit code. The place of the crash and
//! the name of a missing DLL are in the exception's record, which only the process itself can see.
//! A driver may replace the filter for unhandled exceptions, so we use a vectored handler. Such a
//! handler sees every exception first, including those that the driver goes on to handle. Ours only
//! reports them, and handles none.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use clprobe_model::catalog::glossary::DELAY_LOAD_FAILED;
use windows_sys::Win32::Foundation::{
    EXCEPTION_BREAKPOINT, EXCEPTION_STACK_OVERFLOW, STATUS_HEAP_CORRUPTION,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
};

use super::linking::file_of;
use crate::worker::protocol::Exception;

/// Each report restarts the main process's timeout. Without a limit, a driver that hangs in a loop
/// of handled exceptions would never time out.
const MOST_REPORTS: u32 = 64;

static REPORT: OnceLock<Box<dyn Fn(Exception) + Send + Sync>> = OnceLock::new();
static REPORTS: AtomicU32 = AtomicU32::new(0);

/// The start of `DelayLoadInfo`, from Microsoft's `delayimp.h`.
#[repr(C)]
struct DelayLoadInfo {
    _size: u32,
    _descriptor: *const c_void,
    _function: *const c_void,
    library: *const c_char,
}

/// Calls `report` for each exception that could end this process, on the thread that raised it.
pub(crate) fn watch(report: impl Fn(Exception) + Send + Sync + 'static) {
    if REPORT.set(Box::new(report)).is_ok() {
        // SAFETY: the handler is a function of this program, so it lasts as long as the process.
        unsafe { AddVectoredExceptionHandler(1, Some(handler)) };
    }
}

unsafe extern "system" fn handler(pointers: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes valid pointers, which last for this call.
    let record = unsafe { &*(*pointers).ExceptionRecord };
    let code = record.ExceptionCode.cast_unsigned();
    // Codes that start with 0xC are errors. A C++ exception is left out, since its address is
    // always that of the system function that raises it.
    let is_crash = code >> 28 == 0xC || record.ExceptionCode == EXCEPTION_BREAKPOINT;
    // Making a report needs a working stack and a working heap.
    let can_report =
        ![EXCEPTION_STACK_OVERFLOW, STATUS_HEAP_CORRUPTION].contains(&record.ExceptionCode);
    if let Some(report) = REPORT.get().filter(|_| is_crash && can_report)
        && REPORTS.fetch_add(1, Ordering::Relaxed) < MOST_REPORTS
    {
        let mut exception = Exception { code, module: None, missing_library: None };
        if code == DELAY_LOAD_FAILED && record.NumberParameters > 0 {
            let info: *const DelayLoadInfo =
                std::ptr::with_exposed_provenance(record.ExceptionInformation[0]);
            // SAFETY: this exception's one parameter is the address of that struct, on the stack of
            // the thread that is still raising it. The name is a C string in the importing DLL.
            let name = unsafe { CStr::from_ptr((*info).library) };
            exception.missing_library = Some(name.to_string_lossy().into());
        } else {
            exception.module =
                file_of(record.ExceptionAddress).map(|file| file.to_string_lossy().into());
        }
        report(exception);
    }
    EXCEPTION_CONTINUE_SEARCH
}
