//! An allocator that counts each thread's bytes, and the bound that they must stay under.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

pub const MIB: usize = 1 << 20;

thread_local!(static IN_USE: Cell<isize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.set(IN_USE.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.set(IN_USE.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What this thread has allocated and not freed.
pub fn in_use() -> usize {
    IN_USE.get().max(0) as usize
}

/// The contract's bound, for a program whose dead cycles each own `payload` bytes.
pub fn bound(live: usize, payload: usize) -> usize {
    2 * live + 16 * MIB + 32 * payload
}

pub fn on_new_heap<R: Send>(program: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(program).join().unwrap())
}
