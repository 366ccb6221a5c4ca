//! `cargo bench` prints the figures of docs/performance.md, which also gives the method.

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

/// Starts a Markdown table whose first column is words, and whose others are figures.
fn heading(titles: &[&str]) {
    println!("\n| {} |\n|---|{}", titles.join(" | "), "--:|".repeat(titles.len() - 1));
}
