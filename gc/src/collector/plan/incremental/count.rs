//! The first stages of a pass: taking the candidates as seeds, and counting what they reach.

use super::{Pass, Slice, Stage};
use crate::collector::cycle::{BATCH, Colours, Region, Scope};
use crate::heap::{Fallible, Hold, Object, Queue, Role, Trial};

/// Garbage is swept in batches of about this many, so that each object is still in the cache.
const SWEEP_BATCH: usize = 256;

impl Pass {
    /// Young collections move candidates only to later queues, so taking the queues in order misses none.
    pub(super) fn enlist(&mut self, slice: &mut Slice, queue: Queue, spans: usize) -> Fallible {
        let candidates = &slice.heap.space.candidates;
        if spans == 0 {
            let next = Queue::ALL.get(queue as usize + 1);
            self.stage = next.map_or(Stage::Count, |&next| {
                Stage::Enlist(next, candidates.spans(next))
            });
            // The program runs before the count, to show which seeds it is using.
            slice.limit = next.map_or(0, |_| slice.limit);
            return Ok(());
        }
        let enlist = |candidate: Object| {
            // It may be a seed already, that has lost another handle since.
            if candidate.is(Hold::Free) {
                self.seeds.push(candidate)?;
                candidate.pin();
            }
            candidate.withdraw();
            Ok(())
        };
        // SAFETY: it frees nothing, and no candidate that it gets stays one.
        (slice.region.walker).step(unsafe { candidates.drain_oldest(queue, enlist) }?);
        self.stage = Stage::Enlist(queue, spans - 1);
        Ok(())
    }

    /// Counts groups, and sweeps those that are garbage.
    pub(super) fn count(&mut self, slice: &mut Slice) -> Fallible {
        slice.heap.tracing(|| {
            while matches!(self.stage, Stage::Count)
                && slice.has_budget()
                && slice.region.sweep.unswept().len() < SWEEP_BATCH
            {
                self.count_some(slice)?;
            }
            Ok(())
        })?;
        // Only a member is sure to keep its slot through the sweep.
        slice.region.exits.retain(|exit| exit.is(Trial::Counted));
        slice.sweep();
        // The handles that those members have just lost are no sign that the program is using them.
        slice.region.exits.iter().for_each(|exit| exit.withdraw());
        slice.region.park_exits(slice.heap);
        Ok(())
    }

    /// Goes on with the group that is being counted, or starts the next.
    #[inline(always)]
    fn count_some(&mut self, slice: &mut Slice) -> Fallible {
        let (heap, region) = (slice.heap, &mut *slice.region);
        let is_waiting = region.group.next < region.members.len();
        let is_new = !is_waiting && region.huge.is_empty();
        let mut limit = slice.limit;
        if is_new {
            region.walker.step(1);
            (self.seeds.peek_near(BATCH / 2)).inspect(|ahead| ahead.prefetch_value());
            let Some(seed) = self.seeds.top() else {
                self.stage = Stage::Mark;
                return Ok(());
            };
            // One that has become a candidate again was in use after the pass began, and is left to the next.
            let is_in_use = seed.is_candidate() && !seed.has_back_door();
            let starts_a_group = seed.is(Trial::Idle) && seed.is_traceable() && !is_in_use;
            if starts_a_group {
                region.open_group();
                // SAFETY: checked just above.
                unsafe { region.add_seed(seed, Colours::Guess) }?;
            }
            self.seeds.pop();
            seed.unpin();
            if !starts_a_group {
                if is_in_use && seed.is(Role::Candidate) {
                    heap.space.candidates.enqueue(seed);
                }
                // SAFETY: it has left the seeds.
                unsafe { heap.free_if_zombie(seed) };
                return Ok(());
            }
            self.before_window = None;
            limit = limit.max(region.walker.work() + slice.budgets.group as u64);
            region.walker.take_user_code();
        } else if !is_waiting {
            region.trace_window(slice.budgets.work)?;
            self.before_window = Some((region.members.len(), region.huge.len()));
        }
        region.walker.refuel(slice.budgets.group);
        let started = region.walker.traced;
        let is_spent =
            |region: &Region| region.walker.work() >= limit && region.walker.traced > started;
        // SAFETY: a guess asks nothing of its caller.
        if !unsafe { region.count(heap, Colours::Guess, Scope::ALL, is_spent) }? {
            return Ok(());
        }
        let is_tree = !region.group.has_join;
        match (is_tree, region.huge.len(), self.before_window) {
            (true, 0, _) => self.prune(slice, slice.region.group.start),
            // What one window reaches can go while it is still in the cache.
            (true, huge, Some((start, before))) if huge == before => self.prune(slice, start),
            (false, 0, _) if is_new => {
                // SAFETY: the group has been counted from its seed on within this call.
                unsafe { region.try_condemn_group(heap, Colours::Guess) }.map(drop)
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn prune(&mut self, slice: &mut Slice, start: usize) -> Fallible {
        self.stage = Stage::Prune(start);
        while let Some(&member) = slice.region.members[start..].last() {
            // One handle means one edge, which has been followed, so nothing will ask about it again.
            let is_seed = slice.region.members.len() - 1 == slice.region.group.start;
            let is_forgotten = member.count() <= 1 && member.is(Hold::Free) && !is_seed;
            if !is_forgotten {
                self.acyclic.push(member)?;
                member.advance(Trial::Marked);
            }
            slice.pop_member();
            if is_forgotten {
                // SAFETY: it has just left its list.
                unsafe { slice.dismiss(member) };
            }
            if !slice.has_budget() {
                return Ok(());
            }
        }
        (slice.region.group.next, self.stage) = (start, Stage::Count);
        Ok(())
    }
}
