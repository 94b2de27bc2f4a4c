//! Single JSON documents, good and bad.

use crate::formats::{Format, json, size};
use crate::models::{Node, chain};
use crate::support::{assert_mentions, live, on_small_stack, panic_message};
use gc::serde::Graph;
use gc::{Gc, Trace, Weak};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Trace, Serialize, Deserialize)]
struct Folder {
    name: Gc<str>,
    parent: RefCell<Weak<Folder>>,
    children: RefCell<Gc<[Gc<Folder>]>>,
    sizes: BTreeMap<Gc<str>, Gc<u64>>,
}

/// Version 1 of the format, as users have stored it. It must always be read.
const STORED: &str = concat!(
    r#"{"format_version":1,"root":0,"table":["#,
    r#"[0,{"name":"0:a: \"b\"","parent":null,"children":[1,2],"sizes":{"0:a: \"b\"":2}}],"#,
    r#"[1,[3,0]],[2,7],"#,
    r#"[3,{"name":"0:a: \"b\"","parent":0,"children":[1,2],"sizes":{"1:c":2}}]]}"#,
);

#[test]
fn version_1_is_read_with_its_sharing() {
    gc::configure(|config| config.stress = true);
    let sorted: serde_json::Value = serde_json::from_str(STORED).unwrap();
    let graphs: [Graph<Gc<Folder>>; 2] = [
        serde_json::from_str(STORED).unwrap(),
        serde_json::from_value(sorted).unwrap(),
    ];
    for Graph(root) in graphs {
        let children = root.children.borrow().clone();
        let child = &children[0];
        assert_eq!((&*root.name, *child.sizes["c"]), ("a: \"b\"", 7));
        assert!(Gc::ptr_eq(&children[1], &root) && Gc::ptr_eq(&child.children.borrow(), &children));
        assert!(
            Gc::ptr_eq(&child.name, &root.name)
                && Gc::ptr_eq(&child.sizes["c"], &root.sizes[&root.name])
        );
        assert!(Gc::ptr_eq(&child.parent.borrow().upgrade().unwrap(), &root));
    }
    gc::collect();
    assert_eq!(live(), 0);
}

#[test]
fn a_ring_of_a_million_round_trips_on_a_small_stack() {
    on_small_stack(|| {
        let length = size(1_000_000) as u32;
        let text = json(&Graph(chain(length, true)));
        let Graph(head): Graph<Gc<Node>> = serde_json::from_str(&text).unwrap();
        let mut node = head.clone();
        for value in (0..length).rev() {
            assert_eq!(node.0, value);
            let next = node.1.borrow().clone();
            node = next.unwrap();
        }
        assert!(Gc::ptr_eq(&node, &head));
    });
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = serde_json::from_str::<Graph<Gc<Folder>>>(text)
        .err()
        .expect("it is refused");
    assert_mentions(&error.to_string(), &[cause]);
    gc::collect();
    assert_eq!((live(), gc::stats().live_bytes), (0, 0));
}

#[test]
fn a_bad_document_names_the_cause_and_leaks_nothing() {
    for (from, to, cause) in [
        ("[2,7],", "", "dangling id 2"),
        ("[2,7],", "[2,7],[2,8],", "repeated id 2"),
        ("[2,7],", "[9,7],", "dangling id 2"),
        ("[2,7],", "[2,7],[9,7],[9,7],", "repeated id 9"),
        ("[2,7]", "[2]", "a tuple of size 2"),
        ("[2,7]", "[2,\"7\"]", "invalid type"),
        ("version\":1", "version\":3", "format version 3"),
        ("version\":1", "version\":2", "a map with the key \"$gc\""),
        (
            "\"format_version\":1,",
            "",
            "missing field `format_version`",
        ),
        ("\"root\":0,", "", "missing field `root`"),
        (
            "\"root\":0",
            "\"root\":0,\"root\":0",
            "duplicate field `root`",
        ),
        ("]]}", "]],\"more\":1}", "unknown field `more`"),
        ("[1,[3,0]]", "[1,[3,2]]", "id 2 is used both for a u64"),
        ("[1,[3,0]]", "[1,[3]]", "1 items, but its handles give 2"),
        (
            "null,\"children\":[1,2]",
            "null,\"children\":[1,18446744073709551615]",
            "2 items, but its handles give 18446744073709551615",
        ),
        (
            "0,\"children\":[1,2]",
            "0,\"children\":[1,3]",
            "two lengths",
        ),
        ("1:c", "0:c", "repeated string id 0"),
        ("1:c", "c", "a string with an id"),
    ] {
        assert!(STORED.contains(from));
        assert_refused(&STORED.replace(from, to), cause);
    }
    (0..STORED.len())
        .step_by(STORED.len() / size(STORED.len()))
        .for_each(|end| assert_refused(&STORED[..end], "EOF"));
}

#[test]
fn a_full_heap_is_an_error() {
    gc::configure(|config| config.max_bytes = Some(200));
    assert_refused(STORED, "max_bytes");
}

