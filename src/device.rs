//! The public view of one device in an [`Inventory`](crate::Inventory).
//!
//! A [`Device`] borrows from the inventory's report. The methods in this file only read recorded
//! answers, and never call a driver. The methods that do are in `using.rs` and `opencl3.rs`.

use std::fmt;

use clprobe_model::catalog::OfDevice;
use clprobe_model::report::{self, Entry};

use crate::{
    Ability, Answer, Condition, DeviceId, Kind, Platform, Query, Shape, Value, Version, answer,
};

/// A GPU, a CPU or an accelerator, as one platform offers it.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    pub(crate) platform: Platform<'a>,
    pub(crate) device: &'a report::Device,
}

impl<'a> Device<'a> {
    /// The index of the device's platform and the index of the device within that platform, as in
    /// the lists that the loader gives to any program.
    pub fn id(self) -> DeviceId {
        self.device.id
    }

    /// The device's name, trimmed. For AMD it is the board's name in place of the chip's.
    pub fn name(self) -> &'a str {
        self.device.name()
    }

    /// Whether the device is a GPU, a CPU or another kind. `None` if the driver would not say.
    pub fn kind(self) -> Option<Kind> {
        self.device.kind
    }

    /// The platform that lists this device.
    pub fn platform(self) -> Platform<'a> {
        self.platform
    }

    /// The OpenCL version that the device supports.
    pub fn opencl_version(self) -> Option<Version> {
        self.device.answers.opencl_version()
    }

    /// The value of one of the [`params`](crate::params), in its own type. `None` if the parameter
    /// does not apply to this device, or if its query failed.
    ///
    /// ```
    /// use clprobe::params::*;
    /// use clprobe::types::{FpConfig, LocalMemType};
    ///
    /// # fn main() -> Result<(), clprobe::Error> {
    /// # let inventory = clprobe::Inventory::from_json(include_str!("example.json"))?;
    /// # let device = inventory.best().unwrap();
    /// assert!(device.get(GLOBAL_MEM_SIZE) >= Some(8 << 30));
    /// assert!(device.get(EXTENSIONS).is_some_and(|list| list.has("cl_khr_fp64")));
    /// assert!(device.get(SINGLE_FP_CONFIG).is_some_and(|flags| flags.contains(FpConfig::DENORM)));
    /// assert_eq!(device.get(LOCAL_MEM_TYPE), Some(LocalMemType::Local));
    /// assert_eq!(device.get(PCI_BUS_INFO_KHR).map(|info| info.pci_bus), Some(1));
    /// assert!(device.opencl_version() >= Some(clprobe::Version::new(1, 2, 0)));
    /// # Ok(())
    /// # }
    /// ```
    pub fn get<S: Shape>(self, param: Query<OfDevice, S>) -> Option<S::Value<'a>> {
        self.device.get(param)
    }

    /// Like [`Self::get`], but also returns the reason when there is no value.
    ///
    /// ```
    /// use clprobe::Answer;
    /// use clprobe::params::{MAX_CLOCK_FREQUENCY, WARP_SIZE_NV};
    ///
    /// # fn main() -> Result<(), clprobe::Error> {
    /// # let inventory = clprobe::Inventory::from_json(include_str!("example.json"))?;
    /// # let device = inventory.best().unwrap();
    /// assert_eq!(device.query(WARP_SIZE_NV), Answer::NotApplicable);
    /// let clock = device.query(MAX_CLOCK_FREQUENCY);
    /// assert!(matches!(clock, Answer::Failed(why) if why.code() == Some(-30)));
    /// # Ok(())
    /// # }
    /// ```
    pub fn query<S: Shape>(self, param: Query<OfDevice, S>) -> Answer<'a, S::Value<'a>> {
        Answer::of(self.device.lookup(param))
    }

    /// Returns the value or the failure of every query that was made, with the parameter's key in
    /// the JSON report.
    ///
    /// ```
    /// # fn main() -> Result<(), clprobe::Error> {
    /// # let inventory = clprobe::Inventory::from_json(include_str!("example.json"))?;
    /// # let device = inventory.best().unwrap();
    /// use clprobe::Answer;
    ///
    /// let failed = device.answers().find(|(_, answer)| matches!(answer, Answer::Failed(_)));
    /// assert_eq!(failed.map(|(key, _)| key), Some("max_clock_frequency"));
    /// # Ok(())
    /// # }
    /// ```
    pub fn answers(self) -> impl Iterator<Item = (&'static str, Answer<'a, &'a Value>)> {
        answer::all(&self.device.answers)
    }

    /// Whether the device has an optional part of OpenCL. `None` if the driver would not say.
    ///
    /// ```
    /// use clprobe::Ability;
    ///
    /// # fn main() -> Result<(), clprobe::Error> {
    /// # let inventory = clprobe::Inventory::from_json(include_str!("example.json"))?;
    /// # let device = inventory.best().unwrap();
    /// assert_eq!(device.has(Ability::Fp64), Some(true));
    /// assert_eq!(device.has(Ability::SubGroups), Some(false));
    /// # Ok(())
    /// # }
    /// ```
    pub fn has(self, ability: Ability) -> Option<bool> {
        self.device.has_ability(ability)
    }

    /// Whether the device meets a condition. Unlike `clprobe require`, this does not also check
    /// that the device is [usable](Self::is_usable). Add the condition `usable` to check that.
    ///
    /// ```
    /// # fn main() -> Result<(), clprobe::Error> {
    /// # let inventory = clprobe::Inventory::from_json(include_str!("example.json"))?;
    /// let wanted = ["usable".parse()?, "gpu".parse()?, "memory>=8GB".parse()?];
    /// let found = inventory
    ///     .devices()
    ///     .find(|device| wanted.iter().all(|condition| device.meets(condition)));
    /// assert_eq!(found.map(|device| device.name()), Some("A GPU"));
    /// # Ok(())
    /// # }
    /// ```
    pub fn meets(self, condition: &Condition) -> bool {
        condition.0.holds(self.entry())
    }

    /// Whether a program can use the device. This is false if the driver says that the device is
    /// not available, or if the loader does not list the device. One driver that crashes the loader
    /// makes every device unusable.
    pub fn is_usable(self) -> bool {
        self.device.is_usable()
    }

    /// The id of the device to prefer, if another platform lists the same hardware and is the
    /// better way to reach it. Otherwise `None`.
    pub fn same_as(self) -> Option<DeviceId> {
        self.device.same_as
    }

    /// Whether this is the machine's [best](crate::Inventory::best) device.
    pub fn is_best(self) -> bool {
        self.device.best == Some(true)
    }

    /// The device with its platform and its report, in the form that the internal crates take.
    pub(crate) fn entry(self) -> Entry<'a> {
        let Platform { inventory, platform } = self.platform;
        Entry { report: &inventory.report, platform, device: self.device }
    }
}

impl fmt::Debug for Device<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.device.fmt(f)
    }
}
