//! Sends one batch of queries about a platform or a device to a worker, and decodes the answers.
//!
//! A query asks for one parameter, such as a device's name. The worker sends each answer's raw
//! bytes as soon as it has them. So if the driver crashes, the first query without an answer is the
//! query that it crashed in.

use clprobe_model::catalog::{Param, Scope};
use clprobe_model::decode;
use clprobe_model::limits;
use clprobe_model::plan::Target;
use clprobe_model::report::{Answer, Answers, Failure};

use crate::supervise::{Interruption, Session, Step};
use crate::worker::protocol::Queries;

/// Why and where a batch ended early.
pub struct Unanswered {
    /// The query that was being made. The later queries of the batch were not made.
    pub param: &'static Param,
    pub why: Interruption,
}

/// Names the call that makes a query, as in `clGetDeviceInfo(CL_DEVICE_NAME)`.
pub(crate) fn call_name(scope: Scope, param: &Param) -> String {
    let function = match scope {
        Scope::Platform => "clGetPlatformInfo",
        Scope::Device => "clGetDeviceInfo",
    };
    format!("{function}({})", param.c_name)
}

/// Makes the queries in `batch`, and adds the results to `answers`.
///
/// `large_bytes` is a running total of the bytes that the driver's unusually long answers have
/// taken. Once it passes the limit, the rest of the batch is left unanswered, and the result is
/// `Ok`.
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
    let mut params = batch.iter();
    let mut param = first;
    loop {
        // After the last answer we wait for the closing reply. A fault then goes to the last query.
        param = params.next().unwrap_or(&param);
        let step = session.next(&pending, &|| call_name(target.scope(), param));
        let Step::Progress(raw) = step.map_err(|why| Unanswered { param, why })? else {
            return Ok(());
        };
        match Result::<Vec<u8>, Failure>::from(raw) {
            Ok(bytes) => {
                *large_bytes += bytes.len().saturating_sub(limits::ORDINARY_ANSWER_BYTES);
                answers.insert(decode_answer(param, bytes, target.platform()));
            }
            Err(failure) => answers.record(param, Err(failure)),
        }
        if *large_bytes > limits::DRIVER_ANSWER_BYTES {
            // The worker is still sending the rest of the batch, so it is replaced.
            *session = session.duplicate();
            return Ok(());
        }
    }
}

fn decode_answer(param: &'static Param, bytes: Vec<u8>, platform: usize) -> Answer {
    let result = decode::decode(param.ty, &bytes, platform).ok_or_else(|| {
        Failure::malformed(format!("these {} bytes cannot be of its type", bytes.len()))
            .with_bytes(&bytes)
    });
    Answer { param, result, bytes: Some(bytes) }
}
