//! Measures how long commands take, and how much memory they use.
//!
//! How fast a driver starts can depend on the process that ran before. NVIDIA's is about 80 ms
//! faster after a process that created an OpenCL context. So every timed run follows a run of the
//! same command.
//!
//! The machine's speed also drifts. So the commands take *turns*, and a slow spell affects them all
//! alike. In one turn a command has one untimed run, and then a few timed runs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const TIMED_RUNS_PER_TURN: usize = 3;

/// How often to run the commands that are being timed.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub turns: usize,
    /// How long to wait before each run.
    pub pause: Duration,
}

/// The times of a run, in milliseconds from the start of the process.
#[derive(Clone, Copy)]
pub struct Time {
    /// When the last byte of standard output arrived, or 0 if there was none.
    pub last_byte: f64,
    pub exit: f64,
}

impl Schedule {
    /// Returns each command's median times, in order. Every run must exit with `exit_code`.
    pub fn time_all(self, commands: &mut [Command], exit_code: i32) -> Result<Vec<Time>> {
        let mut runs = vec![Vec::new(); commands.len()];
        for _ in 0..self.turns {
            for (command, runs) in commands.iter_mut().zip(&mut runs) {
                for index in 0..=TIMED_RUNS_PER_TURN {
                    std::thread::sleep(self.pause);
                    let time = run(command, exit_code).with_context(|| format!("{command:?}"))?;
                    if index > 0 {
                        runs.push(time);
                    }
                }
            }
        }
        let medians = runs.iter().map(|runs| Time {
            last_byte: median(runs.iter().map(|run| run.last_byte).collect()),
            exit: median(runs.iter().map(|run| run.exit).collect()),
        });
        Ok(medians.collect())
    }

    pub fn time(self, command: Command, exit_code: i32) -> Result<Time> {
        Ok(self.time_all(&mut [command], exit_code)?[0])
    }
}

fn run(command: &mut Command, exit_code: i32) -> Result<Time> {
    let mut buffer = vec![0; 1 << 16];
    let start = Instant::now();
    let now = || start.elapsed().as_secs_f64() * 1000.0;
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut output = child.stdout.take().context("no pipe")?;
    let mut last_byte = 0.0;
    while output.read(&mut buffer)? > 0 {
        last_byte = now();
    }
    let status = child.wait()?;
    let exit = now();
    ensure!(status.code() == Some(exit_code), "{status}");
    Ok(Time { last_byte, exit })
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Runs the command under GNU `time`, and returns the peak resident memory of its largest process,
/// in MiB.
pub fn peak_memory(command: &Command) -> Result<f64> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = timed.stdout(Stdio::null()).output().context("cannot run GNU time")?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let kibibytes = stderr.lines().last().and_then(|line| line.parse::<f64>().ok());
    Ok(kibibytes.with_context(|| format!("GNU time said: {stderr}"))? / 1024.0)
}
