//! When to collect, and how much at a time. Counters go in and a decision comes out: the pacer has no
//! clock but the bytes allocated, and does not touch the heap.
//!
//! Allocation earns credit, each pass is paid for out of it, and no slice starts while it is spent. So
//! whatever starts passes, their work is bounded by a constant times what is allocated. The exception is a
//! pass for a pile of opaque objects, which the pile pays for.

mod config;
mod constants;
mod looks;
mod readings;
mod rounds;

pub use config::Config;
pub(super) use constants::UNSIZED_PER_CHECK;
pub(super) use looks::Looks;
pub(super) use readings::{Gauges, Tally};

use constants::*;
use rounds::Rounds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    /// Do this much work on what earlier pauses left, and on the pass if there is one.
    Slice(usize),
    /// Start a pass, and do this much work on it.
    StartPass(usize),
    /// Collect everything in one pause.
    Full,
}

/// The account of the full collection that is under way.
#[derive(Clone, Copy)]
struct Account {
    start: Gauges,
    is_for_turnover: bool,
    done: Tally,
    /// The most that has been allocated between two ticks.
    longest_stride: f64,
}

/// What growth is measured from: what the last full collection left, or less if the heap has since shrunk.
#[derive(Default)]
struct Floor {
    bytes: usize,
    /// The part of those that samples stand for. It earns no room to grow, since buffers may have shrunk unseen.
    sampled: usize,
    objects: usize,
    opaque: usize,
    /// The work that it spent on live data.
    wasted_work: f64,
}

#[derive(Default)]
pub(super) struct Pacer {
    pub rounds: Rounds,
    pub looks: Looks,
    /// What the gauges' clock and their count of objects said at the last tick.
    last_tick: (usize, usize),
    /// The work on passes that allocation has paid for, and no job has done yet.
    credit: f64,
    /// What was last taken from that.
    last_cost: f64,
    account: Option<Account>,
    floor: Floor,
    /// The buffers that are too small to record, for each object that young collections have lately traced.
    /// A sample is weighed soon after it is made, so only these show buffers that are filled late.
    small_per_object: f64,
    /// The opaque objects that the last young collection left, and the least rise in them that starts a pass.
    opaque: usize,
    least_pile: usize,
    /// The objects made since the last full collection.
    turnover: f64,
    /// The passes that turnover has started, since one last freed much.
    vain_passes: u8,
}

impl Pacer {
    /// Whether no job has started without credit. Each may overdraw by its own cost.
    #[cfg(gc_verify)]
    pub fn is_within_its_means(&self) -> bool {
        self.credit + self.last_cost >= 0.0
    }

    /// Takes in a young collection, or with an empty tally that there was nothing for one to do.
    #[inline]
    pub fn end_round(&mut self, clock: usize, opaque: usize, done: Tally, has_more: bool) {
        self.rounds.end(clock, done, has_more);
        self.looks.note_deaths(done.dead_objects);
        if done.discovered > 0 {
            // Where large buffers turn up, a dead cycle must not wait for a pass.
            self.looks.note_useful();
        }
        self.opaque = opaque;
        if done.survivors > 0 {
            let small = done.small_buffers as f64 / (done.survivors + done.dead_objects) as f64;
            self.small_per_object += (small - self.small_per_object) / 8.0;
        }
    }

