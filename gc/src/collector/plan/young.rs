//! Young collections: a quick *look* at each candidate that waits for one.
//!
//! A look at young candidates stays among young objects, which it leaves older, so it costs a constant for
//! each object made. A look at an old one may lead into any amount of live data. So it is short, and is
//! paid for out of credit.

use super::{Cause, Collector};
use crate::collector::cycle::{BATCH, Promoted, Region, Scope, Verdict};
use crate::collector::pacer::Looks;
use crate::collector::rc::Heap;
use crate::heap::{Among, End, Fallible, Generation, Object, Queue, try_reserve};

/// Candidates that lie side by side tend to share a fate, and a group has a fixed cost. So a group has up to
/// this many seeds.
const MOST_SEEDS: usize = 2 * BATCH;

impl Collector {
    /// Looks at the candidates that wait, for about `budget` work in each generation. Says whether it left
    /// some for lack of that.
    #[inline(always)]
    pub fn collect_young(&mut self, heap: &Heap, budget: usize, cause: Cause) -> Fallible<bool> {
        // While objects of unknown size are being made, or buffers are being discovered, a pass may come too late.
        let is_urgent = heap.accounts.any_opaque.take() || self.pacer.rounds.are_shortened();
        // With a backlog, the newest candidates come first, so that new garbage does not wait for it.
        let is_behind = self.pacer.rounds.has_more;
        let (region, looks) = (&mut self.region, &mut self.pacer.looks);
        if is_urgent && !looks.has_credit() {
            looks.note_opaque();
        }
        let has_more = heap.tracing(|| {
            let (credit, mut has_more) = (*looks, false);
            region.begin();
            // The old come first, since their groups may take in young objects, but not the other way round.
            if cause == Cause::Pacer && heap.space.candidates.spans(Queue::Old) > 0 {
                // The newest are the likeliest to be in use. But a backlog of live ones must not hold them up.
                let end = if is_urgent { End::Newest } else { End::Oldest };
                has_more = look_at_old(heap, region, looks, budget, end)?;
            }
            let may_skip = cause == Cause::Pacer && !is_urgent;
            let end = if is_behind { End::Newest } else { End::Oldest };
            has_more |= look_at_young(heap, region, looks, budget, may_skip, end)?;
            if !region.is_empty() {
                let promoted = match cause {
                    Cause::Pacer => Promoted::Candidates,
                    Cause::Program => Promoted::None,
                };
                // SAFETY: they have just been counted.
                unsafe { region.keep_garbage(heap, promoted) }?;
                looks.refund(credit, region.members.len(), is_urgent);
                if region.members.iter().any(|dead| !dead.is_old()) {
                    looks.note_useful();
                }
            }
            Ok(has_more)
        })?;
        // SAFETY: marking has just ended.
        unsafe { region.sweep_in_order(heap, &mut self.components) }?;
        Ok(has_more)
    }
}

