//! The intrusive list that links pages, large objects and chunks.

use std::cell::Cell;
use std::ptr::NonNull;

/// A node's place in one chain.
#[derive(Default)]
pub(super) struct Links {
    newer: Cell<Option<NonNull<Links>>>,
    older: Cell<Option<NonNull<Links>>>,
}

/// A doubly linked list. No node points back at it, so nodes may outlive their thread.
pub(super) struct Chain {
    newest: Cell<Option<NonNull<Links>>>,
    oldest: Cell<Option<NonNull<Links>>>,
}

impl Chain {
    pub const fn new() -> Chain {
        Chain {
            newest: Cell::new(None),
            oldest: Cell::new(None),
        }
    }

    pub fn newest(&self) -> Option<NonNull<Links>> {
        self.newest.get()
    }

    pub fn oldest(&self) -> Option<NonNull<Links>> {
        self.oldest.get()
    }

    /// Adds `node` as the newest.
    ///
    /// # Safety
    /// `node` must be in no chain, and must stay allocated until it is removed.
    #[inline]
    pub unsafe fn push(&self, node: NonNull<Links>) {
        let older = self.newest.replace(Some(node));
        // SAFETY: the caller vouches for `node`, and every node in a chain is allocated.
        unsafe {
            node.as_ref().newer.set(None);
            node.as_ref().older.set(older);
            match older {
                Some(older) => older.as_ref().newer.set(Some(node)),
                None => self.oldest.set(Some(node)),
            }
        }
    }

    /// # Safety
    /// `node` must be in this chain.
    #[inline]
    pub unsafe fn remove(&self, node: NonNull<Links>) {
        // SAFETY: every node in a chain is allocated.
        unsafe {
            let (newer, older) = (node.as_ref().newer.get(), node.as_ref().older.get());
            match newer {
                Some(newer) => newer.as_ref().older.set(older),
                None => self.newest.set(older),
            }
            match older {
                Some(older) => older.as_ref().newer.set(newer),
                None => self.oldest.set(newer),
            }
        }
    }

    /// Removes the newest node.
    pub fn pop(&self) -> Option<NonNull<Links>> {
        // SAFETY: it is in this chain.
        self.newest().inspect(|&node| unsafe { self.remove(node) })
    }

    /// Makes `node` the newest.
    ///
    /// # Safety
    /// It must be in this chain.
    pub unsafe fn renew(&self, node: NonNull<Links>) {
        // SAFETY: the caller's promise, and it goes straight back.
        unsafe {
            self.remove(node);
            self.push(node);
        }
    }

    /// From the oldest. The chain must not change while the iterator is in use.
    pub fn iter(&self) -> impl Iterator<Item = NonNull<Links>> {
        // SAFETY: every node in a chain is allocated.
        std::iter::successors(self.oldest(), |node| unsafe { node.as_ref() }.newer.get())
    }
}
