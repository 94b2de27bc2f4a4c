//! Shared closures.

use super::captures::{Captures, List, ListEachCaptureThatIsNotSend, Site};
use crate::heap::{Block, Role};
use crate::pointer::construct::Unborn;
use crate::pointer::vtables::callback_vtable;
use crate::trace::impl_trace;
use crate::{Gc, Trace};
use std::fmt;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop, offset_of};
use std::ops::Deref;

/// A shared callable whose captures the collector can see. Made by [`closure!`](crate::closure).
///
/// A handle inside a `Box<dyn Fn()>` cannot be traced, so an object that holds a callback that
/// captures the object leaks. With a `Closure`, it is collected.
///
/// It is two words, and points at one object. It derefs to `F`, so `&*closure` is an `impl Fn`.
///
/// # Examples
///
/// ```
/// use gc::{Closure, Gc, Trace, closure};
/// use std::cell::{Cell, RefCell};
///
/// #[derive(Trace, Default)]
/// struct Button {
///     clicks: Cell<u32>,
///     on_click: RefCell<Vec<Closure<dyn Fn(u32)>>>,
/// }
///
/// let button = Gc::new(Button::default());
/// let count = closure!([button], |times: u32| button.clicks.set(button.clicks.get() + times));
/// count(2);
/// assert_eq!(button.clicks.get(), 2);
///
/// button.on_click.borrow_mut().push(count);
/// drop(button);
/// gc::collect();
/// assert_eq!(gc::stats().live_objects, 0);
/// ```
pub struct Closure<F: ?Sized> {
    /// It points at the function of an `Environment`, so it must not be the one to drop the value.
    function: ManuallyDrop<Gc<F>>,
}

impl_trace!(impl[F: ?Sized] for Closure<F>, holds[Gc<F>] => |this, walk| walk.part::<Gc<F>>(&this.function));

/// The value of a closure's object. The function comes first, so a handle points at both.
#[repr(C)]
struct Environment<C, G> {
    /// It has the unlisted captures, and a pointer to the listed ones.
    function: G,
    captures: C,
}

impl_trace!(
    impl[C: Trace, G] for Environment<C, G>, holds[C], opaque = needs_drop::<G>()
    => |this, walk| walk.part(&this.captures)
);

/// The listed captures of a closure, and the object that is to hold them.
#[doc(hidden)]
pub struct Unfinished<C, G>(C, Unborn, Fill<Environment<C, G>>);

/// `Unborn::fill`. With it in hand, `write` need not ask for `C: List`, and repeat the error of `new`.
type Fill<T> = unsafe fn(Unborn, T) -> Gc<T>;

impl<C, G> Unfinished<C, G> {
    #[inline(always)]
    #[track_caller]
    pub fn new<S: Site>(_: S, captures: C) -> Self
    where
        C: List,
        G: 'static,
    {
        let vtable = callback_vtable::<Environment<C, G>, S>();
        let unborn = Unborn::new(Block::of::<Environment<C, G>>(), vtable, Role::Watched);
        Unfinished(captures, unborn, Unborn::fill)
    }

    /// # Safety
    /// The `Captures` must go into a closure that does not move it, and that closure to `write`.
    /// The pointer from that, changed only by a coercion, must then go to the `Finisher`.
    #[inline(always)]
    pub unsafe fn __gc_split(self) -> (Finisher, Self, Captures<C>) {
        let offset = offset_of!(Environment<C, G>, captures);
        // SAFETY: the object has room for an environment.
        let captures = unsafe { self.1.place::<C>().byte_add(offset) };
        (Finisher(()), self, Captures(captures))
    }

    /// Called as a method, it lets the expected type of the `Closure` reach `function` alone.
    #[inline(always)]
    pub fn write(self, function: G) -> *const G
    where
        G: ListEachCaptureThatIsNotSend,
    {
        let Unfinished(captures, unborn, fill) = self;
        // SAFETY: it was made for this type.
        Gc::into_raw(unsafe { fill(unborn, Environment { function, captures }) }).cast()
    }
}

/// The right to make one `Closure` of a pointer.
#[doc(hidden)]
pub struct Finisher(());

impl Finisher {
    /// The marker takes `F` from the context before the compiler looks at the function.
    #[inline(always)]
    #[must_use = "a closure does nothing until it is called"]
    pub fn into_closure<F: ?Sized>(self, _: PhantomData<F>, function: *const F) -> Closure<F> {
        // SAFETY: by the promise of `__gc_split`, it is the pointer from `Unfinished::write`.
        let function = ManuallyDrop::new(unsafe { Gc::from_raw(function) });
        Closure { function }
    }
}

impl<F: ?Sized> Closure<F> {
    /// Whether two closures are clones of one, as when a listener is to be removed.
    ///
    /// # Examples
    ///
    /// ```
    /// use gc::{Closure, closure};
    ///
    /// let first = closure!([], || 1);
    /// assert!(Closure::ptr_eq(&first, &first.clone()));
    /// assert!(!Closure::ptr_eq(&first, &closure!([], || 1)));
    /// ```
    #[must_use]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        Gc::ptr_eq(&this.function, &other.function)
    }
}

impl<F: ?Sized> Clone for Closure<F> {
    #[inline]
    fn clone(&self) -> Self {
        Closure {
            function: self.function.clone(),
        }
    }
}

impl<F: ?Sized> Deref for Closure<F> {
    type Target = F;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &F {
        match Gc::try_deref(&self.function) {
            Some(function) => function,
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

impl<F: ?Sized> Drop for Closure<F> {
    #[inline]
    fn drop(&mut self) {
        let object = Gc::object(&self.function);
        if object.count() > 1 || object.is_dead() {
            // SAFETY: it is not used again. Nor does it drop the value: that has other handles, or is gone.
            unsafe { ManuallyDrop::drop(&mut self.function) };
        } else if let Some(release) = object.vtable().release {
            object.decrement();
            // SAFETY: that was the last handle.
            unsafe { release(object) };
        }
    }
}

impl<F: ?Sized> fmt::Debug for Closure<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Closure").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::{Shape, appraise};
    use std::ptr::NonNull;

    #[test]
    fn an_environment_is_appraised_by_its_captures() {
        fn appraisal<C: Trace, G>(captures: C, function: G) -> (Shape, bool) {
            let appraisal = appraise(&Environment { function, captures });
            (appraisal.shape(), appraisal.is_opaque)
        }

        let (leaf, pointer) = (Gc::new(1), || Captures::<()>(NonNull::dangling()));
        let mutable = std::cell::RefCell::new(leaf.clone());
        assert_eq!(
            appraisal((leaf, ()), (pointer(), 1)),
            (Shape::Frozen, false)
        );
        assert_eq!(appraisal((mutable, ()), pointer()), (Shape::Mutable, false));
        assert_eq!(
            appraisal((), (pointer(), String::new())),
            (Shape::Plain, true)
        );
    }
}
