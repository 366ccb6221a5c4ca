//! Inputs for the checks, and the judging of their results.

/// Why a check failed, in words.
pub type Verdict = Result<(), String>;

/// Well-mixed bits that are the same on every run. This is the SplitMix64 generator.
pub(crate) fn random(index: usize) -> u64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Numbers that fit a `uint`.
pub(crate) fn random_words(count: usize) -> Vec<u64> {
    (0..count).map(|index| random(index) >> 32).collect()
}

/// Fails if `mistake` describes any of the `count` results.
pub fn judge(count: usize, mistake: impl Fn(usize) -> Option<String>) -> Verdict {
    let mut mistakes = (0..count).filter_map(mistake);
    match mistakes.next() {
        Some(first) => {
            Err(format!("{first}; {} of {count} results are wrong", mistakes.count() + 1))
        }
        None => Ok(()),
    }
}

/// Compares integers. `expected` gives what a result is called, and its right value.
pub fn compare(results: &[u64], expected: impl Fn(usize) -> (String, u64)) -> Verdict {
    judge(results.len(), |index| {
        let ((name, right), got) = (expected(index), results[index]);
        (got != right).then(|| format!("{name} is {got}, not {right}"))
    })
}
