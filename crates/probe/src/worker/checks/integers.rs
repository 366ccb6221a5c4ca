//! Checks a device's 64-bit arithmetic, its atomic updates and a long loop. These use integers, so
//! every result must be exact.

use std::time::{Duration, Instant};

use clprobe_model::report::Feature;

use super::bench::{Bench, Launch, UNWRITTEN, Width};
use super::results::{Verdict, compare, random, random_words};
use crate::sys::opencl::launch::Range;

pub(crate) fn int64(bench: &mut Bench) -> Verdict {
    const PAIRS: usize = 256;
    type Operation = (&'static str, fn(u64, u64) -> u64);
    let operations: [Operation; _] = [
        ("a + b", u64::wrapping_add),
        ("a * b", u64::wrapping_mul),
        ("mul_hi(a, b)", |a, b| ((u128::from(a) * u128::from(b)) >> 64) as u64),
        ("a / b", |a, b| a / b),
        ("a % b", |a, b| a % b),
        ("a << (b & 63)", |a, b| a << (b & 63)),
    ];
    // The second operands have every length in bits, and are never zero, since they are divisors.
    let pair =
        |index: usize| [random(2 * index), (random(2 * index + 1) | 1 << 63) >> (index % 64)];
    let input: Vec<u64> = (0..PAIRS).flat_map(pair).collect();
    let kernel = bench.build(Feature::Int64, include_str!("kernels/int64.cl"))?;
    let launch = Launch::new(Width::Bits64, &input, PAIRS * operations.len(), Range::of(PAIRS));
    compare(&bench.run(kernel, launch)?, |index| {
        let [a, b] = pair(index / operations.len());
        let (expression, exact) = operations[index % operations.len()];
        (format!("for a = {a} and b = {b}, {expression}"), exact(a, b))
    })
}

/// Checks that atomic updates from many work-items at once lose nothing.
///
/// A CPU runs a short kernel's work-groups one after another, and then even plain additions lose
/// nothing. So the kernel is run for more and more rounds, until it takes so long that its
/// work-groups must overlap.
pub(crate) fn atomics(bench: &mut Bench) -> Verdict {
    const LONG_ENOUGH: Duration = Duration::from_millis(50);
    // The counts are odd, so that the rounds of `atomic_xor` do not cancel out.
    const ROUNDS: [u32; 6] = [1, 5, 21, 85, 341, 1365];
    let kernel = bench.build(Feature::Atomics, include_str!("kernels/atomics.cl"))?;
    let range = Range::of_groups(64, bench.group_size(kernel, 64)?);
    let numbers = random_words(range.work_items);
    let words = || numbers.iter().map(|&word| word as u32);
    // Each counter in the output starts with this value.
    let start = u32::from_ne_bytes([UNWRITTEN; 4]);
    for rounds in ROUNDS {
        let count = u64::from(rounds) * range.work_items as u64;
        let after = |sum: u64| start.wrapping_add(sum as u32);
        let sum = after(u64::from(rounds) * numbers.iter().sum::<u64>());
        let expected = [
            ("the result of atomic_inc", after(count)),
            ("the result of atomic_add", sum),
            ("the result of atomic_xor", words().fold(start, |all, word| all ^ word)),
            ("the result of atomic_min", words().fold(start, u32::min)),
            (
                "the sum of what atomic_inc returned",
                after(count * u64::from(start) + count * (count - 1) / 2),
            ),
            ("the result of atomic_add in local memory", sum),
        ];
        let input = [&[rounds.into()], &numbers[..]].concat();
        let began = Instant::now();
        let results =
            bench.run(kernel, Launch::new(Width::Bits32, &input, expected.len(), range))?;
        compare(&results, |index| (expected[index].0.into(), expected[index].1.into()))?;
        // The first run's time does not count, since it includes compiling.
        if rounds > 1 && began.elapsed() > LONG_ENOUGH {
            break;
        }
    }
    Ok(())
}

/// Checks that a long loop runs to its end. Some drivers end a loop after 65,535 steps, so that a
/// shader cannot hang the display.
pub(crate) fn long_loop(bench: &mut Bench) -> Verdict {
    const STEPS: u32 = 100_000;
    const SEED: u32 = 1;
    let kernel = bench.build(Feature::LongLoop, include_str!("kernels/long_loop.cl"))?;
    let input = [STEPS.into(), SEED.into()];
    let results = bench.run(kernel, Launch::new(Width::Bits32, &input, 1, Range::of(1)))?;
    // Repeat the loop on the host. If the device's result matches an earlier state, that shows the
    // step at which the device stopped.
    let (mut state, mut ended_after) = (SEED, None);
    for step in 0..STEPS {
        if results == [u64::from(state)] {
            ended_after = Some(step);
        }
        state = (state ^ (state >> 15)).wrapping_mul(1_664_525).wrapping_add(step);
    }
    let (got, right) = (results[0], u64::from(state));
    if got == right {
        return Ok(());
    }
    match ended_after {
        Some(steps) => Err(format!(
            "a loop of {STEPS} steps ended after {steps}, so its result is {got}, not {right}"
        )),
        None => Err(format!("the result of a loop of {STEPS} steps is {got}, not {right}")),
    }
}
