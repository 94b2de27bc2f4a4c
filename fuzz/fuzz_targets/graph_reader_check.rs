//! Reads any bytes as a graph. What is accepted must round-trip, an error must be short, and nothing
//! may leak. The targets `graph_reader` and `graph_reader_cbor` give it a format.

use gc::serde::Graph;
use gc::{ById, Gc, Trace, Weak};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const LONGEST_ERROR: usize = 4096;

pub trait Format {
    fn write(value: &impl Serialize) -> Vec<u8>;
    fn read<T: DeserializeOwned>(document: &[u8]) -> Result<T, String>;
}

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
    Set(BTreeSet<Gc<Key>>),
    Scores(BTreeMap<Gc<i64>, Value>),
    ById(ById<Gc<Node>>),
    Choice(Choice),
    /// Its other fields are ignored, as if they had been removed.
    Record {
        kept: Option<Gc<Node>>,
    },
}

/// It is compared by its rank, and may lead back to the set that it is in.
#[derive(Trace, Serialize, Deserialize)]
struct Key {
    rank: u8,
    node: Option<Gc<Node>>,
}

impl Ord for Key {
    fn cmp(&self, other: &Key) -> Ordering {
        self.rank.cmp(&other.rank)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Key) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Key {}

#[derive(Trace, Serialize, Deserialize)]
#[serde(untagged)]
enum Choice {
    Number(Gc<i64>),
    Node(Gc<Node>),
    List(Gc<[Value]>),
    Plain(u64),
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

    fn options(&mut self, left: &Option<Gc<Node>>, right: &Option<Gc<Node>>) {
        match (left, right) {
            (Some(left), Some(right)) => self.enqueue(left, right),
            (None, None) => {}
            _ => panic!("only one of two handles has an object"),
        }
    }

    fn maps<K>(&mut self, left: &BTreeMap<Gc<K>, Value>, right: &BTreeMap<Gc<K>, Value>)
    where
        K: ?Sized + PartialEq + std::fmt::Debug,
    {
        assert_eq!(left.len(), right.len());
        for (left, right) in left.iter().zip(right) {
            self.leaves(left.0, right.0);
            self.values(left.1, right.1);
        }
    }

    fn values(&mut self, left: &Value, right: &Value) {
        match (left, right) {
            (Value::Nil, Value::Nil) => {}
            (Value::Choice(Choice::Plain(left)), Value::Choice(Choice::Plain(right))) => {
                assert_eq!(left, right)
            }
            (Value::Number(left), Value::Number(right))
            | (Value::Choice(Choice::Number(left)), Value::Choice(Choice::Number(right))) => {
                self.leaves(left, right)
            }
            (Value::Text(left), Value::Text(right)) => self.leaves(left, right),
            (Value::Bytes(left), Value::Bytes(right)) => self.leaves(left, right),
            (Value::Node(left), Value::Node(right))
            | (Value::ById(ById(left)), Value::ById(ById(right)))
            | (Value::Choice(Choice::Node(left)), Value::Choice(Choice::Node(right))) => {
                self.enqueue(left, right)
            }
            (Value::List(left), Value::List(right))
            | (Value::Choice(Choice::List(left)), Value::Choice(Choice::List(right))) => {
                if self.pair(left, right) {
                    self.lists.push((left.clone(), right.clone()));
                }
            }
            (Value::Weak(left), Value::Weak(right)) => {
                self.options(&left.upgrade(), &right.upgrade())
            }
            (Value::Record { kept: left }, Value::Record { kept: right }) => {
                self.options(left, right)
            }
            (Value::Map(left), Value::Map(right)) => self.maps(left, right),
            (Value::Scores(left), Value::Scores(right)) => self.maps(left, right),
            (Value::Set(left), Value::Set(right)) => {
                assert!(left == right);
                for (left, right) in left.iter().zip(right) {
                    self.pair(left, right);
                    self.options(&left.node, &right.node);
                }
            }
            _ => panic!("a value changed its variant"),
        }
    }
}

fn round_trip<F: Format>(value: &Value) {
    // A cycle that only a `Weak` reaches is not written, so the original must lose it too.
    gc::collect();
    let saved = F::write(&Graph(value));
    let copy = match F::read(&saved) {
        Ok(Graph(copy)) => copy,
        // A handle of version 2 is a level deeper than one of version 1.
        Err(error) if error.to_lowercase().contains("recursion") => return,
        Err(error) => panic!("what was written cannot be read: {error}"),
    };
    Comparison::default().run(value, &copy);
    assert_eq!(F::write(&Graph(&copy)), saved);
}

pub fn check<F: Format>(document: &[u8]) {
    // So that some reads have collections in the middle. No limit is set on the heap.
    gc::configure(|config| config.stress = document.len() % 4 == 0);
    match F::read(document) {
        Ok(Graph(value)) => round_trip::<F>(&value),
        Err(error) => assert!(error.len() <= LONGEST_ERROR, "{error}"),
    }
    gc::collect();
    let stats = gc::stats();
    assert_eq!((stats.live_objects, stats.external_bytes), (0, 0));
}
