//! What each extension means for a program. Each file holds one subject.
//!
//! An *extension* is a named, optional addition to OpenCL that a platform or a device can list. The
//! tables hold every extension in the registry of Khronos, which publishes OpenCL, and the
//! unregistered extensions that common drivers list. To add an extension, add a row.

mod arithmetic;
mod atomics;
mod compiler;
mod images;
mod memory;
mod platform;
mod queues;
mod sharing;
mod sub_groups;

/// Each extension's name and meaning.
pub fn extensions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let by_subject = [
        arithmetic::MEANINGS,
        atomics::MEANINGS,
        compiler::MEANINGS,
        images::MEANINGS,
        memory::MEANINGS,
        platform::MEANINGS,
        queues::MEANINGS,
        sharing::MEANINGS,
        sub_groups::MEANINGS,
    ];
    by_subject.into_iter().flatten().copied()
}
