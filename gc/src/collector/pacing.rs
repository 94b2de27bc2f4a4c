//! When to collect, and how much at a time. It goes by bytes and counted work, never by a clock.

use super::collect::Collector;
use super::nursery::Nursery;
use super::probe::Probe;
use super::{CollectionKind, Config, Heap};

/// Pacing is looked at each time this much has been allocated.
const TICK: usize = 4096;
/// A smaller heap than this needs no full collection.
const LEAST_GROWTH: f64 = 1024.0 * 1024.0;
/// This much memory is worth less than the sparser slices that it buys.
const CHEAP_GROWTH: f64 = 16.0 * LEAST_GROWTH;
/// What a pass costs for each object in the heap, at most, in units of work.
const WORK_PER_OBJECT: f64 = 6.0;
/// The pauses of one round of young suspects are this far apart, which still outruns allocation.
const BYTES_PER_YOUNG_WORK: f64 = 8.0;
/// After full collections that free little, `LEAST_GROWTH` is raised up to this many times.
const MOST_PATIENCE: f64 = 16.0;

/// The size of the heap, or a change in it.
#[derive(Clone, Copy)]
struct Level {
    /// Objects' own bytes.
    objects: usize,
    /// Recorded buffers and external bytes.
    buffers: usize,
}

impl Level {
    const ZERO: Level = Level {
        objects: 0,
        buffers: 0,
    };

    fn of(heap: &Heap) -> Level {
        let buffers = heap
            .ledger
            .recorded
            .get()
            .saturating_add(heap.ledger.external.get());
        Level {
            objects: heap.used().bytes,
            buffers,
        }
    }

    fn combine(self, other: Level, each: impl Fn(usize, usize) -> usize) -> Level {
        Level {
            objects: each(self.objects, other.objects),
            buffers: each(self.buffers, other.buffers),
        }
    }

    fn less(self, other: Level) -> Level {
        self.combine(other, usize::saturating_sub)
    }

    fn bytes(self, hidden_per_byte: f64) -> f64 {
        self.objects as f64 * (1.0 + hidden_per_byte) + self.buffers as f64
    }
}

/// Running totals that tell what a piece of work achieved.
#[derive(Clone, Copy)]
pub(super) struct Readings {
    level: Level,
    died_objects: usize,
    died_bytes: usize,
    traced: u64,
    marked: u64,
    work: u64,
    /// The buffers that counting has seen and marking has not.
    pub garbage_buffers: usize,
    small_live_buffers: usize,
}

impl Readings {
    /// The changes since `before`. The level is its fall.
    pub fn since(self, before: Readings) -> Readings {
        let garbage_buffers = self.garbage_buffers.wrapping_sub(before.garbage_buffers);
        Readings {
            level: before.level.less(self.level),
            died_objects: self.died_objects.wrapping_sub(before.died_objects),
            died_bytes: self.died_bytes.wrapping_sub(before.died_bytes),
            traced: self.traced - before.traced,
            marked: self.marked - before.marked,
            work: self.work - before.work,
            garbage_buffers: (garbage_buffers as isize).max(0) as usize,
            small_live_buffers: self
                .small_live_buffers
                .wrapping_sub(before.small_live_buffers),
        }
    }
}

/// What one kind of collection goes by.
struct Generation {
    /// The lowest level since the last collection.
    floor: Level,
    /// The unrecorded buffer bytes that sweeps have found for each byte of dead objects.
    hidden_per_byte: f64,
    probe: Probe,
}

impl Generation {
    const NEW: Generation = Generation {
        floor: Level::ZERO,
        hidden_per_byte: 0.0,
        probe: Probe::new(),
    };

    fn growth(&mut self, level: Level) -> f64 {
        self.floor = self.floor.combine(level, usize::min);
        level.less(self.floor).bytes(self.hidden_per_byte)
    }

    /// Learns at once, and forgets slowly.
    fn learn(&mut self, garbage_buffers: usize, freed: Level, died_bytes: usize) {
        let hidden = garbage_buffers.saturating_sub(freed.buffers) as f64;
        let seen = if died_bytes == 0 {
            0.0
        } else {
            hidden / died_bytes as f64
        };
        self.hidden_per_byte = seen.max(self.hidden_per_byte / 2.0);
    }
}

/// The account of the full collection that is under way, or of the last one.
struct FullAccount {
    level_at_start: Level,
    freed: Level,
    died_bytes: usize,
    small_live_buffers: usize,
    work_per_byte: f64,
    /// The work that allocation has earned, and no slice has done yet.
    debt: f64,
}

