//! Memory: what an object is, and where it is placed. `alloc` builds on `object`.

mod alloc;
#[cfg(gc_verify)]
mod invariant;
mod object;

pub(crate) use alloc::{Amount, Block, Reuse, Space};
#[cfg(gc_verify)]
pub(crate) use invariant::Invariant;
pub use object::ObjectId;
pub(crate) use object::*;

/// The system allocator refused a request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory;

/// Pushes without aborting, since the collector is what runs when memory is short.
#[inline]
pub(crate) fn try_push<T>(list: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    #[cold]
    fn grow<T>(list: &mut Vec<T>) -> Result<(), OutOfMemory> {
        try_reserve(list, 1)
    }

    if list.len() == list.capacity() {
        grow(list)?;
    }
    // SAFETY: there is room for one more item, which is written before the length covers it.
    unsafe {
        list.as_mut_ptr().add(list.len()).write(item);
        list.set_len(list.len() + 1);
    }
    Ok(())
}

/// Makes room for `more` items without aborting.
#[inline]
pub(crate) fn try_reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    list.try_reserve(more).map_err(|_| OutOfMemory)
}
