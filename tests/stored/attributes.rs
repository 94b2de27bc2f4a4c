//! Handles under serde's attributes.

use crate::formats::{ALL, BUFFERABLE, Format, assert_heap_is_empty, each, json, picture, size};
use crate::models::{Node, chain};
use crate::support::assert_mentions;
use gc::{Gc, Trace};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Debug;

#[derive(Trace, Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Value {
    Number(u64),
    Pair(u64, u64),
    Name(Gc<str>),
    Bytes(Gc<[u8]>),
    Items(Gc<[Value]>),
    Flag(Gc<bool>),
    List(Gc<RefCell<Vec<Value>>>),
    Table(Gc<BTreeMap<Gc<str>, Value>>),
    Inline { fields: BTreeMap<Gc<str>, Value> },
    Text(String),
}

#[test]
fn an_untagged_enum_reads_the_variant_that_was_written() {
    gc::configure(|config| config.stress = true);
    let name: Gc<str> = "name".into();
    let list = |items| Value::List(Gc::new(RefCell::new(items)));
    let values = vec![
        Value::Number(0),
        Value::Pair(0, 1),
        Value::Name(name.clone()),
        Value::Bytes([1, 2].into()),
        Value::Items([Value::Flag(Gc::new(true))].into()),
        Value::Table(Gc::new(
            [(name.clone(), list(vec![Value::Number(1)]))].into(),
        )),
        list(vec![list(vec![]), Value::Flag(Gc::new(false))]),
        Value::Text("0:name".into()),
        Value::Text("$gc:0".into()),
        Value::Text("$gc_str:0:other".into()),
        Value::Inline {
            fields: [(name, Value::Number(2))].into(),
        },
    ];
    for format in each(BUFFERABLE) {
        let copy = format.copy(&values);
        assert_eq!(copy, values);
        assert_eq!(picture(&copy), picture(&values));
    }
    drop(values);
    assert_heap_is_empty();
}

#[test]
fn an_untagged_enum_keeps_a_long_cycle() {
    let last = Gc::new(RefCell::new(vec![]));
    let first = (0..size(5000)).fold(last.clone(), |next, _| {
        Gc::new(RefCell::new(vec![Value::List(next)]))
    });
    last.borrow_mut().push(Value::List(first.clone()));
    let copy = Format::Json.copy(&first);
    assert_eq!(picture(&copy), picture(&first));
}

#[derive(Serialize, Deserialize)]
struct Flat {
    before: u8,
    #[serde(flatten)]
    node: Gc<Node>,
    after: Gc<Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Internal {
    Newtype(Gc<Node>),
    Struct {
        node: Gc<Node>,
        text: Gc<str>,
        slice: Gc<[u8]>,
    },
}

#[test]
fn a_flattened_handle_works() {
    for format in each(BUFFERABLE) {
        let node = chain(2, true);
        let flat = format.copy(&Flat {
            before: 1,
            node: node.clone(),
            after: node.clone(),
        });
        assert!(flat.before == 1 && flat.node.0 == 1 && Gc::ptr_eq(&flat.node, &flat.after));
        let newtype = Internal::Newtype(node);
        assert_eq!(picture(&format.copy(&newtype)), picture(&newtype));
    }
}

#[test]
fn two_flattened_handles_are_refused() {
    #[derive(Serialize)]
    struct Both {
        #[serde(flatten)]
        first: Gc<Node>,
        #[serde(flatten)]
        second: Gc<Node>,
    }

    let (first, second) = (chain(1, false), chain(1, false));
    let outcome = Format::Json.try_write(&Both { first, second });
    Format::Json.assert_refused(outcome, "cannot flatten two Gcs");
}

#[test]
fn a_flattened_map_does_not_get_the_flattened_handle_before_it() {
    #[derive(Serialize, Deserialize)]
    struct Open {
        #[serde(flatten)]
        node: Gc<Node>,
        #[serde(flatten)]
        rest: BTreeMap<String, u64>,
    }

    for format in each(BUFFERABLE) {
        let (node, rest) = (chain(2, true), BTreeMap::from([("a".into(), 1)]));
        let copy = format.copy(&Open {
            node,
            rest: rest.clone(),
        });
        assert_eq!((copy.node.0, copy.rest), (1, rest));
    }
}

#[test]
fn a_list_is_not_read_as_the_number_that_comes_before_it() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Item {
        Num(u64),
        List(Gc<Vec<u64>>),
    }

    let items = [Item::List(Gc::new(vec![7])), Item::Num(0)];
    each(BUFFERABLE).for_each(|format| assert_eq!(format.copy(&items), items));
}

