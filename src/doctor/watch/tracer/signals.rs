//! What a signal means to the thread that it reaches.

use crate::doctor::watch::procfs::Process;

const IGNORED_BY_DEFAULT: [i32; 4] = [libc::SIGCHLD, libc::SIGCONT, libc::SIGURG, libc::SIGWINCH];

pub fn is_ignored(thread: Process, signal: i32) -> bool {
    let field = thread.fields("status");
    is_in(&field("SigIgn:"), signal)
        || (IGNORED_BY_DEFAULT.contains(&signal) && !is_in(&field("SigCgt:"), signal))
}

/// `set` is a mask as `/proc` prints it.
fn is_in(set: &str, signal: i32) -> bool {
    u128::from_str_radix(set, 16).is_ok_and(|mask| mask >> (signal - 1) & 1 != 0)
}
