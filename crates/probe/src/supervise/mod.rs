//! Starts and watches workers, and never waits for a worker process without a timeout.
//!
//! A worker is a child process that loads OpenCL drivers, so that a driver's crash or hang cannot
//! take clprobe down. This module is the main process's side, and [`crate::worker`] is the child's.
//! Other code makes a [`Session`] from a [`Launch`], and sends requests through the session.

mod captured_output;
mod launch;
mod parallel;
mod process;
mod session;
mod supervisor;
mod thread;
mod worker;

pub use launch::{Launch, Variables};
pub use parallel::{in_background, joined, parallel_map};
pub use session::{Interruption, Session, Step};
pub use supervisor::{Supervisor, WorkerOptions};
