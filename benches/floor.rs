//! The "floor" of the benchmark: a program that does the least that any OpenCL inventory must do.
//!
//! It has the loader start every driver, and prints the names of their platforms and devices. The
//! benchmark in `benches/speed` compares clprobe with this program, to separate clprobe's own time
//! from the time that the drivers need.

use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::ClError;

fn main() -> Result<(), ClError> {
    for platform in opencl3::platform::get_platforms()? {
        println!("{}", platform.name()?);
        for device in platform.get_devices(CL_DEVICE_TYPE_ALL)? {
            println!("  {}", Device::new(device).name()?);
        }
    }
    Ok(())
}