    /// Takes in what has happened since the last tick, and chooses a job other than a young collection.
    pub fn tick(&mut self, gauges: &Gauges, config: &Config) -> Option<Job> {
        self.observe(gauges, config);
        let is_near_limit = config.soft_limit.is_some_and(|limit| {
            let margin = limit as f64 * SOFT_MARGIN;
            gauges.limited_bytes as f64 + margin > limit as f64 && self.growth(gauges) >= margin
        });
        let any_garbage = gauges.any_waiting || gauges.any_left_to_a_pass || gauges.is_busy;
        if is_near_limit && any_garbage && self.credit >= 0.0 {
            return Some(Job::Full);
        }
        let most_growth = self.most_growth(config);
        self.least_pile = (most_growth / OPAQUE_BYTES) as usize;
        if self.has_piled_up() {
            // The pile pays for the pass, and is counted anew when that ends.
            self.credit = self.credit.max(config.pause_work as f64);
        }
        // A slice may overdraw, or a very large `pause_work` would never be paid for.
        let (credit, least) = (self.credit as usize, config.slice_work());
        let is_paid_for = credit >= least.min(Config::DEFAULT.slice_work());
        if gauges.any_left_to_a_pass && !gauges.has_pass {
            let has_grown = self.growth(gauges) >= most_growth || self.has_piled_up();
            if has_grown || self.has_turned_over(gauges) {
                return is_paid_for.then_some(Job::StartPass(least));
            }
        } else if !gauges.is_busy {
            self.floor.opaque = self.floor.opaque.max(self.opaque);
        }
        let work = credit.min(config.pause_work.max(self.arrears(gauges)));
        (gauges.is_busy && is_paid_for && !self.rests(gauges, config))
            .then_some(Job::Slice(work.max(least)))
    }

    /// A pass waits for one round once it has its seeds. Those that the program uses meanwhile are not traced.
    fn rests(&self, gauges: &Gauges, config: &Config) -> bool {
        let round = config.young_bytes.min(Config::DEFAULT.young_bytes);
        let is_new = |account: Account| gauges.clock.wrapping_sub(account.start.clock) <= round;
        gauges.has_pass && self.account.is_some_and(is_new) && !self.has_piled_up()
    }

    fn observe(&mut self, gauges: &Gauges, config: &Config) {
        let (clock, objects) = (gauges.clock, gauges.allocated_objects);
        let before = std::mem::replace(&mut self.last_tick, (clock, objects));
        let objects = objects.wrapping_sub(before.1) as f64;
        let bytes = clock.wrapping_sub(before.0) as f64 + objects * self.small_per_object;
        self.floor.bytes = self.floor.bytes.min(gauges.bytes);
        self.floor.sampled = self.floor.sampled.min(gauges.sampled);
        self.floor.objects = self.floor.objects.min(gauges.objects);
        if let Some(account) = &mut self.account {
            account.longest_stride = account.longest_stride.max(bytes);
        }
        self.turnover += objects + bytes / BYTES_PER_OBJECT;
        self.looks.note_allocation(bytes, config);
        self.credit += bytes * PASS_WORK_PER_BYTE;
        // Credit that no job needs is not saved up, or one would later come in a burst.
        if !gauges.is_busy {
            self.credit = self.credit.min(config.pause_work as f64);
        }
    }

    /// The work by which large allocations have left the pass behind. The largest single burst is excused,
    /// since the slices that follow make up for it.
    fn arrears(&self, gauges: &Gauges) -> usize {
        self.account.map_or(0, |account| {
            let start = account.start.bytes as f64;
            let lag = MOST_LAG * (start - account.start.sampled as f64 + CHEAP_GROWTH);
            let allowed = start + lag + account.longest_stride;
            ((gauges.bytes as f64 - allowed) * ARREARS_PER_BYTE - account.done.work as f64) as usize
        })
    }

    /// How far the heap has grown since the last full collection.
    fn growth(&self, gauges: &Gauges) -> f64 {
        let objects = (gauges.objects - self.floor.objects) as f64;
        (gauges.bytes - self.floor.bytes) as f64 + objects * self.small_per_object
    }

    /// How far it may grow before the next starts.
    fn most_growth(&self, config: &Config) -> f64 {
        let survived = self.floor.bytes.saturating_sub(self.floor.sampled) as f64;
        let cheap = self.floor.wasted_work * GROWTH_PER_WASTED_WORK;
        let growth = survived * (config.growth_factor - 1.0)
            + cheap.min(CHEAP_GROWTH + CHEAP_SHARE * survived);
        let half_the_room = |limit: f64| ((limit - survived) / 2.0).max(limit * SOFT_MARGIN);
        let room = (config.soft_limit).map_or(f64::MAX, |limit| half_the_room(limit as f64));
        growth.max(LEAST_GROWTH).min(room)
    }

