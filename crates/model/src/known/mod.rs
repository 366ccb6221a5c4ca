//! What clprobe knows before it looks at a machine. These are tables, with little code.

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
    /// A fix is shown in the Markdown that this command writes.
    #[test]
    fn no_fix_sends_its_reader_to_the_report_command() {
        for code in super::ids::ALL.iter().chain(super::causes::ALL) {
            assert!(!code.fix.contains("clprobe report"), "{}", code.name);
        }
    }
}
