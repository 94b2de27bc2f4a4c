//! The lists of one trial deletion.

use super::Walker;
use super::scratch::Scratch;
use super::sweep::Sweep;
use crate::collector::rc::Heap;
use crate::heap::{Life, Object};

/// Between pauses, a list keeps room for at most this many objects.
const KEPT_CAPACITY: usize = 32 * 1024;
/// Each list has room for this many even when the system has no memory.
const RESERVED_CAPACITY: usize = 128;

pub(in crate::collector) struct Region {
    pub walker: Walker,
    pub scratch: Scratch,
    /// The condemned objects, and after them the group that is being counted.
    pub batch: Vec<Object>,
    /// The members that are not known to be garbage.
    pub open: Vec<Object>,
    /// The members that are known to lead to no cycle.
    pub acyclic: Vec<Object>,
    /// The edges from the batch to objects that an incremental pass has counted.
    pub outer: Vec<Object>,
    /// Whether dropping any open member may run a user's `Drop` or finalizer.
    pub runs_user_code: bool,
    pub(super) sweep: Sweep,
}

impl Region {
    /// A group of this many objects fits in the memory that `reserve` takes.
    pub const SMALL_GROUP: usize = RESERVED_CAPACITY / 4;

    pub const fn new() -> Region {
        Region {
            walker: Walker::new(),
            scratch: Scratch::new(),
            batch: Vec::new(),
            open: Vec::new(),
            acyclic: Vec::new(),
            outer: Vec::new(),
            runs_user_code: false,
            sweep: Sweep::IDLE,
        }
    }

    pub fn begin(&mut self) {
        debug_assert!(self.batch.is_empty(), "a sweep is under way");
        self.runs_user_code = false;
        self.outer.clear();
        self.walker.take_user_code();
    }

    /// Undoes the count, and makes a candidate of every member. A sweep that has begun goes on.
    pub fn abandon(&mut self, heap: &Heap) {
        self.walker.reset();
        self.outer.clear();
        let unswept = if self.is_sweeping() {
            self.batch.len()..
        } else {
            self.sweep = Sweep::IDLE;
            0..
        };
        let members = self.batch.drain(unswept).chain(self.open.drain(..));
        for object in members.chain(self.acyclic.drain(..)) {
            // SAFETY: no value in the batch has been dropped, and each object is in one list, once.
            unsafe {
                if object.is(Life::Condemned) {
                    object.reprieve();
                }
                heap.let_go(object);
            }
        }
    }

    fn lists(&mut self) -> [&mut Vec<Object>; 4] {
        let edges = &mut *self.walker.visitor.edges;
        [edges, &mut self.batch, &mut self.open, &mut self.acyclic]
    }

    /// Takes a little working memory while there is some, for the time when there is none.
    /// Says whether there was.
    pub fn reserve(&mut self) -> bool {
        (self.lists().into_iter()).all(|list| list.try_reserve(RESERVED_CAPACITY).is_ok())
    }

    /// Gives back the room that a large collection needed.
    pub fn trim(&mut self) {
        for list in self.lists() {
            if list.is_empty() && list.capacity() > KEPT_CAPACITY {
                let mut smaller = Vec::new();
                if smaller.try_reserve(RESERVED_CAPACITY).is_ok() {
                    *list = smaller;
                }
            }
        }
    }

    #[cfg(gc_verify)]
    pub fn is_at_rest(&self) -> bool {
        let lists = [&self.open, &self.acyclic, &self.walker.visitor.edges];
        lists.iter().all(|list| list.is_empty()) && self.is_sweeping() != self.batch.is_empty()
    }

    /// Gives back the table of large scratch numbers. No object may be using one.
    pub fn clear_scratch(&mut self) {
        self.scratch = Scratch::new();
    }
}
