//! One platform or device of an inventory.

use clprobe_model::catalog::{OfDevice, OfPlatform, Query};
use clprobe_model::report;
use clprobe_model::report::{DeviceId, Kind, Shape};

/// One driver as a program sees it.
#[derive(Clone, Copy, Debug)]
pub struct Platform<'a>(pub(crate) &'a report::Platform);

/// A GPU, a CPU or an accelerator, as one platform offers it.
#[derive(Clone, Copy, Debug)]
pub struct Device<'a> {
    pub(crate) platform: &'a report::Platform,
    pub(crate) device: &'a report::Device,
}

impl<'a> Platform<'a> {
    /// Its place in the loader's list, from 0.
    pub fn index(self) -> usize {
        self.0.index
    }

    /// Its name, trimmed.
    pub fn name(self) -> &'a str {
        self.0.name()
    }

    /// One of the `PLATFORM_` constants of [`params`](crate::params), as for [`Device::get`].
    pub fn get<S: Shape>(self, param: Query<OfPlatform, S>) -> Option<S::Value<'a>> {
        self.0.get(param)
    }

    /// Its devices, in the driver's order.
    pub fn devices(self) -> impl Iterator<Item = Device<'a>> {
        self.0.devices.iter().map(move |device| Device { platform: self.0, device })
    }
}

impl<'a> Device<'a> {
    /// Its place in the lists that the loader gives to any program.
    pub fn id(self) -> DeviceId {
        self.device.id
    }

    /// Its name, trimmed. For AMD it is the board's name in place of the chip's.
    pub fn name(self) -> &'a str {
        self.device.name()
    }

    /// `None` if the driver would not say.
    pub fn kind(self) -> Option<Kind> {
        self.device.kind
    }

    /// The platform that offers it.
    pub fn platform(self) -> Platform<'a> {
        Platform(self.platform)
    }

    /// The value of one of the [`params`](crate::params), in its own type. `None` if the parameter
    /// does not apply to this device, or if its query failed.
    ///
    /// ```
    /// use clprobe::params::{EXTENSIONS, GLOBAL_MEM_SIZE};
    ///
    /// fn will_do(device: clprobe::Device) -> bool {
    ///     device.is_usable()
    ///         && device.get(GLOBAL_MEM_SIZE) >= Some(8 << 30)
    ///         && device.get(EXTENSIONS).is_some_and(|list| list.has("cl_khr_fp64"))
    /// }
    /// ```
    pub fn get<S: Shape>(self, param: Query<OfDevice, S>) -> Option<S::Value<'a>> {
        self.device.get(param)
    }

    /// False if a program cannot use it: it is not available, or the loader does not list it. One
    /// driver that crashes the loader makes every device unusable.
    pub fn is_usable(self) -> bool {
        self.device.is_usable()
    }

    /// If another platform lists the same hardware and is the one to prefer, its device.
    pub fn same_as(self) -> Option<DeviceId> {
        self.device.same_as
    }

    /// Whether it is the machine's [best](crate::Inventory::best) device.
    pub fn is_best(self) -> bool {
        self.device.best == Some(true)
    }
}
