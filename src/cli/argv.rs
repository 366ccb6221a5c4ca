//! Lets options stand before a command's name, and says why one does not belong to a command.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command, CommandFactory, Parser};

use super::args::{Cli, DropIn};

pub const THROUGH_THE_LOADER: &str = "experiments go through the loader, as applications do";

/// The option that `word` names, and whether the next word is its value.
fn option<'a>(command: &'a Command, word: &str) -> Option<(&'a Arg, bool)> {
    let own =
        command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments));
    let mut options = own.filter(|arg| !arg.is_positional());
    let takes_value = |arg: &Arg| arg.get_action().takes_values();
    if let Some(long) = word.strip_prefix("--") {
        let arg = options.find(|arg| arg.get_long() == long.split('=').next())?;
        return Some((arg, takes_value(arg) && !long.contains('=')));
    }
    // In a cluster such as -at, only the last letter can want the next word.
    let letters = word.strip_prefix('-')?;
    let arg = options
        .filter_map(|arg| Some((letters.find(arg.get_short()?)?, arg)))
        .filter(|(_, arg)| takes_value(arg))
        .min_by_key(|(at, _)| *at);
    arg.map(|(at, arg)| (arg, at + 1 == letters.len()))
}

/// Moves the command's name to the front. `words` is without the program's name.
pub fn command_first(words: &mut [OsString]) {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    if words.iter().all(is_option) || !is_option(&words[0]) {
        return;
    }
    let command = Cli::command();
    let mut at = 0;
    while let Some(word) = words.get(at).filter(|word| is_option(word)) {
        at += 1 + usize::from(
            option(&command, &word.to_string_lossy()).is_some_and(|(_, wants_next)| wants_next),
        );
    }
    if words.get(at).is_some_and(|word| command.find_subcommand(word).is_some()) {
        words[..=at].rotate_right(1);
    }
}

pub fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    Cli::try_parse_from([&"clprobe".into()].into_iter().chain(words))
        .map_err(|error| refusal(words, &error).unwrap_or(error))
}

fn refusal(words: &[OsString], error: &clap::Error) -> Option<clap::Error> {
    let Some(ContextValue::String(flag)) =
        error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)
    else {
        return None;
    };
    let mut cli = Cli::command();
    let name = cli.find_subcommand(words.first()?)?.get_name().to_owned();
    let long = cli
        .get_arguments()
        .find(|arg| {
            arg.get_long() == flag.strip_prefix("--")
                || flag.strip_prefix('-').and_then(|s| s.parse().ok())
                    == arg.get_short().or(Some('\0'))
        })?
        .get_long()?;
    let reason = match (long, &*name) {
        (_, "explain" | "generate") => "it looks at no machine and no report",
        ("driver" | "isolate", _) => THROUGH_THE_LOADER,
        ("from", "test") => "a saved report cannot run a kernel",
        ("from", _) => "it takes its files as arguments",
        _ => "that chooses what the inventory shows",
    };
    let message = format!("`{name}` does not take {flag}: {reason}");
    cli.build();
    Some(cli.find_subcommand_mut(&name)?.error(ErrorKind::ArgumentConflict, message))
}

/// Parts the drop-in's words into our own options and clinfo's flags.
pub fn split_drop_in(words: &[OsString]) -> Result<(DropIn, Vec<String>), clap::Error> {
    let command = DropIn::command();
    let (mut ours, mut theirs) = (vec![OsString::from("clinfo")], Vec::new());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        match option(&command, &text) {
            Some((_, wants_next)) => ours.extend(
                [word].into_iter().chain(wants_next.then(|| words.next()).flatten()).cloned(),
            ),
            None => theirs.push(text.into_owned()),
        }
    }
    Ok((DropIn::try_parse_from(ours)?, theirs))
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
            ("--prop report", "--prop report"),
        ] {
            let mut words: Vec<OsString> = typed.split(' ').map(Into::into).collect();
            command_first(&mut words);
            assert_eq!(words.join(" ".as_ref()), moved);
        }
    }

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
        DropIn::command().debug_assert();
    }
}
