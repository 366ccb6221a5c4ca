//! The table of finding ids. An id says what went wrong, and scripts can rely on it.
//!
//! The rows are grouped by [`Topic`], which is their heading in the manual. Each row declares a
//! [`Code`] constant. It gives the id's stable name, its [`Link`] (the stage between the hardware
//! and a running kernel that is at fault), its meaning and the usual fix.

use super::{Code, Link, Topic};

macro_rules! ids {
    ($($topic:ident { $($id:ident = $name:literal, $link:ident, $help:literal, $fix:literal;)* })*) => {
        $($(pub const $id: &Code = &Code {
            name: $name,
            link: Link::$link,
            topic: Some(Topic::$topic),
            reported_as: None,
            help: $help,
            fix: $fix,
        };)*)*
        pub const ALL: &[&Code] = &[$($($id,)*)*];
    };
}

/// Finds an id by its name in the JSON. Returns `None` for an unknown name, which a later release
/// may have saved.
pub fn named(name: &str) -> Option<&'static Code> {
    ALL.iter().copied().find(|id| id.name == name)
}

ids! {
    NothingInstalled {
        LOADER_MISSING = "loader-missing", Library,
            "There is no OpenCL library, or it cannot be loaded.",
            "Install the loader. On Windows it comes with the GPU's driver.";
        LOADER_OUTDATED = "loader-outdated", Aside,
            "The loader lacks functions of a platform's OpenCL version, or on Windows it is too \
             old to look for OpenCLOn12.",
            "Update the loader.";
        NO_DRIVERS = "no-drivers", Platform,
            "There is a loader, and no driver is registered with it.",
            "Install your GPU's OpenCL driver, or PoCL or Intel's CPU runtime.";
        NO_DEVICES = "no-devices", Device,
            "There are drivers and no device, and nothing else explains it.",
            "Install a driver for the hardware that you have.";
    }
    DriverNotLoaded {
        ICD_FILE_MALFORMED = "icd-file-malformed", Registration,
            "An `.icd` file is empty, unreadable or not a regular file, or it has a Windows line \
             ending, a byte-order mark, stray space, or a second line that this loader rejects.",
            "Write it again as one plain line.";
        DRIVER_DISABLED = "driver-disabled", Registration,
            "On Windows, a `Vendors` value is not `REG_DWORD` 0, or it is there only for programs \
             of the other bitness.",
            "Enable the driver, or install it again with both its 32-bit and 64-bit parts.";
        LIBRARY_MISSING = "driver-library-missing", Loading,
            "An `.icd` file or a registry value names a file that is gone.",
            "Reinstall the driver with its OpenCL part, or correct the name in the registration.";
        WRONG_ARCHITECTURE = "driver-wrong-architecture", Loading,
            "The driver is built for another processor or bitness.",
            "Install the build of this driver that matches your programs.";
        NOT_AN_ICD = "driver-not-an-icd", Loading,
            "The registered file is not a library, has no entry point for loaders, or is itself a \
             loader.",
            "Register the vendor's own driver in its place, or remove the registration.";
        DEPENDENCY_MISSING = "driver-dependency-missing", Loading,
            "The driver needs a library, a symbol or a version of one that it does not get.",
            "Install or update that library, or reinstall the driver for this system's release.";
        DUPLICATE = "driver-duplicate", Aside,
            "One library is registered twice, and ocl-icd then lists each of its devices twice. On \
             Windows, an old copy of a GPU's driver under `Vendors` does the same.",
            "Remove one of the registrations.";
        NOT_REGISTERED = "driver-not-registered", Registration,
            "A driver is installed, and nothing that the loader reads names it.",
            "Register it where this loader looks.";
    }
    DriverMisbehaves {
        CRASHED = "driver-crashed", Loading,
            "The driver ended its process in the call that is named, also when it was alone. The \
             message says so if a layer is at fault, or if it did not happen again.",
            "Switch the driver off, or try another release of it.";
        TIMED_OUT = "driver-timed-out", Loading,
            "The call that is named did not return in time.",
            "If the driver is only slow, raise `--timeout`. Otherwise restart the machine.";
        CONFLICT = "driver-conflict", Loading,
            "A driver works alone. Beside another it crashes, vanishes, loses devices or cannot \
             run a kernel.",
            "Switch off one of the pair. `clprobe doctor` finds which two they are.";
        BUILD_FAILED = "kernel-build-failed", Build,
            "The device cannot compile, as when the driver's compiler or one of its files is \
             missing.",
            "Install what the build log asks for. `clprobe test` shows the whole log.";
        RUN_FAILED = "kernel-run-failed", Run,
            "The device gives no context, crashes, hangs or computes wrongly.",
            "Use another driver for the same GPU if there is one, or another release of this one.";
        DEVICE_UNUSABLE = "device-unusable", Device,
            "A device is listed, but it says that it is not available, or a new process does not \
             get it.",
            "Check that no other program holds the device.";
        CHECK_FAILED = "feature-check-failed", Aside,
            "Under `report --full`, a device failed the check of a feature that it claims.",
            "Keep work that needs that feature off the device, and tell the driver's makers. \
             `clprobe test --full` repeats the check.";
        DRIVER_WITHOUT_DEVICE = "driver-without-device", Device,
            "A driver loads and gives no device. That is normal if its hardware is absent.",
            "Switch the driver off if you do not have its hardware.";
    }
    Environment {
        VARIABLE_IGNORED = "variable-ignored", Registration,
            "This loader does not read the variable, or reads it in another way than other \
             loaders do.",
            "Register drivers with `.icd` files, or use a loader that reads the variable.";
        HIDES_DEVICES = "environment-hides-devices", Platform,
            "A variable, a resource limit or an unusable folder hides a device.",
            "Unset the variable, raise the limit, or give the driver a folder that it can use.";
        POCL_CACHE_UNWRITABLE = "pocl-cache-unwritable", Platform,
            "PoCL cannot create its cache folder, and then lists no device.",
            "Point `POCL_CACHE_DIR` at a folder that you can write to.";
        RUSTICL_NOT_ENABLED = "rusticl-not-enabled", Platform,
            "Mesa's Rusticl lists only the GPUs whose driver `RUSTICL_ENABLE` names. A value such \
             as `1` names none.",
            "Set it to Mesa's name for the GPU's driver, such as `radeonsi` or `iris`.";
        SANDBOXED = "sandboxed", Aside,
            "This is WSL, a Flatpak, a Snap or a container, and there is no GPU device.",
            "Pass the GPU in, and install its driver inside.";
    }
    GpuOutOfReach {
        NODE_DENIED = "device-node-denied", Node,
            "`/dev/kfd`, `/dev/dri/renderD*`, `/dev/nvidia*` or `/dev/mali0` is closed to you, or \
             fails when it is opened. It is only a note if no driver could have used it.",
            "Join the node's group. In a container, use `--group-add`.";
        NVIDIA_VERSION_MISMATCH = "nvidia-version-mismatch", KernelDriver,
            "The version of NVIDIA's kernel module is not that of its OpenCL library.",
            "Restart the machine, so that the updated module is loaded. If that does not help, \
             reinstall NVIDIA's driver.";
        NVIDIA_UVM_MISSING = "nvidia-uvm-missing", Node,
            "The kernel module `nvidia_uvm` is not loaded, or its node is absent.",
            "Run `nvidia-modprobe -u -c 0` as root, on the host. Then start any container again.";
        GPU_WITHOUT_DEVICE = "gpu-without-device", Device,
            "The system has a GPU, and OpenCL has no device for it. A processor's built-in GPU beside \
             one that works is only a note.",
            "Install a kernel driver and an OpenCL driver that serve it.";
    }
    Application {
        SEES_LESS = "application-sees-less", Aside,
            "The program would get fewer usable devices than the system's loader gives.",
            "Give it the system's loader, libraries and variables.";
        CALL_FAILED = "application-call-failed", Aside,
            "One of the program's OpenCL calls failed. The program then failed too, or gave up on \
             that device.",
            "Look in the program's own settings and output, or show this report to its makers.";
        CRASHED_IN_CALL = "application-crashed-in-call", Aside,
            "The program crashed while it was inside an OpenCL call.",
            "Try another device or another release of the driver. If that crashes too, suspect a \
             kernel that goes outside its buffers, or a wrong argument to the call.";
        HUNG_IN_CALL = "application-hung-in-call", Aside,
            "When the program was stopped, it had been inside one OpenCL call for 5 seconds or more.",
            "If the work is merely long, wait for it. Otherwise try another device, and suspect a \
             kernel that never ends.";
        USES_NO_GPU = "application-uses-no-gpu", Aside,
            "The program used only a CPU or an emulator, although a GPU works.",
            "Start the program with `clprobe run`, or choose the GPU in its own settings.";
        APPLICATION_FAILED = "application-failed", Aside,
            "The program failed, though it can use every device, and none of its calls shows why.",
            "Look in the program's own output. If it takes the wrong platform, start it with \
             `clprobe run`.";
        LOADS_NO_OPENCL = "application-loads-no-opencl", Aside,
            "The program was not seen to load an OpenCL library, or to have that load a driver.",
            "Check that it was built with OpenCL, and make it do something that needs OpenCL.";
        NOT_OBSERVED = "application-not-observed", Aside,
            "clprobe could not see what the program loads. As a note, only part of it was \
             seen.",
            "While it is using OpenCL, run `clprobe doctor --pid PID`. Or have its launcher start \
             `clprobe doctor` in its place.";
        OTHER_LOADER_SEES_LESS = "other-loader-sees-less", Aside,
            "The active conda or Python environment has a loader that gives fewer devices.",
            "Point that loader at the system's drivers.";
        LOADER_LINK_MISSING = "loader-link-missing", Aside,
            "Only `libOpenCL.so.1` exists, so a program that opens `libOpenCL.so` finds nothing.",
            "To provide `libOpenCL.so`, install the loader's development package.";
    }
    NothingWrong {
        SEES_MORE = "application-sees-more", Aside,
            "The program has a driver of its own, or another order of platforms, so its numbers \
             are not clprobe's.",
            "In that program, choose a device by those numbers, or by its name.";
        CHOSEN_BY_RUN = "device-chosen-by-run", Aside,
            "`clprobe run` has chosen one device, and its variables hide the others.",
            "To check the whole machine, start `clprobe doctor` without `clprobe run`.";
        LACKS_FEATURES = "device-lacks-features", Aside,
            "A GPU works, but under its driver it lacks images or OpenCL 1.2, which many programs \
             need. It is a warning when a program is observed.",
            "Use a newer driver for the same GPU.";
        SAME_GPU_TWICE = "same-gpu-twice", Aside,
            "Two devices are one GPU, as with a maker's driver beside OpenCLOn12 or Rusticl.",
            "Use the one that has no `same_as`.";
        FOREIGN_CPU_RUNTIME = "foreign-cpu-runtime", Aside,
            "Intel's runtime on an AMD processor names Intel as the vendor, and works.",
            "Go by the device's `maker`.";
        NO_CPU_DEVICE = "no-cpu-device", Aside,
            "Asking for `CL_DEVICE_TYPE_CPU` will fail here.",
            "Install a CPU driver if a program needs one.";
        FIRST_PLATFORM_LACKS_DEVICE = "first-platform-lacks-device", Aside,
            "A program that takes the first platform misses the GPU or the CPU.",
            "Start the program with `clprobe run`.";
        SEVERAL_PLATFORMS = "several-platforms", Aside,
            "Devices of different platforms cannot share a context.",
            "To use several at once, create one context for each platform.";
    }
}
