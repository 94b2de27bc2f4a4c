//! What is known of the graph that this thread is reading.

use super::tap::requests_so_far;
use super::tape::{Recorder, Tape};
use crate::Gc;
use crate::serde::format::{Id, Version};
use crate::serde::scope::{self, Scope, Slot};
use std::any::{Any, TypeId};
use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::rc::Rc;

/// Reads an entry into its object's place, whose type only this function knows.
pub(super) type Read = for<'de> fn(
    &dyn Any,
    &mut dyn erased_serde::Deserializer<'de>,
    Option<&Recorder<'de>>,
) -> erased_serde::Result<()>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// The input is still coming. Most values are finished here.
    Input,
    /// Every entry is at hand, so one can be tried as a type.
    WholeTable,
    /// Every object has a type and a place. Values are read after all that they reach.
    Last,
}

pub(super) enum Entry {
    Unseen,
    /// To be read, or read again, no sooner than this stage.
    Waiting(Tape, Stage),
    Done,
}

/// An object that some handle has asked for.
pub(super) struct Object {
    pub id: Id,
    pub place: Rc<dyn Any>,
    pub read: Read,
    pub type_name: &'static str,
    pub entry: Entry,
    /// Its part of [`Reading::edges`].
    pub edges: Range<usize>,
}

/// The state of one reading of one value.
#[derive(Default)]
pub(super) struct Pass {
    /// Set if the value is only a draft, and must be read again at that stage.
    pub waits_for: Option<Stage>,
    /// A trial only asks whether an entry can be read as a type, and its handles ask for nothing.
    pub is_trial: bool,
    /// Whether the handle being read is inside a `Weak`, and whether inside a `ById`.
    pub is_weak: bool,
    pub is_by_id: bool,
    /// The number of handles that are inside neither, and so may be looked through.
    pub followable_handles: u64,
    /// The keys that look like handles. Any other string that does is only text.
    pub tagged_keys: HashSet<String>,
}

/// Positions are indices into `objects`.
pub(super) struct Reading {
    pub version: Version,
    pub is_human_readable: bool,
    pub stage: Stage,
    pub pass: Pass,
    /// Values that had to be read again. They drop at the end, when their objects are whole.
    pub drafts: Vec<Box<dyn Any>>,
    /// In the order of first mention, so that they are dropped in an order that is the same each run.
    pub objects: Vec<Object>,
    pub positions: HashMap<Id, usize>,
    /// The positions that each object's followable handles lead to.
    pub edges: Vec<usize>,
    /// By position. It is empty until the last stage.
    pub is_on_cycle: Vec<bool>,
    /// Entries that came before any handle to them. Most often none ever comes.
    pub unasked: HashMap<Id, Tape>,
    /// The positions of waiting entries that can be read now.
    pub ready: VecDeque<usize>,
    pub failed_trials: HashMap<(Id, TypeId), String>,
    pub texts: HashMap<Id, Gc<str>>,
    /// The bytes of slices that were allocated on a handle's word, and whose items have not come.
    pub unproven_bytes: usize,
    pub requests_at_start: u64,
}

thread_local! {
    static READING: Slot<Reading> = const { scope::empty() };
}

pub(super) fn enter(is_human_readable: bool) -> Scope<Reading> {
    let reading = Reading {
        // No handle is read until the document has given its own.
        version: Version::Bare,
        is_human_readable,
        stage: Stage::Input,
        pass: Pass::default(),
        drafts: Vec::new(),
        objects: Vec::new(),
        positions: HashMap::new(),
        edges: Vec::new(),
        is_on_cycle: Vec::new(),
        unasked: HashMap::new(),
        ready: VecDeque::new(),
        failed_trials: HashMap::new(),
        texts: HashMap::new(),
        unproven_bytes: 0,
        requests_at_start: requests_so_far(),
    };
    Scope::enter(&READING, reading)
}

pub(in crate::serde) fn is_reading() -> bool {
    scope::with(&READING, |_| ()).is_some()
}

/// `f` must run no user code.
pub(super) fn with<R>(f: impl FnOnce(&mut Reading) -> R) -> R {
    scope::with(&READING, f).expect("a graph is being read")
}

/// Runs `read` as a pass of its own, and says what stage its value waits for.
pub(super) fn in_pass<R>(pass: Pass, read: impl FnOnce() -> R) -> (R, Option<Stage>) {
    let outer = with(|reading| std::mem::replace(&mut reading.pass, pass));
    let result = read();
    let pass = with(|reading| std::mem::replace(&mut reading.pass, outer));
    (result, pass.waits_for)
}

/// Runs `read`, which reads the handle of a `Weak`.
pub(super) fn weakly<R>(read: impl FnOnce() -> R) -> R {
    scope::with_field(&READING, |reading| &mut reading.pass.is_weak, true, read)
}

/// Runs `read`, which reads the handle of a `ById`.
pub(in crate::serde) fn by_id<R>(read: impl FnOnce() -> R) -> R {
    scope::with_field(&READING, |reading| &mut reading.pass.is_by_id, true, read)
}

impl Pass {
    pub fn is_followable(&self) -> bool {
        !self.is_weak && !self.is_by_id
    }
}

impl Reading {
    /// Marks the value that is being read as a draft.
    pub fn wait_for(&mut self, stage: Stage) {
        let sooner = self.pass.waits_for.map_or(stage, |other| other.min(stage));
        self.pass.waits_for = Some(sooner);
    }

    pub fn is_last_handle_on_cycle(&self) -> bool {
        let target = self.edges.last();
        target.and_then(|&position| self.is_on_cycle.get(position)) == Some(&true)
    }
}
