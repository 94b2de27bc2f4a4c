//! The collector's work is at most a constant times the program's own allocations and handle drops.

use crate::meter::*;
use gc::{Gc, Trace, Weak, WeakMap};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::cell::RefCell;
use std::collections::HashMap;

/// The objects and elements that the collector may walk for each of the program's acts.
const WALKS_PER_ACT: usize = 32;

#[derive(Trace, Default)]
struct Object {
    meter: Meter,
    slots: RefCell<Vec<Slot<Object>>>,
    table: RefCell<Option<Box<Table>>>,
}

#[derive(Trace, Default)]
struct Table(HashMap<usize, Slot<Object>>, Vec<u8>);

/// What a program does over and over in one phase.
#[derive(Clone, Copy, Debug)]
enum Habit {
    /// Makes an object that points at the subject.
    Point,
    /// Makes a cycle that points at the subject.
    Cycle,
    /// Makes an object that the subject points at, and that points back.
    Adopt,
    /// Makes an object that points at the subject, and takes its place.
    Extend,
    /// Gives the subject an element, or an entry, that holds no handle.
    Pad,
    Tabulate,
    /// Makes a cycle with a buffer of this size.
    Buffer(usize),
    /// Makes an entry in a `WeakMap`, whose value holds its key and the subject.
    Annotate,
    /// Upgrades a `Weak`, and drops the handle.
    Notify,
}

#[derive(Clone, Debug)]
struct Phase {
    habits: Vec<Habit>,
    turns: usize,
    /// Which of the program's subjects it works on.
    subject: usize,
    /// How many of the newest objects it keeps.
    kept: usize,
}

#[derive(Default)]
struct Program {
    subjects: [Gc<Object>; 2],
    kept: std::collections::VecDeque<Gc<Object>>,
    weaks: Vec<Weak<Object>>,
    notes: WeakMap<Object, [Slot<Object>; 2]>,
    /// Each makes an object or an element, or drops a handle. A kibibyte of buffer is one too.
    acts: usize,
}

impl Program {
    fn make(&mut self, target: &Gc<Object>) -> Gc<Object> {
        let object = Gc::new(Object::default());
        object.slots.replace(vec![slot(target.clone())]);
        self.kept.push_back(object.clone());
        self.weaks.push(Gc::downgrade(&object));
        self.acts += 2;
        object
    }

    fn act(&mut self, habit: Habit, index: usize) {
        let subject = self.subjects[index].clone();
        let push = |from: &Object, slot| from.slots.borrow_mut().push(slot);
        self.acts += 1;
        match habit {
            Habit::Point => drop(self.make(&subject)),
            Habit::Cycle | Habit::Buffer(_) => {
                let cycle = self.make(&subject);
                push(&cycle, slot(cycle.clone()));
                if let Habit::Buffer(bytes) = habit {
                    let table = Table(HashMap::new(), Vec::with_capacity(bytes));
                    cycle.table.replace(Some(Box::new(table)));
                    self.acts += bytes / 1024;
                }
            }
            Habit::Adopt => push(&subject, slot(self.make(&subject))),
            Habit::Extend => self.subjects[index] = self.make(&subject),
            Habit::Pad => push(&subject, Slot::default()),
            Habit::Tabulate => {
                let mut table = subject.table.borrow_mut();
                (table.get_or_insert_default().0).insert(self.acts, Slot::default());
            }
            Habit::Annotate => {
                let key = self.make(&subject);
                self.notes.insert(&key, [slot(key.clone()), slot(subject)]);
            }
            Habit::Notify => {
                let observer = self.weaks.get(self.acts % self.weaks.len().max(1));
                drop(observer.map(Weak::upgrade));
            }
        }
    }

    fn run(&mut self, phase: &Phase) {
        for &habit in phase.habits.iter().cycle().take(phase.turns) {
            self.act(habit, phase.subject);
            self.kept
                .drain(..self.kept.len().saturating_sub(phase.kept));
        }
    }
}

fn phase() -> impl Strategy<Value = Phase> {
    use Habit::*;
    let habits = vec![
        Point,
        Cycle,
        Adopt,
        Extend,
        Pad,
        Pad,
        Tabulate,
        Annotate,
        Notify,
        Buffer(2000),
        Buffer(20_000),
    ];
    let habits = prop::collection::vec(prop::sample::select(habits), 1..3);
    let kept = prop::sample::select(vec![0, 30, 1000, usize::MAX]);
    (habits, 1..12_000_usize, 0..2_usize, kept).prop_map(|(habits, turns, subject, kept)| Phase {
        habits,
        turns,
        subject,
        kept,
    })
}

fn config() -> Config {
    let is_asked_for = std::env::var_os("PROPTEST_CASES").is_some();
    let defaults = Config::default();
    Config {
        cases: if is_asked_for { defaults.cases } else { 8 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..defaults
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn of_random_programs(
        phases in prop::collection::vec(phase(), 2..7),
        padding in prop::array::uniform2(0..60_000_usize),
        pause_work in prop::sample::select(vec![256, 16_384]),
        young_bytes in prop::sample::select(vec![1024, 32_768]),
    ) {
        on_new_heap(|| {
            gc::configure(|config| (config.pause_work, config.young_bytes) = (pause_work, young_bytes));
            let mut program = Program::default();
            for (subject, length) in program.subjects.iter().zip(padding) {
                subject.slots.replace(vec![Slot::default(); length]);
                program.acts += length;
            }
            for phase in &phases {
                program.run(phase);
                prop_assert!(walked() <= WALKS_PER_ACT * program.acts, "{} for {}", walked(), program.acts);
            }
            Ok(())
        })?;
    }
}
