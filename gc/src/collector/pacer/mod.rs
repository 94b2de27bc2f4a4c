//! When to collect, and how much at a time. Counters go in and a decision comes out: the pacer has no
//! clock but the bytes allocated, and does not touch the heap.
//!
//! Allocation earns credit, each job is paid for out of it, and no job starts while its credit is spent.
//! So whatever starts collections, their work is bounded by a constant times what is allocated.

mod config;
mod constants;
mod looks;
mod readings;

pub use config::Config;
pub(super) use looks::Looks;
pub(super) use readings::{Gauges, Level, Outcome};

pub(super) use constants::UNSIZED_PER_CHECK;
use constants::*;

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
struct FullAccount {
    at_start: Gauges,
    is_for_turnover: bool,
    done: Outcome,
}

pub(super) struct Pacer {
    /// What the gauges' clock and their count of objects said at the last tick.
    last_tick: (usize, usize),
    /// The bytes allocated before each of the last two ticks.
    strides: [f64; 2],
    /// The clock at the last young collection, and how long the next may wait.
    round_start: usize,
    round_bytes: f64,
    /// The opaque objects that it left, and the least rise in those that is worth a pass.
    opaque: usize,
    least_pile: usize,
    /// Whether that collection ran out of budget, so that the next is due at once.
    has_more: bool,
    pub looks: Looks,
    /// The work on passes that allocation has paid for, and no job has done yet.
    credit: f64,
    /// What was last taken from that.
    last_cost: f64,
    account: Option<FullAccount>,
    /// The lowest level since the last full collection, and the fewest objects.
    floor: (Level, usize),
    /// The buffers that are too small to record, for each object that young collections have lately spared.
    small_per_survivor: f64,
    /// What the last full collection found alive: small buffers, opaque objects, and its work on live data.
    small_live_buffers: f64,
    live_opaque: usize,
    wasted_work: f64,
    /// The objects made since then, and how many there may be for each that exists.
    turnover: f64,
    most_turnover: f64,
}

impl Pacer {
    pub const fn new() -> Pacer {
        Pacer {
            last_tick: (0, 0),
            strides: [0.0; 2],
            round_start: 0,
            round_bytes: f64::INFINITY,
            opaque: 0,
            least_pile: FEW_OPAQUE,
            has_more: false,
            looks: Looks::at_all(0),
            credit: 0.0,
            last_cost: 0.0,
            account: None,
            floor: (Level::ZERO, 0),
            small_per_survivor: 0.0,
            small_live_buffers: 0.0,
            live_opaque: 0,
            wasted_work: 0.0,
            turnover: 0.0,
            most_turnover: LEAST_TURNOVER,
        }
    }

    /// Whether no job has started without credit. Each may overdraw by its own cost.
    #[cfg(gc_verify)]
    pub fn is_within_its_means(&self) -> bool {
        self.credit + self.last_cost >= 0.0
    }

    /// The bytes that may be allocated before a young collection is due, if any candidate waits.
    #[inline]
    pub fn rest_of_round(&self, clock: usize, config: &Config) -> usize {
        let length = match self.round_bytes < LEAST_GROWTH {
            true => (self.round_bytes as usize).min(config.young_bytes),
            false => config.young_bytes,
        };
        let length = if self.has_more { 0 } else { length };
        length.saturating_sub(clock.wrapping_sub(self.round_start))
    }

    /// Takes in a young collection, or with an empty outcome that there was nothing for one to do.
    #[inline]
    pub fn end_round(&mut self, clock: usize, done: Outcome, has_more: bool) {
        let elapsed = clock
            .wrapping_sub(self.round_start)
            .saturating_sub(done.discovered);
        self.round_bytes = (2.0 * self.round_bytes + 1.0).min(LEAST_GROWTH);
        if done.discovered > 0 {
            let most = elapsed as f64 * DISCOVERIES_PER_ROUND / done.discovered as f64;
            self.round_bytes = self.round_bytes.min(most);
        }
        (self.round_start, self.has_more) = (clock, has_more);
        self.opaque = done.opaque_left;
        self.looks.note_deaths(done.died_objects);
        if done.survivors > 0 {
            let small =
                done.small_buffers as f64 / (done.survivors as usize + done.died_objects) as f64;
            self.small_per_survivor += (small - self.small_per_survivor) / 8.0;
        }
    }

