//! Handles under serde's attributes.

use crate::formats::{
    ALL, Format, SELF_DESCRIBING, Store, Wrapper, assert_heap_is_empty, json, picture, stores,
};
use crate::models::{Node, chain};
use crate::support::assert_mentions;
use gc::serde::TaggedGraph;
use gc::{Gc, Trace};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

fn tagged_stores() -> impl Iterator<Item = Store> {
    // Serde's buffer takes a struct's name in RON for a variant's.
    stores(SELF_DESCRIBING)
        .filter(|store| store.1 == Wrapper::Tagged && store.0 != Format::NamedRon)
}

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
    for store in tagged_stores() {
        let copy = store.copy(&values);
        assert_eq!(copy, values);
        assert_eq!(picture(&copy), picture(&values));
    }
    drop(values);
    assert_heap_is_empty();
}

#[test]
fn an_untagged_enum_keeps_a_long_cycle() {
    let last = Gc::new(RefCell::new(vec![]));
    let first = (0..5000).fold(last.clone(), |next, _| {
        Gc::new(RefCell::new(vec![Value::List(next)]))
    });
    last.borrow_mut().push(Value::List(first.clone()));
    let copy = Store(Format::Json, Wrapper::Tagged).copy(&first);
    assert_eq!(json(&TaggedGraph(copy)), json(&TaggedGraph(first)));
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
fn a_flattened_handle_works_when_tagged() {
    for store in tagged_stores() {
        let node = chain(2, true);
        let flat = store.copy(&Flat {
            before: 1,
            node: node.clone(),
            after: node.clone(),
        });
        assert!(flat.before == 1 && flat.node.0 == 1 && Gc::ptr_eq(&flat.node, &flat.after));
        let newtype = Internal::Newtype(node);
        assert_eq!(
            json(&TaggedGraph(store.copy(&newtype))),
            json(&TaggedGraph(newtype))
        );
    }
}

#[test]
fn a_flattened_handle_that_cannot_work_says_why() {
    #[derive(Serialize)]
    struct Both {
        #[serde(flatten)]
        first: Gc<Node>,
        #[serde(flatten)]
        second: Gc<Node>,
    }

    let node = || chain(1, false);
    let bare = Store(Format::Json, Wrapper::Bare);
    for error in [
        bare.try_write(&Flat {
            before: 1,
            node: node(),
            after: node(),
        })
        .err(),
        bare.try_write(&Internal::Newtype(node())).err(),
        bare.convert::<Flat>(&BTreeMap::from([("before", 0), ("after", 0)]))
            .err(),
    ] {
        assert_mentions(&error.unwrap(), &["stores a Gc as an id", "TaggedGraph"]);
    }
    let both = Both {
        first: node(),
        second: node(),
    };
    let outcome = Store(Format::Json, Wrapper::Tagged).try_write(&both);
    Format::Json.assert_refused(outcome, "cannot flatten two Gcs");
}

#[test]
fn handles_work_in_the_fields_of_a_tagged_variant_and_in_a_flattened_map() {
    #[derive(Serialize, Deserialize)]
    struct Extras {
        known: Internal,
        #[serde(flatten)]
        others: BTreeMap<Gc<str>, Gc<Node>>,
    }

    for store in stores(&[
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
        assert_eq!(picture(&store.copy(&extras)), picture(&extras));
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
    for store in stores(ALL) {
        let first = store.copy(&first);
        let second = first.once.get().unwrap();
        assert!(first.cell.take().is_none() && second.once.get().is_none());
        assert!(Gc::ptr_eq(&second.cell.take().unwrap(), &first));
    }
}
