//! The glossary that `clprobe explain` prints from.
//!
//! It explains extensions, optional features of the kernel language, error codes, Windows's crash
//! codes and general terms. Parameters are not here, since each has its help text in its own row.

mod errors;
mod extensions;
mod features;
mod statuses;
mod words;

pub use errors::ERRORS;
pub use extensions::extensions;
pub use features::MEANINGS as FEATURES;
pub use statuses::{DELAY_LOAD_FAILED, STATUSES};
pub use words::{WORDS, Word};

/// The names of all known extensions and OpenCL C features. Each of them is a valid condition on
/// its own, as in `require cl_khr_fp64`.
pub(crate) fn extensions_and_features() -> impl Iterator<Item = &'static str> {
    extensions().chain(FEATURES.iter().copied()).map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::catalog::Scope;

    #[test]
    fn no_name_is_explained_twice() {
        let words = WORDS.iter().flat_map(|word| word.names).copied();
        let errors = ERRORS.iter().map(|(_, name, _)| *name);
        let mut seen = HashSet::new();
        for name in extensions_and_features().chain(words).chain(errors) {
            assert!(seen.insert(name), "{name}");
        }
    }

    #[test]
    fn every_extension_that_adds_a_parameter_is_explained() {
        let known: HashSet<_> = extensions_and_features().collect();
        let params = Scope::ALL.into_iter().flat_map(Scope::params);
        let unknown: Vec<_> = params
            .flat_map(|param| param.extensions)
            .filter(|name| !known.contains(*name))
            .collect();
        assert!(unknown.is_empty(), "add a row in glossary/extensions/ for {unknown:?}");
    }

    #[test]
    fn every_error_that_a_report_can_name_is_explained_under_that_name() {
        let unknown = opencl3::error_codes::error_text(1);
        for code in -1200..=0 {
            let name = opencl3::error_codes::error_text(code);
            let is_explained = ERRORS.iter().any(|error| (error.0, error.1) == (code, name));
            assert!(name == unknown || is_explained, "{code} {name}");
        }
    }
}
