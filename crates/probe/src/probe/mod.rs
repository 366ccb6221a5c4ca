//! Makes the inventory: every OpenCL platform and device, and what became of each driver.
//!
//! Applications reach drivers through the loader, so that route is tried first, with every driver
//! in one worker process. A driver that is missing there is then loaded *alone*, in a worker
//! without the loader, to learn why.
//!
//! - `loader` opens the loader, and `shared_pass` queries everything through it.
//! - `recovery` takes over if that pass crashes or hangs.
//! - `alone` loads one driver without the loader.
//! - `walk`, `queries` and `fault_budget` make the queries on either route.

pub mod alone;
mod fault_budget;
mod loader;
mod prober;
pub mod queries;
mod recovery;
pub mod shared_pass;
pub mod walk;

use clprobe_model::report::{LoaderStatus, Report};
use clprobe_model::verdict;
pub use prober::{Depth, Needs, Prober, Route};
pub use shared_pass::LiveLoader;

use crate::discover;
use crate::discover::host_scan::HostScan;
use crate::supervise::{in_background, joined};

/// Probes the machine. The report has the verdict on each device, but no findings yet.
pub fn inventory(prober: &Prober, needs: Needs) -> Report {
    let (mut report, loader) = with_loader(prober, needs);
    if let Some(loader) = loader {
        loader.shut_down(&mut report);
    }
    report
}

/// As [`inventory`], with the loader's worker left running for more calls.
pub fn with_loader<'a>(prober: &Prober, needs: Needs<'a>) -> (Report, Option<LiveLoader<'a>>) {
    let look = || HostScan::look(&prober.system);
    let wants_host_scan = needs.depth == Depth::Inventory;
    std::thread::scope(|scope| {
        let background = if wants_host_scan { in_background(scope, look) } else { None };
        let (mut report, loader) = probe_by_route(prober, needs);
        // A plain listing needs the scan of the host only for its advice when there is no device.
        if wants_host_scan || report.devices().next().is_none() {
            let were_drivers_sought = !matches!(prober.route, Route::Drivers(_));
            let scan = background.map_or_else(look, joined);
            scan.add_to(&mut report, were_drivers_sought);
        }
        verdict::judge(&mut report);
        (report, loader)
    })
}

fn probe_by_route<'a>(prober: &Prober, needs: Needs<'a>) -> (Report, Option<LiveLoader<'a>>) {
    let mut report = match &prober.route {
        Route::Loader(chosen) => return loader::probe(prober, needs, chosen.as_deref()),
        Route::Isolated(chosen) => loader::open(prober, chosen.as_deref()).0,
        Route::Drivers(paths) => {
            Report { drivers: discover::named_drivers(&prober.system, paths), ..Report::default() }
        }
    };
    report.loader.status = LoaderStatus::Skipped;
    alone::add_unlisted_drivers(prober, needs.plan, &mut report);
    (report, None)
}
