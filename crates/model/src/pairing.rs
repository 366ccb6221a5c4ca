//! Pairs the items of two lists that are the same thing.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Something that two views of one thing have in common.
pub type Identity<T, Key = String> = fn(&T) -> Option<Key>;

pub struct Pairs<'a, T> {
    pub both: Vec<(&'a T, &'a T)>,
    pub gone: Vec<&'a T>,
    pub added: Vec<&'a T>,
}

impl<T> Pairs<'_, T> {
    /// If just one went and just one came, takes them for one thing under a new name.
    pub fn with_last_two_paired(mut self) -> Self {
        if self.gone.len() == 1 && self.added.len() == 1 {
            self.both.extend(self.gone.pop().zip(self.added.pop()));
        }
        self
    }
}

/// Pairs by each identity in turn. Things with the same identity are paired in their order.
pub fn pair<'a, T, Key: Eq + Hash>(
    old: &'a [T],
    new: &'a [T],
    identities: &[Identity<T, Key>],
) -> Pairs<'a, T> {
    let mut partners: Vec<Option<&T>> = vec![None; old.len()];
    let mut unpaired: Vec<Option<&T>> = new.iter().map(Some).collect();
    for identity in identities {
        let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for (index, item) in unpaired.iter().enumerate() {
            if let Some(identity) = item.and_then(identity) {
                waiting.entry(identity).or_default().push_back(index);
            }
        }
        for (item, partner) in
            old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none())
        {
            let found = identity(item).and_then(|identity| waiting.get_mut(&identity)?.pop_front());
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
