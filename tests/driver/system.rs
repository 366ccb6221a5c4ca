//! The parts of the test driver that depend on the operating system: the hooks that run when the
//! library is loaded and unloaded, the library's own path, and the faults that need system calls.

use std::ffi::{CStr, OsString, c_int};

use crate::faults;
use crate::script::SCRIPT;

unsafe extern "C" {
    fn atexit(function: extern "C" fn()) -> c_int;
}

/// The system calls the functions in this linker section when it loads the library.
#[used]
#[cfg_attr(all(unix, not(target_os = "macos")), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    faults::reach_step("load");
    // SAFETY: no other thread of the test process reads the environment, and the function is ours.
    unsafe {
        if SCRIPT.marks {
            std::env::set_var(faults::MARK, "1");
        }
        atexit(on_unload);
    }
}

extern "C" fn on_unload() {
    faults::reach_step("unload");
}

/// Never returns. On Unix it ignores `SIGTERM`, so asking the process to end does not work.
pub fn hang() -> ! {
    // SAFETY: it takes plain numbers.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGTERM, libc::SIG_IGN)
    };
    loop {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
}

/// Prints a line through C's buffered standard output, whose contents a crash would lose.
#[cfg(unix)]
pub fn print_as_c_does(text: &CStr) {
    // SAFETY: it is a C string.
    unsafe { libc::puts(text.as_ptr()) };
}

#[cfg(windows)]
pub fn print_as_c_does(text: &CStr) {
    println!("{}", text.to_string_lossy());
}

/// Starts a child that keeps all of this process's pipes open for a minute.
#[cfg(unix)]
pub fn leave_a_child() {
    // SAFETY: the child only sleeps and exits.
    unsafe {
        if libc::fork() == 0 {
            libc::sleep(60);
            libc::_exit(0);
        }
    }
}

/// Starts a suspended child, which never runs. Under Wine, ending a busy child such as `ping` can
/// hang every process.
#[cfg(windows)]
pub fn leave_a_child() {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, DETACHED_PROCESS};
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    drop(command.creation_flags(CREATE_SUSPENDED | DETACHED_PROCESS).spawn().unwrap());
}

/// Raises the exception that Microsoft's runtime raises when it cannot find a delay-loaded DLL,
/// which is one that is loaded on first use.
#[cfg(windows)]
pub fn miss_delay_loaded_dll() {
    use windows_sys::Win32::System::Diagnostics::Debug::RaiseException;
    // The fourth field of a `DelayLoadInfo` is the DLL's name.
    let info = [0, 0, 0, c"task_executor64.dll".as_ptr().expose_provenance()];
    // SAFETY: the one parameter outlives the call.
    unsafe { RaiseException(0xC06D_007E, 0, 1, &info.as_ptr().expose_provenance()) };
}

/// The path of this copy of the library, with `ending` appended.
pub fn own_file(ending: &str) -> OsString {
    let mut path = own_path();
    path.push(ending);
    path
}

#[cfg(unix)]
fn own_path() -> OsString {
    // SAFETY: the address lies in this library, so dladdr names its file.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(own_path as *const _, &mut info);
        std::os::unix::ffi::OsStringExt::from_vec(CStr::from_ptr(info.dli_fname).to_bytes().into())
    }
}

#[cfg(windows)]
fn own_path() -> OsString {
    use windows_sys::Win32::System::LibraryLoader::*;
    let (mut module, mut path) = (std::ptr::null_mut(), [0; 1024]);
    // SAFETY: the address lies in this library, and the buffer's length is passed with it.
    let length = unsafe {
        GetModuleHandleExW(
            GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
            own_path as *const _,
            &mut module,
        );
        GetModuleFileNameW(module, path.as_mut_ptr(), path.len() as u32)
    };
    String::from_utf16_lossy(&path[..length as usize]).into()
}

/// Forks, and returns in both processes. That imitates a driver which forks a helper, and forgets
/// to exit in the child when the helper cannot start.
pub fn return_in_two_processes() {
    // SAFETY: it takes nothing.
    #[cfg(unix)]
    unsafe {
        libc::fork()
    };
}

pub fn make_descriptors_nonblocking() {
    #[cfg(unix)]
    for descriptor in 0..64 {
        // SAFETY: it takes plain numbers.
        unsafe { libc::fcntl(descriptor, libc::F_SETFL, libc::O_NONBLOCK) };
    }
}

/// Sends `line` to every socket among the low file descriptors. One of those is the worker's
/// channel to clprobe, so this imitates a bug in the worker.
#[cfg_attr(windows, allow(unused_variables))]
pub fn write_to_sockets(line: &[u8]) {
    #[cfg(unix)]
    for descriptor in 3..64 {
        // SAFETY: the bytes go with their length.
        unsafe { libc::send(descriptor, line.as_ptr().cast(), line.len(), 0) };
    }
}
