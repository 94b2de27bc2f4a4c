//! Young collections: trial deletion on what the young candidates reach, up to a budget.

use super::Collector;
use crate::collector::cycle::{Group, LONE_SEEDS, MOST_SEEDS, Region, Scope};
use crate::collector::rc::Heap;
use crate::heap::{Age, Generation, Object, OutOfMemory, Scan};
use std::iter;

/// How many seeds the next group is to have. Small groups that share a fate come in runs, and cost less
/// each when they are counted together.
struct Seeds {
    most: usize,
    was_acyclic: bool,
    /// How many more acyclic groups are to have one seed each.
    lone: usize,
}

impl Seeds {
    const FIRST: Seeds = Seeds {
        most: 1,
        was_acyclic: false,
        lone: 0,
    };

    #[inline(always)]
    fn learn(&mut self, group: Group, size: usize) {
        // An edge from one seed to another hides that they are acyclic.
        if self.was_acyclic && self.most > 1 && group == Group::Open {
            self.lone = LONE_SEEDS;
        }
        self.lone = self.lone.saturating_sub(1);
        self.was_acyclic = group == Group::Acyclic;
        let is_in_a_run = group == Group::Garbage || self.was_acyclic && self.lone == 0;
        self.most = match is_in_a_run && size <= 4 * MOST_SEEDS {
            true => MOST_SEEDS.min(2 * size),
            false => 1,
        };
    }
}

/// Makes a survivor one collection older.
#[inline(always)]
fn age(heap: &Heap, survivor: Object) {
    survivor.dismiss();
    match survivor.is(Age::New) {
        true => survivor.grow_to(Age::Survivor),
        false => heap.promote(survivor),
    }
}

impl Collector {
    /// Makes the oldest `spans` of young candidates due.
    pub fn start_round(&mut self, heap: &Heap, spans: usize) {
        heap.space.candidates.start_round();
        self.due = spans;
    }

    /// Collects from the due candidates, until about `budget` work is done.
    pub fn collect_young(&mut self, heap: &Heap, budget: usize) -> Result<(), OutOfMemory> {
        let mut due = self.due;
        let result = self.collect_some(heap, Generation::Young, Scope::Young, &mut due, budget);
        self.due = due;
        if let Some(pass) = &mut self.pass {
            pass.note_young_collection(heap);
        }
        self.young_collections += u64::from(result.is_ok());
        result
    }

    /// Collects from the oldest `due` spans of a generation, and takes those that it got through off
    /// `due`. Its survivors stay candidates, since what holds them may be garbage outside the region.
    #[inline(always)]
    pub(super) fn collect_some(
        &mut self,
        heap: &Heap,
        generation: Generation,
        scope: Scope,
        due: &mut usize,
        budget: usize,
    ) -> Result<(), OutOfMemory> {
        self.region.begin();
        heap.tracing(
            #[inline(always)]
            || {
                self.count_spans(heap, generation, scope, due, budget)?;
                let region = &mut self.region;
                let survives = |survivor| {
                    age(heap, survivor);
                    if survivor.is_candidate() {
                        heap.space.candidates.insert(survivor);
                    }
                };
                // SAFETY: they have just been counted.
                unsafe { region.mark(heap, survives) }?;
                region.dismiss_acyclic(|survivor| {
                    age(heap, survivor);
                    survivor.withdraw();
                });
                Ok(())
            },
        )?;
        // SAFETY: marking has just ended.
        unsafe { self.region.sweep_in_order(heap, &mut self.components) }
    }

    /// Counts a group from each candidate in the oldest `due` spans, until about `budget` work is done.
    #[inline(always)]
    pub(super) fn count_spans(
        &mut self,
        heap: &Heap,
        generation: Generation,
        scope: Scope,
        due: &mut usize,
        budget: usize,
    ) -> Result<(), OutOfMemory> {
        let (region, candidates) = (&mut self.region, &heap.space.candidates);
        region.walker.refuel(budget.saturating_mul(2));
        let limit = region.walker.work().saturating_add(budget as u64);
        let most_traced = region.walker.effort.traced.saturating_add(budget as u64);
        *due = candidates.spans(generation).min(*due);
        // What is in a refilled span is probably still being built, so a bounded collection leaves it.
        let spares_refilled = scope == Scope::Young && budget < usize::MAX;
        let (mut seeds, mut scan) = (Seeds::FIRST, None);
        loop {
            let start = region.batch.len();
            let is_spent = |region: &Region| region.walker.work() >= limit;
            while region.batch.len() - start < seeds.most {
                if let Some(current) = &mut scan {
                    let most = start + seeds.most - region.batch.len();
                    // SAFETY: a candidate is traceable, and only `trace` has run since the region began.
                    unsafe { region.add_seeds(iter::from_fn(|| Scan::next_idle(current)), most) }?;
                    let is_through = region.batch.len() - start < seeds.most;
                    if let Some(finished) = scan.take_if(|_| is_through) {
                        region.walker.step(finished.finish());
                        *due -= 1;
                    }
                } else if *due == 0 || is_spent(region) {
                    break;
                } else if spares_refilled && candidates.is_oldest_refilled() {
                    candidates.postpone_oldest(generation);
                    *due -= 1;
                } else {
                    // SAFETY: counting frees nothing, and each member that stays a candidate gets a new
                    // card.
                    scan = unsafe { candidates.scan_oldest(generation) };
                }
            }
            let Some(&last) = region.batch[start..].last() else {
                return Ok(());
            };
            let traced = region.walker.effort.traced;
            // SAFETY: they have just been added.
            let group = unsafe { region.add_group(heap, start, scope, budget) }?;
            if matches!(group, Group::Cut { .. }) || region.walker.effort.traced >= most_traced {
                // A scan that is left has given the last seed.
                if let Some(scan) = scan {
                    scan.stop_before(last);
                }
                return Ok(());
            }
            seeds.learn(group, (region.walker.effort.traced - traced) as usize);
        }
    }

    /// Leaves about `budget` work's worth of the due candidates to the next pass, without tracing them.
    pub fn promote_due(&mut self, heap: &Heap, budget: usize) {
        let (walker, candidates) = (&mut self.region.walker, &heap.space.candidates);
        let limit = walker.work().saturating_add(budget as u64);
        self.due = candidates.spans(Generation::Young).min(self.due);
        while self.due > 0 && walker.work() < limit {
            // SAFETY: it frees nothing, and the span's cards become old ones.
            let Some(mut scan) = (unsafe { candidates.scan_oldest(Generation::Young) }) else {
                break;
            };
            let promoted = scan.by_ref().inspect(|each| each.grow_to(Age::Old)).count();
            heap.accounts.add_old(promoted, scan.slot_bytes());
            walker.step(scan.finish_as_old());
            self.due -= 1;
        }
    }
}
