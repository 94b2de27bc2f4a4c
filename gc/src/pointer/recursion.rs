//! The guard that lets formatting, comparing and hashing notice that they have met an object before.
//!
//! Those traits pass no context from a handle down to the handles in its value. So each keeps its
//! notes in a thread-local, which lasts until the outermost handle is done.

use crate::heap::{AddressHash, OnDrop, Role};
use crate::{Gc, ObjectId};
use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::mem::{ManuallyDrop, needs_drop};
use std::thread::LocalKey;

/// Comparing and hashing enter this many objects before they take notes, so that small values
/// allocate nothing.
pub(super) const UNNOTED: usize = 32;

/// One kind of recursion, which remembers an `N`. With no destructor, it works inside any other thread-local's.
pub(super) struct Recursion<N> {
    depth: Cell<usize>,
    notes: ManuallyDrop<RefCell<Option<Box<N>>>>,
    /// How many objects it has entered in all.
    entered: Cell<usize>,
    /// Whether it has had to look into some object a second time.
    pub has_repeats: Cell<bool>,
}

impl<N> Recursion<N> {
    pub const fn idle() -> Self {
        Recursion {
            depth: Cell::new(0),
            notes: ManuallyDrop::new(RefCell::new(None)),
            entered: Cell::new(0),
            has_repeats: Cell::new(false),
        }
    }

    #[inline(never)]
    fn forget(&self) {
        self.entered.set(0);
        self.has_repeats.set(false);
        self.notes.take();
    }
}

/// Stands for one object, while the recursion is inside it.
pub(super) struct Level<N: 'static> {
    /// How many objects it is inside.
    pub depth: usize,
    /// How many objects were entered before it.
    pub earlier: usize,
    key: &'static LocalKey<Recursion<N>>,
}

impl<N: Default> Level<N> {
    #[inline]
    pub fn enter(key: &'static LocalKey<Recursion<N>>) -> Self {
        key.with(|recursion| Level {
            depth: recursion.depth.replace(recursion.depth.get() + 1),
            earlier: (recursion.entered).replace(recursion.entered.get().wrapping_add(1)),
            key,
        })
    }

    /// `change` must run no user code.
    pub fn note<R>(&self, change: impl FnOnce(&mut N) -> R) -> R {
        (self.key).with(|recursion| change(recursion.notes.borrow_mut().get_or_insert_default()))
    }
}

impl<N> Drop for Level<N> {
    #[inline]
    fn drop(&mut self) {
        self.key.with(|recursion| recursion.depth.set(self.depth));
        if self.depth == 0 {
            self.key.with(Recursion::forget);
        }
    }
}

/// Whether the value's type holds no handle, so that the recursion ends with it.
#[inline]
pub(super) fn leads_nowhere<T: ?Sized>(handle: &Gc<T>) -> bool {
    !needs_drop::<T>() || Gc::object(handle).is(Role::Leaf)
}

/// The place that an object has in an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Left,
    Right,
    Hashed,
}

/// An object as an operation meets it. As a trait object and as its own type, it may compare differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Visit(ObjectId, Operand, &'static str);

impl Visit {
    #[inline]
    pub fn to<T: ?Sized>(handle: &Gc<T>, operand: Operand) -> Visit {
        Visit(Gc::id(handle), operand, type_name::<T>())
    }
}

impl Hash for Visit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// The objects that ordering or hashing is inside.
type Path = HashSet<Visit, AddressHash>;
thread_local!(static PATH: Recursion<Path> = const { Recursion::idle() });

/// Runs `operation`, which looks into the values of `operands`.
///
/// # Panics
/// If it is already inside each of them. One that is on no cycle would bring it to an end.
#[inline]
pub(super) fn refusing_cycles<T: ?Sized, R, const N: usize>(
    operands: [(&Gc<T>, Operand); N],
    operation: impl FnOnce() -> R,
) -> R {
    if leads_nowhere(operands[0].0) {
        return operation();
    }
    let level = Level::enter(&PATH);
    if level.depth < UNNOTED {
        return operation();
    }
    on_path(level, operands, operation)
}

#[inline(never)]
fn on_path<T: ?Sized, R, const N: usize>(
    level: Level<Path>,
    operands: [(&Gc<T>, Operand); N],
    operation: impl FnOnce() -> R,
) -> R {
    let visits = operands.map(|(handle, operand)| Visit::to(handle, operand));
    let first_visits = visits.map(|visit| level.note(|path| path.insert(visit).then_some(visit)));
    assert!(
        first_visits.iter().any(Option::is_some),
        "cannot hash or order a Gc<{}> that leads back to itself. To hash or order handles by \
         identity, wrap them in `gc::ById`",
        type_name::<T>()
    );
    let _leaving = OnDrop(|| {
        level.note(|path| (first_visits.iter().flatten()).for_each(|visit| _ = path.remove(visit)));
    });
    operation()
}
