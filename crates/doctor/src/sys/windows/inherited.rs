//! Deals with the state that clprobe inherits from whatever started it on Windows, such as a
//! service manager or Explorer.

use std::io::{self, IsTerminal, Write};
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::GetConsoleProcessList;

/// Whether clprobe was started without a standard output.
pub fn output_is_closed() -> bool {
    io::stdout().as_raw_handle().is_null()
}

/// Does nothing, because Windows always keeps the exit codes of child processes.
pub fn keep_exit_statuses() {}

/// Waits for a key if clprobe is the only process on its console. That is so after a double-click,
/// and the window would otherwise close before the user could read it.
pub fn keep_window_open() {
    let mut processes = [0; 2];
    // SAFETY: the buffer goes with its length.
    let is_alone = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) } == 1;
    if is_alone && io::stdin().is_terminal() && io::stdout().is_terminal() {
        let _ = write!(io::stderr(), "\nPress any key to close this window.");
        _getch();
    }
}

// SAFETY: this is the C runtime's own declaration, and the function takes nothing.
unsafe extern "C" {
    safe fn _getch() -> std::ffi::c_int;
}
