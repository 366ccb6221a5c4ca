//! The inventory: every platform and device, and what became of each driver.
//!
//! Applications go through the loader, so that is tried first, with every driver in one worker. A
//! driver that is missing there is then loaded alone, to learn why.

mod allowance;
pub mod alone;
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
use crate::discover::surroundings::Surroundings;
use crate::supervise::{in_background, joined};

/// The report has the verdict on each device, and no findings yet.
pub fn inventory(prober: &Prober, needs: Needs) -> Report {
    let (mut report, loader) = with_loader(prober, needs);
    if let Some(loader) = loader {
        loader.dismiss(&mut report);
    }
    report
}

/// As [`inventory`], with the loader's worker left running for more calls.
pub fn with_loader<'a>(prober: &Prober, needs: Needs<'a>) -> (Report, Option<LiveLoader<'a>>) {
    let look = || Surroundings::look(&prober.system);
    let is_wanted = needs.depth == Depth::Inventory;
    std::thread::scope(|scope| {
        let meanwhile = is_wanted.then(|| in_background(scope, look)).flatten();
        let (mut report, loader) = along_route(prober, needs);
        // A listing needs them only for its advice when there is nothing to list.
        if is_wanted || report.devices().next().is_none() {
            let were_drivers_sought = !matches!(prober.route, Route::Drivers(_));
            meanwhile.map_or_else(look, joined).add_to(&mut report, were_drivers_sought);
        }
        verdict::judge(&mut report);
        (report, loader)
    })
}

fn along_route<'a>(prober: &Prober, needs: Needs<'a>) -> (Report, Option<LiveLoader<'a>>) {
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
