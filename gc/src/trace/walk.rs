//! The one walk over a value. A type describes what it owns once, in `Trace::__walk`, and that serves
//! the collector, snapshots and appraisals.
//!
//! A description is compiled once, which keeps the derive quick. It is given the walk by value, so where
//! the optimiser inlines it, the kind is a constant, and the code for the other kinds falls away.

use super::appraisal::Appraisal;
use super::type_tests::{is_concrete, is_send};
use super::{Facts, Trace, Tracer};
use crate::heap::{AnyPointer, Erased, Hiding, MAX_NESTING, Object, Resume, Seek, Visitor};
use std::any::type_name;
use std::mem::{self, needs_drop};

/// The elements and boxes that an estimate of one collection's buffers may walk.
const ESTIMATE_FUEL: usize = 20;
/// The empty slots that an estimate may pass over to find one sample.
const LONGEST_SEARCH: usize = 256;
/// Passing over this many empty slots costs about as much as tracing one element.
const EMPTY_SLOTS_PER_ELEMENT: usize = 16;

/// Takes the description of what one value owns.
#[expect(
    private_interfaces,
    reason = "no other crate has a use for the variants"
)]
pub enum Walk<'a> {
    /// For the collector: every handle, and an estimate of the buffers.
    Trace(&'a mut Visitor),
    /// For a snapshot: every handle with its field's name, exact sizes, and where handles may hide.
    Name(&'a mut Visitor),
    /// A short look, which reports no handle.
    Appraise(&'a mut Appraisal),
}

/// Has each function inlined in an optimised build. In a debug build that would only cost time.
macro_rules! specialised {
    ($($function:item)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        $function
    )*};
}

pub(super) use specialised;

impl Walk<'_> {
    specialised! {
        /// A part that is stored in the value itself.
        pub(crate) fn part<T: Trace + ?Sized>(&mut self, part: &T) {
            self.inner(part);
            self.forget_acyclic();
        }

        pub(super) fn visitor(&mut self) -> Option<&mut Visitor> {
            match self {
                Walk::Trace(visitor) | Walk::Name(visitor) => Some(visitor),
                Walk::Appraise(_) => None,
            }
        }

        /// The mark `acyclic` says nothing of a type that has the marked one as a part.
        pub(super) fn forget_acyclic(&mut self) {
            if let Walk::Appraise(seen) = self {
                seen.is_acyclic = false;
            }
        }

        /// A part that is all of the value, as the contents of a cell are.
        pub(crate) fn inner<T: Trace + ?Sized>(&mut self, part: &T) {
            part.__walk(self.reborrow());
        }

        pub(super) fn reborrow(&mut self) -> Walk<'_> {
            match self {
                Walk::Trace(visitor) => Walk::Trace(visitor),
                Walk::Name(visitor) => Walk::Name(visitor),
                Walk::Appraise(seen) => Walk::Appraise(seen),
            }
        }

        /// A part that may be absent.
        pub(crate) fn optional<T: Trace>(&mut self, part: Option<&T>) {
            match part {
                Some(part) => self.part(part),
                None => self.__variants::<T>(),
            }
        }

        /// Says that another value of this type may hold whatever a `T` may.
        #[doc(hidden)]
        pub fn __variants<T: Trace>(&mut self) {
            if let Walk::Appraise(seen) = self {
                seen.could_hold(Facts::of::<T>());
            }
        }

        /// One counted handle.
        pub(crate) fn handle(&mut self, target: Object) {
            match self {
                Walk::Trace(visitor) | Walk::Name(visitor) => visitor.report(target),
                Walk::Appraise(seen) => seen.handle(target),
            }
        }

        /// An allocation of the value's own.
        pub(crate) fn buffer(&mut self, bytes: usize) {
            let total = match self {
                Walk::Trace(visitor) | Walk::Name(visitor) => &mut visitor.owned_bytes,
                Walk::Appraise(seen) => {
                    seen.could_hold(Facts::BUFFERS);
                    &mut seen.owned_bytes
                }
            };
            *total = total.wrapping_add(bytes);
        }

        /// A buffer with room for `capacity` values of `T`.
        pub(crate) fn buffer_of<T>(&mut self, capacity: usize) {
            self.buffer(capacity.wrapping_mul(const { size_of::<T>() }));
        }

        /// Says, if `condition` holds, that the value's drop does more than the description shows.
        pub(crate) fn opaque_if(&mut self, condition: bool) {
            match self {
                _ if !condition => {}
                Walk::Trace(visitor) | Walk::Name(visitor) => visitor.saw_user_drop = true,
                Walk::Appraise(seen) => seen.is_opaque = true,
            }
        }

        /// Contents that will drop with the value, but cannot be looked at now.
        pub(crate) fn unseen<T: ?Sized>(&mut self) {
            self.opaque_if(needs_drop::<T>());
            if let Walk::Appraise(seen) = self {
                seen.pass_over(Facts::unknown::<T>());
            }
        }

        /// Tells a snapshot that a handle may hide in a `T`, which is never looked into.
        pub(crate) fn hidden<T: ?Sized>(&mut self) {
            if let (Walk::Name(visitor), true) = (self, needs_drop::<T>()) {
                let (type_name, holder) = (type_name::<T>(), visitor.holder());
                visitor.may_hide(Hiding::Opaque { type_name, holder });
            }
        }

        /// What `describe` gives can be changed through a shared reference.
        pub(crate) fn cell(&mut self, describe: impl FnOnce(&mut Self)) {
            let was_in_cell = self.set_in_cell(true);
            describe(self);
            self.set_in_cell(was_in_cell);
        }

        fn set_in_cell(&mut self, is_in_cell: bool) -> bool {
            match self {
                Walk::Appraise(seen) => mem::replace(&mut seen.is_in_cell, is_in_cell),
                _ => false,
            }
        }

        /// What a box points at.
        pub(crate) fn pointee<T: Trace + ?Sized>(&mut self, pointee: &T) {
            if const { needs_drop::<T>() } && self.may_enter_box() {
                self.allocated(pointee);
                if let (Walk::Appraise(seen), false) = (&mut *self, is_concrete::<T>()) {
                    // A value of another type can take its place.
                    seen.could_hold(Facts::ANY);
                    seen.is_acyclic = false;
                }
            }
        }

        fn may_enter_box(&mut self) -> bool {
            match self {
                Walk::Trace(visitor) | Walk::Name(visitor) => visitor.may_walk(1),
                Walk::Appraise(seen) => seen.try_spend(1) || {
                    seen.pass_over(Facts::ANY);
                    false
                },
            }
        }

        /// A part in an allocation of the value's own. Every recursive type has one, so this is where
        /// a part that lies too deep is put off.
        pub(crate) fn allocated<T: Trace + ?Sized>(&mut self, part: &T) {
            // SAFETY: `resume` takes what `Erased` makes.
            if unsafe { self.descend(Erased { typed: part }.any, resume::<T>) } {
                part.__walk(self.reborrow());
                self.ascend();
            }
        }

        /// Goes one level down to a part and says so, or else has `resume` trace it later.
        ///
        /// # Safety
        /// `part` must be a part of the value, of the type that `resume` takes.
        unsafe fn descend(&mut self, part: AnyPointer, resume: Resume) -> bool {
            // The depth of an appraisal is bounded by its fuel.
            if let Some(visitor) = self.visitor() {
                if visitor.nesting == MAX_NESTING {
                    // SAFETY: its owner is part of the value, since `trace` may create nothing, and this
                    // thread runs only `trace` until the gathering ends. Another thread could change it
                    // only through a lock, and `Visitor::lock` has it traced before that is released.
                    unsafe { visitor.put_off(part, resume) };
                    return false;
                }
                visitor.nesting += 1;
            }
            true
        }

        fn ascend(&mut self) {
            if let Some(visitor) = self.visitor() {
                visitor.nesting -= 1;
            }
        }

        /// Elements that lie side by side, in an allocation of the value's own.
        pub(crate) fn allocated_slice<T: Trace>(&mut self, part: &[T]) {
            if let (Walk::Trace(_), []) = (&*self, part) {
                return;
            }
            let may_nest = self.may_nest(T::__facts::<0>(Facts::NONE, []));
            // SAFETY: `resume` takes what `Erased` makes.
            if !may_nest || unsafe { self.descend(Erased { typed: part }.any, resume::<[T]>) } {
                part.__walk(self.reborrow());
                if may_nest {
                    self.ascend();
                }
            }
        }

        /// Whether this walk may find further allocations inside elements with these facts.
        fn may_nest(&self, facts: Facts) -> bool {
            let is_walked = facts.has(Facts::HANDLES) || matches!(self, Walk::Name(_));
            is_walked && facts.has(Facts::BUFFERS)
        }

        /// Elements that lie side by side. Only the smallest are worth loops of their own for windows and
        /// estimates. The others share one copy, which is quicker to compile.
        pub(crate) fn slice<T: Trace>(&mut self, elements: &[T]) {
            let facts = T::__facts::<0>(Facts::NONE, []);
            if const { size_of::<T>() <= size_of::<[usize; 2]>() && !cfg!(debug_assertions) } {
                return self.each(facts, elements.iter(), Seek::Direct, |walk, element| walk.inner(element));
            }
            // SAFETY: `&T` and `*const u8` are passed alike, and the other arguments describe `elements`.
            unsafe {
                let walk = mem::transmute::<fn(&T, Walk<'_>), ErasedWalk>(T::__walk);
                let first = &raw const *elements as *const u8;
                let (length, stride) = (elements.len(), const { size_of::<T>() });
                match facts == Facts::ANY && length != 0 {
                    true => erased_slice_apart(self.reborrow(), first, length, stride, walk),
                    false => self.erased_slice(facts, first, length, stride, walk),
                }
            }
        }

        /// # Safety
        /// `length` values that `walk` takes must lie `stride` bytes apart, from `first` on.
        unsafe fn erased_slice(&mut self, facts: Facts, first: *const u8, length: usize, stride: usize, walk: ErasedWalk) {
            self.each(facts, 0..length, Seek::Direct, move |this, index| {
                // SAFETY: the caller's promise.
                unsafe { walk(first.add(index * stride), this.reborrow()) }
            });
        }

        /// The elements of a collection, each in an allocation of its own or in a table.
        pub(crate) fn elements<'a, T: Trace + 'a>(
            &mut self,
            elements: impl IntoIterator<Item = &'a T, IntoIter: ExactSizeIterator>,
            seek: Seek,
        ) {
            self.each(Facts::of::<T>(), elements.into_iter(), seek, allocated);
        }

        /// The entries of a map.
        pub(crate) fn entries<'a, K: Trace + 'a, V: Trace + 'a>(
            &mut self,
            entries: impl IntoIterator<Item = (&'a K, &'a V), IntoIter: ExactSizeIterator>,
            seek: Seek,
        ) {
            self.each(Facts::of::<(K, V)>(), entries.into_iter(), seek, entry);
        }

        /// Says whether to go through a table of `T`s that has this many slots, with about `gap` empty
        /// ones before each element. A nearly empty one is searched only for handles.
        pub(crate) fn searches<T: Trace>(&mut self, slots: usize, gap: usize) -> bool {
            let facts = Facts::of::<T>();
            match self {
                _ if gap <= LONGEST_SEARCH => return true,
                Walk::Name(_) => return true,
                Walk::Trace(visitor) if facts.has(Facts::HANDLES) => {
                    return visitor.may_walk(slots / EMPTY_SLOTS_PER_ELEMENT);
                }
                Walk::Trace(_) => {}
                Walk::Appraise(seen) => seen.pass_over(facts),
            }
            self.opaque_if(facts.has(Facts::OPAQUE) && !facts.has(Facts::HANDLES));
            false
        }

        /// Walks the items, which have these facts, or as many of them as this walk has a use for.
        pub(crate) fn each<I: ExactSizeIterator>(
            &mut self,
            facts: Facts,
            items: I,
            seek: Seek,
            walk_item: impl Fn(&mut Walk<'_>, I::Item),
        ) {
            match self.plan(facts, items.len()) {
                Plan::Nothing => {}
                Plan::Whole => {
                    for item in items {
                        walk_item(self, item);
                    }
                    self.forget_acyclic();
                }
                Plan::Window(visitor) => each_in_window(visitor, items, seek, walk_item),
                Plan::Estimate { fuel, may_trace } => {
                    self.add_estimate(facts, &Appraisal::estimate(fuel, may_trace, items, walk_item));
                }
            }
        }

        fn plan(&mut self, facts: Facts, length: usize) -> Plan<'_> {
            match self {
                _ if facts == Facts::NONE => Plan::Nothing,
                Walk::Name(_) => Plan::Whole,
                Walk::Trace(visitor) => match facts.has(Facts::HANDLES) {
                    false if length == 0 => Plan::Nothing,
                    true if visitor.try_spend(length) => Plan::Whole,
                    true if visitor.charge_window(1) => Plan::Window(visitor),
                    _ => Plan::Estimate { fuel: visitor.estimate_fuel.unwrap_or(ESTIMATE_FUEL), may_trace: true },
                },
                Walk::Appraise(seen) => {
                    seen.collection(facts, length);
                    if !seen.is_curious(facts) {
                        Plan::Nothing
                    } else if seen.try_spend(length) {
                        Plan::Whole
                    } else {
                        Plan::Estimate { fuel: seen.fuel, may_trace: seen.may_trace }
                    }
                }
            }
        }

        fn add_estimate(&mut self, facts: Facts, sample: &Appraisal) {
            self.buffer(sample.owned_bytes);
            // The facts of a type that may hold handles may be only a guess.
            let is_exact = !facts.has(Facts::HANDLES);
            self.opaque_if(facts.has(Facts::OPAQUE) && (is_exact || sample.is_opaque));
            if let Walk::Appraise(seen) = self {
                seen.pass_over(facts);
                seen.fuel = sample.fuel;
            }
        }

        /// A `T` that a user's code traces, and which has these facts.
        pub(super) fn by_hand<T: ?Sized>(&mut self, facts: Facts, trace: impl FnOnce(&mut Tracer)) {
            self.opaque_if(needs_drop::<T>());
            match self {
                // It may take a lock that the visitor cannot hold on to. But then it has no handle.
                Walk::Trace(visitor) | Walk::Name(visitor) if is_send::<T>() => {
                    let was_shallow = mem::replace(&mut visitor.is_shallow, true);
                    trace(Tracer::wrap(visitor));
                    visitor.is_shallow = was_shallow;
                }
                Walk::Trace(visitor) | Walk::Name(visitor) => trace(Tracer::wrap(visitor)),
                Walk::Appraise(seen) => {
                    seen.pass_over(facts);
                    if seen.may_trace && !facts.has(Facts::HANDLES) {
                        let mut visitor = Visitor::new(seen.fuel / 2);
                        (visitor.estimate_fuel, visitor.is_shallow) = (Some(visitor.fuel), true);
                        trace(Tracer::wrap(&mut visitor));
                        self.buffer(visitor.owned_bytes);
                    }
                }
            }
        }
    }
}

