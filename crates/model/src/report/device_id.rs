//! The number by which clprobe refers to a device.
//!
//! OpenCL lists platforms, and each platform lists its devices. A device is identified by its
//! position in those two lists, so `1:0` is the first device of the second platform.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

/// A device's position in the loader's lists, written `P:D`. It can change when a driver is
/// installed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr,
)]
pub struct DeviceId {
    /// The platform's index, from 0.
    pub platform: usize,
    /// The device's index on that platform, from 0.
    pub device: usize,
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.platform, self.device)
    }
}

impl FromStr for DeviceId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once(':').and_then(|(platform, device)| {
            Some(Self { platform: platform.parse().ok()?, device: device.parse().ok()? })
        });
        parsed.ok_or_else(|| format!("`{text}` is not of the form P:D, such as 0:0"))
    }
}
