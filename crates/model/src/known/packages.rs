//! The distributions' packages. A name stands here only if it was checked:
//!
//! - For Debian 12 and 13, the lab runs each command with that system's apt. For NVIDIA's package
//!   it only plans the installation. Later Debian was checked by name.
//! - Ubuntu's loader and PoCL were installed on 24.04. Mesa's name is from Launchpad, and Intel's
//!   from users' published output.
//! - The others are from copies of each distribution's packaging repository.

use super::{INTEL, KnownDriver, NVIDIA, POCL, ROCM, RUSTICL};
use crate::report::{Host, Sandbox, json_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Package {
    Loader,
    Pocl,
    Rusticl,
    Rocm,
    Intel,
    /// For Gen8 to Gen11. Where Intel's runtime is older than 24.35, it is the regular package.
    IntelLegacy,
    Nvidia,
    /// For release 580, where the distribution's regular package is of a later one.
    Nvidia580,
    /// Termux's way to the driver that came with the phone.
    PhoneDriver,
}

/// One release of a distribution, or all of those that have no row of their own.
pub struct Distribution {
    id: &'static str,
    release: Option<&'static str>,
    pub installer: &'static str,
    packages: &'static [&'static [(Package, &'static str)]],
    /// Where NVIDIA's package is. It must be enabled first.
    pub nvidia_repository: Option<&'static str>,
    /// Installing either of two such packages removes the other.
    exclusive: &'static [(Package, Package)],
    /// Its Intel runtime, its ROCm and its Mesa are all from before 2024's GPUs.
    pub is_old: bool,
    /// Its Intel runtime may be from before the first Arc cards.
    pub predates_arc: bool,
    /// Its regular NVIDIA package is later than release 580, which is then to be had in this way.
    pub nvidia_580: Option<&'static str>,
}

use Package::*;

const ANY: Distribution = Distribution {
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
const APT_INTEL_UNSPLIT: &[(Package, &str)] =
    &[(Intel, "intel-opencl-icd"), (IntelLegacy, "intel-opencl-icd")];
const APT_INTEL: &[(Package, &str)] =
    &[(Intel, "intel-opencl-icd"), (IntelLegacy, "intel-opencl-icd-legacy")];
const DEBIAN_NVIDIA: &[(Package, &str)] = &[(Nvidia, "nvidia-opencl-icd")];
const DEBIAN: Distribution = Distribution {
    id: "debian",
    nvidia_repository: Some("Debian's contrib, non-free and non-free-firmware components"),
    exclusive: &[(Rocm, Rusticl), (Rocm, Pocl)],
    ..ANY
};
const UBUNTU: Distribution = Distribution { id: "ubuntu", ..ANY };

/// The first row that fits counts.
#[rustfmt::skip]
const DISTRIBUTIONS: &[Distribution] = &[
    Distribution { release: Some("12"), packages: &[APT, APT_INTEL_UNSPLIT, DEBIAN_NVIDIA], is_old: true, ..DEBIAN },
    Distribution { release: Some("13"), packages: &[APT, APT_RUSTICL, DEBIAN_NVIDIA, &[(Rocm, "rocm-opencl-icd")]], ..DEBIAN },
    Distribution { packages: &[APT, APT_RUSTICL, APT_INTEL, DEBIAN_NVIDIA], ..DEBIAN },
    Distribution { release: Some("22.04"), packages: &[APT, APT_INTEL_UNSPLIT], is_old: true, predates_arc: true, ..UBUNTU },
    Distribution { release: Some("24.04"), packages: &[APT, APT_RUSTICL, APT_INTEL_UNSPLIT], is_old: true, ..UBUNTU },
    Distribution { release: Some("26.04"), packages: &[APT, APT_RUSTICL, APT_INTEL], ..UBUNTU },
    Distribution { packages: &[APT], ..UBUNTU },
    Distribution { id: "rhel", installer: "dnf install", packages: &[&[(Loader, "ocl-icd")]], ..ANY },
    Distribution {
        id: "fedora", installer: "dnf install", nvidia_repository: Some("RPM Fusion's nonfree repository"),
        nvidia_580: Some("the OpenCL part of NVIDIA's release 580"),
        packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl"), (Rusticl, "mesa-libOpenCL"), (Rocm, "rocm-opencl"),
            (Intel, "intel-opencl"), (Nvidia, "xorg-x11-drv-nvidia-cuda"), (Nvidia580, "xorg-x11-drv-nvidia-580xx-cuda")]],
        ..ANY
    },
    Distribution {
        id: "arch", installer: "pacman -S", nvidia_580: Some("opencl-nvidia-580xx from the AUR"),
        packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl"), (Rusticl, "opencl-mesa"), (Rocm, "rocm-opencl-runtime"),
            (Intel, "intel-compute-runtime"), (Nvidia, "opencl-nvidia")]],
        ..ANY
    },
    Distribution {
        id: "opensuse-tumbleweed", installer: "zypper install",
        packages: &[&[(Loader, "libOpenCL1"), (Pocl, "pocl"), (Rocm, "rocm-opencl"), (Intel, "intel-opencl")]],
        ..ANY
    },
    Distribution { id: "alpine", installer: "apk add", packages: &[&[(Loader, "opencl"), (Rusticl, "mesa-rusticl")]], ..ANY },
    Distribution { id: "freebsd", installer: "pkg install", packages: &[&[(Loader, "ocl-icd"), (Pocl, "pocl")]], ..ANY },
    Distribution {
        id: "android", installer: "pkg install",
        packages: &[&[(Loader, "ocl-icd"), (PhoneDriver, "opencl-vendor-driver")]],
        ..ANY
    },
];

impl Distribution {
    /// `None` also in a Flatpak or a Snap, where the host's packages are not seen.
    pub fn of(host: &Host) -> Option<&'static Self> {
        if matches!(host.sandbox, Some(Sandbox::Flatpak | Sandbox::Snap)) {
            return None;
        }
        let ours = host.release.as_deref().unwrap_or_default();
        let is_release =
            |release: &str| ours == release || ours.starts_with(&format!("{release}."));
        let system = host.os.map(json_name);
        // A derived distribution numbers its releases in its own way.
        host.distribution.iter().chain(&system).enumerate().find_map(|(descent, id)| {
            let fits = |row: &&Self| {
                row.id == id
                    && row.release.is_none_or(|release| descent == 0 && is_release(release))
            };
            DISTRIBUTIONS.iter().find(fits)
        })
    }

    pub fn name_of(&self, wanted: Package) -> Option<&'static str> {
        self.packages
            .iter()
            .copied()
            .flatten()
            .find(|(package, _)| *package == wanted)
            .map(|(_, name)| *name)
    }

    /// The packages that installing this one would remove.
    pub fn excluded_by(&self, package: Package) -> impl Iterator<Item = Package> {
        let both_ways = self.exclusive.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        both_ways.filter(move |(one, _)| *one == package).map(|(_, other)| other)
    }
}

impl Package {
    /// The driver that it holds.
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
