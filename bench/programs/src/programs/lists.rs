//! Long chains, and short ones that have destructors.

use super::*;
use std::collections::BTreeMap;

/// A list is built at its tail, read through clones, and taken apart.
pub fn linked(scale: Scale) -> usize {
    let mut total = 0;
    for _ in 0..3 {
        let head = node(0);
        let mut tail = head.clone();
        for number in 0..200_000 * scale {
            let item = node(number);
            tail.next.replace(Some(item.clone()));
            tail = item;
        }
        drop(tail);
        let items = std::iter::successors(Some(head.clone()), |item| item.next.borrow().clone());
        total += items.map(|item| item.number).sum::<usize>();
        std::iter::successors(Some(head), |item| item.next.take()).for_each(drop);
    }
    total
}

/// One object holds every record, in a tree of nodes that can be entered only at either end.
pub fn ordered_index(scale: Scale) -> usize {
    let index = Ptr::new(RefCell::new(BTreeMap::new()));
    for number in 0..100_000 * scale {
        let record = Ptr::new((number.to_string(), node(number)));
        let index = black_box(index.clone());
        index.borrow_mut().insert(number, record.clone());
    }
    index.borrow().len()
}

#[derive(Trace)]
struct Track {
    title: String,
    previous: RefCell<Option<Ptr<Track>>>,
    next: RefCell<Option<Ptr<Track>>>,
}

impl Drop for Track {
    fn drop(&mut self) {
        black_box(&self.title);
    }
}

fn track(title: String, previous: Option<&Ptr<Track>>) -> Ptr<Track> {
    Ptr::new(Track {
        title,
        previous: RefCell::new(previous.cloned()),
        next: RefCell::default(),
    })
}

fn append(last: &Ptr<Track>, title: String) -> Ptr<Track> {
    let track = track(title, Some(last));
    last.next.replace(Some(track.clone()));
    track
}

/// A long doubly linked list is built and dropped, again and again.
pub fn playlists(scale: Scale) -> usize {
    let mut total = 0;
    for _ in 0..8 {
        let first = track(String::new(), None);
        let titles = (0..30_000 * scale).map(|number| number.to_string());
        let last = titles.fold(first.clone(), |last, title| append(&last, title));
        total += last.title.len();
        if !COLLECTS {
            let tracks = std::iter::successors(Some(first), |track| track.next.take());
            tracks.for_each(|track| drop(track.previous.take()));
        }
    }
    total
}

/// Each small cycle owns one more object, which is not on it.
pub fn owning_cycles(scale: Scale) -> usize {
    let one = |number: usize| {
        let first = track(String::new(), None);
        let second = append(&first, String::new());
        second.next.replace(Some(track(String::new(), None)));
        if !COLLECTS {
            second.previous.take();
        }
        number + black_box(&first).title.len()
    };
    (0..200_000 * scale).map(one).sum()
}
