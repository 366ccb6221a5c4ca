//! Parses clinfo's command line, for when clprobe stands in for clinfo.
//!
//! The parser follows clinfo's rules, which is why it does not use clap. Arguments are read in
//! order, so a later flag overrides an earlier one. An unknown argument causes only a warning.

use clprobe_model::plan::Breadth;
use clprobe_model::report::DeviceId;

use super::{Mode, View};

/// What `--version` prints. `--help` prints this line too, followed by [`USAGE`].
pub const VERSION: &str =
    concat!("clinfo version 3.0.25.02.14 (clprobe ", env!("CARGO_PKG_VERSION"), ")\n");

pub const USAGE: &str = "\
This is clprobe, standing in for clinfo: it prints every OpenCL platform and device.
Usage: clinfo [options ...]

Options:
  -l, --list              only the names of platforms and devices
  -d, --device P:D        only this device; may be repeated
      --prop NAME         only properties whose C name contains NAME; may be repeated
      --human             labels for people (the default, unless this program's name contains \"raw\")
      --raw               C names and symbolic values
      --json              the raw data as JSON
  -a, --all-props         also ask for what is not advertised, and show the answers
  -A, --always-all-props  the same, and show the errors too
      --offline           also show AMD's offline devices
      --null-platform     also show the NULL platform
  -h, -?, --help          show this help
  -v, --version           show the version

clprobe's --loader, --driver, --isolate, --timeout and --from work here too.
";

/// What the command line asks the program to do.
pub enum Action {
    Show(View),
    Help,
    Version,
}

/// Parses the arguments that follow the program's name.
///
/// `program` is the file name that the program was started under. If that name contains `raw`, raw
/// output is the default. `warn` is called with each unknown argument. An error is a message for
/// the user.
pub fn parse(
    program: &str,
    arguments: &[String],
    mut warn: impl FnMut(&str),
) -> Result<Action, String> {
    let mut view = View {
        mode: if program.contains("raw") { Mode::Raw } else { Mode::Human },
        ..View::default()
    };
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(argument) = arguments.next() {
        match argument {
            "-a" | "--all-props" => view.breadth = Breadth::KeepAnswers,
            "-A" | "--always-all-props" => view.breadth = Breadth::KeepErrors,
            "--raw" => view.mode = Mode::Raw,
            "--human" => view.mode = Mode::Human,
            "--json" => view.json = true,
            "-l" | "--list" => view.list = true,
            "--offline" => view.offline = true,
            "--null-platform" => view.null_platform = true,
            "-d" | "--device" => {
                let value = arguments.next().ok_or("please specify a device in the form P:D")?;
                view.devices.push(parse_device_id(value)?);
            }
            "--prop" => {
                let value = arguments.next().ok_or("please specify a part of a property's name")?;
                view.props.push(parse_prop(value)?);
            }
            "-h" | "-?" | "--help" => return Ok(Action::Help),
            "-v" | "--version" => return Ok(Action::Version),
            _ => match argument.strip_prefix("-d") {
                // The value may be attached to the flag, as in `-d0:1`.
                Some(value) => view.devices.push(parse_device_id(value)?),
                None => warn(argument),
            },
        }
    }
    if view.json || !view.props.is_empty() {
        view.mode = Mode::Raw;
    }
    Ok(Action::Show(view))
}

/// Parses `P:D`, which is a platform's index and a device's index. Whatever follows the second
/// number is ignored, as C's `sscanf` ignores it.
fn parse_device_id(text: &str) -> Result<DeviceId, String> {
    let parsed = text.split_once(':').and_then(|(platform, rest)| {
        let device = rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        Some(DeviceId {
            platform: platform.trim_start().parse().ok()?,
            device: device.parse().ok()?,
        })
    });
    parsed.ok_or_else(|| format!("invalid device specification '{text}'"))
}

/// Converts the value of `--prop` to the spelling of C names, so that `max-clock` is `MAX_CLOCK`.
fn parse_prop(text: &str) -> Result<String, String> {
    if !text.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-') {
        return Err(format!("invalid property name substring '{text}'"));
    }
    Ok(text.to_ascii_uppercase().replace('-', "_"))
}
