//! Running user code so that its panic loses nothing.

use super::Heap;
use crate::heap::{OnDrop, abort_with};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(super) type Panic = Box<dyn Any + Send>;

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
        let first = self.releases.first_panic.take();
        if first.is_none() && !std::thread::panicking() && !self.releases.discards_panics.get() {
            self.releases.first_panic.set(Some(panic));
            self.releases.unfinished.set(true);
        } else {
            self.releases.first_panic.set(first);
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
#[inline(always)]
pub(in crate::collector) fn abort_on_panic<R>(work: impl FnOnce() -> R) -> R {
    let message = "the collector panicked while it was freeing objects, and cannot go on";
    let guard = OnDrop(move || abort_with(message));
    let result = work();
    std::mem::forget(guard);
    result
}

#[cfg(all(test, unix, not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn a_panic_of_our_own_aborts_with_a_message() {
        const IN_CHILD: &str = "GC_TEST_PANICS_IN_A_SWEEP";
        if std::env::var_os(IN_CHILD).is_some() {
            _ = catch_unwind(|| abort_on_panic(|| panic!("a fault")));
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