impl FullAccount {
    const NEW: FullAccount = FullAccount {
        level_at_start: Level::ZERO,
        freed: Level::ZERO,
        died_bytes: 0,
        small_live_buffers: 0,
        work_per_byte: 0.0,
        debt: 0.0,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    Young,
    Promote,
    Slice,
}

pub(super) struct Pacer {
    young: Generation,
    full: Generation,
    account: FullAccount,
    /// The running totals of allocation, at the last tick.
    allocated: Level,
    nursery: Nursery,
    /// What has been allocated since the last work on young suspects.
    young_credit: f64,
    /// Multiplies `LEAST_GROWTH`. Data that is in use when it is traced often dies a little later.
    patience: f64,
    last_job: Job,
}

impl Pacer {
    pub const fn new() -> Pacer {
        Pacer {
            young: Generation::NEW,
            full: Generation::NEW,
            account: FullAccount::NEW,
            allocated: Level::ZERO,
            nursery: Nursery::new(),
            young_credit: 0.0,
            patience: 1.0,
            last_job: Job::Young,
        }
    }

    /// How far the heap may grow between the end of one full collection and the start of the next.
    fn full_growth(&self, config: &Config) -> f64 {
        let survived = self.full.floor.bytes(0.0) + self.account.small_live_buffers as f64;
        (survived * (config.growth_factor - 1.0)).max(LEAST_GROWTH * self.patience)
    }

    pub fn start_full(&mut self, heap: &Heap) {
        // The pass is to end within half the growth that started it, and within half the heap's size.
        let level_at_start = Level::of(heap);
        let (config, level) = (heap.config.get(), level_at_start.bytes(0.0));
        let growth = self
            .full_growth(&config)
            .max(level - level / config.growth_factor);
        let runway = growth.max(CHEAP_GROWTH).min(level).max(LEAST_GROWTH) / 2.0;
        let work_per_byte = WORK_PER_OBJECT * heap.used().objects as f64 / runway;
        self.account = FullAccount {
            level_at_start,
            work_per_byte,
            ..FullAccount::NEW
        };
    }

    pub fn note_full_work(&mut self, done: Readings) {
        let account = &mut self.account;
        account.freed = account.freed.combine(done.level, usize::saturating_add);
        account.died_bytes = account.died_bytes.saturating_add(done.died_bytes);
        account.small_live_buffers = account
            .small_live_buffers
            .saturating_add(done.small_live_buffers);
        account.debt = (account.debt - done.work as f64).max(0.0);
        // Old garbage that goes must not hide young garbage that comes.
        self.young.floor = self.young.floor.less(done.level);
    }

    pub fn end_full(&mut self, heap: &Heap, garbage_buffers: usize) {
        let account = &self.account;
        // What was allocated during the pass has not survived anything yet.
        let survived = account.level_at_start.less(account.freed);
        self.full.floor = survived.combine(Level::of(heap), usize::min);
        self.full
            .learn(garbage_buffers, account.freed, account.died_bytes);
        // The slots of suspects that had died by themselves are no reason to have traced the rest.
        let freed =
            account.died_bytes as f64 + account.freed.buffers as f64 + garbage_buffers as f64;
        self.patience = match freed < LEAST_GROWTH / 16.0 {
            true => (self.patience * 2.0).min(MOST_PATIENCE),
            false => 1.0,
        };
    }

    pub fn note_young_work(&mut self, done: Readings) {
        self.young
            .learn(done.garbage_buffers, done.level, done.died_bytes);
        self.nursery.note(done.marked, done.died_objects);
    }

    pub fn end_round(&mut self, heap: &Heap) {
        self.young.floor = Level::of(heap);
    }

    /// After a collection that failed, waits for the heap to grow before the next.
    pub fn give_up(&mut self, heap: &Heap) {
        self.end_round(heap);
        self.full.floor = Level::of(heap);
    }

    /// Adds the work that the allocation since the last tick has earned.
    fn run_up_debt(&mut self, heap: &Heap) {
        let ledger = &heap.ledger;
        let allocated = Level {
            objects: ledger.allocated().bytes,
            buffers: ledger.charged.get(),
        };
        let new = allocated.combine(self.allocated, usize::wrapping_sub);
        self.allocated = allocated;
        self.young_credit += new.bytes(self.young.hidden_per_byte);
        self.account.debt += new.bytes(self.full.hidden_per_byte) * self.account.work_per_byte;
    }

    /// The bytes to the next tick, which are fewer when each brings many hidden ones.
    fn allowance(&self, config: &Config) -> usize {
        let hidden_per_byte = self.young.hidden_per_byte.max(self.full.hidden_per_byte);
        TICK.min((config.young_bytes as f64 / (1.0 + hidden_per_byte)) as usize)
    }
}

impl Collector {
    pub fn readings(&self, heap: &Heap) -> Readings {
        let (died, region) = (heap.died(), &self.region);
        Readings {
            level: Level::of(heap),
            died_objects: died.objects,
            died_bytes: died.bytes,
            traced: region.effort.traced,
            marked: region.effort.marked,
            work: region.effort.work(),
            garbage_buffers: region.visitor.owned_bytes.wrapping_sub(region.marked_bytes),
            small_live_buffers: region.marked_small_bytes,
        }
    }

