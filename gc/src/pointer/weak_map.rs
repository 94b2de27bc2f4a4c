//! A map whose entries do not keep their keys alive.

use crate::collector::{link_entry, with_heap};
use crate::heap::{EntryTable, Object};
use crate::{Gc, Trace, Tracer};
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

/// A map from objects, by identity, to values that live only as long as their key does.
///
/// An entry lives while both the map and the key can be reached without it. So a value may point at
/// its own key, or at the map's owner, and keeps neither alive. The map can be a traced field.
///
/// # Examples
///
/// ```
/// use gc::{Gc, WeakMap};
///
/// let labels = WeakMap::new();
/// let node = Gc::new(1);
/// labels.insert(&node, (String::from("first"), node.clone()));
///
/// drop(node);
/// gc::collect();
/// assert!(labels.is_empty());
/// ```
pub struct WeakMap<K: ?Sized, V> {
    /// Each entry shares it, so that a dying key can take its entries out.
    table: Rc<RefCell<EntryTable>>,
    handles: PhantomData<(Gc<V>, Gc<K>)>,
}

/// The hidden object that owns a value.
#[derive(Trace)]
#[trace(crate = crate)]
struct WeakMapEntry<V> {
    value: V,
}

impl<K: ?Sized, V> WeakMap<K, V> {
    /// An empty map.
    ///
    /// # Examples
    ///
    /// ```
    /// let sizes: gc::WeakMap<String, usize> = gc::WeakMap::new();
    /// ```
    #[must_use]
    pub fn new() -> Self {
        WeakMap {
            table: Rc::default(),
            handles: PhantomData,
        }
    }

    fn entry(&self, key: &Gc<K>) -> Option<Gc<WeakMapEntry<V>>> {
        let key = Gc::object(key);
        let entry = *self.table.borrow().by_key.get(&key)?;
        // SAFETY: it is in this map's table.
        (key.is_alive() && entry.is_alive()).then(|| unsafe { Self::handle_to(entry) })
    }

    /// # Safety
    /// `entry` must be in the table of a map of this type.
    unsafe fn handle_to(entry: Object) -> Gc<WeakMapEntry<V>> {
        entry.increment();
        // SAFETY: `insert` made it with this type, and the count was just made.
        unsafe { Gc::adopt(entry.value()) }
    }

    /// Sets the value for `key`, and drops any that it had.
    ///
    /// If the key is [dead](Gc#dead-handles), `value` is dropped.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`]: each entry is an object.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(()));
    /// map.insert(&key, 1);
    /// map.insert(&key, 2);
    /// assert_eq!((map.len(), map.get(&key)), (1, Some(2)));
    /// ```
    #[track_caller]
    pub fn insert(&self, key: &Gc<K>, value: V)
    where
        V: Trace + 'static,
    {
        let key = Gc::object(key);
        if !key.is_alive() {
            return;
        }
        let new = Gc::new(WeakMapEntry { value });
        // The old value's `Drop` may use the map, so it waits until the new one is in place.
        let old = self.table.borrow().by_key.get(&key).copied();
        // SAFETY: it is in this map's table.
        let old = old.map(|old| unsafe { Self::handle_to(old) });
        if let Some(old) = &old {
            with_heap(|heap| heap.unlink_entry(Gc::object(old)));
        }
        // SAFETY: the key is alive and borrowed, and its old entry has just been unlinked.
        unsafe { link_entry(Gc::object(&new), key, &self.table) };
        // Its owners were both borrowed for this call, so it is no suspect.
        Gc::object(&std::mem::ManuallyDrop::new(new)).decrement();
    }

    /// A clone of the value for `key`.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(1));
    /// map.insert(&key, "one");
    /// assert_eq!(map.get(&key), Some("one"));
    /// assert_eq!(map.get(&gc::Gc::new(1)), None);
    /// ```
    #[must_use]
    pub fn get(&self, key: &Gc<K>) -> Option<V>
    where
        V: Clone,
    {
        self.entry(key).map(|entry| entry.value.clone())
    }

    /// Removes the entry for `key`, and returns its value.
    ///
    /// If the value's own `clone` calls this, inside [`get`](WeakMap::get), the entry is removed but
    /// the value cannot be moved. It is dropped when `get` returns, and the result here is `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(1));
    /// map.insert(&key, "one");
    /// assert_eq!(map.remove(&key), Some("one"));
    /// assert_eq!(map.remove(&key), None);
    /// ```
    pub fn remove(&self, key: &Gc<K>) -> Option<V> {
        let entry = self.entry(key)?;
        with_heap(|heap| heap.unlink_entry(Gc::object(&entry)));
        Gc::into_inner(entry).map(|entry| entry.value)
    }

    /// Whether there is an entry for `key`.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(1));
    /// map.insert(&key, ());
    /// assert!(map.contains_key(&key));
    /// ```
    #[must_use]
    pub fn contains_key(&self, key: &Gc<K>) -> bool {
        let key = Gc::object(key);
        key.is_alive()
            && self
                .table
                .borrow()
                .by_key
                .get(&key)
                .is_some_and(|entry| entry.is_alive())
    }

    /// The number of entries. It includes those whose key is garbage that is not yet collected.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(1));
    /// map.insert(&key, ());
    /// assert_eq!(map.len(), 1);
    /// drop(key);
    /// assert_eq!(map.len(), 0);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.table.borrow().entries.len()
    }

    /// Whether there are no entries.
    ///
    /// # Examples
    ///
    /// ```
    /// assert!(gc::WeakMap::<str, ()>::new().is_empty());
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<K: ?Sized, V> Default for WeakMap<K, V> {
    fn default() -> Self {
        WeakMap::new()
    }
}

impl<K: ?Sized, V> fmt::Debug for WeakMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WeakMap")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}

impl<K: ?Sized, V> Drop for WeakMap<K, V> {
    fn drop(&mut self) {
        let last = || self.table.borrow().entries.last().copied();
        with_heap(|heap| {
            heap.nested(|| std::iter::from_fn(last).for_each(|entry| heap.unlink_entry(entry)));
            heap.tidy_if_exited();
        });
    }
}

// SAFETY: the map owns one count on each entry in its table, and no other map reports that table.
unsafe impl<K: ?Sized, V> Trace for WeakMap<K, V> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.buffer(self.__owned_bytes());
        self.table
            .borrow()
            .entries
            .iter()
            .for_each(|&entry| tracer.edge(entry));
    }

    fn __owned_bytes(&self) -> usize {
        // The index's own capacity depends on hashes, and pacing must not.
        3 * self.table.borrow().entries.capacity() * size_of::<Object>()
    }

    #[inline]
    fn __has_user_drop(&self) -> bool {
        false
    }
}
