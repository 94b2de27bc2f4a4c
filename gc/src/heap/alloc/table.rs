//! An array of cells that Miri takes for one cell.

use std::cell::UnsafeCell;
use std::ops::Index;

/// Whenever a reference is made, Miri visits each outermost cell that it covers. With hundreds of them in
/// the heap, that would be most of the time of a user's tests. Compiled code is the same as for an array.
pub(super) struct Table<T, const LENGTH: usize>(UnsafeCell<[T; LENGTH]>);

impl<T, const LENGTH: usize> Table<T, LENGTH> {
    pub const fn new(items: [T; LENGTH]) -> Self {
        Table(UnsafeCell::new(items))
    }
}

impl<T, const LENGTH: usize> Index<usize> for Table<T, LENGTH> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        // SAFETY: the items are only ever shared.
        unsafe { &(*self.0.get())[index] }
    }
}
