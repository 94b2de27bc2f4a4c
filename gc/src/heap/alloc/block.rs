//! The size and alignment of an object.

use super::{large, page};
use crate::heap::object::HEADER_BYTES;
use std::alloc::Layout;

/// Object sizes are multiples of this.
pub(super) const GRAIN: usize = 8;
/// Pages and cached blocks hide a use after free from Miri and the sanitizers, so those builds have
/// none. `--cfg gc_pages` turns them on under Miri, so that they can be checked too.
pub(super) const REUSES_MEMORY: bool = !cfg!(any(gc_no_pages, all(miri, not(gc_pages))));

/// The room for a header and the value that follows it.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    bytes: usize,
    /// It is at least `GRAIN`.
    pub(super) align: usize,
}

impl Block {
    /// `None` if no allocation can be that large.
    #[inline]
    pub const fn for_value(value: Layout) -> Option<Block> {
        let align = value.align().next_multiple_of(GRAIN);
        // A `Layout` is at most `isize::MAX` bytes, so this cannot overflow.
        let bytes = HEADER_BYTES + value.size().next_multiple_of(align);
        let block = Block { bytes, align };
        match large::layout_for(block) {
            Some(_) => Some(block),
            None => None,
        }
    }

    #[inline(always)]
    pub const fn of<T>() -> Block {
        const { Block::for_value(Layout::new::<T>()).expect("the type is too large for a Gc") }
    }

    /// What the object counts for in statistics and limits, wherever it is placed.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        self.bytes
    }

    #[inline(always)]
    pub(super) const fn fits_a_page(self) -> bool {
        REUSES_MEMORY && self.bytes <= page::LARGEST_SLOT && self.align <= page::SLOT_ALIGN
    }
}
