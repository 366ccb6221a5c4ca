//! Facts about a Unix machine that need a system call: access to files, mounts, and free space.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use clprobe_model::report::FileError;
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::{AccessFlags, access};

use crate::sys::Account;

/// Checks access without opening the file, since opening a GPU's device node can wake the GPU.
pub(crate) fn can_read_and_write(path: &Path) -> bool {
    access(path, AccessFlags::R_OK | AccessFlags::W_OK).is_ok()
}

/// Reads a setting of the kernel whose value is a string.
#[cfg(any(target_os = "macos", target_os = "freebsd"))]
pub(crate) fn sysctl(name: &std::ffi::CStr) -> Option<String> {
    let mut value = [0_u8; 256];
    let mut size = value.len();
    // SAFETY: `size` is the buffer's length, and no new value is set.
    let status = unsafe {
        libc::sysctlbyname(
            name.as_ptr(),
            value.as_mut_ptr().cast(),
            &mut size,
            std::ptr::null_mut(),
            0,
        )
    };
    (status == 0).then(|| clprobe_model::decode::c_string(&value))
}

/// What keeps a user from creating files in a folder and executing them, if anything does. The user
/// is `account`, or else our own.
pub(crate) fn folder_access_error(folder: &Path, account: Option<&Account>) -> Option<FileError> {
    let (mount, metadata) = (statvfs(folder).ok()?, folder.metadata().ok()?);
    let may_write = match account {
        Some(account) => account.may_write(metadata.uid(), metadata.gid(), metadata.mode()),
        None => can_read_and_write(folder),
    };
    let obstacles = [
        (mount.flags().contains(FsFlags::ST_RDONLY), FileError::ReadOnly),
        (!may_write, FileError::Denied),
        (mount.blocks() > 0 && mount.blocks_free() == 0, FileError::NoSpace),
        #[cfg(target_os = "linux")]
        (mount.flags().contains(FsFlags::ST_NOEXEC), FileError::NotExecutable),
    ];
    obstacles.into_iter().find(|(is_there, _)| *is_there).map(|(_, error)| error)
}

/// The space that an ordinary user can still fill. `None` if it is unknown, or if the file system
/// has no size.
#[allow(clippy::useless_conversion, reason = "the numbers have 32 bits on some systems")]
pub(crate) fn free_bytes(folder: &Path) -> Option<u64> {
    let mount = statvfs(folder).ok().filter(|mount| mount.blocks() > 0)?;
    Some(u64::from(mount.blocks_available()).saturating_mul(mount.fragment_size().into()))
}
