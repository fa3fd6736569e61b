//! Values that are worked out once, and shared between threads.
//!
//! No lock is held while a value is worked out, so that work may use the thread pool. A thread that waits
//! there takes on other tasks, which may ask for the same value.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{OnceLock, PoisonError, RwLock};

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

    pub fn get_or_insert_with<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        self.get(key)
            .unwrap_or_else(|| self.insert(key.to_owned(), compute()))
    }

    /// A failure is not kept, since it ends the job.
    pub fn try_get_or_insert_with<Q, E>(
        &self,
        key: &Q,
        compute: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        self.get(key)
            .map_or_else(|| Ok(self.insert(key.to_owned(), compute()?)), Ok)
    }

    pub fn clear(&self) {
        let mut values = self.0.write().unwrap_or_else(PoisonError::into_inner);
        values.clear();
    }
}

/// The value in `cell`, which `load` gives if there is none yet. A failure is not kept, since it ends the job.
pub fn load_once<T, E>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    if cell.get().is_none() {
        let _ = cell.set(load()?);
    }
    Ok(cell.wait())
}
