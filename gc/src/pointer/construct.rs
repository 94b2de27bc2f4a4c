//! Making objects.

use super::enrol::{enrol, expected_role};
use super::vtables::{block_for, untraced_vtable, vtable, write_trailer};
use crate::collector::{Refusal, allocate_slow, releasing, with_heap};
use crate::heap::{Block, Object, Role, Vtable};
use crate::trace::{Appraisal, appraise};
use crate::{Gc, Trace, Untraced, Weak};
use std::alloc::Layout;
use std::any::type_name;
use std::mem::{ManuallyDrop, needs_drop};
use std::pin::Pin;
use std::ptr::NonNull;
use std::{fmt, mem};

/// A larger value is built in memory anyway, and another copy would only take stack.
const LARGEST_IN_REGISTERS: usize = 256;

/// The error of [`Gc::try_new`]: the heap is at its limit, or the system has no memory.
///
/// # Examples
///
/// ```
/// gc::configure(|config| config.max_bytes = Some(100));
/// let error = gc::Gc::try_new([7_u8; 200]).unwrap_err();
/// assert_eq!(error.into_inner(), [7; 200]);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct AllocError<T> {
    value: T,
    refusal: Refusal,
}

impl<T> AllocError<T> {
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> AllocError<U> {
        let (value, refusal) = (change(self.value), self.refusal);
        AllocError { value, refusal }
    }

    /// The value for which there was no room.
    ///
    /// # Examples
    ///
    /// ```
    /// gc::configure(|config| config.max_bytes = Some(0));
    /// assert_eq!(gc::Gc::try_new("kept").unwrap_err().into_inner(), "kept");
    /// ```
    #[must_use]
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> fmt::Debug for AllocError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AllocError").field(&self.refusal).finish()
    }
}

impl<T> fmt::Display for AllocError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.refusal.fmt(f)
    }
}

impl<T> std::error::Error for AllocError<T> {}

/// An object whose value has not been written yet. It is freed if it is dropped.
pub(crate) struct Unborn(Object);

impl Unborn {
    /// Takes a slot that is at hand. It neither collects nor unwinds.
    #[inline(always)]
    fn at_hand(block: Block, vtable: &'static Vtable) -> Option<Unborn> {
        with_heap(|heap| heap.allocate_fast(block, vtable)).map(Unborn)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn new(block: Block, vtable: &'static Vtable, role: Role) -> Unborn {
        #[cold]
        #[inline(never)]
        #[track_caller]
        fn slow(block: Block, vtable: &'static Vtable, role: Role) -> Unborn {
            match allocate_slow(block, vtable, role) {
                Ok(object) => Unborn(object),
                Err(refusal) => panic!("{refusal}"),
            }
        }

        match Unborn::at_hand(block, vtable) {
            Some(unborn) => unborn,
            None => slow(block, vtable, role),
        }
    }

    #[inline(always)]
    fn try_new(
        block: Block,
        vtable: &'static Vtable,
        role: impl Fn() -> Role,
    ) -> Result<Self, Refusal> {
        let slow = || allocate_slow(block, vtable, role()).map(Unborn);
        Unborn::at_hand(block, vtable).map_or_else(slow, Ok)
    }

    /// Room for a `T` with this layout.
    #[cfg(feature = "serde")]
    pub fn try_for<T: Trace + ?Sized + 'static>(layout: Option<Layout>) -> Result<Unborn, String> {
        let block = layout.and_then(block_for::<T>).ok_or_else(too_large::<T>)?;
        Unborn::try_new(block, vtable::<T>(), || Role::Watched).map_err(|it| it.to_string())
    }

