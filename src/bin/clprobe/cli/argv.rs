//! Parses the command line, in which any option may stand before the command's name.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Command, CommandFactory, FromArgMatches};

use super::args::{Cli, GROUPS, REFUSALS};

/// The options that `command` has no use for, each with the reason.
fn refused_by(command: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let refusals = REFUSALS.iter().filter(move |refusal| refusal.commands.contains(&command));
    refusals.flat_map(|refusal| refusal.options.iter().map(|&option| (option, refusal.reason)))
}

/// The whole grammar. The help of a command leaves out the shared options that it refuses.
pub fn grammar() -> Command {
    grammar_of(|_| true)
}

/// Copying the shared options takes a noticeable time, so only the wanted commands get them.
fn grammar_of(is_wanted: impl Fn(&str) -> bool) -> Command {
    let cli = Cli::command();
    let shared: Vec<_> = cli.get_arguments().filter(|arg| arg.is_global_set()).cloned().collect();
    cli.mut_subcommands(|command| {
        if !is_wanted(command.get_name()) {
            return command;
        }
        let refused: Vec<&str> = refused_by(command.get_name()).map(|(option, _)| option).collect();
        let copies = shared.iter().cloned().map(|arg| {
            let is_refused = arg.get_long().is_some_and(|long| refused.contains(&long));
            arg.hide_short_help(false).hide(is_refused)
        });
        command.args(copies)
    })
}

/// Moves the command's name to the front, so that its own options may stand before it too.
///
/// A word such as `test` may also be an option's value, as in `--from test doctor`. It is taken for
/// the command only if the word before it takes no value. `words` lacks the program's name.
pub fn command_first(words: &mut [OsString]) {
    // `help doctor` becomes `doctor --help`. As a command of clap's it could not show clinfo's help.
    if words.first().is_some_and(|word| word == "help") {
        words[0] = "--help".into();
        if words.get(1).is_some_and(|word| grammar().find_subcommand(word).is_some()) {
            words.swap(0, 1);
        }
        return;
    }
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    if words.iter().all(is_option) || !is_option(&words[0]) {
        return;
    }
    let grammar = Cli::command();
    let commands = grammar.get_subcommands().chain([&grammar]);
    let options = commands.flat_map(Command::get_arguments);
    let with_value = Vec::from_iter(options.filter(|option| option.get_action().takes_values()));
    let wants_value = |word: &OsString| {
        let word = word.to_string_lossy();
        let takes_value = |letter| with_value.iter().any(|it| it.get_short() == Some(letter));
        match (word.strip_prefix("--"), word.strip_prefix('-')) {
            (Some(long), _) => with_value.iter().any(|it| it.get_long() == Some(long)),
            // In `-at`, the value is the next word. In `-tgpu`, it is the rest of this one.
            (_, Some(letters)) => {
                letters.find(takes_value).is_some_and(|at| at + 1 == letters.len())
            }
            _ => false,
        }
    };
    let is_command =
        |&at: &usize| grammar.find_subcommand(&words[at]).is_some() && !wants_value(&words[at - 1]);
    if let Some(at) = (1..words.len()).take_while(|&at| words[at] != "--").find(is_command) {
        words[..=at].rotate_right(1);
    }
}

/// clap can only list commands in one run, so the help gets a list of ours in its place.
fn with_grouped_commands(grammar: Command) -> Command {
    let mut list = String::new();
    for (heading, names) in GROUPS {
        for (heading, name) in [heading, "", ""].into_iter().zip(names) {
            let about = grammar.find_subcommand(name).and_then(Command::get_about);
            list += &format!("{heading:11}{name:10}{}\n", about.cloned().unwrap_or_default());
        }
    }
    grammar
        .override_usage("clprobe [OPTIONS]            List every platform and device\n       clprobe COMMAND [OPTIONS]")
        .help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{{all-args}}{{after-help}}"))
        .mut_subcommands(|command| command.hide(true))
}

pub fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    let is_named = |command: &str| words.iter().any(|word| word == command);
    let mut grammar = with_grouped_commands(grammar_of(is_named));
    let matches = grammar.try_get_matches_from_mut([&"clprobe".into()].into_iter().chain(words))?;
    if let Some((name, given)) = matches.subcommand()
        && let Some(command) = grammar.find_subcommand_mut(name)
    {
        let is_given = |option: &str| {
            let arg = command.get_arguments().find(|arg| arg.get_long() == Some(option));
            arg.is_some_and(|arg| {
                given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
            })
        };
        if let Some((option, reason)) = refused_by(name).find(|(option, _)| is_given(option)) {
            let message = format!("`{name}` does not take --{option}: {reason}");
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
    }
    Cli::from_arg_matches(&matches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_found_past_options_and_their_values() {
        for (typed, moved) in [
            ("--json --from test doctor -d 0", "doctor --json --from test -d 0"),
            ("-at gpu require x", "require -at gpu x"),
            ("-tgpu --timeout=1 test", "test -tgpu --timeout=1"),
            ("--count 2 require", "require --count 2"),
            ("--kernel report test", "test --kernel report"),
            ("--prop report", "--prop report"),
            ("help", "--help"),
            ("help clinfo", "clinfo --help"),
            ("-s --from report", "-s --from report"),
        ] {
            let mut words: Vec<OsString> = typed.split(' ').map(Into::into).collect();
            command_first(&mut words);
            assert_eq!(words.join(" ".as_ref()), moved);
        }
    }

    #[test]
    fn the_arguments_are_consistent() {
        grammar().debug_assert();
        let cli = Cli::command();
        let is_grouped =
            |command: &Command| GROUPS.iter().any(|(_, names)| names.contains(&command.get_name()));
        assert!(cli.get_subcommands().all(is_grouped));
        for refusal in REFUSALS {
            assert!(refusal.commands.iter().all(|name| cli.find_subcommand(name).is_some()));
            for &option in refusal.options {
                assert!(cli.get_arguments().any(|arg| arg.get_long() == Some(option)), "{option}");
            }
        }
    }
}
