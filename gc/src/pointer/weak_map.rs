//! A map whose entries do not keep their keys alive.

use super::construct::with_address;
use super::gc::assert_still_text;
use super::vtables::is_wide;
use crate::collector::{releasing, with_heap};
use crate::heap::{EntryTable, Erased, Object, Role, Seek};
use crate::trace::{Facts, impl_trace};
use crate::{AllocError, Gc, Trace};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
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
    table: Rc<EntryTable>,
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
        // SAFETY: it is in this map's table.
        self.live_entry(key)
            .map(|entry| unsafe { Self::handle_to(entry) })
    }

    fn live_entry(&self, key: &Gc<K>) -> Option<Object> {
        let key = Some(Gc::object(key)).filter(|key| key.takes_attachments())?;
        if key.is_alive() {
            key.end_loan();
        }
        self.table.find(key).filter(|entry| entry.is_alive())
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
    /// If the key is in a [dead](Gc#dead-handles) cycle, `value` is dropped.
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
        if Gc::object(key).takes_attachments() {
            self.link(key, Gc::new(WeakMapEntry { value }));
        }
    }

    /// Like [`insert`](WeakMap::insert), but gives the value back if there is no room for it.
    ///
    /// # Errors
    ///
    /// As for [`Gc::try_new`]. The map is then unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(()));
    /// assert!(map.try_insert(&key, 1).is_ok());
    /// gc::configure(|config| config.max_bytes = Some(0));
    /// assert_eq!(map.try_insert(&key, 2).unwrap_err().into_inner(), 2);
    /// assert_eq!(map.get(&key), Some(1));
    /// ```
    pub fn try_insert(&self, key: &Gc<K>, value: V) -> Result<(), AllocError<V>>
    where
        V: Trace + 'static,
    {
        if Gc::object(key).takes_attachments() {
            let entry = Gc::try_new(WeakMapEntry { value });
            self.link(key, entry.map_err(|error| error.map(|entry| entry.value))?);
        }
        Ok(())
    }

    /// Like [`insert`](WeakMap::insert), and returns the value that the key had, as
    /// [`remove`](WeakMap::remove) would.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(()));
    /// assert_eq!(map.replace(&key, 1), None);
    /// assert_eq!(map.replace(&key, 2), Some(1));
    /// ```
    #[track_caller]
    pub fn replace(&self, key: &Gc<K>, value: V) -> Option<V>
    where
        V: Trace + 'static,
    {
        let is_key = Gc::object(key).takes_attachments();
        let old = is_key.then(move || self.link(key, Gc::new(WeakMapEntry { value })))??;
        Gc::into_inner(old).map(|entry| entry.value)
    }

    /// Puts in a new entry for a key that takes one, and returns the one that it had. It runs no user code, so
    /// the old value's `Drop`, which may use the map, finds the new one in place.
    fn link(&self, key: &Gc<K>, new: Gc<WeakMapEntry<V>>) -> Option<Gc<WeakMapEntry<V>>> {
        let (object, entry) = (Gc::object(key), Gc::object(&new));
        if object.is_alive() {
            object.end_loan();
            if !entry.is(Role::Leaf) {
                with_heap(|heap| heap.watch(object));
            }
        }
        // SAFETY: it is in this map's table.
        let old = (self.table.find(object)).map(|old| unsafe { Self::handle_to(old) });
        if let Some(old) = &old {
            self.unlink(old);
        }
        // SAFETY: the key takes attachments and is borrowed, and its old entry has just been unlinked.
        unsafe { self.table.link(object, entry) };
        if is_wide::<K>() {
            let typed = Gc::as_ptr(key);
            // SAFETY: any pointer can be read so.
            (self.table.wide_keys.borrow_mut()).push(unsafe { Erased { typed }.any });
        }
        // Its owners were both borrowed for this call, so it need not become a candidate.
        std::mem::forget(new);
        entry.decrement();
        old
    }

    /// The handle keeps the entry, so this releases nothing.
    fn unlink(&self, entry: &Gc<WeakMapEntry<V>>) {
        with_heap(|heap| heap.unlink_entry(Gc::object(entry)));
    }

    /// Removes every entry, and any that the values' `Drop`s put in meanwhile.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::new(()));
    /// map.insert(&key, 1);
    /// map.clear();
    /// assert!(map.is_empty());
    /// ```
    pub fn clear(&self) {
        let last = || self.table.entries().last().copied();
        releasing(|heap| std::iter::from_fn(last).for_each(|entry| heap.unlink_entry(entry)));
    }

    /// A handle to each key, in no particular order. As with [`Weak::upgrade`](crate::Weak::upgrade), a
    /// key that is garbage but not yet collected is among them, and that keeps it alive.
    ///
    /// A key that [`Gc::get_mut`] or [`Gc::make_mut`] has lent may still be borrowed, so it is left out
    /// until it is next passed to a method of a `WeakMap`.
    ///
    /// # Panics
    ///
    /// If a `Gc<str>` key has since been made a `Gc<[u8]>`, and is no longer UTF-8.
    ///
    /// # Examples
    ///
    /// ```
    /// let (map, key) = (gc::WeakMap::new(), gc::Gc::<str>::from("key"));
    /// map.insert(&key, 1);
    /// assert_eq!(map.keys(), [key]);
    /// ```
    #[must_use]
    pub fn keys(&self) -> Vec<Gc<K>>
    where
        K: 'static,
    {
        let key_at = |(index, entry): (usize, &Object)| {
            let key = (entry.key()).filter(|key| key.is_traceable() && entry.is_alive())?;
            let any = match is_wide::<K>() {
                true => self.table.wide_keys.borrow()[index],
                // It has only an address, which is replaced below.
                false => MaybeUninit::zeroed(),
            };
            key.increment();
            // SAFETY: it is the pointer that `link` was given, at the address that `make_mut` may have
            // moved the value to. That is intact and not lent, and the count was just made.
            Some(unsafe { Gc::adopt(with_address(Erased::<K> { any }.typed, key.value())) })
        };
        let keys = Vec::from_iter(self.table.entries().iter().enumerate().filter_map(key_at));
        keys.iter().for_each(assert_still_text);
        keys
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
        self.unlink(&entry);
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
        self.live_entry(key).is_some()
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
        self.table.entries().len()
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
        self.clear();
    }
}

// The map owns one count on each entry, and reports it once.
impl_trace!(
    impl[K: ?Sized, V] for WeakMap<K, V>, allocates[], facts = Facts::HANDLES => |map, walk| {
        let entries = map.table.entries();
        walk.cell(|walk| {
            walk.buffer_of::<Object>(entries.capacity());
            walk.each(Facts::HANDLES, entries.iter(), Seek::Direct, |walk, &entry| walk.handle(entry));
        });
    }
);
