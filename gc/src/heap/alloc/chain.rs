//! The intrusive list that links pages, large objects and chunks.

use std::cell::Cell;

/// A pointer to something allocated, whose header has its links.
pub(super) trait Node: Copy {
    /// Tells apart the chains that it can be in at once.
    type List: Copy;

    fn links(&self, list: Self::List) -> &Links<Self>;
}

/// A node's place in one chain.
pub(super) struct Links<N> {
    newer: Cell<Option<N>>,
    older: Cell<Option<N>>,
}

impl<N> Links<N> {
    pub const fn new() -> Self {
        Links {
            newer: Cell::new(None),
            older: Cell::new(None),
        }
    }
}

/// A doubly linked list. No node points back at it, so nodes may outlive their thread.
pub(super) struct Chain<N: Node> {
    list: N::List,
    /// They stand for the missing neighbour of the oldest node, and for that of the newest.
    ends: Links<N>,
}

impl<N: Node> Chain<N> {
    pub const fn new(list: N::List) -> Self {
        let ends = Links::new();
        Chain { list, ends }
    }

    #[inline(always)]
    fn links<'a>(&'a self, node: &'a Option<N>) -> &'a Links<N> {
        (node.as_ref()).map_or(&self.ends, |node| node.links(self.list))
    }

    pub fn newest(&self) -> Option<N> {
        self.ends.older.get()
    }

    pub fn oldest(&self) -> Option<N> {
        self.ends.newer.get()
    }

    /// Adds `node` as the newest.
    ///
    /// # Safety
    /// `node` must be in no chain that uses the same links, and must stay allocated until it is removed.
    #[inline]
    pub unsafe fn push(&self, node: N) {
        let older = self.ends.older.replace(Some(node));
        node.links(self.list).newer.set(None);
        node.links(self.list).older.set(older);
        self.links(&older).newer.set(Some(node));
    }

    /// # Safety
    /// `node` must be in this chain.
    #[inline]
    pub unsafe fn remove(&self, node: N) {
        let links = node.links(self.list);
        let (newer, older) = (links.newer.get(), links.older.get());
        self.links(&newer).older.set(older);
        self.links(&older).newer.set(newer);
    }

    /// Removes the newest node.
    pub fn pop(&self) -> Option<N> {
        // SAFETY: it is in this chain.
        self.newest().inspect(|&node| unsafe { self.remove(node) })
    }

    /// Makes `node` the newest.
    ///
    /// # Safety
    /// It must be in this chain.
    pub unsafe fn renew(&self, node: N) {
        // SAFETY: the caller's promise, and it goes straight back.
        unsafe {
            self.remove(node);
            self.push(node);
        }
    }

    /// From the oldest. The chain must not change while the iterator is in use.
    pub fn iter(&self) -> impl Iterator<Item = N> {
        std::iter::successors(self.oldest(), |node| node.links(self.list).newer.get())
    }
}
