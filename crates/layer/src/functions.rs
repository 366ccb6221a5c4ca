//! Lists every function of OpenCL's dispatch table, and generates a wrapper for each.
//!
//! A *dispatch table* is an array of function pointers in a fixed order, through which the OpenCL
//! loader calls a layer or a driver. A wrapper records a call with [`Call`], and passes it on.
//!
//! The two functions that look up an extension's address (indexes 65 and 107) are left out. They
//! return null in normal use, and the functions that they give out bypass all layers.

use std::cell::Cell;
use std::sync::OnceLock;

use crate::arguments::*;
use crate::call::Call;
use crate::next::{Handle, NEXT};

/// The number of functions in OpenCL 3.0.
pub const TABLE_LENGTH: usize = 149;

/// The address of each function, or zero.
pub type Table = [usize; TABLE_LENGTH];

// The indexes of the functions that the layer itself calls.
pub const PLATFORM_IDS: usize = 0;
pub const PLATFORM_INFO: usize = 1;
pub const DEVICE_INFO: usize = 3;
pub const CONTEXT_INFO: usize = 8;
pub const QUEUE_INFO: usize = 12;
pub const RETAIN_PROGRAM: usize = 28;
pub const RELEASE_PROGRAM: usize = 29;
pub const PROGRAM_INFO: usize = 32;
pub const BUILD_INFO: usize = 33;
pub const KERNEL_INFO: usize = 39;
pub const WORK_GROUP_INFO: usize = 40;

/// What a function does, as far as that matters to a diagnosis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    ListPlatforms,
    /// Asks a platform for its devices of some type.
    Search,
    /// Creates a context or a queue for a device.
    Connect,
    /// Compiles or links a program.
    Build,
    /// Creates a buffer or an image.
    Allocate,
    /// Starts a kernel.
    Launch,
    /// Asks about an object, and changes nothing.
    Query,
    /// Releases or retains an object. Programs do that even after an error, as they clean up.
    Release,
    Other,
}

/// One OpenCL function.
pub struct Function {
    /// The function's index in a dispatch table.
    pub index: usize,
    pub role: Role,
    pub name: &'static str,
}

impl Function {
    pub fn all() -> &'static [Self] {
        FUNCTIONS
    }

    /// The function at this index of a dispatch table, if the layer wraps it.
    pub fn at(index: usize) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.index == index)
    }
}

/// Gives the address of a function that records a call, and passes it on to the loader with the
/// number `$loader`.
///
/// The table gives only the types of the arguments. So the first rule takes one type at a time and
/// adds a name for it. Each `argument` is a different variable, since macros are hygienic. The
/// second rule then defines the function.
macro_rules! wrapper {
    ($loader:ident, $function:expr, $result:ty, [$($named:tt)*] $next:ty, $($rest:ty,)*) => {
        wrapper!($loader, $function, $result, [$($named)* argument: $next,] $($rest,)*)
    };
    ($loader:ident, $function:expr, $result:ty, [$($argument:ident: $type:ty,)*]) => {{
        unsafe extern "system" fn wrapper<const LOADER: usize>($(mut $argument: $type),*) -> $result {
            type Real = unsafe extern "system" fn($($type),*) -> $result;
            const FUNCTION: &Function = &$function;
            let next = NEXT.get(LOADER).and_then(OnceLock::get);
            // The loader gets this wrapper only if its own table has the function.
            let Some((next, real)) = next.and_then(|next| Some((next, next.function(FUNCTION.index)?))) else {
                return Default::default();
            };
            let spare_status = Cell::new(0);
            let arguments = &mut Arguments::with_fallback_status(&spare_status);
            $($argument.note(arguments);)*
            // SAFETY: the function at this index has this type, and the arguments are the
            // program's.
            unsafe {
                let call = Call::begin(next, FUNCTION, arguments);
                let result = std::mem::transmute::<usize, Real>(real)($($argument),*);
                if let Some(call) = call {
                    call.end(result.into());
                }
                result
            }
        }
        wrapper::<$loader> as *const () as usize
    }};
}