/// An enum that tries `First` before a handle.
#[derive(Trace, Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum After<First> {
    Data(First),
    List(Gc<Vec<u64>>),
    Keyed(BTreeMap<Gc<u8>, u64>),
}

#[test]
fn no_variant_takes_a_handle_for_data() {
    #[derive(Trace, Serialize, Deserialize, Debug, PartialEq, Default)]
    struct Options {
        #[serde(skip_serializing_if = "Option::is_none")]
        width: Option<u8>,
        #[serde(flatten)]
        others: BTreeMap<String, u64>,
    }

    #[derive(Trace, Serialize, Deserialize, Debug, PartialEq)]
    struct Wrapped(BTreeMap<String, u64>);

    fn check<T: Trace + Serialize + DeserializeOwned + Debug + PartialEq + 'static>(data: T) {
        let (list, keyed) = (Gc::new(vec![7]), [(Gc::new(1), 2)].into());
        let items = Gc::new(vec![
            After::Data(data),
            After::List(list),
            After::Keyed(keyed),
        ]);
        for format in each(&[Format::Json, Format::Cbor, Format::NamedMessagePack]) {
            assert_eq!(format.copy(&items), items);
            assert_eq!(format.copy(&*items), *items);
        }
    }

    let map = || BTreeMap::from([("a".to_owned(), 1_u64)]);
    check(map());
    check(Wrapped(map()));
    check(Options::default());
    check(gc::Untraced(serde_json::json!({"a": [1]})));
}

#[test]
fn a_handle_with_no_entry_is_not_read_as_a_map() {
    let text = br#"{"format_version":2,"root":{"$gc":0},"table":[]}"#;
    let outcome = Format::Json.read::<After<BTreeMap<String, u64>>>(text);
    Format::Json.assert_refused(outcome, "did not match any variant");
}

#[test]
fn a_key_that_would_pass_for_a_handle_is_refused_when_it_is_written() {
    for format in each(ALL) {
        for key in ["$gc", "$gc_slice", "$gc:0", "$gc_str:0:a"] {
            let value = (Gc::new(1), BTreeMap::from([(key, 0)]));
            format.assert_refused(format.try_write(&value), "is reserved for handles");
        }
        let others = BTreeMap::from([("$gcd".to_owned(), "$gc".to_owned())]);
        assert_eq!(format.copy(&others), others);
    }
}

#[test]
fn an_untagged_enum_looks_through_handles_to_choose_its_variant() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Column {
        Numbers(Gc<Vec<Gc<u8>>>),
        Words(Gc<Vec<Gc<String>>>),
    }

    let words = Column::Words(Gc::new(vec![Gc::new("a".into())]));
    let columns = [words, Column::Numbers(Gc::new(vec![Gc::new(1)]))];
    each(BUFFERABLE).for_each(|format| assert_eq!(format.copy(&columns), columns));
}

#[test]
fn handles_work_in_the_fields_of_a_tagged_variant_and_in_a_flattened_map() {
    #[derive(Serialize, Deserialize)]
    struct Extras {
        known: Internal,
        #[serde(flatten)]
        others: BTreeMap<Gc<str>, Gc<Node>>,
    }

    for format in each(&[
        Format::Json,
        Format::Cbor,
        Format::NamedMessagePack,
        Format::Toml,
    ]) {
        let (node, text): (_, Gc<str>) = (chain(3, true), "text".into());
        let extras = Extras {
            others: [(text.clone(), node.clone())].into(),
            known: Internal::Struct {
                node,
                text,
                slice: [1].into(),
            },
        };
        assert_eq!(picture(&format.copy(&extras)), picture(&extras));
    }
}

#[derive(Trace, Serialize, Deserialize, Default)]
struct Cells {
    #[serde(default, with = "gc::serde::once_cell")]
    once: OnceCell<Gc<Cells>>,
    #[serde(default, with = "gc::serde::cell")]
    cell: Cell<Option<Gc<Cells>>>,
}

#[test]
fn cells_keep_their_handles() {
    let (first, second) = (Gc::new(Cells::default()), Gc::new(Cells::default()));
    assert!(first.once.set(second.clone()).is_ok());
    assert_eq!(
        json(&first),
        r#"{"once":{"once":null,"cell":null},"cell":null}"#
    );
    second.cell.set(Some(first.clone()));
    assert_mentions(
        &serde_json::to_string(&first).unwrap_err().to_string(),
        &["cycle"],
    );
    for format in each(ALL) {
        let first = format.copy(&first);
        let second = first.once.get().unwrap();
        assert!(first.cell.take().is_none() && second.once.get().is_none());
        assert!(Gc::ptr_eq(&second.cell.take().unwrap(), &first));
    }
}
