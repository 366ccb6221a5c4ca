//! Picks the best device without risking a crash, and then squares some numbers on it.
//!
//! Run it with `cargo run --example run_kernel --features opencl3`.

mod squares;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    // clprobe starts this program again to load the drivers. In that process, this call does not
    // return.
    clprobe::run_worker_if_requested();
    let inventory = clprobe::Probe::new().run()?;
    let Some(best) = inventory.best() else {
        for problem in inventory.problems() {
            eprintln!("{} {}", problem.message, problem.fix);
        }
        return Err("there is no usable OpenCL device".into());
    };
    let numbers = squares::compute(&best.to_opencl3()?)?;
    println!("{} computed {numbers:?}", best.name());
    Ok(())
}
