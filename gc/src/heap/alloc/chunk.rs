//! Chunks: blocks from the system allocator, from which aligned pages are carved.
//!
//! A chunk does not ask to be aligned, since many allocators would double its size to do that.
//! It loses a page's worth at its two ends instead, most of which is never touched. Its header lies
//! there too, since an allocator with size classes would round one byte more up by a quarter.

use super::chain::{Chain, Links, Node};
use super::span::PAGE_BYTES;
use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

const SMALLEST: usize = 2 * PAGE_BYTES;
/// One live object keeps a whole chunk, so they are no larger than this.
const LARGEST: usize = 16 * PAGE_BYTES;
/// This much is kept in empty chunks even when little is in use.
const SPARE_BYTES: usize = 1 << 20;
const BYTES_WORTH_A_TRIM: usize = 16 << 20;

struct ChunkHeader {
    links: Links<Chunk>,
    /// The start of the allocation.
    start: NonNull<u8>,
    bytes: usize,
    /// A bit for each page that is not in use.
    free: Cell<u32>,
}

/// A pointer to the header of an allocated chunk, which covers its pages too.
#[derive(Clone, Copy)]
pub(super) struct Chunk(NonNull<ChunkHeader>);

impl Node for Chunk {
    type List = ();

    fn links(&self, (): ()) -> &Links<Chunk> {
        &self.header().links
    }
}

/// `bytes` is a whole number of pages.
fn layout(bytes: usize) -> Layout {
    Layout::array::<u8>(bytes).expect("a chunk is small")
}

/// How far the first page is from the address `start`. It is less than a page.
fn first_page_offset(start: usize) -> usize {
    start.wrapping_neg() % PAGE_BYTES
}

/// The header goes before the first page if it fits there, and otherwise after the last.
fn header_offset(start: usize, bytes: usize) -> usize {
    let first = first_page_offset(start);
    match first >= size_of::<ChunkHeader>() {
        true => first % align_of::<ChunkHeader>(),
        false => first + bytes - PAGE_BYTES,
    }
}

fn all_pages(bytes: usize) -> u32 {
    (1 << (bytes / PAGE_BYTES - 1)) - 1
}

impl Chunk {
    fn allocate(bytes: usize) -> Option<Chunk> {
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc(layout(bytes)) })?;
        let header = ChunkHeader {
            links: Links::new(),
            start,
            bytes,
            free: Cell::new(all_pages(bytes)),
        };
        // SAFETY: the memory is fresh, and has aligned room for a header at that offset.
        unsafe {
            let chunk = start.add(header_offset(start.addr().get(), bytes)).cast();
            chunk.write(header);
            Some(Chunk(chunk))
        }
    }

    fn header(&self) -> &ChunkHeader {
        // SAFETY: the chunk is allocated, and its header is only ever shared.
        unsafe { self.0.as_ref() }
    }

    fn is_empty(self) -> bool {
        self.header().free.get() == all_pages(self.header().bytes)
    }

    fn page(self, index: u32) -> NonNull<u8> {
        let start = self.header().start;
        let first = first_page_offset(start.addr().get());
        // SAFETY: rounding up took less than one page, which `all_pages` leaves out.
        unsafe { start.add(first + index as usize * PAGE_BYTES) }
    }
}

/// A thread's chunks. One whose pages are all in use is in no chain.
pub(crate) struct Chunks {
    partial: Chain<Chunk>,
    empty: Chain<Chunk>,
    bytes: Cell<usize>,
    empty_bytes: Cell<usize>,
    /// The peak of `bytes` since the system's heap was last trimmed.
    most_bytes: Cell<usize>,
    /// The running total of allocated bytes when `has_shrunk` was last seen to be false.
    last_needed: Cell<usize>,
}

