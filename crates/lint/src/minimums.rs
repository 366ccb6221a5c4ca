//! Rules about the lowest value that each of a device's limits may have, such as its largest image.
//!
//! The specification gives only today's minimums. Khronos's conformance suite accepts lower ones in
//! places, and older devices were certified with those. So a value below the suite's figure is an
//! error, and a value between the two figures is a warning.
//!
//! A device has either the *full profile*, or the *embedded profile*, whose minimums are lower.
//! Each row of [`MINIMUMS`] becomes a rule of its own.

use clprobe_model::ability::Ability;
use clprobe_model::catalog::params::*;
use clprobe_model::catalog::{OfDevice, Param, Query};
use clprobe_model::report::{Device, Value};

use super::checker::{Checker, error_if};
use super::claims::{self, V1_1, V3_0};
use super::rule::{Check, DEVICE_QUERIES, Rule};

pub const EMBEDDED_PROFILE: &str = "OpenCL API specification, chapter 7, OpenCL Embedded Profile";

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The minimum for one limit.
pub struct Minimum {
    /// The name of the rule.
    name: &'static str,
    param: &'static Param,
    /// The specification's figure for the full profile.
    full: u64,
    /// The specification's figure for the embedded profile.
    embedded: u64,
    /// The suite's figures for the full and the embedded profile, if either is lower.
    suite: Option<(u64, u64)>,
    /// The suite's figure for an OpenCL 1.0 device of the full profile, where that is lower still.
    suite_on_1_0: Option<u64>,
    /// The ability that the limit belongs to. The minimum holds only for a device with that
    /// ability.
    feature: Option<Ability>,
    embedded_exception: Option<Exception>,
}

/// A way in which a minimum is relaxed further for some embedded devices.
#[derive(Clone, Copy, PartialEq)]
enum Exception {
    /// The figure is the size of `long16`, so it halves where there are no 64-bit integers.
    HalfWithoutInt64,
    /// 3D images are optional, and a device without them gives 0 for all three of their sizes.
    No3dImages,
}

const fn minimum<S>(
    name: &'static str,
    query: Query<OfDevice, S>,
    full: u64,
    embedded: u64,
) -> Minimum {
    Minimum {
        name,
        param: query.param,
        full,
        embedded,
        suite: None,
        suite_on_1_0: None,
        feature: None,
        embedded_exception: None,
    }
}

/// Builder methods for the rows of [`MINIMUMS`].
impl Minimum {
    const fn suite(self, full: u64, embedded: u64) -> Self {
        Self { suite: Some((full, embedded)), ..self }
    }
    const fn suite_on_1_0(self, full: u64) -> Self {
        Self { suite_on_1_0: Some(full), ..self }
    }
    const fn with(self, feature: Ability) -> Self {
        Self { feature: Some(feature), ..self }
    }
    const fn except(self, exception: Exception) -> Self {
        Self { embedded_exception: Some(exception), ..self }
    }
}

