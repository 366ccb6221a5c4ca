//! Picks a working device that meets some conditions, and starts a child process that computes on
//! it.
//!
//! An OpenCL program loads every installed driver, so one driver that crashes takes down every such
//! program on the machine. This program survives. Only clprobe's workers, which are separate
//! processes, load all the drivers. The child loads only the chosen device's driver.
//!
//! Run it with `cargo run --example choose_device -- gpu fp64`, or with any other conditions that
//! `clprobe require` takes.

mod squares;

use std::error::Error;
use std::process::{Command, ExitCode};

use clprobe::Condition;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // clprobe starts this program again to load the drivers. In that process, this call does not
    // return.
    clprobe::run_worker_if_requested();
    let words: Vec<String> = std::env::args().skip(1).collect();
    if words == ["--child"] {
        return compute_on_first_device();
    }
    let conditions: Vec<Condition> = words.iter().map(|word| word.parse()).collect::<Result<_, _>>()?;

    let inventory = clprobe::Probe::new().run()?;
    for driver in inventory.failed_drivers() {
        println!("Avoiding {}, which {}.", driver.library, driver.failure);
    }
    for device in inventory.devices() {
        if !conditions.iter().all(|condition| device.meets(condition)) {
            continue;
        }
        let test = device.test_kernel()?;
        println!("{} {test}.", device.name());
        if test.passed() {
            // These variables make the chosen device the first one that the child finds.
            let mut child = Command::new(std::env::current_exe()?);
            let status = child.arg("--child").envs(device.variables()?).status()?;
            return Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
    }
    Err("no working device meets the conditions".into())
}

/// An ordinary OpenCL program, which knows nothing of clprobe and takes the first device.
fn compute_on_first_device() -> Result<ExitCode, Box<dyn Error>> {
    let platform = *opencl3::platform::get_platforms()?.first().ok_or("there is no platform")?;
    let devices = platform.get_devices(CL_DEVICE_TYPE_ALL)?;
    let device = Device::new(*devices.first().ok_or("there is no device")?);
    println!("The child computed {:?} on {}.", squares::compute(&device)?, device.name()?);
    Ok(ExitCode::SUCCESS)
}
