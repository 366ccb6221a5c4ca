//! Puts one batch of queries to a platform or a device, and decodes the answers.

use clprobe_model::catalog::{Param, Scope};
use clprobe_model::decode;
use clprobe_model::limits;
use clprobe_model::plan::Target;
use clprobe_model::report::{Answer, Answers, Failure};

use crate::supervise::{Interruption, Session, Step};
use crate::worker::protocol::Queries;

/// A batch that ended early.
pub struct Unanswered {
    /// The query that was being made. Those after it were not made.
    pub param: &'static Param,
    pub why: Interruption,
}

/// The call that makes a query, as a fault names it.
pub(crate) fn call_name(scope: Scope, param: &Param) -> String {
    let function = match scope {
        Scope::Platform => "clGetPlatformInfo",
        Scope::Device => "clGetDeviceInfo",
    };
    format!("{function}({})", param.c_name)
}

/// Adds to `answers`. `large_bytes` counts what the driver's unusually long answers have taken so
/// far, and the batch is given up once that passes the limit.
pub fn ask(
    session: &mut Session,
    target: Target,
    batch: &[&'static Param],
    answers: &mut Answers,
    large_bytes: &mut usize,
) -> Result<(), Unanswered> {
    let Some(&first) = batch.first() else { return Ok(()) };
    let request = Queries { target, codes: batch.iter().map(|param| param.code).collect() };
    let pending = session.send(request).map_err(|why| Unanswered { param: first, why })?;
    let (mut params, mut param) = (batch.iter(), first);
    loop {
        param = params.next().unwrap_or(&param);
        let step = session.next(&pending, &|| call_name(target.scope(), param));
        let Step::Progress(raw) = step.map_err(|why| Unanswered { param, why })? else {
            return Ok(());
        };
        match Result::<Vec<u8>, Failure>::from(raw) {
            Ok(bytes) => {
                *large_bytes += bytes.len().saturating_sub(limits::ORDINARY_ANSWER_BYTES);
                answers.insert(decoded(param, bytes, target.platform()));
            }
            Err(failure) => answers.record(param, Err(failure)),
        }
        if *large_bytes > limits::DRIVER_ANSWER_BYTES {
            // This worker is still sending the rest of the batch.
            *session = session.duplicate();
            return Ok(());
        }
    }
}

fn decoded(param: &'static Param, bytes: Vec<u8>, platform: usize) -> Answer {
    let result = decode::decode(param.ty, &bytes, platform).ok_or_else(|| {
        Failure::malformed(format!("these {} bytes cannot be of its type", bytes.len()))
            .with_bytes(&bytes)
    });
    Answer { param, result, bytes: Some(bytes) }
}
