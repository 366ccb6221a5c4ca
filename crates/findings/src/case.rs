//! A report under diagnosis, with the questions that several rules ask about it.
//!
//! Every rule receives a [`Case`]. The rules compare two lists: the *GPUs* that the operating
//! system sees, and the *devices* that OpenCL drivers offer. These terms are used throughout the
//! crate:
//!
//! - A GPU is *unserved* if no OpenCL device corresponds to it.
//! - A driver is *idle* if it loads without trouble and offers no device.
//! - A device is *listed* if programs get it through the loader. An unlisted device appeared only
//!   when clprobe loaded its driver *alone*, without the loader.
//! - A device is *native* unless it comes from an emulator, or from a translation layer that
//!   implements OpenCL on top of another graphics API.
//! - A *maker* is a hardware vendor, such as AMD, Intel or NVIDIA.
//! - A *known* driver has an entry in clprobe's table of drivers. See [`KnownDriver`].
//!
//! A driver is often passed as a `usize`, which is its index in `Report::drivers`.

use clprobe_model::catalog::params::AVAILABLE;
use clprobe_model::known;
use clprobe_model::known::{KnownDriver, RUSTICL, Topic, hardware, ids};
use clprobe_model::report::{
    Device, DeviceId, DeviceSummary, Driver, Finding, Gpu, Host, Kind, LoadProblem, Maker, Outcome,
    Platform, RUN_PLATFORM, Report, Severity, SourceType, Stage, Trial,
};
use clprobe_model::verdict::hardware::DriverKind;

use super::shell::Shell;

/// The report that the rules inspect.
pub struct Case<'a> {
    pub report: &'a Report,
    /// Short for `report.host`.
    pub host: &'a Host,
    /// Builds commands for the system that the report came from.
    pub shell: Shell<'a>,
    /// The indexes in `host.gpus` of the GPUs that no device accounts for.
    unserved: Vec<usize>,
}

/// Something that is missing or broken, and that exactly one finding should explain.
///
/// One cause often has several symptoms. If a GPU's node in `/dev` is closed to the user, then the
/// GPU has no device, its driver is idle, and the machine may have no device at all. Different
/// rules see each symptom. Their drafts name gaps so that the redundant drafts can be dropped. See
/// [`Draft::explains`](crate::draft::Draft::explains).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The machine has no device at all.
    NoDevice,
    /// Programs get none of the machine's drivers, because none is registered where the loader
    /// looks, or there is no loader that looks.
    Registrations,
    /// A variable makes the loader read another folder of `.icd` files than the usual one.
    Vendors,
    /// The loader is missing, or the process that loaded every driver crashed or hung.
    Loader,
    /// The GPU with this index in `host.gpus` has no device.
    Gpu(usize),
    /// The driver with this index in `drivers` gives no device.
    Driver(usize),
    /// The driver with this index in `unregistered_drivers` is not given to programs.
    Unregistered(usize),
    /// Microsoft's OpenCLOn12, which implements OpenCL on Direct3D 12, is installed, and the loader
    /// ignores it.
    MappingLayer,
    /// A device is not usable.
    Device(DeviceId),
    /// The observed program gets fewer devices than clprobe does.
    ProgramsView,
    /// The observed program cannot get this device, or cannot use it.
    ProgramsDevice(DeviceId),
}

impl<'a> Case<'a> {
    pub fn new(report: &'a Report) -> Self {
        let host = &report.host;
        let mut case = Self { report, host, shell: Shell(host), unserved: Vec::new() };
        if case.covers_machine() {
            case.unserved = case.find_unserved_gpus();
        }
        case
    }

