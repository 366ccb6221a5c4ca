//! Parses the command line, in which any option may stand before the command's name.
//!
//! clap accepts a command's options only after its name, so [`command_first`] reorders the
//! arguments before [`parse`] hands them to clap. This module also customises clap's help and one
//! of its errors.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Command, CommandFactory, FromArgMatches};

use super::args::{Cli, GROUPS};

/// Builds clap's description of the whole command line, with the arguments of every command. An
/// ordinary parse builds only the arguments of the command in use, which is faster.
pub fn grammar() -> Command {
    let mut grammar = Cli::command();
    grammar.build();
    grammar
}

fn is_command(word: &OsString) -> bool {
    GROUPS.iter().flat_map(|(_, names)| *names).any(|name| word == name)
}

/// Moves the command's name to the front, so that its own options may stand before it too.
///
/// A word such as `test` may also be an option's value, as in `--from test doctor`. It is taken for
/// the command only if the word before it takes no value. `words` lacks the program's name.
pub fn command_first(words: &mut [OsString]) {
    // `/?` is how Windows's own programs are asked for help.
    for word in words.iter_mut().take_while(|word| *word != "--").filter(|word| *word == "/?") {
        *word = "--help".into();
    }
    // `help doctor` becomes `doctor --help`. clap's own `help` command is not used, because it
    // could not show clinfo's help.
    if words.first().is_some_and(|word| word == "help") {
        words[0] = "--help".into();
        if words.get(1).is_some_and(is_command) {
            words.swap(0, 1);
        }
        return;
    }
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    if !words.iter().any(is_command) || !is_option(&words[0]) {
        return;
    }
    let grammar = grammar();
    let commands = grammar.get_subcommands().chain([&grammar]);
    let options = commands.flat_map(Command::get_arguments);
    let with_value: Vec<_> = options.filter(|option| option.get_action().takes_values()).collect();
    let takes_next_word = |word: &OsString| {
        let word = word.to_string_lossy();
        let takes_value =
            |letter| with_value.iter().any(|option| option.get_short() == Some(letter));
        match (word.strip_prefix("--"), word.strip_prefix('-')) {
            (Some(long), _) => with_value.iter().any(|option| option.get_long() == Some(long)),
            // In `-at`, the value is the next word. In `-tgpu`, it is the rest of this one.
            (_, Some(letters)) => {
                letters.find(takes_value).is_some_and(|index| index + 1 == letters.len())
            }
            _ => false,
        }
    };
    let names_command =
        |&index: &usize| is_command(&words[index]) && !takes_next_word(&words[index - 1]);
    if let Some(index) =
        (1..words.len()).take_while(|&index| words[index] != "--").find(names_command)
    {
        words[..=index].rotate_right(1);
    }
}

/// Replaces clap's list of commands in the help, since clap cannot put commands under several
/// headings.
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

/// Parses the arguments after the program's name, which [`command_first`] must have reordered.
pub fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    let mut grammar = with_grouped_commands(Cli::command());
    match grammar.try_get_matches_from_mut([&"clprobe".into()].into_iter().chain(words)) {
        Ok(matches) => Cli::from_arg_matches(&matches),
        Err(error) => Err(misplaced_option(&error, &mut grammar, words).unwrap_or(error)),
    }
}

/// Returns a clearer error for an option that plain `clprobe` has and the chosen command lacks.
/// clap would take that option for a misspelling of another. Returns `None` for any other error.
fn misplaced_option(
    error: &clap::Error,
    grammar: &mut Command,
    words: &[OsString],
) -> Option<clap::Error> {
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    let typed = error.get(ContextKind::InvalidArg)?.to_string();
    let option = grammar.get_arguments().find(|option| {
        let long = option.get_long().map(|long| format!("--{long}"));
        let short = option.get_short().map(|short| format!("-{short}"));
        [long, short].contains(&Some(typed.clone()))
    })?;
    let option = option.get_long()?.to_owned();
    let command = grammar.find_subcommand_mut(words.first()?)?;
    let message = format!("`{}` does not take --{option}", command.get_name());
    Some(command.error(ErrorKind::UnknownArgument, message))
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
    fn every_command_is_valid_grouped_and_keeps_its_description() {
        Cli::command().debug_assert();
        let cli = Cli::command();
        let is_grouped =
            |command: &Command| GROUPS.iter().any(|(_, names)| names.contains(&command.get_name()));
        assert!(cli.get_subcommands().all(is_grouped));
        // A doc comment on a struct of arguments would replace its command's description.
        for (declared, built) in cli.get_subcommands().zip(grammar().get_subcommands()) {
            assert_eq!(declared.get_about(), built.get_about());
        }
    }
}
