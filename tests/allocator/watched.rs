//! An allocator that keeps an account for each thread that asks, and fails on demand.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// std's emulated thread-locals allocate, and vanish at exit. The host under test has real ones.
#[cfg(gc_emulated_tls)]
macro_rules! thread_local {
    ($($(#[$doc:meta])* static $name:ident: $type:ty = const $value:block;)+) => {
        $(#[thread_local] static $name: $type = $value;)+
    };
}

/// The bytes that a thread holds.
type Account = &'static AtomicUsize;

thread_local! {
    static ACCOUNT: Cell<Option<Account>> = const { Cell::new(None) };
    /// Set in `with_charges`, whose own allocations are neither charged nor refused.
    static IS_IN_TABLE: Cell<bool> = const { Cell::new(false) };
    /// How many more allocations succeed.
    static GRANTS: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The most that the thread's account may hold.
    static CEILING: Cell<Option<usize>> = const { Cell::new(None) };
    /// How many allocations come before a single one that fails.
    static REFUSAL: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// Gives `edit` the account that each allocation was charged to, by `key`. The table is apart from the
/// allocations, since the pointer that `dealloc` gets may cover no more than was asked for.
fn with_charges<R>(edit: impl FnOnce(&mut BTreeMap<usize, Account>) -> R) -> R {
    static CHARGES: Mutex<BTreeMap<usize, Account>> = Mutex::new(BTreeMap::new());
    IS_IN_TABLE.set(true);
    let result = edit(&mut CHARGES.lock().unwrap());
    IS_IN_TABLE.set(false);
    result
}

/// It is not the address itself, which a leak checker would take for a pointer.
fn key(memory: *mut u8) -> usize {
    !memory.addr()
}

fn refuses(bytes: usize) -> bool {
    let refusal = REFUSAL.replace(REFUSAL.get().and_then(|left| left.checked_sub(1)));
    refusal == Some(0)
        || GRANTS.replace(GRANTS.get().saturating_sub(1)) == 0
        || (CEILING.get()).is_some_and(|ceiling| bytes_held() + bytes > ceiling)
}

// SAFETY: it passes on each call to the system's allocator, or fails.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let is_watched = !IS_IN_TABLE.get();
        if is_watched && refuses(layout.size()) {
            return ptr::null_mut();
        }
        // SAFETY: the caller's promise.
        let memory = unsafe { System.alloc(layout) };
        if let Some(account) = ACCOUNT.get().filter(|_| is_watched && !memory.is_null()) {
            account.fetch_add(layout.size(), Ordering::Relaxed);
            with_charges(|charges| charges.insert(key(memory), account));
        }
        memory
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        let charge = || with_charges(|charges| charges.remove(&key(memory)));
        if let Some(account) = (!IS_IN_TABLE.get()).then(charge).flatten() {
            account.fetch_sub(layout.size(), Ordering::Relaxed);
        }
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) };
    }
}

/// The bytes that this thread has allocated, and nobody has freed, since `bytes_left_by` began.
pub fn bytes_held() -> usize {
    ACCOUNT.get().unwrap().load(Ordering::Relaxed)
}

/// Runs `program` on a new thread, and returns what the thread has not given back when it has exited.
pub fn bytes_left_by(program: impl FnOnce() + Send + 'static) -> usize {
    static ACCOUNTS: [AtomicUsize; 4096] = [const { AtomicUsize::new(0) }; 4096];
    static OPENED: AtomicUsize = AtomicUsize::new(0);
    let account = &ACCOUNTS[OPENED.fetch_add(1, Ordering::Relaxed)];
    let thread = std::thread::spawn(move || {
        ACCOUNT.set(Some(account));
        program();
    });
    thread.join().unwrap();
    account.load(Ordering::Relaxed)
}

/// Runs `action` with an allocator that fails after `grants` allocations, and says whether it did.
pub fn failing_after<R>(grants: usize, action: impl FnOnce() -> R) -> (R, bool) {
    GRANTS.set(grants);
    let result = action();
    (result, GRANTS.replace(usize::MAX) == 0)
}

/// Makes one of this thread's allocations fail, after `grants` others.
pub fn refuse_one_after(grants: usize) {
    REFUSAL.set(Some(grants));
}

/// Runs `action` with an allocator that lets this thread hold no more than it does now.
pub fn with_no_more_memory<R>(action: impl FnOnce() -> R) -> R {
    CEILING.set(Some(bytes_held()));
    let result = action();
    CEILING.set(None);
    result
}
