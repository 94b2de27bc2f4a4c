//! Fields of other crates' types, which are `Send` but not `Trace`.

use crate::cycle::{Link, assert_leaf, assert_traced, assert_untraced};
use gc::{Trace, Untraced};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::error::Error;
use std::sync::{Mutex, OnceLock, RwLock};
use uuid::Uuid;

#[test]
fn real_crates_need_no_attribute() {
    #[derive(Trace)]
    struct Record {
        pattern: regex::Regex,
        id: Uuid,
        home: Option<url::Url>,
        body: RefCell<Vec<bytes::Bytes>>,
        created: chrono::DateTime<chrono::Utc>,
        extra: serde_json::Value,
        failure: anyhow::Error,
        cause: Box<dyn Error + Send>,
        link: Link,
    }

    assert_traced(|link| Record {
        pattern: regex::Regex::new("a+").unwrap(),
        id: Uuid::nil(),
        home: url::Url::parse("https://example.com").ok(),
        body: RefCell::new(vec!["text".into()]),
        created: chrono::DateTime::UNIX_EPOCH,
        extra: serde_json::json!({ "list": [1] }),
        failure: anyhow::anyhow!("failed"),
        cause: Box::new(std::fmt::Error),
        link: link(),
    });
}

#[test]
fn a_parameter_may_be_send_in_place_of_trace() {
    #[derive(Trace)]
    #[trace(bound = "K: Send, V: Trace")]
    struct Index<K, V>(K, BTreeMap<K, V>);

    assert_traced(|link| Index(Uuid::nil(), BTreeMap::from([(Uuid::max(), link())])));
}

#[test]
fn an_alias_of_any_function_pointer() {
    type Native = for<'a> fn(&'a mut Link, &[u8], std::fmt::Arguments<'_>) -> Option<&'a Link>;
    type Visit<T> = fn(std::slice::Iter<'_, T>);
    #[derive(Trace)]
    struct Table(Native, Vec<Native>, Visit<Link>);

    assert_leaf(Table(|_, _, _| None, Vec::new(), |_| {}));
}

type Map = HashMap<Uuid, Link>;

fn map<M: FromIterator<(Uuid, Link)>>(link: &dyn Fn() -> Link) -> M {
    (0..5).map(|key| (Uuid::from_u128(key), link())).collect()
}

/// Asserts that a field of each type reports the values of the map that the closure wraps.
macro_rules! assert_fields_traced {
    ($($ty:ty = $wrap:expr;)+) => {$({
        #[derive(Trace)]
        struct Holder($ty);

        assert_traced(|link| Holder($wrap(map(link))));
    })+};
}

#[test]
fn a_map_with_foreign_keys_reports_its_values() {
    assert_fields_traced! {
        Map = std::convert::identity;
        BTreeMap<Uuid, Link> = std::convert::identity;
        RefCell<HashMap<Uuid, Link>> = RefCell::new;
        Cell<Map> = Cell::new;
        OnceCell<Map> = |map: Map| map.into();
        OnceLock<Map> = |map: Map| map.into();
        Mutex<Map> = Mutex::new;
        RwLock<Map> = RwLock::new;
        VecDeque<Map> = |map: Map| VecDeque::from([map]);
        RefCell<Vec<Option<Box<Map>>>> = |map| RefCell::new(vec![None, Some(Box::new(map))]);
    }
}

#[test]
fn an_object_whose_only_handles_are_in_such_a_map_is_collected() {
    #[derive(Trace, Default)]
    struct Node(RefCell<HashMap<Uuid, gc::Gc<Node>>>);

    let node = gc::Gc::new(Node::default());
    let mut borrowed = node.0.borrow_mut();
    borrowed.insert(Uuid::nil(), node.clone());
    drop(node.clone());
    assert_eq!(gc::collect().objects_freed, 0);
    drop(borrowed);
    drop(node);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn untraced_hides_only_what_it_wraps() {
    assert_untraced(|link| Untraced(link()));
    assert_traced(|link| vec![(Untraced(std::ptr::null::<u8>()), link())]);
}

#[test]
fn untraced_acts_as_its_value() {
    let id = Uuid::from_u128(7);
    assert!(HashSet::from([Untraced(id)]).contains(&id));
    assert!(Untraced(1) < Untraced::from(2));
    assert_eq!(format!("{0:>3} {0:?}", Untraced("a")), "  a \"a\"");
    #[cfg(feature = "serde")]
    assert_eq!(serde_json::to_string(&Untraced([1])).unwrap(), "[1]");
}

#[test]
#[cfg(all(feature = "hashbrown", feature = "indexmap"))]
fn other_crates_maps_take_foreign_keys_too() {
    assert_fields_traced! {
        indexmap::IndexMap<Uuid, Link> = std::convert::identity;
        RefCell<hashbrown::HashMap<Uuid, Link>> = RefCell::new;
    }
}

#[test]
fn a_pinned_future_that_is_send_is_not_looked_into() {
    #[derive(Trace)]
    struct Task(std::pin::Pin<Box<dyn Future<Output = ()> + Send>>, Link);

    assert_traced(|link| Task(Box::pin(async {}), link()));
}
