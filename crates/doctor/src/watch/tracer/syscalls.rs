//! Decodes the few system calls that show what a traced process loads, and what it cannot open.

use std::path::PathBuf;

use crate::sys::ptrace::Entry;
use crate::watch::procfs::Process;

/// A system call with the arguments that it was entered with. `writes` says whether the call would
/// create or change the file.
pub enum Call {
    Open {
        path: PathBuf,
        writes: bool,
    },
    /// Asks whether a file exists, or makes a folder.
    Access {
        path: PathBuf,
        writes: bool,
    },
    /// The path is `None` if we may not read the process's memory.
    Exec(Option<PathBuf>),
    /// Maps part of this file as code, which is how every library is loaded.
    MapCode(PathBuf),
    /// Unmaps this range of addresses.
    Unmap(std::ops::Range<u64>),
}

impl Call {
    /// Whether the call is part of mounting a FUSE file system. Every FUSE server either opens
    /// `/dev/fuse` itself, or has `fusermount` do that.
    pub fn mounts_fuse(&self) -> bool {
        match self {
            Self::Open { path, .. } => path == "/dev/fuse",
            Self::Exec(Some(file)) => file.ends_with("fusermount") || file.ends_with("fusermount3"),
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
enum Name {
    Open,
    OpenAt,
    Access,
    AccessAt,
    Mkdir,
    MkdirAt,
    Execve,
    ExecveAt,
    Mmap,
    Munmap,
}

/// For each column of [`NUMBERS`], the `AUDIT_ARCH_` values that use it. A 32-bit program on a
/// 64-bit kernel uses the numbers of its own architecture.
const ARCHITECTURES: [&[u32]; 5] = [
    &[0xC000_003E],                           // x86-64
    &[0x4000_0003],                           // x86
    &[0x4000_0028],                           // Arm
    &[0xC000_00B7, 0xC000_00F3, 0xC000_0102], // AArch64, RISC-V and LoongArch
    &[0xC000_0015],                           // POWER
];

/// In place of the number of a call that a processor does not have.
const ABSENT: u64 = u64::MAX - 1;

/// The number of each system call, with one column for each entry of [`ARCHITECTURES`].
#[rustfmt::skip]
const NUMBERS: [(Name, [u64; 5]); 10] = [
    (Name::Open,     [  2,   5,   5, ABSENT,   5]),
    (Name::OpenAt,   [257, 295, 322,     56, 286]),
    (Name::Access,   [ 21,  33,  33, ABSENT,  33]),
    (Name::AccessAt, [269, 307, 334,     48, 298]),
    (Name::Mkdir,    [ 83,  39,  39, ABSENT,  39]),
    (Name::MkdirAt,  [258, 296, 323,     34, 287]),
    (Name::Execve,   [ 59,  11,  11,    221,  11]),
    (Name::ExecveAt, [322, 358, 387,    281, 362]),
    (Name::Mmap,     [  9, 192, 192,    222,  90]),
    (Name::Munmap,   [ 11,  91,  91,    215,  91]),
];

/// Decodes a call that `thread` is entering. Gives `None` for a call that is of no interest or
/// whose path cannot be read, and an error for an unknown architecture.
pub fn decode(thread: Process, entry: Entry) -> Result<Option<Call>, &'static str> {
    let Entry { architecture, number, arguments } = entry;
    let column = ARCHITECTURES.iter().position(|group| group.contains(&architecture));
    let column = column.ok_or("clprobe does not know this processor's system calls")?;
    let row = NUMBERS.iter().find(|(_, numbers)| numbers[column] == number);
    Ok(row.and_then(|&(name, _)| call(thread, name, arguments)))
}

/// `a` to `e` are the call's arguments, in the order of its manual page.
fn call(thread: Process, name: Name, [a, b, c, _, e, _]: [u64; 6]) -> Option<Call> {
    let path = |address| thread.path_argument(libc::AT_FDCWD, address);
    let path_at = |folder: u64, address| thread.path_argument(folder as i32, address);
    let has = |flags: u64, any: i32| flags as i32 & any != 0;
    let writes = |flags| has(flags, libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT);
    Some(match name {
        Name::Open => Call::Open { path: path(a)?, writes: writes(b) },
        Name::OpenAt => Call::Open { path: path_at(a, b)?, writes: writes(c) },
        Name::Access => Call::Access { path: path(a)?, writes: false },
        Name::AccessAt => Call::Access { path: path_at(a, b)?, writes: false },
        Name::Mkdir => Call::Access { path: path(a)?, writes: true },
        Name::MkdirAt => Call::Access { path: path_at(a, b)?, writes: true },
        Name::Execve => Call::Exec(path(a)),
        Name::ExecveAt => Call::Exec(path_at(a, b)),
        Name::Mmap if has(c, libc::PROT_EXEC) => {
            Call::MapCode(thread.path_of_descriptor(e as i32)?)
        }
        Name::Munmap => Call::Unmap(a..a.saturating_add(b)),
        Name::Mmap => return None,
    })
}
