//! [`Number`] and [`Text`], the two types that the layer's record of a process is built from.
//!
//! A record is shared memory, which several threads and forked processes write at once. So every
//! byte of it is atomic. All zeros is the initial value. Any other bytes are a valid value too,
//! which matters because the observed program could overwrite its record by accident.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

/// A counter, a flag, a key or an optional index.
#[repr(transparent)]
pub struct Number(AtomicU64);

impl Number {
    pub(crate) const fn zero() -> Self {
        Self(AtomicU64::new(0))
    }

    pub fn get(&self) -> u64 {
        self.0.load(Acquire)
    }

    pub fn is_set(&self) -> bool {
        self.get() != 0
    }

    /// Reads an optional index into one of the record's tables. It is stored plus one, so that zero
    /// means `None`.
    pub fn index(&self) -> Option<usize> {
        usize::try_from(self.get()).ok()?.checked_sub(1)
    }

    /// Stores `value`. Nothing is written if the value is unchanged, so that threads do not contend
    /// for the cache line of a number that rarely changes.
    pub(crate) fn set(&self, value: u64) {
        if self.0.load(Relaxed) != value {
            self.0.store(value, Release);
        }
    }

    pub(crate) fn set_index(&self, index: Option<usize>) {
        self.set(index.map_or(0, |index| index as u64 + 1));
    }

    /// Adds one, and returns the new value.
    pub(crate) fn increment(&self) -> u64 {
        self.0.fetch_add(1, Relaxed).wrapping_add(1)
    }

    pub(crate) fn store_max(&self, value: u64) {
        self.0.fetch_max(value, Relaxed);
    }

    /// Atomically changes `old` to `new`. Returns false if the number was not `old`.
    pub(crate) fn replace(&self, old: u64, new: u64) -> bool {
        self.get() == old && self.0.compare_exchange(old, new, AcqRel, Acquire).is_ok()
    }
}

/// Up to `N` bytes of text, or of several texts that each end with a NUL.
#[repr(C)]
pub struct Text<const N: usize> {
    /// The length of the whole text, which is more than `N` if some bytes did not fit.
    length: Number,
    bytes: [AtomicU8; N],
}

impl<const N: usize> Text<N> {
    /// The bytes that did fit.
    pub fn bytes(&self) -> Vec<u8> {
        let length = usize::try_from(self.length.get()).unwrap_or(N);
        self.bytes.iter().take(length).map(|byte| byte.load(Relaxed)).collect()
    }

    pub fn to_string_lossy(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    /// Whether the whole text fitted.
    pub fn is_complete(&self) -> bool {
        self.length.get() <= N as u64
    }

    pub(crate) fn set(&self, text: &[u8]) {
        self.length.set(0);
        self.append(text);
    }

    pub(crate) fn append(&self, text: &[u8]) {
        let length = self.length.get();
        for (cell, &byte) in self.bytes.iter().skip(length as usize).zip(text) {
            cell.store(byte, Relaxed);
        }
        self.length.set(length.saturating_add(text.len() as u64));
    }
}

/// Finds the entry of a table that has this key, or else gives the key to the first free entry. A
/// free entry's key is zero.
///
/// Returns the entry's index, the entry, and whether it is new. Returns `None` if the table is
/// full, or if `key` is zero.
pub(crate) fn find_or_add<T>(
    table: &[T],
    key_of: impl Fn(&T) -> &Number,
    key: u64,
) -> Option<(usize, &T, bool)> {
    table.iter().enumerate().filter(|_| key != 0).find_map(|(index, entry)| {
        let is_new = key_of(entry).replace(0, key);
        (key_of(entry).get() == key).then_some((index, entry, is_new))
    })
}
