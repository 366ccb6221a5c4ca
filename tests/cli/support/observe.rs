//! Methods of [`Machine`] that run `doctor` on a program.
//!
//! `clprobe doctor -- COMMAND` runs the command with an OpenCL *layer*, a library that the loader
//! inserts to record the program's calls. The results are under `application` in the report.

use std::env::consts::EXE_SUFFIX;

use serde_json::Value;

use super::{Machine, example_file};

/// The path of the test client. `tests/client/main.rs` lists the steps that it takes as arguments.
pub fn client() -> String {
    example_file(&format!("test_client{EXE_SUFFIX}")).display().to_string()
}

impl Machine {
    /// Runs `doctor --json` with these arguments, and returns the report.
    ///
    /// This also asserts that `doctor --from` gives the same report and exit code for the saved
    /// result. That file stays on the machine as `saved.json`, where a test can open it to check
    /// the text view.
    #[track_caller]
    pub fn doctor_and_reopen(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(&[&["doctor", "--json"], arguments].concat());
        let report = outcome.report();
        let again =
            self.run(&["doctor", "--json", "--from", &self.write("saved.json", &outcome.stdout)]);
        assert_eq!((again.code, &again.report()), (outcome.code, &report));
        report
    }

    /// Runs [`Self::doctor_and_reopen`] on the test client, and asserts that the layer recorded its
    /// calls. Spaces separate the client's steps, and `~` stands for a space within a step.
    #[track_caller]
    pub fn observe_client(&self, steps: &str) -> Value {
        let (client, steps) = (client(), client_steps(steps));
        let command = ["--", &client].into_iter().chain(steps.iter().map(String::as_str));
        let report = self.doctor_and_reopen(&command.collect::<Vec<_>>());
        assert!(
            report["application"]["calls"].is_object(),
            "no layer: {:#}",
            report["application"]
        );
        report
    }

    /// Edits the test loader's file so that it does not support layers, like NVIDIA's loader.
    /// Spoiling the name `OPENCL_LAYERS` does that.
    pub fn without_layers(self) -> Self {
        let mut bytes = std::fs::read(self.loader()).unwrap();
        let offsets: Vec<_> = memchr::memmem::find_iter(&bytes, "OPENCL_LAYERS").collect();
        for offset in offsets {
            bytes[offset] = b'X';
        }
        std::fs::write(self.loader(), bytes).unwrap();
        self
    }
}

fn client_steps(steps: &str) -> Vec<String> {
    steps.split_whitespace().map(|step| step.replace('~', " ")).collect()
}
