//! The few calls of which the layer notes more than the name and the error.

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
    /// `allowed` is `None` or zero where the driver does not give the limit.
    fn of(limit: Limit, requested: u64, allowed: Option<u64>) -> Option<Self> {
        let allowed = allowed.filter(|&allowed| allowed > 0 && allowed < requested)?;
        Some(Self { limit, requested, allowed })
    }
}
