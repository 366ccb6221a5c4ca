//! Writes the two blocks that end clinfo's output.
//!
//! The first block, "NULL platform behavior", shows what happens when a program passes a null
//! handle instead of choosing a platform. OpenCL leaves that to the implementation. Several of its
//! lines try to create a *context*, which a program needs before it can use a device.
//!
//! The second block describes the *loader*, which is the library that passes a program's calls to
//! the drivers.
//!
//! The wording is clinfo's, including the misspelt "plaforms".

use clprobe_model::catalog::Version;
use clprobe_model::report::{Failure, NullPlatform, Platform, TypedContext};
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
const PLATFORM_NOT_FOUND: &str = "<error: platform not found>";

/// The lines of the "NULL platform behavior" block. There are none if the report has no record of
/// those calls, or no platforms.
pub fn null_behaviour(writer: &Writer) -> Vec<String> {
    let platforms: Vec<&Platform> =
        writer.platforms().filter(|platform| !platform.is_null).collect();
    let Some(null) = &writer.report.null_platform else { return Vec::new() };
    if platforms.is_empty() {
        return Vec::new();
    }
    // Describes an attempt to create a context on one platform's first device. It gives `None` if
    // there was no platform to try.
    let context = |tried: &Option<(usize, Result<(), Failure>)>, which| {
        let (index, result) = tried.as_ref()?;
        let platform = find_platform(&platforms, Some(*index))?;
        Some(match result {
            Ok(()) => success(platform),
            Err(_) if platform.devices.is_empty() => NO_DEVICES.into(),
            Err(failure) => {
                error_text(&format!("create context with device from {which} platform"), failure)
            }
        })
    };

    let name = match &null.name {
        Ok(name) => escape(name).into(),
        Err(failure) => failed("get CL_PLATFORM_NAME", failure),
    };
    let devices = device_listing(null, &platforms);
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
        let platform =
            result.as_ref().ok().and_then(|context| find_platform(&platforms, context.platform));
        lines.push(labelled(
            2,
            &format!("clCreateContextFromType(NULL, {c_name})"),
            &typed_context(c_name, result, platform),
        ));
    }
    lines
}

fn find_platform<'a>(platforms: &[&'a Platform], index: Option<usize>) -> Option<&'a Platform> {
    platforms.iter().copied().find(|platform| Some(platform.index) == index)
}

fn success(platform: &Platform) -> String {
    format!("Success [{}]", short_name(platform))
}

/// Describes the failure of a call with a null platform. `doing` says what the call was for.
fn failed(doing: &str, failure: &Failure) -> String {
    match failure.code {
        Some(CL_INVALID_PLATFORM) => NO_PLATFORM.into(),
        _ => error_text(doing, failure),
    }
}

/// Says which platform's devices `clGetDeviceIDs` listed when it was given no platform.
fn device_listing(null: &NullPlatform, platforms: &[&Platform]) -> String {
    let failure = match &null.devices_from {
        Ok(index) => {
            return find_platform(platforms, *index).map_or(PLATFORM_NOT_FOUND.into(), success);
        }
        Err(failure) => failure,
    };
    if failure.code != Some(CL_DEVICE_NOT_FOUND) {
        return failed("get number of device IDs", failure);
    }
    // There is no device to show which platform answered. It must be a platform without devices.
    let empty: Vec<_> = platforms.iter().filter(|platform| platform.devices.is_empty()).collect();
    match &empty[..] {
        [] => "<error: 0 devices, no matching platform!>".into(),
        [only] => format!("{NO_DEVICES} [{}?]", platform_name(only)),
        _ => "<error: 0 devices, multiple matching platforms!>".into(),
    }
}

/// Describes the result of asking for a context with all devices of one type. `c_name` names the
/// type, and `platform` is the platform that the context turned out to be on.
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
        (Ok(_), None) => PLATFORM_NOT_FOUND.into(),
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

/// The label, the C name and the value of each line about the loader. `None` means that the block
/// is left out, because the view does not have it or the loader's name is unknown.
pub fn loader_facts<'a>(writer: &Writer<'a>) -> Option<Vec<(&'static str, &'static str, &'a str)>> {
    let view = writer.view;
    let loader = &writer.report.loader;
    let is_shown = loader.name.is_some() && (view.is_detailed() || !view.props.is_empty());
    if !is_shown {
        return None;
    }
    let values = [&loader.name, &loader.vendor, &loader.version, &loader.opencl_version];
    let facts = table::LOADER
        .into_iter()
        .zip(values)
        .filter_map(|((label, c_name), value)| Some((label, c_name, value.as_deref()?)));
    Some(facts.filter(|(_, c_name, _)| view.matches_props(c_name)).collect())
}

/// The lines of the loader's block, followed by any notes on the loader's version.
pub fn loader(writer: &Writer) -> Vec<String> {
    let human = writer.view.mode == Mode::Human;
    let mut lines = Vec::new();
    if let Some(facts) = loader_facts(writer) {
        if human {
            lines.push("\nICD loader properties".into());
        }
        for (label, c_name, value) in facts {
            let value = escape(value.trim_start());
            lines.push(if human {
                labelled(2, label, &value)
            } else {
                format!("[OCLICD/*] {}", labelled(2, c_name, &value))
            });
        }
    }
    if writer.view.shows_null_behaviour() {
        lines.extend(version_notes(writer));
    }
    lines
}

/// The OpenCL version that the loader supports, going by the functions that it exports. clinfo
/// looks for no function newer than OpenCL 3.0's, so the result is at most 3.0.
pub fn detected_version(writer: &Writer) -> Option<Version> {
    let exported = Version::parse(writer.report.loader.entry_points.as_deref()?)?;
    Some(exported.min(Version::new(3, 0, 0)))
}

/// clinfo's two warnings about the loader. One is for a loader that claims an older version than
/// its functions show. The other is for a loader that is older than one of the platforms.
fn version_notes(writer: &Writer) -> Vec<String> {
    let loader = &writer.report.loader;
    let Some(detected) = detected_version(writer) else { return Vec::new() };
    let claimed = loader.opencl_version.as_deref().and_then(Version::in_banner);
    let newest = writer.platforms().filter_map(|platform| platform.answers.opencl_version()).max();
    let has = detected.short();
    let mut notes = Vec::new();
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
