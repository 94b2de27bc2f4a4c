//! A heap of numbers, which does what the pacer says. Its clock counts objects allocated.

use crate::collector::pacer::{Config, Gauges, Job, Level, Outcome, Pacer, Sample};
use std::collections::VecDeque;

pub const OBJECT_BYTES: usize = 64;
const YOUNG_WORK: usize = 2;
const FULL_WORK: usize = 3;

/// The objects that a program makes in one phase.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// `None` if they die by count, at once. Otherwise they are cycles, and so candidates.
    pub lifetime: Option<usize>,
    pub buffer: usize,
    /// Whether the buffer is unknown until the object is traced.
    pub is_late: bool,
}

impl Kind {
    pub const IMMORTAL: Kind = Kind::living_for(usize::MAX);
    pub const COUNTED: Kind = Kind {
        lifetime: None,
        ..Kind::IMMORTAL
    };

    pub const fn living_for(lifetime: usize) -> Kind {
        Kind {
            lifetime: Some(lifetime),
            buffer: 0,
            is_late: false,
        }
    }
}

/// The objects that were made between two ticks. It stands for a span of candidates.
struct Cohort {
    objects: usize,
    buffers: usize,
    /// The part of `buffers` that the heap does not know of.
    unseen: usize,
    dies_at: usize,
    has_survived: bool,
}

