//! The two blocks that end clinfo's output: the NULL platform's behaviour, and the loader.

use clprobe_model::catalog::Version;
use clprobe_model::report::{Failure, Platform, TypedContext};
use clprobe_model::text::escape;
use opencl_sys::{
    CL_DEVICE_NOT_AVAILABLE, CL_DEVICE_NOT_FOUND, CL_INVALID_DEVICE_TYPE, CL_INVALID_PLATFORM,
    CL_INVALID_VALUE,
};

use super::phrases::{error_text, labelled, platform_name, short_name};
use super::writer::Writer;
use crate::{Mode, table, words};

const NO_PLATFORM: &str = "No platform";
const NO_DEVICES: &str = "No devices found in platform";
const LOST_PLATFORM: &str = "<error: platform not found>";

pub fn null_behaviour(writer: &Writer) -> Vec<String> {
    let platforms: Vec<&Platform> =
        writer.platforms().filter(|platform| !platform.is_null).collect();
    let (Some(null), [_, ..]) = (&writer.report.null_platform, &platforms[..]) else {
        return Vec::new();
    };
    let find = |index: Option<usize>| {
        platforms.iter().copied().find(|platform| Some(platform.index) == index)
    };
    let success = |platform| format!("Success [{}]", short_name(platform));
    let failed = |doing: &str, failure: &Failure| match failure.code {
        Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
        _ => error_text(doing, failure),
    };
    let context = |tried: &Option<(usize, Result<(), Failure>)>, which| {
        let (index, result) = tried.as_ref()?;
        let platform = find(Some(*index))?;
        Some(match result {
            Ok(()) => success(platform),
            Err(_) if platform.devices.is_empty() => NO_DEVICES.into(),
            Err(failure) => {
                error_text(&format!("create context with device from {which} platform"), failure)
            }
        })
    };

    let name = null
        .name
        .as_ref()
        .map_or_else(|failure| failed("get CL_PLATFORM_NAME", failure), |name| escape(name).into());
    let empty: Vec<_> = platforms.iter().filter(|platform| platform.devices.is_empty()).collect();
    let devices = match (&null.devices_from, &empty[..]) {
        (Ok(index), _) => find(*index).map_or(LOST_PLATFORM.into(), success),
        (Err(failure), _) if failure.code != Some(CL_DEVICE_NOT_FOUND) => {
            failed("get number of device IDs", failure)
        }
        (Err(_), []) => "<error: 0 devices, no matching platform!>".into(),
        (Err(_), [only]) => format!("{NO_DEVICES} [{}?]", platform_name(only)),
        (Err(_), _) => "<error: 0 devices, multiple matching platforms!>".into(),
    };
    let mut lines = vec![
        "NULL platform behavior".into(),
        labelled(2, "clGetPlatformInfo(NULL, CL_PLATFORM_NAME, ...)", &name),
        labelled(2, "clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, ...)", &devices),
        labelled(
            2,
            "clCreateContext(NULL, ...) [default]",
            &context(&null.default_context, "default").unwrap_or(NO_PLATFORM.into()),
        ),
    ];
    if null.default_context.is_none() || platforms.len() > 1 {
        let other = context(&null.other_context, "non-default")
            .unwrap_or("<error: no devices in non-default plaforms>".into());
        lines.push(labelled(2, "clCreateContext(NULL, ...) [other]", &other));
    }
    for (device_type, result) in &null.typed_contexts {
        let c_name =
            words::DEVICE_TYPE.word(*device_type, Mode::Raw).unwrap_or("CL_DEVICE_TYPE_ALL");
        let platform = result.as_ref().ok().and_then(|context| find(context.platform));
        lines.push(labelled(
            2,
            &format!("clCreateContextFromType(NULL, {c_name})"),
            &typed_context(c_name, result, platform),
        ));
    }
    lines
}

