//! An OpenCL program that does what its arguments say. Tests run it under `clprobe doctor` to give
//! doctor any behaviour to observe.
//!
//! Each argument is one step, and the steps run in order. For example, this launches a kernel with
//! too large a work-group on the first GPU, and then exits with code 1:
//!
//! ```text
//! test_client devices=*:gpu open=0 build launch=4096 check
//! ```
//!
//! # Steps that call OpenCL
//!
//! Each prints a line such as `build: 0`, with OpenCL's status code. The program goes on after an
//! error. `devices` prints `platforms: 0`, and then a line such as `devices of 1: 0` for each
//! platform that it asks.
//!
//! | Step | What it does |
//! |---|---|
//! | `devices=P:TYPE` | Lists the devices of platform P, or of every platform for `*`. TYPE is `gpu`, `cpu` or `all` |
//! | `open=N` | Creates a context and a queue for the Nth device listed so far, counting from 0 |
//! | `build[=SOURCE]` | Builds a program, and creates its kernel `blur` |
//! | `buffer=BYTES` | Creates a buffer, and makes it the kernel's argument. The status of any failure is 1 |
//! | `launch=N[xM]` | Launches the kernel M times, or once, as one work-group of N work-items |
//! | `finish` | Waits for the queue |
//! | `query=CODE` | Asks the open device for the size of an answer. CODE is in decimal |
//!
//! # Other steps
//!
//! | Step | What it does |
//! |---|---|
//! | `loader=FILE` | Uses this loader for the later steps, in place of the machine's |
//! | `options=TEXT` | Sets the compiler options of the later builds |
//! | `check` | Exits with code 1 if a call of the previous step failed |
//! | `threads=N` | Takes the remaining steps in N threads at once |
//! | `fork` | Takes the remaining steps in a child process, and exits with the child's status (Unix) |
//! | `set=NAME=VALUE` | Sets an environment variable |
//! | `sleep=MS` | Sleeps for that many milliseconds |
//! | `say=TEXT` | Prints the text |
//! | `time` | Prints `time: ` and the nanoseconds since the previous `time`, or since the start |
//! | `exit=CODE` | Exits with this code |
//! | `abort` | Aborts |

#![allow(unsafe_code, clippy::too_many_arguments)]

#[macro_use]
#[path = "../driver/api.rs"]
pub mod api;

use std::ffi::CString;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use api::Handle;
use opencl_sys::*;

/// The source that `build` uses if it is given none.
const SOURCE: &str = "kernel void blur(global int *pixels) { pixels[get_global_id(0)] += 1; }";