    /// Room for a `T` with this layout.
    #[inline]
    #[track_caller]
    pub fn for_layout<T: Trace + ?Sized + 'static>(layout: Layout) -> Unborn {
        let Some(block) = block_for::<T>(layout) else {
            panic!("{}", too_large::<T>())
        };
        let role = match needs_drop::<T>() {
            true => Role::Watched,
            false => Role::Leaf,
        };
        Unborn::new(block, vtable::<T>(), role)
    }

    #[inline(always)]
    pub fn place<T>(&self) -> NonNull<T> {
        self.0.value()
    }

    #[inline(always)]
    pub fn into_object(self) -> Object {
        ManuallyDrop::new(self).0
    }

    /// # Safety
    /// The object must have been made for a `T`.
    #[inline(always)]
    pub(super) unsafe fn fill<T: Trace>(self, value: T) -> Gc<T> {
        // The optimiser knows more of the value before it moves in, such as that a new cell is not borrowed.
        // SAFETY: the caller's promise.
        unsafe { self.write(appraise(&value), value) }
    }

    /// # Safety
    /// The object must have been made for a `T`.
    #[inline(always)]
    unsafe fn write<T>(self, seen: Appraisal, value: T) -> Gc<T> {
        let object = self.into_object();
        // SAFETY: the room is for a `T`, and the count below is the handle's.
        unsafe {
            object.value().write(value);
            object.set_count(1);
            enrol(object, seen);
            Gc::adopt(object.value())
        }
    }

    /// # Safety
    /// The object must have been made for `source`, of which `Gc::move_from` says the rest.
    #[inline]
    pub unsafe fn move_in<T: Trace + ?Sized>(self, source: NonNull<T>) -> Gc<T> {
        let place = self.place::<u8>();
        let value = with_address(source.as_ptr(), place);
        // SAFETY: the caller's promise.
        unsafe {
            place.copy_from_nonoverlapping(source.cast(), size_of_val(source.as_ref()));
            self.finish(value)
        }
    }

    /// # Safety
    /// The object must have been made for a `T`, and `value` must point at its finished value.
    #[inline]
    pub unsafe fn finish<T: Trace + ?Sized>(self, value: NonNull<T>) -> Gc<T> {
        let object = self.into_object();
        // SAFETY: the caller's promise, and the count below is the handle's.
        let handle = unsafe {
            write_trailer(value);
            object.set_count(1);
            Gc::adopt(value)
        };
        // SAFETY: the caller's promise.
        enrol(object, appraise(unsafe { value.as_ref() }));
        handle
    }
}

impl Drop for Unborn {
    fn drop(&mut self) {
        // SAFETY: it has no value, and no handle that could end it again.
        releasing(|heap| unsafe { heap.bury(self.0) });
    }
}

pub(super) fn too_large<T: ?Sized>() -> String {
    let name = type_name::<T>();
    format!("a Gc<{name}> of this length is too large to allocate")
}

impl<T: Trace + 'static> Gc<T> {
    /// Moves `value` to this thread's heap. The collector may run first.
    ///
    /// # Panics
    ///
    /// If the heap is at [`max_bytes`](crate::Config::max_bytes), or the system has no memory, even
    /// after a collection. And if a `Drop` that the collector runs panics.
    ///
    /// # Examples
    ///
    /// ```
    /// let five = gc::Gc::new(5);
    /// assert_eq!(*five, 5);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn new(value: T) -> Gc<T> {
        // The slow path may unwind, so it needs the value in memory. The array makes that a copy of
        // its own, and the fast path can write the value straight from registers.
        #[cold]
        #[inline(never)]
        #[track_caller]
        fn slow<T: Trace + 'static>(value: [T; 1]) -> Gc<T> {
            let unborn = Unborn::new(Block::of::<T>(), vtable::<T>(), expected_role(&value[0]));
            let [value] = value;
            // SAFETY: it was made for a `T`.
            unsafe { unborn.fill(value) }
        }

        let unborn = match Unborn::at_hand(Block::of::<T>(), vtable::<T>()) {
            Some(unborn) => unborn,
            None if const { size_of::<T>() > LARGEST_IN_REGISTERS } => {
                Unborn::new(Block::of::<T>(), vtable::<T>(), expected_role(&value))
            }
            None => return slow([value]),
        };
        // SAFETY: it was made for a `T`.
        unsafe { unborn.fill(value) }
    }

    /// Like [`Gc::new`], but gives the value back if there is no room for it.
    ///
    /// # Errors
    ///
    /// If the heap is at [`max_bytes`](crate::Config::max_bytes), or the system has no memory, even
    /// after a collection.
    ///
    /// # Panics
    ///
    /// If a `Drop` that the collector runs panics.
    ///
    /// # Examples
    ///
    /// ```
    /// # use gc::Gc;
    /// gc::configure(|config| config.max_bytes = Some(1024));
    /// assert!(Gc::try_new([0_u8; 100]).is_ok());
    /// assert!(Gc::try_new([0_u8; 2000]).is_err());
    /// ```
    #[inline]
    pub fn try_new(value: T) -> Result<Gc<T>, AllocError<T>> {
        match Unborn::try_new(Block::of::<T>(), vtable::<T>(), || expected_role(&value)) {
            // SAFETY: it was made for a `T`.
            Ok(unborn) => Ok(unsafe { unborn.fill(value) }),
            Err(refusal) => Err(AllocError { value, refusal }),
        }
    }

    /// Makes a value that holds a [`Weak`] to itself. It cannot be upgraded until `make` returns.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`], and if `make` does.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Gc, Trace, Untraced, Weak};
    ///
    /// #[derive(Trace)]
    /// struct Widget {
    ///     this: Weak<Widget>,
    /// }
    ///
    /// let widget = Gc::new_cyclic(|this| Widget { this: this.clone() });
    /// assert!(Gc::ptr_eq(&widget.this.upgrade().unwrap(), &widget));
    /// ```
    #[track_caller]
    pub fn new_cyclic<F: FnOnce(&Weak<T>) -> T>(make: F) -> Gc<T> {
        let unborn = Unborn::new(Block::of::<T>(), vtable::<T>(), Role::Watched);
        // SAFETY: the slot is in use, and its count of zero keeps the handle from upgrading.
        let this = unsafe { Weak::to(unborn.place()) };
        let value = make(&this);
        // SAFETY: it was made for a `T`.
        unsafe { unborn.fill(value) }
    }

    /// Makes a pinned value. An object never moves, and is dropped before its memory is reused.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// let pinned: std::pin::Pin<gc::Gc<i32>> = gc::Gc::pin(5);
    /// assert_eq!(*pinned, 5);
    /// ```
    #[track_caller]
    pub fn pin(value: T) -> Pin<Gc<T>> {
        // SAFETY: only an unpinned handle can move the value, and none can be had from this one.
        unsafe { Pin::new_unchecked(Gc::new(value)) }
    }
}

