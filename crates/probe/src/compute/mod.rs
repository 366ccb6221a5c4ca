//! Runs kernels (programs for a device) and lists image formats, on devices that the inventory
//! found.
//!
//! Both need a *context*, which is a driver's working state for a device. An inventory never
//! creates one. Each device gets a worker process of its own, so that no device can spoil another's
//! result.

mod blame;
mod checks;
mod images;
pub mod kernel;
mod reach;

pub use checks::check_features;
pub use images::list_image_formats;
pub use kernel::test_kernel;
