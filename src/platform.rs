//! The public view of one platform in an [`Inventory`].
//!
//! A [`Platform`] borrows from the inventory's report. Its methods only read recorded answers, and
//! never call a driver.

use std::fmt;

use clprobe_model::catalog::OfPlatform;
use clprobe_model::report;

use crate::{Answer, Device, Inventory, Query, Shape, Value, Version, answer};

/// A driver as an OpenCL program sees it: a name, a version and a list of devices.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    pub(crate) inventory: &'a Inventory,
    pub(crate) platform: &'a report::Platform,
}

impl<'a> Platform<'a> {
    /// The platform's index in the loader's list, counting from 0.
    pub fn index(self) -> usize {
        self.platform.index
    }

    /// The platform's name, trimmed.
    pub fn name(self) -> &'a str {
        self.platform.name()
    }

    /// The OpenCL version that the platform supports.
    pub fn opencl_version(self) -> Option<Version> {
        self.platform.answers.opencl_version()
    }

    /// The value of one of the `PLATFORM_` constants in [`params`](crate::params). This works like
    /// [`Device::get`].
    pub fn get<S: Shape>(self, param: Query<OfPlatform, S>) -> Option<S::Value<'a>> {
        self.platform.get(param)
    }

    /// Like [`Self::get`], but also returns the reason when there is no value.
    pub fn query<S: Shape>(self, param: Query<OfPlatform, S>) -> Answer<'a, S::Value<'a>> {
        Answer::of(self.platform.answers.typed(param))
    }

    /// Every query that was made, as for [`Device::answers`].
    pub fn answers(self) -> impl Iterator<Item = (&'static str, Answer<'a, &'a Value>)> {
        answer::all(&self.platform.answers)
    }

    /// The platform's devices, in the driver's order.
    pub fn devices(self) -> impl Iterator<Item = Device<'a>> {
        self.platform.devices.iter().map(move |device| Device { platform: self, device })
    }
}

impl fmt::Debug for Platform<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.platform.fmt(f)
    }
}
