//! The `clprobe` program.

fn main() -> std::process::ExitCode {
    clprobe::run_worker_if_requested();
    clprobe::run_command_line()
}
