//! How a tracer gets through collections and boxes: with fuel, and without deep recursion.

use super::type_tests::is_send;
use super::{Trace, Tracer};
use crate::heap::{AnyPointer, PutOff, Seek, Visitor};
use std::ptr::NonNull;

impl Tracer {
    /// Calls `trace` on each item, or on those that the fuel or the window allows.
    #[inline(always)]
    pub(crate) fn each<I: ExactSizeIterator>(
        &mut self,
        items: I,
        seek: Seek,
        trace: impl Fn(&mut Tracer, I::Item),
    ) {
        if !self.visitor().try_spend(items.len()) {
            return self.each_in_part(items, seek, trace);
        }
        for item in items {
            trace(self, item);
        }
    }

    #[cold]
    #[inline(never)]
    fn each_in_part<I: ExactSizeIterator>(
        &mut self,
        items: I,
        seek: Seek,
        trace: impl Fn(&mut Tracer, I::Item),
    ) {
        let length = items.len();
        let mut part = self.visitor().begin_part(length, seek);
        // Skipping all of a hash table would still walk it.
        let wanted = length.saturating_sub(part.skip);
        for item in items.skip(part.skip).take(wanted) {
            if !self.visitor().next_in_part(&mut part) {
                break;
            }
            trace(self, item);
        }
        self.visitor().end_part(part);
    }

    /// Traces a part, as one of a snapshot's if `NAMED`.
    #[inline(always)]
    pub(super) fn either_part<T: Trace + ?Sized, const NAMED: bool>(&mut self, part: &T) {
        match NAMED {
            true => part.__trace_named(self),
            false => self.part(part),
        }
    }

    /// Traces a part that is in an allocation of the value's own. Every recursive type has one, so this
    /// is where a part that lies too deep is put off.
    #[inline(always)]
    pub(super) fn allocated_part<T: Trace + ?Sized, const NAMED: bool>(&mut self, part: &T) {
        let levels = self.visitor().levels_left;
        if levels == 0 {
            return self.put_off::<T, NAMED>(part);
        }
        self.visitor().levels_left = levels - 1;
        self.either_part::<T, NAMED>(part);
        self.visitor().levels_left = levels;
    }

    #[cold]
    #[inline(never)]
    fn put_off<T: Trace + ?Sized, const NAMED: bool>(&mut self, part: &T) {
        unsafe fn trace<T: Trace + ?Sized, const NAMED: bool>(
            part: AnyPointer,
            visitor: &mut Visitor,
        ) {
            // SAFETY: it is the pointer below, whose target `Visitor::put_off`'s caller vouched for.
            Tracer::wrap(visitor).either_part::<T, NAMED>(unsafe { part.get::<T>().as_ref() });
        }

        // Another thread could reach it once a lock around it is released, and it holds no handle.
        if is_send::<T>() {
            return;
        }
        let part = PutOff {
            pointer: AnyPointer::new(NonNull::from(part)),
            trace: trace::<T, NAMED>,
        };
        // SAFETY: its owner is part of the value, since `trace` may create nothing. No other thread can
        // change it, and this one runs only `trace` until the gathering ends.
        unsafe { self.visitor().put_off(part) };
    }
}
