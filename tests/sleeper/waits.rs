//! Calls that wait for an event or a timeout.

use std::io::Write;
use std::net::TcpListener;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::ptr::null_mut;
use std::thread::{sleep, spawn};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::socket::{self, AddressFamily, Backlog, SockFlag, SockType, UnixAddr, sockopt};
use nix::sys::time::{TimeSpec, TimeVal};

use crate::{TIMEOUT, signals, threads};

const FOREVER: i32 = -1;
const SOCKET_TIMEOUT: TimeVal = TimeVal::new(0, TIMEOUT.as_micros() as _);

pub fn run(case: &str) -> Option<String> {
    let started = Instant::now();
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    let result = match case {
        "epoll_wait" => epoll_wait(&ours, TIMEOUT.as_millis() as _),
        "epoll_wait-event" => {
            spawn(move || (sleep(TIMEOUT), theirs.write(b"!")));
            epoll_wait(&ours, FOREVER)
        }
        "epoll_wait-handler" => {
            signals::handle_soon(Signal::SIGUSR1, signals::to_main_thread);
            epoll_wait(&ours, FOREVER)
        }
        // Another thread may take this signal, and clprobe does not pass it on.
        "epoll_wait-queued" => {
            threads::start_busy_threads();
            signals::handle_soon(Signal::SIGUSR1, signals::queue);
            epoll_wait(&ours, FOREVER)
        }
        "epoll_wait-others-signalled" => {
            signals::raise_on_another_thread(Signal::SIGUSR1);
            epoll_wait(&ours, 5 * TIMEOUT.as_millis() as i32)
        }
        "io_uring_enter" => io_uring_enter(),
        "sigtimedwait" => sigtimedwait(),
        "semtimedop" => semtimedop(),
        "read" => {
            ours.set_read_timeout(Some(TIMEOUT)).unwrap();
            nix::unistd::read(&ours, &mut [0]).map(|count| count as i32)
        }
        "accept" => {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            socket::setsockopt(&listener, sockopt::ReceiveTimeout, &SOCKET_TIMEOUT).unwrap();
            socket::accept(listener).map(|it| it.as_raw_fd())
        }
        "connect" => connect_to_full_queue(),
        _ => return None,
    };
    // The kernel counts some timeouts in ticks of up to 10 ms.
    let is_early = started.elapsed() < TIMEOUT * 9 / 10;
    Some(format!("{result:?}{}", if is_early { ", too early" } else { "" }))
}

fn epoll_wait(socket: &UnixStream, milliseconds: i32) -> nix::Result<i32> {
    let mut event = libc::epoll_event { events: libc::EPOLLIN as u32, u64: 0 };
    // SAFETY: each pointer is to one local event.
    Errno::result(unsafe {
        let epoll = libc::epoll_create1(0);
        libc::epoll_ctl(epoll, libc::EPOLL_CTL_ADD, socket.as_raw_fd(), &mut event);
        libc::epoll_wait(epoll, &mut event, 1, milliseconds)
    })
}

fn io_uring_enter() -> nix::Result<i32> {
    const GETEVENTS_AND_EXT_ARG: usize = 1 | 8;
    let (mut parameters, timeout) = ([0_u64; 15], TimeSpec::from(TIMEOUT));
    let argument = [0, 0, std::ptr::from_ref(timeout.as_ref()) as u64];
    // SAFETY: each pointer is to a local of the size that the kernel expects.
    let result = unsafe {
        let ring = libc::syscall(libc::SYS_io_uring_setup, 1, &mut parameters);
        libc::syscall(
            libc::SYS_io_uring_enter,
            ring,
            0,
            1,
            GETEVENTS_AND_EXT_ARG,
            &argument,
            size_of_val(&argument),
        )
    };
    Errno::result(result as i32)
}

fn sigtimedwait() -> nix::Result<i32> {
    let (signals, timeout) = (SigSet::from(Signal::SIGUSR2), TimeSpec::from(TIMEOUT));
    // SAFETY: each pointer is null or to a local.
    Errno::result(unsafe { libc::sigtimedwait(signals.as_ref(), null_mut(), timeout.as_ref()) })
}

fn semtimedop() -> nix::Result<i32> {
    unsafe extern "C" {
        fn semtimedop(
            set: i32,
            steps: &libc::sembuf,
            count: usize,
            timeout: &libc::timespec,
        ) -> i32;
    }
    let take = libc::sembuf { sem_num: 0, sem_op: -1, sem_flg: 0 };
    // SAFETY: each pointer is to one local struct.
    unsafe {
        let set = libc::semget(libc::IPC_PRIVATE, 1, 0o600);
        let result = Errno::result(semtimedop(set, &take, 1, TimeSpec::from(TIMEOUT).as_ref()));
        libc::semctl(set, 0, libc::IPC_RMID);
        result
    }
}

fn connect_to_full_queue() -> nix::Result<i32> {
    let new = || socket::socket(AddressFamily::Unix, SockType::Stream, SockFlag::empty(), None);
    let (listener, first, second) = (new()?, new()?, new()?);
    // The kernel picks a name for it.
    socket::bind(listener.as_raw_fd(), &UnixAddr::new_unnamed())?;
    socket::listen(&listener, Backlog::new(0)?)?;
    let address: UnixAddr = socket::getsockname(listener.as_raw_fd())?;
    socket::connect(first.as_raw_fd(), &address)?;
    socket::setsockopt(&second, sockopt::SendTimeout, &SOCKET_TIMEOUT)?;
    socket::connect(second.as_raw_fd(), &address).map(|()| 0)
}
