//! Generates the manual page that `clprobe generate man` prints, in the roff markup language.
//!
//! `clap_mangen` writes the options from the same descriptions as the help. The sections on
//! examples and environment variables are added here.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use clap_mangen::Man;
use clprobe_model::known::reported_variables;
use clprobe_model::text::join;

/// The entries of the ENVIRONMENT section: the names of some variables, and their effect.
const ENVIRONMENT: [(&str, &str); 4] = [
    ("NO_COLOR, CLICOLOR_FORCE", "Turn colour off, or on in a pipe."),
    (
        "OCL_ICD_VENDORS, OCL_ICD_FILENAMES",
        "Tell the OpenCL loader which drivers to load. clprobe gets what any other program gets.",
    ),
    ("CONDA_PREFIX, VIRTUAL_ENV", "Name the environments whose own loaders doctor also tries."),
    ("TMPDIR", "Names the folder in which doctor makes the temporary files of its experiments."),
];

/// Returns one page that covers every command, since only one page is installed.
pub fn page(mut cli: clap::Command) -> Result<Vec<u8>> {
    cli.build();
    let mut page = Vec::new();
    let main = Man::new(cli.clone());
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    main.render_options_section(&mut page)?;
    for command in cli.get_subcommands() {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        page.extend(
            format!(".SH \"CLPROBE {}\"\n{about}.\n", command.get_name().to_uppercase()).bytes(),
        );
        // The shared options, which are the ones with a heading, have been described above.
        let is_shared = |arg: &clap::Arg| {
            arg.get_help_heading().is_some() || ["help", "version"].contains(&arg.get_id().as_str())
        };
        let without_shared =
            command.clone().mut_args(|arg| if is_shared(&arg) { arg.hide(true) } else { arg });
        let mut options = Vec::new();
        Man::new(without_shared).render_options_section(&mut options)?;
        page.extend(String::from_utf8_lossy(&options).replace(".SH OPTIONS\n", "").bytes());
    }
    let examples = cli.get_after_long_help().map(ToString::to_string).unwrap_or_default();
    let examples = examples.trim_start_matches("Examples:\n").replace('-', "\\-");
    writeln!(page, ".SH EXAMPLES\n.nf\n{examples}\n.fi\n.SH ENVIRONMENT")?;
    for (names, meaning) in ENVIRONMENT {
        writeln!(page, ".TP\n.B {names}\n{meaning}")?;
    }
    writeln!(
        page,
        ".PP\nWhen they are set, a report holds the values of these variables, and of no others:\n.PP\n{}.",
        join(BTreeSet::from_iter(reported_variables()), ", ")
    )?;
    writeln!(page, ".SH SEE ALSO\n.BR clinfo (1),\n.BR libOpenCL (7),\n.BR jq (1)")?;
    writeln!(
        page,
        ".PP\nThe whole manual is in the docs folder of the archive and of the source."
    )?;
    Ok(page)
}
