//! The benchmark's part `own`: what clprobe itself costs. The test driver answers at once, so no
//! real driver's start is in these times.

use std::time::Duration;

use anyhow::Result;

use crate::setup::{Setup, command};
use crate::timing::{Schedule, peak_memory};
use crate::{MIB, print_heading};

const QUICK: Schedule = Schedule { turns: 35, pause: Duration::ZERO };
const SLOWER: Schedule = Schedule { turns: 3, ..QUICK };

pub fn measure(setup: &Setup) -> Result<()> {
    let one_device = setup.fake_drivers(1, 1, "")?;
    // This variable's value also occurs in the report, so clprobe must check whether it is a
    // secret.
    let with_variable =
        [one_device.clone(), vec![("CUDA_HOME", "OpenCL 3.0 CUDA".into())]].concat();
    let mut rows = vec![
        ("The floor, one device", command(&setup.floor()?, &[], &one_device)),
        ("`--json`, one device", setup.clprobe(&["--json"], &one_device)),
        ("The same, with a variable to check", setup.clprobe(&["--json"], &with_variable)),
        ("The tables, one device", setup.clprobe(&[], &one_device)),
    ];
    if let Some(baseline) = &setup.baseline {
        rows.push((
            "The baseline's `--json`, one device",
            command(baseline, &["--json"], &one_device),
        ));
        rows.push(("The baseline's tables, one device", command(baseline, &[], &one_device)));
    }
    let (measures, mut commands): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let times = QUICK.time_all(&mut commands, 0)?;
    print_heading(&["With the test driver", "Result"]);
    for (measure, time) in measures.iter().zip(times) {
        println!("| {measure} | {:.1} ms |", time.exit);
    }

    let many = setup.clprobe(&["--json"], &setup.fake_drivers(1, 256, "")?);
    let memory = peak_memory(&many)?;
    let time = SLOWER.time(many, 0)?.exit;
    println!("| `--json`, 256 devices | {time:.0} ms and {memory:.0} MiB |");

    let slow = setup.fake_drivers(4, 1, "fault load sleep 300")?;
    let time = SLOWER.time(setup.clprobe(&["--json", "--isolate"], &slow), 0)?.exit;
    println!("| `--isolate`, four drivers that each take 300 ms to start | {time:.0} ms |");

    let size = setup.clprobe.metadata()?.len() as f64 / MIB;
    println!("| The size of the binary | {size:.2} MiB |");
    Ok(())
}
