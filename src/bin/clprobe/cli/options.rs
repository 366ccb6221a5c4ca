//! Declares the options that several commands share.
//!
//! The options come in groups, such as [`Devices`], and each command takes the groups that make
//! sense for it. A command's groups are then converted to [`Options`], which has every group, so
//! that the rest of the program handles one type.
//!
//! clap takes a struct's doc comment for the command's own description, so the groups have plain
//! comments.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice};
use clprobe_clinfo::labels::params_labelled;
use clprobe_model::catalog::Scope;
use clprobe_model::limits;
use clprobe_model::plan::Breadth;
use clprobe_model::report::Kind;
use clprobe_model::select::condition::Condition;
use clprobe_model::select::filter::{Filter, Selector};
use clprobe_probe::Route;

/// A heading in the help.
const DEVELOPERS: &str = "For driver developers";

/// Every group of options. A group that the command does not take keeps its default values.
#[derive(Default)]
pub struct Options {
    pub redaction: Redaction,
    pub colour: Colour,
    pub devices: Devices,
    pub parameters: Parameters,
    pub saved: Saved,
    pub probing: Probing,
    pub direct: Direct,
    pub in_process: InProcess,
}

/// Declares a clap struct with the given groups for each kind of command, and its conversion to
/// [`Options`].
macro_rules! option_sets {
    ($($name:ident { $($field:ident: $group:ident),* })*) => {$(
        #[derive(Args)]
        pub struct $name {
            $(#[command(flatten)] $field: $group,)*
        }

        impl From<$name> for Options {
            fn from(set: $name) -> Self {
                let mut options = Self::default();
                $(options.$field = set.$field;)*
                options
            }
        }
    )*};
}

option_sets! {
    ForInventory { redaction: Redaction, colour: Colour, devices: Devices, parameters: Parameters, saved: Saved, probing: Probing, direct: Direct, in_process: InProcess }
    // `doctor` uses the loader as other programs do, and compares what separate processes get.
    ForDoctor { redaction: Redaction, colour: Colour, devices: Devices, saved: Saved, probing: Probing }
    // A saved report cannot run a kernel.
    ForTest { redaction: Redaction, colour: Colour, devices: Devices, probing: Probing, direct: Direct, in_process: InProcess }
    ForLint { redaction: Redaction, colour: Colour, devices: Devices, saved: Saved, probing: Probing, direct: Direct, in_process: InProcess }
    // `run` starts a program on this machine, and that program uses the loader.
    ForRun { colour: Colour, devices: Devices, probing: Probing }
    // `diff` takes its files as arguments.
    ForDiff { redaction: Redaction, colour: Colour, devices: Devices, parameters: Parameters, probing: Probing, direct: Direct, in_process: InProcess }
    ForReference { colour: Colour }
    ForDropIn { colour: Colour, saved: Saved, probing: Probing, direct: Direct, in_process: InProcess }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Redaction {
    /// Hide UUIDs, LUIDs, host and user names, and home folders
    #[arg(long)]
    pub redact: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct Colour {
    /// Choose when to use colour. NO_COLOR is honoured
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Devices {
    /// Select by P, P:D, UUID, PCI address or part of a name. Repeatable
    #[arg(short, long, value_name = "SEL")]
    device: Vec<Selector>,
    /// Select gpu, cpu, accelerator, custom or software devices
    #[arg(short = 't', long = "type", value_name = "TYPE", value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Select devices that meet a condition, such as fp64 or "memory>=8GB". Repeatable
    #[arg(long = "where", value_name = "COND")]
    condition: Vec<Condition>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Parameters {
    /// Show only parameters whose key, C name or label contains this. Repeatable
    #[arg(long, value_name = "PATTERN")]
    prop: Vec<String>,
    /// Show every line, and also query what the device does not advertise
    #[arg(short, long)]
    all_props: bool,
    /// Like --all-props, but show the queries that failed too
    #[arg(short = 'A', long, help_heading = DEVELOPERS)]
    always_all_props: bool,
}

// `conflicts_with` can name only an option that the command has, and these groups occur in
// different combinations. So their conflicts are stated as clap's argument groups, of which at most
// one member may be given. "place" holds `--from`, `--isolate` and `--in-process`. "origin" holds
// `--from` and `--driver`.
#[derive(Args, Default)]
#[command(next_help_heading = "Source")]
pub struct Saved {
    /// Read a saved report or clinfo's output instead of this machine. "-" is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "loader", groups = ["place", "origin"])]
    pub from: Option<PathBuf>,
    /// Read the Nth output of a file that holds several, counting from 1
    #[arg(long, value_name = "N", requires = "from")]
    pub part: Option<NonZeroUsize>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Source")]
pub struct Probing {
    /// Use this OpenCL library in place of the system's
    #[arg(long, value_name = "PATH")]
    loader: Option<PathBuf>,
    /// Give up on a call into a driver after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_timeout)]
    pub timeout: Duration,
    /// Pass what drivers print to standard error as it comes
    #[arg(long, help_heading = DEVELOPERS)]
    pub driver_output: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = DEVELOPERS)]
pub struct Direct {
    /// Load this library or .icd file directly, and no other. Repeatable
    #[arg(long, value_name = "PATH", conflicts_with = "loader", group = "origin")]
    driver: Vec<PathBuf>,
    /// Skip the loader, and probe each registered driver in its own process
    #[arg(long, group = "place")]
    isolate: bool,
}

#[derive(Args, Default)]
#[command(next_help_heading = DEVELOPERS)]
pub struct InProcess {
    /// Load drivers in this process, for gdb, Valgrind and sanitizers. Nothing survives a crash
    #[arg(long, group = "place")]
    pub in_process: bool,
}

/// The output format that [`FormatFlags`] choose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
pub struct FormatFlags {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Print the result as Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl FormatFlags {
    pub fn format(&self) -> Format {
        match self {
            Self { json: true, .. } => Format::Json,
            Self { markdown: true, .. } => Format::Markdown,
            _ => Format::Text,
        }
    }
}

impl Options {
    /// The user's selection of devices and parameters.
    pub fn filter(&self) -> Filter {
        Filter {
            devices: self.devices.device.clone(),
            kinds: self.devices.kind.clone(),
            conditions: self.devices.condition.clone(),
            props: self
                .parameters
                .prop
                .iter()
                .flat_map(|pattern| expand_clinfo_label(pattern))
                .collect(),
        }
    }

    /// Whether to query parameters that a device does not advertise, and whether to keep the errors
    /// from those queries.
    pub fn breadth(&self) -> Breadth {
        match (self.parameters.always_all_props, self.parameters.all_props) {
            (true, _) => Breadth::KeepErrors,
            (false, true) => Breadth::KeepAnswers,
            (false, false) => Breadth::Advertised,
        }
    }

    /// Whether none of `--loader`, `--driver` and `--isolate` was given.
    pub fn is_default_route(&self) -> bool {
        matches!(self.route(), Route::Loader(None))
    }

    /// How the drivers are to be reached: through a loader, or by loading each driver directly.
    pub fn route(&self) -> Route {
        match (&self.direct.driver[..], self.direct.isolate) {
            ([], false) => Route::Loader(self.probing.loader.clone()),
            ([], true) => Route::Isolated(self.probing.loader.clone()),
            (drivers, _) => Route::Drivers(drivers.to_vec()),
        }
    }
}

/// Returns a `--prop` pattern, followed by the C names of the parameters that it stands for if it
/// is a label in clinfo's output.
///
/// A word such as `svm` or `int` is both a clinfo label and part of some parameters' names. Such a
/// word is not expanded, and keeps its meaning as part of a name.
fn expand_clinfo_label(pattern: &str) -> Vec<String> {
    let mut patterns = vec![pattern.to_owned()];
    let mut all_params = Scope::ALL.into_iter().flat_map(Scope::params);
    if !all_params.any(|param| param.any_name_contains(pattern)) {
        let labelled = params_labelled(pattern).into_iter().map(|(_, param)| param);
        patterns.extend(
            labelled.filter(|param| !param.matches(pattern)).map(|param| param.c_name.into()),
        );
    }
    patterns
}

/// Parses a number of seconds, and caps it at the longest timeout that clprobe allows.
fn parse_timeout(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::from_secs_f64(limits::TIMEOUT.as_secs_f64().min(seconds)))
        }
        _ => Err("expected a number of seconds above 0"),
    }
}
