//! Everything that a worker starts with, as a value that can be changed and compared.
//!
//! A *worker* is a child process that loads the OpenCL drivers. An experiment applies a [`Change`]
//! to a [`Setup`], and never to the machine. For example, the OpenCL *loader* finds its drivers
//! through the `.icd` files in a system folder. To try the removal of such a file, the setup copies
//! the folder without that file, and points the worker's loader at the copy.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use clprobe_model::limits::ICD_FILE_BYTES;
use clprobe_model::report::{Change, ICD_FILENAMES, ICD_VENDORS, Limits, Loader, NOT_SHOWN, Step};
use clprobe_probe::discover::paths::{entries, split_path_list};
use clprobe_probe::discover::{Environment, folders, library_file, variables};
use clprobe_probe::supervise::Launch;
use clprobe_probe::sys::Account;
use clprobe_probe::sys::process::LIBRARY_PATH;

use crate::scratch::Scratch;
use crate::sys::Restrictions;

#[derive(Clone, Default)]
pub struct Setup {
    /// The OpenCL loader to open.
    pub loader: Loader,
    /// If this is not empty, the worker opens these driver libraries in this order, and opens no
    /// loader.
    pub drivers: Vec<OsString>,
    /// The names and contents of `.icd` files that take the place of the loader's own folder.
    pub registrations: Option<BTreeMap<OsString, Vec<u8>>>,
    /// All of the worker's environment variables.
    pub environment: Environment,
    /// The variables that are set to a new, empty folder, each with the folder in which to create
    /// it. `None` stands for the usual temporary folder.
    pub new_folders: BTreeMap<String, Option<PathBuf>>,
    /// Libraries to load before OpenCL, because a program has loaded its own libraries by the time
    /// that it needs OpenCL.
    pub preloads: Vec<PathBuf>,
    pub working_folder: Option<PathBuf>,
    /// The user to run as, if that is not our own.
    pub account: Option<Account>,
    pub limits: Limits,
    /// Whether the worker may write only to device nodes, to `/proc` and to its temporary folders.
    pub is_confined: bool,
}

impl Setup {
    /// Sets an environment variable, or unsets it if `value` is `None`.
    pub fn set(&mut self, name: impl Into<OsString>, value: Option<impl Into<OsString>>) {
        match value {
            Some(value) => self.environment.insert(name.into(), value.into()),
            None => self.environment.remove(&name.into()),
        };
    }

    /// Edits a variable that lists paths.
    pub fn edit_paths(&mut self, variable: &str, edit: impl FnOnce(&mut Vec<PathBuf>)) {
        let (name, value) = variables::find(variable, &self.environment).unzip();
        let name = name.cloned().unwrap_or(variable.into());
        let mut paths = split_path_list(value.cloned());
        edit(&mut paths);
        self.set(name, std::env::join_paths(paths).ok());
    }

    /// Returns this setup with `change` applied, or `None` if no worker can be given the change.
    ///
    /// `system` is clprobe's own setup. It supplies the system's loader, and any value that the
    /// change hides as [`NOT_SHOWN`].
    pub fn with(mut self, change: &Change, system: &Self) -> Option<Self> {
        for step in change.steps() {
            self.apply(step, system)?;
        }
        Some(self)
    }

    fn apply(&mut self, step: &Step, system: &Self) -> Option<()> {
        match step {
            Step::Unset(name) => self.set(name, None::<&str>),
            Step::RemoveFolder(folder) => {
                self.edit_paths(LIBRARY_PATH, |folders| folders.retain(|other| other != folder));
            }
            Step::AddFolder(folder) => {
                self.edit_paths(LIBRARY_PATH, |folders| folders.insert(0, folder.into()));
            }
            Step::Set { name, value } if value == NOT_SHOWN => {
                self.set(name, system.environment.get(OsStr::new(name)));
            }
            Step::Set { name, value } => {
                self.set(name, Some(value));
                // The dynamic linker loads only one library for each soname, so a preloaded copy
                // displaces the program's own.
                if name == "LD_PRELOAD" {
                    for preloaded in value.split(':') {
                        let soname = library_file::soname(preloaded.as_ref());
                        self.preloads.retain(|own| library_file::soname(own) != soname);
                    }
                }
            }
            Step::Limit(resource, limit) => self.limits.extend([(*resource, *limit)]),
            Step::NewFolder { variable, under } => {
                let place = under.as_ref().map(PathBuf::from);
                // If the new folder's disk is full too, the trial would fail and wrongly rule out a
                // good fix.
                if !folders::has_room(&place.clone().unwrap_or_else(std::env::temp_dir)) {
                    return None;
                }
                self.new_folders.insert(variable.clone(), place);
            }
            Step::SwitchOff(file) => self.switch_off(file)?,
            Step::Rewrite { file, library } => {
                self.switch_off(file)?;
                self.register(library)?;
            }
            Step::Register(library) | Step::RegisterThere(library) => self.register(library)?,
            Step::ReplaceLoader(_) => self.loader = system.loader.clone(),
        }
        Some(())
    }