/// Generates the list of functions, their wrappers, and a test of both against the C headers.
macro_rules! functions {
    ($($index:literal $role:ident $name:ident($($type:ty),*) -> $result:ty;)*) => {
        const FUNCTIONS: &[Function] =
            &[$(Function { index: $index, role: Role::$role, name: stringify!($name) }),*];

        /// The layer's dispatch table for the loader with this number.
        pub fn wrappers<const LOADER: usize>() -> Table {
            let mut table = [0; TABLE_LENGTH];
            $(
                table[$index] = wrapper!(
                    LOADER,
                    Function { index: $index, role: Role::$role, name: stringify!($name) },
                    $result,
                    [] $($type,)*
                );
            )*
            table
        }

        /// A wrapper with a wrong signature would corrupt a program's arguments.
        #[test]
        fn each_function_has_the_index_and_the_signature_of_the_c_headers() {
            use tests::{Headers, signature_of};
            $(
                let index = std::mem::offset_of!(Headers, $name) / size_of::<usize>();
                let signature = (vec![$(size_of::<$type>()),*], size_of::<$result>());
                let expected = (index, signature_of(|headers| headers.$name));
                assert_eq!(($index, signature), expected, stringify!($name));
            )*
        }
    };
}

// Each row has the function's index in the dispatch table, its `Role`, and its C signature. The
// argument types are defined in `arguments`.
#[rustfmt::skip]
functions! {
      0 ListPlatforms clGetPlatformIDs(u32, Pointer, Pointer) -> i32;
      1 Query         clGetPlatformInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
      2 Search        clGetDeviceIDs(Platform, DeviceTypes, DeviceCount, Devices, Found) -> i32;
      3 Query         clGetDeviceInfo(Device, u32, usize, Pointer, Pointer) -> i32;
      4 Connect       clCreateContext(Pointer, DeviceCount, Devices, Pointer, Pointer, ErrorCodeOut) -> Handle;
      5 Search        clCreateContextFromType(ContextProperties, DeviceTypes, Pointer, Pointer, ErrorCodeOut) -> Handle;
      6 Release       clRetainContext(Context) -> i32;
      7 Release       clReleaseContext(Context) -> i32;
      8 Query         clGetContextInfo(Context, u32, usize, Pointer, Pointer) -> i32;
      9 Connect       clCreateCommandQueue(Context, Device, u64, ErrorCodeOut) -> Handle;
     10 Release       clRetainCommandQueue(Queue) -> i32;
     11 Release       clReleaseCommandQueue(Queue) -> i32;
     12 Query         clGetCommandQueueInfo(Queue, u32, usize, Pointer, Pointer) -> i32;
     13 Other         clSetCommandQueueProperty(Queue, u64, u32, Pointer) -> i32;
     14 Allocate      clCreateBuffer(Context, u64, BufferSize, Pointer, ErrorCodeOut) -> Handle;
     15 Allocate      clCreateImage2D(Context, u64, Pointer, Width, Height, usize, Pointer, ErrorCodeOut) -> Handle;
     16 Allocate      clCreateImage3D(Context, u64, Pointer, Width, Height, Depth, usize, usize, Pointer, ErrorCodeOut) -> Handle;
     17 Release       clRetainMemObject(Pointer) -> i32;
     18 Release       clReleaseMemObject(Pointer) -> i32;
     19 Query         clGetSupportedImageFormats(Context, u64, u32, u32, Pointer, Pointer) -> i32;
     20 Query         clGetMemObjectInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     21 Query         clGetImageInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     22 Other         clCreateSampler(Context, u32, u32, u32, ErrorCodeOut) -> Handle;
     23 Release       clRetainSampler(Pointer) -> i32;
     24 Release       clReleaseSampler(Pointer) -> i32;
     25 Query         clGetSamplerInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     26 Other         clCreateProgramWithSource(Context, u32, Pointer, Pointer, ErrorCodeOut) -> Handle;
     27 Other         clCreateProgramWithBinary(Context, u32, Pointer, Pointer, Pointer, Pointer, ErrorCodeOut) -> Handle;
     28 Release       clRetainProgram(Pointer) -> i32;
     29 Release       clReleaseProgram(Pointer) -> i32;
     30 Build         clBuildProgram(Program, DeviceCount, Devices, BuildOptions, BuildCallback, Pointer) -> i32;
     31 Release       clUnloadCompiler() -> i32;
     32 Query         clGetProgramInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     33 Query         clGetProgramBuildInfo(Pointer, Device, u32, usize, Pointer, Pointer) -> i32;
     34 Other         clCreateKernel(Pointer, Pointer, ErrorCodeOut) -> Handle;
     35 Other         clCreateKernelsInProgram(Pointer, u32, Pointer, Pointer) -> i32;
     36 Release       clRetainKernel(Kernel) -> i32;
     37 Release       clReleaseKernel(Kernel) -> i32;
     38 Other         clSetKernelArg(Kernel, u32, usize, Pointer) -> i32;
     39 Query         clGetKernelInfo(Kernel, u32, usize, Pointer, Pointer) -> i32;
     40 Query         clGetKernelWorkGroupInfo(Kernel, Device, u32, usize, Pointer, Pointer) -> i32;
     41 Other         clWaitForEvents(u32, Pointer) -> i32;
     42 Query         clGetEventInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     43 Release       clRetainEvent(Pointer) -> i32;
     44 Release       clReleaseEvent(Pointer) -> i32;
     45 Query         clGetEventProfilingInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     46 Other         clFlush(Queue) -> i32;
     47 Other         clFinish(Queue) -> i32;
     48 Other         clEnqueueReadBuffer(Queue, Pointer, u32, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     49 Other         clEnqueueWriteBuffer(Queue, Pointer, u32, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     50 Other         clEnqueueCopyBuffer(Queue, Pointer, Pointer, usize, usize, usize, u32, Pointer, Pointer) -> i32;
     51 Other         clEnqueueReadImage(Queue, Pointer, u32, Pointer, Pointer, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     52 Other         clEnqueueWriteImage(Queue, Pointer, u32, Pointer, Pointer, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     53 Other         clEnqueueCopyImage(Queue, Pointer, Pointer, Pointer, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
     54 Other         clEnqueueCopyImageToBuffer(Queue, Pointer, Pointer, Pointer, Pointer, usize, u32, Pointer, Pointer) -> i32;
     55 Other         clEnqueueCopyBufferToImage(Queue, Pointer, Pointer, usize, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
     56 Other         clEnqueueMapBuffer(Queue, Pointer, u32, u64, usize, usize, u32, Pointer, Pointer, ErrorCodeOut) -> Handle;
     57 Other         clEnqueueMapImage(Queue, Pointer, u32, u64, Pointer, Pointer, Pointer, Pointer, u32, Pointer, Pointer, ErrorCodeOut) -> Handle;
     58 Other         clEnqueueUnmapMemObject(Queue, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
     59 Launch        clEnqueueNDRangeKernel(Queue, Kernel, Dimensions, Pointer, Pointer, GroupSize, u32, Pointer, Pointer) -> i32;
     60 Launch        clEnqueueTask(Queue, Kernel, u32, Pointer, Pointer) -> i32;
     61 Launch        clEnqueueNativeKernel(Queue, Pointer, Pointer, usize, u32, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
     62 Other         clEnqueueMarker(Queue, Pointer) -> i32;
     63 Other         clEnqueueWaitForEvents(Queue, u32, Pointer) -> i32;
     64 Other         clEnqueueBarrier(Queue) -> i32;
     66 Other         clCreateFromGLBuffer(Context, u64, u32, ErrorCodeOut) -> Handle;
     67 Other         clCreateFromGLTexture2D(Context, u64, u32, u32, u32, ErrorCodeOut) -> Handle;
     68 Other         clCreateFromGLTexture3D(Context, u64, u32, u32, u32, ErrorCodeOut) -> Handle;
     69 Other         clCreateFromGLRenderbuffer(Context, u64, u32, ErrorCodeOut) -> Handle;
     70 Query         clGetGLObjectInfo(Pointer, Pointer, Pointer) -> i32;
     71 Query         clGetGLTextureInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
     72 Other         clEnqueueAcquireGLObjects(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
     73 Other         clEnqueueReleaseGLObjects(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
     74 Query         clGetGLContextInfoKHR(Pointer, u32, usize, Pointer, Pointer) -> i32;
     75 Query         clGetDeviceIDsFromD3D10KHR(Pointer, u32, Pointer, u32, u32, Pointer, Pointer) -> i32;
     76 Other         clCreateFromD3D10BufferKHR(Context, u64, Pointer, ErrorCodeOut) -> Handle;
     77 Other         clCreateFromD3D10Texture2DKHR(Context, u64, Pointer, u32, ErrorCodeOut) -> Handle;
     78 Other         clCreateFromD3D10Texture3DKHR(Context, u64, Pointer, u32, ErrorCodeOut) -> Handle;
     79 Other         clEnqueueAcquireD3D10ObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
     80 Other         clEnqueueReleaseD3D10ObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
     81 Other         clSetEventCallback(Pointer, u32, Pointer, Pointer) -> i32;
     82 Other         clCreateSubBuffer(Pointer, u64, u32, Pointer, ErrorCodeOut) -> Handle;
     83 Other         clSetMemObjectDestructorCallback(Pointer, Pointer, Pointer) -> i32;
     84 Other         clCreateUserEvent(Context, ErrorCodeOut) -> Handle;
     85 Other         clSetUserEventStatus(Pointer, u32) -> i32;
     86 Other         clEnqueueReadBufferRect(Queue, Pointer, u32, Pointer, Pointer, Pointer, usize, usize, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     87 Other         clEnqueueWriteBufferRect(Queue, Pointer, u32, Pointer, Pointer, Pointer, usize, usize, usize, usize, Pointer, u32, Pointer, Pointer) -> i32;
     88 Other         clEnqueueCopyBufferRect(Queue, Pointer, Pointer, Pointer, Pointer, Pointer, usize, usize, usize, usize, u32, Pointer, Pointer) -> i32;
     89 Other         clCreateSubDevicesEXT(Device, Pointer, u32, Pointer, Pointer) -> i32;
     90 Release       clRetainDeviceEXT(Device) -> i32;
     91 Release       clReleaseDeviceEXT(Device) -> i32;
     92 Other         clCreateEventFromGLsyncKHR(Context, Pointer, ErrorCodeOut) -> Handle;
     93 Other         clCreateSubDevices(Device, Pointer, u32, Pointer, Pointer) -> i32;
     94 Release       clRetainDevice(Device) -> i32;
     95 Release       clReleaseDevice(Device) -> i32;
     96 Allocate      clCreateImage(Context, u64, Pointer, Image, Pointer, ErrorCodeOut) -> Handle;
     97 Other         clCreateProgramWithBuiltInKernels(Context, u32, Pointer, Pointer, ErrorCodeOut) -> Handle;
     98 Build         clCompileProgram(Program, DeviceCount, Devices, BuildOptions, u32, Pointer, Pointer, BuildCallback, Pointer) -> i32;
     99 Build         clLinkProgram(Context, DeviceCount, Devices, BuildOptions, u32, Pointer, BuildCallback, Pointer, ErrorCodeOut) -> Handle;
    100 Release       clUnloadPlatformCompiler(Pointer) -> i32;
    101 Query         clGetKernelArgInfo(Kernel, u32, u32, usize, Pointer, Pointer) -> i32;
    102 Other         clEnqueueFillBuffer(Queue, Pointer, Pointer, usize, usize, usize, u32, Pointer, Pointer) -> i32;
    103 Other         clEnqueueFillImage(Queue, Pointer, Pointer, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
    104 Other         clEnqueueMigrateMemObjects(Queue, u32, Pointer, u64, u32, Pointer, Pointer) -> i32;
    105 Other         clEnqueueMarkerWithWaitList(Queue, u32, Pointer, Pointer) -> i32;
    106 Other         clEnqueueBarrierWithWaitList(Queue, u32, Pointer, Pointer) -> i32;
    108 Other         clCreateFromGLTexture(Context, u64, u32, u32, u32, ErrorCodeOut) -> Handle;
    109 Query         clGetDeviceIDsFromD3D11KHR(Pointer, u32, Pointer, u32, u32, Pointer, Pointer) -> i32;
    110 Other         clCreateFromD3D11BufferKHR(Context, u64, Pointer, ErrorCodeOut) -> Handle;
    111 Other         clCreateFromD3D11Texture2DKHR(Context, u64, Pointer, u32, ErrorCodeOut) -> Handle;
    112 Other         clCreateFromD3D11Texture3DKHR(Context, u64, Pointer, u32, ErrorCodeOut) -> Handle;
    113 Other         clCreateFromDX9MediaSurfaceKHR(Context, u64, u32, Pointer, u32, ErrorCodeOut) -> Handle;
    114 Other         clEnqueueAcquireD3D11ObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    115 Other         clEnqueueReleaseD3D11ObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    116 Query         clGetDeviceIDsFromDX9MediaAdapterKHR(Pointer, u32, Pointer, Pointer, u32, u32, Pointer, Pointer) -> i32;
    117 Other         clEnqueueAcquireDX9MediaSurfacesKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    118 Other         clEnqueueReleaseDX9MediaSurfacesKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    119 Other         clCreateFromEGLImageKHR(Context, Pointer, Pointer, u64, Pointer, ErrorCodeOut) -> Handle;
    120 Other         clEnqueueAcquireEGLObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    121 Other         clEnqueueReleaseEGLObjectsKHR(Queue, u32, Pointer, u32, Pointer, Pointer) -> i32;
    122 Other         clCreateEventFromEGLSyncKHR(Context, Pointer, Pointer, ErrorCodeOut) -> Handle;
    123 Connect       clCreateCommandQueueWithProperties(Context, Device, Pointer, ErrorCodeOut) -> Handle;
    124 Other         clCreatePipe(Context, u64, u32, u32, Pointer, ErrorCodeOut) -> Handle;
    125 Query         clGetPipeInfo(Pointer, u32, usize, Pointer, Pointer) -> i32;
    126 Allocate      clSVMAlloc(Context, u64, BufferSize, u32) -> Handle;
    127 Release       clSVMFree(Context, Pointer) -> ();
    128 Other         clEnqueueSVMFree(Queue, u32, Pointer, Pointer, Pointer, u32, Pointer, Pointer) -> i32;
    129 Other         clEnqueueSVMMemcpy(Queue, u32, Pointer, Pointer, usize, u32, Pointer, Pointer) -> i32;
    130 Other         clEnqueueSVMMemFill(Queue, Pointer, Pointer, usize, usize, u32, Pointer, Pointer) -> i32;
    131 Other         clEnqueueSVMMap(Queue, u32, u64, Pointer, usize, u32, Pointer, Pointer) -> i32;
    132 Other         clEnqueueSVMUnmap(Queue, Pointer, u32, Pointer, Pointer) -> i32;
    133 Other         clCreateSamplerWithProperties(Context, Pointer, ErrorCodeOut) -> Handle;
    134 Other         clSetKernelArgSVMPointer(Kernel, u32, Pointer) -> i32;
    135 Other         clSetKernelExecInfo(Kernel, u32, usize, Pointer) -> i32;
    136 Query         clGetKernelSubGroupInfoKHR(Kernel, Device, u32, usize, Pointer, usize, Pointer, Pointer) -> i32;
    137 Other         clCloneKernel(Kernel, ErrorCodeOut) -> Handle;
    138 Other         clCreateProgramWithIL(Context, Pointer, usize, ErrorCodeOut) -> Handle;
    139 Other         clEnqueueSVMMigrateMem(Queue, u32, Pointer, Pointer, u64, u32, Pointer, Pointer) -> i32;
    140 Query         clGetDeviceAndHostTimer(Device, Pointer, Pointer) -> i32;
    141 Query         clGetHostTimer(Device, Pointer) -> i32;
    142 Query         clGetKernelSubGroupInfo(Kernel, Device, u32, usize, Pointer, usize, Pointer, Pointer) -> i32;
    143 Other         clSetDefaultDeviceCommandQueue(Context, Device, Queue) -> i32;
    144 Other         clSetProgramReleaseCallback(Pointer, Pointer, Pointer) -> i32;
    145 Other         clSetProgramSpecializationConstant(Pointer, u32, usize, Pointer) -> i32;
    146 Allocate      clCreateBufferWithProperties(Context, Pointer, u64, BufferSize, Pointer, ErrorCodeOut) -> Handle;
    147 Allocate      clCreateImageWithProperties(Context, Pointer, u64, Pointer, Image, Pointer, ErrorCodeOut) -> Handle;
    148 Other         clSetContextDestructorCallback(Context, Pointer, Pointer) -> i32;
}

#[cfg(test)]
mod tests {
    pub use opencl_sys::cl_icd::_cl_icd_dispatch as Headers;

    pub trait Signature {
        /// The size of each argument, and of the result.
        fn sizes() -> (Vec<usize>, usize);
    }

    macro_rules! implement_signature {
        ($($first:ident $($rest:ident)*)?) => {
            impl<R $(, $first $(, $rest)*)?> Signature for unsafe extern "C" fn($($first $(, $rest)*)?) -> R {
                fn sizes() -> (Vec<usize>, usize) {
                    (vec![$(size_of::<$first>() $(, size_of::<$rest>())*)?], size_of::<R>())
                }
            }
            $(implement_signature!($($rest)*);)?
        };
    }
    implement_signature!(A B C D E F G H I J K L M N);

    pub fn signature_of<F: Signature>(_field: fn(&Headers) -> Option<F>) -> (Vec<usize>, usize) {
        F::sizes()
    }
}
