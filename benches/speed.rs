//! `cargo bench`: clprobe against clinfo and against its own targets. docs/performance.md has results.
//!
//! The two sides of a comparison take turns within one run, so that noise falls on both alike.
//! A line is left out, and says so, where this machine lacks its driver or clinfo.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const ROUNDS: usize = 21;
/// Between runs on real drivers: the kernel may still be releasing a GPU after the last one.
const SETTLE: Duration = Duration::from_millis(100);
const CAPTURE: &str = include_str!("../tests/fixtures/nvidia-h100.capture");

type Environment = Vec<(&'static str, String)>;

struct Bench {
    clprobe: PathBuf,
    test_driver: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() {
    let bench = Bench::new();
    println!("{:<52}{:>12}{:>12}{:>9}{:>9}", "", "clprobe", "other", "result", "target");
    bench.own_cost();
    bench.against_clinfo();
}

/// The median time of each command, in milliseconds, after one round to warm up.
fn race<const N: usize>(pause: Duration, mut commands: [Command; N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..=ROUNDS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            std::thread::sleep(pause);
            let start = Instant::now();
            let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            times.push(start.elapsed().as_secs_f64() * 1000.0);
            assert!(status.success(), "{command:?}: {status}");
        }
    }
    times.map(|mut times| {
        times.remove(0);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}

fn show(measure: &str, times: &[f64], result: f64, target: f64) {
    let [ours, other] =
        [0, 1].map(|side| times.get(side).map(|ms| format!("{ms:.1} ms")).unwrap_or_default());
    let verdict = if result <= target { "met" } else { "MISSED" };
    println!("{measure:<52}{ours:>12}{other:>12}{result:>9.3}{target:>9.2}  {verdict}");
}

fn command(program: impl AsRef<Path>, arguments: &[&str], environment: &Environment) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).envs(environment.clone());
    command
}

impl Bench {
    /// `BENCH_FILES` names a folder with both files already built, for a machine without Rust.
    fn new() -> Self {
        let driver = format!("{DLL_PREFIX}test_driver{DLL_SUFFIX}");
        let built = Path::new(env!("CARGO_BIN_EXE_clprobe"));
        let (clprobe, test_driver) = match std::env::var_os("BENCH_FILES").map(PathBuf::from) {
            Some(folder) => (folder.join(built.file_name().unwrap()), folder.join(driver)),
            None => {
                let build = ["build", "--quiet", "--release", "--example", "test_driver"];
                assert!(Command::new(env!("CARGO")).args(build).status().unwrap().success());
                (built.into(), built.with_file_name("examples").join(driver))
            }
        };
        Self { clprobe, test_driver, scratch: tempfile::tempdir().unwrap() }
    }

    fn driver(&self, name: &str, script: &str) -> String {
        let library = self.scratch.path().join(format!("{name}{DLL_SUFFIX}")).display().to_string();
        std::fs::copy(&self.test_driver, &library).unwrap();
        std::fs::write(format!("{library}.capture"), script).unwrap();
        library
    }

    /// The environment in which a loader on Unix sees only these libraries.
    fn only(&self, libraries: &[String]) -> Environment {
        let folder = tempfile::tempdir_in(&self.scratch).unwrap().keep();
        for (index, library) in libraries.iter().enumerate() {
            std::fs::write(folder.join(format!("{index}.icd")), library).unwrap();
        }
        vec![
            ("OCL_ICD_VENDORS", format!("{}/", folder.display())),
            ("OCL_ICD_FILENAMES", String::new()),
        ]
    }

    fn own_cost(&self) {
        let instant = self.only(&[self.driver("instant", CAPTURE)]);
        for (measure, view) in
            [("own cost, --json (ms)", "--json"), ("own cost, tables (ms)", "--human")]
        {
            let [time] = race(Duration::ZERO, [command(&self.clprobe, &[view], &instant)]);
            show(measure, &[time], time, 8.0);
        }

        let slow = ["a", "b", "c", "d"]
            .map(|name| self.driver(name, &format!("{CAPTURE}\nfault load sleep 300")));
        let [time] = race(
            Duration::ZERO,
            [command(&self.clprobe, &["--json", "--isolate"], &self.only(&slow))],
        );
        show("--isolate, four drivers of 300 ms (s)", &[time], time / 1000.0, 0.4);

        let device = &CAPTURE[CAPTURE.find("\ndevice\n").unwrap()..];
        let [many, few] = [256, 26].map(|count| {
            let driver = self.driver(
                &format!("times-{count}"),
                &(CAPTURE.to_owned() + &device.repeat(count - 1)),
            );
            command(&self.clprobe, &["--json"], &self.only(&[driver]))
        });
        let memory = peak_memory(
            command(&self.clprobe, &["--json"], &Vec::new())
                .envs(many.get_envs().filter_map(|(name, value)| Some((name, value?)))),
        );
        let times = race(Duration::ZERO, [many, few]);
        show("256 devices against 26", &times, times[0] / times[1], 12.0);
        match memory {
            Some(memory) => show("main process with 256 devices (MiB)", &[], memory, 100.0),
            None => println!("main process with 256 devices: measured only on Linux"),
        }
        show(
            "the binary (MiB)",
            &[],
            self.clprobe.metadata().unwrap().len() as f64 / f64::from(1 << 20),
            3.0,
        );
    }

    fn against_clinfo(&self) {
        if Command::new("clinfo").arg("-v").output().is_err() {
            return println!("clinfo is not installed, so there is nothing to compare with");
        }
        let report: Value = serde_json::from_slice(
            &command(&self.clprobe, &["--json"], &Vec::new()).output().unwrap().stdout,
        )
        .unwrap();
        let libraries: Vec<_> = report["drivers"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|driver| driver["path"].as_str())
            .collect();
        let alone = |part: &str| {
            libraries.iter().find(|path| path.contains(part)).map(|&path| self.only(&[path.into()]))
        };
        let with = |environment: Option<Environment>, name, value: &str| {
            Some([environment?, vec![(name, value.into())]].concat())
        };
        let all = format!("all {} registered drivers", libraries.len());

        let json: [&[&str]; 2] = [&["--json"], &["--json"]];
        let mut comparisons = vec![
            ("--json, PoCL".into(), alone("pocl"), json, 0.55),
            (
                "--json, PoCL, POCL_KERNEL_CACHE=0".into(),
                with(alone("pocl"), "POCL_KERNEL_CACHE", "0"),
                json,
                0.06,
            ),
            (format!("--json, {all}"), Some(Vec::new()), json, 0.65),
            ("--json, NVIDIA".into(), alone("nvidia"), json, 0.4),
            (
                "--json, NVIDIA, CUDA_CACHE_DISABLE=1".into(),
                with(alone("nvidia"), "CUDA_CACHE_DISABLE", "1"),
                json,
                0.07,
            ),
        ];
        for (drivers, environment) in
            [("PoCL", alone("pocl")), ("NVIDIA", alone("nvidia")), (&all, Some(Vec::new()))]
        {
            comparisons.push((
                format!("-l, {drivers}"),
                environment.clone(),
                [&["-l"], &["-l"]],
                1.1,
            ));
            comparisons.push((
                format!("clprobe clinfo, {drivers}"),
                environment,
                [&["clinfo"], &[]],
                1.05,
            ));
        }
        for (measure, environment, [ours, theirs], target) in comparisons {
            let Some(environment) = environment else {
                println!("{measure}: this machine has no such driver");
                continue;
            };
            let times = race(
                SETTLE,
                [
                    command(&self.clprobe, ours, &environment),
                    command("clinfo", theirs, &environment),
                ],
            );
            show(&measure, &times, times[0] / times[1], target);
        }
    }
}

/// Read once the first byte is out: the report is then whole, and the process blocks on its pipe.
fn peak_memory(command: &mut Command) -> Option<f64> {
    use std::io::Read;
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
    child.wait_with_output().unwrap();
    let kibibytes: f64 =
        status.ok()?.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024.0)
}
