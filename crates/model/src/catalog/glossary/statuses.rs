//! The status codes with which Windows ends a process that has crashed or cannot start.
//!
//! They play the part that signals play on Unix, so they name the way in which a driver crashed.

/// The exception that Microsoft's helper for delay-loaded DLLs raises when a DLL is not found. Such
/// a DLL is loaded on first use, instead of when the program starts.
pub const DELAY_LOAD_FAILED: u32 = 0xC06D_007E;

/// Each row is `(code, name, meaning)`. The last three have no name in Windows's headers.
#[rustfmt::skip]
pub const STATUSES: &[(u32, &str, &str)] = &[
    (0x4000_0015, "STATUS_FATAL_APP_EXIT", "The program or a driver gave up, and called `abort`."),
    (0x8000_0002, "STATUS_DATATYPE_MISALIGNMENT", "Code read or wrote a value at an address that is not aligned for it."),
    (0x8000_0003, "STATUS_BREAKPOINT", "Code stopped for a debugger, as a failed check in a driver does, and there was none."),
    (0xC000_0005, "STATUS_ACCESS_VIOLATION", "Code used memory that it does not have. The module in which that happened is the first suspect."),
    (0xC000_0006, "STATUS_IN_PAGE_ERROR", "A part of a program or a DLL could not be read from its disk or network share."),
    (0xC000_0008, "STATUS_INVALID_HANDLE", "Code used a handle that is closed, or was never open."),
    (0xC000_0017, "STATUS_NO_MEMORY", "The process was refused memory."),
    (0xC000_001D, "STATUS_ILLEGAL_INSTRUCTION", "Code used an instruction that this processor lacks, such as one of AVX2."),
    (0xC000_007B, "STATUS_INVALID_IMAGE_FORMAT", "A DLL is damaged, or is for 32-bit programs where one for 64 bits is needed, or the other way round."),
    (0xC000_0094, "STATUS_INTEGER_DIVIDE_BY_ZERO", "Code divided a whole number by zero."),
    (0xC000_0096, "STATUS_PRIVILEGED_INSTRUCTION", "Code used an instruction that only the kernel may use."),
    (0xC000_00FD, "STATUS_STACK_OVERFLOW", "A thread ran out of stack, as in a compiler that is given a very deeply nested kernel."),
    (0xC000_0135, "STATUS_DLL_NOT_FOUND", "The program cannot start, because a DLL that it needs was not found. For an OpenCL program that is often OpenCL.dll, which comes with a GPU's driver."),
    (0xC000_0138, "STATUS_ORDINAL_NOT_FOUND", "The program cannot start, because a DLL lacks a function that it asks for by number."),
    (0xC000_0139, "STATUS_ENTRYPOINT_NOT_FOUND", "The program cannot start, because a DLL lacks a function. An old OpenCL.dll lacks those of later versions of OpenCL."),
    (0xC000_0142, "STATUS_DLL_INIT_FAILED", "The program cannot start, because a DLL failed as it was loaded."),
    (0xC000_0374, "STATUS_HEAP_CORRUPTION", "Code damaged the heap at some earlier time, as by writing past the end of a buffer."),
    (0xC000_0409, "STATUS_STACK_BUFFER_OVERRUN", "Code ended the process on purpose. Despite the name, that is mostly `abort` after a failed check."),
    (0xC000_0602, "STATUS_FAIL_FAST_EXCEPTION", "Code ended the process on purpose, after a failed check."),
    (DELAY_LOAD_FAILED, "delay-loaded DLL not found", "A DLL that is loaded on first use was not found."),
    (0xC06D_007F, "delay-loaded function not found", "A DLL that is loaded on first use lacks a function."),
    (0xE06D_7363, "unhandled C++ exception", "Code threw a C++ exception, and nothing caught it."),
];
