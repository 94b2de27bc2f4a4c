//! A game loop that collects in the idle part of each frame, and prints a histogram of its pauses.
//!
//! `cargo run --release --example frames`

#![forbid(unsafe_code)]

use gc::{Gc, Trace};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

const FRAMES: usize = 600;
const SQUADS: usize = 10_000;
const UNITS_IN_A_SQUAD: usize = 9;
const RESPAWNS_IN_A_FRAME: usize = 100;
/// A real loop would use what is left of its frame.
const IDLE_TIME: Duration = Duration::from_millis(1);

#[derive(Trace, Default)]
struct Squad {
    units: RefCell<Vec<Gc<Unit>>>,
}

#[derive(Trace)]
struct Unit {
    squad: Gc<Squad>,
    position: Cell<f32>,
}

/// A squad and its units form a cycle, so only the collector can free them.
fn spawn() -> Gc<Squad> {
    let squad = Gc::new(Squad::default());
    let unit = |_| {
        Gc::new(Unit {
            squad: squad.clone(),
            position: Cell::new(0.0),
        })
    };
    let units = (0..UNITS_IN_A_SQUAD).map(unit).collect();
    squad.units.replace(units);
    squad
}

fn update(world: &mut VecDeque<Gc<Squad>>) {
    for _ in 0..RESPAWNS_IN_A_FRAME {
        world.pop_front();
        world.push_back(spawn());
    }
    for squad in world {
        for unit in squad.units.borrow().iter() {
            unit.position.set(unit.position.get() + 0.1);
        }
    }
}

fn print_histogram(pauses: &[Duration]) {
    let bound = |pause: &Duration| (pause.as_micros() + 1).next_power_of_two().max(64);
    let last = pauses.iter().map(bound).max().unwrap_or(0);
    for row in (6..).map(|bit| 1 << bit).take_while(|&row| row <= last) {
        let count = pauses.iter().filter(|pause| bound(pause) == row).count();
        let bar = "#".repeat((count * 50).div_ceil(pauses.len()));
        println!("under {row:>6} µs {count:>5} {bar}");
    }
}

fn main() {
    let mut world: VecDeque<_> = (0..SQUADS).map(|_| spawn()).collect();
    let in_play = gc::stats().live_objects;

    let pauses = Rc::new(RefCell::new(Vec::new()));
    let log = pauses.clone();
    gc::set_collection_hook(move |report| log.borrow_mut().push(report.duration));

    let mut peak = 0;
    for _ in 0..FRAMES {
        update(&mut world);
        peak = peak.max(gc::stats().live_objects);
        gc::step(IDLE_TIME);
    }

    let made = in_play + FRAMES * RESPAWNS_IN_A_FRAME * (1 + UNITS_IN_A_SQUAD);
    println!("{FRAMES} frames: {made} objects made, {in_play} in play, at most {peak} in the heap");
    println!("{} pauses:", pauses.borrow().len());
    print_histogram(&pauses.borrow());
    assert!(peak < 3 * in_play, "the garbage has piled up");
}
