//! Keeps the values of environment variables out of a report.
//!
//! A driver's compiler repeats the options that a variable gave it, and the dynamic linker repeats
//! file names. Those messages enter the report. So once the rules that make findings have read the
//! real text, each such value is replaced by `$NAME`, in every string of the report.
//!
//! The trap is coincidence. The value in `CUDA_VERSION=11.2` is also the end of a library's name,
//! and a CI job may have its GPU's name in a variable. Replacing those would spoil the report, and
//! would give the value away too. So a short value is left alone. So is a value that is one of the
//! report's *facts*: something that clprobe has found out by itself, such as a device's name or a
//! driver's path.
//!
//! Credentials are treated more strictly. If a variable's name *may* mean a credential, a value is
//! hidden from four characters on (six, if it has no letter). If the name *certainly* means one,
//! the value is hidden even in the facts.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use clprobe_model::catalog::Scope;
use clprobe_model::error::Error;
use clprobe_model::known;
use clprobe_model::report::{NOT_SHOWN, Report, strings};

use crate::discover::Environment;

/// The shortest value that is hidden, in bytes. A shorter value turns up by chance.
const MIN_LENGTH: usize = 12;
/// The shortest value that is hidden for a credential, or for a variable that a driver reads.
const MIN_LENGTH_AT_RISK: usize = 4;
/// The shortest value that is hidden for a credential that has no letter.
const MIN_LENGTH_OF_NUMBER: usize = 6;
/// A variable whose name contains one of these may hold a credential. That is only a guess, which
/// is wrong for `CACHE_KEY` and `GIT_AUTHOR_NAME`.
const CREDENTIAL_NAME_PARTS: [&str; 7] =
    ["AUTH", "CREDENTIAL", "KEY", "PASS", "_PWD", "SECRET", "TOKEN"];
/// A variable whose name ends in one of these certainly holds a credential.
#[rustfmt::skip]
const CERTAIN_CREDENTIAL_SUFFIXES: [&str; 11] = [
    "ACCESS_KEY", "API_KEY", "LICENSE_KEY", "PRIVATE_KEY", "SECRET_KEY", "_PASS", "PASSWD", "PASSWORD", "_PWD",
    "SECRET", "TOKEN",
];

/// Variables whose values a report shows anyway. `--redact` hides the personal names in them.
const PUBLIC_VARIABLES: [&str; 8] =
    ["HOSTNAME", "LOGNAME", "OLDPWD", "PWD", "TMPDIR", "USER", "VIRTUAL_ENV", "XDG_CACHE_HOME"];

/// The JSON keys under which a report has facts, besides the keys of OpenCL's parameters. A key
/// that is missing here only makes clprobe hide more than it needs to.
#[rustfmt::skip]
const FACT_KEYS: [&str; 18] = [
    "cause", "change", "command", "devices_alone", "elsewhere", "environment", "vendors_folder", "host", "id",
    "layers", "library", "loader", "path", "pci_address", "process", "program", "source", "source_target",
];
/// Keys that hold another program's messages. These are not facts, even inside a key of facts.
const QUOTATION_KEYS: [&str; 4] = ["error", "failed_files", "kernel_log", "output"];

/// One text to search for. A variable can give several, such as one for each option in its value.
struct Secret {
    /// The text that gives the value away.
    text: String,
    /// What replaces the text: `$NAME`, or `NAME=$NAME`.
    placeholder: String,
    variable: String,
    /// Whether the variable is certainly a credential, so that the text is hidden even if it is
    /// also one of the report's facts.
    is_certain_credential: bool,
    /// Whether the text is `NAME=value` with a value that is too short to be hidden by itself. Such
    /// a text counts only where the value ends, since `N=1` is also the start of `-DN=1024`.
    must_end_a_word: bool,
}

impl Secret {
    /// Whether the text is a word that clprobe or drivers use anyway. `AUTH=none` is no secret.
    fn is_common(&self) -> bool {
        known::is_common_word(&self.text)
    }
}

