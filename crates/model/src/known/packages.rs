//! The names of the OpenCL packages in each distribution, from which a fix builds its install
//! command.
//!
//! Add a name only after checking it. The names here were checked as follows:
//!
//! - For Debian 12 and 13, the lab tests run each command with that system's apt. For NVIDIA's
//!   package they only simulate the installation. For later Debian, only the names were checked.
//! - Ubuntu's loader and PoCL were installed on 24.04. Mesa's name is from Launchpad, and Intel's
//!   from users' published output.
//! - The others are from copies of each distribution's packaging repository.

use super::{INTEL, KnownDriver, NVIDIA, POCL, ROCM, RUSTICL};
use crate::report::{Host, Sandbox, json_name};

/// Something to install, whatever a distribution calls it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Package {
    /// The library that programs link to, which finds the drivers.
    Loader,
    Pocl,
    Rusticl,
    Rocm,
    Intel,
    /// Intel's driver for Gen8 to Gen11. If the distribution's Intel driver is older than 24.35,
    /// this is the regular package.
    IntelLegacy,
    Nvidia,
    /// Release 580 of NVIDIA's driver, if the distribution's regular package is a later release.
    Nvidia580,
    /// Termux's package that gives access to the driver that came with an Android phone.
    PhoneDriver,
}

/// The packages of one release of a distribution, or of all its releases that have no row of their
/// own.
pub struct Distribution {
    /// The distribution's id in `/etc/os-release`, or the name of the operating system.
    id: &'static str,
    /// The release that the row is for. `None` matches any release.
    release: Option<&'static str>,
    /// The command that installs a package.
    pub installer: &'static str,
    /// The packages' names. They are in several lists so that rows can share a list.
    packages: &'static [&'static [(Package, &'static str)]],
    /// The repository that has NVIDIA's package, if the user must enable it first.
    pub nvidia_repository: Option<&'static str>,
    /// Pairs of packages that conflict, so that installing either one removes the other.
    exclusive: &'static [(Package, Package)],
    /// Whether the distribution's Intel driver, ROCm and Mesa are all too old for 2024's GPUs.
    pub is_old: bool,
    /// Whether the distribution's Intel driver may be too old for the first Arc cards.
    pub predates_arc: bool,
    /// How to get release 580 of NVIDIA's driver, if the regular package is a later release.
    pub nvidia_580: Option<&'static str>,
}

use Package::*;

/// The values of the fields that a row leaves out.
const DEFAULTS: Distribution = Distribution {
    id: "",
    release: None,
    installer: "apt install",
    packages: &[],
    nvidia_repository: None,
    exclusive: &[],
    is_old: false,
    predates_arc: false,
    nvidia_580: None,
};
const APT: &[(Package, &str)] = &[(Loader, "ocl-icd-libopencl1"), (Pocl, "pocl-opencl-icd")];
const APT_RUSTICL: &[(Package, &str)] = &[(Rusticl, "mesa-opencl-icd")];
/// For releases in which one package serves both current and legacy Intel GPUs.
const APT_INTEL_UNSPLIT: &[(Package, &str)] =
    &[(Intel, "intel-opencl-icd"), (IntelLegacy, "intel-opencl-icd")];
const APT_INTEL: &[(Package, &str)] =
    &[(Intel, "intel-opencl-icd"), (IntelLegacy, "intel-opencl-icd-legacy")];
const DEBIAN_NVIDIA: &[(Package, &str)] = &[(Nvidia, "nvidia-opencl-icd")];
const DEBIAN: Distribution = Distribution {
    id: "debian",
    nvidia_repository: Some("Debian's contrib, non-free and non-free-firmware components"),
    exclusive: &[(Rocm, Rusticl), (Rocm, Pocl)],
    ..DEFAULTS
};
const UBUNTU: Distribution = Distribution { id: "ubuntu", ..DEFAULTS };

/// The first matching row wins, so rows for one release come before their distribution's general
/// row.
#[rustfmt::skip]
const DISTRIBUTIONS: &[Distribution] = &[
    Distribution { release: Some("12"), packages: &[APT, APT_INTEL_UNSPLIT, DEBIAN_NVIDIA], is_old: true, ..DEBIAN },
    Distribution { release: Some("13"), packages: &[APT, APT_RUSTICL, DEBIAN_NVIDIA, &[(Rocm, "rocm-opencl-icd")]], ..DEBIAN },
    Distribution { packages: &[APT, APT_RUSTICL, APT_INTEL, DEBIAN_NVIDIA], ..DEBIAN },
    Distribution { release: Some("22.04"), packages: &[APT, APT_INTEL_UNSPLIT], is_old: true, predates_arc: true, ..UBUNTU },
    Distribution { release: Some("24.04"), packages: &[APT, APT_RUSTICL, APT_INTEL_UNSPLIT], is_old: true, ..UBUNTU },
    Distribution { release: Some("26.04"), packages: &[APT, APT_RUSTICL, APT_INTEL], ..UBUNTU },
    Distribution { packages: &[APT], ..UBUNTU },
    Distribution { id: "rhel", installer: "dnf install", packages: &[&[(Loader, "ocl-icd")]], ..DEFAULTS },
    Distribution {
        id: "fedora", installer: "dnf install", nvidia_repository: Some("RPM Fusion's nonfree repository"),
        nvidia_580: Some("the OpenCL part of NVIDIA's release 580"),
        packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl"), (Rusticl, "mesa-libOpenCL"), (Rocm, "rocm-opencl"),
            (Intel, "intel-opencl"), (Nvidia, "xorg-x11-drv-nvidia-cuda"), (Nvidia580, "xorg-x11-drv-nvidia-580xx-cuda")]],
        ..DEFAULTS
    },
    Distribution {
        id: "arch", installer: "pacman -S", nvidia_580: Some("opencl-nvidia-580xx from the AUR"),
        packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl"), (Rusticl, "opencl-mesa"), (Rocm, "rocm-opencl-runtime"),
            (Intel, "intel-compute-runtime"), (Nvidia, "opencl-nvidia")]],
        ..DEFAULTS
    },
    Distribution {
        id: "opensuse-tumbleweed", installer: "zypper install",
        packages: &[&[(Loader, "libOpenCL1"), (Pocl, "pocl"), (Rocm, "rocm-opencl"), (Intel, "intel-opencl")]],
        ..DEFAULTS
    },
    Distribution { id: "alpine", installer: "apk add", packages: &[&[(Loader, "opencl"), (Rusticl, "mesa-rusticl")]], ..DEFAULTS },
    Distribution { id: "freebsd", installer: "pkg install", packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl")]], ..DEFAULTS },
    Distribution {
        id: "android", installer: "pkg install",
        packages: &[&[(Loader, "ocl-icd"), (PhoneDriver, "opencl-vendor-driver")]],
        ..DEFAULTS
    },
];

