//! The last stages of a pass: checking each component that it guesses to be garbage, and sweeping it.

use super::{Pass, Slice, Stage};
use crate::collector::cycle::{BATCH, Component};
use crate::heap::{Link, OutOfMemory, Trial};

impl Pass {
    pub(super) fn recount(
        &mut self,
        slice: &mut Slice,
        mut index: usize,
        mut handles: u64,
    ) -> Result<(), OutOfMemory> {
        while let Some(object) = self.components.peek(index) {
            // One root keeps a whole component alive only if no edge in it needs a second owner. An
            // entry that has died since the search still stands for such an edge.
            if object.is(Link::Entry) {
                return self.sweep_component(slice);
            }
            if !slice.has_budget() {
                self.stage = Stage::Recount { index, handles };
                return Ok(());
            }
            slice.region.walker.step(1);
            (self.components.peek(index + BATCH)).inspect(|ahead| ahead.prefetch());
            object.advance(Trial::Counted);
            (index, handles) = (index + 1, handles + u64::from(object.count()));
        }
        match self.components.next() {
            Some(Component { inner_edges, .. }) if inner_edges == handles => {
                self.sweep_recounted(slice)
            }
            _ => {
                self.stage = Stage::Spare;
                Ok(())
            }
        }
    }

    pub(super) fn spare(&mut self, slice: &mut Slice) {
        let taken = self.components.take_one();
        if let Some((object, _)) = taken {
            // SAFETY: the search held it, and has handed it over.
            unsafe { slice.heap.let_go(object) };
        }
        if taken.is_none_or(|(_, is_last)| is_last) {
            self.stage = Stage::Sweep;
        }
    }

    fn sweep_recounted(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, region) = (slice.heap, &mut *slice.region);
        self.stage = Stage::Sweep;
        // SAFETY: sifting left no object `Counted`, and only the recount has made any so since.
        if !heap.tracing(|| unsafe { region.take_if_dead(heap, &mut self.components) })? {
            return self.sweep_taken(slice);
        }
        // SAFETY: it has just been checked.
        unsafe { region.condemn_open(Trial::Counted) }?;
        slice.sweep();
        Ok(())
    }

    pub(super) fn sweep_component(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        self.stage = Stage::Sweep;
        self.components.take_next(&mut slice.region.open)?;
        self.sweep_taken(slice)
    }

    /// Checks the component in `open`, and sweeps what is garbage.
    fn sweep_taken(&mut self, slice: &mut Slice) -> Result<(), OutOfMemory> {
        let (heap, region) = (slice.heap, &mut *slice.region);
        let is_fresh = self.components.len() >= slice.stale_components;
        let size = region.open.len();
        region.check_placed(heap)?;
        let is_untouched = || region.open.iter().all(|object| object.is_untouched());
        let is_whole = || region.open.len() == size && (size == 1 || is_untouched());
        if region.runs_user_code && !is_fresh && !region.open.is_empty() && !is_whole() {
            // It may have split since it was found, and `Drop`s would see the order of the parts.
            slice.stale_components = self.components.len();
            self.components.adopt(&mut region.open)?;
            self.components.search(heap, region, u64::MAX)?;
            return self.sweep_component(slice);
        }
        // SAFETY: it has just been checked.
        unsafe { region.finalize_and_condemn(heap) }?;
        slice.sweep();
        Ok(())
    }
}
