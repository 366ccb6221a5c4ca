//! Turns reports and other results into text for people: tables for a terminal or a pipe, and
//! Markdown.
//!
//! Nothing here does any I/O. The text views draw on a [`Page`], which handles wrapping, colour and
//! escaping, and the caller prints the page. Most modules draw the result of one command.
//! `overview`, `parameters`, `images`, `findings`, `application` and `value` are parts that the
//! views are built from.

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
pub mod summary_columns;
pub mod value;

pub use page::Page;

/// The status at the start of a line of `doctor`'s output: `ok`, `FAIL` or `-`.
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