/// The values to hide.
pub struct Secrets(Vec<Secret>);

impl Secrets {
    /// Collects the secrets in our own environment and in those of observed programs.
    ///
    /// `report` says which variables were found to cause a fault: those that it records with the
    /// value [`NOT_SHOWN`]. A driver has certainly read these, so shorter values are hidden too.
    pub fn of(
        report: &Report,
        program_environments: impl IntoIterator<Item = Environment>,
    ) -> Self {
        let of_program =
            report.application.iter().flat_map(|program| &program.environment).flatten();
        let recorded = report.host.environment.iter().chain(of_program);
        let causes: Vec<_> =
            recorded.filter(|(_, value)| *value == NOT_SHOWN).map(|(name, _)| name).collect();
        let mut secrets = Vec::new();
        for (name, value) in program_environments.into_iter().flatten().chain(std::env::vars_os()) {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let is_public = known::is_reported(&name)
                || PUBLIC_VARIABLES.contains(&&*name)
                || known::is_essential(&name);
            if !is_public && !value.is_empty() {
                let is_cause = causes.iter().any(|cause| **cause == name);
                secrets.extend(secrets_in(&name, &value, is_cause));
            }
        }
        Self(secrets)
    }

    /// Collects only the credentials in our own environment. This is for text that is not about
    /// this process, such as a report that was read from a file.
    pub fn credentials() -> Self {
        let mut all = Self::of(&Report::default(), None);
        all.0.retain(|secret| is_credential(&secret.variable));
        all
    }

    /// Returns `text` with each secret replaced by its placeholder.
    pub fn hide_in_text(&self, text: &str) -> String {
        let found: Vec<_> =
            self.found_in(text, |text| text.into()).filter(|secret| !secret.is_common()).collect();
        replacer(&found)(text, &mut Vec::new())
    }

    /// Replaces the secrets in every string of the report, and adds the names of the variables that
    /// were replaced to `report.hidden_variables`.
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
        found.retain(|secret| secret.is_certain_credential || !facts.contains(&secret.text));
        // This test comes last, since building the list of common words takes longer than a whole
        // inventory.
        found.retain(|secret| !secret.is_common());
        if found.is_empty() {
            return Ok(());
        }

        let replace = replacer(&found);
        let mut variables = Vec::new();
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

    /// The secrets that occur in `text`. `escape` writes a secret as it would appear there, such as
    /// with JSON's backslashes.
    fn found_in(
        &self,
        text: &str,
        escape: impl Fn(&str) -> String,
    ) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(move |secret| text.contains(&escape(&secret.text)))
    }
}

/// Returns a function that replaces the secrets in a text. The function adds the name of each
/// variable that it has replaced to its second argument.
///
/// All secrets are replaced in one pass, since one secret's placeholder may contain another secret.
fn replacer(secrets: &[&Secret]) -> impl Fn(&str, &mut Vec<String>) -> String {
    let search = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostLongest)
        .build(secrets.iter().map(|secret| &secret.text));
    move |text, variables| {
        let Ok(search) = &search else { return NOT_SHOWN.into() };
        let mut result = String::new();
        search.replace_all_with(text, &mut result, |found, value, result| {
            let secret = secrets[found.pattern().as_usize()];
            let word_goes_on = text[found.end()..].starts_with(char::is_alphanumeric);
            if (secret.must_end_a_word && word_goes_on)
                || known::is_common_word(word_around(text, found.range()))
            {
                result.push_str(value);
            } else {
                result.push_str(&secret.placeholder);
                variables.push(secret.variable.clone());
            }
            true
        });
        result
    }
}

