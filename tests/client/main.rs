//! An OpenCL program that does what its arguments say, so that the tests can observe any behaviour.
//!
//! Each argument is one step. It prints the status of each call, and goes on after an error.
//!
//! ```text
//! loader=FILE      use this loader from now on, in place of the machine's
//! devices=P:TYPE   list the devices of platform P, or of each for `*`; TYPE is gpu, cpu or all
//! open=N           create a context and a queue for the Nth device listed so far
//! options=TEXT     the options of the next builds
//! build[=SOURCE]   build a program, and create its kernel `blur`
//! buffer=BYTES     create a buffer, and make it the kernel's argument
//! launch=N[xM]     launch the kernel M times, with N work-items in a group
//! finish           wait for the queue
//! query=CODE       ask the device something
//! check            exit with 1 if a call of the step before has failed
//! threads=N        take the remaining steps in N threads at once
//! fork             take the remaining steps in a child, and end as that does
//! set=NAME=VALUE   set a variable
//! sleep=MS, exit=CODE, abort, say=TEXT, time
//! ```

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

const SOURCE: &str = "kernel void blur(global int *pixels) { pixels[get_global_id(0)] += 1; }";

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

#[derive(Clone)]
struct Client {
    loader: Option<Loader>,
    /// Each with its platform.
    devices: Vec<(Handle, Handle)>,
    device: Handle,
    context: Handle,
    queue: Handle,
    kernel: Handle,
    options: CString,
    has_failed: bool,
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

    fn note(&mut self, call: &str, status: i32) {
        println!("{call}: {status}");
        self.has_failed |= status != CL_SUCCESS;
    }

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
                    // Like many programs, this passes no place for the error.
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
        self.note(name, status);
    }

    unsafe fn list_devices(&mut self, cl: Loader, choice: &str) {
        let (place, types) = choice.split_once(':').unwrap();
        let types = match types {
            "gpu" => CL_DEVICE_TYPE_GPU,
            "cpu" => CL_DEVICE_TYPE_CPU,
            _ => CL_DEVICE_TYPE_ALL,
        };
        let (mut platforms, mut count) = ([null_mut(); 8], 0);
        // SAFETY: the array goes with its length.
        self.note("platforms", unsafe {
            (cl.clGetPlatformIDs)(8, platforms.as_mut_ptr(), &mut count)
        });
        for (index, &platform) in platforms[..count as usize].iter().enumerate() {
            if place == "*" || place == index.to_string() {
                let (mut devices, mut count) = ([null_mut(); 8], 0);
                // SAFETY: as above.
                let status = unsafe {
                    (cl.clGetDeviceIDs)(platform, types, 8, devices.as_mut_ptr(), &mut count)
                };
                self.note(&format!("devices of {index}"), status);
                self.devices.extend(devices[..count as usize].iter().map(|&it| (platform, it)));
            }
        }
    }
}

/// Returns only in the child.
#[cfg(unix)]
fn fork_and_follow_child() {
    let mut status = 0;
    // SAFETY: both calls take plain numbers or a local. The child may hang in a driver whose threads
    // it lacks, which is what some tests are about.
    unsafe {
        if libc::fork() == 0 {
            return;
        }
        libc::wait(&mut status);
    }
    let by_signal = 128 + libc::WTERMSIG(status);
    std::process::exit(if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { by_signal })
}