    /// Pairs the system's GPUs with OpenCL devices, and returns the indexes of the GPUs left over.
    ///
    /// Not every driver reports a PCI address, and some report an ambiguous one. So devices are
    /// first matched by address, and each remaining device then claims one GPU that it could be.
    fn find_unserved_gpus(&self) -> Vec<usize> {
        let gpus = &self.host.gpus;
        let mut unserved: Vec<usize> = (0..gpus.len()).collect();
        let mut unmatched_devices = Vec::new();
        for device in self.gpu_devices() {
            let has_same_address =
                |gpu: &Gpu| gpu.pci_address.is_some() && gpu.pci_address == device.pci_address;
            match gpus.iter().position(has_same_address) {
                Some(matched) => unserved.retain(|&index| index != matched),
                None if device.same_as.is_none() => unmatched_devices.push(device),
                // Another driver's device stands for the same hardware, which must count only once.
                None => {}
            }
        }
        // A device without a trustworthy address may be any GPU of its maker.
        for device in unmatched_devices {
            let could_be = |&index: &usize| match gpus[index].pci_address {
                Some(_) => {
                    device.certain_pci_address().is_none() && gpus[index].maker() == device.maker
                }
                None => device.maker.is_none_or(|maker| gpus[index].maker() == Some(maker)),
            };
            if let Some(position) = unserved.iter().position(could_be) {
                unserved.remove(position);
            }
        }
        unserved
    }

    /// Whether the report should show every device of the machine.
    ///
    /// This is false when the user has narrowed the run to particular libraries, or has started
    /// clprobe under `clprobe run`. The other devices are then hidden by choice, and are not
    /// missing.
    pub fn covers_machine(&self) -> bool {
        let loader = &self.report.loader;
        let is_narrowed = loader.chosen && !loader.loads_drivers();
        !is_narrowed && !loader.is_bypassed() && !self.is_under_run()
    }

    /// Whether clprobe was started by `clprobe run`, which sets variables that hide all but a
    /// chosen device. This is false if those variables leave no device at all.
    pub fn is_under_run(&self) -> bool {
        self.host.variable(RUN_PLATFORM).is_some() && self.listed_devices().next().is_some()
    }

    /// Whether programs cannot rely on the loader at all: it did not load, it crashed or hung, or a
    /// driver stopped working after a crash or a hang.
    pub fn loader_is_down(&self) -> bool {
        let loader = &self.report.loader;
        loader.is_broken()
            || loader.fault.is_some()
            || self.drivers().any(|(_, driver)| driver.stopped_working)
    }

    /// Whether the observed program is unaffected by a problem that clprobe itself has.
    ///
    /// A program may bring its own loader, driver or variable, and so get devices that clprobe does
    /// not. The program is unaffected if it did not fail, if it has an extra GPU device for every
    /// unserved GPU, and if one of its extra devices replaces what the finding says is missing.
    pub fn program_is_unaffected_by(&self, finding: &Finding) -> bool {
        let program =
            self.report.application.as_ref().filter(|program| program.failure().is_none());
        let extra_devices: Vec<&DeviceSummary> = program
            .iter()
            .flat_map(|program| &program.view)
            .flat_map(|view| &view.adds)
            .filter(|device| device.kernel.as_ref().is_none_or(|run| run.passed))
            .collect();
        let extra_gpus =
            extra_devices.iter().filter(|device| device.kind == Some(Kind::Gpu)).count();
        let replaces_what_is_missing = |device: &&DeviceSummary| {
            ids::named(&finding.id).is_some_and(|id| id.topic == Some(Topic::NothingInstalled))
                || (finding.devices.is_empty()
                    && device.driver.is_some_and(|driver| finding.drivers == [driver]))
        };
        self.host.has_complete_gpu_list()
            && extra_gpus >= self.unserved_gpus().count()
            && extra_devices.iter().any(replaces_what_is_missing)
    }

    /// Describes an environment variable, such as `A is "1"`. A value could be a secret, so it is
    /// shown only if the variable is on clprobe's fixed list.
    pub fn describe_variable(name: &str, value: Option<&str>) -> String {
        match value {
            Some(value) if known::is_reported(name) => format!("{name} is \"{value}\""),
            Some(_) => format!("{name} is set"),
            None => format!("{name} is not set"),
        }
    }

