//! Input that is made to cost much: reading takes time and memory in proportion to it.

use crate::formats::{ALL, Format, Store, Wrapper, assert_heap_is_empty, stores};
use gc::serde::Graph;
use gc::{Gc, Trace};
use serde::{Deserialize, Deserializer, Serialize};
use std::cell::Cell;
use std::collections::BTreeSet;

#[derive(Trace, Serialize, Deserialize)]
enum Nest {
    End(String),
    List(Vec<Nest>),
}

fn nest(depth: usize) -> Nest {
    (0..depth).fold(Nest::End("end".into()), |inner, _| Nest::List(vec![inner]))
}

fn peak_bytes(action: impl FnOnce()) -> u64 {
    allocation_counter::measure(action).bytes_max
}

#[test]
fn an_error_does_not_grow_with_the_depth_at_which_it_happens() {
    // From shallow to deep, so that an error that doubles is caught while it is still small.
    for depth in 0..40 {
        let whole = Store(Format::Cbor, Wrapper::Bare).write(&Gc::new(nest(depth)));
        let mut wrong = whole.clone();
        let text = whole.windows(4).position(|bytes| bytes == b"\x63end");
        wrong[text.unwrap()] = 0;
        for (input, cause) in [
            (&whole[..whole.len() - 2], "UnexpectedEof"),
            (&wrong, "invalid type"),
        ] {
            let peak = peak_bytes(|| {
                let error = Format::Cbor.read::<Gc<Nest>>(input).err().unwrap();
                assert!(error.contains(cause) && error.len() < 200, "{error}");
            });
            assert!(peak < 1 << 20, "{peak} bytes");
        }
    }
}

#[test]
fn an_error_quotes_little_of_a_long_string() {
    let long = "é".repeat(1 << 19);
    let (named, other) = (format!("0:{long}"), format!("0:{long}!"));
    for store @ Store(format, _) in stores(&[Format::Json, Format::Cbor, Format::MessagePack]) {
        for error in [
            store.convert::<Gc<u8>>(&long).err(),
            store.convert::<Gc<str>>(&long).err(),
            store.convert::<Gc<[u8]>>(&long).err(),
            store.convert::<Gc<Gc<str>>>(&Gc::new(long.clone())).err(),
            store.convert::<Gc<Nest>>(&Gc::new(long.clone())).err(),
            store.convert::<[Gc<str>; 2]>(&[&named, &other]).err(),
        ] {
            let length = error.expect("it is refused").len();
            assert!(length < 1000, "{format:?}: {length} bytes");
        }
    }
}

#[test]
fn a_slice_is_not_allocated_on_the_word_of_its_handle() {
    for (handles, length) in [(1, 1_u64 << 27), (1, 1 << 60), (1000, 100_000)] {
        let claims = Vec::from_iter((0..handles).map(|id: u64| (id, length)));
        for format in ALL {
            let document = Store(*format, Wrapper::Bare).write(&claims);
            let peak = peak_bytes(|| {
                format.assert_refused(format.read::<Vec<Gc<[u64]>>>(&document), "dangling id 0");
            });
            assert!(
                peak < (2 << 20) + 200 * document.len() as u64,
                "{format:?}: {peak} bytes"
            );
        }
    }
    assert_heap_is_empty();
}

#[test]
fn a_long_slice_is_read_once_its_items_have_come() {
    #[derive(Trace, Serialize, Deserialize)]
    struct Holder(Gc<[u64]>);

    impl Drop for Holder {
        fn drop(&mut self) {
            assert!(Gc::try_deref(&self.0).is_some());
        }
    }

    let slice = Gc::from_iter(0..200_000);
    for store in stores(&[Format::Json, Format::Postcard]) {
        let (copy, holder) = store.copy(&(slice.clone(), Gc::new(Holder(slice.clone()))));
        assert!(copy == slice && Gc::ptr_eq(&copy, &holder.0));
    }
}

/// A bincode graph of version 1, with one object whose value is `entry`.
fn bincode_graph(entry: &[u8]) -> Vec<u8> {
    let start = bincode::serialize(&(1_u32, 0_u64, 1_u64, 0_u64)).unwrap();
    [&start, entry].concat()
}

#[test]
fn nested_lists_are_not_allocated_at_the_lengths_that_they_claim() {
    let level = bincode::serialize(&(1_u32, u64::MAX)).unwrap();
    let document = bincode_graph(&level.repeat(100));
    let peak = peak_bytes(|| assert!(Format::Bincode.read::<Gc<Nest>>(&document).is_err()));
    assert!(peak < 1 << 20, "{peak} bytes");
}

