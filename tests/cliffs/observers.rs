//! A subject upgrades all its `Weak` observers at each event. They are cycles, and point into a model.

use crate::meter::*;
use crate::support::*;
use gc::{Gc, Weak};
use std::collections::VecDeque;
use std::time::Duration;

fn observer(length: usize, model: &Gc<Node>) -> Gc<Node> {
    let observer = ring(length);
    link(&observer.other, model);
    observer
}

fn notify(observers: &mut Vec<Weak<Node>>) {
    observers.retain(|observer| observer.upgrade().is_some());
}

#[test]
fn an_upgrade_and_a_drop_do_not_keep_garbage_through_a_pass() {
    for (length, pause_work) in [(1, 8), (1, 512), (3, 8), (3, 512), (40, 64)] {
        on_new_heap(|| {
            gc::configure(|config| (config.automatic, config.pause_work) = (false, pause_work));
            let model = ring(300);
            let mut open: Vec<_> = (0..40).map(|_| observer(length, &model)).collect();
            let mut observers = open.iter().map(Gc::downgrade).collect();
            gc::collect();
            open.truncate(10);
            while gc::step(Duration::ZERO) {
                notify(&mut observers);
            }
            let expected = (1, 300 + 10 * length);
            assert_eq!((gc::stats().full_collections - 1, live()), expected);
        });
    }
}

#[test]
fn the_dead_observers_that_are_notified_do_not_grow_with_the_run() {
    const OPEN: usize = 1000;
    const EVENTS: usize = 200;
    let model = ring(30_000);
    let (mut open, mut observers, mut notified) = (VecDeque::new(), Vec::new(), Vec::new());
    for _ in 0..EVENTS {
        for _ in 0..500 {
            open.push_back(observer(1, &model));
            observers.extend(open.back().map(Gc::downgrade));
            open.drain(..open.len().saturating_sub(OPEN));
        }
        notify(&mut observers);
        notified.push(observers.len());
    }
    let late_mean = notified[EVENTS / 2..].iter().sum::<usize>() / (EVENTS / 2);
    assert!(late_mean < 10 * OPEN, "{notified:?}");
}
