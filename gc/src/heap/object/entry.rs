//! `WeakMap` entries: objects with one count from their key and one from their map.

use super::side::Record;
use super::{AddressHash, AnyPointer, Link, Object};
use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// A `WeakMap`'s entries. Each is a counted edge.
#[derive(Default)]
pub(crate) struct EntryTable {
    /// In an order that does not depend on addresses, so that collection is reproducible.
    entries: RefCell<Vec<Object>>,
    /// The entries, by key, whose key was already in another map. The rest are found from the key.
    shared_keys: RefCell<HashMap<Object, Object, AddressHash>>,
    /// Beside each entry, the pointer to its key. It is empty unless those pointers are wide.
    pub wide_keys: RefCell<Vec<AnyPointer>>,
}

/// Where an entry's two owners keep it.
#[repr(C)]
pub(super) struct EntryRecord {
    record: Record,
    /// `None` once its owners have given it up.
    key: Cell<Option<Object>>,
    /// Its neighbours among the key's entries.
    previous: Cell<Option<Object>>,
    next: Cell<Option<Object>>,
    table: Rc<EntryTable>,
    index_in_table: Cell<usize>,
}

impl EntryTable {
    pub fn entries(&self) -> Ref<'_, Vec<Object>> {
        self.entries.borrow()
    }

    pub fn find(&self, key: Object) -> Option<Object> {
        let first = key.side()?.first_entry.get()?;
        match std::ptr::eq(&*first.entry_record().table, self) {
            true => Some(first),
            false => self.shared_keys.borrow().get(&key).copied(),
        }
    }

    /// Gives `entry` to its two owners, each with a count of its own.
    ///
    /// # Safety
    /// `key` must take attachments, `entry` must be new, and the table must have no entry for `key`.
    pub unsafe fn link(self: &Rc<Self>, key: Object, entry: Object) {
        let first = key.make_side().first_entry.get();
        let next = first.and_then(|first| first.entry_record().next.replace(Some(entry)));
        if let Some(next) = next {
            next.entry_record().previous.set(Some(entry));
        }
        match first {
            Some(_) => _ = self.shared_keys.borrow_mut().insert(key, entry),
            None => key.make_side().first_entry.set(Some(entry)),
        }
        let record = Box::new(EntryRecord {
            record: Record::new(entry.vtable()),
            key: Cell::new(Some(key)),
            previous: Cell::new(first),
            next: Cell::new(next),
            table: Rc::clone(self),
            index_in_table: Cell::new(self.entries().len()),
        });
        if let Some(side) = entry.record() {
            record.record.owned_bytes.set(side.owned_bytes.get());
            // SAFETY: a new object's side record has only that in it, and is replaced below.
            unsafe { entry.free_record() };
        }
        entry.link_to(Link::Entry);
        entry.header().link.set(Box::into_raw(record).cast());
        self.entries.borrow_mut().push(entry);
        entry.increment();
        entry.increment();
    }

    fn remove(&self, index: usize, key: Object) {
        let mut entries = self.entries.borrow_mut();
        entries.swap_remove(index);
        let mut wide_keys = self.wide_keys.borrow_mut();
        if !wide_keys.is_empty() {
            wide_keys.swap_remove(index);
        }
        if let Some(moved) = entries.get(index) {
            moved.entry_record().index_in_table.set(index);
        }
        self.shared_keys.borrow_mut().remove(&key);
    }
}

impl Object {
    #[inline]
    fn entry_record(&self) -> &EntryRecord {
        assert!(self.is(Link::Entry));
        // SAFETY: in this state the link is an entry's record, which lasts as long as the slot.
        unsafe { &*self.header().link.get().cast() }
    }

    /// The key, if this is an entry that both its key and its map still own.
    #[inline]
    pub fn key(self) -> Option<Object> {
        (self.is(Link::Entry)).then(|| self.entry_record().key.get())?
    }

    /// The entries whose key this is.
    #[inline]
    pub fn keyed_entries(self) -> impl Iterator<Item = Object> {
        let first = self.side().and_then(|side| side.first_entry.get());
        std::iter::successors(first, |entry| entry.entry_record().next.get())
    }

    /// Whether the program can use it though it is garbage: through a `Weak`, or as the key of a `WeakMap`.
    #[inline]
    pub fn has_back_door(self) -> bool {
        self.has_weaks() || self.keyed_entries().next().is_some()
    }

    pub(super) fn rekey(self, old: Object, new: Object) {
        let record = self.entry_record();
        record.key.set(Some(new));
        let mut shared_keys = record.table.shared_keys.borrow_mut();
        if shared_keys.remove(&old).is_some() {
            shared_keys.insert(new, self);
        }
    }

    /// Takes an entry from its key and its map, and says whether they had it. The caller then owns
    /// both their counts.
    #[must_use]
    pub fn unlink(self) -> bool {
        let Some(key) = self.key() else { return false };
        let record = self.entry_record();
        record.key.set(None);
        let (previous, next) = (record.previous.take(), record.next.take());
        match previous {
            Some(previous) => previous.entry_record().next.set(next),
            None => key.make_side().first_entry.set(next),
        }
        if let Some(next) = next {
            next.entry_record().previous.set(previous);
        }
        record.table.remove(record.index_in_table.get(), key);
        true
    }
}
