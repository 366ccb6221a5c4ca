//! Reads what Linux shows of a process in `/proc`. That neither stops nor changes the process.
//!
//! [`Process::snapshot`] gathers what can give a process other OpenCL devices than clprobe has: its
//! user, its limits, its sandbox, and its access to the GPUs' device nodes in `/dev`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clprobe_model::report::{DeviceNode, Sandbox};
use clprobe_model::text::file_name;
use clprobe_probe::discover::{Environment, System, folders, header, os};
use clprobe_probe::sys::Account;

use super::observed_process::ObservedProcess;
use super::variables;

/// A process or one of its threads, by its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Process(pub u32);

/// A process's user and group ids. The real ids are those of whoever started the process. The
/// effective ids decide what it may do.
struct Credentials {
    real_user: u32,
    real_group: u32,
    effective: Account,
}

/// A part of a file that is mapped into a process's memory.
pub struct Mapping {
    pub start: u64,
    is_code: bool,
    pub file: PathBuf,
}

impl Process {
    /// The path of an entry in this process's folder in `/proc`.
    pub fn path(self, rest: &str) -> PathBuf {
        format!("/proc/{}/{rest}", self.0).into()
    }

    /// The file name of the process's executable.
    pub fn program(self) -> io::Result<String> {
        let file = self.path("exe").read_link()?;
        Ok(file_name(file.to_string_lossy().trim_end_matches(" (deleted)")).into())
    }

    /// The variables that the process started with. They are `None` if the process has written over
    /// them, as servers do to change their name in `ps`.
    pub fn environment(self) -> io::Result<Option<Environment>> {
        Ok(variables::parse(&std::fs::read(self.path("environ"))?))
    }

    /// The process's file mappings, in the order of their addresses.
    pub fn mappings(self) -> io::Result<Vec<Mapping>> {
        let maps = std::fs::read(self.path("maps"))?;
        let mappings = maps.split(|&byte| byte == b'\n').filter_map(|line| {
            let (fields, file) = line.split_at(line.iter().position(|&byte| byte == b'/')?);
            let (start, rest) = str::from_utf8(fields).ok()?.split_once('-')?;
            Some(Mapping {
                start: u64::from_str_radix(start, 16).ok()?,
                is_code: rest.split(' ').nth(1)?.contains('x'),
                file: OsStr::from_bytes(file.strip_suffix(b" (deleted)").unwrap_or(file)).into(),
            })
        });
        Ok(mappings.collect())
    }

    /// The files that the process has mapped as code, including its executable.
    pub fn libraries(self) -> io::Result<Vec<PathBuf>> {
        let code = self.mappings()?.into_iter().filter(|mapping| mapping.is_code);
        // Linux gives each new mapping a lower address, so this is roughly the order of loading.
        Ok(code.rev().map(|mapping| mapping.file).collect())
    }

    /// The process's threads.
    pub fn threads(self) -> impl Iterator<Item = Self> {
        ids_in(&self.path("task"))
    }

    /// The processes that this one thread has started, and that have not been waited for.
    pub fn children(self) -> Vec<Self> {
        let list = std::fs::read_to_string(self.path(&format!("task/{}/children", self.0)));
        list.unwrap_or_default().split_whitespace().flat_map(str::parse).map(Self).collect()
    }

    /// Whether every thread has ended. It is not enough to look for the process in `/proc`, where
    /// it stays until its parent has waited for it. Nor is it enough to check the main thread,
    /// which can end before the others.
    pub fn has_ended(self) -> bool {
        let is_dead =
            |thread: Self| thread.stat_field(3).is_none_or(|state| state == "Z" || state == "X");
        is_dead(self) && self.threads().all(is_dead)
    }

    /// The processes that were started after clprobe.
    pub fn younger_than_us() -> impl Iterator<Item = Self> {
        let start_time = |process: Self| process.stat_field(22)?.parse::<u64>().ok();
        let ours = start_time(Self(std::process::id()));
        ids_in(Path::new("/proc")).filter(move |&process| start_time(process) >= ours)
    }

    /// A field of the file `stat`, by its number in the manual page proc_pid_stat(5).
    fn stat_field(self, number: usize) -> Option<String> {
        let bytes = std::fs::read(self.path("stat")).ok()?;
        // The second field is the program's name in brackets, and can hold any character.
        let after_name = &bytes[memchr::memrchr(b')', &bytes)? + 1..];
        str::from_utf8(after_name).ok()?.split_whitespace().nth(number - 3).map(Into::into)
    }

    /// This process, and then its descendants, breadth first.
    pub fn self_and_descendants(self) -> Vec<Self> {
        let mut tree = vec![self];
        let mut next = 0;
        while let Some(parent) = tree.get(next) {
            tree.extend(parent.threads().flat_map(Self::children));
            next += 1;
        }
        tree
    }

    /// Reads a file such as `status` once. Returns a function that gives the rest of the line with
    /// a given label, or an empty string.
    fn fields(self, file: &str) -> impl Fn(&str) -> String + use<> {
        let bytes = std::fs::read(self.path(file)).unwrap_or_default();
        move |label| {
            let text = String::from_utf8_lossy(&bytes);
            text.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_default().trim().into()
        }
    }

