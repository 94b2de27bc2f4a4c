//! Dropping garbage: a batch at once, or component by component with a check before each.

use super::{BATCH, Components, Region};
use crate::collector::rc::{AbortOnPanic, Heap, Waiting};
use crate::heap::{Generation, Object, OutOfMemory, Trial, try_reserve};
use std::mem;

/// A batch of more objects than this is unlikely to be in the cache.
const CACHED: usize = 4096;

/// How far the sweep of the condemned batch has come. All values drop before any slot is freed.
pub(super) struct Sweep {
    dropped: usize,
    freed: usize,
    pub runs_user_code: bool,
}

impl Sweep {
    pub const IDLE: Sweep = Sweep {
        dropped: 0,
        freed: 0,
        runs_user_code: false,
    };
}

impl Region {
    /// # Safety
    /// `open` must hold garbage alone, all at the step `from`, and no user code may have run since it was
    /// checked.
    pub unsafe fn condemn_open(&mut self, from: Trial) -> Result<(), OutOfMemory> {
        let start = self.batch.len();
        if start == 0 {
            mem::swap(&mut self.batch, &mut self.open);
        } else {
            try_reserve(&mut self.batch, self.open.len())?;
            self.batch.append(&mut self.open);
        }
        self.sweep.runs_user_code |= self.runs_user_code && start < self.batch.len();
        for (index, &member) in self.batch.iter().enumerate().skip(start) {
            (self.batch.get(index + BATCH)).inspect(|ahead| ahead.prefetch());
            // SAFETY: the caller's promise.
            unsafe { member.condemn(from) };
        }
        Ok(())
    }

    /// Whether a sweep has begun, and waits for another pause.
    pub fn is_sweeping(&self) -> bool {
        self.sweep.dropped > 0
    }

    #[cfg(gc_verify)]
    pub fn unswept(&self) -> &[Object] {
        &self.batch[self.sweep.freed..]
    }

    /// Drops up to `budget` condemned values, and frees their slots once all have dropped. It does not
    /// unwind.
    ///
    /// # Safety
    /// The batch must hold condemned objects alone, each once.
    pub unsafe fn sweep(&mut self, heap: &Heap, budget: usize) {
        if self.batch.is_empty() {
            return;
        }
        AbortOnPanic::during(|| {
            // SAFETY: the caller's promise.
            let dropped = unsafe { self.drop_values(heap, budget) };
            if self.sweep.dropped == self.batch.len() {
                // SAFETY: every value has been dropped.
                unsafe { self.free_slots(heap, budget) };
            }
            self.walker.step(dropped);
        });
        heap.drain_queue();
    }

    /// # Safety
    /// As for `sweep`.
    unsafe fn drop_values(&mut self, heap: &Heap, budget: usize) -> usize {
        let waiting = &self.batch[self.sweep.dropped..];
        let now = &waiting[..waiting.len().min(budget)];
        self.sweep.dropped += now.len();
        heap.deferral.waiting.set(match self.sweep.runs_user_code {
            true => Waiting::Listed,
            false => Waiting::All,
        });
        let is_cold = self.batch.len() > CACHED;
        for run in now.chunks(if is_cold { BATCH } else { usize::MAX }) {
            if is_cold {
                run.iter().for_each(|object| object.prefetch_value());
            }
            // SAFETY: each is condemned, so no handle reaches its value, and it is listed once.
            (run.iter()).for_each(|&object| unsafe { heap.drop_value(object) });
        }
        heap.deferral.waiting.set(Waiting::Listed);
        now.len()
    }

    /// # Safety
    /// Every value in the batch must have been dropped.
    unsafe fn free_slots(&mut self, heap: &Heap, budget: usize) {
        let waiting = &self.batch[self.sweep.freed..];
        let mut rest = &waiting[..waiting.len().min(budget)];
        self.sweep.freed += rest.len();
        self.walker.effort.steps += rest.len() as u64;
        let is_naming = heap.accounts.is_naming_deaths();
        while let &[first, ..] = rest {
            let age = Generation::of(first);
            let is_plain = |object: Object| object.count() == 1 && object.has_plain_slot(age);
            if is_plain(first) && !is_naming {
                // SAFETY: a plain one is in a page, with no value, and only this batch points at it.
                let freed = unsafe { heap.space.free_run(rest, is_plain) };
                if age == Generation::Old {
                    heap.accounts.forget_old(freed);
                }
                rest = &rest[freed.objects..];
            } else {
                first.decrement();
                // SAFETY: its value has been dropped.
                unsafe { heap.bury(first) };
                rest = &rest[1..];
            }
        }
        if self.sweep.freed == self.batch.len() {
            self.batch.clear();
            self.sweep = Sweep::IDLE;
        }
    }

    /// Sweeps the condemned, and then the garbage in `open`, within this pause.
    ///
    /// # Safety
    /// `open` must be as `mark` leaves it, and no user code may have run since.
    pub unsafe fn sweep_in_order(
        &mut self,
        heap: &Heap,
        components: &mut Components,
    ) -> Result<(), OutOfMemory> {
        if self.runs_user_code {
            components.adopt(&mut self.open)?;
        }
        // SAFETY: the caller's promise, and only the condemned are in the batch once marking has ended.
        unsafe {
            self.condemn_open(Trial::Member)?;
            self.sweep(heap, usize::MAX);
        }
        components.search(heap, self, u64::MAX)?;
        while components.take_next(&mut self.open)? {
            // User code has run since the component was found.
            self.check_placed(heap)?;
            // SAFETY: it has just been checked.
            unsafe {
                self.finalize_and_condemn(heap)?;
                self.sweep(heap, usize::MAX);
            }
        }
        Ok(())
    }

    /// Runs trial deletion on the objects in `open`, which are `Trial::Placed`, and leaves only their
    /// garbage there.
    pub fn check_placed(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        heap.tracing(|| {
            self.count_placed(heap)?;
            // SAFETY: they have just been counted, and the list drops each survivor.
            unsafe { self.mark(heap, |survivor| heap.let_go(survivor)) }
        })
    }

    /// Runs the finalizers of the component in `open`, and condemns what is still garbage.
    ///
    /// # Safety
    /// No user code may have run since `check_placed`.
    pub unsafe fn finalize_and_condemn(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        if self.any_finalizer() {
            (self.open.iter()).for_each(|object| object.advance(Trial::Placed));
            for &object in &self.open {
                heap.finalize_garbage(object);
                heap.drain_queue();
            }
            self.check_placed(heap)?;
            // A finalizer that sets itself again gets one run in each collection.
            if self.any_finalizer() {
                self.abandon(heap);
            }
        }
        // SAFETY: it has been checked since the last user code.
        unsafe { self.condemn_open(Trial::Member) }
    }

    fn any_finalizer(&self) -> bool {
        self.walker.saw_finalizer && self.open.iter().any(|object| object.has_finalizer())
    }
}
