//! What a finding tells the user to do.

use clprobe_model::known;
use clprobe_model::known::{KnownDriver, NVIDIA};
use clprobe_model::report::{
    Application, Change, Difference, Driver, ICD_VENDORS, SourceType, View,
};
use clprobe_model::text;
use clprobe_model::text::file_name;

use super::case::Case;

const ELEVATED: &str = "The command needs an elevated PowerShell (\"Run as administrator\").";

pub struct Remedy {
    pub advice: String,
    pub command: Option<String>,
    /// What a worker can try. The advice and the command are then made from it, so that nothing
    /// else can be called verified.
    change: Option<Change>,
    /// Nothing points to it, so it is offered only once it has worked.
    pub is_guess: bool,
    pub is_verified_in_view: bool,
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
            is_verified_in_view: false,
        }
    }

    pub fn of(case: &Case, change: Change) -> Self {
        let command = command(case, &change, None);
        let edits_registry =
            case.shell.is_windows() && change.register.is_some() && command.is_some();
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
        Some(Self { is_verified_in_view: true, ..remedy })
    }

    pub fn edit_registry(advice: &str, command: Option<String>) -> Self {
        let note = if command.is_some() { ELEVATED } else { "" };
        Self::new(advice, command).then(note)
    }

    pub fn switch_off(case: &Case, driver: &Driver) -> Self {
        let advice = format!("Switch off {}.", driver.title());
        match driver.source_type {
            SourceType::IcdFile => Self::of(
                case,
                Change { switch_off: Some(driver.source.clone()), ..Change::default() },
            ),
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
    let mut steps = Vec::from_iter(change.unset.iter().map(|name| shell.unset(name)));
    if !change.without_folders.is_empty() || change.with_folder.is_some() {
        steps.push(shell.edit_library_path(change.with_folder.as_deref(), &change.without_folders));
    }
    steps.extend(change.set.iter().map(|(name, value)| match &**name {
        "LD_PRELOAD" => shell.preload(value),
        ICD_VENDORS => is_vendors_folder(case, value).then(|| shell.set(name, value)),
        _ => known::is_drivers_setting(name).then(|| shell.set(name, value)),
    }));
    steps.extend(change.limits.iter().map(|(resource, &limit)| Some(resource.ulimit(limit))));
    let place = change.new_folder_under.as_deref();
    steps.extend(change.new_folder_in.iter().map(|name| shell.new_folder(name, place)));
    match (&change.switch_off, &change.register) {
        (Some(file), Some(library)) => steps.push(shell.write_icd_file(file, library)),
        (Some(file), None) => steps.push(shell.set_aside(file)),
        (None, Some(library)) => steps.push(register(case, library)),
        (None, None) => {}
    }
    for library in &change.register_there {
        let name = format!("system-{}.icd", file_name(library).split('.').next()?);
        let folder = view?.vendors_folder.as_ref().filter(|it| it.ends_with("/OpenCL/vendors"))?;
        steps.push(shell.register(folder, &name, library));
    }
    let system = case.report.loader.path.as_deref().unwrap_or_default();
    steps.extend(change.replace_loader.iter().map(|own| shell.replace_loader(own, system)));
    let steps: Vec<String> = steps.into_iter().collect::<Option<_>>()?;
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
    let stem = match driver.source_type {
        _ if KnownDriver::of_file(driver) == Some(&NVIDIA) => "nvidia",
        SourceType::IcdFile => driver.name().trim_end_matches(".icd"),
        _ => driver.library_name().trim_start_matches("lib").split('.').next()?,
    };
    // Never overwrite another driver's file.
    let mut names =
        (1..).map(|n| if n == 1 { format!("{stem}.icd") } else { format!("{stem}-{n}.icd") });
    let name = names.find(|name| report.drivers.iter().all(|other| other.name() != name))?;
    let folder = report.loader.vendors_folder.as_ref().filter(|it| is_vendors_folder(case, it))?;
    case.shell.register(folder.trim_end_matches('/'), &name, library)
}
