//! Documents that a tool has reordered, and types that have changed since a document was saved.

use crate::formats::{Format, SELF_DESCRIBING, assert_heap_is_empty, each, picture};
use crate::models::{Library, assert_is_library, library};
use ciborium::Value;
use gc::{Gc, Trace};
use serde::{Deserialize, Serialize};

pub const ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 0, 2],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// The document with its three fields in the given order.
pub fn reordered(format: Format, document: &[u8], order: [usize; 3]) -> Vec<u8> {
    let find = |name: &str| {
        let mut windows = document.windows(name.len());
        windows
            .position(|window| window == name.as_bytes())
            .unwrap()
    };
    // What comes before a name, between two fields, and after the last.
    let (before, between, after) = match format {
        Format::Json => (1, ",", 1),
        Format::Cbor | Format::NamedMessagePack => (1, "", 0),
        Format::Ron | Format::NamedRon => (0, "", 1),
        Format::Toml => {
            let fields: toml::Table = toml::from_slice(document).unwrap();
            let lines =
                Vec::from_iter(fields.iter().map(|(key, value)| format!("{key} = {value}")));
            return order.map(|index| &*lines[index]).join("\n").into();
        }
        _ => panic!("it stores no names"),
    };
    let [version, root, table] =
        ["format_version", "root", "table"].map(|name| find(name) - before);
    let end = document.len() - after;
    let fields = [
        version..root - between.len(),
        root..table - between.len(),
        table..end,
    ];
    let fields = order
        .map(|index| &document[fields[index].clone()])
        .join(between.as_bytes());
    [&document[..version], &fields, &document[end..]].concat()
}

#[test]
fn the_three_fields_are_read_in_any_order() {
    for format in each(SELF_DESCRIBING) {
        let document = format.write(&library());
        for order in ORDERS
            .into_iter()
            .rev()
            .take(if cfg!(miri) { 1 } else { ORDERS.len() })
        {
            let copy = format.read(&reordered(format, &document, order)).unwrap();
            assert_is_library(&copy);
            assert_eq!(picture(&copy), picture(&library()), "{order:?}");
        }
    }
    assert_heap_is_empty();
}

/// Sorts every map as canonical CBOR and `jsonb` do, and tags every string as a URI.
fn canonical(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(canonical),
        Value::Map(entries) => {
            entries.sort_by_key(|(key, _)| key.as_text().map(|key| (key.len(), key.to_owned())));
            entries.iter_mut().for_each(|(_, value)| canonical(value));
        }
        Value::Text(text) if text.contains('/') => *value = Value::Tag(32, value.clone().into()),
        _ => {}
    }
}

#[test]
fn canonical_cbor_with_tags_and_a_reversed_table_is_read() {
    for format in each(&[Format::Cbor]) {
        let mut value: Value = ciborium::from_reader(&*format.write(&library())).unwrap();
        canonical(&mut value);
        let (name, table) = &mut value.as_map_mut().unwrap()[1];
        assert_eq!(name.as_text(), Some("table"));
        table.as_array_mut().unwrap().reverse();
        let copy = Format::Cbor
            .read(&Format::Cbor.encode(&value).unwrap())
            .unwrap();
        assert_is_library(&copy);
    }
}

#[derive(Trace, Serialize)]
#[serde(rename = "Page")]
struct OldPage {
    removed: Gc<Library>,
    next: Vec<Gc<OldPage>>,
    kept: Vec<Gc<Library>>,
}

#[derive(Trace, Deserialize)]
struct Page {
    next: Vec<Gc<Page>>,
    kept: Vec<Gc<Library>>,
    #[serde(default)]
    added: Option<Gc<u8>>,
}

#[test]
fn entries_that_only_a_removed_field_led_to_are_skipped() {
    for format in each(SELF_DESCRIBING) {
        let old = Gc::new(OldPage {
            removed: library(),
            next: vec![],
            kept: vec![],
        });
        let page: Gc<Page> = format.convert(&old).unwrap();
        assert!(page.next.is_empty() && page.added.is_none());
        drop(old);
        gc::collect();
        assert_eq!(gc::stats().live_objects, 1);
    }
}

#[test]
fn an_entry_that_comes_before_its_only_remaining_handle_is_read() {
    for format in each(SELF_DESCRIBING) {
        let shared = library();
        let page = |next, kept| {
            Gc::new(OldPage {
                removed: shared.clone(),
                next,
                kept,
            })
        };
        let last = page(vec![], vec![shared.clone(), shared.clone()]);
        let first = (0..5).fold(last, |next, _| page(vec![next], vec![]));

        let first: Gc<Page> = format.convert(&first).unwrap();
        let last = (0..5).fold(&first, |page, _| &page.next[0]);
        assert!(Gc::ptr_eq(&last.kept[0], &last.kept[1]));
        assert_eq!(picture(&last.kept[0]), picture(&shared));
    }
    assert_heap_is_empty();
}

#[test]
fn a_bad_entry_that_was_read_late_is_named() {
    let text = br#"{"table":[[4,[1,2,3]]],"root":4,"format_version":1}"#;
    let outcome = Format::Json.read::<Gc<(u8, u8)>>(text);
    Format::Json.assert_refused(outcome, "in the entry for id 4: invalid length 3");
}
