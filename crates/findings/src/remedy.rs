//! What a finding tells the user to do.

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
    pub advice: String,
    pub command: Option<String>,
    /// What a worker can try. The advice and the command are then made from it, so that nothing
    /// else can be called verified.
    change: Option<Change>,
    /// Nothing points to it, so it is offered only once it has worked.
    pub is_guess: bool,
    /// It is tried only after every guess has failed.
    pub is_last_resort: bool,
    /// For a change to a program's surroundings, whose experiment is recorded with that program.
    pub proof: Option<Proof>,
}

impl Remedy {
    /// One that cannot be tried, such as installing a package.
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

    pub fn of(case: &Case, change: impl Into<Change>) -> Self {
        let change = change.into();
        let command = command(case, &change, None);
        let registers = change.steps().iter().any(|step| matches!(step, Step::Register(_)));
        let edits_registry = case.shell.is_windows() && registers && command.is_some();
        let remedy = Self::new(text::sentence(&change.describe(case.host)), command);
        Self { change: Some(change), ..if edits_registry { remedy.then(ELEVATED) } else { remedy } }
    }

    /// The fix that was tried in a program's surroundings. What its launcher sets is for that
    /// launcher to fix, so there is no command for it.
    pub fn of_view(case: &Case, program: Option<&Application>, view: &View) -> Option<Self> {
        let fix = view.fix.as_ref()?;
        let steps = fix.describe(case.host);
        let is_from_outside =
            |it: &Difference| matches!(it, Difference::Library(_) | Difference::Loader);
        let is_its_doing = |it: &Difference| matches!((it, program), (Difference::Variable { name }, Some(it)) if it.has_changed(name));
        let place = match view.causes.iter().any(is_its_doing) {
            true => "its own code or settings",
            false => "the script, launcher or service that starts it",
        };
        let remedy = match view.causes.iter().all(is_from_outside) {
            true => Self::new(text::sentence(&steps), command(case, fix, Some(view))),
            false => Self::new(format!("In {place}, {steps}."), None),
        };
        Some(Self { proof: Proof::of_fix(view), ..remedy })
    }

    pub fn edit_registry(advice: &str, command: Option<String>) -> Self {
        let note = if command.is_some() { ELEVATED } else { "" };
        Self::new(advice, command).then(note)
    }

    pub fn switch_off(case: &Case, driver: &Driver) -> Self {
        let advice = format!("Switch off {}.", driver.title());
        match driver.source_type {
            SourceType::IcdFile => Self::of(case, Step::SwitchOff(driver.source.clone())),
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
    pub fn then(self, more: &str) -> Self {
        Self { advice: format!("{} {more}", self.advice).trim_end().into(), ..self }
    }

    /// For a change that lasts only as long as the shell. `instruction` is a sentence.
    pub fn permanently(self, instruction: &str) -> Self {
        let (first, rest) = instruction.split_at_checked(1).unwrap_or(("", instruction));
        self.then(&format!("To fix it permanently, {}{rest}", first.to_lowercase()))
    }

    pub fn guess(self) -> Self {
        Self { is_guess: true, ..self }
    }

    pub fn last_resort(self) -> Self {
        Self { is_last_resort: true, ..self }
    }

    /// No trial is made where the change should bring back no device.
    pub fn tried_if(self, should_gain: bool) -> Self {
        Self { change: self.change.filter(|_| should_gain), ..self }
    }
}

/// A terminal obeys a control character, and U+FFFD in place of a byte that is not UTF-8 would make
/// the command name another file.
fn can_be_pasted(command: &str) -> bool {
    !command.contains(|c| text::is_control(c) || c == char::REPLACEMENT_CHARACTER)
}

/// `None` unless every step of the change has a safe command. `view` is that of another loader.
fn command(case: &Case, change: &Change, view: Option<&View>) -> Option<String> {
    let shell = case.shell;
    // Each command for the library path spells out its whole new value.
    let removed = Vec::from_iter(change.removed_folders().cloned());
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
        Step::SwitchOff(file) => shell.set_aside(file),
        Step::Rewrite { file, library } => shell.write_icd_file(file, library),
        Step::Register(library) => register(case, library),
        Step::RegisterThere(library) => {
            let name = format!("system-{}.icd", file_name(library).split('.').next()?);
            let folder =
                view?.vendors_folder.as_ref().filter(|it| it.ends_with("/OpenCL/vendors"))?;
            shell.register(folder, &name, library)
        }
        Step::ReplaceLoader(own) => shell.replace_loader(own, case.report.loader.path.as_deref()?),
    });
    let mut steps: Vec<String> = steps.collect::<Option<_>>()?;
    steps.dedup();
    // Windows PowerShell 5 has no `&&`.
    Some(steps.join(if shell.is_windows() { "; " } else { " && " }))
}

/// By its name, or because the user has named it already.
fn is_vendors_folder(case: &Case, folder: &str) -> bool {
    let (folder, named) = (folder.trim_end_matches('/'), case.host.variable(ICD_VENDORS));
    let mut entries = named.into_iter().flat_map(|list| list.split(':'));
    folder.ends_with("/vendors") || entries.any(|entry| entry.trim_end_matches('/') == folder)
}

fn register(case: &Case, library: &str) -> Option<String> {
    let report = case.report;
    let mut installed = report.drivers.iter().chain(&report.unregistered_drivers);
    let driver = installed.find(|driver| driver.library == library)?;
    if case.shell.is_windows() {
        let key = driver.disabled.map(|_| &*driver.source);
        return case.shell.enable_vendor(key, library);
    }
    let stem = match (KnownDriver::of_file(driver).and_then(|it| it.icd_name), driver.source_type) {
        (Some(usual), _) => usual,
        (_, SourceType::IcdFile) => driver.name().trim_end_matches(".icd"),
        _ => driver.library_name().trim_start_matches("lib").split('.').next()?,
    };
    // Never overwrite another driver's file.
    let mut names =
        (1..).map(|n| if n == 1 { format!("{stem}.icd") } else { format!("{stem}-{n}.icd") });
    let name = names.find(|name| report.drivers.iter().all(|other| other.name() != name))?;
    let folder = report.loader.vendors_folder.as_ref().filter(|it| is_vendors_folder(case, it))?;
    case.shell.register(folder.trim_end_matches('/'), &name, library)
}
