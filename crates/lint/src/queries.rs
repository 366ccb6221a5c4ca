//! Rules about whether a query is answered at all, and with the right number of bytes.
//!
//! A driver answers a query by filling a buffer and giving the answer's size. The specification
//! gives each query a C type, which fixes that size. Only a live run has the raw bytes, so the
//! checks of sizes find less in a saved report.

use clprobe_model::catalog::{Param, Scope, Type};
use clprobe_model::report::{Answer, Answers};

use super::checker::{Checker, error_if};
use super::rule::{ALL_QUERIES, Check, DEVICE_QUERIES, PLATFORM_QUERIES, Rule};

#[rustfmt::skip]
pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new("query-fails", ALL_QUERIES, Check::Answers(query_fails),
            "Every query of the object's OpenCL version and of its extensions must be answered. A refused query of a vendor's extension is a warning."),
        Rule::new("answer-size", ALL_QUERIES, Check::Answers(answer_size),
            "An answer must have the size of its C type, and a list must be a whole number of elements. An integer of the wrong width is seen only on a live run. For a vendor's query it is a warning."),
        Rule::new("string-size", ALL_QUERIES, Check::Answers(string_size),
            "The size of a string must be its length plus one for the final NUL. Spare bytes after a device's string are a warning. This is seen only on a live run."),
    ]
}

/// The section of the specification that defines the queries of platforms, or of devices.
pub fn section_of(scope: Scope) -> &'static str {
    match scope {
        Scope::Platform => PLATFORM_QUERIES,
        Scope::Device => DEVICE_QUERIES,
    }
}

/// Whether Khronos specifies the query, in core OpenCL or in a `cl_khr_` or `cl_ext_` extension.
/// Vendors document their own queries loosely, or not at all, so mistakes in those are mostly
/// warnings.
fn is_standard(param: &Param) -> bool {
    let is_shared = |name: &&str| name.starts_with("cl_khr_") || name.starts_with("cl_ext_");
    param.since.is_some() || param.extensions.iter().any(is_shared)
}

/// Names what obliges the platform or device to answer this query: an extension that it has, or
/// else a version such as `OpenCL 1.2`.
fn origin(param: &Param, answers: &Answers) -> String {
    let extension = param.extensions.iter().find(|name| answers.has_extension(name));
    match (param.since, extension) {
        (Some(since), None) => format!("OpenCL {}", since.short()),
        (_, extension) => extension.copied().unwrap_or_default().into(),
    }
}

/// Sets the checker's reference to the document that defines the query.
fn set_reference(param: &Param, answers: &Answers, checker: &mut Checker) {
    let vendors = "The vendor's specification of the extension";
    checker.reference = if is_standard(param) { section_of(answers.scope()) } else { vendors };
}

fn query_fails(answers: &Answers, checker: &mut Checker) -> Option<()> {
    for Answer { param, result, .. } in answers.iter() {
        let Err(failure) = result else { continue };
        if failure.is_fault() || (failure.is_error_code() && !param.optional) {
            set_reference(param, answers, checker);
            let (name, origin) = (param.c_name, origin(param, answers));
            let message = format!("{name} is part of {origin}, and the query failed: {failure}.");
            checker.report(error_if(is_standard(param) || failure.is_fault()), &[param], message);
        }
    }
    Some(())
}

fn answer_size(answers: &Answers, checker: &mut Checker) -> Option<()> {
    for Answer { param, result, bytes } in answers.iter() {
        let name = param.c_name;
        let message = match (result, param.ty, bytes) {
            (Err(failure), ..) if failure.is_malformed() && !checker.is_imported => {
                format!("The answer to {name} is {failure}.")
            }
            (Ok(_), Type::One(element), Some(bytes)) if bytes.len() != element.size() => {
                let (got, wanted) = (bytes.len(), element.size());
                format!("The answer to {name} has {got} bytes, and its type has {wanted}.")
            }
            _ => continue,
        };
        set_reference(param, answers, checker);
        checker.report(error_if(is_standard(param)), &[param], message);
    }
    Some(())
}

fn string_size(answers: &Answers, checker: &mut Checker) -> Option<()> {
    for Answer { param, bytes, .. } in answers.iter() {
        let (Type::Text | Type::Words(_), Some(bytes)) = (param.ty, bytes) else { continue };
        let terminator = memchr::memchr(0, bytes);
        let (size, length) = (bytes.len(), terminator.unwrap_or(bytes.len()));
        if size == length + 1 {
            continue;
        }
        // A program that reads a string with no NUL runs off the end of its buffer.
        let is_unterminated = terminator.is_none() && size > 0;
        let is_error = is_unterminated || answers.scope() == Scope::Platform;
        let (name, wanted) = (param.c_name, length + 1);
        let message =
            format!("The answer to {name} has {size} bytes, and its text with a NUL has {wanted}.");
        set_reference(param, answers, checker);
        checker.report(error_if(is_error && is_standard(param)), &[param], message);
    }
    Some(())
}
