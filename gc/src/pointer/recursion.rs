//! The guard that lets formatting, comparing and hashing notice that they have met an object before.
//!
//! Those traits pass no context from a handle down to the handles in its value. So each keeps its
//! notes in a thread-local, which lasts until the outermost handle is done.

use super::OnDrop;
use crate::heap::{AddressHash, Role};
use crate::{Gc, ObjectId};
use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop};
use std::thread::LocalKey;

/// Comparing and hashing enter this many objects before they take notes, so that small values
/// allocate nothing.
pub(super) const UNNOTED: usize = 32;

/// What one kind of recursion remembers.
pub(super) trait Notes: Default + 'static {
    const RECURSION: &LocalKey<ManuallyDrop<Recursion<Self>>>;
}

pub(super) struct Recursion<N> {
    depth: Cell<usize>,
    notes: RefCell<Option<Box<N>>>,
    /// How many objects it has entered in all.
    entered: Cell<usize>,
    /// Whether it has had to look into some object a second time.
    has_repeats: Cell<bool>,
}

/// Gives a type of notes its thread-local. With no destructor, that works inside any other's.
macro_rules! notes {
    ($notes:ty) => {
        thread_local! {
            static RECURSION: std::mem::ManuallyDrop<Recursion<$notes>> = const { Recursion::idle() };
        }

        impl Notes for $notes {
            const RECURSION: &std::thread::LocalKey<std::mem::ManuallyDrop<Recursion<Self>>> =
                &RECURSION;
        }
    };
}
pub(super) use notes;

impl<N> Recursion<N> {
    pub const fn idle() -> ManuallyDrop<Self> {
        ManuallyDrop::new(Recursion {
            depth: Cell::new(0),
            notes: RefCell::new(None),
            entered: Cell::new(0),
            has_repeats: Cell::new(false),
        })
    }
}

/// Stands for one object, while the recursion is inside it.
pub(super) struct Level<N: Notes> {
    /// How many objects it is inside.
    pub depth: usize,
    /// How many objects were entered before it.
    pub earlier: usize,
    notes: PhantomData<N>,
}

impl<N: Notes> Level<N> {
    #[inline]
    pub fn enter() -> Self {
        N::RECURSION.with(|recursion| Level {
            depth: recursion.depth.replace(recursion.depth.get() + 1),
            earlier: (recursion.entered).replace(recursion.entered.get().wrapping_add(1)),
            notes: PhantomData,
        })
    }

    #[inline]
    pub fn has_repeats(&self) -> bool {
        N::RECURSION.with(|recursion| recursion.has_repeats.get())
    }

    pub fn note_repeat(&self) {
        N::RECURSION.with(|recursion| recursion.has_repeats.set(true));
    }

    /// `change` must run no user code.
    pub fn note<R>(&self, change: impl FnOnce(&mut N) -> R) -> R {
        N::RECURSION.with(|recursion| change(recursion.notes.borrow_mut().get_or_insert_default()))
    }
}

impl<N: Notes> Drop for Level<N> {
    #[inline]
    fn drop(&mut self) {
        N::RECURSION.with(|recursion| recursion.depth.set(self.depth));
        if self.depth == 0 {
            forget::<N>();
        }
    }
}

#[inline(never)]
fn forget<N: Notes>() {
    N::RECURSION.with(|recursion| {
        recursion.entered.set(0);
        recursion.has_repeats.set(false);
        recursion.notes.take();
    });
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
notes!(Path);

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
    let level = Level::<Path>::enter();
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
