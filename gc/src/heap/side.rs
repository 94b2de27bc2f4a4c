//! What only some objects have, kept out of the header.

use super::{Object, Vtable};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::HashMap;
use std::panic::Location;
use std::rc::Rc;

/// The record that takes the vtable's place in the header.
pub(crate) struct Side {
    pub(super) vtable: Cell<&'static Vtable>,
    weak: Cell<u32>,
    /// The size of the value's buffers, as last seen and charged to the heap.
    pub owned_bytes: Cell<usize>,
    rare: OnceCell<Box<RefCell<Rare>>>,
}

/// What even fewer objects have. No borrow of it lasts across user code.
#[derive(Default)]
pub(crate) struct Rare {
    /// The `Root`s that hold the object, and how many came from each site.
    pub roots: Vec<(RootSite, usize)>,
    pub finalizer: Option<Finalizer>,
    /// The `WeakMap` entries whose key this is. Each is a counted edge.
    pub entries: Vec<Object>,
    /// Present while the object is an entry in a `WeakMap`.
    pub link: Option<EntryLink>,
    /// Outlasts `link`.
    pub made_as_entry: bool,
}

/// A `Root`'s name, and the place where it was made.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RootSite {
    pub name: Option<Cow<'static, str>>,
    pub location: &'static Location<'static>,
}

pub(crate) struct Finalizer {
    /// Takes over one strong count on the object.
    pub run: Box<dyn FnOnce()>,
    pub origin: Origin,
}

/// Who set a finalizer. Those that finalizers set are rationed, or a call might never return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Program,
    Finalizer,
    /// Set by a finalizer, and already put off once.
    Postponed,
}

/// Where an entry's two owners keep it.
pub(crate) struct EntryLink {
    pub key: Object,
    pub index_in_key: usize,
    pub table: Rc<RefCell<EntryTable>>,
    pub index_in_table: usize,
}

/// A `WeakMap`'s entries. Each is a counted edge.
#[derive(Default)]
pub(crate) struct EntryTable {
    /// In an order that does not depend on addresses, so that collection is reproducible.
    pub entries: Vec<Object>,
    pub by_key: HashMap<Object, Object>,
}

impl Side {
    pub(super) fn new(vtable: &'static Vtable) -> Side {
        Side {
            vtable: Cell::new(vtable),
            weak: Cell::new(0),
            owned_bytes: Cell::new(0),
            rare: OnceCell::new(),
        }
    }

    #[inline]
    pub fn weak_count(&self) -> u32 {
        self.weak.get()
    }

    #[inline]
    pub fn increment_weak(&self) {
        let Some(count) = self.weak.get().checked_add(1) else {
            std::process::abort();
        };
        self.weak.set(count);
    }

    #[inline]
    pub fn decrement_weak(&self) {
        self.weak.set(self.weak.get() - 1);
    }

    #[inline]
    pub fn rare(&self) -> Option<RefMut<'_, Rare>> {
        self.rare.get().map(|rare| rare.borrow_mut())
    }

    pub fn make_rare(&self) -> RefMut<'_, Rare> {
        self.rare.get_or_init(Box::default).borrow_mut()
    }
}

impl Object {
    #[inline]
    pub fn rare(&self) -> Option<RefMut<'_, Rare>> {
        self.side()?.rare()
    }

    /// Whether this is a `WeakMap` entry that both its key and its map still own.
    #[inline]
    pub fn is_entry(self) -> bool {
        self.rare().is_some_and(|rare| rare.link.is_some())
    }

    /// Whether this is a `WeakMap` entry, even one that its owners have given up.
    #[inline]
    pub fn was_made_as_entry(self) -> bool {
        self.rare().is_some_and(|rare| rare.made_as_entry)
    }

    #[inline]
    pub fn has_finalizer(self) -> bool {
        self.rare().is_some_and(|rare| rare.finalizer.is_some())
    }

    #[inline]
    pub fn take_finalizer(self) -> Option<Finalizer> {
        self.rare()?.finalizer.take()
    }

    #[inline]
    pub fn is_rooted(self) -> bool {
        self.rare().is_some_and(|rare| !rare.roots.is_empty())
    }

    pub fn add_root(self, site: &RootSite) {
        let roots = &mut self.make_side().make_rare().roots;
        match roots.iter_mut().rfind(|(known, _)| known == site) {
            Some((_, count)) => *count += 1,
            None => roots.push((site.clone(), 1)),
        }
    }

    pub fn remove_root(self, site: &RootSite) {
        let roots = &mut self.make_side().make_rare().roots;
        if let Some(index) = roots.iter().rposition(|(known, _)| known == site) {
            roots[index].1 -= 1;
            if roots[index].1 == 0 {
                roots.remove(index);
            }
        }
    }
}