/// Says whether the budget ran out.
#[inline(never)]
fn look_at_young(
    heap: &Heap,
    region: &mut Region,
    looks: &mut Looks,
    budget: usize,
    mut may_skip: bool,
    end: End,
) -> Fallible<bool> {
    let limit = region.walker.work().saturating_add(budget as u64);
    let mut buffer = [Object::DANGLING; MOST_SEEDS];
    let (mut sampled_size, mut sample_reach) = (None, None);
    // SAFETY: counting frees nothing, and each candidate that it passes is parked or becomes a member.
    while let Some(mut scan) = unsafe { heap.space.candidates.scan(Queue::Young, end) } {
        while !scan.is_through() {
            let is_skipping = may_skip && looks.are_wasted_on_the_young();
            if is_skipping && sampled_size == Some(scan.slot_bytes()) {
                for &mut seed in scan.next_waiting(Generation::Young, &mut buffer) {
                    heap.park_unseen(seed);
                }
                continue;
            }
            // While most are skipped, one candidate of each size still gets a look.
            let (most, reach) = if is_skipping {
                let reach = *sample_reach.get_or_insert_with(|| looks.next_sample_reach());
                (1, reach.min(budget))
            } else {
                (MOST_SEEDS, budget)
            };
            let seeds = scan.next_waiting(Generation::Young, &mut buffer[..most]);
            let Some(&last) = seeds.last() else { break };
            let (before, exits) = (region.walker.traced, region.exits.len());
            // SAFETY: they wait for a look, and only `trace` has run since the region began.
            let verdict = unsafe { region.add_group(heap, seeds, Scope::YOUNG, reach) }?;
            match verdict {
                Verdict::Open => looks.note_wasted(region.walker.traced - before),
                // Parking these would bring a pass where none is needed.
                Verdict::Acyclic => may_skip &= region.exits.len() > exits,
                Verdict::Garbage => looks.note_useful(),
            }
            sampled_size = Some(scan.slot_bytes());
            if region.walker.work() >= limit && !scan.is_through() {
                scan.stop_before(last);
                return Ok(true);
            }
        }
        region.walker.step(scan.finish());
        if region.walker.work() >= limit {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Looks at old candidates for as long as there is credit. Says whether the budget ran out first.
#[inline(never)]
pub(super) fn look_at_old(
    heap: &Heap,
    region: &mut Region,
    looks: &mut Looks,
    budget: usize,
    end: End,
) -> Fallible<bool> {
    let limit = region.walker.work().saturating_add(budget as u64);
    let (mut buffer, mut most) = ([Object::DANGLING; MOST_SEEDS], 1);
    if !looks.has_credit() {
        return Ok(false);
    }
    while looks.may_go_on() {
        // SAFETY: counting frees nothing, and each candidate that it passes is parked or becomes a member.
        let Some(mut scan) = (unsafe { heap.space.candidates.scan(Queue::Old, end) }) else {
            break;
        };
        let condemned = region.sweep.unswept().len();
        while !scan.is_through() {
            // No group of this size could account for all the handles of an object that has more.
            let (reach, is_curious) = (looks.reach(), looks.has_credit_to_spare());
            let scope = Scope {
                among: Among::Unpinned,
                most_handles: u32::try_from(reach).unwrap_or(u32::MAX),
            };
            let waiting = scan.next_waiting(Generation::Old, &mut buffer[..most]);
            let mut suspects = 0;
            for index in 0..waiting.len() {
                let seed = waiting[index];
                // One that has as many handles as when it was last seen is seldom garbage.
                if (is_curious || seed.has_fallen()) && seed.count() <= scope.most_handles {
                    waiting[suspects] = seed;
                    suspects += 1;
                } else {
                    heap.park_unseen(seed);
                }
            }
            let seeds = &waiting[..suspects];
            let Some(&last) = seeds.last() else { continue };
            let (work, traced) = (region.walker.work(), region.walker.traced);
            // SAFETY: they wait for a look, and only `trace` has run since the region began.
            let verdict = unsafe { region.add_group(heap, seeds, scope, reach) }?;
            let is_small = (region.walker.traced - traced) as usize <= reach / 4;
            most = match verdict {
                Verdict::Garbage | Verdict::Acyclic if is_small => MOST_SEEDS.min(4 * most),
                _ => 1,
            };
            if verdict != Verdict::Garbage {
                // They are likely to be in use. Parked, they cost nothing when they are cloned and dropped again.
                try_reserve(&mut region.exits, seeds.len())?;
                region.exits.extend(seeds);
                // Marking will cost as much again.
                looks.pay(2 * (region.walker.work() - work));
            }
            if (!looks.may_go_on() || region.walker.work() >= limit) && !scan.is_through() {
                scan.stop_before(last);
                return Ok(looks.may_go_on());
            }
        }
        let before = region.walker.work();
        region.walker.step(scan.finish() + 1);
        if region.sweep.unswept().len() == condemned {
            looks.pay(region.walker.work() - before);
        }
        if region.walker.work() >= limit {
            return Ok(true);
        }
    }
    Ok(false)
}