#[test]
fn a_dead_handle_is_an_error() {
    #[derive(Trace, Serialize)]
    struct Saver(RefCell<Option<Gc<Saver>>>);

    impl Drop for Saver {
        fn drop(&mut self) {
            for outcome in [
                serde_json::to_string(&self.0),
                serde_json::to_string(&Graph(&self.0)),
            ] {
                assert_mentions(&outcome.unwrap_err().to_string(), &["dead", "Saver"]);
            }
        }
    }

    let saver = Gc::new(Saver(None.into()));
    saver.0.replace(Some(saver.clone()));
    drop(saver);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn a_graph_inside_a_graph_has_ids_of_its_own() {
    let node = chain(1, true);
    let text = json(&Graph((&node, Graph(&node), &node)));
    type Inner = Graph<Gc<Node>>;
    let Graph((before, Graph(inner), after)): Graph<(Gc<Node>, Inner, Gc<Node>)> =
        serde_json::from_str(&text).unwrap();
    assert!(Gc::ptr_eq(&before, &after) && !Gc::ptr_eq(&before, &inner));
}

#[test]
#[cfg_attr(miri, ignore = "it is only about size")]
fn reading_stops_at_the_heap_limit() {
    let text = json(&Graph(Vec::from_iter((0..5000_u64).map(Gc::new))));
    let read = || serde_json::from_str::<Graph<Vec<Gc<u64>>>>(&text);
    gc::configure(|config| config.max_bytes = Some(10_000));
    assert_mentions(&read().unwrap_err().to_string(), &["at its limit"]);
    assert_eq!((live(), gc::stats().external_bytes), (0, 0));

    gc::configure(|config| config.max_bytes = Some(5000 * 24));
    assert_eq!(read().unwrap().0.len(), 5000);
}

#[test]
fn a_value_that_looks_through_a_handle_is_an_error_and_any_other_panic_goes_on() {
    #[derive(Deserialize, Debug)]
    #[serde(from = "Gc<u8>")]
    struct Peeker;

    impl From<Gc<u8>> for Peeker {
        fn from(handle: Gc<u8>) -> Peeker {
            assert_eq!(*handle, 1);
            Peeker
        }
    }

    #[derive(Deserialize)]
    #[serde(from = "Gc<u8>")]
    struct Panicker;

    impl From<Gc<u8>> for Panicker {
        fn from(handle: Gc<u8>) -> Panicker {
            panic!("my own, with {} handles", Gc::strong_count(&handle))
        }
    }

    let text = json(&Graph(Gc::new(1)));
    let error = serde_json::from_str::<Graph<Peeker>>(&text).unwrap_err();
    assert_mentions(&error.to_string(), &["looked through a Gc", "(u8)"]);
    let message = panic_message(|| serde_json::from_str::<Graph<Panicker>>(&text));
    assert_mentions(&message, &["my own"]);
    assert_eq!(live(), 0);
    assert_eq!(*serde_json::from_str::<Gc<u8>>("7").unwrap(), 7);
}

#[test]
fn the_root_may_borrow_from_the_input_even_when_it_is_read_again() {
    type Root<'a> = (&'a str, BTreeSet<Gc<u8>>);
    for text in [
        r#"{"format_version":1,"root":["lent",[0]],"table":[[0,7]]}"#,
        r#"{"table":[[0,7]],"root":["lent",[0]],"format_version":1}"#,
    ] {
        let Graph((lent, set)): Graph<Root<'_>> = serde_json::from_str(text).unwrap();
        assert_eq!((lent, set), ("lent", BTreeSet::from([Gc::new(7)])));
        assert!(text.as_bytes().as_ptr_range().contains(&lent.as_ptr()));
    }
}

/// It is stored as a string, which holds a JSON document of its own.
#[derive(Deserialize, Debug)]
#[serde(try_from = "String")]
struct Embedded(#[allow(dead_code)] Gc<u8>);

impl TryFrom<String> for Embedded {
    type Error = serde_json::Error;

    fn try_from(text: String) -> serde_json::Result<Embedded> {
        serde_json::from_str(&text).map(Embedded)
    }
}

#[test]
fn a_string_of_a_values_own_cannot_name_the_graphs_objects() {
    for format in [Format::Json, Format::Bincode] {
        let old = format.version_1((0_u64, "0"), vec![(0_u64, 7_u8)]);
        format.assert_refused(
            format.read::<(Gc<u8>, Embedded)>(&old),
            "another deserializer",
        );
        for (text, cause) in [
            ("0", "expected a Gc"),
            (r#"{"$gc":0}"#, "another deserializer"),
        ] {
            let outcome = format.convert::<(Gc<u8>, Embedded)>(&(Gc::new(7_u8), text));
            format.assert_refused(outcome, cause);
        }
    }
}

#[test]
fn a_handle_that_is_written_into_a_string_is_refused_unless_it_has_a_graph_of_its_own() {
    struct InString<T>(T);

    impl<T: Serialize> Serialize for InString<T> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            json(&self.0).serialize(serializer)
        }
    }

    let outcome = Format::Json.try_write(&InString(Gc::new(7)));
    Format::Json.assert_refused(outcome, "another serializer");
    let text: String = Format::Json.convert(&InString(Graph(Gc::new(7)))).unwrap();
    assert_eq!(Format::Json.read(text.as_bytes()), Ok(Gc::new(7)));
}

#[test]
fn a_handle_may_pass_through_a_json_value() {
    #[derive(Deserialize)]
    #[serde(try_from = "serde_json::Value")]
    struct ByValue(Gc<u8>);

    impl TryFrom<serde_json::Value> for ByValue {
        type Error = serde_json::Error;

        fn try_from(value: serde_json::Value) -> serde_json::Result<ByValue> {
            serde_json::from_value(value).map(ByValue)
        }
    }

    let seven = Gc::new(7);
    let old = Format::Json.version_1((0, 0), [(0, 7)]);
    for document in [old, Format::Json.write(&(&seven, &seven))] {
        let (ByValue(first), second): (_, Gc<u8>) = Format::Json.read(&document).unwrap();
        assert!(*first == 7 && Gc::ptr_eq(&first, &second));
    }
}
