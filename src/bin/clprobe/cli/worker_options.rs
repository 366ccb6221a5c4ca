//! Turns the command-line options into settings for the workers, the child processes that load
//! drivers.
//!
//! The options that matter here are for people who write drivers: `--in-process` and
//! `--driver-output`. The spinner is also connected here.

use std::sync::Arc;

use clprobe_probe::Route;
use clprobe_probe::supervise::WorkerOptions;
use clprobe_probe::worker::protocol::Role;

use super::options::Options;
use super::progress::Progress;

pub fn worker_options(options: &Options) -> WorkerOptions {
    // `--in-process` loads one kind of library in this process: the loader if it is in use, and
    // otherwise the drivers.
    let role =
        if matches!(options.route(), Route::Loader(_)) { Role::Loader } else { Role::Driver };
    let progress = Arc::new(Progress::new());
    let mut workers = WorkerOptions {
        in_process: options.in_process.in_process.then_some(role),
        ..WorkerOptions::default()
    };
    if options.probing.driver_output {
        let progress = progress.clone();
        workers.on_output = Some(Box::new(move |output| progress.show_output(output)));
    }
    WorkerOptions { on_wait: Some(Box::new(move |call| progress.show_wait(call))), ..workers }
}
