//! Reports a program that never got as far as listing OpenCL's devices.
//!
//! A program reaches the drivers through a library called the *loader*. The program may have failed
//! to find that library, or may not have looked for it. Many programs look for `libOpenCL.so`,
//! which is only a link to the loader, and which distributions put in a development package.

use super::describe_differing_variables;
use crate::rules::prelude::*;

/// Reports a program that has no view, because it could not be observed or was not seen to load any
/// driver.
pub(super) fn without_view(case: &Case, program: &Application) -> Draft {
    if let Some(why) = &program.not_observed {
        return Draft::observed(
            ids::NOT_OBSERVED,
            Warning,
            format!("It is not known what {} gets: {why}.", program.program),
        );
    }
    let draft = |what: String| {
        Draft::new(ids::LOADS_NO_OPENCL, Warning, format!("{} {what}.", program.name()))
    };
    // Without `--trace`, clprobe polls the program's processes, and can miss a short one.
    let has_ended = program.describe_exit().is_some();
    let trace_hint = if case.shell.is_windows() || program.was_traced || !has_ended {
        ""
    } else {
        " A process that lasts only a few milliseconds can be missed, so also try `clprobe doctor --trace -- COMMAND`."
    };
    let unknown = |advice: &str| match program.failure() {
        Some(failure) => {
            Hypothesis::unknown(format!("{failure}. Its own output should say why.{trace_hint}"))
        }
        None => Hypothesis::unknown(format!("{advice}{trace_hint}")),
    };

    // The program has a loader, but that loaded no driver.
    if let Some(loader) = &program.loader {
        let advice = "Either it has not asked for OpenCL's platforms, or it hides every driver from \
            itself as it runs. Run it again, and make it do something that needs OpenCL.";
        let what = if program.loader_is_inferred {
            format!("would get {loader}, and was not seen to load it")
        } else {
            format!("loaded {loader}, and was not seen to load a driver")
        };
        return draft(what).with_hypotheses([unknown(advice)]);
    }

    // `looked_for` has the libraries that the program was seen to search for. If that is empty,
    // `may_have_looked_for` gives a guess, from the names that were found in the program's files.
    let is_guess = program.looked_for.is_empty();
    let sought = if is_guess { &program.may_have_looked_for } else { &program.looked_for };
    if sought.is_empty() {
        // The program may still load OpenCL later, or start a program that does. Its variables
        // would then matter.
        let what = "was not seen to load an OpenCL library";
        return draft(format!("{what}{}", describe_differing_variables(case, program)))
            .with_hypotheses([unknown(ids::LOADS_NO_OPENCL.fix)]);
    }
    let mut cause = why_no_loader_was_found(case, program, sought);
    let names = sought.join(", ");
    if is_guess {
        cause.support = Some(Support::Likely);
        let what = format!(
            "was not seen to load an OpenCL library. It seems to open {names} by name, which this system lacks"
        );
        return draft(what).with_hypotheses([cause]);
    }
    draft(format!("did not load an OpenCL library. It searched for {names} without success"))
        .with_hypotheses([cause])
}

/// Says why the program found no OpenCL library under any of the names in `sought`.
fn why_no_loader_was_found(case: &Case, program: &Application, sought: &[String]) -> Hypothesis {
    let loader = &case.report.loader;
    if let Some(arch) = &program.arch {
        return Hypothesis::observed(causes::OTHER_ARCHITECTURE)
            .because(format!("It is built for {arch}."));
    }
    if program.sandbox.is_some() {
        return Hypothesis::observed(causes::SANDBOX);
    }
    if loader.lacks_link && sought.iter().any(|name| name == "libOpenCL.so") {
        return Hypothesis::observed(ids::LOADER_LINK_MISSING).remedy(add_link(case));
    }
    let no_loader = Hypothesis::observed(ids::LOADER_MISSING).because("");
    match &loader.path {
        Some(path) if !loader.is_broken() => no_loader.fix(format!(
            "The system's loader is {path}. Tell the program of it, or make a link to it under a name that it looks for."
        )),
        _ => no_loader,
    }
}

/// Notes that no library is called `libOpenCL.so`. Some programs open the loader by that name,
/// which is a link that usually comes only with a development package.
///
/// The note is left out if the observation of a program says more. It stays for a program of which
/// nothing is known, since a script may name the link where clprobe cannot see it.
pub(super) fn link_missing(case: &Case) -> Option<Draft> {
    let draft = Draft::observed(ids::LOADER_LINK_MISSING, Note, ids::LOADER_LINK_MISSING.help)
        .remedy(add_link(case));
    // Without a device, the link is the least of the reader's troubles.
    let draft =
        if case.listed_devices().any(|device| device.is_usable()) { draft } else { draft.quiet() };
    let says_more = |program: &Application| {
        let has_looked = !program.looked_for.is_empty() || !program.may_have_looked_for.is_empty();
        program.loader.is_some() || program.was_traced || has_looked
    };
    (case.report.loader.lacks_link && !case.report.application.iter().any(says_more))
        .then_some(draft)
}

/// The remedy that provides `libOpenCL.so`. It has a command only for Debian's family with the
/// ocl-icd loader.
fn add_link(case: &Case) -> Remedy {
    let has_debians_loader = case.host.distribution.iter().any(|id| id == "debian")
        && case.report.loader.kind == Some(LoaderKind::OclIcd);
    Remedy::new(
        if has_debians_loader {
            "To provide libOpenCL.so, install ocl-icd-opencl-dev."
        } else {
            ids::LOADER_LINK_MISSING.fix
        },
        has_debians_loader.then(|| case.shell.as_root("apt install ocl-icd-opencl-dev")),
    )
}
