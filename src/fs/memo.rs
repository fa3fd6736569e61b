//! A map that works each value out once, shared between threads.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

pub struct Memo<K, V>(RwLock<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let values = self.0.read().unwrap_or_else(PoisonError::into_inner);
        values.get(key).cloned()
    }

    /// Keeps the first value that is given for `key`, and returns that one.
    pub fn insert(&self, key: K, value: V) -> V {
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        values.entry(key).or_insert(value).clone()
    }

    /// No lock is held while `compute` runs, so it may use this memo or the thread pool.
    pub fn get_or_insert_with<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        self.get(key)
            .unwrap_or_else(|| self.insert(key.to_owned(), compute()))
    }

    pub fn clear(&self) {
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        values.clear();
    }
}
