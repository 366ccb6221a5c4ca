//! The glossary's entries for OpenCL extensions that help to build, tune and debug kernels.
//!
//! Each row is `(name, meaning)`. `clprobe explain` prints the meaning.

#[rustfmt::skip]
pub const MEANINGS: &[(&str, &str)] = &[
    ("cl_khr_il_program", "The driver takes kernels as SPIR-V, a precompiled form, in place of source. SYCL programs depend on this."),
    ("cl_khr_spir", "The driver takes kernels as SPIR, an older precompiled form that is based on LLVM. It is not SPIR-V."),
    ("cl_khr_spirv_extended_debug_info", "SPIR-V modules may carry the information that a debugger needs."),
    ("cl_khr_spirv_linkonce_odr", "SPIR-V modules may define the same function more than once, as C++ templates and inline functions do."),
    ("cl_khr_spirv_no_integer_wrap_decoration", "SPIR-V modules may promise that an integer operation does not overflow, which helps the optimiser."),
    ("cl_khr_spirv_queries", "A program can ask which SPIR-V extensions, capabilities and instruction sets the device takes."),
    ("cl_khr_expect_assume", "A kernel can tell the compiler which value is likely, or which condition always holds."),
    ("cl_khr_kernel_clock", "A kernel can read a clock, and so time parts of itself."),
    ("cl_ext_cxx_for_opencl", "The driver's compiler takes kernels that are written in C++ for OpenCL."),
    ("cl_altera_compiler_mode", "A context can choose how FPGA kernels are obtained, since compiling one takes hours."),
    ("cl_amd_assembly_program", "The driver can build a program from the GPU's assembly language."),
    ("cl_amd_offline_devices", "The driver can compile for models of AMD GPU that the machine does not have."),
    ("cl_amd_printf", "Kernels can call printf, as they can on every device since OpenCL 1.2."),
    ("cl_arm_printf", "Kernels on Mali can call printf, and the program chooses the buffer's size and receives the text."),
    ("cl_intel_driver_diagnostics", "The driver can send a program hints on what it does that is fast or slow."),
    ("cl_intel_kernel_allocations_info", "A tool can ask which ranges of GPU memory a kernel uses, including those that the driver adds."),
    ("cl_intel_spirv_device_side_avc_motion_estimation", "SPIR-V modules may call the hardware's H.264 motion search."),
    ("cl_intel_spirv_media_block_io", "SPIR-V modules may read and write rectangles of an image as a sub-group."),
    ("cl_intel_spirv_subgroups", "SPIR-V modules may use Intel's sub-group shuffles and block reads and writes."),
    ("cl_intel_vec_len_hint", "A kernel can suggest how many work-items Intel's CPU compiler should pack into one vector."),
    ("cl_nv_compiler_options", "NVIDIA's compiler takes options of its own, such as a limit on registers and a verbose build log."),
    ("cl_nv_kernel_attribute", "An extension that NVIDIA's driver lists, and for which the registry has no specification."),
    ("cl_nv_pragma_unroll", "A pragma before a loop tells NVIDIA's compiler how far to unroll it."),
];