    /// Every registered driver, working or not, with its index.
    pub fn drivers(&self) -> impl Iterator<Item = (usize, &'a Driver)> + use<'a> {
        self.report.drivers.iter().enumerate()
    }

    pub fn devices_of(&self, driver: &'a Driver) -> impl Iterator<Item = &'a Device> + use<'a> {
        self.report.platforms_of(driver).flat_map(|platform| &platform.devices)
    }

    /// Identifies a driver in clprobe's table, by its file names or else by its platform's name.
    pub fn known_driver(&self, driver: &Driver) -> Option<&'static KnownDriver> {
        let by_platform = || self.report.platforms_of(driver).find_map(KnownDriver::of_platform);
        KnownDriver::of_file(driver).or_else(by_platform)
    }

    /// Finds an enabled registration of a known driver, preferring a registration that is not
    /// broken.
    pub fn registration_of(&self, known: &KnownDriver) -> Option<(usize, &'a Driver)> {
        let all = self.drivers().filter(|(_, driver)| {
            driver.disabled.is_none() && self.known_driver(driver) == Some(known)
        });
        all.min_by_key(|(_, driver)| driver.is_broken())
    }

    /// Whether the driver's library is on the machine, registered or not.
    pub fn is_installed(&self, known: &KnownDriver) -> bool {
        let mut all = self.report.drivers.iter().chain(&self.report.unregistered_drivers);
        all.any(|driver| {
            self.known_driver(driver) == Some(known)
                && driver.problem != Some(LoadProblem::LibraryMissing)
        })
    }

    /// The drivers that load without trouble and give no device. A driver for hardware that the
    /// machine lacks is left out, since no device is expected of it.
    pub fn idle_drivers(&self) -> impl Iterator<Item = (usize, &'a Driver)> {
        self.drivers().filter(|(_, driver)| {
            driver.is_loadable()
                && !driver.is_broken()
                && self.devices_of(driver).next().is_none()
                && !self.is_for_absent_hardware(driver)
        })
    }