    /// Removes an `.icd` file from the worker's copy of the loader's folder. Returns `None` if
    /// there can be no copy, or if the file is not in it.
    fn switch_off(&mut self, file: &str) -> Option<()> {
        self.own_registrations()?.remove(Path::new(file).file_name()?).map(drop)
    }

    /// Makes the worker's loader load this driver library too. Returns `None` if the loader offers
    /// no way to do that.
    ///
    /// Windows's loader has no folder of `.icd` files, so there the library is added to a variable.
    fn register(&mut self, library: &str) -> Option<()> {
        if cfg!(windows) {
            if !self.loader.reads(ICD_FILENAMES) {
                return None;
            }
            self.edit_paths(ICD_FILENAMES, |libraries| libraries.push(library.into()));
            return Some(());
        }
        let files = self.own_registrations()?;
        files.insert(format!("zz-tried-{}.icd", files.len()).into(), format!("{library}\n").into());
        Some(())
    }

    /// The worker's copy of the loader's `.icd` files, which is read at the first call. Returns
    /// `None` if the loader has no such folder, or cannot be pointed at another.
    fn own_registrations(&mut self) -> Option<&mut BTreeMap<OsString, Vec<u8>>> {
        if self.registrations.is_none() {
            let loader = &self.loader;
            let folder = loader.vendors_folder.as_ref().filter(|_| loader.reads(ICD_VENDORS))?;
            let files = entries(folder.as_ref()).into_iter().filter_map(|file| {
                let size = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
                if size > ICD_FILE_BYTES as u64 {
                    return None;
                }
                let contents = std::fs::read(&file).ok()?;
                Some((file.file_name()?.into(), contents))
            });
            self.registrations = Some(files.collect());
        }
        self.registrations.as_mut()
    }

    /// Fills in `launch` so that it starts a worker with this setup.
    ///
    /// Returns the worker's temporary folders. They are removed when dropped, so the caller must
    /// keep them until the worker has ended.
    pub fn prepare(
        &self,
        launch: &mut Launch,
        mut restrictions: Restrictions,
    ) -> io::Result<Vec<Scratch>> {
        let mut environment = self.environment.clone();
        let needs_scratch = self.is_confined || self.registrations.is_some();
        let scratch = needs_scratch.then(|| self.scratch_folder()).transpose()?;
        if let (Some(files), Some(scratch)) = (&self.registrations, &scratch) {
            for (name, contents) in files {
                std::fs::write(scratch.path().join(name), contents)?;
            }
            // NVIDIA's loader needs the trailing slash that `join("")` adds.
            environment.insert(ICD_VENDORS.into(), scratch.path().join("").into());
        }
        let writable =
            scratch.as_ref().filter(|_| self.is_confined).map(|folder| folder.path().to_owned());
        let mut temporary: Vec<_> = scratch.into_iter().collect();
        for (variable, place) in &self.new_folders {
            let place = writable.clone().or(place.clone()).unwrap_or_else(std::env::temp_dir);
            let folder = Scratch::new_in(&place)?;
            #[cfg(unix)]
            if let Some(Account { user, group, .. }) = self.account {
                std::os::unix::fs::chown(folder.path(), Some(user), Some(group))?;
            }
            environment.insert(variable.into(), folder.path().into());
            temporary.push(folder);
        }

        // A launch holds only the variables that differ from our own.
        let ours: Environment = std::env::vars_os().collect();
        let names = ours.keys().chain(environment.keys());
        let differing = names.filter(|&name| ours.get(name) != environment.get(name));
        launch.environment =
            differing.map(|name| (name.clone(), environment.get(name).cloned())).collect();
        launch.folder = self.working_folder.clone().filter(|folder| folder.is_dir());
        restrictions.account = self.account.clone();
        restrictions.limits = self.limits.clone();
        restrictions.scratch_folder = writable;
        restrictions.add_to(launch);
        Ok(temporary)
    }

    /// Creates the worker's scratch folder. If the worker runs as another user, the folder is made
    /// readable but remains ours, because that user could otherwise plant symbolic links in it.
    fn scratch_folder(&self) -> io::Result<Scratch> {
        let folder = Scratch::new()?;
        #[cfg(unix)]
        if self.account.is_some() {
            let readable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            std::fs::set_permissions(folder.path(), readable)?;
        }
        Ok(folder)
    }
}
