//! Counting what the collector walks, from outside it.

use crate::support::*;
use gc::{Gc, Trace, Tracer};
use std::cell::{Cell, RefCell};

thread_local!(static WALKED: Cell<usize> = const { Cell::new(0) });

/// Counts the times that it is traced. It needs no drop, so what holds it is treated as before.
#[derive(Clone, Copy, Default)]
pub struct Meter;

// SAFETY: it reports no handle, and changes nothing that the heap can see.
unsafe impl Trace for Meter {
    fn trace(&self, _: &mut Tracer) {
        WALKED.set(WALKED.get() + 1);
    }
}

/// The `Meter`s that this thread has traced.
pub fn walked() -> usize {
    WALKED.get()
}

/// An element that may hold a handle.
pub type Slot<T = Node> = (Meter, Option<Gc<T>>);

pub fn slot<T>(handle: Gc<T>) -> Slot<T> {
    (Meter, Some(handle))
}

/// A cycle of one object.
#[derive(Trace)]
pub struct Looped<T> {
    pub this: Link<Looped<T>>,
    pub contents: RefCell<T>,
}

pub fn looped<T: Trace + 'static>(contents: T) -> Gc<Looped<T>> {
    let looped = Gc::new(Looped {
        this: None.into(),
        contents: contents.into(),
    });
    link(&looped.this, &looped);
    looped
}

/// Makes a candidate of the object.
pub fn touched<T: ?Sized>(handle: Gc<T>) -> Gc<T> {
    drop(handle.clone());
    handle
}

/// The most that any one allocation has had the collector do.
#[derive(Debug, Default)]
pub struct Longest {
    pub traced: usize,
    pub walked: usize,
    pub freed: usize,
}

impl Longest {
    pub fn measure<R>(&mut self, allocate: impl FnOnce() -> R) -> R {
        let (before, walked_before) = (gc::stats(), walked());
        let result = allocate();
        let after = gc::stats();
        let traced = (after.objects_traced - before.objects_traced) as usize;
        self.traced = self.traced.max(traced);
        self.walked = self.walked.max(walked() - walked_before);
        self.freed = (self.freed).max(before.live_objects.saturating_sub(after.live_objects));
        result
    }

    /// Makes the heap grow until `is_done`.
    #[track_caller]
    pub fn churn_until(&mut self, mut is_done: impl FnMut() -> bool) {
        let mut kept = Vec::new();
        for _ in 0..1_000_000 {
            if is_done() {
                return;
            }
            kept.push(self.measure(|| Gc::new(gc::ExternalBytes::new(1024))));
        }
        panic!("the collector never got there");
    }

    /// Goes on until a full collection that starts from now on has ended.
    #[track_caller]
    pub fn churn_through_a_pass(&mut self, mut nominate: impl FnMut()) {
        let ended = gc::stats().full_collections;
        self.churn_until(|| {
            nominate();
            gc::stats().full_collections >= ended + 2
        });
    }
}

pub fn on_new_heap<R: Send>(program: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(program).join().unwrap())
}
