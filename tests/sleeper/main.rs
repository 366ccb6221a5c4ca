//! Makes one blocking system call in a hail of signals that it ignores, and prints how that ended.
//! Like many real programs, it neither retries after EINTR nor goes on after a short count.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
mod threads;
#[cfg(target_os = "linux")]
mod transfers;
#[cfg(target_os = "linux")]
mod waits;

/// How long each call should block.
#[cfg(target_os = "linux")]
const TIMEOUT: std::time::Duration = std::time::Duration::from_millis(200);

fn main() {
    #[cfg(target_os = "linux")]
    {
        let case = std::env::args().nth(1).unwrap();
        let result = threads::run(&case).or_else(|| {
            signals::start_hail();
            waits::run(&case).or_else(|| transfers::run(&case))
        });
        print!("{}", result.expect("there is no such case"));
    }
}