impl Chunks {
    pub const fn new() -> Chunks {
        Chunks {
            partial: Chain::new(()),
            empty: Chain::new(()),
            bytes: Cell::new(0),
            empty_bytes: Cell::new(0),
            most_bytes: Cell::new(0),
            last_needed: Cell::new(0),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Room for a page, aligned to its size. `None` if the system has no memory.
    pub(super) fn take_page(&self) -> Option<(NonNull<u8>, Chunk)> {
        let in_stock = self.partial.pop().or_else(|| self.pop_empty());
        let chunk = in_stock.or_else(|| self.grow())?;
        let free = &chunk.header().free;
        let index = free.get().trailing_zeros();
        free.set(free.get() & !(1 << index));
        if free.get() != 0 {
            // SAFETY: it has just left its chain, and is freed only after it leaves this one.
            unsafe { self.partial.push(chunk) };
        }
        Some((chunk.page(index), chunk))
    }

    fn pop_empty(&self) -> Option<Chunk> {
        let chunk = self.empty.pop()?;
        self.empty_bytes
            .set(self.empty_bytes.get() - chunk.header().bytes);
        Some(chunk)
    }

    fn grow(&self) -> Option<Chunk> {
        let doubled = 1 << self.bytes().clamp(SMALLEST, LARGEST).ilog2();
        let chunk = Chunk::allocate(doubled).or_else(|| Chunk::allocate(SMALLEST))?;
        self.bytes.set(self.bytes() + chunk.header().bytes);
        self.most_bytes.set(self.most_bytes.get().max(self.bytes()));
        Some(chunk)
    }

    /// # Safety
    /// `take_page` must have given the pair, and the page must not be used again.
    pub(super) unsafe fn give_back(&self, page: NonNull<u8>, chunk: Chunk) {
        let index = (page.addr().get() - chunk.page(0).addr().get()) / PAGE_BYTES;
        let free = &chunk.header().free;
        // SAFETY: a chunk in use is in `partial` exactly while it has a free page.
        unsafe {
            if free.replace(free.get() | 1 << index) != 0 {
                self.partial.remove(chunk);
            }
            if !chunk.is_empty() {
                return self.partial.push(chunk);
            }
            self.empty.push(chunk);
        }
        self.empty_bytes
            .set(self.empty_bytes.get() + chunk.header().bytes);
        let in_use = self.bytes() - self.empty_bytes.get();
        self.keep_empty(in_use.max(SPARE_BYTES));
    }

    /// Gives empty chunks back to the system, until at most `bytes` are left in them.
    pub fn keep_empty(&self, bytes: usize) {
        while self.empty_bytes.get() > bytes {
            let Some(chunk) = self.pop_empty() else { break };
            let (start, size) = (chunk.header().start, chunk.header().bytes);
            self.bytes.set(self.bytes() - size);
            // SAFETY: it has left its chain, no page of it is in use, and it had this layout.
            unsafe { alloc::dealloc(start.as_ptr(), layout(size)) };
        }
    }

    /// Gives all but a few empty chunks back to the system. It may take long.
    pub fn shrink(&self) {
        self.keep_empty(SPARE_BYTES);
        if self.has_shrunk() {
            self.most_bytes.set(self.bytes());
            trim_system_heap();
        }
    }

    /// Calls `shrink` if the heap has shrunk, and has not grown back while the program allocated twice
    /// what is left of it. `allocated` is the running total of bytes.
    #[inline]
    pub fn shrink_if_unneeded(&self, allocated: usize) {
        if !self.has_shrunk() {
            self.last_needed.set(allocated);
        } else if allocated.wrapping_sub(self.last_needed.get()) > 2 * self.bytes() {
            self.shrink();
        }
    }

    #[inline]
    fn has_shrunk(&self) -> bool {
        let (bytes, most) = (self.bytes(), self.most_bytes.get());
        bytes < most / 4 && most - bytes >= BYTES_WORTH_A_TRIM
    }
}

/// glibc keeps freed memory resident unless it lies at the very top of its heap.
fn trim_system_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu", not(miri)))]
    {
        // SAFETY: this is its signature in `malloc.h`, and it has no preconditions.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chunk_fills_a_size_class_exactly() {
        let chunks = Chunks::new();
        // As when the allocator has refused a larger one.
        let odd_total = 3 * SMALLEST;
        chunks.bytes.set(odd_total);
        let pages = Vec::from_iter(
            (0..if cfg!(miri) { 8 } else { 100 }).map(|_| chunks.take_page().unwrap()),
        );
        for (page, chunk) in pages {
            let asked = layout(chunk.header().bytes);
            // mimalloc adds the alignment, less one, before it picks a class.
            assert!((asked.size() + asked.align() - 1).is_power_of_two());
            // SAFETY: `take_page` gave the pair.
            unsafe { chunks.give_back(page, chunk) };
        }
        chunks.keep_empty(0);
        assert_eq!(chunks.bytes(), odd_total);
    }

    #[test]
    fn the_header_and_the_pages_fit_apart_wherever_a_chunk_starts() {
        for bytes in [SMALLEST, LARGEST] {
            for start in (0..=PAGE_BYTES).step_by(if cfg!(miri) { 509 } else { 1 }) {
                let first = first_page_offset(start);
                let end = first + all_pages(bytes).count_ones() as usize * PAGE_BYTES;
                let header = header_offset(start, bytes);
                let header_end = header + size_of::<ChunkHeader>();
                assert_eq!((start + first) % PAGE_BYTES, 0);
                assert_eq!((start + header) % align_of::<ChunkHeader>(), 0);
                assert!(end.max(header_end) <= layout(bytes).size());
                assert!(header_end <= first || end <= header, "at {start}");
            }
        }
    }
}
