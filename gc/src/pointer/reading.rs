//! The objects that reading a graph makes. A full heap is an error here, and not a panic.

use super::construct::Unborn;
use super::placeholder::Placeholder;
use crate::{Gc, Trace};
use std::alloc::Layout;
use std::ptr::NonNull;

impl<T: Trace + 'static> Placeholder<T> {
    pub fn new() -> Result<Self, String> {
        let unborn = Unborn::try_for::<T>(Some(Layout::new::<T>()))?;
        let value = unborn.place();
        // SAFETY: it was made for a `T`.
        Ok(unsafe { Placeholder::from_unborn(unborn, value) })
    }
}

impl<T: Trace + 'static> Placeholder<[T]> {
    pub fn with_length(length: usize) -> Result<Self, String> {
        let unborn = Unborn::try_for::<[T]>(Layout::array::<T>(length).ok())?;
        let value = NonNull::slice_from_raw_parts(unborn.place(), length);
        // SAFETY: it was made for a slice of this length.
        Ok(unsafe { Placeholder::from_unborn(unborn, value) })
    }

    pub fn fill_slice(&self, mut items: Vec<T>) {
        assert_eq!(items.len(), Gc::pointer(self.handle()).len());
        // SAFETY: the place is for that many, and the vector forgets them once they have moved.
        unsafe {
            self.fill_with(|place| {
                let first = place.cast::<T>().as_ptr();
                first.copy_from_nonoverlapping(items.as_ptr(), items.len());
                items.set_len(0);
            });
        }
    }
}

/// A string type: a copy of its bytes is a value of its own.
pub(crate) trait Text: Trace + 'static {}

impl Text for str {}
impl Text for std::path::Path {}
impl Text for std::ffi::CStr {}
impl Text for std::ffi::OsStr {}

impl<T: ?Sized> Gc<T> {
    /// Like `Gc::from`, but a full heap is an error, as everywhere else in reading.
    pub(crate) fn try_copy(text: &T) -> Result<Gc<T>, String>
    where
        T: Text,
    {
        let unborn = Unborn::try_for::<T>(Some(Layout::for_value(text)))?;
        // SAFETY: it was made for this value, which is plain data.
        Ok(unsafe { unborn.move_in(NonNull::from(text)) })
    }
}