#[test]
fn a_claim_of_endless_units_is_refused() {
    #[derive(Trace, Deserialize)]
    struct Empty {}

    let document = bincode_graph(&u64::MAX.to_le_bytes());
    let format = Format::Bincode;
    format.assert_refused(
        format.read::<Gc<Vec<()>>>(&document),
        "values that hold no data",
    );
    format.assert_refused(
        format.read::<Gc<Vec<Empty>>>(&document),
        "values that hold no data",
    );
    let units = Store(format, Wrapper::Bare).copy(&Gc::new(vec![(); 100_000]));
    assert_eq!(units.len(), 100_000);
}

#[test]
fn deep_input_is_refused_before_the_stack_overflows() {
    #[derive(Trace, Deserialize)]
    struct Link(#[allow(dead_code)] Option<Box<Link>>);

    fn test() {
        let too_deep = "nested more than 512 deep";
        let level = bincode::serialize(&(1_u32, 1_u64)).unwrap();
        let (lists, links) = (level.repeat(100_000), [1].repeat(100_000));
        let format = Format::Bincode;
        format.assert_refused(format.read::<Gc<Nest>>(&bincode_graph(&lists)), too_deep);
        format.assert_refused(format.read::<Gc<Link>>(&bincode_graph(&links)), too_deep);
        format.assert_refused(
            format.read::<Link>(&[&[1, 0, 0, 0], &*links].concat()),
            too_deep,
        );
        let format = Format::Postcard;
        format.assert_refused(
            format.read::<Gc<Nest>>(&[&[1, 0, 1, 0], &*links].concat()),
            too_deep,
        );

        // An entry that nothing asks for.
        let unasked = [&b"\x93\x01\x00\x91\x92\x00"[..], &[0x91].repeat(100_000)].concat();
        Format::MessagePack.assert_refused(Format::MessagePack.read::<u8>(&unasked), too_deep);
        Store(Format::Bincode, Wrapper::Bare).copy(&Gc::new(nest(255)));
    }

    // The default for a thread. AddressSanitizer's frames are several times as large.
    let bytes = if cfg!(gc_no_pages) { 16 << 20 } else { 2 << 20 };
    crate::support::on_stack_of(bytes, test);
}

#[test]
fn whatever_depth_cbor_allows_is_read() {
    #[derive(Trace, Serialize, Deserialize)]
    struct Next(Option<Box<Link>>);

    #[derive(Trace, Serialize, Deserialize)]
    struct Link {
        next: Next,
    }

    fn test() {
        let link = |next, _| Next(Some(Box::new(Link { next })));
        let chain = Gc::new((0..240).fold(Next(None), link));
        let copy = Store(Format::Cbor, Wrapper::Bare).copy(&chain);
        let links = std::iter::successors(copy.0.as_ref(), |link| link.next.0.as_ref());
        assert_eq!(links.count(), 240);
    }

    crate::support::on_stack_of(32 << 20, test);
}

thread_local! {
    static READS: Cell<usize> = const { Cell::new(0) };
}

/// Counts how often it is read.
#[derive(Trace, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
struct Counted(usize);

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Counted, D::Error> {
        READS.set(READS.get() + 1);
        usize::deserialize(deserializer).map(Counted)
    }
}

#[test]
fn a_value_is_read_once_and_one_that_waits_at_most_three_times() {
    #[derive(Trace, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
    struct Tree(Counted, BTreeSet<Gc<Tree>>, Vec<Choice>);

    #[derive(Trace, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(untagged)]
    enum Choice {
        Wrong(Gc<(Counted, u8)>),
        Right(Gc<(Counted, bool)>),
    }

    let plain = Vec::from_iter((0..1000).map(|number| Gc::new(Counted(number))));
    let Graph(_): Graph<Vec<Gc<Counted>>> =
        serde_json::from_str(&serde_json::to_string(&Graph(plain)).unwrap()).unwrap();
    assert_eq!(READS.take(), 1000);

    let shared = Gc::new((Counted(0), true));
    let tree = |number, keys| {
        Gc::new(Tree(
            Counted(number),
            keys,
            vec![Choice::Right(shared.clone())],
        ))
    };
    let tower = |number| (0..30).fold(tree(number, [].into()), |key, _| tree(number, [key].into()));
    Store(Format::Json, Wrapper::Tagged).copy(&tree(0, (0..100).map(tower).collect()));
    assert!(READS.get() <= 3 * (3101 + 1), "{} reads", READS.get());
}
