//! Cells and locks, free and in use.

use crate::cycle::{assert_leaf, assert_traced};
use gc::{Gc, Trace};
use std::cell::{Cell, OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock, RwLock};

#[test]
fn cells_and_locks_that_are_free() {
    assert_traced(|link| Cell::new(link()));
    assert_traced(|link| RefCell::new(link()));
    assert_traced(|link| [OnceCell::from(link()), OnceCell::new()]);
    assert_traced(|link| [OnceLock::from(link()), OnceLock::new()]);
    assert_traced(|link| Mutex::new(link()));
    assert_traced(|link| RwLock::new(link()));
    assert_leaf((Mutex::new(1), RwLock::new(1)));
}

#[test]
fn poisoned_locks() {
    assert_traced(|link| {
        let locks = (Mutex::new(link()), RwLock::new(link()));
        catch_unwind(AssertUnwindSafe(|| {
            let _guards = (locks.0.lock(), locks.1.write());
            panic!("poisoning both locks");
        }))
        .unwrap_err();
        assert!(locks.0.is_poisoned() && locks.1.is_poisoned());
        locks
    });
}

/// A cycle through a cell survives while `$guard` is held, and goes once it is let go.
macro_rules! in_use {
    ($($test:ident: $Cell:ident, $write:expr, $guard:expr;)+) => {$(
        #[test]
        fn $test() {
            #[derive(Trace)]
            struct Node($Cell<Option<Gc<Node>>>);

            let node = Gc::new(Node($Cell::new(None)));
            *$write(&node.0) = Some(node.clone());
            let guard = $guard(&node.0);
            drop(node.clone());
            assert_eq!(gc::collect().objects_freed, 0);
            assert!(Gc::ptr_eq(guard.as_ref().unwrap(), &node));
            drop(guard);
            drop(node);
            assert_eq!(gc::collect().objects_freed, 1);
        }
    )+};
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

fn read<T>(lock: &RwLock<T>) -> std::sync::RwLockReadGuard<'_, T> {
    lock.read().unwrap()
}

fn write<T>(lock: &RwLock<T>) -> std::sync::RwLockWriteGuard<'_, T> {
    lock.write().unwrap()
}

in_use! {
    a_shared_borrow: RefCell, RefCell::borrow_mut, RefCell::borrow;
    a_mutable_borrow: RefCell, RefCell::borrow_mut, RefCell::borrow_mut;
    a_locked_mutex: Mutex, lock, lock;
    a_read_lock: RwLock, write, read;
    a_write_lock: RwLock, write, write;
}
