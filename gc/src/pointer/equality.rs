//! `==` that ends on any graph.
//!
//! Two objects are assumed equal while their values are compared, so a cycle that comes back to them
//! finds no difference. Those that are assumed equal form classes, as in Hopcroft and Karp's test of two
//! automata. Each comparison joins two classes, so there are fewer comparisons than objects.

use super::recursion::{Level, Operand, Recursion, UNNOTED, Visit, leads_nowhere};
use crate::heap::{AddressHash, OnDrop};
use crate::{Gc, Weak};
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
    let level = Level::enter(&CLASSES);
    // An object with one handle is met again only if its owner is compared again.
    let is_unshared = || Gc::object(left).count() == 1 && Gc::object(right).count() == 1;
    if level.earlier < UNNOTED || is_unshared() && !CLASSES.with(|it| it.has_repeats.get()) {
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
    let (pair, answer, earlier_joins) = level.note(|classes| {
        let (earlier_members, earlier_joins) = (classes.members.len(), classes.joins.len());
        let left = classes.member(left, Operand::Left);
        let pair = [left, classes.member(right, Operand::Right)];
        let answer = classes.answer_or_assume(pair);
        if answer.is_none() && classes.members.len() < earlier_members + 2 {
            CLASSES.with(|it| it.has_repeats.set(true));
        }
        (pair, answer, earlier_joins)
    });
    if let Some(answer) = answer {
        return answer;
    }
    // A difference need not end the whole comparison: a set, for one, tries another element. So what
    // was concluded from a wrong assumption is taken back.
    let take_back = OnDrop(|| level.note(|classes| classes.take_back(earlier_joins)));
    let is_equal = compare(left, right);
    match is_equal {
        true => std::mem::forget(take_back),
        false => _ = level.note(|classes| classes.unequal.insert(pair)),
    }
    is_equal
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
thread_local!(static CLASSES: Recursion<Classes> = const { Recursion::idle() });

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

    /// Whether the two are equal, if that is known. Otherwise it joins their classes.
    fn answer_or_assume(&mut self, pair: Pair) -> Option<bool> {
        let mut heads = pair.map(|index| self.head(index));
        if self.unequal.contains(&pair) {
            return Some(false);
        } else if heads[0] == heads[1] {
            return Some(true);
        }
        heads.sort_by_key(|head| self.members[head.0].size);
        let [smaller, larger] = heads;
        self.members[smaller.0].parent = larger;
        self.members[larger.0].size += self.members[smaller.0].size;
        self.joins.push(smaller);
        None
    }

    fn take_back(&mut self, joins_kept: usize) {
        for smaller in self.joins.drain(joins_kept..).rev() {
            let larger = std::mem::replace(&mut self.members[smaller.0].parent, smaller);
            self.members[larger.0].size -= self.members[smaller.0].size;
        }
    }
}
