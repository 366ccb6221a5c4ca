//! Recognises the words that appear in reports from any machine, so that redaction leaves them
//! alone.
//!
//! clprobe hides user names, host names and secrets by replacing them wherever they occur. But a
//! user may be called `nvidia`, a host `tesla`, and a password may be `none`. Replacing such a word
//! everywhere would change what the report says, and the gaps would show everyone what the word
//! was.

use std::collections::HashSet;
use std::sync::LazyLock;

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};

use super::{DRIVERS, causes, ids};
use crate::catalog::glossary;
use crate::report::Maker;
use crate::report::schema::schema;

/// Words from the names of devices, platforms and systems, after which people name their machines.
const PRODUCTS: &str = "\
    aarch64 accelerated adreno almalinux ampere android arch arctic battlemage beignet blackwell bookworm \
    broadwell bullseye centos clover computing core cortex cuda debian emulation epyc fedora firepro \
    gentoo geforce graphics grace haswell hopper instinct iris jetson language laptop llvmpipe mali \
    manjaro mesa microsoft mint mobile navi neoverse nixos opensuse orin parallel phoenix polaris \
    portable processor pthread quadro radeon radeonsi raphael raspberry rembrandt rocky rtx rusticl \
    ryzen server skylake snapdragon super tegra tesla threadripper titan tonga trixie ubuntu ultra \
    vega videocore volta workstation x86_64 xavier xeon";

/// Whether the character can be part of a word. A word may be an id such as `driver-crashed`, or a
/// key such as `max_samplers`.
pub fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Whether clprobe or a well-known driver uses this word, ignoring case.
pub fn is_common_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        // The schema has every key and every fixed value. Its descriptions appear in no report.
        let mut schema = schema();
        let drop_description = |part: &mut Schema| drop(part.remove("description"));
        RecursiveTransform(drop_description).transform(&mut schema);
        let mut words = schema.as_value().to_string();
        let codes = ids::ALL.iter().chain(causes::ALL);
        let others = codes
            .flat_map(|code| [code.name, code.help, code.fix])
            .chain(Maker::all().map(Maker::name))
            .chain(DRIVERS.iter().flat_map(|driver| driver.platforms).copied())
            .chain(glossary::extensions_and_features())
            .chain(glossary::ERRORS.iter().map(|(_, name, _)| *name))
            .chain([PRODUCTS]);
        words.extend(others.flat_map(|text| [" ", text]));
        let whole = words.split(|c| !is_word_character(c));
        let with_parts = whole.flat_map(|word| word.split(['_', '-']).chain([word]));
        with_parts.map(str::to_lowercase).collect()
    });
    WORDS.contains(&word.to_lowercase())
}

/// Whether the word looks like a model number, such as `h100`, `rtx4090` or `gfx90a`. That means
/// that one of its first four characters is a digit.
pub fn is_model_number(word: &str) -> bool {
    word.find(|c: char| c.is_ascii_digit()).is_some_and(|letters| letters <= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_that_a_report_can_hold_are_common() {
        for word in ["NVIDIA", "none", "max_samplers", "samplers", "driver-crashed", "tesla"] {
            assert!(is_common_word(word), "{word}");
        }
        // The schema has this word, but only in a description.
        assert!(schema().as_value().to_string().contains("pixel"));
        assert!(!is_common_word("pixel"));
    }
}
