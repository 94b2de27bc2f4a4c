//! Dropping garbage: a batch at once, or component by component with a check before each.

use super::{BATCH, Colours, Components, Promoted, Region};
use crate::collector::rc::{Heap, Waiting, abort_on_panic};
use crate::heap::{Cohort, Fallible, Object, Trial, push_reserved, try_reserve};

/// A batch of more objects than this is unlikely to be in the cache.
const CACHED: usize = 4096;

/// A batch of condemned objects. All their values drop before any slot is freed.
#[derive(Default)]
pub(in crate::collector) struct Sweep {
    pub(super) condemned: Vec<Object>,
    dropped: usize,
    freed: usize,
    runs_user_code: bool,
}

impl Sweep {
    /// The objects whose slots it has yet to free.
    #[inline(always)]
    pub fn unswept(&self) -> &[Object] {
        &self.condemned[self.freed..]
    }

    /// Whether it has begun, and waits for another pause.
    #[inline(always)]
    pub fn is_under_way(&self) -> bool {
        self.dropped > 0
    }

    /// Makes candidates of the condemned again, unless it is too late.
    pub(super) fn reprieve(&mut self, heap: &Heap) {
        if !self.is_under_way() {
            for object in self.condemned.drain(..) {
                // SAFETY: no value in the batch has been dropped, and each object is in it once.
                unsafe {
                    object.reprieve();
                    heap.let_go(object);
                }
            }
        }
    }

    /// Drops up to `budget` values, and frees their slots once all have dropped. It does not unwind.
    /// Returns the number of steps that it took.
    #[inline(always)]
    fn advance(&mut self, heap: &Heap, budget: usize) -> usize {
        let mut steps = self.drop_values(heap, budget);
        if self.dropped == self.condemned.len() {
            steps += self.free_slots(heap, budget);
        }
        if self.freed == self.condemned.len() {
            self.condemned.clear();
            (self.dropped, self.freed, self.runs_user_code) = (0, 0, false);
        }
        steps
    }

    fn drop_values(&mut self, heap: &Heap, budget: usize) -> usize {
        let waiting = &self.condemned[self.dropped..];
        let now = &waiting[..waiting.len().min(budget)];
        self.dropped += now.len();
        heap.deferral.waiting.set(match self.runs_user_code {
            true => Waiting::Listed,
            false => Waiting::All,
        });
        let is_cold = self.condemned.len() > CACHED;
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

    fn free_slots(&mut self, heap: &Heap, budget: usize) -> usize {
        let slots = self.unswept().len().min(budget);
        let mut rest = &self.condemned[self.freed..][..slots];
        self.freed += slots;
        let is_naming = heap.accounts.is_naming_deaths();
        while let &[first, ..] = rest {
            let cohort = Cohort::of(first);
            let is_plain = |object: Object| object.count() == 1 && object.has_plain_slot(cohort);
            if is_plain(first) && !is_naming {
                // SAFETY: a plain one is in a page, with no value, and only this batch points at it.
                let freed = unsafe { heap.space.free_run(rest, is_plain) };
                heap.accounts.count_deaths(cohort, freed);
                rest = &rest[freed.objects..];
            } else {
                first.decrement();
                // SAFETY: its value has been dropped.
                unsafe { heap.bury(first) };
                rest = &rest[1..];
            }
        }
        slots
    }
}

impl Region {
    /// Moves the unmarked members from the index `start` on to the sweep.
    ///
    /// # Safety
    /// They must be garbage, and no user code may have run since that was shown.
    #[inline(always)]
    pub(super) unsafe fn condemn_from(
        &mut self,
        start: usize,
        colours: Colours,
        runs_user_code: bool,
    ) -> Fallible {
        debug_assert!(!self.sweep.is_under_way());
        let members = &mut self.members[start..];
        try_reserve(&mut self.sweep.condemned, members.len())?;
        let mut kept = 0;
        for index in 0..members.len() {
            let member = members[index];
            if member.is(colours.unmarked()) {
                // SAFETY: the caller's promise, and there is room for each member.
                unsafe {
                    member.condemn(colours.unmarked());
                    push_reserved(&mut self.sweep.condemned, member);
                }
            } else {
                members[kept] = member;
                kept += 1;
            }
        }
        self.sweep.runs_user_code |= runs_user_code && kept < members.len();
        self.members.truncate(start + kept);
        self.group.next = start + kept;
        Ok(())
    }

    /// Goes on with the sweep, for up to `budget` objects.
    pub fn sweep(&mut self, heap: &Heap, budget: usize) {
        if !self.sweep.condemned.is_empty() {
            let steps = abort_on_panic(|| self.sweep.advance(heap, budget));
            self.walker.step(steps);
            heap.drain_queue();
        }
    }

    /// Sweeps the condemned, and then the members, within this pause.
    ///
    /// # Safety
    /// The members must be as `keep_garbage` leaves them, and no user code may have run since.
    pub unsafe fn sweep_in_order(&mut self, heap: &Heap, components: &mut Components) -> Fallible {
        if !self.runs_user_code || self.members.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.condemn_from(0, Colours::Exact, false) }?;
            self.sweep(heap, usize::MAX);
            return Ok(());
        }
        components.adopt(&mut self.members)?;
        self.sweep(heap, usize::MAX);
        components.search(heap, self, u64::MAX)?;
        while components.take_next(&mut self.members)? {
            // User code has run since the component was found.
            self.check_placed(heap)?;
            // SAFETY: it has just been checked.
            unsafe { self.finalize_and_condemn(heap) }?;
            self.sweep(heap, usize::MAX);
        }
        Ok(())
    }

    /// Runs trial deletion on the members, which are `Trial::Placed`, and leaves only their garbage.
    pub fn check_placed(&mut self, heap: &Heap) -> Fallible {
        heap.tracing(|| {
            self.count_placed(heap)?;
            // SAFETY: they have just been counted.
            unsafe { self.keep_garbage(heap, Promoted::None) }
        })
    }

    /// Runs the finalizers of the members, which are one component, and condemns what is still garbage.
    ///
    /// # Safety
    /// No user code may have run since `check_placed`.
    pub unsafe fn finalize_and_condemn(&mut self, heap: &Heap) -> Fallible {
        if self.any_finalizer() {
            (self.members.iter()).for_each(|object| object.advance(Trial::Placed));
            for &object in &self.members {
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
        unsafe { self.condemn_from(0, Colours::Exact, self.runs_user_code) }
    }

    fn any_finalizer(&self) -> bool {
        self.walker.saw_finalizer && self.members.iter().any(|object| object.has_finalizer())
    }
}
