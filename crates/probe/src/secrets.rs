//! Keeps the values of environment variables out of a report.
//!
//! A compiler repeats the options that a variable gave it, and a linker the files. Those texts enter
//! the report. So once the rules have read the real text, each such value becomes `$NAME`, in
//! whichever string it stands.
//!
//! The trap is coincidence. `CUDA_VERSION=11.2` is also the end of a library's name, and a CI job may
//! have its GPU's name in a variable. Replacing those would spoil the report, and would give the
//! value away too. So a short value is left alone, and so is one that clprobe has found out by
//! itself, such as a device's name or a driver's path. A variable that is named as a password or a
//! token counts as short only under four characters, and is hidden even in those facts.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use clprobe_model::catalog::Scope;
use clprobe_model::error::Error;
use clprobe_model::known;
use clprobe_model::report::{NOT_SHOWN, Report, strings};

use crate::discover::Environment;

/// A shorter value turns up by chance.
const SHORTEST: usize = 12;
/// The same for a credential, and for the options in a variable that a driver reads.
const SHORTEST_AT_RISK: usize = 4;
/// The same for a credential that has no letter.
const SHORTEST_NUMBER: usize = 6;
/// Parts of the names of variables that may hold credentials. `CACHE_KEY` and `GIT_AUTHOR_NAME` do not.
const CREDENTIALS: [&str; 7] = ["AUTH", "CREDENTIAL", "KEY", "PASS", "_PWD", "SECRET", "TOKEN"];
/// The ends of the names of variables that certainly do.
#[rustfmt::skip]
const CERTAIN_CREDENTIALS: [&str; 11] = [
    "ACCESS_KEY", "API_KEY", "LICENSE_KEY", "PRIVATE_KEY", "SECRET_KEY", "_PASS", "PASSWD", "PASSWORD", "_PWD",
    "SECRET", "TOKEN",
];

/// They name what a report shows anyway, and `--redact` deals with the names in them.
const PUBLIC: [&str; 8] =
    ["HOSTNAME", "LOGNAME", "OLDPWD", "PWD", "TMPDIR", "USER", "VIRTUAL_ENV", "XDG_CACHE_HOME"];

/// The keys under which a report has what clprobe found out by itself, besides the parameters. A key
/// that is missing here only makes clprobe hide more than it needs to.
#[rustfmt::skip]
const FACTS: [&str; 18] = [
    "cause", "change", "command", "devices_alone", "elsewhere", "environment", "vendors_folder", "host", "id",
    "layers", "library", "loader", "path", "pci_address", "process", "program", "source", "source_target",
];
/// Within those, these keys hold someone else's words again.
const QUOTATIONS: [&str; 4] = ["error", "failed_files", "kernel_log", "output"];

struct Secret {
    /// The text that gives the value away.
    text: String,
    placeholder: String,
    variable: String,
    /// Whether it is hidden even where it is one of the report's facts.
    is_certain: bool,
}

impl Secret {
    /// A variable such as `AUTH=none` is no secret.
    fn is_common(&self) -> bool {
        known::is_common_word(&self.text)
    }
}

/// The values to hide.
pub struct Secrets(Vec<Secret>);

impl Secrets {
    /// The secrets in our own variables and in those of an observed program. `report` says which
    /// variables were found to cause a fault, since a driver has certainly read those.
    pub fn of(report: &Report, theirs: impl IntoIterator<Item = Environment>) -> Self {
        let of_program = report.application.iter().flat_map(|it| &it.environment).flatten();
        let recorded = report.host.environment.iter().chain(of_program);
        let causes: Vec<_> = recorded.filter(|(_, it)| *it == NOT_SHOWN).map(|it| it.0).collect();
        let mut secrets = Vec::new();
        for (name, value) in theirs.into_iter().flatten().chain(std::env::vars_os()) {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let is_public =
                known::is_listed(&name) || PUBLIC.contains(&&*name) || known::is_essential(&name);
            if !is_public && !value.is_empty() {
                secrets.extend(secrets_in(&name, &value, causes.iter().any(|it| **it == name)));
            }
        }
        Self(secrets)
    }

