//! What clprobe itself costs, with the test driver, which answers at once.

use std::time::Duration;

use anyhow::Result;

use crate::setup::{Setup, command};
use crate::timing::{Schedule, peak_memory};
use crate::{MIB, heading};

const QUICK: Schedule = Schedule { turns: 35, pause: Duration::ZERO };
const SLOWER: Schedule = Schedule { turns: 3, ..QUICK };

pub fn measure(setup: &Setup) -> Result<()> {
    let one = setup.imitate(1, 1, "")?;
    // Its value is in the report, which must then be checked for secrets.
    let with_variable = [one.clone(), vec![("CUDA_HOME", "OpenCL 3.0 CUDA".into())]].concat();
    let mut rows = vec![
        ("The floor, one device", command(&setup.floor()?, &[], &one)),
        ("`--json`, one device", setup.clprobe(&["--json"], &one)),
        ("The same, with a variable to check", setup.clprobe(&["--json"], &with_variable)),
        ("The tables, one device", setup.clprobe(&[], &one)),
    ];
    if let Some(baseline) = &setup.baseline {
        rows.push(("The baseline's `--json`, one device", command(baseline, &["--json"], &one)));
        rows.push(("The baseline's tables, one device", command(baseline, &[], &one)));
    }
    let (measures, mut commands): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let times = QUICK.race(&mut commands, 0)?;
    heading(&["With the test driver", "Result"]);
    for (measure, time) in measures.iter().zip(times) {
        println!("| {measure} | {:.1} ms |", time.exit);
    }

    let many = setup.clprobe(&["--json"], &setup.imitate(1, 256, "")?);
    let (memory, time) = (peak_memory(&many)?, SLOWER.time(many, 0)?.exit);
    println!("| `--json`, 256 devices | {time:.0} ms and {memory:.0} MiB |");

    let slow = setup.imitate(4, 1, "fault load sleep 300")?;
    let time = SLOWER.time(setup.clprobe(&["--json", "--isolate"], &slow), 0)?.exit;
    println!("| `--isolate`, four drivers that each take 300 ms to start | {time:.0} ms |");

    let size = setup.clprobe.metadata()?.len() as f64 / MIB;
    println!("| The size of the binary | {size:.2} MiB |");
    Ok(())
}
