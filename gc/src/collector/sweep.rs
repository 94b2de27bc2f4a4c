//! Dropping garbage: a batch at once, or component by component with a check before each.

use super::Heap;
use super::components::Components;
use super::region::{BATCH, CACHED, Region, doom};
use super::release::UNUSUAL;
use crate::heap::{Flags, Object, OutOfMemory};

impl Region {
    /// Drops every doomed value, and then frees the slots. It does not unwind.
    ///
    /// # Safety
    /// The edge list must hold doomed objects alone, each once.
    pub unsafe fn sweep(&mut self, heap: &Heap) {
        let batch = &mut *self.visitor.edges;
        let ahead = if batch.len() > CACHED {
            BATCH / 2
        } else {
            batch.len()
        };
        for (index, &object) in batch.iter().enumerate() {
            if let Some(later) = batch.get(index + ahead) {
                later.prefetch();
            }
            // SAFETY: it is flagged dead, so no handle reaches its value, and it is listed once.
            unsafe { heap.drop_value(object) };
        }
        let is_naming = heap.ledger.naming.get();
        let mut rest = &batch[..];
        while let [first, others @ ..] = rest {
            let is_plain = |object: Object| {
                object.count() == 1 && object.flags() & UNUSUAL == Flags::DEAD | Flags::MEMBER
            };
            if is_plain(*first) && !is_naming {
                // SAFETY: a plain one is in a page, with no value, and only this batch points at it.
                rest = unsafe { heap.space.free_run(rest, is_plain) };
            } else {
                if let Some(later) = others.get(ahead) {
                    later.prefetch();
                }
                first.decrement();
                first.clear(Flags::MEMBER | Flags::MARKED);
                // SAFETY: its value was dropped above.
                unsafe { heap.bury(*first) };
                rest = others;
            }
        }
        batch.clear();
        heap.drain_queue();
    }

    /// Sweeps the doomed, and then the garbage that marking has left in `open`.
    pub fn sweep_in_order(
        &mut self,
        heap: &Heap,
        components: &mut Components,
    ) -> Result<(), OutOfMemory> {
        if !self.runs_user_code || self.open.is_empty() {
            return self.sweep_together(heap);
        }
        for &object in &self.open {
            object.change(Flags::MEMBER, Flags::HELD | Flags::TANGLED);
        }
        // SAFETY: marking has ended, so only the doomed are left in the edge list.
        unsafe { self.sweep(heap) };
        // An incremental pass may be holding objects too, but only old ones.
        let young_only = self.open.iter().all(|object| !object.has(Flags::OLD));
        components.begin(if young_only { Flags::OLD } else { Flags::NONE });
        while let Some(&object) = self.open.last() {
            components.add(object)?;
            self.open.pop();
        }
        components.search(self, u64::MAX)?;
        while components.take_next(&mut self.open)? {
            self.sweep_component(heap)?;
        }
        Ok(())
    }

    fn sweep_together(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.visitor
            .edges
            .try_reserve(self.open.len())
            .map_err(|_| OutOfMemory)?;
        for &object in &self.open {
            // SAFETY: marking reached none of them, and no user code has run since.
            unsafe { doom(object, object.increment()) };
        }
        self.visitor.edges.append(&mut self.open);
        // SAFETY: marking left only the doomed in the list, and these have just joined them.
        unsafe { self.sweep(heap) };
        Ok(())
    }

    /// Runs the routine on the held objects in `open`, and leaves only their garbage there.
    pub fn check_held(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.count_held(heap)?;
        // SAFETY: they have just been counted.
        unsafe { self.mark(heap) }?;
        self.open.retain(|&object| {
            let survives = object.has(Flags::MARKED);
            if survives {
                // SAFETY: this list holds it, and drops it here.
                unsafe { heap.let_go(object) };
            }
            !survives
        });
        Ok(())
    }

    /// User code has run since the component in `open` was found, so it is checked first.
    fn sweep_component(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.check_held(heap)?;
        if self.any_finalizer() {
            for &object in &self.open {
                object.change(Flags::MEMBER, Flags::HELD);
            }
            for &object in &self.open {
                heap.finalize_garbage(object);
                heap.drain_queue();
            }
            self.check_held(heap)?;
            // A finalizer that sets itself again gets one run in each collection.
            if self.any_finalizer() {
                self.abandon(heap);
                return Ok(());
            }
        }
        self.sweep_together(heap)
    }

    fn any_finalizer(&self) -> bool {
        self.visitor.saw_finalizer && self.open.iter().any(|object| object.has_finalizer())
    }
}
