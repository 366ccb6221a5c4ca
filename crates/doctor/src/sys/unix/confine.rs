//! Gives a new worker a tracer, resource limits, another user, and no right to write.
//!
//! All of it happens before `exec`, because a preloaded library runs before any code of ours.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use clprobe_model::report::Resource;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};
use nix::errno::Errno;
use nix::sys::prctl::set_no_new_privs;
use nix::sys::resource::{self, RLIM_INFINITY, getrlimit, setrlimit};
use nix::unistd::{Gid, setgid, setgroups, setuid};

use crate::sys::Restrictions;

/// Linux 6.2. Landlock before it allows `truncate`.
const LANDLOCK: ABI = ABI::V3;
/// Programs keep files of their own in these parts of `/dev`.
const NOT_DEVICES: [&str; 3] = ["/dev/hugepages", "/dev/mqueue", "/dev/shm"];

/// Whether the kernel can keep a worker from writing.
pub fn can_confine() -> bool {
    ruleset(Path::new("/dev/null")).is_ok()
}

pub fn apply(restrictions: &Restrictions, command: &mut Command) -> io::Result<()> {
    let Restrictions { tracer, limits, account, scratch_folder } = restrictions.clone();
    if let Some(tracer) = tracer {
        tracer.add_to(command);
    }
    let ruleset = scratch_folder.as_deref().map(ruleset).transpose().map_err(io::Error::other)?;
    let ruleset = ruleset.flatten();
    // Without a hook the standard library has a faster way to start a process.
    if limits.is_empty() && account.is_none() && ruleset.is_none() {
        return Ok(());
    }
    let groups = account.iter().flat_map(|account| &account.other_groups);
    let groups = Vec::from_iter(groups.copied().map(Gid::from));
    let restrict = move || {
        limits.iter().try_for_each(|(&resource, &limit)| set_limit(resource, limit))?;
        if let Some(account) = &account {
            setgroups(&groups)?;
            setgid(account.group.into())?;
            setuid(account.user.into())?;
        }
        Ok(ruleset.iter().try_for_each(enforce)?)
    };
    // SAFETY: between fork and exec, the hook makes system calls and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

/// Allows writing to devices and to `scratch`. NVIDIA's driver also needs `/proc`, where it names
/// its threads.
fn ruleset(scratch: &Path) -> Result<Option<OwnedFd>, RulesetError> {
    let devices = Path::new("/dev").read_dir().into_iter().flatten().flatten();
    // A link such as `/dev/stdout` leads to one of our own files.
    let devices = devices.map(|entry| entry.path()).filter(|path| {
        !path.is_symlink() && NOT_DEVICES.iter().all(|folder| path != Path::new(folder))
    });
    let writable = devices.chain(["/proc".into(), scratch.into()]);
    let writing = AccessFs::from_write(LANDLOCK);
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut ruleset = ruleset.handle_access(writing)?.create()?;
    for rule in path_beneath_rules(writable, writing).flatten() {
        // A device that takes no rule stays closed to the worker, and the others still work.
        let _ = ruleset.as_mut().add_rule(rule);
    }
    Ok(ruleset.into())
}

fn enforce(ruleset: &OwnedFd) -> nix::Result<()> {
    set_no_new_privs()?;
    // SAFETY: it takes plain numbers.
    let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
    Errno::result(result).map(drop)
}

/// Sets the soft limit, which is the one in force. Only root may raise it past the hard one.
fn set_limit(resource: Resource, limit: Option<u64>) -> nix::Result<()> {
    let resource = match resource {
        Resource::AddressSpace => resource::Resource::RLIMIT_AS,
        Resource::Data => resource::Resource::RLIMIT_DATA,
        Resource::FileSize => resource::Resource::RLIMIT_FSIZE,
        Resource::LockedMemory => resource::Resource::RLIMIT_MEMLOCK,
        Resource::OpenFiles => resource::Resource::RLIMIT_NOFILE,
        Resource::Processes => resource::Resource::RLIMIT_NPROC,
        Resource::Stack => resource::Resource::RLIMIT_STACK,
    };
    let soft =
        limit.and_then(|limit| usize::try_from(limit).ok()).map_or(RLIM_INFINITY, |it| it as _);
    let (_, hard) = getrlimit(resource)?;
    setrlimit(resource, soft, hard.max(soft))
}
