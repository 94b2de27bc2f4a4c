//! The one object behind a [`Closure`](super::Closure), and how it is made.
//!
//! ```text
//! header │ listed captures │ shape │ function: unlisted captures, and a pointer to the listed ones
//!                                  ▲
//!                                  a handle points here, so that a call needs no arithmetic
//! ```
//!
//! The listed captures are the object's value, and drop as any value does. The function only lodges
//! in the slot, and belongs to the handles: the last of them drops it, at once. It may borrow from
//! the stack, so it must not wait in a queue as a value can, and a dead handle still leads to it.

use super::captures::{List, Passes, Site, trace_captures};
use super::handle::{Handle, Shape};
use crate::{Gc, Trace};
use std::marker::{PhantomData, PhantomPinned};
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr::NonNull;

#[repr(C)]
struct Environment<C, G, S> {
    captures: C,
    /// The shape lies in the word before the function: here, or in the padding that follows.
    room_for_shape: MaybeUninit<&'static Shape>,
    function: MaybeUninit<G>,
    /// Handles read the shape and the function while the captures drop, so the `&mut` that drops
    /// them is not unique.
    aliased: PhantomPinned,
    site: PhantomData<S>,
}

trace_captures!(
    impl[C: Trace, G, S: Site] for Environment<C, G, S>, unlisted = G,
    |this| listed = this.captures
);

impl<C, G, S> Environment<C, G, S> {
    const SHAPE: &'static Shape = &Shape {
        function_offset: mem::offset_of!(Self, function),
        release: Self::release,
    };

    /// # Safety
    /// `this` must be the last handle to an object of this type, whose function has been written.
    unsafe fn release(this: *const ()) {
        /// The references in a function may dangle by now, so it is never moved as a `G`.
        struct Function<G>(MaybeUninit<G>);

        impl<G> Drop for Function<G> {
            fn drop(&mut self) {
                // SAFETY: it was written, and has been moved out of its slot.
                unsafe { self.0.assume_init_drop() };
            }
        }

        let this = this.cast::<Self>();
        // SAFETY: the handle keeps the slot in use, and no other is left to reach the function.
        let _drops_last = Function(unsafe { (&raw const (*this).function).read() });
        // SAFETY: the caller's promise.
        drop(unsafe { Gc::from_raw(this) });
    }
}

/// `Gc::new`, for an `Environment` whose function is not known to be `'static`.
trait Allocate<C> {
    #[track_caller]
    fn allocate(&self, captures: C) -> *const ()
    where
        Self: 'static;
}

impl<C: Trace, G, S: Site> Allocate<C> for PhantomData<Environment<C, G, S>> {
    #[inline(always)]
    fn allocate(&self, captures: C) -> *const ()
    where
        Self: 'static,
    {
        let environment = Gc::new(Environment::<C, G, S> {
            captures,
            room_for_shape: MaybeUninit::uninit(),
            function: MaybeUninit::uninit(),
            aliased: PhantomPinned,
            site: PhantomData,
        });
        Gc::into_raw(environment).cast()
    }
}

/// An object that has its listed captures, and room for a function.
#[doc(hidden)]
pub struct Unfinished<C, G, S>(Gc<Environment<C, G, S>>);

impl<C, G, S> Unfinished<C, G, S> {
    #[inline(always)]
    #[track_caller]
    pub fn new(_: S, captures: C) -> Self
    where
        C: List,
        S: Site,
    {
        let maker: &dyn Allocate<C> = &PhantomData::<Environment<C, G, S>>;
        // SAFETY: only a lifetime changes. The heap never traces or drops the function, and so
        // never uses what it borrows.
        let maker: &(dyn Allocate<C> + 'static) = unsafe { mem::transmute(maker) };
        // SAFETY: it has just come from `into_raw`, with this type.
        Unfinished(unsafe { Gc::from_raw(maker.allocate(captures).cast()) })
    }

    /// # Safety
    /// The `Captures` must go into a closure that does not move it, and that closure into the
    /// `Place`. The `Handle` and the pointer from the `Place`, changed only by a coercion, must then
    /// go to `Handle::into_closure`. Nothing may unwind in between.
    #[inline(always)]
    pub unsafe fn __gc_split(self) -> (Handle, Place<G, S>, Captures<C>) {
        let shape = Environment::<C, G, S>::SHAPE;
        let this = Gc::pointer(&ManuallyDrop::new(self.0));
        // SAFETY: the function has a spare word before it, and the captures are at the start. The
        // count goes to the `Handle` alone.
        unsafe {
            let function = this.byte_add(shape.function_offset);
            (
                Handle::new(function.cast(), shape),
                Place(function.cast(), PhantomData),
                Captures(ManuallyDrop::new(Gc::from_raw(this.as_ptr().cast()))),
            )
        }
    }
}

/// Where the function goes.
#[doc(hidden)]
pub struct Place<G, S>(NonNull<G>, PhantomData<(*mut G, S)>);

impl<G, S: Site> Place<G, S> {
    /// Called as a method, it lets the expected type of the `Closure` reach `function` alone.
    #[inline(always)]
    pub fn write(self, function: G) -> *const G
    where
        G: Passes<S::Check>,
    {
        // SAFETY: the promise of `__gc_split` keeps the slot in use, and nothing reads this part yet.
        unsafe { self.0.write(function) };
        self.0.as_ptr()
    }
}

/// How a function finds its listed captures. It owns no count: a call borrows a `Closure`, which does.
#[doc(hidden)]
pub struct Captures<C>(ManuallyDrop<Gc<C>>);

// SAFETY: it never leaves its object. It is neither `Clone` nor `Sync`, so the function around it is
// neither, and a `Closure` gives out only `&`. With this impl, a function is `Send` exactly when its
// unlisted captures are.
unsafe impl<C> Send for Captures<C> {}

impl<C> Captures<C> {
    #[inline(always)]
    #[track_caller]
    pub fn get(&self) -> &C {
        match Gc::try_deref(&self.0) {
            Some(captures) => captures,
            None => called_dead(),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn called_dead() -> ! {
    panic!(
        "called a dead Closure: its captures are in a cycle that is being collected, or has been. \
         To use a cycle before it dies, use a finalizer (`Gc::set_finalizer`)"
    )
}