    /// The work on young suspects that is due, if any. It starts a round when need be.
    fn young_job(&mut self, heap: &Heap, config: &Config, level: Level) -> Option<Job> {
        let pacer = &mut self.pacer;
        let growth = pacer.young.growth(level);
        if self.due.is_empty() {
            if !heap.suspects.any_young() {
                pacer.young.floor = level;
                return None;
            }
            let nursery = pacer.nursery.bytes(config);
            let hides_much = growth < nursery && pacer.young.probe.young(heap) >= nursery * 4.0;
            if growth < nursery && !hides_much {
                return None;
            }
            // Skipping is cheap only while the growth is mostly objects, not their buffers.
            let are_objects = level.less(pacer.young.floor).objects as f64 >= nursery / 4.0;
            let may_wait = are_objects && !hides_much;
            pacer.nursery.start_round(may_wait);
            self.start_round(heap);
            if may_wait {
                self.spare_newest(heap, self.pacer.nursery.spared(self.due.len()));
            }
        } else if pacer.young_credit < config.young_work() as f64 * BYTES_PER_YOUNG_WORK {
            return None;
        }
        Some(match self.pacer.nursery.is_skipping() {
            true => Job::Promote,
            false => Job::Young,
        })
    }

    fn is_slice_due(&mut self, heap: &Heap, config: &Config, level: Level) -> bool {
        let pacer = &mut self.pacer;
        pacer.run_up_debt(heap);
        let growth = pacer.full.growth(level);
        let hidden = pacer.full.probe.old(heap);
        if self.pass.is_some() {
            pacer.account.debt += hidden * pacer.account.work_per_byte;
            return pacer.account.debt >= config.slice_work() as f64;
        }
        let enough = pacer.full_growth(config);
        heap.suspects.any_old() && (growth >= enough || hidden >= enough * 2.0)
    }

    /// The next job, and whether another is waiting. The two kinds take turns.
    fn choose_job(&mut self, heap: &Heap, config: &Config) -> Option<(Job, bool)> {
        let level = Level::of(heap);
        let slice = self.is_slice_due(heap, config, level).then_some(Job::Slice);
        let young = self.young_job(heap, config, level);
        let job = if self.pacer.last_job == Job::Slice {
            young.or(slice)
        } else {
            slice.or(young)
        }?;
        self.pacer.last_job = job;
        if job != Job::Slice {
            self.pacer.young_credit = 0.0;
        }
        Some((job, slice.is_some() && young.is_some()))
    }
}

impl Heap {
    /// Does the automatic work that is due, and returns the bytes to allocate before the next call.
    pub(super) fn pace(&self) -> usize {
        let config = self.config.get();
        if !self.may_collect_unasked() || self.is_collecting() {
            return TICK;
        }
        if config.stress {
            self.collect_all().resume();
            return 0;
        }
        if !config.automatic {
            return usize::MAX / 2;
        }
        let quota = Some(config.pause_work / 4 + 1);
        if self.releases.has_backlog() {
            self.pause(CollectionKind::Incremental, quota, |_| Ok(()))
                .resume();
            return TICK / 8;
        }
        let chosen = self.collector.borrow_mut().choose_job(self, &config);
        match chosen {
            None => {}
            Some((Job::Promote, _)) => {
                let mut collector = self.collector.borrow_mut();
                collector.promote_due(self, config.young_work());
                collector.pacer.end_round(self);
            }
            Some((Job::Young, _)) => {
                let young =
                    |collector: &mut Collector| collector.run_young(self, config.young_work());
                self.pause(CollectionKind::Young, quota, young).resume();
            }
            Some((Job::Slice, _)) => {
                let slice = |collector: &mut Collector| {
                    let debt = if collector.pass.is_some() {
                        collector.pacer.account.debt
                    } else {
                        0.0
                    };
                    let budget = (debt as usize).clamp(config.slice_work(), config.pause_work);
                    collector.run_slice(self, budget)
                };
                self.pause(CollectionKind::Incremental, quota, slice)
                    .resume();
            }
        }
        let Collector { pacer, pass, .. } = &*self.collector.borrow();
        let is_behind = pass.is_some() && pacer.account.debt >= config.pause_work as f64;
        let another_waits = chosen.is_some_and(|(_, another)| another);
        pacer.allowance(&config)
            / if is_behind {
                32
            } else if another_waits {
                4
            } else {
                1
            }
    }
}
