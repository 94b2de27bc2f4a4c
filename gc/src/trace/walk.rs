//! How this crate implements `Trace`: a type describes what it owns once, to a [`Walk`], and
//! [`impl_trace!`](super::macros::impl_trace) makes each method of the trait from that description.

use super::contents::{HANDLE, USER_DROP, is_handle_free, may_hold, pointee_may_hold};
use super::estimate::{self, SAMPLES};
use super::{Trace, Tracer};
use crate::heap::Seek;
use std::mem::needs_drop;

/// The empty slots that an estimate may pass over to find one sample.
const LONGEST_SEARCH: usize = 256;
/// Passing over this many empty slots costs about as much as tracing one element.
const EMPTY_SLOTS_PER_ELEMENT: usize = 16;

/// What a file, socket or child process weighs in pacing, so that dead cycles hold few of them.
const DESCRIPTOR_WEIGHT: usize = 64 << 10;

/// A shared payload below this size is not worth the read of its count, and a division.
const SMALL_PAYLOAD: usize = 64;

/// Takes the description of what one value owns.
pub(super) trait Walk {
    /// Whether this is for a snapshot, which wants true sizes and no weights.
    const EXACT: bool;

    /// A part stored in the value itself.
    fn field<T: Trace + ?Sized>(&mut self, part: &T);

    /// An allocation of the value's own.
    fn buffer(&mut self, bytes: usize);

    /// Contents that will drop with the value, but cannot be looked at now.
    fn unseen<T: ?Sized>(&mut self);

    /// What an owning pointer points at. Every such pointer goes through here.
    fn pointee<T: Trace + ?Sized>(&mut self, pointee: &T);

    /// The elements of a collection, in allocations of its own.
    fn elements<'a, T: Trace + 'a>(
        &mut self,
        elements: impl IntoIterator<Item = &'a T, IntoIter: ExactSizeIterator>,
        seek: Seek,
    );

    /// The entries of a map.
    fn entries<'a, K: Trace + 'a, V: Trace + 'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a K, &'a V), IntoIter: ExactSizeIterator>,
        seek: Seek,
    );

    /// A resource of the operating system, which is scarcer than memory.
    #[inline]
    fn descriptor(&mut self) {
        if !Self::EXACT {
            self.buffer(DESCRIPTOR_WEIGHT);
        }
    }

    /// An allocation of which each of its owners counts an equal part.
    #[inline]
    fn shared_buffer(&mut self, bytes: usize, owners: impl FnOnce() -> usize) {
        if Self::EXACT || bytes >= SMALL_PAYLOAD {
            self.buffer(bytes / owners().max(1));
        }
    }

    /// Contents of type `T`, which their `Owner` never reports.
    #[inline]
    fn hidden<Owner: ?Sized, T: ?Sized>(&mut self) {}

    /// Elements that lie side by side, maybe in the value itself.
    #[inline]
    fn slice<T: Trace>(&mut self, elements: &[T]) {
        self.elements(elements, Seek::Direct);
    }

    /// Elements that lie side by side, in an allocation of the value's own.
    #[inline]
    fn allocated_slice<T: Trace>(&mut self, elements: &[T]) {
        self.slice(elements);
    }

    /// Elements of type `T` among this many slots, with about `gap` empty ones before each. `describe`
    /// gives them.
    #[inline]
    fn scattered<T: Trace>(
        &mut self,
        _slots: usize,
        _gap: usize,
        describe: impl FnOnce(&mut Self),
    ) {
        describe(self);
    }

    /// A field that may be absent.
    #[inline]
    fn optional<T: Trace>(&mut self, part: Option<&T>) {
        if let Some(part) = part {
            self.field(part);
        }
    }

    /// A buffer with room for `capacity` values of `T`.
    #[inline]
    fn buffer_of<T>(&mut self, capacity: usize) {
        self.buffer(capacity.wrapping_mul(size_of::<T>()));
    }
}

/// Reports to a tracer. For the collector, parts that can hold no handle are only estimated. With
/// `NAMED`, for a snapshot, they are measured, and derived parts give their field names too.
pub(super) struct Tracing<'a, const NAMED: bool>(pub &'a mut Tracer);

impl<const NAMED: bool> Tracing<'_, NAMED> {
    /// Stands in for tracing `count` handle-free values, which `samples` draws from.
    #[inline]
    fn estimate<S: Sample>(&mut self, count: usize, mut samples: impl Iterator<Item = S>) {
        if count == 0 || S::IS_EMPTY {
            return;
        }
        let mut user_drop = None;
        let bytes = estimate::buffers(self.0.visitor(), count, &mut |tracer| {
            if let Some(sample) = samples.next() {
                user_drop.get_or_insert_with(|| sample.may_run_user_drop());
                sample.trace(tracer);
            }
        });
        self.0.buffer(bytes);
        if user_drop.unwrap_or(true) {
            self.0.user_drop();
        }
    }
}

/// Whether no `T` has a handle or a buffer to report.
#[inline(always)]
fn owns_nothing<T: Trace>() -> bool {
    !needs_drop::<T>() && is_handle_free::<T>()
}

/// One element or entry of a collection.
trait Sample {
    /// Whether the type can own nothing.
    const IS_EMPTY: bool;

    fn trace(&self, tracer: &mut Tracer);

