//! A header and a slice in one object.

use super::construct::{Unborn, too_large};
use super::partial_slice::PartialSlice;
use crate::{Gc, Trace};
use std::alloc::Layout;
use std::ptr::NonNull;

/// A header followed by a slice, as [`Gc::with_slice`] makes them in one allocation.
///
/// `S` is `[T]`. It may also be an array, which [`unsize!`](crate::unsize) turns into a slice.
///
/// # Examples
///
/// ```
/// use gc::{Gc, WithSlice};
///
/// let row: Gc<WithSlice<&str, [u8]>> = Gc::with_slice("primes", [2, 3, 5]);
/// assert_eq!((row.header, &row.slice), ("primes", &[2, 3, 5][..]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
#[trace(crate = crate)]
#[repr(C)]
pub struct WithSlice<H, S: ?Sized> {
    /// What comes once.
    pub header: H,
    /// The items, whose number is fixed when the object is made.
    pub slice: S,
}

impl<H: Trace + 'static, T: Trace + 'static> Gc<WithSlice<H, [T]>> {
    /// Makes one object of a header and the items, which go straight to their places.
    ///
    /// # Panics
    ///
    /// If the iterator panics, gives more or fewer items than its `len`, or promises more than can be
    /// allocated. The header and the items so far are then dropped. And as for [`Gc::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, WithSlice};
    ///
    /// let call: Gc<WithSlice<&str, [Gc<i32>]>> = Gc::with_slice("max", (1..4).map(Gc::new));
    /// assert_eq!((call.header, call.slice.len(), *call.slice[2]), ("max", 3, 3));
    /// ```
    #[track_caller]
    pub fn with_slice<I>(header: H, items: I) -> Self
    where
        I: IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    {
        let mut items = items.into_iter();
        let length = items.len();
        let parts = Layout::array::<T>(length).and_then(|slice| Layout::new::<H>().extend(slice));
        let Ok((layout, offset)) = parts else {
            panic!("{}", too_large::<WithSlice<H, [T]>>())
        };
        let unborn = Unborn::for_layout::<WithSlice<H, [T]>>(layout.pad_to_align());
        let place = unborn.place::<H>();
        // SAFETY: the slice starts there, in the room for the value.
        let written =
            unsafe { PartialSlice::fill(place.byte_add(offset).cast(), length, &mut items) };
        let is_short = written.len() < length;
        if is_short || items.next().is_some() {
            wrong_length(length, if is_short { "fewer" } else { "more" });
        }
        // The iterator's `Drop` is the last code that could unwind.
        drop(items);
        written.into_raw();
        let value = NonNull::slice_from_raw_parts(place.cast::<T>(), length).as_ptr();
        // SAFETY: the object has the layout that `repr(C)` gives this value, which is now complete.
        unsafe {
            place.write(header);
            unborn.finish(NonNull::new_unchecked(value as *mut WithSlice<H, [T]>))
        }
    }
}

#[cold]
#[track_caller]
fn wrong_length(promised: usize, given: &str) -> ! {
    panic!("the iterator given to Gc::with_slice has a `len` of {promised}, but gave {given} items")
}
