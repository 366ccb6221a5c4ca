//! What a finding tells the user to do: advice in words, and perhaps a command to paste.
//!
//! Some remedies are only advice, such as installing a package. Others are made from a [`Change`],
//! which is a list of steps such as unsetting a variable. `clprobe doctor` can try a change in a
//! worker (a child process that loads drivers) without altering the machine. The advice, the
//! command and the trial all come from that one value, so the command that a finding calls verified
//! is the one that was tried.

use clprobe_model::known;
use clprobe_model::known::KnownDriver;
use clprobe_model::report::{
    Application, Change, Difference, Driver, ICD_VENDORS, SourceType, Step, View,
};
use clprobe_model::text;
use clprobe_model::text::file_name;

use super::case::Case;
use super::proof::Proof;

const ELEVATED: &str = "The command needs an elevated PowerShell (\"Run as administrator\").";

pub struct Remedy {
    /// One or more full sentences.
    pub advice: String,
    /// `None` if the remedy has no command, or none that is safe to paste.
    pub command: Option<String>,
    /// The change that `doctor` can try, or `None` if the remedy is not to be tried. This field is
    /// private so that it cannot be paired with the advice and command of a different change.
    change: Option<Change>,
    /// No evidence points to this remedy, so it is offered only once it has worked in a trial.
    pub is_guess: bool,
    /// The remedy waits for the guesses' turn. Remedies are then tried in the order in which the
    /// rule gave them, so a rule gives this one last.
    pub is_last_resort: bool,
    /// Set for a change to a program's environment. That experiment is recorded in the program's
    /// [`View`], and not among the report's trials.
    pub proof: Option<Proof>,
}

impl Remedy {
    /// Makes a remedy that cannot be tried, such as installing a package.
    pub fn new(advice: impl Into<String>, command: impl Into<Option<String>>) -> Self {
        let command = command.into().filter(|command| can_be_pasted(command));
        Self {
            advice: advice.into(),
            command,
            change: None,
            is_guess: false,
            is_last_resort: false,
            proof: None,
        }
    }

    /// Makes a remedy that `doctor` can try. The advice and the command are generated from the
    /// change.
    pub fn from_change(case: &Case, change: impl Into<Change>) -> Self {
        let change = change.into();
        let command = command(case, &change, None);
        let registers = change.steps().iter().any(|step| matches!(step, Step::Register(_)));
        let mut remedy = Self::new(text::sentence(&change.describe(case.host)), command);
        if case.shell.is_windows() && registers && remedy.command.is_some() {
            remedy = remedy.add_advice(ELEVATED);
        }
        Self { change: Some(change), ..remedy }
    }

    /// Makes a remedy from the fix that was tried in a program's environment, if there is such a
    /// fix.
    ///
    /// There is a command only if every cause is a file, which means a library or a loader. A
    /// variable or a limit must be changed where it is set, in the program or its launcher, and a
    /// command in the user's shell would not do that.
    pub fn from_view(case: &Case, program: Option<&Application>, view: &View) -> Option<Self> {
        let fix = view.fix.as_ref()?;
        let steps = fix.describe(case.host);
        let is_file =
            |cause: &Difference| matches!(cause, Difference::Library(_) | Difference::Loader);
        let is_set_by_program = |cause: &Difference| match cause {
            Difference::Variable { name } => {
                program.is_some_and(|program| program.has_changed(name))
            }
            _ => false,
        };
        let remedy = if view.causes.iter().all(is_file) {
            Self::new(text::sentence(&steps), command(case, fix, Some(view)))
        } else {
            let place = if view.causes.iter().any(is_set_by_program) {
                "its own code or settings"
            } else {
                "the script, launcher or service that starts it"
            };
            Self::new(format!("In {place}, {steps}."), None)
        };
        Some(Self { proof: Proof::of_fix(view), ..remedy })
    }

    /// Makes a remedy whose command edits the Windows registry, and so needs administrator rights.
    pub fn edit_registry(advice: &str, command: Option<String>) -> Self {
        let remedy = Self::new(advice, command);
        if remedy.command.is_some() { remedy.add_advice(ELEVATED) } else { remedy }
    }

    /// Makes a remedy that keeps the loader from loading a driver. The method depends on how the
    /// driver is registered, and can be tried only for an `.icd` file.
    pub fn switch_off(case: &Case, driver: &Driver) -> Self {
        let advice = format!("Switch off {}.", driver.title());
        match driver.source_type {
            SourceType::IcdFile => Self::from_change(case, Step::SwitchOff(driver.source.clone())),
            SourceType::Registry => Self::edit_registry(&advice, case.shell.disable_vendor(driver)),
            SourceType::Package => Self::new(
                "This is Microsoft's Compatibility Pack for OpenCL. Update it in the Microsoft \
                 Store, or uninstall it under Settings, Apps.",
                None,
            ),
            SourceType::DisplayAdapter => {
                Self::new("It is part of the GPU's driver, so try another release of that.", None)
            }
            _ => Self::new(advice, None),
        }
    }

    pub fn change(&self) -> Option<&Change> {
        self.change.as_ref()
    }

    /// Adds a sentence to the advice.
    pub fn add_advice(self, more: &str) -> Self {
        Self { advice: format!("{} {more}", self.advice).trim_end().into(), ..self }
    }

