//! The options that every command shares. A command refuses those that make no sense for it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice};
use clprobe_model::limits;
use clprobe_model::plan::Breadth;
use clprobe_model::report::Kind;
use clprobe_model::select::condition::Condition;
use clprobe_model::select::filter::{Filter, Selector};
use clprobe_probe::Route;

#[derive(Args)]
pub struct Options {
    /// Hide UUIDs, LUIDs, host and user names, and home folders
    #[arg(long, global = true, help_heading = "Output")]
    pub redact: bool,
    /// Choose when to use colour. NO_COLOR is honoured
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Output"
    )]
    pub color: ColorChoice,
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Selection")]
pub struct Selection {
    /// Select by P, P:D, UUID, PCI address or part of a name. Repeatable
    #[arg(short, long, global = true, value_name = "SEL")]
    device: Vec<Selector>,
    /// Select gpu, cpu, accelerator, custom or software devices
    #[arg(short = 't', long = "type", global = true, value_name = "TYPE", value_delimiter = ',')]
    kind: Vec<Kind>,
    /// Select devices that meet a condition, such as fp64 or "memory>=8GB". Repeatable
    #[arg(long = "where", global = true, value_name = "COND")]
    condition: Vec<Condition>,
    /// Show only parameters whose key, C name or label contains this. Repeatable
    #[arg(long, global = true, value_name = "PATTERN")]
    prop: Vec<String>,
    /// Show every line, and also query what the device does not advertise
    #[arg(short, long, global = true)]
    all_props: bool,
    /// Like --all-props, but show the queries that failed too
    #[arg(short = 'A', long, global = true, help_heading = "For driver developers")]
    always_all_props: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct Source {
    /// Read a saved report or clinfo's output instead of this machine. "-" is standard input
    #[arg(long, global = true, value_name = "FILE", conflicts_with_all = ["loader", "driver", "isolate"])]
    pub from: Option<PathBuf>,
    /// Read the Nth output of a file that holds several, counting from 1
    #[arg(long, global = true, value_name = "N", requires = "from")]
    pub part: Option<NonZeroUsize>,
    /// Use this OpenCL library in place of the system's
    #[arg(long, global = true, value_name = "PATH")]
    pub loader: Option<PathBuf>,
    /// Load this library or .icd file directly, and no other. Repeatable
    #[arg(
        long,
        global = true,
        value_name = "PATH",
        conflicts_with = "loader",
        help_heading = "For driver developers"
    )]
    driver: Vec<PathBuf>,
    /// Skip the loader, and probe each registered driver in its own process
    #[arg(long, global = true, help_heading = "For driver developers")]
    isolate: bool,
    /// Give up on a call into a driver after this long
    #[arg(long, global = true, value_name = "SECONDS", default_value = "30", value_parser = timeout)]
    pub timeout: Duration,
}

/// The format of a command that has `--json`, and perhaps `--markdown`.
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

impl Selection {
    pub fn filter(&self) -> Filter {
        Filter {
            devices: self.device.clone(),
            kinds: self.kind.clone(),
            conditions: self.condition.clone(),
            props: self.prop.clone(),
        }
    }

    pub fn breadth(&self) -> Breadth {
        match (self.always_all_props, self.all_props) {
            (true, _) => Breadth::KeepErrors,
            (false, true) => Breadth::KeepAnswers,
            (false, false) => Breadth::Advertised,
        }
    }
}

impl Source {
    pub fn is_default_route(&self) -> bool {
        matches!(self.route(), Route::Loader(None))
    }

    pub fn route(&self) -> Route {
        match (&self.driver[..], self.isolate) {
            ([], false) => Route::Loader(self.loader.clone()),
            ([], true) => Route::Isolated(self.loader.clone()),
            (drivers, _) => Route::Drivers(drivers.to_vec()),
        }
    }
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => {
            Ok(Duration::from_secs_f64(limits::TIMEOUT.as_secs_f64().min(seconds)))
        }
        _ => Err("expected a number of seconds above 0"),
    }
}
