//! `WeakMap` entries: objects with one count from their key and one from their map.

use super::Heap;
use super::finalize::drop_handle;
use crate::heap::{EntryLink, EntryTable, Flags, Object};
use std::cell::RefCell;
use std::rc::Rc;

/// Gives `entry` to its two owners, each with a count of its own.
///
/// # Safety
/// Both objects must be alive, `entry` must be new, and the table must have no entry for `key`.
pub(crate) unsafe fn link_entry(entry: Object, key: Object, table: &Rc<RefCell<EntryTable>>) {
    // Even plain data now has an edge, and so can be part of a cycle.
    if !key.has(Flags::LISTED) {
        key.clear(Flags::QUIET);
    }
    let keyed = &mut key.make_side().make_rare().entries;
    let mut mapped = table.borrow_mut();
    let mut rare = entry.make_side().make_rare();
    rare.made_as_entry = true;
    rare.link = Some(EntryLink {
        key,
        index_in_key: keyed.len(),
        table: Rc::clone(table),
        index_in_table: mapped.entries.len(),
    });
    entry.increment();
    keyed.push(entry);
    entry.increment();
    mapped.entries.push(entry);
    mapped.by_key.insert(key, entry);
}

/// Removes the item at `index`, and gives the link of the one that takes its place to `moved`.
fn remove_at(entries: &mut Vec<Object>, index: usize, moved: impl FnOnce(&mut EntryLink)) {
    entries.swap_remove(index);
    if let Some(mut rare) = entries.get(index).and_then(Object::rare) {
        rare.link.as_mut().map(moved);
    }
}

impl Heap {
    /// Takes an entry from its key and its map, and gives up both their counts.
    pub fn unlink_entry(&self, entry: Object) {
        let Some(link) = entry.rare().and_then(|mut rare| rare.link.take()) else {
            return;
        };
        let EntryLink {
            key,
            index_in_key,
            table,
            index_in_table,
        } = link;
        remove_at(
            &mut key.make_side().make_rare().entries,
            index_in_key,
            |moved| {
                moved.index_in_key = index_in_key;
            },
        );
        remove_at(&mut table.borrow_mut().entries, index_in_table, |moved| {
            moved.index_in_table = index_in_table;
        });
        table.borrow_mut().by_key.remove(&key);
        entry.decrement();
        // SAFETY: a linked entry has two counts, and this is the second.
        unsafe { drop_handle(entry) };
    }

    /// Ends a dying object's part in any `WeakMap`, as an entry or as a key.
    #[inline(never)]
    pub(super) fn sever_entries(&self, object: Object) {
        self.unlink_entry(object);
        let last = || object.rare()?.entries.last().copied();
        while let Some(entry) = last() {
            self.unlink_entry(entry);
        }
    }
}
