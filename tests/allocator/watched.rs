//! An allocator that keeps an account for each thread that asks, and fails on demand.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

/// std's emulated thread-locals allocate, and vanish at exit. The host under test has real ones.
#[cfg(gc_emulated_tls)]
macro_rules! thread_local {
    ($($(#[$doc:meta])* static $name:ident: $type:ty = const $value:block;)+) => {
        $(#[thread_local] static $name: $type = $value;)+
    };
}

thread_local! {
    static ACCOUNT: Cell<*const AtomicUsize> = const { Cell::new(ptr::null()) };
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

/// Each allocation ends in the account that it was charged to.
fn with_account(layout: Layout) -> (Layout, usize) {
    layout.extend(Layout::new::<*const AtomicUsize>()).unwrap()
}

// SAFETY: it hands out the start of a larger allocation of the system's.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let refusal = REFUSAL.replace(REFUSAL.get().and_then(|left| left.checked_sub(1)));
        if refusal == Some(0) || GRANTS.replace(GRANTS.get().saturating_sub(1)) == 0 {
            return ptr::null_mut();
        }
        if (CEILING.get()).is_some_and(|ceiling| bytes_held() + layout.size() > ceiling) {
            return ptr::null_mut();
        }
        let (whole, offset) = with_account(layout);
        // SAFETY: the account fits at that offset, and outlives its thread's allocations.
        unsafe {
            let memory = System.alloc(whole);
            assert!(!memory.is_null());
            memory
                .add(offset)
                .cast::<*const AtomicUsize>()
                .write(ACCOUNT.get());
            ACCOUNT
                .get()
                .as_ref()
                .map(|bytes| bytes.fetch_add(layout.size(), Ordering::Relaxed));
            memory
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        let (whole, offset) = with_account(layout);
        // SAFETY: this undoes `alloc`.
        unsafe {
            let account = memory.add(offset).cast::<*const AtomicUsize>().read();
            account
                .as_ref()
                .map(|bytes| bytes.fetch_sub(layout.size(), Ordering::Relaxed));
            System.dealloc(memory, whole);
        }
    }
}

/// The bytes that this thread has allocated, and nobody has freed, since `bytes_left_by` began.
pub fn bytes_held() -> usize {
    // SAFETY: an account is never freed.
    unsafe { ACCOUNT.get().as_ref() }
        .unwrap()
        .load(Ordering::Relaxed)
}

/// Runs `program` on a new thread, and returns what the thread has not given back when it has exited.
pub fn bytes_left_by(program: impl FnOnce() + Send + 'static) -> usize {
    static ACCOUNTS: [AtomicUsize; 4096] = [const { AtomicUsize::new(0) }; 4096];
    static OPENED: AtomicUsize = AtomicUsize::new(0);
    let account = &ACCOUNTS[OPENED.fetch_add(1, Ordering::Relaxed)];
    let thread = std::thread::spawn(move || {
        ACCOUNT.set(account);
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
