//! Calls that move more bytes than a pipe or a socket holds.

use std::fs::File;
use std::io::{IoSlice, IoSliceMut, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;
use std::thread::{scope, sleep, spawn};

use nix::fcntl::copy_file_range;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::sendfile::sendfile;
use nix::sys::signal::Signal;
use nix::sys::socket::{self, MsgFlags};

use crate::{TIMEOUT, signals};

/// What a call said that it moved, and what arrived.
type Transfer = (usize, Vec<u8>);

pub fn run(case: &str) -> Option<String> {
    let data = &*Vec::from_iter((b'a'..=b'w').cycle().take(1_000_000));
    let (front, back) = data.split_at(data.len() / 3);
    let parts = [front, &[], back].map(IoSlice::new);
    let (reader, mut writer) = std::io::pipe().unwrap();
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let (count, arrived) = match case {
        "write" => with_late_reader(reader, move || writer.write(data).unwrap()),
        "writev" => with_late_reader(reader, move || writer.write_vectored(&parts).unwrap()),
        "write-terminal" => {
            let (screen, mut terminal) = open_terminal();
            with_late_reader(screen, move || terminal.write(data).unwrap())
        }
        "send" => with_late_reader(theirs, move || ours.write(data).unwrap()),
        "sendmsg" => with_late_reader(theirs, move || {
            socket::sendmsg::<()>(ours.as_raw_fd(), &parts, &[], MsgFlags::empty(), None).unwrap()
        }),
        "sendfile" => with_late_reader(theirs, move || send_file(ours, data)),
        "sendfile-pipe" => with_no_reader(reader, move || send_file(writer, data)),
        "copy_file_range" => return Some(copy_zeros()),
        "recv" => with_late_writer(front, back, |socket, bytes| {
            socket::recv(socket, bytes, MsgFlags::MSG_WAITALL).unwrap()
        }),
        "recvmsg" => with_late_writer(front, back, |socket, bytes| {
            let (first, rest) = bytes.split_at_mut(1000);
            let mut parts = [first, rest].map(IoSliceMut::new);
            socket::recvmsg::<()>(socket, &mut parts, None, MsgFlags::MSG_WAITALL).unwrap().bytes
        }),
        "read-device" => return Some(read_zeros()),
        "send-closed" => {
            signals::die_of_broken_pipes();
            let peer = theirs.try_clone().unwrap();
            // The two come together when the reader is a child that ends.
            spawn(move || {
                sleep(TIMEOUT);
                signals::to_main_thread(Signal::SIGCHLD);
                peer.shutdown(Shutdown::Read)
            });
            with_no_reader(theirs, move || nix::unistd::write(ours, data).unwrap())
        }
        "recv-reset" => receive_until_reset(&data[..100]),
        "send-reset" => return Some(send_until_reset(data)),
        "write-handler" => {
            signals::handle_soon(Signal::SIGUSR1, signals::to_main_thread);
            with_no_reader(reader, move || writer.write(data).unwrap())
        }
        "send-timeout" => {
            ours.set_write_timeout(Some(TIMEOUT)).unwrap();
            with_no_reader(theirs, move || ours.write(data).unwrap())
        }
        "send-nonblocking" => {
            ours.set_nonblocking(true).unwrap();
            with_no_reader(theirs, move || ours.write(data).unwrap())
        }
        // For the tests that let go of the program in the middle of a call.
        "write-output" => {
            nix::unistd::write(std::io::stdout(), data).unwrap();
            return Some(String::new());
        }
        "write-all-output" => {
            std::io::stdout().write_all(data).unwrap();
            return Some(String::new());
        }
        _ => return None,
    };
    Some(match count {
        _ if data.get(..count) != Some(&arrived) => "other bytes than it said".into(),
        _ if count == data.len() => "all".into(),
        _ => "a part".into(),
    })
}

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A terminal's end is an error.
    let _ = reader.read_to_end(&mut bytes);
    bytes
}

fn with_late_reader(reader: impl Read + Send, write: impl FnOnce() -> usize) -> Transfer {
    scope(|scope| {
        let arrived = scope.spawn(|| {
            sleep(TIMEOUT);
            read_all(reader)
        });
        (write(), arrived.join().unwrap())
    })
}

fn with_no_reader(reader: impl Read, write: impl FnOnce() -> usize) -> Transfer {
    (write(), read_all(reader))
}

fn with_late_writer(front: &[u8], back: &[u8], receive: fn(RawFd, &mut [u8]) -> usize) -> Transfer {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    let mut bytes = vec![0; front.len() + back.len()];
    scope(|scope| {
        scope.spawn(move || (theirs.write_all(front), sleep(TIMEOUT), theirs.write_all(back)));
        let count = receive(ours.as_raw_fd(), &mut bytes);
        drop(ours);
        (count, bytes[..count].into())
    })
}

fn read_zeros() -> String {
    let mut bytes = vec![0; 200_000_000];
    let count = File::open("/dev/zero").unwrap().read(&mut bytes).unwrap();
    (if count == bytes.len() { "all" } else { "a part" }).into()
}

/// It asks for more than the file holds, as a program that does not know the size would.
fn send_file(output: impl AsFd, data: &[u8]) -> usize {
    let file = tempfile::tempfile().unwrap();
    file.write_all_at(data, 0).unwrap();
    sendfile(output, file, None, 2 * data.len()).unwrap()
}

fn copy_zeros() -> String {
    let length = 100_000_000;
    let [from, to] =
        [(); 2].map(|()| File::from(memfd_create("zeros", MFdFlags::empty()).unwrap()));
    from.set_len(2 * length).unwrap();
    let count = copy_file_range(from, None, &to, None, length as usize).unwrap() as u64;
    (if [count, to.metadata().unwrap().len()] == [length; 2] { "all" } else { "a part" }).into()
}

/// The peer sends `answer`, and soon closes with bytes unread, which resets the connection.
fn connect_until_reset(answer: &[u8]) -> TcpStream {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut ours = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut theirs, _) = listener.accept().unwrap();
    theirs.write_all(answer).unwrap();
    ours.write_all(b"?").unwrap();
    spawn(move || {
        theirs.peek(&mut [0]).unwrap();
        sleep(TIMEOUT);
    });
    ours
}

fn send_until_reset(data: &[u8]) -> String {
    let data = data.repeat(50);
    connect_until_reset(&[]).write_all(&data).unwrap_err().kind().to_string()
}

fn receive_until_reset(answer: &[u8]) -> Transfer {
    let (socket, mut bytes) = (connect_until_reset(answer), vec![0; 2 * answer.len()]);
    let count = socket::recv(socket.as_raw_fd(), &mut bytes, MsgFlags::MSG_WAITALL).unwrap();
    (count, bytes[..count].into())
}

fn open_terminal() -> (File, File) {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: each pointer is null or to a local, and the two new descriptors get one owner each.
    unsafe {
        assert_eq!(
            libc::openpty(&mut screen, &mut terminal, null_mut(), null_mut(), null_mut()),
            0
        );
        (File::from_raw_fd(screen), File::from_raw_fd(terminal))
    }
}
