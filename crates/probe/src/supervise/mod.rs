//! Runs workers, and never waits on one without a limit.

mod launch;
mod parallel;
mod printed;
mod process;
mod session;
mod supervisor;
mod thread;
mod worker;

pub use launch::{Launch, Variables};
pub use parallel::{in_background, joined, side_by_side};
pub use session::{Interruption, Session, Step};
pub use supervisor::{Supervisor, WorkerOptions};
