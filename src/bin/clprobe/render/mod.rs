//! Views of a report for people: tables, the summary, and Markdown.

mod application;
pub mod compare;
pub mod diff;
pub mod doctor;
pub mod explain;
mod findings;
mod grid;
mod images;
pub mod inventory;
pub mod kernel;
pub mod lint;
pub mod markdown;
pub mod overview;
mod page;
mod parameters;
pub mod value;

pub use page::Page;

/// What a line of `doctor` says of the thing that it checked.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Good,
    Bad,
    Neutral,
}

impl Mark {
    fn good_if(is_good: bool) -> Self {
        if is_good { Self::Good } else { Self::Bad }
    }
}
