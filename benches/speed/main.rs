//! The benchmark. It prints Markdown tables of figures for `docs/performance.md`, which also
//! describes the method.
//!
//! `cargo bench` runs every part, and `cargo bench -- drivers files` runs the parts that it names.
//!
//! | Part | What it measures |
//! |---|---|
//! | `drivers` | clprobe against clinfo and the floor, with all of this machine's OpenCL drivers |
//! | `alone` | The same, with only PoCL's driver and with only NVIDIA's |
//! | `uncached` | `--json` against clinfo's, with those drivers' caches of compiled kernels off |
//! | `checks` | `test --full` on each device |
//! | `own` | clprobe's own cost, with a fake driver that answers at once |
//! | `layer` | How much `doctor` slows down a program that it observes |
//! | `files` | The time and memory needed to read and compare large reports |
//!
//! The *floor* is `benches/floor.rs`, the smallest program that lists devices. The benchmark needs
//! clinfo and GNU `time`. `setup.rs` lists the environment variables that choose other programs to
//! measure.

mod files;
mod layer;
mod own_cost;
mod real_drivers;
mod setup;
mod timing;

use anyhow::{Result, ensure};
use setup::Setup;

type Part = fn(&Setup) -> Result<()>;

const PARTS: [(&str, Part); 7] = [
    ("drivers", real_drivers::together),
    ("alone", real_drivers::each_alone),
    ("uncached", real_drivers::without_kernel_caches),
    ("checks", real_drivers::checks),
    ("own", own_cost::measure),
    ("layer", layer::measure),
    ("files", files::measure),
];

const MIB: f64 = (1 << 20) as f64;

fn main() -> Result<()> {
    // Cargo passes `--bench` to every benchmark.
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names = PARTS.map(|(name, _)| name);
    for word in &chosen {
        ensure!(names.contains(&word.as_str()), "`{word}` is none of {}", names.join(", "));
    }
    let setup = Setup::new()?;
    for (name, measure) in PARTS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            measure(&setup)?;
        }
    }
    Ok(())
}

/// Starts a Markdown table. Its first column is for text, and the others are right-aligned for
/// figures.
fn print_heading(titles: &[&str]) {
    println!("\n| {} |\n|---|{}", titles.join(" | "), "--:|".repeat(titles.len() - 1));
}
