//! Keeps the values of unlisted variables out of what drivers said.
//!
//! A compiler repeats the options that a variable gave it, and a linker the files. Those texts enter
//! the report, so each such value in them becomes the variable's name, as `$NAME`.

use std::cell::LazyCell;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use clprobe_model::known;
use clprobe_model::report::{DeviceSummary, Fault, KernelRun, NOT_SHOWN, Report};

use crate::discover::Environment;

/// A shorter value, such as `linux`, turns up by chance. Replacing it there would give it away.
const SHORTEST: usize = 12;
/// The same for a variable that a driver reads, and so may well repeat, and for a credential.
const SHORTEST_AT_RISK: usize = 4;
/// Parts of the names of variables that hold credentials.
const CREDENTIALS: [&str; 6] = ["AUTH", "CREDENTIAL", "KEY", "PASS", "SECRET", "TOKEN"];

/// They name what a report shows anyway, and `--redact` deals with the names in them.
const PUBLIC: [&str; 8] =
    ["HOSTNAME", "LOGNAME", "OLDPWD", "PWD", "TMPDIR", "USER", "VIRTUAL_ENV", "XDG_CACHE_HOME"];

/// Hides the values of our own variables, and of a watched program's.
pub fn hide_values(report: &mut Report, theirs: impl IntoIterator<Item = Environment>) {
    let environments = Vec::from_iter(theirs.into_iter().chain([std::env::vars_os().collect()]));
    let of_program = report.application.iter().flat_map(|it| &it.environment).flatten();
    let recorded = report.host.environment.iter().chain(of_program);
    let causes =
        Vec::from_iter(recorded.filter(|(_, it)| *it == NOT_SHOWN).map(|(it, _)| it.clone()));
    let variables = environments
        .iter()
        .flatten()
        .filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)));
    let is_public =
        |name| known::is_listed(name) || PUBLIC.contains(&name) || known::is_essential(name);
    let secrets = variables.filter(|(name, _)| !is_public(name));
    let (secrets, placeholders): (Vec<_>, Vec<_>) = secrets
        .flat_map(|(name, value)| replacements(name, value, causes.iter().any(|it| it == name)))
        .unzip();
    // All are replaced in one pass, since a placeholder may contain another secret. Most reports
    // have little or no such text, so the search is built only if needed, and in its quickest way.
    let search = LazyCell::new(|| {
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(secrets)
    });
    for text in drivers_words(report) {
        *text = search.as_ref().map_or(NOT_SHOWN.into(), |it| it.replace_all(text, &placeholders));
    }
}

/// The texts that show this variable's value, each with what takes its place.
fn replacements(name: &str, value: &str, is_cause: bool) -> Vec<(String, String)> {
    let is_credential = CREDENTIALS.iter().any(|part| name.to_uppercase().contains(part));
    let is_at_risk = is_cause || is_credential || known::may_affect_drivers(name);
    let is_long_enough =
        |text: &str, is_telling| text.len() >= if is_telling { SHORTEST_AT_RISK } else { SHORTEST };
    // A driver's own settings are often words of its messages too, as in `POCL_DEBUG=error`.
    let is_word = |text: &str| text.chars().all(char::is_alphabetic);
    let whole = is_long_enough(value, is_cause || (is_at_risk && !is_word(value))).then_some(value);
    // A compiler repeats only the option that it refuses, or only the value of a macro.
    let options = value.split_whitespace().filter(|_| is_at_risk);
    let parts = options
        .flat_map(|option| option.split('=').skip(1).chain([option]))
        .filter(|part| is_long_enough(part, !is_word(part) && part.parse::<f64>().is_err()));
    let bare = parts.chain(whole).map(|text| (text.into(), format!("${name}")));
    let assigned =
        (!value.is_empty()).then(|| (format!("{name}={value}"), format!("{name}=${name}")));
    bare.chain(assigned).collect()
}

