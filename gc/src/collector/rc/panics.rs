//! Running user code so that its panic loses nothing.

use super::Heap;
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(in crate::collector) type Panic = Box<dyn Any + Send>;

pub(in crate::collector) struct Panics {
    /// The first panic that was caught. It resumes when the outermost release, or the pause, ends.
    pub first: Cell<Option<Panic>>,
    /// Set at thread exit, when nothing could catch a panic.
    pub are_discarded: Cell<bool>,
}

impl Panics {
    pub const fn new() -> Panics {
        Panics {
            first: Cell::new(None),
            are_discarded: Cell::new(false),
        }
    }
}

impl Heap {
    /// Runs user code, and holds back its panic so that every other value still drops.
    #[inline(always)]
    pub(in crate::collector) fn guarded(&self, user_code: impl FnOnce()) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(user_code)) {
            self.hold_back(panic);
        }
    }

    #[cold]
    #[inline(never)]
    pub(in crate::collector) fn hold_back(&self, panic: Panic) {
        let first = self.panics.first.take();
        if first.is_none() && !std::thread::panicking() && !self.panics.are_discarded.get() {
            self.panics.first.set(Some(panic));
            self.releases.unfinished.set(true);
        } else {
            self.panics.first.set(first);
            discard(panic);
        }
    }
}

/// A payload's own `Drop` may panic too, and so may the next one's.
fn discard(panic: Panic) {
    let drop_payload = |panic: Panic| catch_unwind(AssertUnwindSafe(|| drop(panic)));
    if let Err(third) = drop_payload(panic).or_else(drop_payload) {
        std::mem::forget(third);
    }
}

/// Aborts if work that frees objects panics. Such work runs user code only through `guarded`, so the
/// panic is a fault of this crate's, and unwinding would leave objects half freed.
pub(in crate::collector) struct AbortOnPanic;

impl AbortOnPanic {
    #[inline(always)]
    pub fn during<R>(work: impl FnOnce() -> R) -> R {
        let guard = AbortOnPanic;
        let result = work();
        std::mem::forget(guard);
        result
    }
}

impl Drop for AbortOnPanic {
    #[cold]
    fn drop(&mut self) {
        // Not `eprintln!`, whose output a test harness would swallow.
        let message =
            b"gc: the collector panicked while it was freeing objects, and cannot go on\n";
        _ = std::io::Write::write_all(&mut std::io::stderr(), message);
        std::process::abort();
    }
}

#[cfg(all(test, unix, not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn a_panic_of_our_own_aborts_with_a_message() {
        const IN_CHILD: &str = "GC_TEST_PANICS_IN_A_SWEEP";
        if std::env::var_os(IN_CHILD).is_some() {
            _ = catch_unwind(|| AbortOnPanic::during(|| panic!("a fault")));
            return;
        }
        let child = std::process::Command::new(std::env::current_exe().unwrap())
            .arg("a_panic_of_our_own_aborts_with_a_message")
            .env(IN_CHILD, "1")
            .output()
            .unwrap();
        assert_eq!(child.status.code(), None);
        assert!(String::from_utf8_lossy(&child.stderr).contains("while it was freeing objects"));
    }
}
