//! The observations, with the questions that several rules ask of them.

use clprobe_model::catalog::params::AVAILABLE;
use clprobe_model::known;
use clprobe_model::known::{KnownDriver, RUSTICL, Topic, hardware, ids};
use clprobe_model::report::{
    Device, DeviceId, DeviceSummary, Driver, Finding, Gpu, Host, Kind, LoadProblem, Maker, Outcome,
    Platform, RUN_PLATFORM, Report, Severity, SourceType, Stage, Trial,
};
use clprobe_model::verdict::hardware::DriverKind;

use super::shell::Shell;

pub struct Case<'a> {
    pub report: &'a Report,
    pub host: &'a Host,
    pub shell: Shell<'a>,
    /// The indexes in `host.gpus` of the GPUs that no device accounts for.
    unserved: Vec<usize>,
}

/// Something that is missing or broken, and that exactly one finding should account for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The machine has no device at all.
    NoDevice,
    /// The loader does not load the machine's drivers.
    Registrations,
    /// The loader reads another folder than the usual one.
    Vendors,
    /// The process that held every driver crashed or hung.
    Loader,
    /// One of `host.gpus` has no device.
    Gpu(usize),
    /// One of `drivers` gives no device.
    Driver(usize),
    /// One of `unregistered_drivers` is not given to applications.
    Unregistered(usize),
    /// Microsoft's OpenCLOn12 is installed, and the loader passes over it.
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
            case.unserved = case.match_gpus_with_devices();
        }
        case
    }

    fn match_gpus_with_devices(&self) -> Vec<usize> {
        let gpus = &self.host.gpus;
        let mut unserved: Vec<usize> = (0..gpus.len()).collect();
        let mut unplaced = Vec::new();
        for device in self.gpu_devices() {
            let is_there =
                |gpu: &Gpu| gpu.pci_address.is_some() && gpu.pci_address == device.pci_address;
            match gpus.iter().position(is_there) {
                Some(place) => unserved.retain(|&index| index != place),
                None if device.same_as.is_none() => unplaced.push(device),
                None => {}
            }
        }
        // A device without a trustworthy address may be any GPU of its maker.
        for device in unplaced {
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

    /// False when the user has narrowed the run to one library, or has started clprobe under `run`.
    /// The other devices are then hidden by choice, and are not missing.
    pub fn covers_machine(&self) -> bool {
        let loader = &self.report.loader;
        let is_narrowed = loader.chosen && !loader.loads_drivers();
        !is_narrowed && !loader.is_bypassed() && !self.is_under_run()
    }

    /// Whether `run` has set the variables, and they do give a device.
    pub fn is_under_run(&self) -> bool {
        self.host.variable(RUN_PLATFORM).is_some() && self.listed_devices().next().is_some()
    }

    pub fn loader_is_down(&self) -> bool {
        let loader = &self.report.loader;
        loader.is_broken()
            || loader.fault.is_some()
            || self.drivers().any(|(_, it)| it.stopped_working)
    }

    /// Whether the observed program is unaffected by the finding. That is so if it gets every GPU,
    /// and has its own loader, driver or variable in place of what clprobe finds missing.
    pub fn spares_program(&self, finding: &Finding) -> bool {
        let program = self.report.application.as_ref().filter(|it| it.failure().is_none());
        let adds = program.iter().flat_map(|it| &it.view).flat_map(|view| &view.adds);
        let own = Vec::from_iter(adds.filter(|it| it.kernel.as_ref().is_none_or(|run| run.passed)));
        let own_gpus = own.iter().filter(|device| device.kind == Some(Kind::Gpu)).count();
        let is_made_up_for = |device: &&DeviceSummary| {
            ids::named(&finding.id).is_some_and(|id| id.topic == Some(Topic::NothingInstalled))
                || (finding.devices.is_empty()
                    && device.driver.is_some_and(|it| finding.drivers == [it]))
        };
        self.host.lists_gpus()
            && own_gpus >= self.unserved_gpus().count()
            && own.iter().any(is_made_up_for)
    }

    /// Such as `A is "1"`. Only a variable of the fixed list has its value shown.
    pub fn state_of(name: &str, value: Option<&str>) -> String {
        match value {
            Some(value) if known::is_listed(name) => format!("{name} is \"{value}\""),
            Some(_) => format!("{name} is set"),
            None => format!("{name} is not set"),
        }
    }

    pub fn drivers(&self) -> impl Iterator<Item = (usize, &'a Driver)> + use<'a> {
        self.report.drivers.iter().enumerate()
    }

    pub fn devices_of(&self, driver: &'a Driver) -> impl Iterator<Item = &'a Device> + use<'a> {
        self.report.platforms_of(driver).flat_map(|platform| &platform.devices)
    }

    pub fn known(&self, driver: &Driver) -> Option<&'static KnownDriver> {
        let by_platform = || self.report.platforms_of(driver).find_map(KnownDriver::of_platform);
        KnownDriver::of_file(driver).or_else(by_platform)
    }

    /// The registration of this driver, preferring one that loads.
    pub fn registered(&self, known: &KnownDriver) -> Option<(usize, &'a Driver)> {
        let all =
            self.drivers().filter(|(_, it)| it.disabled.is_none() && self.known(it) == Some(known));
        all.min_by_key(|(_, driver)| driver.is_broken())
    }

    /// Whether it is registered or not.
    pub fn is_installed(&self, known: &KnownDriver) -> bool {
        let mut all = self.report.drivers.iter().chain(&self.report.unregistered_drivers);
        all.any(|it| {
            self.known(it) == Some(known) && it.problem != Some(LoadProblem::LibraryMissing)
        })
    }

    /// The drivers that load well and give no device, though they might be expected to.
    pub fn idle_drivers(&self) -> impl Iterator<Item = (usize, &'a Driver)> {
        self.drivers().filter(|(_, driver)| {
            driver.is_loadable()
                && !driver.is_broken()
                && self.devices_of(driver).next().is_none()
                && !self.is_for_absent_hardware(driver)
        })
    }

    /// The devices that applications get, whether or not they then work.
    pub fn listed_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        let report = self.report;
        report
            .platforms
            .iter()
            .filter(|platform| report.reaches(platform))
            .flat_map(|platform| &platform.devices)
    }

    /// The devices that only loading a driver alone gives.
    pub fn unlisted_devices(&self) -> Vec<Gap> {
        let devices = self.report.devices_with_platform();
        devices
            .filter(|(platform, _)| !self.report.reaches(platform))
            .map(|(_, device)| Gap::Device(device.id))
            .collect()
    }

    /// Of these devices, those that are unusable for any reason but a kernel that failed on them.
    pub fn unreached<'d>(&self, devices: impl Iterator<Item = &'d Device>) -> Vec<Gap> {
        let was_reached = |device: &Device| {
            device.kernel.as_ref().is_some_and(|run| run.failed_stage != Some(Stage::Reach))
        };
        let unreached = devices.filter(|device| {
            !device.is_usable() && !was_reached(device) && device.get(AVAILABLE) != Some(false)
        });
        unreached.map(|device| Gap::Device(device.id)).collect()
    }

    /// A translation layer or an emulator makes up for no missing driver, so those are left out.
    pub fn native_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        let devices = self.report.devices_with_platform();
        devices.filter(|(platform, it)| DriverKind::of(platform, it).is_native()).map(|(_, it)| it)
    }

    pub fn gpu_devices(&self) -> impl Iterator<Item = &'a Device> + use<'a> {
        self.native_devices().filter(|device| device.kind == Some(Kind::Gpu))
    }

    /// A translation layer's device for a GPU of this maker that has no native one.
    pub fn translated(&self, gpu: &Gpu) -> Option<(&'a Platform, &'a Device)> {
        self.report.devices_with_platform().find(|(platform, device)| {
            DriverKind::of(platform, device) == DriverKind::Translation
                && device.maker == gpu.maker()
                && device.same_as.is_none()
        })
    }

    /// The system's GPU that a device stands for: by its address, or else by its maker.
    pub fn gpu_behind(&self, device: &Device) -> Option<&'a Gpu> {
        let gpus = self.host.gpus.iter().filter(|_| device.kind == Some(Kind::Gpu));
        gpus.filter(|gpu| gpu.maker() == device.maker)
            .min_by_key(|gpu| gpu.pci_address != device.pci_address)
    }

    pub fn has_gpu_device_of(&self, maker: Maker) -> bool {
        self.gpu_devices().any(|device| device.maker == Some(maker))
    }

    pub fn may_have_hardware_of(&self, maker: Maker) -> bool {
        let nodes = || self.host.device_nodes.iter();
        let mut drivers = known::DRIVERS.iter().filter(|driver| driver.maker == Some(maker));
        let has_node = drivers.any(|driver| nodes().any(|node| driver.uses_node(&node.path)))
            || (maker == Maker::Nvidia && self.host.nvidia.is_some());
        has_node
            || !self.host.lists_gpus()
            || self.host.gpus.iter().any(|gpu| gpu.maker() == Some(maker))
    }

    pub fn is_for_absent_hardware(&self, driver: &Driver) -> bool {
        let maker = KnownDriver::of_file(driver).and_then(|known| known.maker);
        !matches!(driver.source_type, SourceType::Option | SourceType::DisplayAdapter)
            && maker.is_some_and(|it| !self.may_have_hardware_of(it))
    }

    pub fn unserved_gpus(&self) -> impl Iterator<Item = (Gap, &'a Gpu)> {
        self.unserved.iter().map(|&index| (Gap::Gpu(index), &self.host.gpus[index]))
    }

    pub fn gaps_of_gpus(&self, is_meant: impl Fn(&Gpu) -> bool) -> Vec<Gap> {
        self.unserved_gpus().filter(|(_, gpu)| is_meant(gpu)).map(|(gap, _)| gap).collect()
    }

    pub fn could_serve(&self, driver: &Driver, gpu: &Gpu) -> bool {
        self.known(driver).is_some_and(|known| known.could_serve(gpu))
    }

    /// The registered driver of the GPU's own maker.
    pub fn makers_driver(&self, gpu: &Gpu) -> Option<(usize, &'a Driver)> {
        self.registered(KnownDriver::usual_for(gpu)?)
    }

    /// A sentence, if the driver that the GPU's maker offers is not on the machine at all. On Windows
    /// it is a part of the display driver, and has no name of its own.
    pub fn lack_of_makers_driver(&self, gpu: &Gpu) -> Option<String> {
        let usual = KnownDriver::usual_for(gpu).filter(|it| !self.is_installed(it))?;
        let sentence = format!("Its maker's usual driver, {}, is not installed.", usual.name);
        (!self.shell.is_windows()).then_some(sentence)
    }

    pub fn is_often_idle(&self, driver: &Driver) -> bool {
        self.known(driver).is_some_and(|known| known.is_often_idle)
    }

    /// The driver that should list the GPU: its maker's, or else Rusticl.
    pub fn driver_for(&self, gpu: &Gpu) -> Option<(usize, &'a Driver)> {
        self.makers_driver(gpu).or(self.registered(&RUSTICL).filter(|_| RUSTICL.could_serve(gpu)))
    }

    pub fn gaps_closed_by(&self, trial: &Trial) -> Vec<Gap> {
        let mut gaps = Vec::from_iter(trial.began_to_work.iter().copied().map(Gap::Device));
        for device in &trial.appeared {
            gaps.push(Gap::NoDevice);
            gaps.extend(device.driver.map(Gap::Driver));
            if device.kind == Some(Kind::Gpu) {
                gaps.extend(self.gaps_of_gpus(|gpu| gpu.maker() == device.maker));
            }
        }
        gaps
    }

    /// Whether a trial worked, and cured any of these.
    pub fn closes(&self, trial: &Trial, gaps: &[Gap]) -> bool {
        trial.has(Outcome::Worked)
            && self.gaps_closed_by(trial).iter().any(|gap| gaps.contains(gap))
    }

    /// The driver itself, the GPUs that it could serve, and those of its devices that the loader lacks.
    pub fn gaps_of_driver(&self, index: usize) -> Vec<Gap> {
        let Some(driver) = self.report.drivers.get(index) else { return Vec::new() };
        let direct =
            self.report.platforms_of(driver).filter(|platform| !self.report.reaches(platform));
        let devices =
            direct.flat_map(|platform| &platform.devices).map(|device| Gap::Device(device.id));
        let gpus = self.gaps_of_gpus(|gpu| self.could_serve(driver, gpu));
        devices.chain(gpus).chain([Gap::Driver(index)]).collect()
    }

    /// A problem that hides devices is a warning while another device works, and an error when none does.
    pub fn severity_of_a_loss(&self) -> Severity {
        if self.listed_devices().next().is_none() { Severity::Error } else { Severity::Warning }
    }

    /// As that, but a processor's built-in GPU is no loss beside a GPU that works, unless someone
    /// has installed a driver for it alone. Few drivers serve a Raspberry Pi's, so there any device
    /// will do until someone asks for the GPU.
    pub fn severity_of_losing(&self, gpu: &Gpu) -> Severity {
        let has_another = self.gpu_devices().next().is_some() && !self.loader_is_down();
        let has_idle_driver = self
            .makers_driver(gpu)
            .is_some_and(|(_, driver)| self.devices_of(driver).next().is_none());
        let is_spare_videocore = gpu.is_held_by(&["v3d"])
            && self.native_devices().next().is_some()
            && self.host.variable(crate::rusticl::VARIABLE).is_none();
        if (has_another && hardware::is_integrated(gpu) && !has_idle_driver) || is_spare_videocore {
            return Severity::Note;
        }
        self.severity_of_a_loss()
    }
}
