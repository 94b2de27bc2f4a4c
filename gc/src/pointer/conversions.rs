//! `From`, `Default` and the other ways to make a `Gc`, unsized ones above all.

use super::construct::{Unborn, too_large};
use super::partial_slice::PartialSlice;
use super::vtables::vtable;
use crate::{Gc, Trace};
use std::alloc::Layout;
use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::ptr::NonNull;

impl<T: Trace + 'static> From<T> for Gc<T> {
    #[inline]
    #[track_caller]
    fn from(value: T) -> Self {
        Gc::new(value)
    }
}

impl<T: Trace + Default + 'static> Default for Gc<T> {
    #[track_caller]
    fn default() -> Self {
        Gc::new(T::default())
    }
}

impl<T: ?Sized> Default for Pin<Gc<T>>
where
    Gc<T>: Default,
{
    fn default() -> Self {
        // SAFETY: no user can implement `Default` for a `Gc`, and this crate's make a new object.
        unsafe { Pin::new_unchecked(Gc::default()) }
    }
}

impl<T: Trace + ?Sized + 'static> From<Box<T>> for Gc<T> {
    #[track_caller]
    fn from(boxed: Box<T>) -> Self {
        // SAFETY: the box is freed below without dropping its value.
        let moved = unsafe { Gc::move_from(NonNull::from(&*boxed)) };
        // SAFETY: `ManuallyDrop<T>` has the layout of `T`.
        drop(unsafe { Box::from_raw(Box::into_raw(boxed) as *mut ManuallyDrop<T>) });
        moved
    }
}

impl<'a, B: ToOwned + ?Sized> From<Cow<'a, B>> for Gc<B>
where
    Gc<B>: From<&'a B> + From<B::Owned>,
{
    #[track_caller]
    fn from(cow: Cow<'a, B>) -> Self {
        match cow {
            Cow::Borrowed(borrowed) => Gc::from(borrowed),
            Cow::Owned(owned) => Gc::from(owned),
        }
    }
}

impl<T: Trace + 'static> From<Vec<T>> for Gc<[T]> {
    #[track_caller]
    fn from(mut items: Vec<T>) -> Self {
        // SAFETY: the vector forgets its items once they have moved.
        unsafe {
            let moved = Gc::move_from(NonNull::from(items.as_slice()));
            items.set_len(0);
            moved
        }
    }
}

impl<T: Trace + 'static, const N: usize> From<[T; N]> for Gc<[T]> {
    #[track_caller]
    fn from(items: [T; N]) -> Self {
        crate::unsize!(Gc::new(items) => [T])
    }
}

impl<T: Trace + Clone + 'static> From<&[T]> for Gc<[T]> {
    #[track_caller]
    fn from(items: &[T]) -> Self {
        let unborn = Unborn::for_layout::<[T]>(Layout::for_value(items));
        // SAFETY: the object was made for this many, and they fill it.
        unsafe {
            let written = PartialSlice::fill(unborn.place(), items.len(), items.iter().cloned());
            unborn.finish(written.into_raw())
        }
    }
}

impl<T: Trace + Clone + 'static> From<&mut [T]> for Gc<[T]> {
    #[track_caller]
    fn from(items: &mut [T]) -> Self {
        Gc::from(&*items)
    }
}

impl<T: Trace + 'static> FromIterator<T> for Gc<[T]> {
    /// # Panics
    ///
    /// If the iterator promises more items than can be allocated, and as for [`Gc::new`].
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        let Ok(layout) = Layout::array::<T>(least) else {
            panic!("{}", too_large::<[T]>())
        };
        let mut gathered = Vec::new();
        if most == Some(least) {
            let unborn = Unborn::for_layout::<[T]>(layout);
            // SAFETY: the object has room for that many, and outlives the list.
            let written = unsafe { PartialSlice::fill(unborn.place(), least, &mut items) };
            // An iterator's length cannot be trusted.
            if written.len() < least {
                gathered = written.into_vec();
                drop(items);
            } else if let Some(extra) = items.next() {
                gathered = written.into_vec();
                gathered.push(extra);
                gathered.extend(items);
            } else {
                drop(items);
                // SAFETY: they fill the object.
                return unsafe { unborn.finish(written.into_raw()) };
            }
        } else {
            let has_room = gathered.try_reserve_exact(least).is_ok();
            assert!(has_room, "{}", too_large::<[T]>());
            gathered.extend(items);
        }
        Gc::from(gathered)
    }
}

impl<T: Trace + 'static> Default for Gc<[T]> {
    #[track_caller]
    fn default() -> Self {
        Gc::from([])
    }
}

impl<T: Trace + 'static, const N: usize> TryFrom<Gc<[T]>> for Gc<[T; N]> {
    type Error = Gc<[T]>;

    fn try_from(slice: Gc<[T]>) -> Result<Self, Gc<[T]>> {
        if Gc::as_ptr(&slice).len() != N {
            return Err(slice);
        }
        // SAFETY: a slice of `N` items is an array of them. With that vtable, it can be downcast.
        unsafe {
            Gc::object(&slice).set_vtable(vtable::<[T; N]>());
            Ok(Gc::from_raw(Gc::into_raw(slice).cast()))
        }
    }
}

impl From<Gc<str>> for Gc<[u8]> {
    fn from(text: Gc<str>) -> Self {
        // SAFETY: a `str` is its bytes. They can be changed only once no handle to the `str` is
        // left, and a finalizer checks them before it is given a new one.
        unsafe { Gc::from_raw(Gc::into_raw(text) as *const [u8]) }
    }
}

macro_rules! strings {
    ($($borrowed:ty: $owned:ty),+) => {$(
        impl From<&$borrowed> for Gc<$borrowed> {
            #[inline]
            #[track_caller]
            fn from(text: &$borrowed) -> Self {
                // SAFETY: it is plain data, so a copy of its bytes is a value of its own.
                unsafe { Gc::move_from(NonNull::from(text)) }
            }
        }

        impl From<&mut $borrowed> for Gc<$borrowed> {
            #[track_caller]
            fn from(text: &mut $borrowed) -> Self {
                Gc::from(&*text)
            }
        }

        impl From<$owned> for Gc<$borrowed> {
            #[inline]
            #[track_caller]
            fn from(text: $owned) -> Self {
                Gc::from(&*text)
            }
        }
    )+};
}

strings!(str: String, CStr: CString, OsStr: OsString, Path: PathBuf);

impl Default for Gc<str> {
    #[track_caller]
    fn default() -> Self {
        Gc::from("")
    }
}

impl Default for Gc<CStr> {
    #[track_caller]
    fn default() -> Self {
        Gc::from(c"")
    }
}
