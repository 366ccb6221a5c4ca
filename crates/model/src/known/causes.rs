//! The table of causes. A finding's id says what went wrong, and its cause says why.
//!
//! Each row declares a [`Code`] constant. It gives the cause's stable name, its [`Link`] (the stage
//! between the hardware and a running kernel that is at fault), its meaning and the usual fix. Some
//! rows have `as` and an id after the name. That is the id to report when the cause does nothing
//! but hide a device, and it is stored in [`Code::reported_as`].
//!
//! The link ranks a finding. Among causes that are shown equally well, the earliest link wins.

use super::{Code, Link, ids};

macro_rules! causes {
    ($($cause:ident = $name:literal $(as $id:ident)?, $link:ident, $help:literal, $fix:literal;)*) => {
        $(pub const $cause: &Code = &Code {
            name: $name,
            link: Link::$link,
            topic: None,
            // The array starts with `Some(id)` if the row has an `as`, and with `None` otherwise.
            reported_as: [$(Some(ids::$id),)? None][0],
            help: $help,
            fix: $fix,
        };)*
        pub const ALL: &[&Code] = &[$($cause,)*];
    };
}

causes! {
    UNKNOWN = "unknown", Run,
        "No cause was found.",
        "Run `clprobe doctor` on that machine to find the cause. If that finds none, show its \
         output to the driver's makers.";
    INTERMITTENT = "intermittent", Bus,
        "The fault comes and goes with nothing changed, so no setting is to blame.",
        "Look for other programs that hold the device or fill its memory.";

    // The hardware and the kernel.
    HARDWARE_ABSENT = "hardware-absent", Device,
        "The driver is for hardware that this machine does not have.",
        "Install a driver for the hardware that you have.";
    VIRTUAL_MAC = "virtual-mac", Bus,
        "This is a virtual machine on Apple silicon, where Apple's framework has no device.",
        "Use a real Mac, or an Intel runner in CI. No driver can be added to Apple's framework.";
    GPU_STOPPED = "gpu-stopped", Bus,
        "The system has stopped the GPU, or cannot start it.",
        "Restart, and then install its driver again. If that does not help, suspect its power or \
         the hardware.";
    GPU_RESERVED = "gpu-reserved", Bus,
        "The GPU is set aside for a virtual machine.",
        "Use it from that machine, or take it from the vfio-pci driver.";
    BAR_TOO_SMALL = "bar-too-small", Bus,
        "The firmware gives the GPU too small a window on the PCI bus.",
        "Enable Resizable BAR and Above 4G Decoding in the firmware's settings.";
    NO_PCIE_ATOMICS = "no-pcie-atomics", Bus,
        "The slot or the board lacks PCIe atomics, which ROCm needs for this GPU.",
        "Move the GPU to a slot that is wired to the processor, or use Mesa's Rusticl.";
    KERNEL_DRIVER_MISSING = "kernel-driver-missing", KernelDriver,
        "No kernel driver holds the GPU.",
        "Install a kernel and firmware that are newer than the GPU, and restart.";
    KERNEL_DRIVER_BLOCKED = "kernel-driver-blocked", KernelDriver,
        "A setting such as `nomodeset` or a blacklist keeps the GPU's kernel driver from loading.",
        "Remove that setting, rebuild the boot configuration or the initramfs, and restart.";
    KERNEL_DRIVER_WRONG = "kernel-driver-wrong", KernelDriver,
        "The GPU is held by a kernel driver that its OpenCL driver cannot use.",
        "Install the maker's whole driver, with its kernel module, and restart.";
    MODULE_UNSIGNED = "module-unsigned", KernelDriver,
        "Secure Boot refuses a kernel module that is not signed.",
        "Enrol the key that signs the module, or switch Secure Boot off.";
    FIRMWARE_MISSING = "firmware-missing", KernelDriver,
        "The kernel cannot load the GPU's firmware.",
        "Install or update the firmware package, often `linux-firmware`, and restart.";
    KERNEL_BUG = "kernel-bug", KernelDriver,
        "In this release of Linux, i915 is known to stall compute work on Arc cards.",
        "Update the kernel.";
    NOT_IN_KFD = "not-in-kfd", KernelDriver,
        "The kernel's compute interface, KFD, has skipped the GPU, so ROCm cannot use it.",
        "Use a newer kernel, or a slot with PCIe atomics. Mesa's Rusticl works without KFD.";
    UVM_STUCK = "nvidia-uvm-stuck", Device,
        "The machine has been suspended since it started, which often leaves the kernel module \
         `nvidia_uvm` stuck.",
        "Close the programs that compute on the GPU, and reload that module on the host.";
    NODE_MISSING = "node-missing", Node,
        "A file in `/dev` that the driver needs does not exist for this process.",
        "Let the node in: with `PrivateDevices=no` for a service, `--device=all` for a Flatpak, or \
         `--device` for a container.";
    GPU_NOT_PASSED = "gpu-not-passed", Node,
        "The GPU, or the part of its driver that computes, was not passed to this container.",
        "Start the container with `--gpus all`, or with `--device` for each of the GPU's nodes.";

    // The driver and its files.
    DRIVER_NOT_INSTALLED = "driver-not-installed", Device,
        "No OpenCL driver for the GPU is installed.",
        "Install its maker's driver, or Mesa's Rusticl.";
    GPU_TOO_OLD = "gpu-too-old", Device,
        "The GPU is too old for this release of the driver.",
        "Use a legacy release of the driver, Mesa's Rusticl, or another device.";
    GPU_TOO_NEW = "gpu-too-new", Device,
        "The GPU is too new for this release of the driver.",
        "Install a newer release of the driver.";
    OLDER_THAN_KERNEL = "driver-older-than-kernel", Device,
        "This release of the driver does not understand the running kernel.",
        "Install a newer release of the driver.";
    STOPS_AT_OTHER_GPU = "driver-stops-at-other-gpu", Device,
        "This release of the driver gives up every GPU when it fails on another one.",
        "Install a newer release of the driver.";
    FILE_MISSING = "file-missing" as DEPENDENCY_MISSING, Library,
        "The driver needs a library or another file that it does not find.",
        "Install the package that holds it, in the version that belongs to the driver.";
    FILE_INACCESSIBLE = "file-inaccessible", Loading,
        "The driver may not read, write or execute a file that it needs.",
        "Correct the file's permissions, or its mount's options.";
    LIBRARY_MISMATCH = "library-mismatch", Library,
        "A library that the driver uses is of another release than the driver expects.",
        "Install the driver and its libraries together, from one source.";
    LIBRARY_SHADOWED = "library-shadowed", Library,
        "A stray copy of a library is loaded in place of the distribution's.",
        "Remove the stray copy, and run `ldconfig` as root.";
    LLVM_CLASH = "llvm-clash", Library,
        "Two copies of LLVM are in one process.",
        "Install the driver and all of its LLVM and Clang libraries from one source.";
    LIBCLC_MISSING = "libclc-missing", Library,
        "Mesa's compiler lacks libclc, its library of built-in functions.",
        "Install the libclc package that matches Mesa's version of LLVM.";
    LINKER_INCOMPLETE = "linker-incomplete", Library,
        "PoCL links each kernel with the system's linker, which lacks a file.",
        "Install GCC and the C library's package for developers. If you have them, this PoCL may \
         have been built for another GCC or target.";
    CPU_TOO_NEW = "cpu-too-new", Build,
        "The LLVM that this driver was built with does not know the processor.",
        "Install a build with a newer LLVM, such as conda-forge's PoCL.";
    CACHE_CORRUPT = "cache-corrupt", Build,
        "The driver's cache of compiled kernels is damaged.",
        "Delete the driver's cache, which is usually under `~/.cache` or `~/.nv`.";
    LAYER = "layer", Loading,
        "A layer, which the loader puts between programs and drivers, is at fault.",
        "Remove or update the layer.";
    LOADER_UNSUITABLE = "loader-unsuitable", Registration,
        "The OpenCL library that programs get cannot load this driver.",
        "Install a current ICD loader, and have programs find it first.";

    // The process.
    VARIABLE = "environment-variable" as HIDES_DEVICES, Platform,
        "A variable of the environment is at fault.",
        "Unset it for programs that use OpenCL.";
    LIBRARY_PATH = "library-path" as HIDES_DEVICES, Library,
        "A folder on the library path hides the system's libraries, or a needed one is not on it.",
        "Correct the library path for programs that use OpenCL.";
    RESOURCE_LIMIT = "resource-limit" as HIDES_DEVICES, Limits,
        "A resource limit is too tight. GPU drivers reserve far more address space than they use.",
        "Raise the limit with `ulimit`, or in the job's or the service's settings.";
    FOLDER_UNUSABLE = "folder-unusable" as HIDES_DEVICES, Platform,
        "The driver cannot use the temporary, cache or home folder.",
        "Point `TMPDIR` or `XDG_CACHE_HOME` at a folder that takes files and is not `noexec`.";
    SANDBOX = "sandbox", Build,
        "A sandbox hides the host's drivers or their files.",
        "Install the driver inside, or use a build of the program that has no sandbox.";
    OWN_LOADER = "own-loader", Aside,
        "The program has an OpenCL library of its own, which looks for drivers elsewhere.",
        "Point that loader at the system's drivers, or put the system's loader in its place.";
    OWN_LIBRARY = "own-library", Aside,
        "The program has a library of its own that the driver cannot share a process with.",
        "Use a build of the program without that library, or with a newer copy of it.";
    FORKED = "forked-after-loading", Aside,
        "The program forks after it has started OpenCL, and drivers do not work in such a child.",
        "Start OpenCL only in the children, or start them afresh, as Python's `spawn` method does.";
    OTHER_USER = "other-user", Aside,
        "The program runs as a user who does not get the device.",
        "Add that user to the group of the GPU's node, and start the program again.";
    OTHER_ARCHITECTURE = "other-architecture", Aside,
        "The program is built for another processor or bitness than the driver.",
        "Use a build of the program that matches the driver, or install the loader and the driver \
         for the program's architecture too.";

    // The program's own calls.
    WRONG_PLATFORM = "device-on-other-platform", Aside,
        "The program asked one platform for a type of device that only another platform has.",
        "Start the program with `clprobe run`, which hides the other platforms.";
    EMPTY_PLATFORM = "empty-platform", Aside,
        "The program gave up at a platform that has no device.",
        "Start the program with `clprobe run`, or remove the driver that has no device.";
    NO_SUCH_DEVICE = "no-device-of-that-type", Aside,
        "The program asked for a type of device that no platform has.",
        "Install a driver for such a device, or choose another type in the program's settings.";
    KERNEL_DOES_NOT_BUILD = "kernel-does-not-build", Aside,
        "The driver's compiler refused one of the program's kernels, and no other driver shows \
         whose fault that is.",
        "Save the source with `--save-kernels DIR`, and read the whole log with \
         `clprobe test --kernel`.";
    KERNEL_SOURCE = "kernel-source", Aside,
        "No driver builds the program's kernel, so the fault is probably in its source or its options.",
        "Correct the kernel, or show the errors to the program's makers. `--save-kernels DIR` saves \
         the source.";
    DRIVER_REJECTS_KERNEL = "driver-rejects-kernel", Aside,
        "One driver refuses a kernel that another builds. The kernel needs a feature which that \
         driver lacks, or the driver's compiler is at fault.",
        "Use the other device, or try another release of the driver.";
    COMPILER_FAULT = "compiler-fault", Aside,
        "The driver's compiler crashes or hangs on one of the program's kernels.",
        "Try another release of the driver. `--save-kernels DIR` saves the source for its makers.";
    WORK_GROUP_TOO_LARGE = "work-group-too-large", Aside,
        "A kernel was launched with more work-items in a group than the device allows.",
        "Lower the program's work-group size.";
    BUFFER_TOO_LARGE = "buffer-too-large", Aside,
        "The program asked for a larger buffer than the device allows, however much memory is free.",
        "Have the program work on smaller pieces, or use a device that allows larger buffers.";
    IMAGE_TOO_LARGE = "image-too-large", Aside,
        "The program asked for a larger image than the device allows.",
        "Have the program work on smaller images or on tiles.";
}