    /// Only the credentials among our own variables, for text that is not about this process.
    pub fn credentials() -> Self {
        let mut all = Self::of(&Report::default(), None);
        all.0.retain(|secret| is_credential(&secret.variable));
        all
    }

    pub fn hide_in_text(&self, text: &str) -> String {
        let found: Vec<_> =
            self.found_in(text, |text| text.into()).filter(|it| !it.is_common()).collect();
        replacer(&found)(text, &mut Vec::new())
    }

    pub fn hide_in(&self, report: &mut Report) -> Result<(), Error> {
        let bug = |error: serde_json::Error| Error::Bug(format!("cannot hide a value: {error}"));
        // Most reports hold no secret, and one search of their text shows that.
        let text = serde_json::to_string(report).map_err(bug)?;
        let in_json = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let mut found: Vec<_> = self.found_in(&text, in_json).collect();
        if found.is_empty() {
            return Ok(());
        }
        let facts = facts(&mut serde_json::from_str(&text).map_err(bug)?);
        found.retain(|secret| secret.is_certain || !facts.contains(&secret.text));
        // This comes last, since the list of common words takes longer to make than a whole inventory.
        found.retain(|secret| !secret.is_common());
        if found.is_empty() {
            return Ok(());
        }

        let (replace, mut variables) = (replacer(&found), Vec::new());
        strings::rewrite(report, |json| {
            strings::each_string(json, &mut |_, text| {
                *text = replace(text, &mut variables);
            });
        })
        .map_err(bug)?;
        report.hidden_variables.extend(variables);
        report.hidden_variables.sort();
        report.hidden_variables.dedup();
        Ok(())
    }

    /// `spell` gives a secret as `text` would spell it.
    fn found_in(
        &self,
        text: &str,
        spell: impl Fn(&str) -> String,
    ) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(move |secret| text.contains(&spell(&secret.text)))
    }
}

/// Replaces all the secrets in one pass, since one's placeholder may contain another secret. The
/// function adds the variable of each secret that it has replaced to its second argument.
fn replacer(secrets: &[&Secret]) -> impl Fn(&str, &mut Vec<String>) -> String {
    let search = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostLongest)
        .build(secrets.iter().map(|secret| &secret.text));
    move |text, variables| {
        let Ok(search) = &search else { return NOT_SHOWN.into() };
        let mut result = String::new();
        search.replace_all_with(text, &mut result, |found, value, result| {
            if known::is_common_word(word_around(text, found.range())) {
                result.push_str(value);
            } else {
                let secret = secrets[found.pattern().as_usize()];
                result.push_str(&secret.placeholder);
                variables.push(secret.variable.clone());
            }
            true
        });
        result
    }
}

/// The password `dragon` is a part of `Snapdragon` only by chance.
fn word_around(text: &str, part: Range<usize>) -> &str {
    /// No common word is longer, and a limit keeps the time linear.
    const LONGEST_WORD: usize = 80;
    let is_in_word = |byte: &u8| known::is_word_character(char::from(*byte));
    let before = text[..part.start].bytes().rev().take(LONGEST_WORD).take_while(is_in_word).count();
    let after = text[part.end..].bytes().take(LONGEST_WORD).take_while(is_in_word).count();
    &text[part.start - before..part.end + after]
}

fn is_credential(name: &str) -> bool {
    CREDENTIALS.iter().any(|part| name.to_uppercase().contains(part))
}

