//! Kernels and image formats. Both need a context, which an inventory never creates.
//!
//! Each device gets a worker of its own, so that none can spoil another's result.

mod blame;
mod checks;
mod images;
pub mod kernel;
mod reach;

pub use checks::check_features;
pub use images::list_image_formats;
pub use kernel::test_kernel;
