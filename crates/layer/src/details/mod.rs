//! The few OpenCL calls of which the layer records more than the function's name and the error.
//!
//! Each module adds methods to [`crate::call::Call`] for one subject.

pub mod builds;
mod devices;
mod launches;
mod memory;

use crate::record::Limit;

/// A request that is larger than a limit allows.
#[derive(Clone, Copy)]
pub struct Excess {
    pub limit: Limit,
    pub requested: u64,
    pub allowed: u64,
}

impl Excess {
    /// Returns `None` if the request is within the limit. It does so too if `allowed` is `None` or
    /// zero, which means that the driver does not give the limit.
    fn of(limit: Limit, requested: u64, allowed: Option<u64>) -> Option<Self> {
        let allowed = allowed.filter(|&allowed| allowed > 0 && allowed < requested)?;
        Some(Self { limit, requested, allowed })
    }
}
