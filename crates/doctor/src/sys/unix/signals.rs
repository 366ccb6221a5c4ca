//! The signals that would end clprobe.
//!
//! While the user's command runs, they are meant for that command, and a [`Relay`] passes them on.
//! At any other time they end clprobe as usual, once it has removed its temporary files.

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

const REQUESTS_TO_END: [Signal; 4] =
    [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
/// Job schedulers send these, for example to ask for a checkpoint.
const MESSAGES: [Signal; 3] = [Signal::SIGALRM, Signal::SIGUSR1, Signal::SIGUSR2];

/// `timeout` and systemd signal one process first, and the rest of the job a moment later.
const REST_OF_JOB_WAIT: Duration = Duration::from_millis(20);

static IS_RELAYING: AtomicBool = AtomicBool::new(false);
static CLEAN_UP: OnceLock<fn()> = OnceLock::new();

/// Each signal that we handle, with a flag that says that it has arrived and not been dealt with.
static ARRIVED: LazyLock<Vec<(Signal, Arc<AtomicBool>)>> = LazyLock::new(|| {
    let Ok(mut incoming) = Signals::new::<_, c_int>([]) else { return Vec::new() };
    let subscriptions = incoming.handle();
    let listener = std::thread::Builder::new().spawn(move || incoming.forever().for_each(end_by));
    // An ignored signal stays ignored, since the command inherits that and would not inherit a handler.
    let signals = REQUESTS_TO_END.into_iter().chain(MESSAGES);
    let signals = signals.filter(|&signal| listener.is_ok() && !is_ignored(signal as c_int));
    let handled = signals.filter_map(|signal| {
        let has_arrived = Arc::new(AtomicBool::new(false));
        flag::register(signal as c_int, has_arrived.clone()).ok()?;
        subscriptions.add_signal(signal as c_int).ok()?;
        Some((signal, has_arrived))
    });
    handled.collect()
});

/// Ends clprobe by this signal, unless the relay is responsible for it or has already taken it.
fn end_by(number: c_int) {
    let is_waiting = |(signal, has_arrived): &(Signal, Arc<AtomicBool>)| {
        *signal as c_int == number && has_arrived.load(Ordering::SeqCst)
    };
    if !IS_RELAYING.load(Ordering::SeqCst) && ARRIVED.iter().any(is_waiting) {
        CLEAN_UP.get().inspect(|clean_up| clean_up());
        let _ = low_level::emulate_default_handler(number);
    }
}

/// Has this function called before a signal ends clprobe. Only the first function is kept.
pub fn before_ending(clean_up: fn()) {
    CLEAN_UP.get_or_init(|| clean_up);
    LazyLock::force(&ARRIVED);
}

/// While this lives, no signal of those above ends clprobe, and each reaches the command once.
pub struct Relay {
    witness: Option<Witness>,
    was_asked_to_end: bool,
}

impl Relay {
    /// Call this just before the command is started.
    pub fn start() -> Self {
        IS_RELAYING.store(true, Ordering::SeqCst);
        let signals: Vec<_> = ARRIVED.iter().map(|(signal, _)| *signal).collect();
        let mut witness = Witness::start(&signals).ok();
        if let Some(witness) = &mut witness {
            // What the group has been sent so far did not reach the command, which does not exist yet.
            for signal in signals {
                witness.take(signal);
            }
        }
        Self { witness, was_asked_to_end: false }
    }

    /// Passes on each new signal that the command has not got by itself. The command must not have
    /// been waited for, or its id could belong to another process by now.
    pub fn pass_on(&mut self, command: &Child) {
        if !ARRIVED.iter().any(|(_, has_arrived)| has_arrived.load(Ordering::SeqCst)) {
            return;
        }
        std::thread::sleep(REST_OF_JOB_WAIT);
        // A signal to the group reaches the witness before it reaches us, so we ask it second.
        let signals = self.take_signals();
        let command = Pid::from_raw(command.id().cast_signed());
        let is_in_our_group = getpgid(Some(command)) == Ok(getpgrp());
        for signal in signals {
            let was_sent_to_group = self.witness.as_mut().is_some_and(|it| it.take(signal));
            if !(was_sent_to_group && is_in_our_group) {
                let _ = kill(command, signal);
            }
        }
    }

    fn take_signals(&mut self) -> Vec<Signal> {
        let arrived = ARRIVED.iter().filter(|(_, flag)| flag.swap(false, Ordering::SeqCst));
        let signals: Vec<_> = arrived.map(|(signal, _)| *signal).collect();
        self.was_asked_to_end |= signals.iter().any(|signal| REQUESTS_TO_END.contains(signal));
        signals
    }

    /// Whether there has been Ctrl-C, or another request to end.
    pub fn was_interrupted(&self) -> bool {
        let is_waiting = |(signal, has_arrived): &(Signal, Arc<AtomicBool>)| {
            REQUESTS_TO_END.contains(signal) && has_arrived.load(Ordering::SeqCst)
        };
        self.was_asked_to_end || ARRIVED.iter().any(is_waiting)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.take_signals();
        IS_RELAYING.store(false, Ordering::SeqCst);
    }
}