    /// The devices that programs get through the loader, whether or not those devices then work.
    pub fn listed_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        let report = self.report;
        report
            .platforms
            .iter()
            .filter(|platform| report.is_visible_to_applications(platform))
            .flat_map(|platform| &platform.devices)
    }

    /// A gap for each device that appears only when its driver is loaded without the loader.
    pub fn gaps_of_unlisted_devices(&self) -> Vec<Gap> {
        let devices = self.report.devices_with_platform();
        devices
            .filter(|(platform, _)| !self.report.is_visible_to_applications(platform))
            .map(|(_, device)| Gap::Device(device.id))
            .collect()
    }

    /// A gap for each of these devices that is unusable because the test kernel never got to it.
    ///
    /// A crash in the loader or a driver explains such a device. It does not explain a device on
    /// which the kernel was attempted, or a device that says that it is unavailable.
    pub fn gaps_of_unreached_devices<'d>(
        &self,
        devices: impl Iterator<Item = &'d Device>,
    ) -> Vec<Gap> {
        let was_reached = |device: &Device| {
            device.kernel.as_ref().is_some_and(|run| run.failed_stage != Some(Stage::Reach))
        };
        let unreached = devices.filter(|device| {
            !device.is_usable() && !was_reached(device) && device.get(AVAILABLE) != Some(false)
        });
        unreached.map(|device| Gap::Device(device.id)).collect()
    }

    /// The devices that are not from a translation layer or an emulator. Neither of those is a
    /// substitute for a missing driver.
    pub fn native_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        let devices = self.report.devices_with_platform();
        devices
            .filter(|(platform, device)| DriverKind::of(platform, device).is_native())
            .map(|(_, device)| device)
    }

    /// The native GPU devices, listed or not.
    pub fn gpu_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        self.native_devices().filter(|device| device.kind == Some(Kind::Gpu))
    }

    /// Finds a translation layer's device that may stand for this GPU. The device must be of the
    /// GPU's maker, and must not be a duplicate of another device.
    pub fn translation_device_for(&self, gpu: &Gpu) -> Option<(&'a Platform, &'a Device)> {
        self.report.devices_with_platform().find(|(platform, device)| {
            DriverKind::of(platform, device) == DriverKind::Translation
                && device.maker == gpu.maker()
                && device.same_as.is_none()
        })
    }

    /// The system's GPU that a device stands for. This is the GPU of the same maker and PCI
    /// address, or else the first GPU of the same maker.
    pub fn gpu_behind(&self, device: &Device) -> Option<&'a Gpu> {
        let gpus = self.host.gpus.iter().filter(|_| device.kind == Some(Kind::Gpu));
        gpus.filter(|gpu| gpu.maker() == device.maker)
            .min_by_key(|gpu| gpu.pci_address != device.pci_address)
    }

    pub fn has_gpu_device_of(&self, maker: Maker) -> bool {
        self.gpu_devices().any(|device| device.maker == Some(maker))
    }

    /// False only if the machine is known to have no GPU of this maker. A maker's node in `/dev`,
    /// or NVIDIA's kernel module, counts as a sign of a GPU. So does a system whose GPUs cannot be
    /// listed.
    pub fn may_have_hardware_of(&self, maker: Maker) -> bool {
        let nodes = || self.host.device_nodes.iter();
        let mut drivers = known::DRIVERS.iter().filter(|driver| driver.maker == Some(maker));
        let has_node = drivers.any(|driver| nodes().any(|node| driver.uses_node(&node.path)))
            || (maker == Maker::Nvidia && self.host.nvidia.is_some());
        has_node
            || !self.host.has_complete_gpu_list()
            || self.host.gpus.iter().any(|gpu| gpu.maker() == Some(maker))
    }

    /// Whether the driver serves only one maker's GPUs, and the machine has none. This is never
    /// said of a driver that the user named with `--driver`, or that a Windows display adapter
    /// registers.
    pub fn is_for_absent_hardware(&self, driver: &Driver) -> bool {
        let maker = KnownDriver::of_file(driver).and_then(|known| known.maker);
        !matches!(driver.source_type, SourceType::Option | SourceType::DisplayAdapter)
            && maker.is_some_and(|maker| !self.may_have_hardware_of(maker))
    }

    /// The GPUs that have no OpenCL device, each with its gap.
    pub fn unserved_gpus(&self) -> impl Iterator<Item = (Gap, &'a Gpu)> {
        self.unserved.iter().map(|&index| (Gap::Gpu(index), &self.host.gpus[index]))
    }

    /// The gaps of the unserved GPUs that satisfy a predicate.
    pub fn gaps_of_gpus(&self, predicate: impl Fn(&Gpu) -> bool) -> Vec<Gap> {
        self.unserved_gpus().filter(|(_, gpu)| predicate(gpu)).map(|(gap, _)| gap).collect()
    }

    /// Whether this is a kind of driver that serves such a GPU. False for an unknown driver.
    pub fn could_serve(&self, driver: &Driver, gpu: &Gpu) -> bool {
        self.known_driver(driver).is_some_and(|known| known.could_serve(gpu))
    }

    /// The registration of the driver that the GPU's own maker usually provides, such as ROCm for
    /// AMD.
    pub fn makers_driver(&self, gpu: &Gpu) -> Option<(usize, &'a Driver)> {
        self.registration_of(KnownDriver::usual_for(gpu)?)
    }

    /// A sentence that says that the maker's usual driver is not installed, or `None` if it is
    /// installed. Windows gets no sentence, because there the OpenCL driver is a part of the
    /// display driver, and has no name of its own.
    pub fn describe_missing_makers_driver(&self, gpu: &Gpu) -> Option<String> {
        let usual = KnownDriver::usual_for(gpu).filter(|known| !self.is_installed(known))?;
        let sentence = format!("Its maker's usual driver, {}, is not installed.", usual.name);
        (!self.shell.is_windows()).then_some(sentence)
    }

    /// Whether the driver gets installed with other packages, so that having no device is normal.
    pub fn is_often_idle(&self, driver: &Driver) -> bool {
        self.known_driver(driver).is_some_and(|known| known.is_often_idle)
    }

    /// The registered driver that should list the GPU. This is its maker's driver, or else Mesa's
    /// Rusticl, which serves GPUs of many makers.
    pub fn driver_for(&self, gpu: &Gpu) -> Option<(usize, &'a Driver)> {
        self.makers_driver(gpu)
            .or(self.registration_of(&RUSTICL).filter(|_| RUSTICL.could_serve(gpu)))
    }

    /// The gaps that a trial's change closed, going by the devices that appeared or began to work.
    pub fn gaps_closed_by(&self, trial: &Trial) -> Vec<Gap> {
        let mut gaps: Vec<_> = trial.began_to_work.iter().copied().map(Gap::Device).collect();
        for device in &trial.appeared {
            gaps.push(Gap::NoDevice);
            gaps.extend(device.driver.map(Gap::Driver));
            if device.kind == Some(Kind::Gpu) {
                gaps.extend(self.gaps_of_gpus(|gpu| gpu.maker() == device.maker));
            }
        }
        gaps
    }

    /// Whether a trial worked, and closed any of these gaps.
    pub fn trial_closes_any(&self, trial: &Trial, gaps: &[Gap]) -> bool {
        trial.has(Outcome::Worked)
            && self.gaps_closed_by(trial).iter().any(|gap| gaps.contains(gap))
    }

    /// The gaps that a broken driver explains: the driver itself, the unserved GPUs that it could
    /// serve, and its devices that the loader does not list.
    pub fn gaps_of_driver(&self, index: usize) -> Vec<Gap> {
        let Some(driver) = self.report.drivers.get(index) else { return Vec::new() };
        let direct = self
            .report
            .platforms_of(driver)
            .filter(|platform| !self.report.is_visible_to_applications(platform));
        let devices =
            direct.flat_map(|platform| &platform.devices).map(|device| Gap::Device(device.id));
        let gpus = self.gaps_of_gpus(|gpu| self.could_serve(driver, gpu));
        devices.chain(gpus).chain([Gap::Driver(index)]).collect()
    }

    /// The severity of a problem that hides devices. It is a warning while programs still get some
    /// device, and an error when they get none.
    pub fn severity_of_missing_device(&self) -> Severity {
        if self.listed_devices().next().is_none() { Severity::Error } else { Severity::Warning }
    }

    /// The severity of this GPU's having no device. This is [`Self::severity_of_missing_device`],
    /// except in two cases that are only notes:
    ///
    /// - The GPU is built into the processor, and another GPU works. If the maker's driver is
    ///   registered and has no device, though, someone installed that driver for this very GPU, and
    ///   the usual severity applies.
    /// - The GPU is a Raspberry Pi's VideoCore, and there is some other native device. Few drivers
    ///   serve a VideoCore, so it matters only once someone has set `RUSTICL_ENABLE`.
    pub fn severity_of_missing_gpu(&self, gpu: &Gpu) -> Severity {
        let has_another = self.gpu_devices().next().is_some() && !self.loader_is_down();
        let has_idle_driver = self
            .makers_driver(gpu)
            .is_some_and(|(_, driver)| self.devices_of(driver).next().is_none());
        let is_spare_videocore = gpu.is_bound_to(&["v3d"])
            && self.native_devices().next().is_some()
            && self.host.variable(crate::rusticl::VARIABLE).is_none();
        if (has_another && hardware::is_integrated(gpu) && !has_idle_driver) || is_spare_videocore {
            return Severity::Note;
        }
        self.severity_of_missing_device()
    }
}