    /// Whether young collections leave so many more opaque objects that some may be garbage which they miss.
    #[inline]
    pub fn has_piled_up(&self) -> bool {
        let least = self.least_pile.max(FEW_OPAQUE).max(self.floor.opaque / 2);
        self.opaque.saturating_sub(self.floor.opaque) >= least
    }

    /// A large structure can die in a heap that then never grows.
    fn has_turned_over(&self, gauges: &Gauges) -> bool {
        let objects = (gauges.objects as f64).max(self.floor.wasted_work / WORK_PER_LIVE_OBJECT);
        let most = TURNOVERS[usize::from(self.vain_passes).min(TURNOVERS.len() - 1)];
        self.turnover >= most * objects.max(FEWEST_OBJECTS)
    }

    /// The bytes to allocate before the next tick, when the last object took `object_bytes`.
    pub fn wait(&self, gauges: &Gauges, object_bytes: usize, config: &Config) -> usize {
        let is_paid_for = self.has_piled_up() || self.credit >= config.pause_work as f64;
        if gauges.is_busy && is_paid_for && !self.rests(gauges, config) {
            return 0;
        }
        // A tick costs the same whatever the objects' size, so with large ones an idle tick is longer.
        let length = match gauges.is_busy || gauges.any_waiting {
            true => LONGEST_TICK,
            false => (object_bytes as f64 * IDLE_OBJECTS).clamp(IDLE_TICK, LEAST_GROWTH),
        };
        length as usize + gauges.allocated_objects % TICK_SPREAD
    }

    pub fn start_full(&mut self, gauges: &Gauges) {
        self.account = Some(Account {
            start: *gauges,
            is_for_turnover: self.has_turned_over(gauges),
            done: Tally::default(),
            longest_stride: 0.0,
        });
    }

    /// Takes in a slice, or all of a full collection.
    pub fn note_full_work(&mut self, done: Tally, is_automatic: bool) {
        if is_automatic {
            self.last_cost = done.work as f64;
            self.credit -= done.work as f64;
        }
        if let Some(account) = &mut self.account {
            account.done = account.done.combine(done, usize::saturating_add);
        }
    }

    pub fn end_full(&mut self, now: &Gauges) {
        let Some(account) = self.account.take() else {
            return;
        };
        let (start, done) = (account.start, account.done);
        let (alive, dead) = (done.survivors as f64, done.dead_objects as f64);
        let left = |start: usize, dead: usize, now: usize| start.saturating_sub(dead).min(now);
        self.opaque = left(self.opaque, done.dead_opaque, now.opaque);
        // What was allocated during the pass has not survived anything yet.
        let bytes = start.bytes.saturating_add(done.discovered);
        self.floor = Floor {
            bytes: left(bytes, done.dead_bytes, now.bytes),
            sampled: now.sampled.min(start.sampled),
            objects: left(start.objects, done.dead_objects, now.objects),
            // Their number may rise and fall all the time, so a low one is believed only by degrees.
            opaque: left(start.opaque, done.dead_opaque, self.opaque).max(self.floor.opaque / 2),
            wasted_work: done.work as f64 * alive / (alive + dead * DEAD_OBJECT_WEIGHT).max(1.0),
        };
        self.looks.cancel_debt();
        self.turnover = 0.0;
        if done.dead_bytes as f64 >= start.bytes as f64 * LITTLE_GAIN {
            self.vain_passes = 0;
        } else if account.is_for_turnover {
            self.vain_passes = self.vain_passes.saturating_add(1);
        }
    }

    /// After a collection that failed, waits for the heap to grow before the next.
    pub fn give_up(&mut self, now: &Gauges) {
        self.start_full(now);
        self.end_round(now.clock, now.opaque, Tally::default(), false);
        self.end_full(now);
    }
}
