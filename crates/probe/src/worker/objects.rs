//! The worker's state: the library that it has opened, and the platforms and devices that it has
//! listed.
//!
//! OpenCL names these objects by pointers, which mean nothing in the main process. So requests name
//! them by their indexes in the lists that are kept here.

use std::ffi::{CStr, OsStr, OsString};

use clprobe_model::limits;
use clprobe_model::plan::Target;
use clprobe_model::report::{DeviceId, Failure};
use opencl_sys::CL_DEVICE_TYPE_ALL;

use super::protocol::{LoaderFacts, OpenError, Opened, Role};
use crate::sys::opencl::compute::Context;
use crate::sys::opencl::{Device, Info, Platform, Runtime};
use crate::sys::{Library, Visibility};

/// A context property of AMD's. With it, a context also holds the "offline" devices that the driver
/// can compile for, whether or not the machine has them.
const CL_CONTEXT_OFFLINE_DEVICES_AMD: isize = 0x403F;

/// For each OpenCL version, a function that it added. A loader's exports show which version it has.
const ENTRY_POINTS: [(&str, &CStr); 8] = [
    ("1.0", c"clGetPlatformIDs"),
    ("1.1", c"clCreateSubBuffer"),
    ("1.2", c"clCreateImage"),
    ("2.0", c"clSVMAlloc"),
    ("2.1", c"clGetHostTimer"),
    ("2.2", c"clSetProgramSpecializationConstant"),
    ("3.0", c"clSetContextDestructorCallback"),
    ("3.1", c"clGetKernelSuggestedLocalWorkSize"),
];

#[derive(Default)]
pub struct Objects {
    /// The library that was opened last.
    runtime: Option<Runtime>,
    platforms: Vec<ListedPlatform>,
}

pub struct ListedPlatform {
    pub platform: Platform,
    pub devices: Vec<Device>,
    offline_devices: Vec<Device>,
}

fn no_longer_listed() -> Failure {
    Failure::skipped("the driver no longer lists it")
}

/// For each library, its file if the library is already loaded in this process. Nothing is loaded.
pub(crate) fn loaded_files(libraries: &[OsString]) -> Vec<Option<OsString>> {
    libraries.iter().map(|name| Library::already_open(name)?.file()).collect()
}

impl Objects {
    pub fn open(&mut self, name: &OsStr, role: Role) -> Result<Opened, OpenError> {
        // A program that links to the loader has the loader's symbols in the global scope. A
        // driver's calls can bind to those by mistake, and deadlock. Opening the loader privately
        // would hide that.
        let visibility = match role {
            Role::Loader => Visibility::Global,
            Role::Driver => Visibility::Local,
        };
        let library = Library::open(name, visibility).map_err(OpenError::NotLoaded)?;
        let runtime = match role {
            Role::Loader => Runtime::exported(library),
            Role::Driver => Runtime::icd(library).or_else(|| Runtime::exported(library)),
        };
        let runtime = self.runtime.insert(runtime.ok_or(OpenError::NoEntryPoint)?);
        Ok(Opened { file: library.file(), is_icd: runtime.is_icd })
    }

    /// Appends the library's platforms to the list, and returns how many it added.
    pub(crate) fn list_platforms(&mut self) -> Result<usize, Failure> {
        let platforms = self.runtime.ok_or_else(no_longer_listed)?.platforms()?;
        for &platform in &platforms {
            self.add(platform);
        }
        Ok(platforms.len())
    }

    /// A null handle, which leaves the choice of platform to the loader.
    pub fn null_platform(&self) -> Result<Platform, Failure> {
        Ok(self.runtime.ok_or_else(no_longer_listed)?.null_platform())
    }

    pub(crate) fn add_null_platform(&mut self) {
        if let Ok(platform) = self.null_platform() {
            self.add(platform);
        }
    }

    fn add(&mut self, platform: Platform) {
        self.platforms.push(ListedPlatform {
            platform,
            devices: Vec::new(),
            offline_devices: Vec::new(),
        });
    }

    pub(crate) fn driver_files(&self) -> Vec<Option<OsString>> {
        self.platforms.iter().map(|listed| listed.platform.driver_file()).collect()
    }

    pub(crate) fn describe_loader(&self) -> LoaderFacts {
        let Some(runtime) = self.runtime else { return LoaderFacts::default() };
        let loader = runtime.loader_info();
        let ask = |code| loader.as_ref()?.text(code).ok();
        let exported = ENTRY_POINTS.iter().take_while(|(_, function)| runtime.exports(function));
        // The numbers are the query codes of `clGetICDLoaderInfoOCLICD`.
        LoaderFacts {
            opencl_version: ask(1),
            version: ask(2),
            name: ask(3),
            vendor: ask(4),
            entry_points: exported.last().map(|(version, _)| (*version).into()),
        }
    }

    pub(crate) fn list_devices(&mut self, platform: usize) -> Result<usize, Failure> {
        let listed = self.platforms.get_mut(platform).ok_or_else(no_longer_listed)?;
        listed.devices = listed.platform.devices()?;
        Ok(listed.devices.len())
    }

    pub(crate) fn list_offline_devices(&mut self, platform: usize) -> Result<usize, Failure> {
        let listed = self.platforms.get_mut(platform).ok_or_else(no_longer_listed)?;
        let offline = [CL_CONTEXT_OFFLINE_DEVICES_AMD, 1];
        let context = Context::of_type(listed.platform, &offline, CL_DEVICE_TYPE_ALL);
        listed.offline_devices = context.and_then(Context::devices)?;
        listed.offline_devices.truncate(limits::DEVICES_PER_PLATFORM);
        Ok(listed.offline_devices.len())
    }

    pub fn listed(&self, platform: usize) -> Result<&ListedPlatform, Failure> {
        self.platforms.get(platform).ok_or_else(no_longer_listed)
    }

    pub fn device(&self, id: DeviceId) -> Result<(Platform, Device), Failure> {
        let listed = self.listed(id.platform)?;
        Ok((listed.platform, *listed.devices.get(id.device).ok_or_else(no_longer_listed)?))
    }

    /// The function that answers queries about this platform or device.
    pub fn info(&self, target: Target) -> Result<Info, Failure> {
        let listed = self.listed(target.platform())?;
        let device = match target {
            Target::Platform(_) => return Ok(listed.platform.info()),
            Target::Device(id) => listed.devices.get(id.device),
            Target::Offline(id) => listed.offline_devices.get(id.device),
        };
        Ok(device.ok_or_else(no_longer_listed)?.info())
    }

    /// The index of the platform whose handle is `address`. A library that is listed twice has the
    /// same handle at two indexes, so the index `likely` is tried first.
    pub(crate) fn platform_index(&self, address: usize, likely: usize) -> Option<usize> {
        if address == 0 {
            return None;
        }
        let holds = |&index: &usize| {
            self.platforms.get(index).is_some_and(|listed| listed.platform.address() == address)
        };
        std::iter::once(likely).chain(0..self.platforms.len()).find(holds)
    }
}
