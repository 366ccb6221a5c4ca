//! What a service manager may have left us with.

use std::io::{self, IsTerminal, Write};
use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::System::Console::GetConsoleProcessList;

pub fn output_is_closed() -> bool {
    io::stdout().as_raw_handle().is_null()
}

/// Windows always keeps them.
pub fn keep_exit_statuses() {}

/// After a double-click the console is ours alone, and closes with us. So this waits for a key.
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
