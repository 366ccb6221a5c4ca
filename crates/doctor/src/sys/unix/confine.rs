//! Applies [`Restrictions`] to a new worker process on Linux: a tracer, resource limits, another
//! user, and a ban on writing files.
//!
//! The ban uses Landlock, with which an unprivileged process can give up access to files.
//! Everything is applied between `fork` and `exec`, because a library in `LD_PRELOAD` runs before
//! any code of ours in the new program.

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

/// The version of Landlock that is required, which came with Linux 6.2. Earlier versions cannot
/// forbid `truncate`.
const LANDLOCK: ABI = ABI::V3;
/// Programs keep files of their own in these parts of `/dev`, so a worker may not write there.
const NOT_DEVICES: [&str; 3] = ["/dev/hugepages", "/dev/mqueue", "/dev/shm"];

/// Whether the kernel can keep a worker from writing.
pub fn can_confine() -> bool {
    ruleset(Path::new("/dev/null")).is_ok()
}

/// Makes `command` start its process with these restrictions.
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
    let groups: Vec<_> = groups.copied().map(Gid::from).collect();
    let restrict = move || {
        for (&resource, &limit) in &limits {
            set_limit(resource, limit)?;
        }
        if let Some(account) = &account {
            setgroups(&groups)?;
            setgid(account.group.into())?;
            setuid(account.user.into())?;
        }
        if let Some(ruleset) = &ruleset {
            enforce(ruleset)?;
        }
        Ok(())
    };
    // SAFETY: between fork and exec, the hook makes system calls and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

/// Creates a Landlock ruleset that allows writing only to device nodes, to `scratch` and to
/// `/proc`. NVIDIA's driver needs `/proc`, where it sets the names of its threads.
fn ruleset(scratch: &Path) -> Result<Option<OwnedFd>, RulesetError> {
    let devices = Path::new("/dev").read_dir().into_iter().flatten().flatten();
    // Symbolic links are left out, because one such as `/dev/stdout` leads to a file of our own.
    let devices = devices.map(|entry| entry.path()).filter(|path| {
        !path.is_symlink() && NOT_DEVICES.iter().all(|folder| path != Path::new(folder))
    });
    let writable = devices.chain(["/proc".into(), scratch.into()]);
    let writing = AccessFs::from_write(LANDLOCK);
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut ruleset = ruleset.handle_access(writing)?.create()?;
    for rule in path_beneath_rules(writable, writing).flatten() {
        // If the rule for one device is refused, that device stays closed to the worker, and the
        // others still work.
        let _ = ruleset.as_mut().add_rule(rule);
    }
    Ok(ruleset.into())
}

/// Applies the ruleset to the calling process and to all that it starts.
fn enforce(ruleset: &OwnedFd) -> nix::Result<()> {
    set_no_new_privs()?;
    // SAFETY: the call takes plain numbers.
    let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
    Errno::result(result).map(drop)
}

/// Sets the soft limit, which is the one in force. `None` means unlimited. The hard limit is raised
/// too if necessary, which only root may do.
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
    let soft = limit
        .and_then(|limit| usize::try_from(limit).ok())
        .map_or(RLIM_INFINITY, |limit| limit as _);
    let (_, hard) = getrlimit(resource)?;
    setrlimit(resource, soft, hard.max(soft))
}
