//! Input that is made to cost much: reading takes time and memory in proportion to it.

use crate::formats::{ALL, Format, assert_heap_is_empty, each, size};
use crate::support::{on_small_stack, on_stack_of};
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
    for depth in 0..size(40) {
        let whole = Format::Cbor.write(&Gc::new(nest(depth)));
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
    let long = "é".repeat(size(1 << 19) + 1000);
    let (named, other) = (format!("0:{long}"), format!("0:{long}!"));
    for format in each(&[Format::Json, Format::Cbor, Format::MessagePack]) {
        for error in [
            format.convert::<Gc<u8>>(&long).err(),
            format.convert::<Gc<str>>(&long).err(),
            format.convert::<Gc<[u8]>>(&long).err(),
            format.convert::<Gc<Gc<str>>>(&Gc::new(long.clone())).err(),
            format.convert::<Gc<Nest>>(&Gc::new(long.clone())).err(),
            format
                .read::<[Gc<str>; 2]>(&format.version_1([&named, &other], [(); 0]))
                .err(),
        ] {
            let length = error.expect("it is refused").len();
            assert!(length < 1000, "{length} bytes");
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn a_slice_is_not_allocated_on_the_word_of_its_handle() {
    for (handles, length) in [(1, 1_u64 << 27), (1, 1 << 60), (1000, 100_000)] {
        let claims = Vec::from_iter((0..handles).map(|id: u64| (id, length)));
        for format in ALL {
            let document = format.version_1(&claims, Vec::<()>::new());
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
#[cfg_attr(miri, ignore = "it is only about size")]
fn a_long_slice_is_read_once_its_items_have_come() {
    #[derive(Trace, Serialize, Deserialize)]
    struct Holder(Gc<[u64]>);

    impl Drop for Holder {
        fn drop(&mut self) {
            assert!(Gc::try_deref(&self.0).is_some());
        }
    }

    let slice = Gc::from_iter(0..200_000);
    for format in each(&[Format::Json, Format::Postcard]) {
        let (copy, holder) = format.copy(&(slice.clone(), Gc::new(Holder(slice.clone()))));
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
    let document = bincode_graph(&level.repeat(size(100)));
    let peak = peak_bytes(|| assert!(Format::Bincode.read::<Gc<Nest>>(&document).is_err()));
    assert!(peak < 1 << 20, "{peak} bytes");
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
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
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn many_units_are_read_back_or_else_refused_when_they_are_written() {
    let (most, more) = (Gc::new(vec![(); 1 << 20]), Gc::new(vec![(); 2_200_000]));
    for format in each(&[Format::Bincode, Format::Postcard]) {
        assert_eq!(format.copy(&most).len(), most.len());
        format.assert_refused(format.try_write(&more), "values that hold no data");
    }
    for format in each(&[Format::Cbor, Format::MessagePack]) {
        assert_eq!(format.copy(&more).len(), more.len());
    }
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn the_deepest_value_that_can_be_written_is_read_on_a_small_stack() {
    #[derive(Trace, Serialize, Deserialize)]
    enum Boxes {
        End,
        Handle(Gc<[u8]>),
        More(Box<Boxes>),
    }

    // Dropping the boxes takes some stack, but far less than reading them.
    on_stack_of(1 << 20, || {
        let nest =
            |depth, end: Boxes| Gc::new((0..depth).fold(end, |inner, _| Boxes::More(inner.into())));
        let ends: [(fn() -> Boxes, _); 2] =
            [(|| Boxes::End, 8191), (|| Boxes::Handle([1].into()), 8188)];
        for format in each(&[Format::Bincode, Format::Postcard]) {
            for (end, most) in ends {
                for depth in [300, most] {
                    let document = format.write(&nest(depth, end()));
                    assert_eq!(
                        format.write(&format.read::<Gc<Boxes>>(&document).unwrap()),
                        document
                    );
                }
                format.assert_refused(
                    format.try_write(&nest(most + 1, end())),
                    "more than 8192 deep",
                );
            }
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn deep_input_is_refused_before_the_stack_overflows() {
    #[derive(Trace, Deserialize)]
    struct Link(#[allow(dead_code)] Option<Box<Link>>);

    fn test() {
        let too_deep = "nested more than 8192 deep";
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
        let mut unlimited = rmp_serde::Deserializer::new(&*unasked);
        unlimited.set_max_depth(60_000);
        let outcome = Graph::<u8>::deserialize(&mut unlimited).map_err(|error| error.to_string());
        Format::MessagePack.assert_refused(outcome, too_deep);
    }

    on_small_stack(test);
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn whatever_depth_cbor_allows_is_read() {
    #[derive(Trace, Serialize, Deserialize)]
    struct Next(Option<Box<Link>>);

    #[derive(Trace, Serialize, Deserialize)]
    struct Link {
        next: Next,
    }

    let link = |next, _| Next(Some(Box::new(Link { next })));
    let copy = Format::Cbor.copy(&Gc::new((0..240).fold(Next(None), link)));
    let links = std::iter::successors(copy.0.as_ref(), |link| link.next.0.as_ref());
    assert_eq!(links.count(), 240);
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
#[cfg_attr(miri, ignore = "it is only about size")]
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
    Format::Json.copy(&tree(0, (0..100).map(tower).collect()));
    assert!(READS.get() <= 3 * (3101 + 1), "{} reads", READS.get());
}
