//! The header word that holds an object's flags and its scratch number.

use std::ops::{BitAnd, BitOr};

const FLAG_BITS: u32 = 15;
const FLAG_MASK: u32 = (1 << FLAG_BITS) - 1;

/// Scratch numbers wrap at this value.
pub(crate) const SCRATCH_LIMIT: u32 = 1 << (u32::BITS - FLAG_BITS);

/// A set of facts about an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Flags(u32);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// The value is gone, or a sweep is about to drop it. No handle may reach it.
    pub const DEAD: Flags = Flags(1);
    /// Dropping a handle need not tell the collector: it is a suspect, plain data, or dead.
    pub const QUIET: Flags = Flags(1 << 1);
    /// A list of suspects points at it.
    pub const LISTED: Flags = Flags(1 << 2);
    /// A collector list that outlasts calls into user code points at it.
    pub const HELD: Flags = Flags(1 << 3);
    /// It is in the region being counted, or in the batch being dropped.
    pub const MEMBER: Flags = Flags(1 << 4);
    /// The current phase is done with it. Meaningful only beside `MEMBER` or `HELD`.
    pub const MARKED: Flags = Flags(1 << 5);
    /// Young collections leave it alone.
    pub const OLD: Flags = Flags(1 << 6);
    /// A `&mut` to the value may exist.
    pub const LENT: Flags = Flags(1 << 7);
    /// The header points at a side record, which holds the vtable.
    pub const SIDE: Flags = Flags(1 << 8);
    /// It has an allocation of its own, not a slot in a page.
    pub const SOLO: Flags = Flags(1 << 9);
    /// It has survived one young collection.
    pub const AGED: Flags = Flags(1 << 10);
    /// A pause that is out of work may leave its release to the next one.
    pub const DEFERRABLE: Flags = Flags(1 << 11);
    /// The incremental pass could not free it without a component search.
    pub const TANGLED: Flags = Flags(1 << 12);
    /// Its fields are never deferred: a `Drop` or finalizer made it during a short pause, or the
    /// incremental pass is sweeping its component.
    pub const PROMPT: Flags = Flags(1 << 13);
    /// It is at count zero and too deep to drop, and there was no memory to queue it.
    pub const STRANDED: Flags = Flags(1 << 14);

    /// The flags that keep a slot from being reused.
    pub const PINS: Flags = Flags::LISTED.with(Flags::HELD).with(Flags::MEMBER);

    pub const fn with(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    /// Whether any of `others` is in the set.
    #[inline(always)]
    pub fn has(self, others: Flags) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;
    #[inline(always)]
    fn bitor(self, other: Flags) -> Flags {
        self.with(other)
    }
}

impl BitAnd for Flags {
    type Output = Flags;
    #[inline(always)]
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

/// Flags in the low bits, and the scratch number above them, so that it overflows into the carry.
#[derive(Clone, Copy)]
pub(super) struct State(u32);

impl State {
    #[inline(always)]
    pub const fn new(flags: Flags) -> State {
        State(flags.0)
    }

    #[inline(always)]
    pub fn flags(self) -> Flags {
        Flags(self.0 & FLAG_MASK)
    }

    #[inline(always)]
    pub fn change(self, clear: Flags, set: Flags) -> State {
        State(self.0 & !clear.0 | set.0)
    }

    #[inline(always)]
    pub fn scratch(self) -> u32 {
        self.0 >> FLAG_BITS
    }

    #[inline(always)]
    pub fn with_scratch(self, scratch: u32) -> State {
        State(self.0 & FLAG_MASK | scratch << FLAG_BITS)
    }

    /// Adds one to the scratch number, and says whether it wrapped.
    #[inline(always)]
    pub fn bump_scratch(self) -> (State, bool) {
        let (bits, wrapped) = self.0.overflowing_add(1 << FLAG_BITS);
        (State(bits), wrapped)
    }
}
