//! Lists each OpenCL device's name and memory, and any driver that failed.
//!
//! Run it with `cargo run --example devices`.

use std::time::Duration;

use clprobe::params::GLOBAL_MEM_SIZE;

fn main() -> Result<(), clprobe::Error> {
    // clprobe starts this program again to load the drivers. In that process, this call does not
    // return.
    clprobe::run_worker_if_requested();
    print_devices()
}

fn print_devices() -> Result<(), clprobe::Error> {
    let inventory = clprobe::Probe::new().timeout(Duration::from_secs(5)).run()?;
    for device in inventory.devices() {
        let mebibytes = device.get(GLOBAL_MEM_SIZE).unwrap_or(0) >> 20;
        let remark = if device.is_usable() { "" } else { " (not usable)" };
        println!("{} {}, {mebibytes} MiB{remark}", device.id(), device.name());
    }
    for driver in inventory.failed_drivers() {
        println!("{} {}", driver.library, driver.failure);
    }
    Ok(())
}
