//! The worker's side of `test --full`. Each check runs one small kernel that uses one feature, and
//! compares the results with the host's.
//!
//! A kernel is a function in OpenCL C, and the sources are in `kernels/`. The device runs many
//! copies of a kernel, called *work-items*, in batches called *work-groups*.
//!
//! Each output is first filled with a pattern that no check expects, so a kernel that does nothing
//! cannot pass.

mod bench;
mod floating_point;
mod integers;
mod memory;
mod results;
mod work_groups;

use bench::Bench;
use clprobe_model::report::{Feature, Stage};

use super::objects::Objects;
use super::protocol::{CheckFailure, CheckFeatures, CheckProgress};

/// Runs the requested checks in order. Stops at the first failure, which may have left the context
/// unusable.
pub fn run(
    objects: &Objects,
    request: &CheckFeatures,
    progress: &dyn Fn(CheckProgress),
) -> Result<(), CheckFailure> {
    let announce = |stage: Stage| progress(CheckProgress::Begins(stage));
    // All checks share one context, since each context takes much of a GPU's memory.
    let mut bench = Bench::new(objects, request.device, &request.claims, &announce)
        .map_err(|reason| CheckFailure { reason, build_log: None })?;
    for &feature in &request.features {
        let check = match feature {
            Feature::Float => floating_point::float,
            Feature::Math => floating_point::math,
            Feature::Double => floating_point::double,
            Feature::Half => floating_point::half,
            Feature::Int64 => integers::int64,
            Feature::LocalMemory => work_groups::local_memory,
            Feature::MaxWorkGroup => work_groups::max_work_group,
            Feature::Atomics => integers::atomics,
            Feature::Images => memory::images,
            Feature::SubGroups => work_groups::sub_groups,
            Feature::Svm => memory::svm,
            Feature::LongLoop => integers::long_loop,
        };
        check(&mut bench)
            .map_err(|reason| CheckFailure { reason, build_log: bench.build_log.take() })?;
        progress(CheckProgress::Passed);
    }
    Ok(())
}
