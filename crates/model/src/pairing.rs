//! Matches the items of two lists that stand for the same thing.
//!
//! One use is to find a device again in a second report. No single key is always available for
//! that, so the caller supplies several keys, from the most reliable to the least.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Extracts a key from an item. Two items with equal keys are taken to be the same thing. An item
/// that has no such key gives `None`, which matches nothing.
pub type Identity<T, Key = String> = fn(&T) -> Option<Key>;

/// The result of [`pair`].
pub struct Pairs<'a, T> {
    /// The matched items, as `(old, new)`.
    pub both: Vec<(&'a T, &'a T)>,
    /// The items that only the old list has.
    pub gone: Vec<&'a T>,
    /// The items that only the new list has.
    pub added: Vec<&'a T>,
}

impl<T> Pairs<'_, T> {
    /// If exactly one item is unmatched on each side, pairs the two, on the assumption that the
    /// item was renamed.
    pub fn with_last_two_paired(mut self) -> Self {
        if self.gone.len() == 1 && self.added.len() == 1 {
            self.both.extend(self.gone.pop().zip(self.added.pop()));
        }
        self
    }
}

/// Matches items by each of `identities` in turn. A later identity sees only the items that are
/// still unmatched. Items that share a key are matched in the order of their lists.
pub fn pair<'a, T, Key: Eq + Hash>(
    old: &'a [T],
    new: &'a [T],
    identities: &[Identity<T, Key>],
) -> Pairs<'a, T> {
    // `partners` is parallel to `old`. `unpaired` is parallel to `new`, and an item is taken out of
    // it once it is matched.
    let mut partners: Vec<Option<&T>> = vec![None; old.len()];
    let mut unpaired: Vec<Option<&T>> = new.iter().map(Some).collect();
    for identity in identities {
        let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for (index, item) in unpaired.iter().enumerate() {
            if let Some(key) = item.and_then(identity) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for (item, partner) in
            old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none())
        {
            let found = identity(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            *partner = found.and_then(|index| unpaired[index].take());
        }
    }
    let added = unpaired.into_iter().flatten().collect();
    let mut pairs = Pairs { both: Vec::new(), gone: Vec::new(), added };
    for (item, partner) in old.iter().zip(partners) {
        match partner {
            Some(partner) => pairs.both.push((item, partner)),
            None => pairs.gone.push(item),
        }
    }
    pairs
}
