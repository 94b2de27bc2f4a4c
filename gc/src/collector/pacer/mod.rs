//! When to collect, and how much at a time. Counters go in and a decision comes out: the pacer has no
//! clock, and does not touch the heap.
//!
//! Allocation earns credit, each job is paid for out of it, and no job starts while its credit is spent.
//! So whatever starts collections, their work is bounded by a constant times what is allocated.

mod config;
mod constants;
mod growth;
mod nursery;
#[cfg(test)]
mod tests;

pub use config::Config;
pub(super) use growth::Level;

use constants::*;
use growth::Growth;
use nursery::Nursery;

/// What the pacer reads of the heap.
#[derive(Clone, Copy, Default)]
pub(super) struct Gauges {
    pub level: Level,
    pub live_objects: usize,
    /// Running totals, which wrap.
    pub allocated: Level,
    pub allocated_objects: usize,
    /// What the soft limit is compared with.
    pub soft_size: usize,
    /// The spans that hold young candidates, and how many of them the current round has yet to see.
    pub young_spans: usize,
    pub due_spans: usize,
    pub any_old_candidate: bool,
    pub is_pass_running: bool,
    /// Whether a pause has left releases, finalizers or a sweep for a later one.
    pub any_leftover: bool,
}

/// What a look at a few recent objects found.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub object_bytes: usize,
    /// Their buffers that are too small to record.
    pub small_buffers: usize,
    /// The growth that was found in their large ones.
    pub discovered: usize,
    pub work: u64,
}

/// What a job did.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub work: u64,
    pub traced: u64,
    pub survivors: u64,
    pub died_objects: usize,
    /// How far the heap's level fell.
    pub fall: Level,
    pub small_buffers: usize,
    pub discovered: usize,
}

