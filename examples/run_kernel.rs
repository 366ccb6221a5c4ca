//! Picks the best device without risking a crash, and then squares some numbers on it.
//!
//! Run it with `cargo run --example run_kernel --features opencl3`.

mod squares;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    clprobe::run_worker_if_requested();
    let inventory = clprobe::Probe::new().run()?;
    let Some(best) = inventory.best() else {
        inventory.problems().for_each(|it| eprintln!("{} {}", it.message, it.fix));
        return Err("there is no usable OpenCL device".into());
    };
    let numbers = squares::compute(&best.to_opencl3()?)?;
    println!("{} computed {numbers:?}", best.name());
    Ok(())
}
