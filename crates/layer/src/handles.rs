//! Remembers a small fact about each of the program's OpenCL objects, such as which device a queue
//! is for. An object is known by its *handle*, which is an opaque pointer.
//!
//! Asking the driver at every call would be slow, and would be unsafe for a handle that the driver
//! has not accepted yet. A map that grows would need a lock. So this is a cache with a fixed number
//! of slots, in which a new object may evict an old one.

use crate::cells::Number;
use crate::next::Handle;

const SLOTS: usize = 1024;

/// A map from handles to values below 256. Each slot is one atomic number, with the handle's
/// address in the upper 56 bits and the value in the lowest byte.
pub struct HandleCache([Number; SLOTS]);

/// Maps each context to its first device, and each queue to its device. A device is given by its
/// index in the record.
pub static DEVICES: HandleCache = HandleCache::new();
/// The set of kernels that have been launched. The values are unused.
pub static LAUNCHED: HandleCache = HandleCache::new();

impl HandleCache {
    const fn new() -> Self {
        Self([const { Number::zero() }; SLOTS])
    }

    pub fn get(&self, object: Handle) -> Option<usize> {
        let entry = self.slot(object)?.get();
        (entry & !0xFF == tag(object)).then_some((entry & 0xFF) as usize)
    }

    pub fn insert(&self, object: Handle, value: usize) {
        if let (Some(slot), Ok(value)) = (self.slot(object), u8::try_from(value)) {
            slot.set(tag(object) | u64::from(value));
        }
    }

    /// Call this for each new object, because a driver reuses the addresses of released objects.
    pub fn forget(&self, object: Handle) {
        if let (Some(slot), Some(_)) = (self.slot(object), self.get(object)) {
            slot.set(0);
        }
    }

    /// The slot that a handle hashes to, or `None` for a null handle.
    fn slot(&self, object: Handle) -> Option<&Number> {
        self.0.get(hash_address(object.addr()) % SLOTS).filter(|_| !object.is_null())
    }
}

fn tag(object: Handle) -> u64 {
    (object.addr() as u64) << 8
}

/// A quick hash of an address. The address itself would be a poor index, since its low bits are
/// mostly zero.
pub fn hash_address(address: usize) -> usize {
    ((address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize
}
