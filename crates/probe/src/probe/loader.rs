//! The route that applications take: through the loader.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use clprobe_model::report::{
    Conflict, Driver, LoadProblem, Loader, LoaderKind, LoaderStatus, Report, SourceType, Symptom,
    Via,
};

use super::recovery::Recovery;
use super::shared_pass::SharedPass;
use super::{Depth, LiveLoader, Needs, Prober, alone};
use crate::discover;
use crate::discover::{Registrations, loader_file, os, paths};
use crate::supervise::{Interruption, Session};
use crate::worker::protocol::{Open, OpenError, Role};

/// The wait for a loader that is about to read a pipe or an enormous file.
const BAD_ICD_FILE_TIMEOUT: Duration = Duration::from_millis(500);

/// A loader that is open and has not been called yet.
pub struct OpenLoader {
    session: Session,
    will_stall: bool,
}

/// A driver was missing under the loader, and a new worker's loader lists other platforms.
struct ListingChanged;

pub fn probe<'a>(
    prober: &Prober,
    needs: Needs<'a>,
    chosen: Option<&Path>,
) -> (Report, Option<LiveLoader<'a>>) {
    let (mut report, loader) = probe_once(prober, needs, chosen);
    if find_vanished_drivers(prober, needs, &mut report, loader.as_ref()).is_ok() {
        return (report, loader);
    }
    // A driver that failed to start only once is in conflict with nobody. Windows turns a crash
    // while loading into such a failure.
    drop(loader);
    prober.wait_for_killed_workers();
    let first_fault = report.loader.transient_fault;
    let (mut report, loader) = probe_once(prober, needs, chosen);
    let _ = find_vanished_drivers(prober, needs, &mut report, loader.as_ref());
    report.loader.transient_fault = report.loader.transient_fault.or(first_fault);
    (report, loader)
}

fn probe_once<'a>(
    prober: &Prober,
    needs: Needs<'a>,
    chosen: Option<&Path>,
) -> (Report, Option<LiveLoader<'a>>) {
    let (mut report, opened) = open(prober, chosen);
    let Some(OpenLoader { session, will_stall }) = opened else {
        alone::add_unlisted_drivers(prober, needs.plan, &mut report);
        return (report, None);
    };
    let before_listing = session.duplicate();
    let timeout = prober.launch.timeout;
    let timeout = if will_stall { timeout.min(BAD_ICD_FILE_TIMEOUT) } else { timeout };
    let mut pass = SharedPass::run(session, report.loader.kind, &report.drivers, needs, timeout);
    let loader = match pass.walk.interrupted.take() {
        None => Some(pass.complete(prober, needs, &mut report)),
        Some(call) => {
            let hang_explained_by_icd_file = will_stall;
            let recovery =
                Recovery { prober, needs, call, before_listing, hang_explained_by_icd_file };
            recovery.run(&mut report, pass)
        }
    };
    (report, loader)
}

/// Looks at each driver that has a platform alone, and none under the loader.
fn find_vanished_drivers(
    prober: &Prober,
    needs: Needs,
    report: &mut Report,
    loader: Option<&LiveLoader>,
) -> Result<(), ListingChanged> {
    if needs.depth == Depth::Listing || report.loader.is_broken() || !report.loader.loads_drivers()
    {
        return Ok(());
    }
    for index in report.loadable_drivers() {
        let driver = &report.drivers[index];
        let Some(platform) = report.platforms_of(driver).next() else { continue };
        let should_be_listed = driver.source_type != SourceType::Library
            && driver.defect.is_none()
            && driver.problem.is_none();
        if platform.via == Via::Loader || !should_be_listed {
            continue;
        }
        if platform.answers.extensions().is_some_and(|listed| !listed.has("cl_khr_icd")) {
            report.drivers[index].problem = Some(LoadProblem::NotAnIcd);
            continue;
        }
        // Loading it once more, after the others, shows the error that the loader swallowed.
        let session = loader.map(|loader| loader.walk.session.duplicate());
        let error = match session.map(|mut it| alone::open(&prober.system, &mut it, driver)) {
            Some(Err(Interruption::StateLost(None))) => return Err(ListingChanged),
            Some(Err(fault)) => Some(fault.to_string()),
            Some(Ok(Err(OpenError::NotLoaded(reason)))) => Some(reason),
            Some(Ok(_)) | None => None,
        };
        report.drivers[index].conflict = Some(Conflict::new(Symptom::PlatformMissing, error));
    }
    Ok(())
}

/// Opens the loader, which loads no driver yet, and finds the drivers by its rules.
pub fn open(prober: &Prober, chosen: Option<&Path>) -> (Report, Option<OpenLoader>) {
    let system = &prober.system;
    let candidates = match chosen {
        Some(path) => vec![system.as_given(path)],
        None => os::loader_candidates(system),
    };
    let mut loader = Loader { status: LoaderStatus::NotFound, ..Loader::default() };
    let session = candidates.iter().find_map(|library| try_loader(prober, library, &mut loader));
    loader.chosen = chosen.is_some();

    // The user's choice is never fallen back from, unless it is a loader of other drivers.
    let mut found = match chosen {
        Some(_) if !loader.loads_drivers() => Registrations::default(),
        _ => discover::registrations(system, &loader),
    };
    if let (Some(path), Some(LoaderKind::Standalone)) = (&loader.path, loader.kind) {
        let itself = Driver::new(SourceType::Library, path, &loader.exact_library);
        found
            .drivers
            .insert(0, Driver { path: Some(path.clone()), library: path.clone(), ..itself });
    }
    loader.vendors_folder = found.folder.map(|folder| folder.display().to_string());
    let report = Report {
        loader,
        drivers: found.drivers,
        layers: found.layers,
        unregistered_drivers: found.passed_over,
        ..Report::default()
    };
    (report, session.map(|session| OpenLoader { session, will_stall: found.stalls_loader }))
}

fn try_loader(prober: &Prober, library: &OsStr, loader: &mut Loader) -> Option<Session> {
    let mut session = prober.session("the OpenCL loader");
    let file = || prober.system.locate(library).map(|path| paths::shown(&path));
    match session.set_up(Open { library: library.into(), role: Role::Loader }) {
        Ok(Ok(opened)) => {
            let path = opened.file.unwrap_or_else(|| library.into());
            *loader =
                Loader { exact_library: library.into(), ..loader_file::describe(path.as_ref()) };
            return Some(session);
        }
        // The first candidate that exists is the one that applications would get.
        _ if loader.status != LoaderStatus::NotFound => {}
        Ok(Err(error)) => {
            loader.path = file();
            if loader.path.is_some() {
                loader.status = LoaderStatus::LoadFailed;
                loader.error = None;
            }
            loader.error.get_or_insert(match error {
                OpenError::NotLoaded(reason) => reason,
                OpenError::NoEntryPoint => "it does not export clGetPlatformIDs".into(),
            });
        }
        Err(fault) => {
            loader.path = file();
            loader.blame(fault.into_fault().unwrap_or_default());
        }
    }
    None
}
