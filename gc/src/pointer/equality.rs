//! `==` that ends on any graph.
//!
//! Two objects are assumed equal while their values are compared, so a cycle that comes back to them
//! finds no difference. Those that are assumed equal form classes, as in Hopcroft and Karp's test of two
//! automata. Each comparison joins two classes, so there are fewer comparisons than objects.

use super::recursion::{
    Level, Notes, OnDrop, Operand, Recursion, UNNOTED, Visit, leads_nowhere, notes,
};
use crate::heap::AddressHash;
use crate::{Gc, Weak};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};

/// Whether two values are equal. `compare` says so, given the same answer for the handles in them.
#[inline]
pub(super) fn equal<T: ?Sized>(
    left: &Gc<T>,
    right: &Gc<T>,
    compare: impl Fn(&T, &T) -> bool,
) -> bool {
    let values: (&T, &T) = (left, right);
    if leads_nowhere(left) {
        return compare(values.0, values.1);
    }
    let level = Level::<Classes>::enter();
    // An object with one handle is met again only if its owner is compared again.
    let is_unshared = || Gc::object(left).count() == 1 && Gc::object(right).count() == 1;
    if level.earlier < UNNOTED || is_unshared() && !level.has_repeats() {
        return compare(values.0, values.1);
    }
    assuming_equal(level, left, right, compare)
}

#[inline(never)]
fn assuming_equal<T: ?Sized>(
    level: Level<Classes>,
    left: &Gc<T>,
    right: &Gc<T>,
    compare: impl Fn(&T, &T) -> bool,
) -> bool {
    let (pair, is_new) = level.note(|classes| {
        let known = classes.members.len();
        let pair = [
            classes.member(left, Operand::Left),
            classes.member(right, Operand::Right),
        ];
        (pair, classes.members.len() == known + 2)
    });
    let earlier_joins = match level.note(|classes| classes.assume(pair)) {
        Assumption::Known(answer) => return answer,
        Assumption::Made { earlier_joins } => earlier_joins,
    };
    if !is_new {
        level.note_repeat();
    }
    // A difference need not end the whole comparison: a set, for one, tries another element. So what
    // was concluded from a wrong assumption is taken back.
    let is_equal = Cell::new(false);
    let _unless_equal = OnDrop(|| {
        if !is_equal.get() {
            level.note(|classes| classes.take_back(earlier_joins));
        }
    });
    is_equal.set(compare(left, right));
    if !is_equal.get() {
        level.note(|classes| classes.unequal.insert(pair));
    }
    is_equal.get()
}

enum Assumption {
    Known(bool),
    Made { earlier_joins: usize },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MemberIndex(usize);

type Pair = [MemberIndex; 2];

struct Member {
    /// It leads to the head of the class, which is its own parent.
    parent: MemberIndex,
    /// How many members lead to this one, itself included.
    size: usize,
    /// An `eq` may make objects and drop them. This keeps another from getting the same id.
    _slot: Weak<()>,
}

/// A union-find whose joins can be undone. An object is one member on the left and another on the
/// right, since a value that holds a NaN differs from itself.
#[derive(Default)]
struct Classes {
    indices: HashMap<Visit, MemberIndex, AddressHash>,
    members: Vec<Member>,
    /// The heads that were put under others, in order.
    joins: Vec<MemberIndex>,
    unequal: HashSet<Pair, AddressHash>,
}
notes!(Classes);

impl Classes {
    fn member<T: ?Sized>(&mut self, handle: &Gc<T>, side: Operand) -> MemberIndex {
        let entry = self.indices.entry(Visit::to(handle, side));
        *entry.or_insert_with(|| {
            let parent = MemberIndex(self.members.len());
            // SAFETY: the handle keeps the slot in use, and the `Weak` is never upgraded.
            let _slot = unsafe { Weak::to(Gc::pointer(handle).cast()) };
            self.members.push(Member {
                parent,
                size: 1,
                _slot,
            });
            parent
        })
    }

    fn head(&self, mut index: MemberIndex) -> MemberIndex {
        while self.members[index.0].parent != index {
            index = self.members[index.0].parent;
        }
        index
    }

    fn assume(&mut self, pair: Pair) -> Assumption {
        let mut heads = pair.map(|index| self.head(index));
        if self.unequal.contains(&pair) {
            return Assumption::Known(false);
        } else if heads[0] == heads[1] {
            return Assumption::Known(true);
        }
        heads.sort_by_key(|head| self.members[head.0].size);
        let ([smaller, larger], earlier_joins) = (heads, self.joins.len());
        self.members[smaller.0].parent = larger;
        self.members[larger.0].size += self.members[smaller.0].size;
        self.joins.push(smaller);
        Assumption::Made { earlier_joins }
    }

    fn take_back(&mut self, joins_kept: usize) {
        for smaller in self.joins.drain(joins_kept..).rev() {
            let larger = std::mem::replace(&mut self.members[smaller.0].parent, smaller);
            self.members[larger.0].size -= self.members[smaller.0].size;
        }
    }
}