fn typed_context(
    c_name: &str,
    result: &Result<TypedContext, Failure>,
    platform: Option<&Platform>,
) -> String {
    match (result, platform) {
        (Ok(context), Some(platform)) => {
            let mut lines = vec![
                format!("Success ({})", context.device_names.len()),
                labelled(4, "Platform Name", &platform_name(platform)),
            ];
            lines.extend(
                context.device_names.iter().map(|name| labelled(4, "Device Name", &escape(name))),
            );
            lines.join("\n")
        }
        (Ok(_), None) => LOST_PLATFORM.into(),
        (Err(failure), _) => match failure.code {
            Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
            Some(CL_DEVICE_NOT_FOUND) => NO_DEVICES.into(),
            Some(CL_INVALID_DEVICE_TYPE | CL_INVALID_VALUE) => {
                "Invalid device type for platform".into()
            }
            Some(CL_DEVICE_NOT_AVAILABLE) => "No devices available in platform".into(),
            _ => error_text(&format!("create context from type {c_name}"), failure),
        },
    }
}

/// Each label, C name and value to print; `None` if the view or the loader has no such block.
pub fn loader_facts<'a>(writer: &Writer<'a>) -> Option<Vec<(&'static str, &'static str, &'a str)>> {
    let (view, loader) = (writer.view, &writer.report.loader);
    let values = [&loader.name, &loader.vendor, &loader.version, &loader.opencl_version];
    let facts = table::LOADER
        .into_iter()
        .zip(values)
        .filter_map(|((label, c_name), value)| Some((label, c_name, value.as_deref()?)));
    let shown = loader.name.is_some() && (view.is_detailed() || !view.props.is_empty());
    shown.then(|| facts.filter(|(_, c_name, _)| view.matches(c_name)).collect())
}

pub fn loader(writer: &Writer) -> Vec<String> {
    let human = writer.view.mode == Mode::Human;
    let mut lines = Vec::new();
    if let Some(facts) = loader_facts(writer) {
        lines.extend(human.then(|| "\nICD loader properties".into()));
        lines.extend(facts.into_iter().map(|(label, c_name, value)| match human {
            true => labelled(2, label, &escape(value.trim_start())),
            false => format!("[OCLICD/*] {}", labelled(2, c_name, &escape(value.trim_start()))),
        }));
    }
    if writer.view.shows_null_behaviour() {
        lines.extend(version_notes(writer));
    }
    lines
}

/// The loader's version as clinfo finds it, which looks for no function newer than OpenCL 3.0's.
pub fn detected_version(writer: &Writer) -> Option<Version> {
    let exported = Version::parse(writer.report.loader.entry_points.as_deref()?)?;
    Some(exported.min(Version::new(3, 0, 0)))
}

fn version_notes(writer: &Writer) -> Vec<String> {
    let loader = &writer.report.loader;
    let Some(detected) = detected_version(writer) else { return Vec::new() };
    let claimed = loader.opencl_version.as_deref().and_then(Version::in_banner);
    let newest = writer.platforms().filter_map(|platform| platform.answers.opencl_version()).max();
    let (has, mut notes) = (detected.short(), Vec::new());
    if let Some(claimed) = claimed.filter(|claimed| *claimed < detected) {
        notes.push(format!(
            "\tNOTE:\tyour OpenCL library declares to support OpenCL {},",
            claimed.short()
        ));
        notes.push(format!("\t\tbut it seems to support up to OpenCL {has} too."));
    }
    if let Some(needed) =
        newest.filter(|&newest| newest > detected && Some(newest) > claimed).map(Version::short)
    {
        notes.push(format!("\tNOTE:\tyour OpenCL library only supports OpenCL {has},"));
        notes.push(format!("\t\tbut some installed platforms support OpenCL {needed}."));
        notes.push(format!(
            "\t\tPrograms using {needed} features may crash\n\t\tor behave unexpectedly"
        ));
    }
    notes
}
