//! Makes the process that loads this DLL look as if it were not elevated (run as administrator).
//!
//! Under Wine every process is elevated, and Khronos's loader then ignores its environment
//! variables and all layers. Most users are not elevated, so the tests need the other behaviour.
//!
//! Every caller asks about elevation through `kernelbase.dll`, which calls
//! `NtQueryInformationToken` in `ntdll.dll`. So `DllMain` points that entry of `kernelbase.dll`'s
//! import table at [`query_token`], which changes the answer. The change affects only what this
//! process is told, and not its rights.

use std::ffi::c_void;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::Security::{GetSidSubAuthority, PSID, TokenElevation, TokenIntegrityLevel};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    GetModuleHandleW, GetProcAddress,
};
use windows_sys::Win32::System::Memory::{PAGE_READWRITE, VirtualProtect};
use windows_sys::{s, w};

type QueryToken = unsafe extern "system" fn(HANDLE, i32, *mut c_void, u32, *mut u32) -> i32;

const PROCESS_ATTACH: u32 = 1;
/// The integrity level of an ordinary user's process.
const MEDIUM_INTEGRITY: u32 = 0x2000;
/// Where a PE file (a Windows DLL or program) stores the offset of its PE header.
const HEADER_OFFSET: usize = 0x3C;
/// Where a 64-bit PE header stores the offset of the import table, from the header's start.
const IMPORTS_OFFSET: usize = 0x90;

/// The real `NtQueryInformationToken`.
static ORIGINAL: OnceLock<QueryToken> = OnceLock::new();

/// An `IMAGE_IMPORT_DESCRIPTOR`. There is one for each imported DLL, and then one of zeros.
#[repr(C)]
struct Import {
    _unused: [u32; 4],
    /// The offset of the imported functions' addresses, which end with a zero.
    addresses: u32,
}

#[unsafe(no_mangle)]
extern "system" fn DllMain(_module: HANDLE, reason: u32, _reserved: *mut c_void) -> i32 {
    if reason == PROCESS_ATTACH {
        // SAFETY: both system DLLs are loaded, and are valid PE files. The entry that is replaced
        // has the type of its replacement, and this DLL is pinned so that the replacement stays.
        unsafe {
            let pin = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
            GetModuleHandleExW(pin, query_token as *const u16, &mut std::ptr::null_mut());
            let original =
                GetProcAddress(GetModuleHandleW(w!("ntdll")), s!("NtQueryInformationToken"));
            let entry =
                import_entry(GetModuleHandleW(w!("kernelbase")).cast(), original.unwrap() as usize);
            VirtualProtect(entry.cast(), size_of::<usize>(), PAGE_READWRITE, &mut 0);
            ORIGINAL.get_or_init(|| entry.cast::<QueryToken>().replace(query_token));
        }
    }
    1
}

/// Finds the entry of `module`'s import table that holds the address `function`.
unsafe fn import_entry(module: *mut u8, function: usize) -> *mut usize {
    // SAFETY: the module is a loaded PE file that imports the function, so every read is within it.
    unsafe {
        let offset_at = |place: usize| module.add(place).cast::<u32>().read() as usize;
        let imports =
            module.add(offset_at(offset_at(HEADER_OFFSET) + IMPORTS_OFFSET)).cast::<Import>();
        let tables = (0..)
            .map(|index| (*imports.add(index)).addresses as usize)
            .take_while(|&offset| offset != 0);
        let mut entries = tables.flat_map(|table| {
            let first = module.add(table).cast::<usize>();
            (0..).map(move |index| first.add(index)).take_while(|&entry| *entry != 0)
        });
        entries.find(|&entry| *entry == function).unwrap()
    }
}

/// Calls the real function, and changes its answers to "not elevated" and "medium integrity".
unsafe extern "system" fn query_token(
    token: HANDLE,
    class: i32,
    answer: *mut c_void,
    room: u32,
    length: *mut u32,
) -> i32 {
    // SAFETY: the arguments are passed on. After a success, the answer has the type that is
    // documented for the class.
    unsafe {
        let status = ORIGINAL.wait()(token, class, answer, room, length);
        if status == 0 && class == TokenElevation {
            answer.cast::<u32>().write(0);
        } else if status == 0 && class == TokenIntegrityLevel {
            GetSidSubAuthority(answer.cast::<PSID>().read(), 0).write(MEDIUM_INTEGRITY);
        }
        status
    }
}
