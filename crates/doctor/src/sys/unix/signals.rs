//! Handles the signals that would end clprobe.
//!
//! While the user's command runs, these signals are meant for that command, and a [`SignalRelay`]
//! passes them on. At any other time they end clprobe as usual, once clprobe has removed its
//! temporary files.

use std::ffi::c_int;
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getpgid, getpgrp};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

use super::inherited::is_ignored;
use super::witness::Witness;

const TERMINATION_SIGNALS: [Signal; 4] =
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
/// Job schedulers send these, for example to ask for a checkpoint. By default they end a process
/// too.
const NOTIFICATIONS: [Signal; 3] = [Signal::SIGALRM, Signal::SIGUSR1, Signal::SIGUSR2];

/// How long to wait before passing a signal on. `timeout` and systemd signal one process first, and
/// the rest of the job a moment later.
const REST_OF_JOB_WAIT: Duration = Duration::from_millis(20);

static IS_RELAYING: AtomicBool = AtomicBool::new(false);
static CLEAN_UP: OnceLock<fn()> = OnceLock::new();

/// Each signal that we handle, with a flag that is set from when the signal arrives until it is
/// dealt with. The first use installs the handlers, and starts a thread that calls
/// [`exit_by_signal`] for each signal.
static ARRIVED: LazyLock<Vec<(Signal, Arc<AtomicBool>)>> = LazyLock::new(|| {
    let Ok(mut incoming) = Signals::new::<_, c_int>([]) else { return Vec::new() };
    let subscriptions = incoming.handle();
    let listener =
        std::thread::Builder::new().spawn(move || incoming.forever().for_each(exit_by_signal));
    // An ignored signal stays ignored. The command must inherit that, and would get the default
    // action instead if we installed a handler.
    let signals = TERMINATION_SIGNALS.into_iter().chain(NOTIFICATIONS);
    let signals = signals.filter(|&signal| listener.is_ok() && !is_ignored(signal as c_int));
    let handled = signals.filter_map(|signal| {
        let has_arrived = Arc::new(AtomicBool::new(false));
        flag::register(signal as c_int, has_arrived.clone()).ok()?;
        subscriptions.add_signal(signal as c_int).ok()?;
        Some((signal, has_arrived))
    });
    handled.collect()
});

/// Cleans up, and ends clprobe with this signal. It does nothing if a relay is active, or has
/// already taken the signal.
fn exit_by_signal(number: c_int) {
    let is_pending = |(signal, has_arrived): &(Signal, Arc<AtomicBool>)| {
        *signal as c_int == number && has_arrived.load(Ordering::SeqCst)
    };
    if !IS_RELAYING.load(Ordering::SeqCst) && ARRIVED.iter().any(is_pending) {
        if let Some(clean_up) = CLEAN_UP.get() {
            clean_up();
        }
        let _ = low_level::emulate_default_handler(number);
    }
}

/// Registers a function to call before a signal ends clprobe. Only the first function is kept.
pub fn set_cleanup_hook(clean_up: fn()) {
    CLEAN_UP.get_or_init(|| clean_up);
    LazyLock::force(&ARRIVED);
}

/// While this value exists, the signals above do not end clprobe, and each reaches the command
/// exactly once.
pub struct SignalRelay {
    /// `None` if the witness did not start. Every signal is then passed on.
    witness: Option<Witness>,
    was_asked_to_end: bool,
}

impl SignalRelay {
    /// Call this just before the command is started.
    pub fn start() -> Self {
        IS_RELAYING.store(true, Ordering::SeqCst);
        let signals: Vec<_> = ARRIVED.iter().map(|(signal, _)| *signal).collect();
        let mut witness = Witness::start(&signals).ok();
        if let Some(witness) = &mut witness {
            // Clear the signals that the group has been sent so far. They did not reach the
            // command, which does not exist yet.
            for signal in signals {
                witness.take(signal);
            }
        }
        Self { witness, was_asked_to_end: false }
    }

    /// Forwards each new signal that the command has not received directly. The command must not
    /// have been waited for, or its id could already belong to another process.
    pub fn forward_signals(&mut self, command: &Child) {
        if !ARRIVED.iter().any(|(_, has_arrived)| has_arrived.load(Ordering::SeqCst)) {
            return;
        }
        std::thread::sleep(REST_OF_JOB_WAIT);
        // A signal to the group reaches the witness before it reaches us. So we read our own flags
        // first, and ask the witness second.
        let signals = self.take_signals();
        let command = Pid::from_raw(command.id().cast_signed());
        let is_in_our_group = getpgid(Some(command)) == Ok(getpgrp());
        for signal in signals {
            let was_sent_to_group =
                self.witness.as_mut().is_some_and(|witness| witness.take(signal));
            if !(was_sent_to_group && is_in_our_group) {
                let _ = kill(command, signal);
            }
        }
    }

    /// Returns the signals that have arrived, and clears their flags.
    fn take_signals(&mut self) -> Vec<Signal> {
        let arrived = ARRIVED.iter().filter(|(_, flag)| flag.swap(false, Ordering::SeqCst));
        let signals: Vec<_> = arrived.map(|(signal, _)| *signal).collect();
        self.was_asked_to_end |= signals.iter().any(|signal| TERMINATION_SIGNALS.contains(signal));
        signals
    }

    /// Whether there has been Ctrl-C, or another request to end.
    pub fn was_interrupted(&self) -> bool {
        let is_pending = |(signal, has_arrived): &(Signal, Arc<AtomicBool>)| {
            TERMINATION_SIGNALS.contains(signal) && has_arrived.load(Ordering::SeqCst)
        };
        self.was_asked_to_end || ARRIVED.iter().any(is_pending)
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        self.take_signals();
        IS_RELAYING.store(false, Ordering::SeqCst);
    }
}
