//! A counted pointer to the object behind a [`Closure`](super::Closure), whatever the types in it.

use crate::{Gc, Trace, Tracer};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

/// What a handle needs to know of the types in its object.
pub(super) struct Shape {
    /// How far the function is from the start of the value.
    pub function_offset: usize,
    /// Takes the last handle, as a raw pointer to the value.
    pub release: unsafe fn(*const ()),
}

/// Stands for a value of any type, which may hold handles.
type Unknown = PhantomData<Gc<()>>;

/// A pointer, taken apart. Stable Rust has no function for that.
type Words = [*const (); 2];

/// It has no type parameter, so that its `Drop` does not extend what a function borrows.
pub struct Handle {
    function: NonNull<()>,
    /// The second word of a pointer to the function, if it is seen as a trait object.
    metadata: *const (),
}

impl Handle {
    /// # Safety
    /// `function` must be the place for the function in an object of this shape, with a spare,
    /// aligned word before it. The handle takes over one of the caller's counts.
    #[inline(always)]
    pub(super) unsafe fn new(function: NonNull<()>, shape: &'static Shape) -> Handle {
        // SAFETY: the caller's promise.
        unsafe { function.cast().sub(1).write(shape) };
        Handle {
            function,
            metadata: ptr::null(),
        }
    }

    #[inline(always)]
    fn shape(&self) -> &'static Shape {
        // SAFETY: `new` wrote it. The count keeps the slot in use, even once the value has dropped.
        unsafe { self.function.cast().sub(1).read() }
    }

    /// The handle that `self` stands for.
    #[inline(always)]
    fn object(&self) -> ManuallyDrop<Gc<Unknown>> {
        // SAFETY: the shape says where the value starts, and the result shares this one's count.
        ManuallyDrop::new(unsafe {
            let value = self.function.byte_sub(self.shape().function_offset);
            Gc::from_raw(value.as_ptr().cast())
        })
    }

    /// Remembers what `function` says of its type.
    #[inline(always)]
    pub(super) fn viewed_as<F: ?Sized>(mut self, function: *const F) -> Handle {
        const { assert!(size_of::<*const F>() <= size_of::<Words>()) };
        let mut words: Words = [ptr::null(); 2];
        // SAFETY: there is room for the pointer.
        unsafe { (&raw mut words).cast::<*const F>().write(function) };
        let [address, metadata] = words;
        assert!(
            address == function.cast(),
            "a wide pointer must begin with its address"
        );
        self.metadata = metadata;
        self
    }

    /// # Safety
    /// `viewed_as` must have been given this object's function, as an `F`.
    #[inline(always)]
    pub(super) unsafe fn function<F: ?Sized>(&self) -> &F {
        let words = [self.function.as_ptr(), self.metadata];
        // SAFETY: these are the words of that pointer, and the function lasts as long as any handle.
        unsafe { &*mem::transmute_copy::<Words, *const F>(&words) }
    }

    #[inline]
    pub(super) fn ptr_eq(&self, other: &Handle) -> bool {
        self.function == other.function
    }
}

impl Clone for Handle {
    #[inline]
    fn clone(&self) -> Handle {
        mem::forget(Gc::clone(&self.object()));
        Handle { ..*self }
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        let object = self.object();
        if Gc::strong_count(&object) == 1 {
            // SAFETY: it is the last handle, and the shape is its object's.
            unsafe { (self.shape().release)(Gc::as_ptr(&object).cast()) };
        } else {
            // Others are left, so this cannot drop the value as the wrong type.
            drop(ManuallyDrop::into_inner(object));
        }
    }
}

// SAFETY: it owns one count, and reports it once.
unsafe impl Trace for Handle {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        Gc::trace(&self.object(), tracer);
    }

    /// The object answers for its function.
    #[inline]
    fn __has_user_drop(&self) -> bool {
        false
    }
}
