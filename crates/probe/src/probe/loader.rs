//! Probes the machine through the OpenCL loader, which is the route that applications take.
//!
//! The loader is the library that applications link to. It loads every registered driver. This
//! module finds and opens the loader, makes one [`SharedPass`] over its platforms, and hands over
//! to [`Recovery`] if that pass crashes or hangs. It then looks for drivers that work alone but are
//! missing under the loader.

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

/// The timeout for listing platforms when an `.icd` file (which should hold one line, a driver's
/// name) is a pipe or is enormous. The loader is expected to hang on such a file.
const BAD_ICD_FILE_TIMEOUT: Duration = Duration::from_millis(500);

/// A loader that is open and has not been called yet.
pub struct OpenLoader {
    session: Session,
    /// Whether the loader is expected to hang on an `.icd` file.
    will_stall: bool,
}

/// The error for when a driver was missing under the loader, but the loader in a new worker lists
/// different platforms. The first listing then cannot be trusted.
struct ListingChanged;

/// Makes the inventory through the loader at `chosen`, or else through the system's loader. Also
/// returns the loader's worker, if that is usable for more calls.
pub fn probe<'a>(
    prober: &Prober,
    needs: Needs<'a>,
    chosen: Option<&Path>,
) -> (Report, Option<LiveLoader<'a>>) {
    let (mut report, loader) = probe_once(prober, needs, chosen);
    if find_vanished_drivers(prober, needs, &mut report, loader.as_ref()).is_ok() {
        return (report, loader);
    }
    // The listing was not repeatable, so start again. A driver that failed to start only once must
    // not be reported as in conflict with another. Windows turns a crash while loading into such a
    // failure.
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

/// Records a problem or a conflict for each driver that has a platform alone, but none under the
/// loader.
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
        // Loaders ignore a platform that does not advertise this extension.
        if platform.answers.extensions().is_some_and(|listed| !listed.has("cl_khr_icd")) {
            report.drivers[index].problem = Some(LoadProblem::NotAnIcd);
            continue;
        }
        // Loading the driver once more, in a worker whose loader has already loaded the others,
        // shows the error that the loader swallowed.
        let session = loader.map(|loader| loader.walk.session.duplicate());
        let opened = session.map(|mut session| alone::open(&prober.system, &mut session, driver));
        let error = match opened {
            Some(Err(Interruption::StateLost(None))) => return Err(ListingChanged),
            Some(Err(fault)) => Some(fault.to_string()),
            Some(Ok(Err(OpenError::NotLoaded(reason)))) => Some(reason),
            Some(Ok(_)) | None => None,
        };
        report.drivers[index].conflict = Some(Conflict::new(Symptom::PlatformMissing, error));
    }
    Ok(())
}

/// Opens the loader in a worker, which does not load any driver yet. Returns a report with the
/// drivers and layers that this loader's rules would find, and the open loader if there is one.
pub fn open(prober: &Prober, chosen: Option<&Path>) -> (Report, Option<OpenLoader>) {
    let system = &prober.system;
    let candidates = match chosen {
        Some(path) => vec![system.resolve_library_argument(path)],
        None => os::loader_candidates(system),
    };
    let mut loader = Loader { status: LoaderStatus::NotFound, ..Loader::default() };
    let session = candidates.iter().find_map(|library| try_loader(prober, library, &mut loader));
    loader.chosen = chosen.is_some();

    // If the user chose a library, we do not fall back to the machine's registered drivers. They
    // are sought only if that library is a loader, which would load them.
    let mut found = match chosen {
        Some(_) if !loader.loads_drivers() => Registrations::default(),
        _ => discover::registrations(system, &loader),
    };
    // A standalone library implements OpenCL by itself, so it is also listed as a driver.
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

/// Tries to open one candidate for the loader. On success it describes the library in `loader`, and
/// returns the session. On failure it may record the reason in `loader`.
fn try_loader(prober: &Prober, library: &OsStr, loader: &mut Loader) -> Option<Session> {
    let mut session = prober.session("the OpenCL loader");
    let file = || prober.system.locate(library).map(|path| paths::absolute_string(&path));
    match session.set_up(Open { library: library.into(), role: Role::Loader }) {
        Ok(Ok(opened)) => {
            let path = opened.file.unwrap_or_else(|| library.into());
            *loader =
                Loader { exact_library: library.into(), ..loader_file::describe(path.as_ref()) };
            return Some(session);
        }
        // An earlier candidate exists and has failed. That is the one that applications would get,
        // so its error is kept.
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
            loader.record_fault(fault.into_fault().unwrap_or_default());
        }
    }
    None
}
