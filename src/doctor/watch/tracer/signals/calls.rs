//! The blocking calls that Linux does not restart by itself. `signal(7)` lists most of them.

use crate::doctor::watch::tracer::syscalls::ABSENT;

#[derive(Clone, Copy)]
pub enum Kind {
    /// Fails with EINTR when it is woken. It has this result when its time is up.
    Wait(Timeout, i32),
    /// These three fail with EINTR on a socket that has a timeout. Once bytes have moved, a call
    /// that is woken gives a short count instead.
    Receive(Data),
    Send(Data),
    Connect,
}

/// Each number is the place of an argument.
#[derive(Clone, Copy)]
pub enum Timeout {
    Never,
    Milliseconds(usize),
    /// A pointer to seconds and nanoseconds, or null.
    Timespec(usize),
    /// Where the flags of `io_uring_enter` say.
    OfRing,
}

/// How a call's arguments name its bytes.
#[derive(Clone, Copy)]
pub enum Data {
    /// We do not follow them, so the call is restarted only if it has moved none.
    Unknown,
    /// An address and a length, as `write` takes.
    Buffer,
    /// The same, followed by `MSG_` flags.
    BufferAndFlags,
    /// An array of `iovec` and its length.
    Vector,
    /// A `msghdr`, and `MSG_` flags.
    Message,
    /// The bytes come from a file, and the argument at this place says how many. The kernel keeps
    /// the file's position, so only that count changes in a restart.
    Count(usize),
}

/// A call's number on each of the `PROCESSORS`.
pub type Numbers = [u64; 2];

pub const READ: Numbers = [0, 63];
pub const WRITE: Numbers = [1, 64];
pub const SENDTO: Numbers = [44, 206];
pub const RECVFROM: Numbers = [45, 207];

#[rustfmt::skip]
pub const CALLS: [(Numbers, Kind); 23] = {
    use {Kind::*, Timeout::*};
    const AGAIN: i32 = -libc::EAGAIN;
    [
        ([232, ABSENT], Wait(Milliseconds(3), 0)),   // epoll_wait
        ([281,     22], Wait(Milliseconds(3), 0)),   // epoll_pwait
        ([441,    441], Wait(Timespec(3), 0)),       // epoll_pwait2
        ([208,      4], Wait(Timespec(4), 0)),       // io_getevents
        ([426,    426], Wait(OfRing, -libc::ETIME)), // io_uring_enter
        ([128,    137], Wait(Timespec(2), AGAIN)),   // rt_sigtimedwait
        ([ 65,    193], Wait(Never, AGAIN)),         // semop
        ([220,    192], Wait(Timespec(3), AGAIN)),   // semtimedop
        ([ 42,    203], Connect),                    // connect
        ([ 43,    202], Receive(Data::Unknown)),     // accept
        ([288,    242], Receive(Data::Unknown)),     // accept4
        ([ 19,     65], Receive(Data::Unknown)),     // readv
        ([ 47,    212], Receive(Data::Message)),     // recvmsg
        ([299,    243], Receive(Data::Unknown)),     // recvmmsg
        (READ,          Receive(Data::Buffer)),
        (RECVFROM,      Receive(Data::BufferAndFlags)),
        (WRITE,         Send(Data::Buffer)),
        (SENDTO,        Send(Data::BufferAndFlags)),
        ([ 20,     66], Send(Data::Vector)),         // writev
        ([ 46,    211], Send(Data::Message)),        // sendmsg
        ([307,    269], Send(Data::Unknown)),        // sendmmsg
        ([ 40,     71], Send(Data::Count(3))),       // sendfile
        ([326,    285], Send(Data::Count(4))),       // copy_file_range
    ]
};
