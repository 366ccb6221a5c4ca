//! Runs `doctor` on a program.

use std::env::consts::EXE_SUFFIX;

use serde_json::Value;

use super::{Machine, example_file};

/// The program of `tests/client`, which takes the steps that its arguments name.
pub fn client() -> String {
    example_file(&format!("test_client{EXE_SUFFIX}")).display().to_string()
}

impl Machine {
    /// The report of `doctor` with these arguments. Opened again, it must reach the same verdict.
    #[track_caller]
    pub fn examine(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(&[&["doctor", "--json"], arguments].concat());
        let report = outcome.report();
        let again =
            self.run(&["doctor", "--json", "--from", &self.write("saved.json", &outcome.stdout)]);
        assert_eq!((again.code, &again.report()), (outcome.code, &report));
        report
    }

    /// The report on the client. Its steps are separated by spaces, and `~` stands for a space in one.
    #[track_caller]
    pub fn observe_client(&self, steps: &str) -> Value {
        let (client, steps) = (client(), client_steps(steps));
        let command = ["--", &client].into_iter().chain(steps.iter().map(String::as_str));
        let report = self.examine(&command.collect::<Vec<_>>());
        assert!(
            report["application"]["calls"].is_object(),
            "no layer: {:#}",
            report["application"]
        );
        report
    }

    /// Rewrites the test loader so that, like NVIDIA's, it knows nothing of layers.
    pub fn without_layers(self) -> Self {
        let mut bytes = std::fs::read(self.loader()).unwrap();
        let places: Vec<_> = memchr::memmem::find_iter(&bytes, "OPENCL_LAYERS").collect();
        places.into_iter().for_each(|at| bytes[at] = b'X');
        std::fs::write(self.loader(), bytes).unwrap();
        self
    }
}

fn client_steps(steps: &str) -> Vec<String> {
    steps.split_whitespace().map(|step| step.replace('~', " ")).collect()
}
