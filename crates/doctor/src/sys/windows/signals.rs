//! Handles Ctrl-C, which Windows sends to every process on the console.
//!
//! While the user's command runs, that command decides what Ctrl-C does. At any other time Ctrl-C
//! ends clprobe as usual, once clprobe has removed its temporary files.

use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

static IS_RELAYING: AtomicBool = AtomicBool::new(false);
static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static CLEAN_UP: OnceLock<fn()> = OnceLock::new();

/// The console's control handler. Windows calls this on a new thread, and ends the process if the
/// result is zero.
extern "system" fn handle(event: u32) -> i32 {
    if IS_RELAYING.load(Ordering::SeqCst) && [CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event) {
        WAS_INTERRUPTED.store(true, Ordering::SeqCst);
        return 1;
    }
    if let Some(clean_up) = CLEAN_UP.get() {
        clean_up();
    }
    0
}

fn install_handler() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: the handler is a plain function, which is valid for the life of the process.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    });
}

/// Registers a function to call before Ctrl-C ends clprobe. Only the first function is kept.
pub fn set_cleanup_hook(clean_up: fn()) {
    CLEAN_UP.get_or_init(|| clean_up);
    install_handler();
}

/// While this value exists, Ctrl-C does not end clprobe.
pub struct SignalRelay(());

impl SignalRelay {
    /// Call this just before the command is started.
    pub fn start() -> Self {
        IS_RELAYING.store(true, Ordering::SeqCst);
        install_handler();
        Self(())
    }

    /// There is nothing to pass on, since the command shares our console.
    pub fn forward_signals(&mut self, _command: &Child) {}

    /// Whether Ctrl-C or Ctrl-Break was pressed while a relay existed.
    pub fn was_interrupted(&self) -> bool {
        WAS_INTERRUPTED.load(Ordering::SeqCst)
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        IS_RELAYING.store(false, Ordering::SeqCst);
    }
}
