//! Made-up machines, and the scripts of their drivers.

mod machine;
mod outcome;
pub mod scripts;

pub use machine::Machine;
pub use outcome::{Outcome, device, finding, ids, problems};
