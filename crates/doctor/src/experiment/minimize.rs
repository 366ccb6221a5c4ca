//! The one minimiser: finds the smallest change that makes a difference, and confirms it.
//!
//! A driver that fails at random would make any change look like a cure. So a result counts only
//! once it has been repeated, with the change and without it. Those runs follow the Thue-Morse
//! sequence, which has no period that a fault of every second or third start could match.

use clprobe_model::report::Outcome;
use clprobe_probe::supervise::side_by_side;

/// The confirming runs where other evidence points to the change. Chance passes one time in 128.
pub const FEW_RUNS: u32 = 6;
/// Those for a guess, or for the best of many candidates. Chance passes one time in 8,192.
pub const MANY_RUNS: u32 = 12;
const MOST_PARTS: usize = 3;

/// Whether a change had the effect that is sought. `None` is no answer, as after a timeout.
pub type Answer = Option<bool>;

/// The smallest part of the first candidate that has the effect. `test` tries a set of parts, and
/// the empty set stands for things as they are.
pub fn minimize<T: Clone + Sync>(
    candidates: &[Vec<T>],
    runs: u32,
    test: impl Fn(&[T]) -> Answer + Sync,
) -> Result<Vec<T>, Outcome> {
    // More workers than cores would only push each other into timeouts.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut otherwise = Outcome::NoEffect;
    for batch in candidates.chunks(cores) {
        let answers = side_by_side(batch, |candidate| test(candidate));
        if let Some(index) = answers.iter().position(|answer| *answer == Some(true)) {
            let smallest = narrow(&batch[index], |set| test(set) == Some(true));
            confirm(smallest.as_ref().unwrap_or(&batch[index]), runs, &test)?;
            return smallest.ok_or(Outcome::NoAnswer);
        }
        if answers.contains(&None) {
            otherwise = Outcome::NoAnswer;
        }
    }
    Err(otherwise)
}

/// Bisects for the shortest start of the set that has the effect. Its last part is needed. If that
/// is not enough, another needed part is among those before it. The parts keep their order.
fn narrow<T: Clone>(mut set: &[T], has_effect: impl Fn(&[T]) -> bool) -> Option<Vec<T>> {
    let mut needed = Vec::new();
    while needed.len() < MOST_PARTS {
        let lengths = Vec::from_iter(1..set.len());
        let last = lengths.partition_point(|&end| !has_effect(&[&set[..end], &needed].concat()));
        needed.insert(0, set.get(last)?.clone());
        set = &set[..last];
        if set.is_empty() || has_effect(&needed) {
            // A run without an answer can have led the bisection past the part that matters.
            let is_spare = needed.len() > 1 && has_effect(&needed[..needed.len() - 1]);
            needed.truncate(needed.len() - usize::from(is_spare));
            return Some(needed);
        }
    }
    None
}

fn confirm<T>(change: &[T], runs: u32, test: impl Fn(&[T]) -> Answer) -> Result<(), Outcome> {
    let mut is_reliable = true;
    for run in 0..runs {
        if run.count_ones() % 2 == 1 {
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
    fn one_needed_part_or_two_are_found_wherever_they_stand() {
        for (a, b) in (0..23).flat_map(|b| [(b, b), (b / 2, b)]) {
            let mut expected = vec![a, b];
            expected.dedup();
            let test = |set: &[u32]| Some(set.contains(&a) && set.contains(&b));
            assert_eq!(minimize(&everything(), FEW_RUNS, test), Ok(expected));
        }
    }

    #[test]
    fn a_fault_of_every_nth_start_has_no_cause() {
        for (period, phase) in (2..8).flat_map(|period| (0..period).map(move |it| (period, it))) {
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
    fn only_answers_rule_a_change_out() {
        let candidates = [vec![1], vec![2]];
        assert_eq!(minimize(&candidates, FEW_RUNS, |_| Some(false)), Err(Outcome::NoEffect));
        let times_out = |set: &[u32]| (set != [2]).then_some(false);
        assert_eq!(minimize(&candidates, FEW_RUNS, times_out), Err(Outcome::NoAnswer));
        assert_eq!(minimize(&candidates, FEW_RUNS, |_| Some(true)), Err(Outcome::Intermittent));
    }
}
