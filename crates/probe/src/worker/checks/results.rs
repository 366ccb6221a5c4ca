//! Makes repeatable inputs for the checks, and turns wrong results into a message.

/// The outcome of a check. The error is a sentence that says why the check failed.
pub type Verdict = Result<(), String>;

/// The pseudo-random number at `index`, which is the same on every run. This is the SplitMix64
/// generator.
pub(crate) fn random(index: usize) -> u64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Pseudo-random numbers that fit in 32 bits, which is OpenCL C's `uint`.
pub(crate) fn random_words(count: usize) -> Vec<u64> {
    (0..count).map(|index| random(index) >> 32).collect()
}

/// Calls `mistake` with the index of each of `count` results. If it describes any as wrong, the
/// check fails with the first description and the number of wrong results.
pub fn judge(count: usize, mistake: impl Fn(usize) -> Option<String>) -> Verdict {
    let mut mistakes = (0..count).filter_map(mistake);
    match mistakes.next() {
        Some(first) => {
            Err(format!("{first}; {} of {count} results are wrong", mistakes.count() + 1))
        }
        None => Ok(()),
    }
}

/// Compares results exactly. For each index, `expected` returns what the message should call the
/// result, and its right value.
pub fn compare(results: &[u64], expected: impl Fn(usize) -> (String, u64)) -> Verdict {
    judge(results.len(), |index| {
        let ((name, right), got) = (expected(index), results[index]);
        (got != right).then(|| format!("{name} is {got}, not {right}"))
    })
}
