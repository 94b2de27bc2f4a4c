//! What is known of the graph that this thread is reading.

use super::objects::AnyPlace;
use super::tape::{Recorder, Tape};
use crate::Gc;
use crate::pointer::Refill;
use crate::serde::format::{Id, Version};
use crate::serde::limits::Allowance;
use petgraph::graph::{DiGraph, NodeIndex};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// The input is still coming. Most values are finished here.
    #[default]
    Input,
    /// Every entry is at hand, so one can be tried as a type.
    WholeTable,
    /// Every object has a type and a place. Values are read after all that they reach.
    Last,
}

/// An object that some handle has asked for.
pub(super) struct Object {
    pub id: Id,
    pub place: Rc<dyn AnyPlace>,
    pub has_entry: bool,
    /// Its entry, if that is to be read, or read again, no sooner than this stage.
    pub waiting: Option<(Tape, Stage)>,
    /// Whether it has a value, as has every object that its `Gc`s lead to.
    pub can_be_followed: bool,
}

#[derive(Default)]
pub(super) struct Reading {
    pub version: Option<Version>,
    pub is_human_readable: bool,
    pub allowance: Rc<Allowance>,
    pub stage: Stage,
    /// Values that had to be read again. They drop late, when the objects that they point at are whole.
    pub drafts: Vec<Box<dyn Any>>,
    /// New values for objects that have one already.
    pub refills: Vec<Refill>,
    /// In the order of first mention. An edge is a `Gc` that is not inside a `Weak` or a `ById`.
    pub objects: DiGraph<Object, ()>,
    pub indices: HashMap<Id, NodeIndex>,
    /// The id of the entry whose value comes next.
    pub next_id: Option<Id>,
    /// Entries that came before any handle to them. Most often none ever comes.
    pub unasked: HashMap<Id, Tape>,
    /// The objects whose waiting entries can be read now.
    pub ready: VecDeque<NodeIndex>,
    /// Whether an entry can be read as a type, or else why not.
    pub trials: HashMap<(Id, TypeId), Result<(), String>>,
    pub texts: HashMap<Id, Gc<str>>,
    /// The bytes of slices that were allocated on a handle's word.
    pub trusted_bytes: u64,
    /// Whether there is a `Weak` that a key might look through.
    pub has_weaks: bool,
    /// The types of the collections that were left without a key in the last stage.
    pub short_collections: HashSet<&'static str>,
}

impl Reading {
    /// Adds the object that a handle is the first to ask for.
    pub fn ask_for(&mut self, id: Id, place: Rc<dyn AnyPlace>) -> NodeIndex {
        let tape = self.unasked.remove(&id);
        let has_entry = tape.is_some();
        let index = self.objects.add_node(Object {
            id,
            place,
            has_entry,
            waiting: tape.map(|tape| (tape, Stage::Input)),
            can_be_followed: false,
        });
        self.indices.insert(id, index);
        self.ready.extend(has_entry.then_some(index));
        index
    }
}

scoped_tls::scoped_thread_local!(pub(super) static READING: RefCell<Reading>);

/// `f` must run no user code.
pub(super) fn with<R>(f: impl FnOnce(&mut Reading) -> R) -> R {
    READING.with(|reading| f(&mut reading.borrow_mut()))
}

/// A recorder for a value that comes from the input.
pub(super) fn recorder<'de>() -> Recorder<'de> {
    Recorder::new(with(|reading| reading.allowance.clone()))
}
