//! All that a worker starts with, as a value that can be changed and compared.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use clprobe_model::limits::ICD_FILE_BYTES;
use clprobe_model::report::{Change, ICD_FILENAMES, ICD_VENDORS, Limits, Loader, NOT_SHOWN, Step};
use clprobe_probe::discover::paths::{entries, libraries_in};
use clprobe_probe::discover::{Environment, folders, library_file};
use clprobe_probe::supervise::Launch;
use clprobe_probe::sys::Account;
use clprobe_probe::sys::process::LIBRARY_PATH;

use crate::scratch::Scratch;
use crate::sys::Restrictions;

#[derive(Clone, Default)]
pub struct Setup {
    pub loader: Loader,
    /// If there are any, these libraries are opened in this order, and the loader is not.
    pub drivers: Vec<OsString>,
    /// The names and contents of `.icd` files that take the place of the loader's own folder.
    pub registrations: Option<BTreeMap<OsString, Vec<u8>>>,
    pub environment: Environment,
    /// The variables that get a new, empty folder, each with the place for it.
    pub new_folders: BTreeMap<String, Option<PathBuf>>,
    /// They are loaded first, as a program has its libraries by the time that it needs OpenCL.
    pub preloads: Vec<PathBuf>,
    pub working_folder: Option<PathBuf>,
    pub account: Option<Account>,
    pub limits: Limits,
    /// It may write only to devices and to its new folders.
    pub is_confined: bool,
}

impl Setup {
    pub fn set(&mut self, name: impl Into<OsString>, value: Option<impl Into<OsString>>) {
        match value {
            Some(value) => self.environment.insert(name.into(), value.into()),
            None => self.environment.remove(&name.into()),
        };
    }

    /// Edits a variable that lists paths. Windows spells its names in any case.
    pub fn edit_paths(&mut self, variable: &str, edit: impl FnOnce(&mut Vec<PathBuf>)) {
        let name = self.environment.keys().find(|name| name.eq_ignore_ascii_case(variable));
        let name = name.cloned().unwrap_or(variable.into());
        let mut paths = libraries_in(self.environment.get(&name).cloned());
        edit(&mut paths);
        self.set(name, std::env::join_paths(paths).ok());
    }

    /// `None` if no worker can be given the change. `system` is clprobe's own setup.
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
                self.edit_paths(LIBRARY_PATH, |folders| folders.retain(|it| it != folder));
            }
            Step::AddFolder(folder) => {
                self.edit_paths(LIBRARY_PATH, |folders| folders.insert(0, folder.into()));
            }
            Step::Set { name, value } if value == NOT_SHOWN => {
                self.set(name, system.environment.get(OsStr::new(name)));
            }
            Step::Set { name, value } => {
                self.set(name, Some(value));
                // A library is loaded once by its name, so a preloaded copy displaces the program's.
                for preloaded in value.split(':').filter(|_| name == "LD_PRELOAD") {
                    let name = library_file::soname(preloaded.as_ref());
                    self.preloads.retain(|own| library_file::soname(own) != name);
                }
            }
            Step::Limit(resource, limit) => self.limits.extend([(*resource, *limit)]),
            Step::NewFolder { variable, under } => {
                let place = under.as_ref().map(PathBuf::from);
                // A new folder on a disk that is full too would seem to rule out a good fix.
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

    fn switch_off(&mut self, file: &str) -> Option<()> {
        self.own_registrations()?.remove(Path::new(file).file_name()?).map(drop)
    }

    /// Windows's loader has no folder. It reads a variable.
    fn register(&mut self, library: &str) -> Option<()> {
        if cfg!(windows) {
            let is_heeded = self.loader.reads(ICD_FILENAMES);
            return is_heeded
                .then(|| self.edit_paths(ICD_FILENAMES, |all| all.push(library.into())));
        }
        let files = self.own_registrations()?;
        files.insert(format!("zz-tried-{}.icd", files.len()).into(), format!("{library}\n").into());
        Some(())
    }

    /// A copy of the loader's folder, to be changed.
    fn own_registrations(&mut self) -> Option<&mut BTreeMap<OsString, Vec<u8>>> {
        if self.registrations.is_none() {
            let loader = &self.loader;
            let folder = loader.vendors_folder.as_ref().filter(|_| loader.reads(ICD_VENDORS))?;
            let files = entries(folder.as_ref()).into_iter().filter_map(|file| {
                let size = file.metadata().ok().filter(|it| it.is_file())?.len();
                let contents = (size <= ICD_FILE_BYTES as u64).then(|| std::fs::read(&file))?;
                Some((file.file_name()?.into(), contents.ok()?))
            });
            self.registrations = Some(files.collect());
        }
        self.registrations.as_mut()
    }

    /// Fills in how to start the worker. Its folders last as long as the result does.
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
            // NVIDIA's loader needs the slash that this adds.
            environment.insert(ICD_VENDORS.into(), scratch.path().join("").into());
        }
        let writable = scratch.as_ref().filter(|_| self.is_confined).map(|it| it.path().to_owned());
        let mut temporary = Vec::from_iter(scratch);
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

    /// It stays ours when the worker is another user's, who could otherwise plant links in it.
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
