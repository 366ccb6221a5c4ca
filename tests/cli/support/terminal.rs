//! Runs a program on a pseudo-terminal. clprobe wraps its text, uses colour and shows its spinner
//! there, which it does not do in a pipe.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::Command;
use std::ptr::null_mut;

/// Runs the command on a terminal of this width, and returns all that it wrote to standard output
/// and standard error. The exit code is not checked.
pub fn on_terminal(mut command: Command, columns: u16) -> String {
    let (mut screen, terminal) = open_pseudo_terminal(columns);
    command.env("TERM", "xterm").stdout(terminal.try_clone().unwrap()).stderr(terminal);
    let mut child = command.spawn().unwrap();
    // Reading ends only when every descriptor of the terminal is closed, and `command` holds two.
    drop(command);
    let mut bytes = Vec::new();
    // Linux reports the end of the output as an error.
    let _ = screen.read_to_end(&mut bytes);
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap().replace("\r\n", "\n")
}

/// Returns the end that the test reads, and then the end that the program writes to.
fn open_pseudo_terminal(columns: u16) -> (File, File) {
    let mut size = libc::winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: each pointer is null or to a local, and the two new descriptors get one owner each.
    unsafe {
        assert_eq!(
            libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), &raw mut size),
            0
        );
        for descriptor in [screen, terminal] {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
        (File::from_raw_fd(screen), File::from_raw_fd(terminal))
    }
}
