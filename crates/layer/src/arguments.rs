//! The argument types in which the table of OpenCL functions in `functions` is written.
//!
//! Most arguments mean nothing to the layer, and are plain numbers or a [`Pointer`]. An argument
//! that does matter has a newtype with the same layout as the C type. That newtype copies its value
//! to one field of [`Arguments`]. So the same wrapper code serves every function, whatever the
//! order of its arguments.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

use crate::next::{Handle, SUCCESS};

/// A pointer that the layer passes on and never reads.
pub type Pointer = *mut c_void;

/// A type that can appear in the table of functions.
pub trait Argument {
    /// Copies the argument to its field of [`Arguments`], if it has one.
    fn note(&mut self, _arguments: &mut Arguments) {}
}

impl Argument for Pointer {}
impl Argument for u32 {}
impl Argument for u64 {}
impl Argument for usize {}

/// Defines [`Arguments`] and the newtypes. Each row reads
/// `Newtype => field: C type = the value if the function has no such argument`.
macro_rules! arguments {
    ($($(#[$doc:meta])* $name:ident => $field:ident: $c_type:ty = $absent:expr;)*) => {
        /// The arguments of one call. A field is null or zero if the function has no such argument.
        pub struct Arguments {
            $($(#[$doc])* pub $field: $c_type,)*
            status: *mut i32,
        }

        impl Arguments {
            pub fn none() -> Self {
                Self { $($field: $absent,)* status: null_mut() }
            }
        }

        $(
            $(#[$doc])*
            #[repr(transparent)]
            pub struct $name($c_type);

            impl Argument for $name {
                fn note(&mut self, arguments: &mut Arguments) {
                    arguments.$field = self.0;
                }
            }
        )*
    };
}

arguments! {
    Platform => platform: Handle = null_mut();
    Device => device: Handle = null_mut();
    /// A set of devices that share buffers and programs.
    Context => context: Handle = null_mut();
    /// A queue of commands for one device.
    Queue => queue: Handle = null_mut();
    /// The source or the binary of some kernels.
    Program => program: Handle = null_mut();
    /// A function that runs on a device.
    Kernel => kernel: Handle = null_mut();

    /// The kinds of device that the program asks for, such as GPU or CPU, as a bit mask.
    DeviceTypes => device_types: u64 = 0;
    /// Pairs of a key and a value. A zero key ends the list.
    ContextProperties => context_properties: *const usize = null();
    /// The length of the list of devices.
    DeviceCount => device_count: u32 = 0;
    /// A list of devices. It is an output of `clGetDeviceIDs`, and an input elsewhere.
    Devices => devices: *const Handle = null();
    /// Where `clGetDeviceIDs` writes the number of devices that it has found.
    Found => found: *const u32 = null();

    BuildOptions => build_options: *const c_char = null();
    /// The function to call when a build has ended.
    BuildCallback => build_callback: Pointer = null_mut();

    /// The number of dimensions of a kernel's launch, which is the length of `group_size`.
    Dimensions => dimensions: u32 = 0;
    /// The size of a work-group in each dimension. It is null if the driver is to choose.
    GroupSize => group_size: *const usize = null();

    BufferSize => buffer_size: usize = 0;
    Width => width: usize = 0;
    Height => height: usize = 0;
    Depth => depth: usize = 0;
    Image => image: *const ImageDescription = null();
}

/// The start of C's `cl_image_desc`.
#[repr(C)]
pub struct ImageDescription {
    pub kind: u32,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// The pointer through which a function that returns an object gives its error code. Programs often
/// pass null, and the layer then substitutes a pointer of its own.
#[repr(transparent)]
pub struct ErrorCodeOut(*mut i32);

impl Argument for ErrorCodeOut {
    fn note(&mut self, arguments: &mut Arguments) {
        if self.0.is_null() {
            self.0 = arguments.status;
        }
        arguments.status = self.0;
    }
}

impl Arguments {
    /// Creates empty arguments. `spare_status` receives the error code if the program passes a null
    /// pointer for that.
    pub fn with_fallback_status(spare_status: &Cell<i32>) -> Self {
        Self { status: spare_status.as_ptr(), ..Self::none() }
    }

    /// The error code of a function that returns an object.
    ///
    /// # Safety
    /// The call has returned, and the spare status still exists.
    pub unsafe fn status(&self) -> i32 {
        // SAFETY: the place is the spare one, or one that the program has given to the driver.
        unsafe { self.status.as_ref() }.copied().unwrap_or(SUCCESS)
    }

    /// The first of the listed devices. Nothing is known of the handle's validity.
    ///
    /// # Safety
    /// The list is as long as the program says.
    pub unsafe fn first_device(&self) -> Option<Handle> {
        // SAFETY: the caller's promise.
        unsafe { self.device_list() }.first().copied()
    }

    /// The call's list of devices, which is empty if there is none.
    ///
    /// # Safety
    /// The list is as long as the program says.
    pub unsafe fn device_list(&self) -> &[Handle] {
        if self.devices.is_null() {
            return &[];
        }
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.devices, self.device_count as usize) }
    }
}

/// What a function returns.
#[derive(Clone, Copy)]
pub enum Returned {
    Status(i32),
    /// A new object or an address, which is null after a failure.
    Object(Handle),
}

impl From<i32> for Returned {
    fn from(status: i32) -> Self {
        Self::Status(status)
    }
}

impl From<Handle> for Returned {
    fn from(object: Handle) -> Self {
        Self::Object(object)
    }
}

impl From<()> for Returned {
    fn from((): ()) -> Self {
        Self::Status(SUCCESS)
    }
}