/// `Trace::__walk` of a sized type, with the type forgotten.
type ErasedWalk = unsafe fn(*const u8, Walk<'_>);

/// What a walk does with the elements of a collection.
enum Plan<'a> {
    Nothing,
    Whole,
    /// It traces those that the visitor's window covers.
    Window(&'a mut Visitor),
    Estimate {
        fuel: usize,
        may_trace: bool,
    },
}

specialised! {
    fn allocated<T: Trace>(walk: &mut Walk<'_>, element: &T) {
        walk.allocated(element);
    }

    fn entry<K: Trace, V: Trace>(walk: &mut Walk<'_>, (key, value): (&K, &V)) {
        walk.allocated(key);
        walk.allocated(value);
    }
}

/// For elements that may hold anything, as a recursive type's do. Inlining their walks would copy each into
/// all the types around it.
///
/// # Safety
/// As for [`Walk::erased_slice`].
#[inline(never)]
unsafe fn erased_slice_apart(
    mut this: Walk<'_>,
    first: *const u8,
    length: usize,
    stride: usize,
    walk: ErasedWalk,
) {
    // SAFETY: the caller's promise.
    unsafe { this.erased_slice(Facts::ANY, first, length, stride, walk) };
}

#[cold]
#[inline(never)]
fn each_in_window<I: ExactSizeIterator>(
    visitor: &mut Visitor,
    mut items: I,
    seek: Seek,
    walk_item: impl Fn(&mut Walk<'_>, I::Item),
) {
    let length = items.len();
    let mut place = visitor.begin_collection(length, seek);
    // Skipping all of a hash table would still walk it.
    if place.element < length {
        if place.element > 0 {
            items.nth(place.element - 1);
        }
        for item in items {
            walk_item(&mut Walk::Trace(visitor), item);
            if !visitor.end_element(place) {
                break;
            }
            place.element += 1;
        }
    }
    visitor.end_collection(place);
}

/// # Safety
/// `any` must have been a reference to a `T`, which is still valid.
unsafe fn resume<T: Trace + ?Sized>(any: AnyPointer, visitor: &mut Visitor) {
    // SAFETY: the caller's promise.
    unsafe { &*Erased::<T> { any }.typed }.__walk(Tracer::wrap(visitor).walk());
}
