//! Reads any bytes as a JSON graph. What is accepted must round-trip, and nothing may leak.

#![no_main]
#![forbid(unsafe_code)]

use gc::serde::Graph;
use gc::{Gc, Trace, Weak};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

/// A document states the length of a slice before its items, so it can ask for any amount.
const MAX_BYTES: usize = 1 << 16;

#[derive(Trace, Serialize, Deserialize)]
enum Value {
    Nil,
    Number(Gc<i64>),
    Text(Gc<str>),
    Bytes(Gc<[u8]>),
    List(Gc<[Value]>),
    Node(Gc<Node>),
    Weak(Weak<Node>),
    Map(BTreeMap<Gc<str>, Value>),
}

#[derive(Trace, Serialize, Deserialize)]
struct Node(RefCell<Vec<Value>>);

/// After a failed read, this meets handles whose objects never arrived.
impl Drop for Node {
    fn drop(&mut self) {
        for value in self.0.get_mut() {
            match value {
                Value::Node(node) => {
                    _ = std::hint::black_box(Gc::try_deref(node).map(|node| node.0.borrow().len()))
                }
                Value::List(list) => {
                    _ = std::hint::black_box(
                        Gc::try_deref(list)
                            .map(|list| list.iter().map(std::mem::discriminant).next_back()),
                    )
                }
                _ => {}
            }
        }
    }
}

type List = Gc<[Value]>;

/// Walks two graphs together, and asserts that they have the same values and the same sharing.
#[derive(Default)]
struct Comparison {
    twins: HashMap<gc::ObjectId, gc::ObjectId>,
    nodes: Vec<(Gc<Node>, Gc<Node>)>,
    lists: Vec<(List, List)>,
}

impl Comparison {
    fn run(mut self, left: &Value, right: &Value) {
        self.values(left, right);
        loop {
            if let Some((left, right)) = self.nodes.pop() {
                self.sequences(&left.0.borrow(), &right.0.borrow());
            } else if let Some((left, right)) = self.lists.pop() {
                self.sequences(&left, &right);
            } else {
                return;
            }
        }
    }

    /// Says whether the pair is new.
    fn pair<T: ?Sized>(&mut self, left: &Gc<T>, right: &Gc<T>) -> bool {
        let (left, right) = (Gc::id(left), Gc::id(right));
        let known = (
            self.twins.insert(left, right),
            self.twins.insert(right, left),
        );
        assert!(
            known == (None, None) || known == (Some(right), Some(left)),
            "sharing changed"
        );
        known.0.is_none()
    }

    fn leaves<T: ?Sized + PartialEq + std::fmt::Debug>(&mut self, left: &Gc<T>, right: &Gc<T>) {
        self.pair(left, right);
        assert_eq!(**left, **right);
    }

    fn sequences(&mut self, left: &[Value], right: &[Value]) {
        assert_eq!(left.len(), right.len());
        left.iter()
            .zip(right)
            .for_each(|(left, right)| self.values(left, right));
    }

    fn enqueue(&mut self, left: &Gc<Node>, right: &Gc<Node>) {
        if self.pair(left, right) {
            self.nodes.push((left.clone(), right.clone()));
        }
    }

    fn values(&mut self, left: &Value, right: &Value) {
        match (left, right) {
            (Value::Nil, Value::Nil) => {}
            (Value::Number(left), Value::Number(right)) => self.leaves(left, right),
            (Value::Text(left), Value::Text(right)) => self.leaves(left, right),
            (Value::Bytes(left), Value::Bytes(right)) => self.leaves(left, right),
            (Value::Node(left), Value::Node(right)) => self.enqueue(left, right),
            (Value::List(left), Value::List(right)) => {
                if self.pair(left, right) {
                    self.lists.push((left.clone(), right.clone()));
                }
            }
            (Value::Weak(left), Value::Weak(right)) => match (left.upgrade(), right.upgrade()) {
                (Some(left), Some(right)) => self.enqueue(&left, &right),
                (None, None) => {}
                _ => panic!("only one of two Weaks is alive"),
            },
            (Value::Map(left), Value::Map(right)) => {
                assert_eq!(left.len(), right.len());
                for (left, right) in left.iter().zip(right) {
                    self.leaves(left.0, right.0);
                    self.values(left.1, right.1);
                }
            }
            _ => panic!("a value changed its variant"),
        }
    }
}

fn round_trip(value: &Value) {
    // A cycle that only a `Weak` reaches must not die between the writing and the comparison.
    gc::collect();
    let saved = serde_json::to_string(&Graph(value)).expect("what was read can be written");
    let Graph(copy): Graph<Value> =
        serde_json::from_str(&saved).expect("what was written can be read");
    Comparison::default().run(value, &copy);
    assert_eq!(serde_json::to_string(&Graph(&copy)).unwrap(), saved);
}

libfuzzer_sys::fuzz_target!(|document: &[u8]| {
    gc::configure(|config| {
        config.max_bytes = Some(MAX_BYTES);
        // So that some reads have collections in the middle.
        config.stress = document.len().is_multiple_of(4);
    });
    if let Ok(Graph(value)) = serde_json::from_slice::<Graph<Value>>(document) {
        gc::configure(|config| config.max_bytes = None);
        round_trip(&value);
    }
    gc::collect();
    assert_eq!(gc::stats().live_objects, 0);
});
