//! Young and full collections: the choice of region, and what becomes of its survivors.

use super::Heap;
use super::components::Components;
use super::incremental::Pass;
use super::nursery::MOST_SPARED;
use super::pacing::Pacer;
use super::region::{BATCH, Group, Region, Scope};
use crate::heap::{Flags, Object, OutOfMemory};
use std::mem;

/// Between pauses, a list keeps room for at most this many objects.
const KEPT_CAPACITY: usize = 32 * 1024;
const RESERVED_CAPACITY: usize = 256;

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
            self.due = heap.suspects.young.replace(mem::take(&mut self.due));
        }
    }

    /// Leaves the newest `count` due suspects for the next round. No others may be listed yet.
    pub fn spare_newest(&mut self, heap: &Heap, count: usize) {
        let mut spared = heap.suspects.young.replace(Vec::new());
        if spared.try_reserve(count).is_ok() {
            spared.extend(self.due.drain(self.due.len() - count..));
        }
        heap.suspects.young.replace(spared);
    }

    /// Ends any round that is under way, and starts one with every young suspect.
    pub fn restart_round(&mut self, heap: &Heap) {
        if heap.suspects.any_young() {
            self.due.drain(..).for_each(|suspect| heap.relist(suspect));
            self.start_round(heap);
        }
    }

    /// Collects from the due suspects, until about `budget` work is done.
    pub fn collect_young(&mut self, heap: &Heap, budget: usize) -> Result<(), OutOfMemory> {
        self.region.begin();
        let limit = self.region.effort.work().saturating_add(budget as u64);
        while !self.due.is_empty() && self.region.effort.work() < limit {
            self.count_from_due(heap, Scope::YOUNG, budget)?;
        }
        self.unlist_doomed(heap);
        self.mark(heap, |survivor| match survivor.has(Flags::AGED) {
            true => heap.promote(survivor),
            false => survivor.set(Flags::AGED),
        })?;
        // An old object may be all that holds a survivor, so it stays a suspect.
        self.dismiss_seeds(|survivor| heap.suspects.add(survivor));
        self.region.sweep_in_order(heap, &mut self.components)
    }

    /// The other suspects of a doomed group would keep their slots. They were listed at about the same
    /// time as its seeds, so most are the newest that are due, or the oldest that were spared.
    #[inline(never)]
    fn unlist_doomed(&mut self, heap: &Heap) {
        let unlist = |suspect: &&Object| {
            let doomed = suspect.is_doomed();
            if doomed {
                suspect.clear(Flags::LISTED);
            }
            doomed
        };
        let unlisted = self.due.iter().rev().take_while(unlist).count();
        self.due.truncate(self.due.len() - unlisted);
        if heap.suspects.young.len() <= MOST_SPARED {
            let mut spared = heap.suspects.young.replace(Vec::new());
            spared.drain(..spared.iter().take_while(unlist).count());
            heap.suspects.young.replace(spared);
        }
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
        self.region.begin();
        loop {
            if !self.due.is_empty() || heap.suspects.any_young() {
                self.start_round(heap);
                self.count_from_due(heap, Scope::ALL, usize::MAX)?;
                continue;
            }
            let mut old = heap.suspects.old.borrow_mut();
            if old.is_empty() {
                break;
            }
            self.due.try_reserve(BATCH).map_err(|_| OutOfMemory)?;
            self.due.extend(old.drain().take(BATCH));
        }
        self.mark(heap, |survivor| heap.promote(survivor))?;
        self.dismiss_seeds(|_proved_alive| {});
        self.region.sweep_in_order(heap, &mut self.components)?;
        // The sweep makes suspects of objects that it then drops, and the lists would keep their slots.
        self.start_round(heap);
        let mut old = heap.suspects.old.take();
        self.due
            .drain(..)
            .chain(old.drain())
            .for_each(|suspect| heap.relist(suspect));
        Ok(())
    }

    /// Takes some of the due suspects, and counts what they add to the region.
    #[inline(always)]
    fn count_from_due(
        &mut self,
        heap: &Heap,
        scope: Scope,
        most: usize,
    ) -> Result<(), OutOfMemory> {
        self.seeds.try_reserve(BATCH).map_err(|_| OutOfMemory)?;
        let rest = self.due.len().saturating_sub(BATCH.min(most));
        let refused = |suspect| match heap.take_suspect(suspect) {
            Some(seed) if seed.has(Flags::MEMBER) => self.seeds.push(seed),
            Some(out_of_scope) => heap.suspects.add(out_of_scope),
            None => {}
        };
        let taken = Flags::LISTED | Flags::QUIET;
        let start = self
            .region
            .add_seeds(&self.due[rest..], scope, taken, refused)?;
        self.region.effort.steps += (self.due.len() - rest) as u64;
        self.due.truncate(rest);

        let (seeds, opened) = (
            self.region.visitor.edges.len() - start,
            self.region.open.len(),
        );
        // SAFETY: the seeds have just been added.
        if seeds > 0 && unsafe { self.region.count_group(start, scope, most) }? == Group::Open {
            self.seeds
                .extend_from_slice(&self.region.open[opened..][..seeds]);
        }
        Ok(())
    }

    /// Marks the region, hands each survivor to `age`, and leaves only garbage in it.
    fn mark(&mut self, heap: &Heap, age: impl Fn(Object)) -> Result<(), OutOfMemory> {
        // SAFETY: both collections come here straight from counting, which drops nothing.
        unsafe { self.region.mark(heap) }?;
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

    /// Gives up for want of memory, but sweeps the groups that are already known to be garbage.
    pub fn salvage(&mut self, heap: &Heap) {
        let doomed = self.region.visitor.edges.iter();
        let doomed = doomed.take_while(|object| object.is_doomed());
        self.seeds.clear();
        self.region.abandon_all_but(doomed.count(), heap);
        // SAFETY: all but the doomed have just left the edge list.
        unsafe { self.region.sweep(heap) };
        self.abandon(heap);
    }

    /// Takes a little working memory while there is some, for the time when there is none.
    pub fn reserve(&mut self, heap: &Heap) {
        heap.releases.queue.borrow_mut().reserve(RESERVED_CAPACITY);
        let Region { visitor, open, .. } = &mut self.region;
        for list in [&mut *visitor.edges, open, &mut self.seeds, &mut self.due] {
            let _only_a_precaution = list.try_reserve(RESERVED_CAPACITY);
        }
    }

    /// Gives back the room that a large collection needed.
    pub fn trim(&mut self) {
        let Region { visitor, open, .. } = &mut self.region;
        for list in [&mut *visitor.edges, open, &mut self.seeds, &mut self.due] {
            if list.is_empty() && list.capacity() > KEPT_CAPACITY {
                *list = Vec::new();
                let _only_a_precaution = list.try_reserve(RESERVED_CAPACITY);
            }
        }
    }
}