    /// It answers for every value of its type.
    fn may_run_user_drop(&self) -> bool;
}

impl<T: Trace + ?Sized> Sample for &T {
    const IS_EMPTY: bool = !needs_drop::<T>();

    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        T::trace(self, tracer);
    }

    #[inline]
    fn may_run_user_drop(&self) -> bool {
        T::__value_may_hold(self, USER_DROP)
    }
}

impl<K: Sample, V: Sample> Sample for (K, V) {
    const IS_EMPTY: bool = K::IS_EMPTY && V::IS_EMPTY;

    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }

    #[inline]
    fn may_run_user_drop(&self) -> bool {
        self.0.may_run_user_drop() || self.1.may_run_user_drop()
    }
}

impl<const NAMED: bool> Walk for Tracing<'_, NAMED> {
    const EXACT: bool = NAMED;

    #[inline]
    fn field<T: Trace + ?Sized>(&mut self, part: &T) {
        self.0.either_part::<T, NAMED>(part);
    }

    #[inline]
    fn buffer(&mut self, bytes: usize) {
        self.0.buffer(bytes);
    }

    #[inline]
    fn unseen<T: ?Sized>(&mut self) {
        if needs_drop::<T>() {
            self.0.user_drop();
        }
    }

    #[inline]
    fn pointee<T: Trace + ?Sized>(&mut self, pointee: &T) {
        if !NAMED && !pointee_may_hold(pointee, HANDLE) {
            return self.estimate(1, std::iter::once(pointee));
        }
        if self.0.visitor().may_walk(1) {
            self.0.allocated_part::<T, NAMED>(pointee);
        }
    }

    #[inline]
    fn elements<'a, T: Trace + 'a>(
        &mut self,
        elements: impl IntoIterator<Item = &'a T, IntoIter: ExactSizeIterator>,
        seek: Seek,
    ) {
        let elements = elements.into_iter();
        if !NAMED && is_handle_free::<T>() {
            return self.estimate(elements.len(), elements);
        }
        if !owns_nothing::<T>() {
            (self.0).each(elements, seek, Tracer::allocated_part::<T, NAMED>);
        }
    }

    #[inline]
    fn entries<'a, K: Trace + 'a, V: Trace + 'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a K, &'a V), IntoIter: ExactSizeIterator>,
        seek: Seek,
    ) {
        let entries = entries.into_iter();
        if !NAMED && is_handle_free::<K>() && is_handle_free::<V>() {
            return self.estimate(entries.len(), entries);
        }
        if !owns_nothing::<K>() || !owns_nothing::<V>() {
            self.0.each(entries, seek, |tracer, (key, value)| {
                tracer.allocated_part::<K, NAMED>(key);
                tracer.allocated_part::<V, NAMED>(value);
            });
        }
    }

    #[inline]
    fn hidden<Owner: ?Sized, T: ?Sized>(&mut self) {
        if NAMED {
            self.0.opaque::<Owner, T>();
        }
    }

    #[inline]
    fn slice<T: Trace>(&mut self, elements: &[T]) {
        if !NAMED && is_handle_free::<T>() {
            let stride = (elements.len() / SAMPLES).max(1);
            let spread = (0..SAMPLES).filter_map(|each| elements.get(stride / 2 + each * stride));
            return self.estimate(elements.len(), spread);
        }
        if !owns_nothing::<T>() {
            (self.0).each(
                elements.iter(),
                Seek::Direct,
                Tracer::either_part::<T, NAMED>,
            );
        }
    }

    #[inline]
    fn allocated_slice<T: Trace>(&mut self, elements: &[T]) {
        match !NAMED && is_handle_free::<T>() {
            true => self.slice(elements),
            false if elements.is_empty() => {}
            false => self.0.allocated_part::<[T], NAMED>(elements),
        }
    }

    #[inline]
    fn scattered<T: Trace>(&mut self, slots: usize, gap: usize, describe: impl FnOnce(&mut Self)) {
        if NAMED || gap <= LONGEST_SEARCH {
            describe(self);
        } else if !is_handle_free::<T>() {
            if self.0.visitor().may_walk(slots / EMPTY_SLOTS_PER_ELEMENT) {
                describe(self);
            }
        } else if may_hold::<T>(USER_DROP) {
            self.0.user_drop();
        }
    }
}

/// Adds up the buffers that can be found in a few instructions.
pub(super) struct ShallowBytes(pub usize);

impl Walk for ShallowBytes {
    const EXACT: bool = false;

    #[inline]
    fn field<T: Trace + ?Sized>(&mut self, part: &T) {
        self.buffer(part.__owned_bytes());
    }

    #[inline]
    fn buffer(&mut self, bytes: usize) {
        self.0 = self.0.wrapping_add(bytes);
    }

    #[inline]
    fn unseen<T: ?Sized>(&mut self) {}

    #[inline]
    fn pointee<T: Trace + ?Sized>(&mut self, _: &T) {}

    #[inline]
    fn elements<'a, T: Trace + 'a>(&mut self, _: impl IntoIterator<Item = &'a T>, _: Seek) {}

    #[inline]
    fn entries<'a, K: Trace + 'a, V: Trace + 'a>(
        &mut self,
        _: impl IntoIterator<Item = (&'a K, &'a V)>,
        _: Seek,
    ) {
    }
}
