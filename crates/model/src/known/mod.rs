//! What clprobe knows before it looks at a machine. These modules are mostly tables.
//!
//! - [`ids`] and [`causes`] list the kinds of finding and their causes. Each row is a [`Code`].
//! - [`DRIVERS`] has a [`KnownDriver`] for each well-known OpenCL driver.
//! - [`hardware`] says which drivers can serve which GPUs.
//! - [`packages`] names the package that provides each driver in each distribution.
//! - The rest classify text: drivers' messages, compilers' logs, the names of environment
//!   variables, and words that are too common to be secrets.

mod build_logs;
pub mod causes;
mod code;
mod driver;
mod drivers;
pub mod hardware;
pub mod ids;
mod messages;
pub mod packages;
mod variables;
mod vocabulary;

pub use build_logs::*;
pub use code::{Code, Link, Topic};
pub use driver::*;
pub use drivers::*;
pub use messages::*;
pub use variables::*;
pub use vocabulary::{is_common_word, is_model_number, is_word_character};

#[cfg(test)]
mod tests {
    /// Fixes are shown in the Markdown that `clprobe report` writes, where advice to run that
    /// command would be circular.
    #[test]
    fn no_fix_suggests_the_report_command() {
        for code in super::ids::ALL.iter().chain(super::causes::ALL) {
            assert!(!code.fix.contains("clprobe report"), "{}", code.name);
        }
    }
}
