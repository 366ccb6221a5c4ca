//! OpenCL's three-part version numbers.
//!
//! A driver gives a version either packed into 32 bits, or inside a *banner*, which is a string
//! such as `OpenCL 3.0 CUDA`. This file parses both forms.

use std::fmt;

/// An OpenCL version, such as 3.0.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The 3 of 3.1.0.
    pub major: u32,
    /// The 1 of 3.1.0.
    pub minor: u32,
    /// The 0 of 3.1.0.
    pub patch: u32,
}

impl Version {
    /// OpenCL 1.0, which every platform and device supports.
    #[doc(hidden)]
    pub const FIRST: Self = Self::new(1, 0, 0);

    /// The version `major.minor.patch`.
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }

    /// Unpacks a `cl_version`, which has 10 bits each for the major and minor numbers, and 12 for
    /// the patch number.
    #[doc(hidden)]
    pub fn unpack(packed: u32) -> Self {
        Self::new(packed >> 22, (packed >> 12) & 0x3FF, packed & 0xFFF)
    }

    /// The inverse of [`Self::unpack`].
    #[doc(hidden)]
    pub fn pack(self) -> u32 {
        self.major << 22 | self.minor << 12 | self.patch
    }

    /// Parses `3.0` or `3.0.1`.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Option<Self> {
        let (major, rest) = text.split_once('.')?;
        let (minor, patch) = rest.split_once('.').unwrap_or((rest, "0"));
        Some(Self::new(major.parse().ok()?, minor.parse().ok()?, patch.parse().ok()?))
    }

    /// Parses the version in a string such as `OpenCL 3.0 CUDA`.
    #[doc(hidden)]
    pub fn in_banner(banner: &str) -> Option<Self> {
        let rest = banner.trim_start().strip_prefix("OpenCL")?.trim_start();
        let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        Self::parse(number.trim_end_matches('.'))
    }

    /// Like [`Self::in_banner`], but also accepts the version of the kernel language, such as
    /// `OpenCL C 1.2 PoCL`.
    #[doc(hidden)]
    pub fn in_language_banner(banner: &str) -> Option<Self> {
        Self::in_banner(&banner.replacen("OpenCL C ", "OpenCL ", 1))
    }

    /// Formats the version without its patch number, as OpenCL's own versions are written.
    #[doc(hidden)]
    pub fn short(self) -> String {
        format!("{}.{}", self.major, self.minor)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn banners_give_their_version() {
        for (banner, expected) in [
            ("OpenCL 3.0 CUDA 13.0.97", Some("3.0")),
            ("OpenCL 1.2(Build 57)", Some("1.2")),
            ("OpenCL 2.1", Some("2.1")),
            ("OpenCL", None),
            ("1.2", None),
        ] {
            let found = Version::in_banner(banner).map(Version::short);
            assert_eq!(found.as_deref(), expected, "{banner}");
        }
    }
}