impl<T: 'static> Gc<T> {
    /// Like [`Gc::new`], for a value of any type. The collector never looks inside it.
    ///
    /// Any handle in the value is a root for as long as the value lives, so a cycle through it leaks.
    ///
    /// # Panics
    ///
    /// As for [`Gc::new`].
    ///
    /// # Examples
    ///
    /// ```
    /// let counter = gc::Gc::new_untraced(std::cell::RefCell::new("a b".split(' ')));
    /// assert_eq!(counter.borrow_mut().next(), Some("a"));
    /// ```
    #[inline]
    #[track_caller]
    pub fn new_untraced(value: T) -> Gc<T> {
        let unborn = Unborn::new(Block::of::<T>(), untraced_vtable::<T>(), Role::Leaf);
        // SAFETY: it was made for a `T`.
        unsafe { unborn.write(appraise(Untraced::view(&value)), value) }
    }
}

impl<T: Trace + ?Sized + 'static> Gc<T> {
    /// Copies the bytes of a value to a new object. If it panics, it has copied nothing.
    ///
    /// # Safety
    /// `source` must be valid to read. Unless `T` is plain data, the caller must not use or drop
    /// it afterwards.
    #[inline]
    #[track_caller]
    pub(super) unsafe fn move_from(source: NonNull<T>) -> Gc<T> {
        // SAFETY: the caller's promise.
        let layout = Layout::for_value(unsafe { source.as_ref() });
        // SAFETY: the caller's promise, and the room is for this layout.
        unsafe { Unborn::for_layout::<T>(layout).move_in(source) }
    }
}

/// A pointer with the metadata of `template`, and the address and provenance of `address`.
///
/// Stable Rust has no function for this. It relies on the address being the first word, and checks.
#[inline]
pub(super) fn with_address<T: ?Sized>(mut template: *const T, address: NonNull<u8>) -> NonNull<T> {
    // SAFETY: every pointer is at least one word long.
    let first_word = unsafe { mem::transmute_copy::<_, *const u8>(&template) };
    assert!(first_word == template.cast(), "unknown layout of pointers");
    // SAFETY: that word is the address, and the new one is not null.
    unsafe {
        (&raw mut template).cast::<NonNull<u8>>().write(address);
        NonNull::new_unchecked(template.cast_mut())
    }
}
