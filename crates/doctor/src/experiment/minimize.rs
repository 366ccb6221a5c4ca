//! Finds the smallest change that has an effect, and confirms the effect by repetition.
//!
//! A change is a list of *parts*, such as environment variables to unset. This module knows nothing
//! of OpenCL. The caller supplies a function that tries a set of parts.
//!
//! A driver that fails at random would make any change look like a cure. So a result counts only
//! once it has been repeated, with the change and without it. If those runs simply alternated, a
//! driver that fails at every second start would still pass. So they follow the Thue-Morse
//! sequence, which has no period that a fault at every second or third start could match.

use clprobe_model::report::Outcome;
use clprobe_probe::supervise::parallel_map;

/// The number of confirming runs where other evidence points to the change. A random fault passes
/// for a cure one time in 128, counting the run that found the change.
pub const FEW_RUNS: u32 = 6;
/// The number of confirming runs for a guess, or for the best of many candidates. A random fault
/// passes for a cure one time in 8,192.
pub const MANY_RUNS: u32 = 12;
/// The search gives up if more parts than this are needed together.
const MAX_PARTS: usize = 3;

/// Whether a change had the effect that is sought. `None` is no answer, as after a timeout.
pub type Answer = Option<bool>;

/// Finds the first candidate that has the effect, and returns the smallest set of its parts that
/// still has it.
///
/// `test` tries a set of parts, and is given the empty set for the control. `runs` is the number of
/// confirming runs. An error is the outcome that says why nothing was found.
pub fn minimize<T: Clone + Sync>(
    candidates: &[Vec<T>],
    runs: u32,
    test: impl Fn(&[T]) -> Answer + Sync,
) -> Result<Vec<T>, Outcome> {
    // More workers than cores would only push each other into timeouts.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut outcome = Outcome::NoEffect;
    for batch in candidates.chunks(cores) {
        let answers = parallel_map(batch, |candidate| test(candidate));
        if let Some(index) = answers.iter().position(|answer| *answer == Some(true)) {
            let smallest = narrow(&batch[index], |set| test(set) == Some(true));
            confirm(smallest.as_ref().unwrap_or(&batch[index]), runs, &test)?;
            return smallest.ok_or(Outcome::NoAnswer);
        }
        if answers.contains(&None) {
            outcome = Outcome::NoAnswer;
        }
    }
    Err(outcome)
}

/// Reduces a set that has the effect to the parts that are needed, in their original order. Returns
/// `None` if the set is empty, or if more than [`MAX_PARTS`] seem to be needed.
///
/// Each round bisects for the shortest prefix of `set` that has the effect together with the parts
/// found so far. The last part of that prefix must be needed. If the needed parts are not yet
/// enough, the next round searches the parts before that one.
fn narrow<T: Clone>(mut set: &[T], has_effect: impl Fn(&[T]) -> bool) -> Option<Vec<T>> {
    let mut needed = Vec::new();
    while needed.len() < MAX_PARTS {
        let lengths: Vec<_> = (1..set.len()).collect();
        let last = lengths.partition_point(|&end| !has_effect(&[&set[..end], &needed].concat()));
        needed.insert(0, set.get(last)?.clone());
        set = &set[..last];
        if set.is_empty() || has_effect(&needed) {
            // A run without an answer can have led the bisection past the part that matters.
            if needed.len() > 1 && has_effect(&needed[..needed.len() - 1]) {
                needed.pop();
            }
            return Some(needed);
        }
    }
    None
}

/// Makes `runs` runs, some with the change and some of the control.
///
/// If the control ever shows the effect, the fault is intermittent. If the change ever fails to
/// show it, there is no answer. The remaining runs of the control are still made then, since they
/// may show that the fault is intermittent.
fn confirm<T>(change: &[T], runs: u32, test: impl Fn(&[T]) -> Answer) -> Result<(), Outcome> {
    let mut is_reliable = true;
    for run in 0..runs {
        // The parity of the number of set bits is the Thue-Morse sequence.
        let is_with_change = run.count_ones() % 2 == 1;
        if is_with_change {
            is_reliable = is_reliable && test(change) == Some(true);
        } else if test(&[]).ok_or(Outcome::NoAnswer)? {
            return Err(Outcome::Intermittent);
        }
    }
    if is_reliable { Ok(()) } else { Err(Outcome::NoAnswer) }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    fn everything() -> [Vec<u32>; 1] {
        [(0..23).collect()]
    }

    #[test]
    fn finds_one_or_two_needed_parts_at_any_position() {
        for (a, b) in (0..23).flat_map(|b| [(b, b), (b / 2, b)]) {
            let mut expected = vec![a, b];
            expected.dedup();
            let test = |set: &[u32]| Some(set.contains(&a) && set.contains(&b));
            assert_eq!(minimize(&everything(), FEW_RUNS, test), Ok(expected));
        }
    }

    #[test]
    fn a_periodic_fault_is_not_blamed_on_any_change() {
        for (period, phase) in
            (2..8).flat_map(|period| (0..period).map(move |phase| (period, phase)))
        {
            for mostly_works in [true, false] {
                let starts = AtomicU32::new(phase);
                let test = |_: &[u32]| {
                    Some(
                        starts.fetch_add(1, Ordering::Relaxed).is_multiple_of(period)
                            != mostly_works,
                    )
                };
                assert!(minimize(&everything(), MANY_RUNS, test).is_err(), "{period} {phase}");
            }
        }
    }

    #[test]
    fn a_timeout_does_not_rule_a_change_out() {
        let candidates = [vec![1], vec![2]];
        assert_eq!(minimize(&candidates, FEW_RUNS, |_| Some(false)), Err(Outcome::NoEffect));
        let times_out = |set: &[u32]| (set != [2]).then_some(false);
        assert_eq!(minimize(&candidates, FEW_RUNS, times_out), Err(Outcome::NoAnswer));
        assert_eq!(minimize(&candidates, FEW_RUNS, |_| Some(true)), Err(Outcome::Intermittent));
    }
}
