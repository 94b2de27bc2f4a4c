//! Objects with an allocation of their own: padding, the allocation's layout, a span of one slot.
//!
//! These are the large and the over-aligned ones, a thread's first few of each size, and all under
//! `Config::stress`.

use super::Block;
use super::block::REUSES_MEMORY;
use super::span::{Span, SpanHeader};
use crate::heap::object::HEADER_BYTES;
use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

/// A block up to this size and alignment is rounded up to a class, and may be kept for reuse.
const LARGEST_CACHED: usize = 64 * 1024;
const CACHED_ALIGN: usize = 16;
/// All the blocks that are kept come to no more than this.
const CACHE_BYTES: usize = 512 * 1024;
/// There are 8 classes for each doubling, from 64 bytes up.
const CLASSES: usize = 8 * (LARGEST_CACHED.ilog2() as usize - 6);

#[repr(C)]
struct Prefix {
    layout: Layout,
    span: SpanHeader,
}

/// The distance from the start of an allocation with this alignment to its prefix.
const fn padding(align: usize) -> usize {
    let before_value = size_of::<Prefix>() + HEADER_BYTES;
    before_value.next_multiple_of(align) - before_value
}

#[inline]
pub(super) const fn layout_for(block: Block) -> Option<Layout> {
    let align = match block.align() < CACHED_ALIGN {
        true => CACHED_ALIGN,
        false => block.align(),
    };
    let Some(size) = (padding(align) + size_of::<Prefix>()).checked_add(block.bytes()) else {
        return None;
    };
    match Layout::from_size_align(size, align) {
        Ok(layout) => Some(layout),
        Err(_) => None,
    }
}

/// The class of a layout that can be cached, and the size of that class.
#[inline]
fn class_of(layout: Layout) -> Option<(usize, usize)> {
    if !REUSES_MEMORY || layout.size() > LARGEST_CACHED || layout.align() != CACHED_ALIGN {
        return None;
    }
    let last = layout.size() - 1;
    let step = last.ilog2() as usize - 3;
    let eighths = last >> step;
    Some((8 * (step - 3) + eighths - 8, (eighths + 1) << step))
}

/// Whether a block's memory may serve another without going back to the system allocator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    Allowed,
    /// So that a sanitizer sees each object's end and its death.
    Never,
}

pub(super) struct LargeObjects {
    /// For each class, free blocks, each of which starts with a pointer to the next.
    cache: [Cell<Option<NonNull<u8>>>; CLASSES],
    cached_bytes: Cell<usize>,
    /// Cached blocks included.
    bytes: Cell<usize>,
}

impl LargeObjects {
    pub const fn new() -> LargeObjects {
        LargeObjects {
            cache: [const { Cell::new(None) }; CLASSES],
            cached_bytes: Cell::new(0),
            bytes: Cell::new(0),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// A span whose one slot has no header yet.
    #[inline]
    pub fn allocate(&self, block: Block, reuse: Reuse) -> Option<Span> {
        let mut layout = layout_for(block)?;
        let mut cached = None;
        if let Some((class, size)) = class_of(layout).filter(|_| reuse == Reuse::Allowed) {
            layout = Layout::from_size_align(size, CACHED_ALIGN).ok()?;
            cached = self.take_cached(class, size);
        }
        let base = cached.or_else(|| {
            // SAFETY: the layout includes a header, so it is not empty.
            let fresh = NonNull::new(unsafe { alloc::alloc(layout) })?;
            self.bytes.set(self.bytes() + layout.size());
            Some(fresh)
        })?;
        let span = SpanHeader::new(block.bytes(), 1, size_of::<SpanHeader>());
        // SAFETY: the layout has room for the padding and an aligned prefix.
        unsafe {
            let prefix = base.add(padding(layout.align())).cast::<Prefix>();
            prefix.write(Prefix { layout, span });
            Some(Span(prefix.add(1).cast::<SpanHeader>().sub(1)))
        }
    }

    #[inline]
    fn take_cached(&self, class: usize, size: usize) -> Option<NonNull<u8>> {
        let base = self.cache[class].get()?;
        // SAFETY: a cached block starts with a pointer to the next.
        self.cache[class].set(unsafe { base.cast().read() });
        self.cached_bytes.set(self.cached_bytes.get() - size);
        Some(base)
    }

    /// # Safety
    /// `allocate` must have given the span, which must be in no chain, and must not be used again.
    #[inline]
    pub unsafe fn free(&self, span: Span, reuse: Reuse) {
        // SAFETY: this undoes `allocate`.
        let (layout, base) = unsafe {
            let prefix = span.0.add(1).cast::<Prefix>().sub(1);
            let layout = prefix.as_ref().layout;
            (layout, prefix.cast::<u8>().sub(padding(layout.align())))
        };
        let cached_bytes = self.cached_bytes.get() + layout.size();
        match class_of(layout).filter(|_| reuse == Reuse::Allowed && cached_bytes <= CACHE_BYTES) {
            Some((class, size)) if size == layout.size() => {
                // SAFETY: the block is free, and has room for a pointer.
                unsafe { base.cast().write(self.cache[class].replace(Some(base))) };
                self.cached_bytes.set(cached_bytes);
            }
            // SAFETY: it was allocated with this layout.
            _ => unsafe { self.deallocate(base, layout) },
        }
    }

    /// # Safety
    /// The block must have been allocated with this layout, and must not be used again.
    unsafe fn deallocate(&self, base: NonNull<u8>, layout: Layout) {
        self.bytes.set(self.bytes() - layout.size());
        // SAFETY: the caller's promise.
        unsafe { alloc::dealloc(base.as_ptr(), layout) };
    }

    pub fn empty_cache(&self) {
        for class in 0..CLASSES {
            let size = (class % 8 + 9) << (class / 8 + 3);
            while let Some(base) = self.take_cached(class, size) {
                // SAFETY: a cached block has its class's size, and has just left the cache.
                unsafe {
                    self.deallocate(base, Layout::from_size_align_unchecked(size, CACHED_ALIGN));
                }
            }
        }
    }
}

#[cfg(all(test, not(any(miri, gc_no_pages))))]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_the_size_that_emptying_the_cache_gives_it() {
        for bytes in 65..=LARGEST_CACHED {
            let (class, size) = class_of(Layout::from_size_align(bytes, 16).unwrap()).unwrap();
            assert!(class < CLASSES && (bytes..=bytes + bytes / 8).contains(&size));
            assert_eq!(size, (class % 8 + 9) << (class / 8 + 3));
        }
    }
}
