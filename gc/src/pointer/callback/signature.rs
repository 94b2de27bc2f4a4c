//! The type of a `closure!` that leaves out the type of a parameter.
//!
//! Only the context can say whether that parameter is borrowed, so the context comes first. Where it
//! says nothing, as in a `let` with no type, the closure becomes a `dyn Fn` of types to be inferred.

use std::marker::PhantomData;
use std::ops::Deref;

/// `F` is what the context asks for, and `Written` is the `dyn Fn` that the parameters spell.
#[doc(hidden)]
pub struct Signature<F: ?Sized, Written: ?Sized>(pub PhantomData<F>, pub PhantomData<Written>);

pub trait Same<T: ?Sized> {}

impl<T: ?Sized> Same<T> for T {}

/// The expansion never runs a call of these.
impl<F: ?Sized, Written: ?Sized> Signature<F, Written> {
    pub fn written(&self) -> &Written {
        unreachable!()
    }

    /// Stands for an argument whose type is written.
    pub fn typed<T>(&self) -> T {
        unreachable!()
    }
}

impl<F: ?Sized, Written: Same<F> + ?Sized> Signature<F, Written> {
    /// Stands for a type that is left out. Method lookup takes this one if `F` can still be `Written`,
    /// which it then is.
    pub fn __gc_hole<T>(&self) -> T {
        unreachable!()
    }
}

pub struct FromContext;

impl<F: ?Sized, Written: ?Sized> Deref for Signature<F, Written> {
    type Target = FromContext;

    fn deref(&self) -> &FromContext {
        &FromContext
    }
}

impl FromContext {
    /// `Written` is not used, but its holes must still be filled.
    pub fn __gc_hole(&self) {}
}
