//! What each extension means for a program, in one file a subject.
//!
//! The tables hold every extension in Khronos's registry, and the unregistered ones that common
//! drivers list. A new extension is one new row.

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