    /// Whether young collections are coming sooner, on account of buffers that had grown unseen.
    #[inline]
    pub fn has_found_buffers(&self) -> bool {
        self.round_bytes < LONGEST_TICK
    }

    /// Takes in buffers that have been found outside a collection. Where there was one, there may soon be more.
    pub fn note_discovery(&mut self, bytes: usize) {
        if bytes > 0 {
            self.round_bytes = 0.0;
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
        self.least_pile = FEW_OPAQUE.max((most_growth / OPAQUE_BYTES) as usize);
        if self.has_piled_up() {
            // The pile pays for the pass, and is counted from anew when that ends.
            self.credit = self.credit.max(config.pause_work as f64);
        }
        if gauges.is_busy {
            let work = (self.credit as usize).min(config.pause_work.max(self.arrears(gauges)));
            return (work >= config.slice_work()).then_some(Job::Slice(work));
        }
        if !gauges.any_left_to_a_pass {
            self.live_opaque = self.live_opaque.max(self.opaque);
            return None;
        }
        let is_due = self.has_piled_up()
            || self.growth(gauges) >= most_growth
            || self.has_turned_over(gauges);
        (is_due && self.credit >= config.slice_work() as f64)
            .then_some(Job::StartPass(config.slice_work()))
    }

    fn observe(&mut self, gauges: &Gauges, config: &Config) {
        let (clock, objects) = (gauges.clock, gauges.allocated_objects);
        let before = std::mem::replace(&mut self.last_tick, (clock, objects));
        let objects = objects.wrapping_sub(before.1) as f64;
        let bytes = clock.wrapping_sub(before.0) as f64 + objects * self.small_per_survivor;
        self.floor = (
            self.floor.0.least(gauges.level),
            self.floor.1.min(gauges.live_objects),
        );
        self.strides = [bytes, self.strides[0]];
        self.turnover += objects + bytes / BYTES_PER_OBJECT;
        self.looks.note_allocation(bytes, config);
        self.credit += bytes * PASS_WORK_PER_BYTE;
        // Credit that no job needs is not saved up, or one would later come in a burst.
        if !gauges.is_busy {
            self.credit = self.credit.min(config.pause_work as f64);
        }
    }

    /// The work that a slice must do, so that a run of large allocations does not outrun the pass. One alone
    /// is made up for by the slices that follow.
    fn arrears(&self, gauges: &Gauges) -> usize {
        self.account.map_or(0, |account| {
            let start = account.at_start.level;
            let late = gauges.level.less(start).bytes() - MOST_LAG * (start.bytes() + CHEAP_GROWTH);
            (late.min(self.strides[0]).min(self.strides[1]) * ARREARS_PER_BYTE) as usize
        })
    }

    /// How far the heap has grown since the last full collection.
    fn growth(&self, gauges: &Gauges) -> f64 {
        let objects = gauges.live_objects.saturating_sub(self.floor.1);
        gauges.level.less(self.floor.0).bytes() + objects as f64 * self.small_per_survivor
    }

    /// How far it may grow before the next starts.
    fn most_growth(&self, config: &Config) -> f64 {
        let survived = self.floor.0.bytes() + self.small_live_buffers;
        let share = survived * (config.growth_factor - 1.0);
        let cheap =
            (self.wasted_work * GROWTH_PER_WASTED_WORK).min(CHEAP_GROWTH + CHEAP_SHARE * survived);
        let growth = (share + cheap).max(LEAST_GROWTH);
        config.soft_limit.map_or(growth, |limit| {
            let half_the_room = (limit as f64 - survived) / 2.0;
            growth.min(half_the_room.max(limit as f64 * SOFT_MARGIN))
        })
    }

    /// Whether young collections leave so many more opaque objects that some may be garbage which they miss.
    #[inline]
    pub fn has_piled_up(&self) -> bool {
        self.opaque >= self.live_opaque + (self.live_opaque / 2).max(self.least_pile)
    }

    /// A large structure can die in a heap that then never grows.
    fn has_turned_over(&self, gauges: &Gauges) -> bool {
        let objects = (gauges.live_objects as f64).max(self.wasted_work / WORK_PER_LIVE_OBJECT);
        self.turnover >= self.most_turnover * objects.max(FEWEST_OBJECTS)
    }

    /// The bytes to allocate before the next tick, when the last object took `object_bytes`.
    pub fn wait(&self, gauges: &Gauges, object_bytes: usize, config: &Config) -> usize {
        if gauges.is_busy && (self.has_piled_up() || self.credit >= config.pause_work as f64) {
            // The next slice has been paid for already.
            return 0;
        }
        // A tick costs the same whatever the objects' size, so with large ones an idle tick is longer.
        (match gauges.is_busy || gauges.any_waiting {
            true => LONGEST_TICK,
            false => IDLE_TICK.max(object_bytes as f64 * 256.0).min(LEAST_GROWTH),
        }) as usize
    }

    /// The bytes to allocate between two surveys of a heap that has a limit.
    pub fn survey_wait(&self, limit: usize) -> usize {
        (limit as f64 * LIMITED_TICK).min(self.round_bytes) as usize
    }

    pub fn start_full(&mut self, gauges: &Gauges) {
        self.account = Some(FullAccount {
            at_start: *gauges,
            is_for_turnover: self.has_turned_over(gauges),
            done: Outcome::default(),
        });
    }

    /// Takes in a slice, or all of a full collection.
    pub fn note_full_work(&mut self, done: Outcome, is_automatic: bool) {
        if is_automatic {
            self.last_cost = done.work as f64;
            self.credit -= done.work as f64;
        }
        if let Some(account) = &mut self.account {
            account.done.add(done);
        }
    }

    pub fn end_full(&mut self, gauges: &Gauges) {
        let Some(FullAccount {
            at_start,
            is_for_turnover,
            done,
        }) = self.account.take()
        else {
            return;
        };
        // What was allocated during the pass has not survived anything yet.
        let mut survived = at_start.level;
        survived.buffers = survived.buffers.saturating_add(done.discovered);
        self.floor = (
            survived.less(done.fall).least(gauges.level),
            (at_start.live_objects.saturating_sub(done.died_objects)).min(gauges.live_objects),
        );
        let (alive, dead) = (done.survivors as f64, done.died_objects as f64);
        self.wasted_work = done.work as f64 * alive / (alive + dead * DEAD_OBJECT_WEIGHT).max(1.0);
        self.small_live_buffers = done.small_buffers as f64 / done.traced.max(1) as f64 * alive;
        // Their number may rise and fall all the time, so a low one is believed only by degrees.
        self.opaque = self
            .opaque
            .saturating_sub(done.opaque_fall)
            .min(gauges.opaque_objects);
        self.live_opaque = (at_start.opaque_objects.saturating_sub(done.opaque_fall))
            .min(self.opaque)
            .max(self.live_opaque / 2);
        let gained_little = done.fall.bytes() < at_start.level.bytes() * LITTLE_GAIN;
        self.looks.cancel_debt();
        self.turnover = 0.0;
        self.most_turnover = match (gained_little, is_for_turnover) {
            (false, _) => LEAST_TURNOVER,
            (true, true) => (self.most_turnover * 4.0).min(MOST_TURNOVER),
            (true, false) => self.most_turnover,
        };
    }

    /// After a collection that failed, waits for the heap to grow before the next.
    pub fn give_up(&mut self, gauges: &Gauges) {
        (self.floor, self.live_opaque) =
            ((gauges.level, gauges.live_objects), gauges.opaque_objects);
        (self.round_start, self.has_more) = (gauges.clock, false);
        (self.account, self.turnover) = (None, 0.0);
    }
}
