//! Runs a program's top level on a thread of its own, and checks what each collection achieves.

use super::audit::{self, Releases};
use super::faults::{self, Injected, Panic};
use super::milestones::{self, Milestone};
use super::nodes::TRACE_FUSE;
use super::oracle::{self, NodeId, Oracle, Release, State, Turn};
use super::program::{Ending, Instruction, Loan, Op, Program, Slot, Transfer};
use super::unique;
use super::world::{self, World};
use gc::{CollectionKind, Gc, Stats};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Returns the first way in which the program saw the contract broken, or else the milestones that it reached.
pub fn run(program: Program) -> Result<BTreeSet<Milestone>, String> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    faults::silence_refusals();
    oracle::with(|oracle| *oracle = Oracle::default());
    let thread = std::thread::spawn(move || {
        if program.ending == Ending::LateLocal {
            drop(Gc::new(0));
        }
        world::with(|world| Driver::new(world).run(&program));
    });
    if let Err(panic) = thread.join() {
        faults::record(format!("the model panicked: {}", faults::message(&*panic)));
    }
    oracle::with(|oracle| {
        for node in oracle.present() {
            let record = &oracle[node];
            ensure!(
                !record.has_drop && record.finalizer.is_none(),
                "{node:?} outlived its thread"
            );
        }
    });
    let reached = oracle::with(|oracle| oracle.milestones.clone());
    faults::take().map_or(Ok(reached), Err)
}

/// Garbage that must be gone once `Stats::full_collections` reaches `due`.
struct Deadline {
    garbage: Vec<NodeId>,
    due: u64,
}

impl Deadline {
    /// Besides user code, a live key or map that dies can drop a handle to garbage.
    fn is_touched(&self, turn: &Turn) -> bool {
        let is_garbage = |node| self.garbage.contains(&node);
        let touches = |release: &Release| is_garbage(release.value) && !is_garbage(release.cause);
        turn.disturbed || turn.released.iter().any(touches)
    }
}

/// The sums of the reports that the collection hook was given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Reported {
    pauses: u64,
    objects_traced: u64,
    duration: Duration,
}

struct Driver<'a> {
    world: &'a World,
    reported: Rc<Cell<Reported>>,
    last_report: Rc<Cell<Option<gc::Report>>>,
    releases: Releases,
    /// `Stats::pauses` when it was last certain that no pass was under way.
    idle_at: u64,
    deadlines: Vec<Deadline>,
}

fn is_disturbed() -> bool {
    oracle::with(|oracle| oracle.turn.disturbed)
}