/// Widens the range `part` of `text` to the whole word around it. A match inside a common word is a
/// coincidence, as with the password `dragon` in `Snapdragon`.
fn word_around(text: &str, part: Range<usize>) -> &str {
    /// No common word is longer, and a limit keeps the time linear.
    const LONGEST_WORD: usize = 80;
    let is_in_word = |byte: &u8| known::is_word_character(char::from(*byte));
    let before = text[..part.start].bytes().rev().take(LONGEST_WORD).take_while(is_in_word).count();
    let after = text[part.end..].bytes().take(LONGEST_WORD).take_while(is_in_word).count();
    &text[part.start - before..part.end + after]
}

fn is_credential(name: &str) -> bool {
    CREDENTIAL_NAME_PARTS.iter().any(|part| name.to_uppercase().contains(part))
}

/// Returns the texts that would give this variable's value away. `is_cause` says that the variable
/// was found to cause a fault.
fn secrets_in(name: &str, value: &str, is_cause: bool) -> Vec<Secret> {
    let is_credential = is_credential(name);
    let is_at_risk = is_cause || is_credential || known::may_affect_drivers(name);
    // Whether a text is unlikely to turn up by chance. `is_value` says that the text is a
    // variable's or a macro's whole value, and not an option.
    let is_distinctive = |text: &str, is_value: bool| {
        if !text.contains(char::is_alphabetic) {
            return is_credential && text.len() >= MIN_LENGTH_OF_NUMBER;
        }
        // A bare word among options is often a word of the driver's messages too, as `include` is.
        let is_word = text.chars().all(char::is_alphabetic);
        let is_risky = is_at_risk && (is_value || !is_word);
        text.len() >= if is_risky { MIN_LENGTH_AT_RISK } else { MIN_LENGTH }
    };
    // A compiler may repeat only the option that it refuses, or only the value of a macro. So the
    // value of a variable at risk is also split into those parts.
    let options = value.split_whitespace().filter(|_| is_at_risk);
    let values = options.clone().flat_map(|option| option.split('=').skip(1)).chain([value]);
    // A driver takes the quotes off a value, and may split the value where they were.
    let values =
        values.flat_map(|value| value.split(['"', '\'']).filter(|_| is_at_risk).chain([value]));
    let bare = (options.filter(|option| is_distinctive(option, false)))
        .chain(values.filter(|value| is_distinctive(value, true)));

    let is_certain_credential =
        CERTAIN_CREDENTIAL_SUFFIXES.iter().any(|end| name.to_uppercase().ends_with(end));
    let secret = |text: String, placeholder, must_end_a_word| Secret {
        text,
        placeholder,
        variable: name.into(),
        is_certain_credential,
        must_end_a_word,
    };
    let mut secrets: Vec<_> =
        bare.map(|text| secret(text.into(), format!("${name}"), false)).collect();
    let is_short = secrets.is_empty();
    secrets.push(secret(format!("{name}={value}"), format!("{name}=${name}"), is_short));
    secrets
}

/// Joins all of the report's facts into one text to search.
fn facts(report: &mut serde_json::Value) -> String {
    let mut facts = String::new();
    strings::each_string(report, &mut |keys, text| {
        let is_param = |key: &str| Scope::ALL.iter().any(|scope| scope.by_key(key).is_some());
        let is_fact = keys.iter().any(|key| FACT_KEYS.contains(key) || is_param(key));
        if is_fact && !keys.iter().any(|key| QUOTATION_KEYS.contains(key) || *key == "errors") {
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
    fn a_value_that_follows_its_name_is_hidden_at_any_length() {
        assert_eq!(hidden("ACME_PIN", "7", "ACME_PIN=7 at line 7"), "ACME_PIN=$ACME_PIN at line 7");
        assert_eq!(hidden("N", "1", "-DN=1024 -DN=1"), "-DN=1024 -DN=$N");
        assert_eq!(hidden("TOKEN", "zq9x7", "TOKEN=zq9x7j"), "TOKEN=$TOKENj");
    }

    #[test]
    fn a_short_value_that_a_driver_reads_is_hidden_without_its_name() {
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