struct Pass {
    started_at: usize,
    cohorts: Vec<Cohort>,
    /// The work that has been paid for, and was not enough for the next cohort.
    banked: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Phase {
    pub work: u64,
    pub most_bytes: usize,
    pub full_collections: usize,
}

pub struct Simulation {
    pacer: Pacer,
    config: Config,
    young: VecDeque<Cohort>,
    old: Vec<Cohort>,
    due: usize,
    pass: Option<Pass>,
    level: Level,
    unseen: usize,
    allocated: Level,
    clock: usize,
    phase: Phase,
}

impl Simulation {
    pub fn new(config: Config) -> Simulation {
        Simulation {
            pacer: Pacer::new(),
            config,
            young: VecDeque::new(),
            old: Vec::new(),
            due: 0,
            pass: None,
            level: Level::ZERO,
            unseen: 0,
            allocated: Level::ZERO,
            clock: 0,
            phase: Phase::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.level.objects + self.level.buffers + self.unseen
    }

    pub fn drop_everything(&mut self) {
        let in_pass = self.pass.iter_mut().flat_map(|pass| &mut pass.cohorts);
        for cohort in self.young.iter_mut().chain(&mut self.old).chain(in_pass) {
            cohort.dies_at = cohort.dies_at.min(self.clock);
        }
    }

    /// Allocates about `objects` objects, and checks each decision on the way.
    pub fn run(&mut self, objects: usize, kind: Kind) -> Phase {
        let (end, mut had_job) = (self.clock + objects, false);
        let seen_bytes = OBJECT_BYTES + if kind.is_late { 0 } else { kind.buffer };
        while self.clock < end {
            let wait = self.pacer.wait(&self.gauges(), had_job, &self.config);
            let objects = match wait.until_candidate && kind.lifetime.is_some() {
                true => 1,
                false => (wait.bytes / seen_bytes).clamp(1, end - self.clock),
            };
            self.allocate(objects, kind);
            self.phase.most_bytes = self.phase.most_bytes.max(self.bytes());
            had_job = self.tick();
            assert!(self.pacer.is_within_its_means());
        }
        std::mem::take(&mut self.phase)
    }

    fn allocate(&mut self, objects: usize, kind: Kind) {
        self.clock += objects;
        self.allocated.objects += objects * OBJECT_BYTES;
        let Some(lifetime) = kind.lifetime else {
            return;
        };
        let buffers = objects * kind.buffer;
        let mut cohort = Cohort {
            objects,
            buffers,
            unseen: buffers,
            dies_at: self.clock.saturating_add(lifetime),
            has_survived: false,
        };
        self.level.objects += objects * OBJECT_BYTES;
        self.unseen += buffers;
        if !kind.is_late {
            self.discover(&mut cohort, buffers);
        }
        self.young.push_back(cohort);
    }

    fn discover(&mut self, cohort: &mut Cohort, most: usize) -> usize {
        let bytes = cohort.unseen.min(most);
        cohort.unseen -= bytes;
        self.unseen -= bytes;
        self.level.buffers += bytes;
        self.allocated.buffers += bytes;
        bytes
    }

    fn gauges(&self) -> Gauges {
        Gauges {
            level: self.level,
            live_objects: self.level.objects / OBJECT_BYTES,
            allocated: self.allocated,
            allocated_objects: self.clock,
            soft_size: self.level.objects + self.level.buffers,
            young_spans: self.young.len(),
            due_spans: self.due.min(self.young.len()),
            any_old_candidate: !self.old.is_empty(),
            is_pass_running: self.pass.is_some(),
            ..Gauges::default()
        }
    }

    /// Measures the newest object.
    fn sample(&mut self) -> Sample {
        let may_sample = self.pacer.may_sample();
        let Some(mut newest) = may_sample.then(|| self.young.pop_back()).flatten() else {
            return Sample::default();
        };
        let buffer = newest.buffers / newest.objects;
        let discovered = self.discover(&mut newest, buffer);
        self.young.push_back(newest);
        Sample {
            object_bytes: OBJECT_BYTES,
            discovered,
            work: 1,
            ..Sample::default()
        }
    }

    /// Says whether there was a job.
    fn tick(&mut self) -> bool {
        let sample = self.sample();
        let decision = self.pacer.tick(&self.gauges(), sample, &self.config);
        self.due = decision.round.unwrap_or(self.due).min(self.young.len());
        match decision.job {
            None => return false,
            Some(job @ (Job::Young | Job::Promote)) => self.collect_young(job),
            Some(job @ (Job::Slice { budget } | Job::StartPass { budget })) => {
                assert!((1..=self.config.pause_work).contains(&budget));
                if job != (Job::Slice { budget }) {
                    assert!(self.pass.is_none());
                    self.start_pass();
                }
                self.slice(budget);
            }
            Some(Job::Full) => {
                assert!(self.config.soft_limit.is_some());
                self.start_pass();
                self.slice(usize::MAX);
                self.pacer.end_round(self.level);
            }
        }
        true
    }

    /// Frees the cohort if it was dead at `time`, and otherwise gives it back.
    fn trace(&mut self, mut cohort: Cohort, time: usize, done: &mut Outcome) -> Option<Cohort> {
        done.traced += cohort.objects as u64;
        done.discovered += self.discover(&mut cohort, usize::MAX);
        if cohort.dies_at > time {
            done.survivors += cohort.objects as u64;
            return Some(cohort);
        }
        let size = Level {
            objects: cohort.objects * OBJECT_BYTES,
            buffers: cohort.buffers,
        };
        self.level = self.level.less(size);
        done.died_objects += cohort.objects;
        done.fall = done.fall.combine(size, usize::saturating_add);
        None
    }

    fn collect_young(&mut self, job: Job) {
        let mut done = Outcome::default();
        while self.due > 0 && done.work < self.config.young_work() as u64 {
            self.due -= 1;
            let cohort = self.young.pop_front().expect("it is due");
            if job == Job::Promote {
                done.work += cohort.objects.div_ceil(4) as u64;
                self.old.push(cohort);
                continue;
            }
            done.work += (cohort.objects * YOUNG_WORK) as u64;
            if let Some(mut survivor) = self.trace(cohort, self.clock, &mut done) {
                match std::mem::replace(&mut survivor.has_survived, true) {
                    true => self.old.push(survivor),
                    false => self.young.push_back(survivor),
                }
            }
        }
        self.phase.work += done.work;
        self.pacer.note_young_work(done, true);
        if self.due == 0 {
            self.pacer.end_round(self.level);
        }
    }

    /// Every survivor stays a candidate, as in a program that goes on using all that it has.
    fn start_pass(&mut self) {
        self.pacer.start_full(&self.gauges());
        let mut cohorts = self.pass.take().map_or(Vec::new(), |pass| pass.cohorts);
        cohorts.extend(self.old.drain(..).chain(self.young.drain(..)));
        self.due = 0;
        self.pass = Some(Pass {
            started_at: self.clock,
            cohorts,
            banked: 0,
        });
    }

    fn slice(&mut self, budget: usize) {
        let mut pass = self.pass.take().expect("a slice needs a pass");
        let (mut done, mut left) = (Outcome::default(), budget);
        while let Some(next) = pass.cohorts.last() {
            let cost = next.objects * FULL_WORK;
            let paid = left.min(cost - pass.banked);
            (left, pass.banked) = (left - paid, pass.banked + paid);
            if pass.banked < cost {
                break;
            }
            pass.banked = 0;
            let cohort = pass.cohorts.pop().expect("it has just been seen");
            let survivor = self.trace(cohort, pass.started_at, &mut done);
            self.old.extend(survivor);
        }
        done.work = (budget - left) as u64;
        self.phase.work += done.work;
        self.pacer.note_full_work(done, true);
        if pass.cohorts.is_empty() {
            self.phase.full_collections += 1;
            self.pacer.end_full(&self.gauges());
        } else {
            self.pass = Some(pass);
        }
    }
}
