//! Young and full collections: the choice of region, and what becomes of its survivors.

use super::Heap;
use super::components::Components;
use super::incremental::Pass;
use super::pacing::Pacer;
use super::region::{Group, Region, Scope};
use crate::heap::{Flags, Object, OutOfMemory, try_push};
use std::mem;

/// Between pauses, a list keeps room for at most this many objects.
const KEPT_CAPACITY: usize = 32 * 1024;

pub(super) struct Collector {
    pub region: Region,
    pub components: Components,
    /// The young suspects that the current round has yet to look at. A round may take many pauses.
    pub due: Vec<Object>,
    /// The suspects of the region that are not known to be garbage. Each is a member.
    seeds: Vec<Object>,
    pub pass: Option<Pass>,
    pub pacer: Pacer,
}

impl Collector {
    pub const fn new() -> Collector {
        Collector {
            region: Region::new(),
            components: Components::new(),
            due: Vec::new(),
            seeds: Vec::new(),
            pass: None,
            pacer: Pacer::new(),
        }
    }

    pub fn any_suspects(&self, heap: &Heap) -> bool {
        !self.due.is_empty() || heap.suspects.any_young() || heap.suspects.any_old()
    }

    /// Makes the young suspects due, unless a round is under way.
    pub fn start_round(&mut self, heap: &Heap) {
        if self.due.is_empty() {
            mem::swap(&mut self.due, &mut heap.suspects.young.borrow_mut());
        }
    }

    /// Ends any round that is under way, and starts one with every young suspect.
    pub fn restart_round(&mut self, heap: &Heap) {
        self.due.drain(..).for_each(|suspect| heap.relist(suspect));
        self.start_round(heap);
    }

    /// Collects from the due suspects, until about `budget` work is done.
    pub fn collect_young(&mut self, heap: &Heap, budget: usize) -> Result<(), OutOfMemory> {
        self.region.begin();
        let limit = self.region.effort.work().saturating_add(budget as u64);
        while let Some(suspect) = self.due.pop() {
            let opened = self.region.open.len();
            if self.count_from(heap, suspect, Scope::YOUNG, budget)? == Some(Group::Truncated) {
                // No young collection can see all of it, so a second one would be wasted.
                self.region.open[opened..]
                    .iter()
                    .for_each(|member| member.set(Flags::AGED));
            }
            if self.region.effort.work() >= limit {
                break;
            }
        }
        self.mark(heap, |survivor| match survivor.has(Flags::AGED) {
            true => heap.promote(survivor),
            false => survivor.set(Flags::AGED),
        })?;
        // An old object may be all that holds a survivor, so it stays a suspect.
        self.dismiss_seeds(|survivor| heap.suspects.add(survivor));
        self.region.sweep_in_order(heap, &mut self.components)
    }

    /// Leaves up to `budget` due suspects to the next full collection, without tracing them.
    pub fn promote_due(&mut self, heap: &Heap, budget: usize) {
        for suspect in self.due.drain(self.due.len().saturating_sub(budget)..) {
            if let Some(suspect) = heap.take_suspect(suspect) {
                heap.promote(suspect);
                heap.suspects.add(suspect);
            }
        }
    }

    pub fn collect_full(&mut self, heap: &Heap) -> Result<(), OutOfMemory> {
        self.abandon(heap);
        heap.recover_lost_suspects();
        self.restart_round(heap);
        self.region.begin();
        while let Some(suspect) = self
            .due
            .pop()
            .or_else(|| heap.suspects.old.borrow_mut().pop())
        {
            self.count_from(heap, suspect, Scope::ALL, usize::MAX)?;
        }
        self.mark(heap, |survivor| heap.promote(survivor))?;
        self.dismiss_seeds(|_proved_alive| {});
        self.region.sweep_in_order(heap, &mut self.components)?;
        heap.purge_suspects();
        Ok(())
    }

    /// Takes a suspect that has left its list, and counts what it adds to the region.
    #[inline(always)]
    fn count_from(
        &mut self,
        heap: &Heap,
        suspect: Object,
        scope: Scope,
        most: usize,
    ) -> Result<Option<Group>, OutOfMemory> {
        self.region.effort.steps += 1;
        let Some(seed) = heap.take_suspect(suspect) else {
            return Ok(None);
        };
        let mut group = None;
        if !seed.has(Flags::MEMBER) {
            if !scope.admits(seed) {
                heap.suspects.add(seed);
                return Ok(None);
            }
            // SAFETY: `take_suspect` gives only traceable objects.
            let counted = unsafe { self.region.count_group(seed, scope, most) };
            group = Some(counted.inspect_err(|_| heap.suspects.add(seed))?);
        }
        if group != Some(Group::Doomed) {
            try_push(&mut self.seeds, seed)?;
        }
        Ok(group)
    }

    /// Marks the region, hands each survivor to `age`, and leaves only garbage in it.
    fn mark(&mut self, heap: &Heap, age: impl Fn(Object)) -> Result<(), OutOfMemory> {
        self.region.mark(heap)?;
        self.region.open.retain(|&member| {
            let survives = member.has(Flags::MARKED);
            if survives {
                member.clear(Flags::MEMBER | Flags::MARKED);
                age(member);
            }
            !survives
        });
        Ok(())
    }

    fn dismiss_seeds(&mut self, survived: impl Fn(Object)) {
        self.seeds
            .drain(..)
            .filter(|seed| !seed.has(Flags::MEMBER))
            .for_each(survived);
    }

    /// Gives up whatever is under way. Nothing is freed on its account, and no suspect is forgotten.
    pub fn abandon(&mut self, heap: &Heap) {
        self.seeds.clear();
        self.region.abandon(heap);
        self.components.abandon(heap);
        if let Some(pass) = self.pass.take() {
            pass.abandon(heap);
        }
    }

    /// Gives back the room that a large collection needed.
    pub fn trim(&mut self) {
        let Region { visitor, open, .. } = &mut self.region;
        for list in [&mut *visitor.edges, open, &mut self.seeds, &mut self.due] {
            if list.is_empty() && list.capacity() > KEPT_CAPACITY {
                *list = Vec::new();
            }
        }
    }
}
