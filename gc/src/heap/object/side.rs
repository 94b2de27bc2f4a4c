//! What only some objects have, kept out of the header.

use super::entry::EntryRecord;
use super::state::WEAK_LIMIT;
use super::{Link, Object, Role, Visitor, Vtable};
use std::alloc::{self, Layout};
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::Location;
use std::ptr::NonNull;

/// The start of each record that takes the vtable's place in a header.
pub(crate) struct Record {
    pub(super) vtable: Cell<&'static Vtable>,
    /// The size of the value's buffers, as last seen and charged to the heap.
    pub owned_bytes: Cell<usize>,
}

/// The record of any object but a `WeakMap` entry.
#[repr(C)]
pub(super) struct Side {
    record: Record,
    /// The first of the `WeakMap` entries whose key this is. Each is a counted edge.
    pub first_entry: Cell<Option<Object>>,
    rare: OnceCell<Box<RefCell<Rare>>>,
    /// What was last made of buffers that were too many to measure.
    estimate: Cell<Option<NonZeroUsize>>,
    /// If it was a tick's sample, the small buffers of all the objects that it stands for.
    sampled_bytes: Cell<usize>,
}

/// What even fewer objects have. No borrow of it lasts across user code.
#[derive(Default)]
pub(crate) struct Rare {
    /// The `Root`s that hold the object, and how many came from each site.
    pub roots: BTreeMap<RootInfo, usize>,
    pub finalizer: Option<Finalizer>,
    /// The `Weak`s that the header has no room to count.
    more_weaks: u32,
}

/// A [`Root`](crate::Root) that holds an object.
#[doc = example!("assert_eq!(object.roots()[0].location.file(), file!());")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct RootInfo {
    /// The name given to [`Root::named`](crate::Root::named).
    pub name: Option<Cow<'static, str>>,
    /// Where it was made.
    pub location: &'static Location<'static>,
}

/// A user's function, and the data that it is to be given.
pub(crate) trait Finalize {
    /// # Safety
    /// `object` must hold the value that this was made for. It takes over one of the caller's counts.
    unsafe fn run(self: Box<Self>, object: Object);

    fn trace_data(&self, visitor: &mut Visitor);

    /// Counts the data as part of a live object, and says whether it can hold a handle.
    fn enrol_data(&self, object: Object) -> bool;
}

pub(crate) struct Finalizer {
    pub action: Box<dyn Finalize>,
    /// `None` if the program set it, and not another finalizer. One call may run only so many of those that
    /// were set during it, or it might never return.
    pub set_during: Option<Call>,
}

/// Numbers the program's calls into the heap that have run finalizers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Call(pub u64);

impl Record {
    pub(super) fn new(vtable: &'static Vtable) -> Record {
        Record {
            vtable: Cell::new(vtable),
            owned_bytes: Cell::new(0),
        }
    }
}

impl Object {
    #[inline(always)]
    pub fn record(&self) -> Option<&Record> {
        // SAFETY: both kinds of record start with one, and last as long as the slot.
        (!self.is(Link::Vtable)).then(|| unsafe { &*self.header().link.get().cast() })
    }

    /// The record, made if need be. `None` if there is no memory for it.
    pub fn try_make_record(&self) -> Option<&Record> {
        if self.is(Link::Vtable) {
            // SAFETY: `Side` is not zero-sized.
            let place = NonNull::new(unsafe { alloc::alloc(Layout::new::<Side>()) })?;
            let side = Side {
                record: Record::new(self.vtable()),
                first_entry: Cell::new(None),
                rare: OnceCell::new(),
                estimate: Cell::new(None),
                sampled_bytes: Cell::new(0),
            };
            // SAFETY: the memory is fresh, and laid out for a `Side`.
            unsafe { place.cast().write(side) };
            self.header().link.set(place.as_ptr().cast());
            self.link_to(Link::Side);
        }
        self.record()
    }

    /// # Safety
    /// The object must have a record, and its link must not be followed again.
    pub(in crate::heap) unsafe fn free_record(self) {
        let record = self.header().link.get();
        // SAFETY: the state says which kind it is, and each has the layout that `Box` uses.
        unsafe {
            match self.is(Link::Entry) {
                true => drop(Box::from_raw(record.cast::<EntryRecord>())),
                false => drop(Box::from_raw(record.cast::<Side>())),
            }
        }
    }

    #[inline(always)]
    pub(super) fn side(&self) -> Option<&Side> {
        // SAFETY: in this state the link is a side record, which lasts as long as the slot.
        (self.is(Link::Side)).then(|| unsafe { &*self.header().link.get().cast() })
    }

