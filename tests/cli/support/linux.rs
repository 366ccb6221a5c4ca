//! Methods of [`Machine`] for Linux. Most of them fake the files in `/sys` and `/dev` from which
//! clprobe learns what GPUs a machine has, whether or not an OpenCL driver lists them.

use std::os::unix::fs::symlink;

use super::{Machine, finding, problems};

impl Machine {
    /// Adds a GPU to the PCI bus at an address such as `0000:03:00.0`. `vendor` and `model` are its
    /// PCI ids: NVIDIA is 0x10DE, AMD is 0x1002 and Intel is 0x8086. `driver` is the kernel driver
    /// that is bound to the GPU, if any. This creates no node in `/dev`.
    pub fn gpu(self, address: &str, vendor: u16, model: u16, driver: Option<&str>) -> Self {
        let folder = format!("sys/bus/pci/devices/{address}");
        // This is the PCI class of a VGA controller.
        self.write(&format!("{folder}/class"), "0x030000\n");
        self.write(&format!("{folder}/vendor"), format!("{vendor:#06x}\n"));
        self.write(&format!("{folder}/device"), format!("{model:#06x}\n"));
        if let Some(driver) = driver {
            symlink(format!("../drivers/{driver}"), self.path(&format!("{folder}/driver")))
                .unwrap();
        }
        self
    }

    /// Adds a GPU that is part of the processor's chip and on no PCI bus, with its device node.
    /// `driver` is its kernel driver.
    pub fn soc_gpu(self, driver: &str) -> Self {
        self.write("sys/class/drm/renderD128/device/uevent", "");
        symlink(
            format!("../drivers/{driver}"),
            self.path("sys/class/drm/renderD128/device/driver"),
        )
        .unwrap();
        self.files(&["dev/dri/renderD128"])
    }

    /// Creates empty files, which can stand for device nodes or for markers such as `.dockerenv`.
    pub fn files(self, paths: &[&str]) -> Self {
        for path in paths {
            self.write(path, "");
        }
        self
    }

    /// Adds the GPU that the script `H100` describes, with NVIDIA's kernel modules and device
    /// nodes. This installs no OpenCL driver.
    pub fn nvidia_gpu(self) -> Self {
        self.write("sys/module/nvidia/version", "580.178.04\n");
        self.gpu("0000:00:06.0", 0x10DE, 0x2330, Some("nvidia")).files(&[
            "dev/nvidia0",
            "dev/nvidiactl",
            "dev/nvidia-uvm",
            "sys/module/nvidia_uvm/refcnt",
        ])
    }

    /// Edits the test loader's file so that clprobe takes it for ocl-icd, the loader that Debian
    /// ships.
    ///
    /// clprobe identifies a loader by the strings in its file, so this appends the name of a
    /// variable that ocl-icd reads. It also spoils the name `OCL_ICD_FILENAMES`, so that the loader
    /// ignores that variable as ocl-icd does.
    pub fn under_ocl_icd(self) -> Self {
        let mut bytes = std::fs::read(self.loader()).unwrap();
        let offsets: Vec<_> = memchr::memmem::find_iter(&bytes, "OCL_ICD_FILENAMES").collect();
        for offset in offsets {
            bytes[offset] = b'X';
        }
        bytes.extend(b"OPENCL_VENDOR_PATH");
        std::fs::write(self.loader(), bytes).unwrap();
        self
    }

    /// Asserts that `doctor` reports the problem `id`, and that no problem at all is left after
    /// running that finding's command.
    #[track_caller]
    pub fn assert_fix_cures(&mut self, id: &str) {
        let report = self.doctor();
        assert!(problems(&report).contains(&id), "{:#}", report["findings"]);
        self.apply(finding(&report, id));
        assert_eq!(problems(&self.doctor()), [""; 0]);
    }
}

/// Counts the temporary files and folders in `folder`, which a test has given to clprobe as
/// `TMPDIR`.
///
/// The folder `clprobe-UID` does not count. clprobe keeps its layer there on purpose if other users
/// can write to the tests' cache folder, as they can in a checkout that was made with umask 002.
pub fn count_temporary_files(folder: &std::path::Path) -> usize {
    let kept = format!("clprobe-{}", nix::unistd::geteuid());
    folder.read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().file_name() != *kept).count()
}
