//! The `explain` and `generate` commands, which print reference material and do not look at the
//! machine.

use anyhow::Result;
use clap::{Args, ValueEnum};
use clap_complete::Shell;
use clprobe_model::report::{json, schema};
use clprobe_model::text::did_you_mean;

use super::exit::Exit;
use super::{console, manual};
use crate::render::explain;

#[derive(Args)]
pub struct Generate {
    /// What to print
    pub what: Artifact,
}

#[derive(Args)]
pub struct Explain {
    /// A parameter, extension, error, finding, lint rule or word, or part of one; by default all
    #[arg(allow_negative_numbers = true)]
    pattern: Option<String>,
    /// Print the explanations as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Artifact {
    Schema,
    Man,
    Bash,
    Zsh,
    Fish,
    Powershell,
}

pub fn explain(args: &Explain) -> Result<Exit> {
    let pattern = args.pattern.as_deref().unwrap_or_default();
    let found = explain::find(pattern);
    if found.is_empty() {
        let question = did_you_mean(explain::suggest(pattern));
        console::say(&format!("nothing is known by the name `{pattern}`{question}"));
    }
    if args.json {
        console::print(&json::pretty(&found)?)?;
    } else {
        console::show(|page| explain::draw(page, &found, pattern))?;
    }
    Ok(Exit::success_if(!found.is_empty()))
}

/// Prints the JSON schema, the manual page or a shell's completions. `grammar` must have the
/// arguments of every command.
pub fn generate(what: Artifact, grammar: clap::Command) -> Result<Exit> {
    let completions = |shell| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut grammar.clone(), "clprobe", &mut script);
        script
    };
    let bytes = match what {
        Artifact::Schema => json::pretty(&schema::schema())?.into_bytes(),
        Artifact::Man => manual::page(grammar)?,
        Artifact::Bash => completions(Shell::Bash),
        Artifact::Zsh => completions(Shell::Zsh),
        Artifact::Fish => completions(Shell::Fish),
        Artifact::Powershell => completions(Shell::PowerShell),
    };
    console::print(&String::from_utf8_lossy(&bytes))?;
    Ok(Exit::Success)
}