impl Outcome {
    /// About how much of the work was on live objects.
    fn wasted_work(&self) -> f64 {
        let (alive, dead) = (self.survivors as f64, self.died_objects as f64);
        self.work as f64 * alive / (alive + dead * DEAD_OBJECT_WEIGHT).max(1.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    /// Collect from the due young candidates.
    Young,
    /// Make them old without tracing them.
    Promote,
    /// Work on what earlier pauses left, and on the pass if there is one.
    Slice { budget: usize },
    /// Start a pass, and work on it.
    StartPass { budget: usize },
    /// Collect everything in one pause.
    Full,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Decision {
    pub job: Option<Job>,
    /// A round is to start, with this many spans.
    pub round: Option<usize>,
}

/// How long to wait for the next tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wait {
    pub bytes: usize,
    /// Whether a new candidate is to end the wait.
    pub until_candidate: bool,
}

/// The account of the full collection that is under way, or of the last one.
#[derive(Clone, Copy, Default)]
struct FullAccount {
    level_at_start: Level,
    /// The growth that it started with, and whether that was what started it.
    growth: Level,
    is_for_turnover: bool,
    young_garbage: f64,
    done: Outcome,
}

pub(super) struct Pacer {
    young: Growth,
    full: Growth,
    nursery: Nursery,
    /// The growth that starts a round, as of the last tick.
    round_bytes: f64,
    account: Option<FullAccount>,
    /// The running totals of allocation, at the last tick.
    allocated: (Level, usize),
    /// For each byte of recent objects: their small buffers, and what the last sample discovered.
    small_ratio: f64,
    discovered_ratio: f64,
    tick: f64,
    /// The work that allocation has paid for, and no job has done yet.
    young_credit: f64,
    pass_credit: f64,
    /// What the last full collection found: the small buffers of live objects, and its work on them.
    small_live_buffers: f64,
    wasted_work: f64,
    /// The objects made since then, and how many there may be for each that exists.
    turnover: f64,
    most_turnover: f64,
    was_slice: bool,
    /// What was last taken from each of the two credits.
    last_costs: [f64; 2],
}

impl Pacer {
    pub const fn new() -> Pacer {
        Pacer {
            young: Growth::NONE,
            full: Growth::NONE,
            nursery: Nursery::new(),
            round_bytes: 0.0,
            account: None,
            allocated: (Level::ZERO, 0),
            small_ratio: 0.0,
            discovered_ratio: 0.0,
            tick: SHORTEST_TICK,
            young_credit: 0.0,
            pass_credit: 0.0,
            small_live_buffers: 0.0,
            wasted_work: 0.0,
            turnover: 0.0,
            most_turnover: LEAST_TURNOVER,
            was_slice: false,
            last_costs: [0.0; 2],
        }
    }

    /// Whether no job has started without credit. Each may overdraw by its own cost.
    #[cfg(any(test, gc_verify))]
    pub fn is_within_its_means(&self) -> bool {
        self.young_credit + self.last_costs[0] >= 0.0
            && self.pass_credit + self.last_costs[1] >= 0.0
    }

    /// Whether the sampler has been paid for.
    pub fn may_sample(&self) -> bool {
        self.young_credit >= 0.0
    }

    /// Takes in what has happened since the last tick, and chooses a job.
    pub fn tick(&mut self, gauges: &Gauges, sample: Sample, config: &Config) -> Decision {
        self.observe(gauges, sample, config);
        let most = (config.soft_limit).map_or(f64::MAX, |limit| limit as f64 * SOFT_MARGIN);
        self.round_bytes = self.nursery.bytes(config).min(most);
        let any_candidate = gauges.young_spans > 0 || gauges.any_old_candidate;
        let is_near_limit = config.soft_limit.is_some_and(|limit| {
            let margin = limit as f64 * SOFT_MARGIN;
            gauges.soft_size as f64 + margin > limit as f64 && self.full.bytes() >= margin
        });
        if is_near_limit && (any_candidate || gauges.is_pass_running) && self.pass_credit >= 0.0 {
            return Decision {
                job: Some(Job::Full),
                round: None,
            };
        }
        let slice = self.slice_job(gauges, config);
        // The two kinds take turns. Leftovers come first, as what they hold would look alive.
        let young = match gauges.any_leftover || slice.is_some() && !self.was_slice {
            true => None,
            false => self.young_job(gauges),
        };
        self.was_slice = young.is_none() && slice.is_some();
        young.unwrap_or(Decision {
            job: slice,
            round: None,
        })
    }

    fn observe(&mut self, gauges: &Gauges, sample: Sample, config: &Config) {
        // One sample that discovers a buffer may be chance, so only a second in a row is extrapolated.
        let mut late_ratio = 0.0;
        let earlier = std::mem::take(&mut self.discovered_ratio);
        if sample.object_bytes > 0 {
            let per_byte = |bytes: usize| bytes as f64 / sample.object_bytes as f64;
            self.small_ratio += (per_byte(sample.small_buffers) - self.small_ratio) * SAMPLE_WEIGHT;
            self.discovered_ratio = per_byte(sample.discovered);
            late_ratio = self.discovered_ratio.min(earlier);
        }
        for growth in [&mut self.young, &mut self.full] {
            let unseen_ratio = self.small_ratio + late_ratio.max(growth.late_ratio);
            growth.update(gauges.level, unseen_ratio);
        }

        let now = (gauges.allocated, gauges.allocated_objects);
        let before = std::mem::replace(&mut self.allocated, now);
        let new = now.0.combine(before.0, usize::wrapping_sub);
        self.turnover += now.1.wrapping_sub(before.1) as f64 + new.bytes() / BYTES_PER_OBJECT;
        let unseen_ratio = self.small_ratio + late_ratio.max(self.full.late_ratio);
        let earned = new.bytes() + new.objects as f64 * unseen_ratio;
        // Credit that no job needs is not saved up, or one would later come in a burst.
        self.young_credit = (self.young_credit + earned * YOUNG_WORK_PER_BYTE)
            .min(4.0 * config.young_work() as f64);
        if sample.work > 0 {
            self.spend_young_credit(sample.work);
        }
        self.pass_credit += earned * PASS_WORK_PER_BYTE;
        if !gauges.is_pass_running && !gauges.any_leftover {
            self.pass_credit = self.pass_credit.min(config.pause_work as f64);
        }
    }

    fn spend_young_credit(&mut self, work: u64) {
        self.last_costs[0] = work as f64;
        self.young_credit -= work as f64;
    }

    /// How far the heap may grow between the end of one full collection and the start of the next.
    fn full_growth(&self, config: &Config) -> f64 {
        let survived = self.full.floor.bytes() + self.small_live_buffers;
        let share = survived * (config.growth_factor - 1.0);
        let cheap = (self.wasted_work * GROWTH_PER_WASTED_WORK).min(CHEAP_GROWTH);
        let growth = (share + cheap).max(LEAST_GROWTH);
        config.soft_limit.map_or(growth, |limit| {
            let half_the_room = (limit as f64 - survived) / 2.0;
            growth.min(half_the_room.max(limit as f64 * SOFT_MARGIN))
        })
    }

    fn has_turned_over(&self, gauges: &Gauges) -> bool {
        let objects = (gauges.live_objects as f64).max(self.wasted_work / WORK_PER_LIVE_OBJECT);
        self.turnover >= self.most_turnover * objects.max(FEWEST_OBJECTS)
    }

    fn slice_job(&self, gauges: &Gauges, config: &Config) -> Option<Job> {
        let budget = (self.pass_credit as usize).min(config.pause_work);
        if budget < config.slice_work() {
            return None;
        }
        if gauges.is_pass_running || gauges.any_leftover {
            return Some(Job::Slice { budget });
        }
        let growth = self.full_growth(config).max(self.young_garbage(gauges));
        let has_grown = gauges.any_old_candidate && self.full.bytes() >= growth;
        let any_candidate = gauges.any_old_candidate || gauges.young_spans > 0;
        let budget = config.slice_work();
        (has_grown || any_candidate && self.has_turned_over(gauges))
            .then_some(Job::StartPass { budget })
    }

    /// The most that young collections would free if they were left to it: two rounds' worth.
    fn young_garbage(&self, gauges: &Gauges) -> f64 {
        2.0 * self.round_bytes * gauges.young_spans.min(1) as f64
    }

    fn young_job(&mut self, gauges: &Gauges) -> Option<Decision> {
        if gauges.young_spans == 0 {
            self.young.restart(gauges.level);
            return None;
        }
        let mut round = None;
        let enough = self.round_bytes;
        if self.young_credit < 0.0 || gauges.due_spans == 0 && self.young.bytes() < enough {
            return None;
        }
        if gauges.due_spans == 0 {
            // Waiting is cheap only while the growth is mostly objects, not large buffers.
            let may_wait =
                self.young.seen.objects as f64 * (1.0 + self.small_ratio) >= enough / 4.0;
            self.nursery.start_round(may_wait);
            let spared = self.nursery.spared(gauges.young_spans) * usize::from(may_wait);
            round = Some(gauges.young_spans - spared);
        }
        let job = match self.nursery.is_skipping() {
            true => Job::Promote,
            false => Job::Young,
        };
        Some(Decision {
            job: Some(job),
            round,
        })
    }

    /// To be called after each tick's job.
    pub fn wait(&mut self, gauges: &Gauges, had_job: bool, config: &Config) -> Wait {
        let is_busy = gauges.is_pass_running || gauges.any_leftover;
        let is_idle = gauges.young_spans == 0 && !is_busy && !had_job;
        let late_ratio =
            (self.young.late_ratio.max(self.full.late_ratio)).max(self.discovered_ratio);
        let most = UNSEEN_BYTES_PER_TICK / (1.0 + self.small_ratio + late_ratio);
        self.tick = match is_idle {
            true => SHORTEST_TICK,
            false => (self.tick * 2.0)
                .min(most)
                .clamp(SHORTEST_TICK, LONGEST_TICK),
        };
        let mut bytes = match is_idle {
            true => IDLE_TICK.min(most),
            false => self.tick.min(config.young_bytes as f64),
        };
        if is_busy && self.pass_credit >= config.slice_work() as f64 {
            // The next slice has been paid for already.
            bytes /= 16.0;
        }
        if let Some(limit) = config.soft_limit {
            bytes = bytes.min(limit as f64 * SOFT_TICK);
        }
        Wait {
            bytes: bytes as usize,
            until_candidate: is_idle,
        }
    }

    pub fn note_young_work(&mut self, done: Outcome, is_automatic: bool) {
        if is_automatic {
            self.spend_young_credit(done.work);
        }
        if done.traced > 0 {
            let object_bytes = self.young.seen.objects.max(done.fall.objects);
            self.young.learn(done.discovered, object_bytes);
            // One survivor with a thousand handles costs as much as many with few.
            let survivors = (done.survivors as f64).max(done.wasted_work() / WORK_PER_LIVE_OBJECT);
            self.nursery.note(survivors, done.died_objects as f64);
        }
    }

    pub fn end_round(&mut self, level: Level) {
        self.young.restart(level);
    }

    pub fn start_full(&mut self, gauges: &Gauges) {
        self.account = Some(FullAccount {
            level_at_start: gauges.level,
            growth: self.full.seen,
            is_for_turnover: self.has_turned_over(gauges),
            young_garbage: self.young_garbage(gauges),
            done: Outcome::default(),
        });
    }

    /// Takes in a slice, or all of a full collection.
    pub fn note_full_work(&mut self, done: Outcome, is_automatic: bool) {
        if is_automatic {
            self.last_costs[1] = done.work as f64;
            self.pass_credit -= done.work as f64;
        }
        // Old garbage that goes must not hide young garbage that comes.
        self.young.floor = self.young.floor.less(done.fall);
        if let Some(FullAccount { done: sum, .. }) = &mut self.account {
            sum.work += done.work;
            sum.traced += done.traced;
            sum.survivors += done.survivors;
            sum.died_objects = sum.died_objects.saturating_add(done.died_objects);
            sum.fall = sum.fall.combine(done.fall, usize::saturating_add);
            sum.small_buffers = sum.small_buffers.saturating_add(done.small_buffers);
            sum.discovered = sum.discovered.saturating_add(done.discovered);
        }
    }

    pub fn end_full(&mut self, gauges: &Gauges) {
        let Some(account) = self.account.take() else {
            return;
        };
        let done = account.done;
        // What was allocated during the pass has not survived anything yet.
        let mut survived = account.level_at_start;
        survived.buffers = survived.buffers.saturating_add(done.discovered);
        let survived = survived.less(done.fall).combine(gauges.level, usize::min);
        self.full.restart(survived);
        self.full.learn(done.discovered, account.growth.objects);

        self.wasted_work = done.wasted_work();
        let small_per_object = done.small_buffers as f64 / done.traced.max(1) as f64;
        self.small_live_buffers = small_per_object * done.survivors as f64;
        let growth = account.growth.bytes().max(LEAST_GROWTH);
        let gained_little = done.fall.bytes() < (growth * LITTLE_GAIN).max(account.young_garbage);
        self.turnover = 0.0;
        self.most_turnover = match (gained_little, account.is_for_turnover) {
            (false, _) => LEAST_TURNOVER,
            (true, true) => (self.most_turnover * 4.0).min(MOST_TURNOVER),
            (true, false) => self.most_turnover,
        };
    }

    /// After a collection that failed, waits for the heap to grow before the next.
    pub fn give_up(&mut self, level: Level) {
        self.young.restart(level);
        self.full.restart(level);
        (self.account, self.turnover) = (None, 0.0);
    }
}