impl<'a> Driver<'a> {
    fn new(world: &'a World) -> Driver<'a> {
        let reported = Rc::<Cell<Reported>>::default();
        let sums = Rc::clone(&reported);
        let last_report = Rc::<Cell<Option<gc::Report>>>::default();
        let last = Rc::clone(&last_report);
        gc::set_collection_hook(move |report| {
            last.set(Some(*report));
            let has_freed = report.kind == CollectionKind::Young && report.objects_freed > 0;
            Milestone::YoungCollectionDuringASweep
                .reach_if(has_freed && milestones::is_sweep_under_way());
            sums.set(Reported {
                pauses: sums.get().pauses + 1,
                objects_traced: sums.get().objects_traced + report.objects_traced,
                duration: sums.get().duration + report.duration,
            });
        });
        Driver {
            world,
            reported,
            last_report,
            releases: Releases::Finished,
            idle_at: 0,
            deadlines: Vec::new(),
        }
    }

    fn run(&mut self, program: &Program) {
        self.run_all(&program.instructions);
        if program.ending == Ending::Tidy {
            // Each script runs once, so they stop refilling the world.
            while !faults::any() && gc::stats().live_objects > 0 {
                let world = self.world;
                let is_empty = self.turn(|| world.clear()).is_some() && !is_disturbed();
                if !self.collect(false) && is_empty {
                    ensure!(
                        gc::stats().live_objects == 0,
                        "objects are left with no handle outside"
                    );
                }
            }
        }
        TRACE_FUSE.set(None);
    }

    fn run_all(&mut self, mut instructions: &[Instruction]) {
        while let Some((instruction, rest)) = instructions.split_first().filter(|_| !faults::any())
        {
            instructions = rest;
            match *instruction {
                Instruction::Run(Op::Collect) => _ = self.collect(false),
                Instruction::Run(Op::CollectWith) => _ = self.collect(true),
                Instruction::Run(Op::CollectYoung) => self.collect_young(),
                Instruction::Run(Op::Step) => self.take_slices(1),
                Instruction::Run(ref op) => self.run_op(op),
                Instruction::Steps(most) => self.take_slices(most),
                Instruction::BeginSweep => _ = self.turn(milestones::begin_sweep),
                Instruction::Settle => while self.collect(false) && !faults::any() {},
                Instruction::WhyAlive(slot) => {
                    if let Some(held) = self
                        .world
                        .peek(slot)
                        .filter(|_| self.releases == Releases::Finished)
                    {
                        audit::check_why_alive(&held);
                    }
                }
                Instruction::Hold(loan, slot, length) => {
                    let during;
                    (during, instructions) = rest.split_at(length.min(rest.len()));
                    self.hold(loan, slot, during);
                }
            }
        }
    }

    /// Runs one top-level operation and audits the heap. `None` if it panicked.
    fn turn<R>(&mut self, operation: impl FnOnce() -> R) -> Option<R> {
        oracle::with(|oracle| oracle.turn = Turn::default());
        let had_limit = gc::configure(|config| config.max_bytes.is_some());
        let outcome = catch_unwind(AssertUnwindSafe(operation));
        check_panic(outcome.as_ref().err(), had_limit);
        let outcome = outcome.map_err(faults::discard);
        self.releases = audit::check_heap(self.world);
        let stats = gc::stats();
        let totals = Reported {
            pauses: stats.pauses,
            objects_traced: stats.objects_traced,
            duration: stats.total_pause,
        };
        ensure!(
            totals == self.reported.get(),
            "{stats:?} is not the sum of the reports"
        );
        oracle::with(|oracle| {
            self.deadlines
                .retain(|deadline| !deadline.is_touched(&oracle.turn))
        });
        self.check_deadlines(stats.full_collections);
        outcome.ok()
    }

    fn check_deadlines(&mut self, full_collections: u64) {
        if self.releases == Releases::Waiting {
            return;
        }
        self.deadlines.retain(|deadline| {
            let is_due = deadline.due <= full_collections;
            for &node in deadline.garbage.iter().filter(|_| is_due) {
                let state = oracle::with(|oracle| oracle[node].state);
                ensure!(
                    state == State::Dead,
                    "{node:?} was garbage when a pass began, and outlived it"
                );
            }
            !is_due
        });
    }

    fn run_op(&mut self, op: &Op) {
        let (
            world,
            Stats {
                pauses,
                old_objects,
                ..
            },
        ) = (self.world, gc::stats());
        let is_suspended = world.suspension.borrow().is_some() && !op.runs_another();
        // A new node in an empty register releases nothing, so only a collection can free the old.
        let only_allocates = matches!(*op, Op::New(_, to, _) if world.peek(to).is_none());
        self.turn(|| world.run(op));
        let is_young = |report: gc::Report| report.kind == CollectionKind::Young;
        Milestone::AutomaticLookFreesTheOld.reach_if(
            only_allocates
                && gc::stats().pauses == pauses + 1
                && self.last_report.get().is_some_and(is_young)
                && gc::stats().old_objects < old_objects,
        );
        ensure!(
            !is_suspended || is_disturbed() || gc::stats().pauses == pauses,
            "{op:?} collected under suspend"
        );
    }

    fn hold(&mut self, loan: Loan, slot: Slot, during: &[Instruction]) {
        let world = self.world;
        let mut waiting = Some(during);
        let mut meanwhile = || self.run_all(waiting.take().unwrap_or_default());
        let mut held = world.fetch(slot, Transfer::Move);
        match (loan, &mut held) {
            (Loan::GetMut, Some(held)) => unique::get_mut(held, &mut meanwhile),
            (Loan::Borrow, Some(held)) => {
                let _borrow = held.handle.body().map(|body| body.links.try_borrow());
                meanwhile();
            }
            (Loan::BorrowMut, Some(held)) => {
                if let Some(Ok(_borrow)) =
                    held.handle.body().map(|body| body.links.try_borrow_mut())
                {
                    oracle::with(|oracle| oracle[held.id()].is_borrowed_mutably = true);
                    meanwhile();
                    oracle::with(|oracle| oracle[held.id()].is_borrowed_mutably = false);
                }
            }
            (_, None) => {}
        }
        meanwhile();
        self.turn(|| world.put(slot, held));
    }

    /// Says whether the sweep may have made more garbage.
    fn collect(&mut self, with_names: bool) -> bool {
        let (before, was_audited) = (gc::stats(), self.releases == Releases::Finished);
        let nodes: Vec<NodeId> = oracle::with(|oracle| oracle.alive().collect());
        let mut named = Vec::new();
        let report = self.turn(|| match with_names {
            true => gc::collect_with(|object| named.push(object)),
            false => gc::collect(),
        });
        if is_disturbed() {
            return true;
        }
        let after = gc::stats();
        self.idle_at = after.pauses;
        ensure!(
            self.releases == Releases::Finished,
            "collect left releases waiting"
        );
        ensure!(
            after.full_collections == before.full_collections + 1,
            "collect was not counted once"
        );
        let garbage = oracle::with(|oracle| oracle.garbage());
        ensure!(garbage.is_empty(), "{garbage:?} survived collect");
        check_report(report, CollectionKind::Full, &before);
        if with_names {
            let freed = before.live_objects - after.live_objects;
            ensure!(
                named.len() == freed,
                "collect_with named {} of {freed} objects",
                named.len()
            );
            oracle::with(|oracle| {
                for &node in nodes.iter().filter(|_| was_audited) {
                    let is_named = oracle[node]
                        .object
                        .is_some_and(|object| named.contains(&object));
                    ensure!(
                        is_named != oracle.is_alive(node),
                        "collect_with is wrong about {node:?}"
                    );
                }
            });
        }
        false
    }

    fn collect_young(&mut self) {
        let before = gc::stats();
        let report = self.turn(gc::collect_young);
        if !is_disturbed() {
            check_report(report, CollectionKind::Young, &before);
            if self.idle_at == before.pauses {
                self.idle_at = gc::stats().pauses;
            }
        }
    }

    fn take_slices(&mut self, most: usize) {
        let before = gc::stats();
        let is_idle = self.idle_at == before.pauses && self.releases == Releases::Finished;
        // A pass that is under way may have begun before this garbage was made.
        let due = before.full_collections + if is_idle { 1 } else { 2 };
        let garbage = oracle::with(|oracle| oracle.garbage());
        self.deadlines.push(Deadline { garbage, due });
        let has_ended = self.turn(|| (0..most).any(|_| !gc::step(Duration::ZERO)));
        if has_ended == Some(true) {
            let after = gc::stats();
            ensure!(
                self.releases == Releases::Finished,
                "step ended with releases waiting"
            );
            self.idle_at = after.pauses;
            if after.pauses == before.pauses {
                let garbage = oracle::with(|oracle| oracle.garbage());
                ensure!(
                    garbage.is_empty(),
                    "step found no work, with {garbage:?} to collect"
                );
            }
        }
    }
}

fn check_report(report: Option<gc::Report>, kind: CollectionKind, before: &Stats) {
    let after = gc::stats();
    ensure!(
        report.is_none_or(|report| report.kind == kind
            && after.live_objects + report.objects_freed == before.live_objects
            && after.live_bytes + report.bytes_freed == before.live_bytes
            && before.objects_traced + report.objects_traced == after.objects_traced),
        "{report:?} does not lead from {before:?} to {after:?}"
    );
}

/// The first panic of an operation must come out of it, and no other may.
fn check_panic(panic: Option<&Panic>, had_limit: bool) {
    let injected = oracle::with(|oracle| oracle.turn.panics);
    match panic.map(|panic| (panic.downcast_ref(), &**panic)) {
        None => ensure!(injected == 0, "a panic was lost"),
        Some((Some(Injected { earlier, .. }), _)) => {
            ensure!(*earlier == 0, "a later panic resumed, and not the first")
        }
        Some((None, panic)) => {
            let may_have_limit =
                had_limit || is_disturbed() || gc::configure(|config| config.max_bytes.is_some());
            ensure!(
                faults::is_refusal(panic) && may_have_limit,
                "unexpected panic: {}",
                faults::message(panic)
            );
        }
    }
}
