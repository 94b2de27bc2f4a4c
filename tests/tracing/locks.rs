//! What lies behind a lock is traced while the lock is held, however deep it is.

use crate::size::sized;
use gc::{Gc, Trace, Tracer};
use std::cell::{Cell, RefCell};
use std::sync::{Mutex, RwLock, TryLockError};

type Value = Box<dyn Trace>;

#[derive(Trace)]
struct Owner(
    Mutex<Option<Value>>,
    RwLock<Option<Value>>,
    RefCell<Option<Gc<Owner>>>,
);

thread_local!(static SEEN_LOCKED: Cell<(usize, usize)> = const { Cell::new((0, 0)) });

/// Counts the times that it is traced with, and without, one of its owner's locks held.
struct Witness(*const Owner);

// SAFETY: it reports no handle, and changes nothing that the heap can see.
unsafe impl Trace for Witness {
    fn trace(&self, _: &mut Tracer) {
        // SAFETY: it is part of its owner.
        let Owner(mutex, rw_lock, _) = unsafe { &*self.0 };
        let is_locked = matches!(mutex.try_lock(), Err(TryLockError::WouldBlock))
            || matches!(rw_lock.try_write(), Err(TryLockError::WouldBlock));
        let (with, without) = SEEN_LOCKED.get();
        SEEN_LOCKED.set((
            with + usize::from(is_locked),
            without + usize::from(!is_locked),
        ));
    }
}

fn owner() -> Gc<Owner> {
    let owner = Gc::new(Owner(
        Mutex::default(),
        RwLock::default(),
        RefCell::default(),
    ));
    owner.2.replace(Some(owner.clone()));
    owner
}

#[test]
fn a_part_that_is_put_off_is_traced_before_its_lock_is_released() {
    let owner = owner();
    let deep = || {
        (0..100).fold(
            Box::new(Witness(Gc::as_ptr(&owner))) as Value,
            |inner, _| Box::new(inner),
        )
    };
    *owner.0.lock().unwrap() = Some(deep());
    *owner.1.write().unwrap() = Some(deep());
    drop(owner);
    let report = gc::collect();
    assert_eq!(report.objects_freed, 1);
    let (with, without) = SEEN_LOCKED.get();
    assert!(
        with >= 2 && without == 0,
        "{with} with the lock, {without} without"
    );
}

#[test]
fn a_long_chain_of_locks_takes_no_recursion() {
    #[derive(Trace)]
    struct Chain(RwLock<Option<Box<Chain>>>, Option<Gc<Owner>>);
    impl Drop for Chain {
        fn drop(&mut self) {
            let mut next = self.0.get_mut().unwrap().take();
            while let Some(mut link) = next {
                next = link.0.get_mut().unwrap().take();
            }
        }
    }

    let owner = owner();
    let last = Chain(RwLock::default(), Some(owner.clone()));
    let length = sized(100_000, 100);
    let chain = (0..length).fold(last, |rest, _| Chain(Some(Box::new(rest)).into(), None));
    *owner.0.lock().unwrap() = Some(Box::new(chain));
    drop(owner);
    assert_eq!(gc::collect().objects_freed, 1);
}

#[test]
fn a_lock_that_lies_deep_is_held_for_all_that_is_behind_it() {
    #[derive(Trace)]
    struct Deep(Option<Box<Deep>>, Owner);

    let link = |next| {
        let owner = Owner(Mutex::default(), RwLock::default(), RefCell::default());
        Deep(next, owner)
    };
    let (links, boxes) = (sized(70, 17), sized(60, 17));
    let chain = Gc::new((0..links).fold(link(None), |rest, _| link(Some(Box::new(rest)))));
    for Deep(_, owner) in std::iter::successors(Some(&*chain), |link| link.0.as_deref()) {
        let witness = Box::new(Witness(owner)) as Value;
        *owner.0.lock().unwrap() = Some((0..boxes).fold(witness, |inner, _| Box::new(inner)));
    }
    drop(chain.clone());
    gc::collect();
    let (with, without) = SEEN_LOCKED.get();
    assert!(
        with > links && without == 0,
        "{with} with the lock, {without} without"
    );
}
