//! The entry points for observing a program on Linux and Windows.
//!
//! [`observe_command`] runs the user's command to its end. Meanwhile it collects the records of
//! clprobe's OpenCL layer, polls the command's processes, and forwards signals. [`observe_process`]
//! takes one look at a process that is already running.

use std::ffi::{OsStr, OsString};
use std::io::{IsTerminal, stderr, stdin};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clprobe_probe::discover;
use clprobe_probe::sys::process;

use super::process_tree::ProcessTree;
use super::records::Records;
use super::system::{self, Tracing};
use super::{ObservedProcess, Options, choice, infer_from_files};
use crate::sys::launch;
use crate::sys::signals::SignalRelay;

/// A wait that is shorter than this needs no message.
const QUIET_WAIT: Duration = Duration::from_secs(1);
/// How long to wait for background processes if there is no terminal, and so nobody who could press
/// Ctrl-C.
const UNATTENDED_WAIT: Duration = Duration::from_secs(5);

/// Describes a running process, or a descendant of it that has loaded OpenCL.
pub fn observe_process(id: u32) -> Result<ObservedProcess> {
    let mut observed = system::read_process(&discover::system(), id)?;
    observed.record.calls_not_seen =
        Some("a layer cannot be added to a process that is already running".into());
    Ok(observed)
}

/// Runs a command to its end, and describes the process in it that used OpenCL. The command's
/// standard output goes to our standard error.
pub fn observe_command(
    program: &OsStr,
    arguments: &[OsString],
    options: &Options,
) -> Result<ObservedProcess> {
    let system = discover::system();
    let mut command = launch::command(program, arguments);
    // Standard output is for the report.
    command.stdout(std::io::stderr());
    let records = Records::inject_layer(&mut command);
    let tracing = Tracing::prepare(&mut command, options.trace)?;
    let mut tree = ProcessTree::new(&system);
    // The file is looked up now, since the command may change or remove it.
    let file = which::which(command.get_program()).unwrap_or(program.into());

    let relay = SignalRelay::start();
    let mut child = command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
    tree.add(child.id());
    let at_start = system::at_start(child.id());
    let mut observer = Observer { tree, records, relay, options };
    let status = observer.wait_for_command(&mut child)?;
    let is_cut_short = observer.wait_for_background();

    let Observer { tree, records, relay, .. } = observer;
    let (traced, mut blind_spot) = tracing.finish();
    let was_traced = options.trace && blind_spot.is_none();
    let layer_error = records.error();
    let tree = tree.finish();
    let mut observed =
        choice::choose(tree.with_loaders, traced, records.finish(&system), child.id(), status)
            .unwrap_or_else(|| {
                infer_from_files::infer(&system, &file, at_start, &tree.files, was_traced)
            });
    if is_cut_short {
        blind_spot = Some("the command left processes running in the background".into());
    }

    system::add_drivers_of_other_bitness(&system, &mut observed);
    observed.name_program(&program.to_string_lossy());
    let record = &mut observed.record;
    record.not_observed = blind_spot.or(tree.blind_spot).or(record.not_observed.take());
    record.calls_not_seen = layer_error.or(record.calls_not_seen.take());
    record.was_traced = was_traced;
    record.was_interrupted = relay.was_interrupted();
    record.exit_code = status.code().map(Into::into);
    record.signal = process::signal_name(status);
    record.process_exit_code = record.hidden_failure();
    Ok(observed)
}

struct Observer<'a> {
    tree: ProcessTree<'a>,
    records: Records,
    relay: SignalRelay,
    options: &'a Options,
}

impl Observer<'_> {
    /// Collects new records, times the calls that are under way, polls the processes, and then
    /// sleeps.
    fn poll_and_sleep(&mut self) {
        self.records.collect_new(|id| self.tree.contains(id));
        if let Some(call) = self.records.time_active_calls(self.options.patience) {
            let seconds = self.options.patience.as_secs_f64();
            (self.options.tell)(&format!(
                "the program has been inside {call} for {seconds} s; the report follows when it ends"
            ));
        }
        let pause = self.tree.poll(|id| self.records.has_process(id));
        std::thread::sleep(pause);
    }

    fn wait_for_command(&mut self, child: &mut Child) -> std::io::Result<ExitStatus> {
        let mut notice = Notice::new("the report follows when the command has ended");
        loop {
            self.poll_and_sleep();
            self.relay.forward_signals(child);
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            if self.relay.was_interrupted() {
                notice.show_if_due(self.options);
            }
        }
    }

    /// Waits for processes that outlive the command, since a launcher may start the program in the
    /// background and then end.
    ///
    /// It waits for the processes that use OpenCL, or for all that are left if none has used OpenCL
    /// yet. Returns true if it gave up after [`UNATTENDED_WAIT`].
    fn wait_for_background(&mut self) -> bool {
        self.records.collect_new(|_| false);
        let has_seen_opencl = self.records.has_any() || self.tree.has_seen_loader();
        for id in self.records.folder().map(system::processes_with_marker).unwrap_or_default() {
            self.tree.add(id);
        }
        let is_attended = stdin().is_terminal() || stderr().is_terminal();
        let mut notice = Notice::new(
            "watching the processes that the command left running; Ctrl-C ends the wait",
        );
        let is_worth_waiting = |observer: &Self| {
            if has_seen_opencl {
                observer.records.processes().any(|id| observer.tree.contains(id))
            } else {
                !observer.tree.is_empty()
            }
        };
        // The tree forgets an ended process only when it is polled.
        self.tree.poll(|id| self.records.has_process(id));
        while is_worth_waiting(self) && !self.relay.was_interrupted() {
            if notice.show_if_due(self.options) > UNATTENDED_WAIT && !is_attended {
                return true;
            }
            self.poll_and_sleep();
        }
        false
    }
}

/// A message that is shown once, if a wait lasts longer than [`QUIET_WAIT`].
struct Notice {
    message: Option<&'static str>,
    started: Option<Instant>,
}

impl Notice {
    fn new(message: &'static str) -> Self {
        Self { message: Some(message), started: None }
    }

    /// Shows the message if it is due, and returns the time since the first call of this method.
    fn show_if_due(&mut self, options: &Options) -> Duration {
        let waited = self.started.get_or_insert_with(Instant::now).elapsed();
        if let Some(message) = self.message.take_if(|_| waited > QUIET_WAIT) {
            (options.tell)(message);
        }
        waited
    }
}
