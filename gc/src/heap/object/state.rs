//! The header word that holds an object's state, and the transitions between states.
//!
//! The bits are private to this file. Each enum is one field of the word, with one meaning, and most
//! transitions assert where they start. `docs/internals.md` has the diagram.

use super::Object;

/// One field of the state word. `Object::is` tests it.
pub(crate) trait Field: Copy {
    const MASK: Bits;
    fn bits(self) -> Bits;
}

/// Opaque outside this file.
#[derive(Clone, Copy)]
pub(crate) struct Bits(u32);

macro_rules! fields {
    ($(
        $(#[$doc:meta])*
        $visibility:vis enum $name:ident in $bits:literal bits at $shift:literal {
            $($(#[$variant_doc:meta])* $variant:ident),+ $(,)?
        }
    )+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name { $($(#[$variant_doc])* $variant),+ }

        const _: () = { $(assert!(($name::$variant as u32) < 1 << $bits);)+ };

        impl Field for $name {
            const MASK: Bits = Bits(((1 << $bits) - 1) << $shift);

            #[inline(always)]
            fn bits(self) -> Bits {
                Bits((self as u32) << $shift)
            }
        }
    )+};
}

fields! {
    /// Whether the value may be used.
    pub(crate) enum Life in 2 bits at 0 {
        Intact,
        /// A `&mut` to the value may exist.
        Lent,
        /// A sweep is to drop the value, or just has, and holds one extra count. Handles are dead.
        Condemned,
        /// There is no value, but something still points at the slot. Handles are dead.
        Zombie,
    }

    /// What the collector has to know of the object's handles.
    pub(crate) enum Role in 3 bits at 2 {
        /// Dropping a handle that is not the last makes it a candidate.
        Watched,
        /// It may be on a dead cycle that no look has seen whole. The next full collection starts from it, and
        /// so does another look if its count changes.
        Parked,
        /// It has lost a handle and lived, so it may be garbage. It waits for a look.
        Candidate,
        /// Its type is declared to be on no cycle. It is traced, but is never a candidate.
        Acyclic,
        /// It can hold no handle, so collections leave it alone.
        Leaf,
        /// It cannot change, and points only at leaves and frozen objects. So it counts as a leaf.
        Frozen,
        /// It has lost its last handle too deep in a release, and there was no memory to queue it.
        Stranded,
        /// It is a zombie that waits for its first value.
        Unborn,
    }

    /// How many collections the object has survived.
    pub(crate) enum Age in 2 bits at 5 {
        New,
        Survivor,
        /// A young collection enters it only on credit, and from an old candidate.
        Old,
    }

    /// Whether the accounts know how much memory the object keeps.
    pub(crate) enum Heft in 1 bits at 7 {
        Known,
        /// It may own memory that cannot be seen, so the accounts count it instead.
        Opaque,
    }

    /// How far a collection has come with the object. All but `Idle` keep its slot from being reused.
    pub(crate) enum Trial in 3 bits at 8 {
        Idle,
        /// It is in the region that this pause is counting. Its scratch number counts edges.
        Member,
        /// It is in that region, and is known to survive.
        Reached,
        /// An incremental pass is counting it. Its scratch number counts edges.
        Counted,
        /// That pass has no reason to think that it is on a dead cycle.
        Marked,
        /// It waits for the search for components.
        Unvisited,
        /// It is on the search's path. Its scratch number is a position in its run there.
        OnPath,
        /// Its component is known, and waits to be checked.
        Placed,
    }

    /// Whether the incremental pass has the object as a seed, or in its search. That keeps its slot.
    #[derive(Default)]
    pub(crate) enum Hold in 1 bits at 11 {
        #[default]
        Free,
        Pinned,
    }

    /// What the header's link points at.
    pub(crate) enum Link in 2 bits at 12 {
        Vtable,
        Side,
        /// The record of an object that was made as a `WeakMap` entry.
        Entry,
    }

    pub(crate) enum Placement in 1 bits at 14 {
        Page,
        /// It has an allocation of its own.
        Large,
    }

    /// Whether a snapshot has seen the object, which tells it from an earlier one at its address.
    pub(crate) enum Sighting in 1 bits at 15 {
        Unseen,
        Seen,
    }
}

/// How long an object has lasted.
#[doc = example!("assert_eq!(object.generation(), Generation::Young);")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// It is recent, and any collection may look at it.
    Young,
    /// It has survived collections, and [`collect_young`](crate::collect_young) leaves it alone.
    Old,
}

impl Generation {
    #[inline(always)]
    pub(crate) fn of(object: Object) -> Generation {
        match object.is_old() {
            true => Generation::Old,
            false => Generation::Young,
        }
    }
}

/// The objects that the accounts count together: those of one generation and one `Heft`.
#[derive(Clone, Copy)]
pub(crate) struct Cohort(u32);

impl Cohort {
    /// That of nearly every object when it is made.
    pub const YOUNG: Cohort = Cohort(0);
    pub const OLD: Cohort = Cohort(OLD);
    pub const YOUNG_OPAQUE: Cohort = Cohort(Heft::MASK.0);
    pub const OLD_OPAQUE: Cohort = Cohort(Cohort::MASK);
    const MASK: u32 = OLD | Heft::MASK.0;

    #[inline(always)]
    pub fn of(object: Object) -> Cohort {
        Cohort(object.header().state.get().0 & Cohort::MASK)
    }

    /// From 0 to 3.
    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 / OLD) as usize
    }
}

/// Which objects a collection may take in. Each value is the bits that keep one out.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Among {
    All = 0,
    /// All but the seeds of the incremental pass.
    Unpinned = Hold::MASK.0,
    Young = Hold::MASK.0 | OLD,
}

/// Set in both `Life::Condemned` and `Life::Zombie`, so that a dereference tests one bit.
const DEAD: u32 = 0b10;
const LENT: u32 = 0b01;
/// One bit tells `Role::Leaf` and the roles after it, and one `Age::Old`, so one test covers several fields.
const LEAF: u32 = (Role::Leaf as u32) << Role::MASK.0.trailing_zeros();
const OLD: u32 = (Age::Old as u32) << Age::MASK.0.trailing_zeros();
/// One of these is set in every role but `Watched` and `Parked`.
const UNWATCHED: u32 = LEAF | (Role::Candidate as u32) << Role::MASK.0.trailing_zeros();
const _: () = assert!(LEAF.is_power_of_two() && OLD.is_power_of_two() && Heft::MASK.0 == 2 * OLD);

const SCRATCH_SHIFT: u32 = 16;
/// A scratch number this large or larger is kept outside the header, which then holds this.
pub(crate) const SCRATCH_LIMIT: u32 = (1 << 7) - 1;
const SCRATCH: u32 = SCRATCH_LIMIT << SCRATCH_SHIFT;

const WEAK_SHIFT: u32 = 23;
/// The header counts this many `Weak`s, and a side record counts any more.
pub(super) const WEAK_LIMIT: u32 = u32::MAX >> WEAK_SHIFT;
const WEAK: u32 = WEAK_LIMIT << WEAK_SHIFT;

#[derive(Clone, Copy)]
pub(super) struct State(u32);

impl State {
    #[inline(always)]
    pub fn new(placement: Placement) -> State {
        State(placement.bits().0)
    }

    #[inline(always)]
    fn with<F: Field>(self, value: F) -> State {
        State(self.0 & !F::MASK.0 | value.bits().0)
    }

    #[inline(always)]
    fn with_scratch(self, scratch: u32) -> State {
        debug_assert!(scratch <= SCRATCH_LIMIT);
        State(self.0 & !SCRATCH | scratch << SCRATCH_SHIFT)
    }

    #[inline(always)]
    fn without_loan(self) -> State {
        State(self.0 & !LENT)
    }
}

/// Questions.
impl Object {
    #[inline(always)]
    fn any(self, mask: u32) -> bool {
        self.header().state.get().0 & mask != 0
    }

    #[inline(always)]
    pub fn is<F: Field>(self, value: F) -> bool {
        self.header().state.get().0 & F::MASK.0 == value.bits().0
    }

    /// Whether no handle may reach the value.
    #[inline(always)]
    pub fn is_dead(self) -> bool {
        self.any(DEAD)
    }

    #[inline(always)]
    pub fn is_old(self) -> bool {
        self.any(OLD)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.any(LEAF)
    }

    #[inline(always)]
    pub fn is_leaf_or_old(self) -> bool {
        self.any(LEAF | OLD)
    }

    /// Whether the value is initialised, and has not begun to die.
    #[inline(always)]
    pub fn is_alive(self) -> bool {
        self.count() != 0 && !self.is_dead()
    }

    /// Whether the collector may take a shared reference to the value.
    #[inline(always)]
    pub fn is_traceable(self) -> bool {
        self.count() != 0 && self.is(Life::Intact)
    }

    /// Whether a piece of garbage is surely still in the component that the search found. Any use by the
    /// program since then would have made it a candidate.
    #[inline(always)]
    pub fn is_untouched(self) -> bool {
        self.is_traceable() && self.is(Role::Watched) && !self.is(Link::Entry)
    }

    /// Whether dropping a handle that is not the last must tell the collector.
    #[inline(always)]
    pub fn is_watched(self) -> bool {
        !self.any(UNWATCHED | DEAD)
    }

    /// Whether it is a live candidate, parked or not. It may be asked of a free slot too.
    #[inline(always)]
    pub fn is_candidate(self) -> bool {
        (self.is(Role::Candidate) | self.is(Role::Parked)) && self.is_traceable()
    }

    /// Whether it is a live candidate of this generation that waits for a look, and that no collection
    /// has. It may be asked of a free slot too.
    #[inline(always)]
    pub fn awaits_a_look(self, generation: Generation) -> bool {
        let wanted = Role::Candidate.bits().0 | (OLD * generation as u32);
        let mask = Role::MASK.0 | Life::MASK.0 | Trial::MASK.0 | Hold::MASK.0 | OLD;
        self.header().state.get().0 & mask == wanted && self.count() != 0
    }

    /// Whether it is old and parked, with the count that it was parked with. A handle that was cloned and
    /// dropped leaves it so.
    #[inline(always)]
    pub fn is_steady(self) -> bool {
        let wanted = Role::Parked.bits().0 | OLD | self.count() << SCRATCH_SHIFT;
        (self.header().state.get().0 ^ wanted) & (Role::MASK.0 | OLD | SCRATCH) == 0
    }

    /// Whether it seems to have fewer handles than `dismiss` last noted. Only the low bits are compared.
    #[inline(always)]
    pub fn has_fallen(self) -> bool {
        self.count().wrapping_sub(self.scratch()) & SCRATCH_LIMIT > SCRATCH_LIMIT / 2
    }

    /// Whether the collector keeps the slot from being reused.
    #[inline(always)]
    pub fn is_held(self) -> bool {
        self.any(Trial::MASK.0 | Hold::MASK.0)
    }

    /// Whether releasing it takes no more than a drop of its value, and then `has_plain_slot`'s work.
    #[inline(always)]
    pub fn has_plain_release(self) -> bool {
        !self.any(DEAD | Link::MASK.0 | Trial::MASK.0 | Hold::MASK.0)
    }

    /// Whether it is of this cohort and, once its value and its handles are gone, its slot needs only
    /// a push on a free list.
    #[inline(always)]
    pub fn has_plain_slot(self, cohort: Cohort) -> bool {
        let held = WEAK | Trial::MASK.0 | Hold::MASK.0;
        let mask = held | Link::MASK.0 | Placement::MASK.0 | Cohort::MASK;
        self.header().state.get().0 & mask == cohort.0
    }

    #[inline(always)]
    pub fn is_in_a_page_and(self, generation: Generation) -> bool {
        self.header().state.get().0 & (Placement::MASK.0 | OLD) == OLD * generation as u32
    }

    /// Whether a collection may take it in: none has it, and it may hold handles.
    #[inline(always)]
    pub fn may_join(self, among: Among) -> bool {
        !self.any(Trial::MASK.0 | DEAD | LEAF | among as u32)
    }

    #[inline(always)]
    pub fn scratch(self) -> u32 {
        (self.header().state.get().0 & SCRATCH) >> SCRATCH_SHIFT
    }

    #[inline(always)]
    pub(super) fn weak_in_header(self) -> u32 {
        self.header().state.get().0 >> WEAK_SHIFT
    }
}

/// Defines transitions that change one field, which must have one of the values on the left.
macro_rules! transitions {
    ($($(#[$doc:meta])* $name:ident($($to:ident)?): $field:ident $($from:ident)|+ => $result:expr;)+) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self $(, $to: $field)?) {
            self.shift(&[$($field::$from),+], $result);
        }
    )+};
}

/// Transitions.
impl Object {
    transitions! {
        /// Sets the role of an object that has just got its value.
        assign(role): Role Watched => role;
        /// It is left to the next full collection, unless its count changes first.
        park(): Role Watched | Candidate | Parked => Role::Parked;
        /// It has got its value, or never will.
        stop_waiting(): Role Unborn => Role::Watched;
        rescue(): Role Stranded => Role::Watched;
        /// Its value is gone, or it is to have handles before it has one.
        become_zombie(): Life Intact | Lent | Condemned => Life::Zombie;
        become_opaque(): Heft Known => Heft::Opaque;
        grow_to(age): Age New | Survivor => age;
        pin(): Hold Free => Hold::Pinned;
        unpin(): Hold Pinned => Hold::Free;
        /// Notes that a snapshot has seen it.
        sight(): Sighting Unseen | Seen => Sighting::Seen;
    }

    #[inline(always)]
    fn update(self, change: impl FnOnce(State) -> State) {
        let state = &self.header().state;
        state.set(change(state.get()));
    }

    /// Changes one field, which must have one of the values in `from`.
    #[inline(always)]
    #[track_caller]
    fn shift<F: Field + std::fmt::Debug>(self, from: &[F], to: F) {
        self.expect(from);
        self.update(|state| state.with(to));
    }

    #[inline(always)]
    #[track_caller]
    fn expect<F: Field + std::fmt::Debug>(self, allowed: &[F]) {
        if cfg!(any(debug_assertions, gc_verify)) {
            let state = self.header().state.get().0;
            let holds = allowed.iter().any(|&value| self.is(value));
            assert!(holds, "state {state:#x} is none of {allowed:?}");
        }
    }

    /// Makes it a candidate: it has lost a handle, or a collection could not prove it alive. That ends a loan,
    /// since a lent object gets here only by losing a second handle, so the `&mut` is gone.
    #[inline(always)]
    pub fn nominate(self) {
        self.expect(&[Life::Intact, Life::Lent]);
        self.expect(&[Role::Watched, Role::Parked]);
        self.update(|state| state.without_loan().with(Role::Candidate));
    }

    /// It is no candidate until it loses another handle.
    #[inline(always)]
    pub fn withdraw(self) {
        if self.is(Role::Candidate) | self.is(Role::Parked) {
            self.update(|state| state.with(Role::Watched));
        }
    }

    /// It has gained an edge that its type does not show, so it may be on a cycle whatever its role.
    pub fn watch(self) {
        if self.is_leaf() | self.is(Role::Acyclic) {
            self.shift(&[Role::Acyclic, Role::Leaf, Role::Frozen], Role::Watched);
        }
    }

    /// Its only handle is lending the value. That handle is in use, so the object is not garbage.
    #[inline]
    pub fn lend(self) {
        self.shift(&[Life::Intact, Life::Lent], Life::Lent);
        self.withdraw();
        // No frozen object points at it: a `&mut` to the handle would have had to thaw that one first.
        if self.is(Role::Frozen) {
            self.watch();
        }
    }

    /// A shared reference to a handle to it has been seen, or it has no handle left.
    #[inline(always)]
    pub fn end_loan(self) {
        self.expect(&[Life::Intact, Life::Lent]);
        self.update(State::without_loan);
    }

    pub fn strand(self) {
        debug_assert_eq!(self.count(), 0);
        self.update(|state| state.with(Role::Stranded));
    }

    /// Starts a count, with `edges` found so far. It must not be lent, unless an edge has been seen.
    #[inline(always)]
    pub fn join(self, trial: Trial, edges: u32) {
        self.expect(&[Life::Intact, Life::Lent]);
        match trial {
            Trial::Member => self.expect(&[Trial::Idle, Trial::Placed]),
            _ => self.expect(&[Trial::Idle]),
        }
        self.update(|state| state.without_loan().with(trial).with_scratch(edges));
    }

    /// Takes the next step in a collection.
    #[inline(always)]
    #[track_caller]
    pub fn advance(self, to: Trial) {
        let from: &[Trial] = match to {
            Trial::Idle | Trial::Member | Trial::Counted => &[],
            Trial::Reached => &[Trial::Member],
            Trial::Unvisited => &[Trial::Member, Trial::Counted],
            Trial::Marked => &[Trial::Counted],
            Trial::OnPath => &[Trial::Unvisited],
            Trial::Placed => &[Trial::OnPath, Trial::Member],
        };
        self.shift(from, to);
    }

    /// The collection is done with it, at whatever step. Its scratch number now notes its count.
    #[inline(always)]
    pub fn dismiss(self) {
        let noted = self.count() & SCRATCH_LIMIT;
        self.update(|state| state.with(Trial::Idle).with_scratch(noted));
    }

    /// Makes every handle dead. The extra count keeps the sweep's own drops from releasing it.
    ///
    /// # Safety
    /// Every handle that can still be used to reach it must be inside a value that is condemned
    /// before any user code runs. It must be intact, and at the step `from`.
    #[inline(always)]
    pub unsafe fn condemn(self, from: Trial) {
        self.expect(&[Life::Intact]);
        self.expect(&[from]);
        self.update(|state| State(state.0 ^ from.bits().0 ^ Life::Condemned.bits().0));
        self.increment();
    }

    /// Undoes `condemn`.
    ///
    /// # Safety
    /// No value that was condemned with it may have been dropped.
    pub unsafe fn reprieve(self) {
        self.shift(&[Life::Condemned], Life::Intact);
        self.decrement();
    }

    /// # Safety
    /// It must never have had a value until now, when one has been written.
    pub unsafe fn come_alive(self) {
        self.shift(&[Life::Zombie], Life::Intact);
        self.stop_waiting();
    }

    pub(super) fn link_to(self, link: Link) {
        self.shift(&[Link::Vtable, Link::Side], link);
    }

    #[inline(always)]
    pub fn set_scratch(self, scratch: u32) {
        self.update(|state| state.with_scratch(scratch));
    }

    /// Counts an edge if the scratch number is under half its limit, and says whether it did.
    #[inline(always)]
    #[must_use]
    pub fn try_count_edge(self) -> bool {
        let is_plain = !self.any(SCRATCH & !(SCRATCH >> 1));
        if is_plain {
            self.update(|state| State(state.0 + (1 << SCRATCH_SHIFT)));
        }
        is_plain
    }

    /// Adds one to the header's weak count, unless that is full.
    #[inline(always)]
    pub(super) fn try_increment_weak(self) -> bool {
        let state = &self.header().state;
        let sum = state.get().0.checked_add(1 << WEAK_SHIFT);
        sum.inspect(|&sum| state.set(State(sum))).is_some()
    }

    #[inline(always)]
    pub(super) fn decrement_weak_in_header(self) {
        self.update(|state| State(state.0 - (1 << WEAK_SHIFT)));
    }
}