    /// Adds advice on making the fix permanent, for a change that lasts only as long as the shell.
    /// `instruction` is a full sentence.
    pub fn with_permanent_fix(self, instruction: &str) -> Self {
        let (first, rest) = instruction.split_at_checked(1).unwrap_or(("", instruction));
        self.add_advice(&format!("To fix it permanently, {}{rest}", first.to_lowercase()))
    }

    /// See [`Self::is_guess`].
    pub fn guess(self) -> Self {
        Self { is_guess: true, ..self }
    }

    /// See [`Self::is_last_resort`].
    pub fn last_resort(self) -> Self {
        Self { is_last_resort: true, ..self }
    }

    /// Keeps `doctor` from trying the remedy unless `should_gain` is true.
    ///
    /// A trial succeeds only if a device appears or begins to work. A remedy that merely tidies up,
    /// such as removing a duplicate registration, would always seem to have no effect.
    pub fn try_only_if(self, should_gain: bool) -> Self {
        Self { change: self.change.filter(|_| should_gain), ..self }
    }
}

/// Whether a command is safe to show. A terminal would obey a control character. U+FFFD stands in
/// for a byte that is not UTF-8, and would make the command name a different file.
fn can_be_pasted(command: &str) -> bool {
    !command.contains(|c| text::is_control(c) || c == char::REPLACEMENT_CHARACTER)
}

/// Builds the shell command that makes a change. Returns `None` unless every step has a safe
/// command.
///
/// `view` describes a loader other than the system's, and is needed to register a driver with that
/// loader.
fn command(case: &Case, change: &Change, view: Option<&View>) -> Option<String> {
    let shell = case.shell;
    // Each command for the library path spells out the path's whole new value. So every such
    // command must leave out all the removed folders, and the repeats are dropped below.
    let removed: Vec<_> = change.removed_folders().cloned().collect();
    let steps = change.steps().iter().map(|step| match step {
        Step::Unset(name) => shell.unset(name),
        Step::RemoveFolder(_) => shell.edit_library_path(None, &removed),
        Step::AddFolder(folder) => shell.edit_library_path(Some(folder), &removed),
        Step::Set { name, value } => match &**name {
            "LD_PRELOAD" => shell.preload(value),
            ICD_VENDORS => is_vendors_folder(case, value).then(|| shell.set(name, value)),
            _ => known::is_drivers_setting(name).then(|| shell.set(name, value)),
        },
        Step::Limit(resource, limit) => Some(resource.ulimit(*limit)),
        Step::NewFolder { variable, under } => shell.new_folder(variable, under.as_deref()),
        Step::SwitchOff(file) => shell.disable_by_renaming(file),
        Step::Rewrite { file, library } => shell.write_icd_file(file, library),
        Step::Register(library) => register_command(case, library),
        Step::RegisterThere(library) => {
            let name = format!("system-{}.icd", file_name(library).split('.').next()?);
            let folder = view?
                .vendors_folder
                .as_ref()
                .filter(|folder| folder.ends_with("/OpenCL/vendors"))?;
            shell.register(folder, &name, library)
        }
        Step::ReplaceLoader(own) => shell.replace_loader(own, case.report.loader.path.as_deref()?),
    });
    let mut steps: Vec<String> = steps.collect::<Option<_>>()?;
    steps.dedup();
    // Windows PowerShell 5 has no `&&`.
    Some(steps.join(if shell.is_windows() { "; " } else { " && " }))
}

/// Whether a command may treat this folder as a loader's folder of `.icd` files. The folder must be
/// called `vendors`, or the user must already have named it in `OCL_ICD_VENDORS`.
fn is_vendors_folder(case: &Case, folder: &str) -> bool {
    let folder = folder.trim_end_matches('/');
    let named = case.host.variable(ICD_VENDORS);
    let mut entries = named.into_iter().flat_map(|list| list.split(':'));
    folder.ends_with("/vendors") || entries.any(|entry| entry.trim_end_matches('/') == folder)
}

/// Builds the command that registers an installed driver with the system's loader. It adds a
/// registry value on Windows, and writes a new `.icd` file elsewhere.
fn register_command(case: &Case, library: &str) -> Option<String> {
    let report = case.report;
    let mut installed = report.drivers.iter().chain(&report.unregistered_drivers);
    let driver = installed.find(|driver| driver.library == library)?;
    if case.shell.is_windows() {
        let key = driver.disabled.map(|_| &*driver.source);
        return case.shell.enable_vendor(key, library);
    }
    let stem =
        match (KnownDriver::of_file(driver).and_then(|known| known.icd_name), driver.source_type) {
            (Some(usual), _) => usual,
            (_, SourceType::IcdFile) => driver.name().trim_end_matches(".icd"),
            _ => driver.library_name().trim_start_matches("lib").split('.').next()?,
        };
    // Never overwrite another driver's file.
    let mut names =
        (1..).map(|n| if n == 1 { format!("{stem}.icd") } else { format!("{stem}-{n}.icd") });
    let name = names.find(|name| report.drivers.iter().all(|other| other.name() != name))?;
    let folder =
        report.loader.vendors_folder.as_ref().filter(|folder| is_vendors_folder(case, folder))?;
    case.shell.register(folder.trim_end_matches('/'), &name, library)
}
