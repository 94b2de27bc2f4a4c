//! Objects with an allocation of their own: padding, a prefix, the header, the value.

use super::chain::{Chain, Links};
use super::object::{HEADER_BYTES, Header};
use super::{Block, Object};
use std::alloc::{self, Layout};
use std::ptr::NonNull;

#[repr(C)]
struct Prefix {
    links: Links,
    block: Block,
}

/// The distance from the start of the allocation to the header.
const fn header_offset(block: Block) -> usize {
    (size_of::<Prefix>() + HEADER_BYTES).next_multiple_of(block.align()) - HEADER_BYTES
}

#[inline]
pub(super) const fn layout_for(block: Block) -> Option<Layout> {
    let Some(size) = header_offset(block).checked_add(block.bytes()) else {
        return None;
    };
    match Layout::from_size_align(size, block.align()) {
        Ok(layout) => Some(layout),
        Err(_) => None,
    }
}

fn layout_of(block: Block) -> Layout {
    layout_for(block).expect("a block's layout is checked when it is made")
}

/// # Safety
/// `object` must be solo.
unsafe fn prefix_of(object: Object) -> NonNull<Prefix> {
    // SAFETY: a solo object's prefix lies just before its header.
    unsafe { object.0.cast::<Prefix>().sub(1) }
}

/// # Safety
/// `object` must be solo.
pub(super) unsafe fn bytes_of(object: Object) -> usize {
    // SAFETY: the prefix was written when the object was allocated.
    unsafe { prefix_of(object).as_ref() }.block.bytes()
}

/// Every solo object of a heap.
pub(super) struct Solos(Chain);

impl Solos {
    pub const fn new() -> Solos {
        Solos(Chain::new())
    }

    /// Returns the place for a header, and the size of the allocation.
    pub fn allocate(&self, block: Block) -> Option<(NonNull<Header>, usize)> {
        let layout = layout_of(block);
        // SAFETY: the layout includes a header, so it is not empty.
        let base = NonNull::new(unsafe { alloc::alloc(layout) })?;
        // SAFETY: the offset leaves room for an aligned prefix, which lasts until `free` unlinks it.
        unsafe {
            let header = base.add(header_offset(block));
            let prefix = header.cast::<Prefix>().sub(1);
            prefix.write(Prefix {
                links: Links::default(),
                block,
            });
            self.0.push(prefix.cast());
            Some((header.cast(), layout.size()))
        }
    }

    /// Returns the size of the allocation.
    ///
    /// # Safety
    /// `object` must be one of these, and must not be used again.
    pub unsafe fn free(&self, object: Object) -> usize {
        // SAFETY: this undoes `allocate`, with the block that it recorded.
        unsafe {
            let prefix = prefix_of(object);
            let block = prefix.as_ref().block;
            let layout = layout_of(block);
            self.0.remove(prefix.cast());
            alloc::dealloc(
                object.0.cast::<u8>().sub(header_offset(block)).as_ptr(),
                layout,
            );
            layout.size()
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.0.iter().map(|node| {
            // SAFETY: each node is a prefix, and a header follows it.
            Object(unsafe { node.cast::<Prefix>().add(1).cast() })
        })
    }
}