/// The texts that would give this variable's value away.
fn secrets_in(name: &str, value: &str, is_cause: bool) -> Vec<Secret> {
    let is_credential = is_credential(name);
    let is_at_risk = is_cause || is_credential || known::may_affect_drivers(name);
    // `is_value` says that the text is a variable's or a macro's whole value, and not an option.
    let is_telling = |text: &str, is_value: bool| {
        if !text.contains(char::is_alphabetic) {
            return is_credential && text.len() >= SHORTEST_NUMBER;
        }
        // A bare word among options is often a word of the driver's messages too, as `include` is.
        let is_word = text.chars().all(char::is_alphabetic);
        let is_risky = is_at_risk && (is_value || !is_word);
        text.len() >= if is_risky { SHORTEST_AT_RISK } else { SHORTEST }
    };
    // A compiler repeats only the option that it refuses, or only the value of a macro.
    let options = value.split_whitespace().filter(|_| is_at_risk);
    let values = options.clone().flat_map(|option| option.split('=').skip(1)).chain([value]);
    // A driver takes the quotes off a value, and may split the value where they were.
    let values =
        values.flat_map(|value| value.split(['"', '\'']).filter(|_| is_at_risk).chain([value]));
    let bare = (options.filter(|option| is_telling(option, false)))
        .chain(values.filter(|value| is_telling(value, true)));

    let secret = |text: String, placeholder, is_certain| Secret {
        text,
        placeholder,
        variable: name.into(),
        is_certain,
    };
    let is_certain = CERTAIN_CREDENTIALS.iter().any(|end| name.to_uppercase().ends_with(end));
    let mut secrets: Vec<_> =
        bare.map(|text| secret(text.into(), format!("${name}"), is_certain)).collect();
    secrets.push(secret(format!("{name}={value}"), format!("{name}=${name}"), is_certain));
    secrets
}

/// All that clprobe has found out by itself, as one text to search.
fn facts(report: &mut serde_json::Value) -> String {
    let mut facts = String::new();
    strings::each_string(report, &mut |keys, text| {
        let is_param = |key: &str| Scope::ALL.iter().any(|scope| scope.by_key(key).is_some());
        let is_fact = keys.iter().any(|key| FACTS.contains(key) || is_param(key));
        if is_fact && !keys.iter().any(|key| QUOTATIONS.contains(key) || *key == "errors") {
            facts.extend([text, "\n"]);
        }
    });
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(name: &str, value: &str, said: &str) -> String {
        let mut report = Report::default();
        report.loader.path = Some("/opt/acme/sdk/libOpenCL.so".into());
        report.loader.output = Some(said.into());
        Secrets(secrets_in(name, value, false)).hide_in(&mut report).unwrap();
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
        assert_eq!(hidden("ACME_PASSWORD", "swordfish", "swordfish?"), "$ACME_PASSWORD?");
        assert_eq!(hidden("DB_PASS", r#"a"b\c"#, r#"bad a"b\c"#), "bad $DB_PASS");
        assert_eq!(hidden("BUILD_TARGET", "gfx1030", "no gfx1030"), "no gfx1030");
    }

    #[test]
    fn a_password_is_hidden_whatever_it_is_made_of() {
        for password in ["dragon", "1234-5678", "12345678!"] {
            let shown = hidden("MYSQL_PWD", password, &format!("Snapdragon refused <{password}>"));
            assert_eq!(shown, "Snapdragon refused <$MYSQL_PWD>");
        }
        assert_eq!(hidden("POCL_FLAGS", "-Dmin=swordfish", "'swordfish'"), "'$POCL_FLAGS'");
        assert_eq!(hidden("POCL_FLAGS", r#"-Dmin="zq9x7""#, "_Z5zq9x7j"), "_Z5$POCL_FLAGSj");
    }

    #[test]
    fn a_value_that_turns_up_by_chance_stays() {
        let said = "error: /opt/acme/sdk/libcudart.so.11.2";
        for (name, value) in [
            ("POCL_DEBUG", "error"),
            ("ON_AUTH_FAILURE", "error"),
            ("CUDA_VERSION", "11.2"),
            ("ACME_HOME", "/opt/acme/sdk"),
            ("CACHE_KEY", "acme/sdk"),
            ("GIT_AUTHOR_NAME", "acme"),
        ] {
            assert_eq!(hidden(name, value, said), said, "{name}");
        }
    }
}
