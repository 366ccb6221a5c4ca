//! Checks the ways in which work-items cooperate.
//!
//! A *work-item* is one of the many copies of a kernel that a device runs. A *work-group* is a
//! batch of work-items that can wait for each other and share *local memory*. A *sub-group* is a
//! part of a work-group whose members can exchange values directly.

use clprobe_model::limits::MIB;
use clprobe_model::report::Feature;

use super::bench::{Bench, Launch, Width};
use super::results::{Verdict, compare, random_words};
use crate::sys::opencl::launch::Range;

/// How many work-groups each check runs.
const GROUPS: usize = 2;
const ORDINARY_GROUP: usize = 64;
/// This and the next constant cap what a device claims, which keeps the checks small.
const LARGEST_GROUP: usize = 1 << 16;
const MOST_LOCAL_BYTES: u64 = MIB as u64;
/// A driver may keep a little local memory for the kernel's own use.
const RESERVED_LOCAL_BYTES: u64 = 1024;

/// Checks that nearly all the local memory that the device claims is usable. Each work-group fills
/// its local memory, and each work-item then sums words that others wrote.
pub(crate) fn local_memory(bench: &mut Bench) -> Verdict {
    let claimed = bench.claims.local_bytes.min(MOST_LOCAL_BYTES);
    let words = ((claimed - RESERVED_LOCAL_BYTES.min(claimed / 2)) / 4) as usize;
    let kernel = bench.build(Feature::LocalMemory, include_str!("kernels/local_memory.cl"))?;
    let group = bench.group_size(kernel, ORDINARY_GROUP)?;
    let (seeds, range) = (random_words(GROUPS), Range::of_groups(GROUPS, group));
    let input = [&[words as u64], &seeds[..]].concat();
    let launch = Launch::new(Width::Bits32, &input, range.work_items, range);
    let results = bench.run(kernel, Launch { local_bytes: Some(4 * words), ..launch })?;
    compare(&results, |item| {
        let seed = seeds[item / group] as u32;
        let read = (item % group..words).step_by(group).map(|i| seed ^ (words - 1 - i) as u32);
        let sum = read.fold(0_u32, |sum, word| sum.wrapping_mul(31).wrapping_add(word));
        (format!("work-item {item}'s sum over {} bytes", 4 * words), sum.into())
    })
}

/// Checks the largest work-group that the device and the kernel allow. Each work-item passes a
/// number to the work-item at the other end of its group.
pub(crate) fn max_work_group(bench: &mut Bench) -> Verdict {
    let kernel = bench.build(Feature::MaxWorkGroup, include_str!("kernels/max_work_group.cl"))?;
    let group = bench.group_size(kernel, LARGEST_GROUP)?;
    let range = Range::of_groups(GROUPS, group);
    let input = random_words(range.work_items);
    let results = bench.run(kernel, Launch::new(Width::Bits32, &input, 2 * input.len(), range))?;
    compare(&results, |index| {
        let item = index / 2;
        let opposite = item / group * group + group - 1 - item % group;
        let (verb, source) = if index % 2 == 0 { ("sent", item) } else { ("received", opposite) };
        (format!("in a work-group of {group}, what work-item {item} {verb}"), input[source])
    })
}

/// Checks the sub-group functions. The driver chooses how to divide a work-group, so the expected
/// results are worked out from the sub-group that each work-item reports.
pub(crate) fn sub_groups(bench: &mut Bench) -> Verdict {
    const RESULTS_EACH: usize = 6;
    let kernel = bench.build(Feature::SubGroups, include_str!("kernels/sub_groups.cl"))?;
    let group = bench.group_size(kernel, 2 * ORDINARY_GROUP)?;
    let range = Range::of_groups(GROUPS, group);
    let input = random_words(range.work_items);
    let launch = Launch::new(Width::Bits32, &input, RESULTS_EACH * input.len(), range);
    let results = bench.run(kernel, launch)?;

    let sub_group_of = |item: usize| results[RESULTS_EACH * item];
    let place_of = |item: usize| results[RESULTS_EACH * item + 1];
    let sum = |items: &[usize]| items.iter().map(|&item| input[item]).sum::<u64>() & 0xFFFF_FFFF;
    compare(&results, |index| {
        let item = index / RESULTS_EACH;
        let first_of_group = item / group * group;
        let mut members: Vec<usize> = (first_of_group..first_of_group + group).collect();
        members.retain(|&other| sub_group_of(other) == sub_group_of(item));
        members.sort_by_key(|&member| place_of(member));
        let place = members.iter().take_while(|&&member| member != item).count();
        // The driver numbers the sub-groups, so an id is surely wrong only if it is past the size
        // of the work-group.
        let possible_id = if sub_group_of(item) < group as u64 { sub_group_of(item) } else { 0 };
        let expected: [_; RESULTS_EACH] = [
            ("get_sub_group_id", possible_id),
            ("get_sub_group_local_id", place as u64),
            ("get_sub_group_size", members.len() as u64),
            ("sub_group_broadcast", input[members[0]]),
            ("sub_group_reduce_add", sum(&members)),
            ("sub_group_scan_inclusive_add", sum(&members[..=place])),
        ];
        let (function, right) = expected[index % RESULTS_EACH];
        (format!("{function} in work-item {item}"), right)
    })
}
