//! Remembers a small fact about each of the program's objects, such as a queue's device.
//!
//! Asking the driver at every call would be slow, and would be unsafe for a handle that the driver
//! has not accepted yet. A map that grows would need a lock. So this is a cache with a fixed number
//! of places, in which a new object may displace an old one.

use crate::cells::Number;
use crate::next::Handle;

const PLACES: usize = 1024;

/// Each place holds a handle's address, shifted left to make room for one byte.
pub struct HandleCache([Number; PLACES]);

/// The index in the record of each context's first device, and of each queue's device.
pub static DEVICES: HandleCache = HandleCache::new();
/// The kernels that have been launched.
pub static LAUNCHED: HandleCache = HandleCache::new();

impl HandleCache {
    const fn new() -> Self {
        Self([const { Number::zero() }; PLACES])
    }

    pub fn get(&self, object: Handle) -> Option<usize> {
        let entry = self.place(object)?.get();
        (entry & !0xFF == tag(object)).then_some((entry & 0xFF) as usize)
    }

    pub fn insert(&self, object: Handle, value: usize) {
        if let (Some(place), Ok(value)) = (self.place(object), u8::try_from(value)) {
            place.set(tag(object) | u64::from(value));
        }
    }

    /// A driver gives the addresses of released objects to new ones, so call this for a new object.
    pub fn forget(&self, object: Handle) {
        if let (Some(place), Some(_)) = (self.place(object), self.get(object)) {
            place.set(0);
        }
    }

    fn place(&self, object: Handle) -> Option<&Number> {
        self.0.get(spread(object.addr()) % PLACES).filter(|_| !object.is_null())
    }
}

fn tag(object: Handle) -> u64 {
    (object.addr() as u64) << 8
}

/// A quick hash of an address, whose own low bits are mostly zero.
pub fn spread(address: usize) -> usize {
    ((address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
}
