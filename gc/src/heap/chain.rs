//! The intrusive list that links pages, and solo objects.

use std::cell::Cell;
use std::ptr::NonNull;

/// The first field of a node.
#[derive(Default)]
pub(super) struct Links {
    previous: Cell<Option<NonNull<Links>>>,
    next: Cell<Option<NonNull<Links>>>,
}

/// A doubly linked list. No node points back at it, so nodes may outlive their thread.
pub(super) struct Chain(Cell<Option<NonNull<Links>>>);

impl Chain {
    pub const fn new() -> Chain {
        Chain(Cell::new(None))
    }

    pub fn first(&self) -> Option<NonNull<Links>> {
        self.0.get()
    }

    /// # Safety
    /// `node` must be in no chain, and must stay allocated until it is removed.
    pub unsafe fn push(&self, node: NonNull<Links>) {
        let next = self.0.replace(Some(node));
        // SAFETY: the caller vouches for `node`, and every node in a chain is allocated.
        unsafe {
            node.as_ref().previous.set(None);
            node.as_ref().next.set(next);
            if let Some(next) = next {
                next.as_ref().previous.set(Some(node));
            }
        }
    }

    /// # Safety
    /// `node` must be in this chain.
    pub unsafe fn remove(&self, node: NonNull<Links>) {
        // SAFETY: every node in a chain is allocated.
        unsafe {
            let (previous, next) = (node.as_ref().previous.get(), node.as_ref().next.get());
            match previous {
                Some(previous) => previous.as_ref().next.set(next),
                None => self.0.set(next),
            }
            if let Some(next) = next {
                next.as_ref().previous.set(previous);
            }
        }
    }

    pub fn pop(&self) -> Option<NonNull<Links>> {
        let node = self.first()?;
        // SAFETY: it is this chain's first node.
        unsafe { self.remove(node) };
        Some(node)
    }

    /// The chain must not change while the iterator is in use.
    pub fn iter(&self) -> impl Iterator<Item = NonNull<Links>> {
        // SAFETY: every node in a chain is allocated.
        std::iter::successors(self.first(), |node| unsafe { node.as_ref() }.next.get())
    }
}