    pub(super) fn make_side(&self) -> &Side {
        if self.try_make_record().is_none() {
            alloc::handle_alloc_error(Layout::new::<Side>());
        }
        self.side().expect("no user has a handle to an entry")
    }

    /// Turns an estimate of the value's buffers into a size to record.
    ///
    /// An estimate can be far off. If it replaced a true measure, the two would take turns, and each rise
    /// would pass for allocation. So the record moves by no more than the estimate has, and only towards it.
    pub fn apply_estimate(self, estimate: usize) -> usize {
        let recorded = self.record().map_or(0, |record| record.owned_bytes.get());
        let Some(side) = self.side() else {
            return recorded;
        };
        match side.estimate.replace(NonZeroUsize::new(estimate.max(1))) {
            Some(last) => {
                let moved = recorded.saturating_add(estimate).saturating_sub(last.get());
                moved.clamp(recorded.min(estimate), recorded.max(estimate))
            }
            None => recorded.max(estimate),
        }
    }

    #[inline]
    pub fn sampled_bytes(&self) -> Option<&Cell<usize>> {
        self.side().map(|side| &side.sampled_bytes)
    }

    /// The buffers have become few enough to measure.
    pub fn forget_estimate(self) {
        self.side().inspect(|side| side.estimate.set(None));
    }

    #[inline]
    pub fn rare(&self) -> Option<RefMut<'_, Rare>> {
        self.side()?.rare.get().map(|rare| rare.borrow_mut())
    }

    pub fn make_rare(&self) -> RefMut<'_, Rare> {
        self.make_side().rare.get_or_init(Box::default).borrow_mut()
    }

    #[inline]
    pub fn weak_count(self) -> u32 {
        match self.weak_in_header() {
            WEAK_LIMIT => WEAK_LIMIT + self.rare().map_or(0, |rare| rare.more_weaks),
            count => count,
        }
    }

    #[inline(always)]
    pub fn has_weaks(self) -> bool {
        self.weak_in_header() != 0
    }

    #[inline(always)]
    pub fn increment_weak(self) {
        #[cold]
        fn overflow(object: Object) {
            if object.weak_count() == u32::MAX {
                std::process::abort();
            }
            object.make_rare().more_weaks += 1;
        }

        if !self.try_increment_weak() {
            overflow(self);
        }
    }

    #[inline(always)]
    pub fn decrement_weak(self) {
        #[cold]
        fn from_full_header(object: Object) {
            match object.rare().filter(|rare| rare.more_weaks > 0) {
                Some(mut rare) => rare.more_weaks -= 1,
                None => object.decrement_weak_in_header(),
            }
        }

        match self.weak_in_header() {
            WEAK_LIMIT => from_full_header(self),
            _ => self.decrement_weak_in_header(),
        }
    }

    #[inline]
    pub fn has_finalizer(self) -> bool {
        self.rare().is_some_and(|rare| rare.finalizer.is_some())
    }

    /// # Safety
    /// The finalizer must not be replaced or taken while the reference is in use.
    #[inline]
    pub unsafe fn finalizer(&self) -> Option<&dyn Finalize> {
        let action = &raw const *self.rare()?.finalizer.as_ref()?.action;
        // SAFETY: the caller's promise.
        Some(unsafe { &*action })
    }

    /// Whether it can be given *attachments*: a finalizer, and `WeakMap` entries whose key it is.
    #[inline]
    pub fn takes_attachments(self) -> bool {
        self.is_alive() || self.is(Role::Unborn)
    }

    /// Gives its attachments to the new object that its value has moved to.
    pub fn move_attachments(self, new: Object) {
        if let Some(finalizer) = self.take_finalizer() {
            new.make_rare().finalizer = Some(finalizer);
        }
        if let Some(first) = self.side().and_then(|side| side.first_entry.take()) {
            new.make_side().first_entry.set(Some(first));
            new.keyed_entries().for_each(|entry| entry.rekey(self, new));
        }
    }

    #[inline]
    pub fn take_finalizer(self) -> Option<Finalizer> {
        self.rare()?.finalizer.take()
    }

    #[inline]
    pub fn is_rooted(self) -> bool {
        self.rare().is_some_and(|rare| !rare.roots.is_empty())
    }

    pub fn add_root(self, site: &RootInfo) {
        *self.make_rare().roots.entry(site.clone()).or_default() += 1;
    }

    pub fn remove_root(self, site: &RootInfo) {
        let roots = &mut self.make_rare().roots;
        match roots.get_mut(site) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = roots.remove(site),
        }
    }
}
