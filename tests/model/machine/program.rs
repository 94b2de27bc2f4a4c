//! What a program can do.

use std::fmt;

/// Instructions have one size, so that deleting one does not change the meaning of the rest.
pub const INSTRUCTION_BYTES: usize = 16;
pub const SLOTS: usize = 6;

/// Picks a register, or one of the places for a `Weak` or a `Root`.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub usize);

/// Picks one of a node's links, modulo their number.
#[derive(Clone, Copy, Debug)]
pub struct Field(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Derived, with a `Drop`.
    Loud,
    /// Derived, with no `Drop` anywhere in it.
    Silent,
    /// With a hand-written `Trace`, which may panic.
    Manual,
    /// Plain data.
    Leaf,
    Slice,
    LoudObject,
    SilentObject,
    /// With a field and a map's keys that are `Send`, and not `Trace`.
    Keyed,
    /// With a field that is traced by `unsafe(with = ..)`.
    Contained,
    /// Plain data, from `new_untraced`.
    Untraced,
    /// Immutable, and with no links until it is thawed.
    Frozen,
}

/// Whether a handle stays where it was, too.
#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    Clone,
    Move,
}

/// The method of `WeakMap` that sets an entry.
#[derive(Clone, Copy, Debug)]
pub enum Insertion {
    Insert,
    TryInsert,
    Replace,
}

#[derive(Clone, Copy, Debug)]
pub enum Owner {
    /// A value outside the heap.
    Stack,
    Register(Slot),
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Chain,
    Ring,
    DoublyLinked,
}

#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Automatic(bool),
    Stress(bool),
    PauseWork(usize),
    YoungBytes(usize),
    /// Sets `max_bytes` this far above what is in use.
    Room(Option<usize>),
    ExternalBytes(usize),
    Suspended(bool),
    /// Has `trace` panic after this many calls, with a payload whose `Drop` may empty a register.
    TraceFuse(u8, Option<Slot>),
}

/// What captures a handle.
#[derive(Clone, Debug)]
pub enum Wrapper {
    /// With `keep`, its carrier has a `Drop`, which calls it and keeps a clone of it there.
    Closure {
        keep: Option<Slot>,
    },
    Once,
    /// It runs the script if it is cancelled after it has started.
    Future {
        is_polled: bool,
        script: Script,
    },
}

/// What a `Drop` or a finalizer does, after it has read all that it can reach.
#[derive(Clone, Debug)]
pub enum Action {
    Keep(Field, Transfer, Slot),
    Unlink(Field),
    Link(Slot, Transfer),
    /// A finalizer stores its own handle.
    Revive(Slot),
    /// A finalizer gives its own object another, which does the rest of the script.
    FinalizeAgain,
    /// A finalizer sets itself again and stores its handle, this many times over, as a pool's does.
    Recycle(u8, Slot),
    /// Builds a graph, and drops it at once.
    Churn(Shape, [Kind; 2], usize),
    Panic,
    Run(Op),
}

pub type Script = Vec<Action>;

#[derive(Clone, Debug)]
pub enum Op {
    New(Kind, Slot, Script),
    TryNew(Slot),
    /// Makes an immutable node that links to some registers' nodes.
    Freeze([Option<Slot>; 2], Slot),
    /// Links an immutable node to the second register's, through `get_mut`.
    Thaw(Slot, Slot),
    /// Keeps the `Weak` in the same slot, and runs the operation while the node is unborn.
    NewCyclic(Slot, Box<Op>),
    /// Runs the operation while the node has dead handles, and may then panic.
    NewCyclicStrong {
        to: Slot,
        panics: bool,
        meanwhile: Box<Op>,
    },
    /// Runs the operation inside an iterator, which may lie about its length.
    WithSlice {
        to: Slot,
        claimed: usize,
        given: usize,
        meanwhile: Box<Op>,
    },
    Build(Shape, [Kind; 2], usize, Slot),
    /// Makes a carrier whose callback lists one register's handle, and may hide another's.
    Wrap {
        wrapper: Wrapper,
        listed: Slot,
        unlisted: Option<Slot>,
        /// Whether the listed node is given a link to the carrier.
        closes_cycle: bool,
        to: Slot,
    },
    /// Makes another carrier of the same closure.
    Share(Slot, Slot),
    /// Calls or polls a carrier's callback, and keeps what it yields. A closure runs the operation.
    Call(Slot, Box<Op>, Slot),
    Copy(Slot, Transfer, Slot),
    Drop(Slot),
    Link(Owner, Slot, Transfer),
    Load(Owner, Field, Transfer, Slot),
    Unlink(Owner, Field),
    /// Moves the second register's handle to the first one's skipped field.
    Hide(Slot, Slot),
    Root(Slot),
    /// Drops a `Root`, or turns it into a handle for a register.
    Unroot(Slot, Option<Slot>),
    Downgrade(Slot, Slot),
    Upgrade(Slot, Slot),
    /// Upgrades a `Weak` and drops the result, often enough to earn a collection.
    Poll(Slot),
    DropWeak(Slot),
    GetMut(Slot),
    MakeMut(Slot),
    /// Unwraps, and then drops the value or moves it to a new object.
    TryUnwrap(Slot, Option<Slot>),
    SetFinalizer {
        on: Slot,
        /// What its data holds in an `Untraced`, and what it holds in sight.
        capture: Option<Slot>,
        data: Option<Slot>,
        script: Script,
    },
    Insert {
        map: Owner,
        key: Slot,
        value: Slot,
        by: Insertion,
    },
    /// Lists a map's keys, and keeps one of them.
    Keys(Owner, Field, Slot),
    Lookup {
        map: Owner,
        key: Slot,
        transfer: Transfer,
        to: Slot,
    },
    DropStackValue,
    Set(Setting),
    Collect,
    CollectWith,
    CollectYoung,
    Step,
    Snapshot,
}

impl Op {
    pub fn runs_another(&self) -> bool {
        matches!(
            self,
            Op::NewCyclic(..) | Op::NewCyclicStrong { .. } | Op::WithSlice { .. } | Op::Call(..)
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Loan {
    Borrow,
    BorrowMut,
    GetMut,
}

/// What only the top level of a program does.
#[derive(Clone, Debug)]
pub enum Instruction {
    Run(Op),
    /// Holds a loan during this many of the instructions that follow.
    Hold(Loan, Slot, usize),
    /// Takes up to this many slices.
    Steps(usize),
    /// Collects until no sweep makes more garbage.
    Settle,
    WhyAlive(Slot),
    /// Leaves a pass in the middle of a sweep.
    BeginSweep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Drops every handle and collects.
    Tidy,
    /// Leaves the handles in a thread-local that was made before the first `Gc`.
    EarlyLocal,
    /// Leaves them in one that was made after it.
    LateLocal,
}

pub struct Program {
    pub ending: Ending,
    pub instructions: Vec<Instruction>,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, instruction) in self.instructions.iter().enumerate() {
            writeln!(f, "{index:4} {instruction:?}")?;
        }
        write!(f, "ending: {:?}", self.ending)
    }
}
