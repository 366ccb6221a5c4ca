//! The options for people who write drivers.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;
use clprobe_probe::Route;
use clprobe_probe::supervise::WorkerOptions;
use clprobe_probe::worker::protocol::Role;

use super::progress::Progress;

#[derive(Args)]
#[command(next_help_heading = "For driver developers")]
pub struct Debugging {
    /// Pass what drivers print to standard error as it comes
    #[arg(long, global = true)]
    driver_output: bool,
    /// Load drivers in this process, for gdb, Valgrind and sanitizers. Nothing survives a crash
    #[arg(long, global = true, conflicts_with_all = ["from", "isolate"])]
    in_process: bool,
}

impl Debugging {
    /// Takes our two options from among clinfo's flags. clinfo shows what drivers print, so the
    /// drop-in does too.
    pub fn of_drop_in(words: &mut Vec<OsString>) -> Self {
        let in_process = words.iter().any(|word| word == "--in-process");
        words.retain(|word| word != "--in-process" && word != "--driver-output");
        Self { driver_output: true, in_process }
    }

    pub fn worker_options(&self, route: &Route) -> WorkerOptions {
        let role = if matches!(route, Route::Loader(_)) { Role::Loader } else { Role::Driver };
        let progress = Arc::new(Progress::new());
        let mut options = WorkerOptions {
            in_process: self.in_process.then_some(role),
            ..WorkerOptions::default()
        };
        if self.driver_output {
            let progress = progress.clone();
            options.on_output = Some(Box::new(move |output| progress.show_output(output)));
        }
        WorkerOptions { on_wait: Some(Box::new(move |call| progress.show_wait(call))), ..options }
    }
}
