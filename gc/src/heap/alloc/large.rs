//! Objects with an allocation of their own: padding, the allocation's layout, a span of one slot.
//!
//! These are the large and the over-aligned ones, a thread's first few of each size, and all under
//! `Config::stress`.

use super::Block;
use super::block::REUSES_MEMORY;
use super::chain::Chain;
use super::span::{Span, SpanHeader};
use super::table::Table;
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
    let align = block.align.next_multiple_of(CACHED_ALIGN);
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
    /// So that a sanitizer sees an access past an object's end, or after it is freed.
    Never,
}

pub(super) struct LargeObjects {
    /// For each class, the freed spans that are kept. Each has a pointer to the next where its slot was. They stay in
    /// the chain of all spans, since leaving it would touch two neighbours that are not in the processor's cache.
    cache: Table<Cell<Option<Span>>, CLASSES>,
    cached_bytes: Cell<usize>,
    /// Cached blocks included.
    bytes: Cell<usize>,
}

impl LargeObjects {
    pub const fn new() -> LargeObjects {
        LargeObjects {
            cache: Table::new([const { Cell::new(None) }; CLASSES]),
            cached_bytes: Cell::new(0),
            bytes: Cell::new(0),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// A span in `spans`, whose one slot has no header yet.
    #[inline]
    pub fn allocate(&self, block: Block, reuse: Reuse, spans: &Chain<Span>) -> Option<Span> {
        let mut layout = layout_for(block)?;
        if let Some((class, size)) = class_of(layout).filter(|_| reuse == Reuse::Allowed) {
            if let Some(span) = self.take_cached(class) {
                span.header().slot_bytes.set(block.bytes());
                span.header().slots.set(1);
                return Some(span);
            }
            layout = Layout::from_size_align(size, CACHED_ALIGN).ok()?;
        }
        // SAFETY: the layout includes a header, so it is not empty.
        let base = NonNull::new(unsafe { alloc::alloc(layout) })?;
        self.bytes.set(self.bytes() + layout.size());
        let span = SpanHeader::new(block.bytes(), 1, size_of::<SpanHeader>());
        // SAFETY: the layout has room for the padding and an aligned prefix. The span is new, and leaves
        // the chain in `deallocate`.
        unsafe {
            let prefix = base.add(padding(layout.align())).cast::<Prefix>();
            prefix.write(Prefix { layout, span });
            let span = Span(prefix.add(1).cast::<SpanHeader>().sub(1));
            spans.push(span);
            Some(span)
        }
    }

    #[inline]
    fn take_cached(&self, class: usize) -> Option<Span> {
        let span = self.cache[class].get()?;
        // SAFETY: a cached span is a large object's, and a pointer to the next follows its header.
        let (next, layout) = unsafe { (span.0.add(1).cast().read(), prefix(span).as_ref().layout) };
        self.cache[class].set(next);
        self.cached_bytes
            .set(self.cached_bytes.get() - layout.size());
        Some(span)
    }

    /// # Safety
    /// `allocate` must have given the span, which must be in no chain but `spans`, and must not be used
    /// again.
    #[inline]
    pub unsafe fn free(&self, span: Span, reuse: Reuse, spans: &Chain<Span>) {
        // SAFETY: the caller's promise.
        let layout = unsafe { prefix(span).as_ref().layout };
        let cached_bytes = self.cached_bytes.get() + layout.size();
        match class_of(layout).filter(|_| reuse == Reuse::Allowed && cached_bytes <= CACHE_BYTES) {
            Some((class, size)) if size == layout.size() => {
                span.header().slots.set(0);
                // SAFETY: the slot is free, and has room for a pointer.
                unsafe { (span.0.add(1).cast()).write(self.cache[class].replace(Some(span))) };
                self.cached_bytes.set(cached_bytes);
            }
            // SAFETY: the caller's promise.
            _ => unsafe { self.deallocate(span, spans) },
        }
    }

    /// # Safety
    /// As for `free`.
    unsafe fn deallocate(&self, span: Span, spans: &Chain<Span>) {
        // SAFETY: this undoes `allocate`.
        unsafe {
            let layout = prefix(span).as_ref().layout;
            spans.remove(span);
            self.bytes.set(self.bytes() - layout.size());
            let base = prefix(span).cast::<u8>().sub(padding(layout.align()));
            alloc::dealloc(base.as_ptr(), layout);
        }
    }

    pub fn empty_cache(&self, spans: &Chain<Span>) {
        for class in 0..CLASSES {
            while let Some(span) = self.take_cached(class) {
                // SAFETY: it has just left the cache.
                unsafe { self.deallocate(span, spans) };
            }
        }
    }
}

/// # Safety
/// The span must be a large object's.
#[inline(always)]
unsafe fn prefix(span: Span) -> NonNull<Prefix> {
    // SAFETY: the span's header ends the prefix.
    unsafe { span.0.add(1).cast::<Prefix>().sub(1) }
}

#[cfg(all(test, not(any(miri, gc_no_pages))))]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_one_size_that_wastes_an_eighth_at_most() {
        for bytes in 65..=LARGEST_CACHED {
            let (class, size) = class_of(Layout::from_size_align(bytes, 16).unwrap()).unwrap();
            assert!(class < CLASSES && (bytes..=bytes + bytes / 8).contains(&size));
            assert_eq!(size, (class % 8 + 9) << (class / 8 + 3));
        }
    }
}
