//! The items of an object that is still being made.

use std::mem;
use std::ptr::NonNull;

/// The items written so far. They drop with it, if the making unwinds.
pub(super) struct PartialSlice<T> {
    first: NonNull<T>,
    length: usize,
}

impl<T> PartialSlice<T> {
    /// Writes the next `room` items, or as many as there are.
    ///
    /// # Safety
    /// There must be room for that many at `first`, for as long as the result lives.
    #[inline(always)]
    pub unsafe fn fill(first: NonNull<T>, room: usize, items: impl Iterator<Item = T>) -> Self {
        let mut written = PartialSlice { first, length: 0 };
        items.take(room).enumerate().for_each(|(index, item)| {
            // SAFETY: it is within the room.
            unsafe { first.add(index).write(item) };
            written.length = index + 1;
        });
        written
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Hands the items over to the caller.
    pub fn into_raw(self) -> NonNull<[T]> {
        let items = NonNull::slice_from_raw_parts(self.first, self.length);
        mem::forget(self);
        items
    }

    #[cold]
    pub fn into_vec(self) -> Vec<T> {
        let mut moved = Vec::<T>::with_capacity(self.length);
        let items = self.into_raw();
        // SAFETY: the vector has room for them, and nothing else owns them now.
        unsafe {
            (moved.as_mut_ptr()).copy_from_nonoverlapping(items.as_ptr().cast(), items.len());
            moved.set_len(items.len());
        }
        moved
    }
}

impl<T> Drop for PartialSlice<T> {
    fn drop(&mut self) {
        // SAFETY: that many are initialised, and nothing else owns them.
        unsafe { NonNull::slice_from_raw_parts(self.first, self.length).drop_in_place() };
    }
}
