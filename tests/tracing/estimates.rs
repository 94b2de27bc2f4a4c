//! The collector samples the parts that can hold no handle, and does not walk them.

use crate::size::sized;
use gc::{Gc, Trace, Tracer};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, LinkedList, VecDeque};
use std::rc::Rc;

const MANY: usize = sized(10_000, 100);

thread_local! {
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

/// Counts the times that it is traced.
#[derive(Clone, Default)]
struct Counted(String);

// SAFETY: it reports no handle, and changes nothing that the heap can see.
unsafe impl Trace for Counted {
    fn trace(&self, tracer: &mut Tracer) {
        VISITS.set(VISITS.get() + 1);
        self.0.trace(tracer);
    }
}

#[derive(Trace)]
struct Ring<T>(RefCell<Option<Gc<Ring<T>>>>, T);

fn ring<T: Trace + 'static>(value: T) -> Gc<Ring<T>> {
    let ring = Gc::new(Ring(RefCell::new(None), value));
    ring.0.replace(Some(ring.clone()));
    ring
}

/// The `Counted`s in `value` that are visited, for each time that its object is traced.
fn visits<T: Trace + 'static>(value: T) -> usize {
    drop(ring(value));
    VISITS.set(0);
    let report = gc::collect();
    assert_eq!(report.objects_freed, 1);
    VISITS.get() / report.objects_traced as usize
}

fn many<T, C: FromIterator<T>>(element: impl Fn(usize) -> T) -> C {
    (0..MANY).map(element).collect()
}

#[test]
fn collections_are_sampled() {
    let (one, entry) = (|_| Counted::default(), |key| (key, Counted::default()));
    let counts = [
        visits::<Vec<_>>(many(one)),
        visits::<VecDeque<_>>(many(one)),
        visits::<LinkedList<_>>(many(one)),
        visits::<Box<[_]>>(many(one)),
        visits::<HashMap<_, _>>(many(entry)),
        visits::<BTreeMap<_, _>>(many(entry)),
        visits::<Vec<_>>(many(|_| (Rc::<str>::from(""), Counted::default()))),
    ];
    assert_eq!(counts, [4; 7]);
    assert_eq!(
        visits::<Vec<_>>(many(|_| (None::<Gc<u8>>, Counted::default()))),
        MANY
    );
}

#[test]
fn a_table_that_is_nearly_empty_is_not_searched() {
    let mut map = HashMap::with_capacity(10_000);
    map.insert(0, Counted::default());
    assert_eq!(visits(map), 0);
}

#[test]
fn collections_that_are_traced_by_hand_are_sampled_a_few_levels_deep() {
    struct Chain(Counted, Vec<Chain>);
    // SAFETY: it reports each field once.
    unsafe impl Trace for Chain {
        fn trace(&self, tracer: &mut Tracer) {
            self.0.trace(tracer);
            self.1.trace(tracer);
        }
    }

    let link = |rest, _| vec![Chain(Counted::default(), rest)];
    assert!((1..8).contains(&visits((0..100).fold(Vec::new(), link))));
}

/// The most dead cycles that there are at once, of 300 that each own a `value`.
fn most_garbage<T: Trace + 'static>(value: impl Fn() -> T) -> usize {
    let live = (0..300).map(|_| {
        drop(ring(value()));
        gc::stats().live_objects
    });
    // The first few are made before any has been traced.
    live.skip(200).max().unwrap()
}

#[test]
#[cfg_attr(miri, ignore = "it is about size")]
fn the_samples_stand_for_the_buffers_of_every_element() {
    let buffers = || Vec::from_iter((0..64).map(|_| Vec::<u8>::with_capacity(1 << 16)));
    assert!(most_garbage(buffers) < 20);
}

#[test]
fn snapshots_measure_every_element() {
    let texts = Gc::new(Vec::from_iter((0..100).map(String::with_capacity)));
    let snapshot = gc::inspect::snapshot();
    let exact = texts.capacity() * size_of::<String>() + (0..100).sum::<usize>();
    assert_eq!(snapshot.objects().next().unwrap().owned_bytes(), exact);
}

/// Reaches a handle that tracing cannot see when it drops.
#[derive(Trace)]
struct Reader(Rc<Cell<Option<bool>>>, #[trace(skip)] gc::Weak<Ring<()>>);

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.set(Some(self.1.upgrade().is_some()));
    }
}

#[test]
fn a_drop_in_a_part_that_is_not_walked_still_finds_later_cycles_intact() {
    fn check<T: Trace + 'static>(wrap: fn(Reader) -> T) {
        let (intact, downstream) = (Rc::new(Cell::new(None)), ring(()));
        let reader = Reader(intact.clone(), Gc::downgrade(&downstream));
        drop(ring((wrap(reader), downstream)));
        gc::collect();
        assert_eq!(intact.get(), Some(true));
    }

    check(|reader| reader);
    check(Box::new);
    check(|reader| vec![None, None, None, None, None, Some(reader)]);
    check(|reader| vec![vec![vec![vec![vec![vec![reader]]]]]]);
    check(|reader| {
        let mut map = HashMap::with_capacity(10_000);
        map.insert(0, reader);
        map
    });
}