/// Each row has the rule's name, the parameter, the figure for the full profile, and the figure for
/// the embedded profile.
#[rustfmt::skip]
static MINIMUMS: &[Minimum] = {
    use Exception::*;
    use Ability::*;
    &[
        minimum("minimum-compute-units", MAX_COMPUTE_UNITS, 1, 1),
        minimum("minimum-work-group-size", MAX_WORK_GROUP_SIZE, 1, 1),
        minimum("minimum-work-item-sizes", MAX_WORK_ITEM_SIZES, 1, 1),
        minimum("minimum-dimensions", MAX_WORK_ITEM_DIMENSIONS, 3, 3),
        minimum("minimum-parameter-size", MAX_PARAMETER_SIZE, 1024, 256),
        minimum("minimum-buffer-alignment", MEM_BASE_ADDR_ALIGN, 1024, 1024).except(HalfWithoutInt64),
        minimum("minimum-type-alignment", MIN_DATA_TYPE_ALIGN_SIZE, 128, 128).except(HalfWithoutInt64),
        minimum("minimum-constant-buffer", MAX_CONSTANT_BUFFER_SIZE, 64 * KIB, KIB),
        minimum("minimum-constant-args", MAX_CONSTANT_ARGS, 8, 4),
        minimum("minimum-local-memory", LOCAL_MEM_SIZE, 32 * KIB, KIB).suite_on_1_0(16 * KIB),
        minimum("minimum-printf-buffer", PRINTF_BUFFER_SIZE, MIB, KIB),
        minimum("minimum-read-images", MAX_READ_IMAGE_ARGS, 128, 8).with(Images),
        minimum("minimum-write-images", MAX_WRITE_IMAGE_ARGS, 64, 8).with(Images).suite(8, 1),
        minimum("minimum-image2d-width", IMAGE2D_MAX_WIDTH, 16384, 2048).with(Images).suite(8192, 2048).suite_on_1_0(4096),
        minimum("minimum-image2d-height", IMAGE2D_MAX_HEIGHT, 16384, 2048).with(Images).suite(8192, 2048).suite_on_1_0(4096),
        minimum("minimum-image3d-width", IMAGE3D_MAX_WIDTH, 2048, 2048).with(Images).except(No3dImages),
        minimum("minimum-image3d-height", IMAGE3D_MAX_HEIGHT, 2048, 2048).with(Images).except(No3dImages),
        minimum("minimum-image3d-depth", IMAGE3D_MAX_DEPTH, 2048, 2048).with(Images).except(No3dImages),
        minimum("minimum-image-buffer", IMAGE_MAX_BUFFER_SIZE, 65536, 2048).with(Images),
        minimum("minimum-image-array", IMAGE_MAX_ARRAY_SIZE, 2048, 256).with(Images),
        minimum("minimum-samplers", MAX_SAMPLERS, 16, 8).with(Images),
        minimum("minimum-read-write-images", MAX_READ_WRITE_IMAGE_ARGS, 64, 8).with(ReadWriteImages),
        minimum("minimum-pipe-args", MAX_PIPE_ARGS, 16, 16).with(Pipes),
        minimum("minimum-pipe-reservations", PIPE_MAX_ACTIVE_RESERVATIONS, 1, 1).with(Pipes),
        minimum("minimum-pipe-packet", PIPE_MAX_PACKET_SIZE, 1024, 1024).with(Pipes),
        minimum("minimum-device-queue-preferred-size", QUEUE_ON_DEVICE_PREFERRED_SIZE, 16 * KIB, 16 * KIB).with(DeviceEnqueue),
        minimum("minimum-device-queue-size", QUEUE_ON_DEVICE_MAX_SIZE, 256 * KIB, 64 * KIB).with(DeviceEnqueue),
        minimum("minimum-device-queues", MAX_ON_DEVICE_QUEUES, 1, 1).with(DeviceEnqueue),
        minimum("minimum-device-events", MAX_ON_DEVICE_EVENTS, 1024, 1024).with(DeviceEnqueue),
        minimum("minimum-global-variable", MAX_GLOBAL_VARIABLE_SIZE, 64 * KIB, 64 * KIB).with(ProgramVariables),
        minimum("minimum-named-barriers", MAX_NAMED_BARRIER_COUNT_KHR, 8, 8),
        minimum("minimum-atomic-counters", MAX_ATOMIC_COUNTERS_EXT, 8, 8),
    ]
};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    let rows = MINIMUMS.iter().map(|row| Rule::new(row.name, row.reference(), Check::Row(Box::new(|device, checker| row.check(device, checker))), &row.explanation()));
    rows.chain([
        Rule::new("minimum-allocation", DEVICE_QUERIES, Check::NonCustomDevice(minimum_allocation),
            "max_mem_alloc_size is at least a quarter of the global memory, though it need not pass 1 GiB, and at least 32 MiB. Less is a warning. Less than the conformance suite's 128 MiB, or 1 MiB in the embedded profile, is an error."),
        Rule::new("limit-without-feature", DEVICE_QUERIES, Check::Device(limit_without_feature),
            "A device without images, pipes or device queues gives 0 for each of their limits. Before OpenCL 3.0 this is a warning."),
    ]).collect()
}

