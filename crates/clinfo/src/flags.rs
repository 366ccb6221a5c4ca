//! clinfo's command line, which is read in order and forgives what it does not know.

use clprobe_model::plan::Breadth;
use clprobe_model::report::DeviceId;

use super::{Mode, View};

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

pub enum Action {
    Show(View),
    Help,
    Version,
}

/// `program` is the file name that we were started by. `warn` gets each unknown flag.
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
            "-d" | "--device" => view
                .devices
                .push(device(arguments.next().ok_or("please specify a device in the form P:D")?)?),
            "--prop" => view
                .props
                .push(prop(arguments.next().ok_or("please specify a part of a property's name")?)?),
            "-h" | "-?" | "--help" => return Ok(Action::Help),
            "-v" | "--version" => return Ok(Action::Version),
            _ if argument.starts_with("-d") => view.devices.push(device(&argument[2..])?),
            _ => warn(argument),
        }
    }
    if view.json || !view.props.is_empty() {
        view.mode = Mode::Raw;
    }
    Ok(Action::Show(view))
}

/// Whatever follows the second number is ignored, as C's `sscanf` ignores it.
fn device(text: &str) -> Result<DeviceId, String> {
    let parsed = text.split_once(':').and_then(|(platform, rest)| {
        let device = rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
        Some(DeviceId {
            platform: platform.trim_start().parse().ok()?,
            device: device.parse().ok()?,
        })
    });
    parsed.ok_or_else(|| format!("invalid device specification '{text}'"))
}

fn prop(text: &str) -> Result<String, String> {
    match text.chars().all(|c| c.is_ascii_alphabetic() || c == '_' || c == '-') {
        true => Ok(text.to_ascii_uppercase().replace('-', "_")),
        false => Err(format!("invalid property name substring '{text}'")),
    }
}