impl Distribution {
    /// Finds the row for the host's distribution, or else for one that it is derived from.
    ///
    /// Returns `None` if there is no such row. It also returns `None` in a Flatpak or a Snap, where
    /// the host's packages are not visible.
    pub fn of(host: &Host) -> Option<&'static Self> {
        if matches!(host.sandbox, Some(Sandbox::Flatpak | Sandbox::Snap)) {
            return None;
        }
        let host_release = host.release.as_deref().unwrap_or_default();
        let is_release = |release: &str| {
            host_release == release || host_release.starts_with(&format!("{release}."))
        };
        let system = host.os.map(json_name);
        // Only the first id is the host's own distribution. A derived distribution numbers its
        // releases in its own way, so the later ids match only rows that are for any release.
        host.distribution.iter().chain(&system).enumerate().find_map(|(position, id)| {
            let fits = |row: &&Self| {
                row.id == id
                    && row.release.is_none_or(|release| position == 0 && is_release(release))
            };
            DISTRIBUTIONS.iter().find(fits)
        })
    }

    /// The distribution's name for the package, if it is known to have one.
    pub fn name_of(&self, wanted: Package) -> Option<&'static str> {
        self.packages
            .iter()
            .copied()
            .flatten()
            .find(|(package, _)| *package == wanted)
            .map(|(_, name)| *name)
    }

    /// The packages that installing `package` would remove.
    pub fn excluded_by(&self, package: Package) -> impl Iterator<Item = Package> {
        let both_ways = self.exclusive.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        both_ways.filter(move |(one, _)| *one == package).map(|(_, other)| other)
    }
}

impl Package {
    /// The known driver that the package installs.
    pub fn driver(self) -> Option<&'static KnownDriver> {
        match self {
            Pocl => Some(&POCL),
            Rusticl => Some(&RUSTICL),
            Rocm => Some(&ROCM),
            Intel => Some(&INTEL),
            Nvidia | Nvidia580 => Some(&NVIDIA),
            Loader | IntelLegacy | PhoneDriver => None,
        }
    }
}
