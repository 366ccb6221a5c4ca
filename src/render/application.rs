//! What was seen of one program, in words, for `doctor` and for Markdown.

use crate::report::{Application, View};
use crate::text::{count, join};

pub fn facts(application: &Application) -> Vec<String> {
    let ending = application.ending().unwrap_or("is running".into());
    let mut facts = vec![format!("{} {ending}", application.program)];
    facts.extend(
        application
            .process
            .iter()
            .map(|process| format!("started {process}, which is judged here")),
    );
    facts.extend(application.user.iter().map(|user| format!("runs as {user}")));
    facts.extend(application.unusable_folders.iter().map(|folder| format!("for it, {folder}")));
    facts.extend(application.arch.iter().map(|arch| format!("is built for {arch}")));
    let verb = if application.loader_is_inferred { "would get" } else { "loaded" };
    facts.extend(application.loader.iter().map(|loader| format!("{verb} {loader}")));
    facts.extend(application.drivers.iter().map(|driver| match &driver.error {
        Some(error) => format!("could not load {}: {error}", driver.library),
        None => format!("loaded {}", driver.library),
    }));
    match &application.environment {
        Some(variables) => facts.extend(variables.iter().map(|(name, value)| {
            let verb = if application.has_changed(name) { "set" } else { "has" };
            format!("{verb} {name}={value}")
        })),
        None if application.view.is_some() => {
            facts.push("its variables could not be read, and are taken to be clprobe's".into())
        }
        None => {}
    }
    if application.view.is_some() && application.environment.is_some() {
        let when = match application.changed_variables {
            Some(_) => "after it had loaded its drivers",
            None => "while running",
        };
        facts.push(format!("any variable that it set {when} was not seen"));
    }
    facts
}

pub fn devices(view: &View) -> String {
    let names = join(view.devices.iter().map(|device| &device.name), ", ");
    match (view.is_estimate, view.devices.len()) {
        (_, 0) => "would get no device".into(),
        (true, number) => format!("has the drivers for {}: {names}", count(number, "device")),
        (false, number) => format!("would get {}: {names}", count(number, "device")),
    }
}