fn drivers_words(report: &mut Report) -> Vec<&mut String> {
    fn of_fault(fault: &mut Fault) -> &mut Option<String> {
        &mut fault.output
    }
    fn of_kernel(kernel: &mut Option<KernelRun>) -> impl Iterator<Item = &mut String> {
        kernel.iter_mut().flat_map(|run| run.build_log.iter_mut().chain(&mut run.output))
    }
    fn of_devices(devices: &mut [DeviceSummary]) -> impl Iterator<Item = &mut String> {
        devices.iter_mut().flat_map(|device| of_kernel(&mut device.kernel))
    }
    let mut texts = Vec::new();
    let loader = &mut report.loader;
    texts.extend(loader.output.iter_mut().chain(&mut loader.error));
    texts.extend(loader.fault.iter_mut().chain(&mut loader.transient_fault).flat_map(of_fault));
    for driver in report.drivers.iter_mut().chain(&mut report.unregistered_drivers) {
        texts.extend(driver.output.iter_mut().chain(&mut driver.error));
        texts.extend(driver.faults.iter_mut().flat_map(of_fault));
        texts.extend(driver.conflict.iter_mut().flat_map(|conflict| &mut conflict.error));
    }
    for device in report.platforms.iter_mut().flat_map(|platform| &mut platform.devices) {
        texts.extend(of_kernel(&mut device.kernel));
        let checks = device.checks.iter_mut().flatten();
        texts.extend(checks.flat_map(|it| it.build_log.iter_mut().chain(&mut it.output)));
    }
    for trial in &mut report.trials {
        texts.extend(trial.log.iter_mut().chain(of_devices(&mut trial.appeared)));
        texts.extend(trial.missing_libraries.iter_mut().flatten());
        texts.extend(trial.failed_files.iter_mut().map(|file| &mut file.path));
    }
    let mut views = Vec::from_iter(&mut report.environment_loaders);
    if let Some(program) = &mut report.application {
        texts.extend(program.drivers.iter_mut().flat_map(|driver| &mut driver.error));
        views.extend(&mut program.view);
        for build in program.calls.iter_mut().flat_map(|calls| calls.builds_mut()) {
            texts.extend(build.build_log.iter_mut().chain(of_devices(&mut build.rebuilds)));
        }
    }
    for view in views {
        texts.extend(
            [&mut view.devices, &mut view.adds, &mut view.fails]
                .into_iter()
                .flat_map(|it| of_devices(it)),
        );
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(name: &str, value: &str, said: &str) -> String {
        let mut report = Report::default();
        report.loader.output = Some(said.into());
        hide_values(&mut report, Some([(name.into(), value.into())].into()));
        report.loader.output.unwrap()
    }

    #[test]
    fn a_value_after_its_name_is_hidden_at_any_length() {
        assert_eq!(hidden("ACME_PIN", "7", "ACME_PIN=7 at line 7"), "ACME_PIN=$ACME_PIN at line 7");
    }

    #[test]
    fn a_short_value_that_a_driver_reads_is_hidden_alone() {
        assert_eq!(hidden("POCL_FLAGS", "-DK=9x", "bad option -DK=9x"), "bad option $POCL_FLAGS");
    }

    #[test]
    fn each_part_of_a_list_of_options_is_hidden_once() {
        let flags = "-I include --key=9x -DN=1024 -DT=tok_9f3k -DA=_FLAGS";
        let shown = hidden("POCL_FLAGS", flags, "include/a.h:1024: --key=9x, _Z8tok_9f3k");
        assert_eq!(shown, "include/a.h:1024: $POCL_FLAGS, _Z8$POCL_FLAGS");
    }

    #[test]
    fn a_short_password_is_hidden_and_a_short_setting_stays() {
        assert_eq!(hidden("DB_PASS", "hunter2", "bad -phunter2"), "bad -p$DB_PASS");
        assert_eq!(hidden("BUILD_TARGET", "gfx1030", "no gfx1030"), "no gfx1030");
    }

    #[test]
    fn a_word_that_turns_up_by_chance_stays() {
        for name in ["POCL_DEBUG", "RUST_LOG"] {
            assert_eq!(hidden(name, "error", "error: no device"), "error: no device");
        }
    }
}