impl Minimum {
    fn reference(&self) -> &'static str {
        let is_counters = self.param == MAX_ATOMIC_COUNTERS_EXT.param;
        if is_counters { "The cl_ext_atomic_counters_32 extension" } else { DEVICE_QUERIES }
    }

    /// Puts the row into words, as the rule's explanation.
    fn explanation(&self) -> String {
        let mut text = format!("{} is at least {}", self.param.key, self.full);
        if let Some(feature) = self.feature {
            text += &format!(" on a device with {}", feature.row().noun);
        }
        text += &match self.embedded_exception {
            Some(Exception::HalfWithoutInt64) => {
                format!(", or {} on an embedded device without 64-bit integers.", self.embedded / 2)
            }
            Some(Exception::No3dImages) => {
                ". An embedded device may give 0 for all three sizes.".into()
            }
            None if self.embedded == self.full => ".".into(),
            None => format!(", or {} in the embedded profile.", self.embedded),
        };
        if let Some((full, embedded)) = self.suite {
            text += &format!(" It is only a warning down to {full}, or {embedded} if embedded.");
        }
        if let Some(full) = self.suite_on_1_0 {
            text += &format!(" On OpenCL 1.0 it is only a warning down to {full}.");
        }
        text
    }

    /// The specification's minimum for this device, and then the suite's.
    fn figures(&self, device: &Device) -> (u64, u64) {
        let (suite_full, suite_embedded) = self.suite.unwrap_or((self.full, self.embedded));
        // An unknown profile or version gets the lowest figure that it could have.
        if device.answers.is_embedded() == Some(false) {
            let may_be_1_0 = claims::version(device) < Some(V1_1);
            return match self.suite_on_1_0 {
                Some(lower) if may_be_1_0 => (self.full, lower),
                _ => (self.full, suite_full),
            };
        }
        let may_be_zero = |size| device.get(size).unwrap_or(0) == 0;
        let sizes_3d = [IMAGE3D_MAX_WIDTH, IMAGE3D_MAX_HEIGHT, IMAGE3D_MAX_DEPTH];
        match self.embedded_exception {
            Some(Exception::HalfWithoutInt64)
                if claims::stated(Ability::Int64).is_made_by(&device.answers) != Some(true) =>
            {
                (self.embedded / 2, suite_embedded / 2)
            }
            Some(Exception::No3dImages) if sizes_3d.into_iter().all(may_be_zero) => (0, 0),
            _ => (self.embedded, suite_embedded),
        }
    }

    pub fn check(&self, device: &Device, checker: &mut Checker) -> Option<()> {
        if let Some(feature) = self.feature
            && !feature.claim_for(&device.answers).is_made_by(&device.answers)?
        {
            return Some(());
        }
        if self.embedded != self.full && device.answers.is_embedded() == Some(true) {
            checker.reference = EMBEDDED_PROFILE;
        }
        let (specification, suite) = self.figures(device);
        compare(device, self.param, specification, suite, checker)
    }
}

/// Reports an error if the answer is below the suite's figure, or else a warning if it is below the
/// specification's. If the answer is a list, its smallest entry is compared.
fn compare(
    device: &Device,
    param: &Param,
    specification: u64,
    suite: u64,
    checker: &mut Checker,
) -> Option<()> {
    let key = param.key;
    let value = device.answers.value(param)?;
    let least = value.items().iter().filter_map(Value::as_number).min()?;
    if least < suite {
        checker.error(&[param], format!("{key} is {value}, and must be at least {suite}."));
    } else if least < specification {
        let message = format!(
            "{key} is {value}. The conformance suite accepts that, \
             but today's specification asks for at least {specification}."
        );
        checker.warning(&[param], message);
    }
    Some(())
}

/// This minimum is not in the table, because it depends on the size of the device's memory.
fn minimum_allocation(device: &Device, checker: &mut Checker) -> Option<()> {
    let quarter = device.get(GLOBAL_MEM_SIZE).unwrap_or(0) / 4;
    let suite = if device.answers.is_embedded() == Some(false) { 128 * MIB } else { MIB };
    let specification = quarter.clamp(32 * MIB, GIB);
    // On a device with little memory, the suite asks for more than the specification does. Cite the
    // suite if only its figure is missed.
    if (specification..suite).contains(&device.get(MAX_MEM_ALLOC_SIZE)?) {
        checker.reference = "OpenCL conformance suite, api, min_max_mem_alloc_size";
    }
    compare(device, MAX_MEM_ALLOC_SIZE.param, specification, suite, checker)
}

fn limit_without_feature(device: &Device, checker: &mut Checker) -> Option<()> {
    let severity = error_if(claims::version(device) >= Some(V3_0));
    for feature in [Ability::Images, Ability::Pipes, Ability::DeviceEnqueue] {
        let claim = feature.claim_for(&device.answers);
        if claim.is_made_by(&device.answers) != Some(false) {
            continue;
        }
        let mut params = Vec::new();
        let mut values = Vec::new();
        for row in MINIMUMS.iter().filter(|row| row.feature == Some(feature)) {
            if let Some(value @ 1..) = device.answers.value(row.param).and_then(Value::as_number) {
                params.push(row.param);
                values.push(format!("{} is {value}", row.param.key));
            }
        }
        if !params.is_empty() {
            let absence = claim.describe(&device.answers);
            let values = values.join(", ");
            params.push(claim.param);
            let message =
                format!("{absence}, so the limits of {} must be 0: {values}.", feature.row().noun);
            checker.report(severity, &params, message);
        }
    }
    Some(())
}