/// Defines `Loader`, which has a pointer to each function of `api.rs` in a loader that was opened
/// at run time.
macro_rules! declare {
    ($($slot:literal $export:ident $body:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        #[derive(Clone, Copy)]
        #[allow(non_snake_case)]
        pub struct Loader {
            clGetPlatformIDs: unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32,
            $(pub $export: unsafe extern "system" fn($($ty),*) -> $result,)*
        }

        impl Loader {
            fn open(file: PathBuf) -> Self {
                // SAFETY: the library is a loader, with OpenCL's types, and is never closed.
                unsafe {
                    let library = Box::leak(Box::new(libloading::Library::new(file).unwrap()));
                    Self {
                        clGetPlatformIDs: *library.get("clGetPlatformIDs").unwrap(),
                        $($export: *library.get(stringify!($export)).unwrap(),)*
                    }
                }
            }
        }
    };
}
opencl_api!(declare);

/// The made-up machine's loader if there is one, and otherwise the real machine's.
fn usual_loader() -> PathBuf {
    let (folder, name) =
        if cfg!(windows) { ("System32", "OpenCL.dll") } else { ("usr/lib", "libOpenCL.so.1") };
    match std::env::var_os("CLPROBE_ROOT").filter(|root| !root.is_empty()) {
        Some(root) => PathBuf::from(root).join(folder).join(name),
        None => name.into(),
    }
}

/// The state that one step leaves for the next. A handle is null until a step creates its object.
#[derive(Clone)]
struct Client {
    /// `None` until a step names a loader or first calls OpenCL.
    loader: Option<Loader>,
    /// The devices listed so far, each as a pair of platform and device.
    devices: Vec<(Handle, Handle)>,
    device: Handle,
    context: Handle,
    queue: Handle,
    kernel: Handle,
    options: CString,
    /// Whether a call of the latest step failed.
    has_failed: bool,
    /// When the step `time` last ran, or else when the program started.
    clock: Instant,
}

// SAFETY: any thread may use an OpenCL handle.
unsafe impl Send for Client {}

fn main() {
    let steps: Vec<String> = std::env::args().skip(1).collect();
    let client = Client {
        loader: None,
        devices: Vec::new(),
        device: null_mut(),
        context: null_mut(),
        queue: null_mut(),
        kernel: null_mut(),
        options: CString::default(),
        has_failed: false,
        clock: Instant::now(),
    };
    client.run(&steps);
}

impl Client {
    fn run(mut self, steps: &[String]) {
        for (index, step) in steps.iter().enumerate() {
            let (name, value) = step.split_once('=').unwrap_or((step, ""));
            let has_failed = std::mem::take(&mut self.has_failed);
            match name {
                "check" if has_failed => std::process::exit(1),
                "check" => {}
                "loader" => self.loader = Some(Loader::open(value.into())),
                "options" => self.options = CString::new(value).unwrap(),
                "threads" => {
                    return std::thread::scope(|scope| {
                        for client in vec![self; value.parse().unwrap()] {
                            scope.spawn(|| client.run(&steps[index + 1..]));
                        }
                    });
                }
                #[cfg(unix)]
                "fork" => fork_and_follow_child(),
                "set" => {
                    let (name, value) = value.split_once('=').unwrap();
                    // SAFETY: no test takes this step while it has other threads.
                    unsafe { std::env::set_var(name, value) }
                }
                "sleep" => std::thread::sleep(Duration::from_millis(value.parse().unwrap())),
                "exit" => std::process::exit(value.parse().unwrap()),
                "abort" => std::process::abort(),
                "say" => println!("{value}"),
                "time" => {
                    println!("time: {}", self.clock.elapsed().as_nanos());
                    self.clock = Instant::now();
                }
                // SAFETY: each call gets buffers of the sizes that it is told, and handles that are
                // valid unless the test has let an earlier call fail on purpose.
                _ => unsafe { self.call(name, value) },
            }
        }
    }

    fn report_status(&mut self, call: &str, status: i32) {
        println!("{call}: {status}");
        self.has_failed |= status != CL_SUCCESS;
    }

    /// Takes a step that calls OpenCL. `name` and `value` are the parts of the step around its `=`.
    unsafe fn call(&mut self, name: &str, value: &str) {
        let cl = *self.loader.get_or_insert_with(|| Loader::open(usual_loader()));
        let mut status = 0;
        // SAFETY: the caller's promise.
        unsafe {
            match name {
                "devices" => return self.list_devices(cl, value),
                "open" => {
                    let (platform, device) = self.devices[value.parse::<usize>().unwrap()];
                    let properties = [CL_CONTEXT_PLATFORM, platform as isize, 0];
                    let (properties, none) = (properties.as_ptr(), null_mut());
                    self.device = device;
                    self.context =
                        (cl.clCreateContext)(properties, 1, &device, none, none, &mut status);
                    if status == CL_SUCCESS {
                        self.queue =
                            (cl.clCreateCommandQueue)(self.context, device, 0, &mut status);
                    }
                }
                "build" => {
                    let source = if value.is_empty() { SOURCE } else { value };
                    let (text, length, none) = (source.as_ptr(), source.len(), null_mut());
                    let program = (cl.clCreateProgramWithSource)(
                        self.context,
                        1,
                        &text,
                        &length,
                        &mut status,
                    );
                    status =
                        (cl.clBuildProgram)(program, 0, null(), self.options.as_ptr(), none, none);
                    self.kernel = (cl.clCreateKernel)(program, c"blur".as_ptr().cast(), null_mut());
                }
                "buffer" => {
                    // Like many programs, this passes a null pointer for the error code.
                    let size = value.parse().unwrap();
                    let mut buffer = (cl.clCreateBuffer)(
                        self.context,
                        CL_MEM_READ_WRITE,
                        size,
                        null_mut(),
                        null_mut(),
                    );
                    status = i32::from(buffer.is_null());
                    if !buffer.is_null() && !self.kernel.is_null() {
                        (cl.clSetKernelArg)(
                            self.kernel,
                            0,
                            size_of::<Handle>(),
                            (&raw mut buffer).cast(),
                        );
                    }
                }
                "launch" => {
                    let (group, times) = value.split_once('x').unwrap_or((value, "1"));
                    let mut group: usize = group.parse().unwrap();
                    let (size, none) = ((&raw mut group).cast(), null_mut());
                    for _ in 0..times.parse().unwrap() {
                        status = (cl.clEnqueueNDRangeKernel)(
                            self.queue,
                            self.kernel,
                            1,
                            none,
                            size,
                            size,
                            0,
                            none,
                            none,
                        );
                    }
                }
                "finish" => status = (cl.clFinish)(self.queue),
                "query" => {
                    status = (cl.clGetDeviceInfo)(
                        self.device,
                        value.parse().unwrap(),
                        0,
                        null_mut(),
                        &mut 0,
                    )
                }
                _ => panic!("no step is called {name}"),
            }
        }
        self.report_status(name, status);
    }

    /// Takes the step `devices`. `choice` is its `P:TYPE`.
    unsafe fn list_devices(&mut self, cl: Loader, choice: &str) {
        let (wanted_platform, types) = choice.split_once(':').unwrap();
        let types = match types {
            "gpu" => CL_DEVICE_TYPE_GPU,
            "cpu" => CL_DEVICE_TYPE_CPU,
            _ => CL_DEVICE_TYPE_ALL,
        };
        let (mut platforms, mut count) = ([null_mut(); 8], 0);
        // SAFETY: the array goes with its length.
        self.report_status("platforms", unsafe {
            (cl.clGetPlatformIDs)(8, platforms.as_mut_ptr(), &mut count)
        });
        for (index, &platform) in platforms[..count as usize].iter().enumerate() {
            if wanted_platform == "*" || wanted_platform == index.to_string() {
                let (mut devices, mut count) = ([null_mut(); 8], 0);
                // SAFETY: as above.
                let status = unsafe {
                    (cl.clGetDeviceIDs)(platform, types, 8, devices.as_mut_ptr(), &mut count)
                };
                self.report_status(&format!("devices of {index}"), status);
                self.devices
                    .extend(devices[..count as usize].iter().map(|&device| (platform, device)));
            }
        }
    }
}

/// Forks, and returns only in the child. The parent waits, and exits with the child's exit code, or
/// with 128 plus the number of the signal that killed the child.
#[cfg(unix)]
fn fork_and_follow_child() {
    let mut status = 0;
    // SAFETY: both calls take plain numbers or a local. The child may hang in a driver whose
    // threads it lacks, which is what some tests are about.
    unsafe {
        if libc::fork() == 0 {
            return;
        }
        libc::wait(&mut status);
    }
    let by_signal = 128 + libc::WTERMSIG(status);
    std::process::exit(if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { by_signal })
}