    /// As [`Self::fields`] for the file `status`, with each line parsed as a list of numbers.
    fn status(self) -> impl Fn(&str) -> Vec<u32> {
        let field = self.fields("status");
        move |label| field(label).split_whitespace().flat_map(str::parse).collect()
    }

    /// The process that this thread belongs to, and the parent of that process.
    pub fn process_and_parent(self) -> (Self, Option<Self>) {
        let status = self.status();
        let first = |label| status(label).first().copied().map(Self);
        (first("Tgid:").unwrap_or(self), first("PPid:"))
    }

    fn credentials(self) -> Option<Credentials> {
        let status = self.status();
        let [real_user, user] = *status("Uid:").first_chunk()?;
        let [real_group, group] = *status("Gid:").first_chunk()?;
        let effective = Account { user, group, other_groups: status("Groups:") };
        Some(Credentials { real_user, real_group, effective })
    }

    /// Whether the process has more rights than the user who started it and chose its variables, as
    /// a set-user-ID program does.
    pub fn is_privileged(self) -> bool {
        // The kernel sets `AT_SECURE` in the auxiliary vector for such an `exec`. The flag remains
        // even if the real and effective ids are made equal later.
        let vector = std::fs::read(self.path("auxv")).unwrap_or_default();
        let mut entries = vector.as_chunks().0.chunks_exact(2);
        let is_secure = entries.any(|entry| {
            libc::c_ulong::from_ne_bytes(entry[0]) == libc::AT_SECURE
                && libc::c_ulong::from_ne_bytes(entry[1]) != 0
        });
        is_secure
            || self.credentials().is_some_and(|ids| {
                (ids.real_user, ids.real_group) != (ids.effective.user, ids.effective.group)
            })
    }

    /// The path by which we reach the file that the process calls `path`. The process may have
    /// other mounts, and another working folder, than we have.
    pub fn resolve(self, path: &Path) -> PathBuf {
        match (path.strip_prefix("/proc/self"), path.strip_prefix("/")) {
            (Ok(own), _) => self.path("").join(own),
            (_, Ok(absolute)) => self.path("root").join(absolute),
            _ => self.path("cwd").join(path),
        }
    }

    /// Describes the process, apart from its libraries. `environment` holds its variables, if they
    /// are known.
    pub fn snapshot(self, system: &System, environment: Option<Environment>) -> ObservedProcess {
        let account = self.credentials().map(|ids| ids.effective);
        let account = account.filter(|account| account.user != nix::unistd::geteuid().as_raw());
        let mut observed = ObservedProcess {
            account,
            folder: self.path("cwd").read_link().ok(),
            limits: os::limits_in(&self.path("limits")),
            ..ObservedProcess::default()
        };
        let record = &mut observed.record;
        record.process = self.program().ok();
        record.arch = header::foreign_architecture(&self.path("exe"));
        if let Some(account) = &observed.account {
            record.user = Some(
                os::name_of(system, "/etc/passwd", account.user)
                    .unwrap_or(account.user.to_string()),
            );
            record.closed_nodes = nodes_where(system, |node| is_closed_to(account, node));
        }
        let unusable = environment.as_ref().map(|variables| {
            folders::unusable(variables, |path| self.resolve(path), observed.account.as_ref())
        });
        let mounts = |process: Self| process.path("ns/mnt").read_link().ok();
        let has_own_mounts = mounts(self) != mounts(Self(std::process::id()));
        let sandbox = self.sandbox(environment.as_ref()).filter(|_| has_own_mounts);
        let missing = nodes_where(system, |node| !self.resolve(&system.path(&node.path)).exists());
        // A process that has ended seems to lack every file. So these results count only if the
        // process still exists after they were gathered.
        if self.path("root").exists() {
            record.unusable_folders = unusable.unwrap_or_default();
            record.sandbox = sandbox;
            record.missing_nodes = missing;
        }
        ObservedProcess { environment, ..observed }
    }

    /// The kind of sandbox, if the process has another `/usr/lib` than ours. Having its own mounts
    /// is not enough, since a service often has those and still uses the system's libraries.
    fn sandbox(self, environment: Option<&Environment>) -> Option<Sandbox> {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        if identity(&self.path("root/usr/lib")) == identity("/usr/lib".as_ref()) {
            return None;
        }
        Some(if self.path("root/.flatpak-info").exists() {
            Sandbox::Flatpak
        } else if environment.is_some_and(|all| all.contains_key(OsStr::new("SNAP"))) {
            Sandbox::Snap
        } else {
            Sandbox::Container
        })
    }
}

/// The processes or threads that a folder in `/proc` lists.
fn ids_in(folder: &Path) -> impl Iterator<Item = Process> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Process)
}

/// The paths of the GPUs' device nodes for which `predicate` is true.
fn nodes_where(system: &System, predicate: impl Fn(&DeviceNode) -> bool) -> Vec<String> {
    os::device_nodes(system).into_iter().filter(predicate).map(|node| node.path).collect()
}

/// Whether the node's mode bits deny this account write access. A worker that runs as that account
/// later finds out whether a device is really lost.
fn is_closed_to(account: &Account, node: &DeviceNode) -> bool {
    u32::from_str_radix(&node.mode, 8).is_ok_and(|mode| !account.may_write(0, node.gid, mode))
}
