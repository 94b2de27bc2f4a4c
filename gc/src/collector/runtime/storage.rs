//! Where a thread keeps its runtime, which must outlast every thread-local that holds a handle.
//!
//! A native thread-local with no destructor lasts that long. On some targets, std emulates thread-locals with
//! keys of the operating system: it boxes each value, frees it at thread exit in no useful order, and makes
//! a new one if it is touched again. There the runtime has a box of its own, which one of two thread-locals,
//! the *lodgings*, points at. The destructor of each moves it to the other, until nothing needs it.

use super::Runtime;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stable Rust cannot say this at compile time. A target that is listed wrongly only loses a little
/// speed, and one that is missing fails `assert_supported`.
const MAY_BE_EMULATED: bool = cfg!(any(
    gc_emulated_tls,
    all(windows, target_env = "gnu", not(target_abi = "llvm")),
    all(target_vendor = "win7", target_arch = "x86"),
    target_abi = "x32",
    target_env = "ohos",
    target_env = "sgx",
    target_os = "android",
    target_os = "espidf",
    target_os = "haiku",
    target_os = "illumos",
    target_os = "l4re",
    target_os = "nto",
    target_os = "nuttx",
    target_os = "openbsd",
    target_os = "rtems",
    target_os = "solaris",
    target_os = "teeos",
    target_os = "vita",
    target_os = "xous",
));

/// The system runs destructors in rounds. A lodging's runs at most once in each, so after this many moves
/// the first round is over, and with it every thread-local that the thread had when it began to exit.
const FIRST_ROUND_MOVES: u32 = 2;
/// A leaked object keeps the runtime moving. Most systems stop after four or five rounds, but some never do.
const MOST_MOVES: u32 = 1000;

thread_local! {
    static NATIVE: ManuallyDrop<Runtime> = const { ManuallyDrop::new(Runtime::new()) };
    static FIRST: Lodging = const { Lodging(Cell::new(None)) };
    static SECOND: Lodging = const { Lodging(Cell::new(None)) };
}

/// This thread's runtime. It is freed only between the destructors of thread-locals.
#[inline(always)]
pub(super) fn locate() -> *const Runtime {
    if is_emulated() {
        return find_lodger().as_ptr();
    }
    NATIVE.with(|runtime| std::ptr::from_ref::<Runtime>(runtime))
}

#[inline(always)]
pub(super) fn is_emulated() -> bool {
    MAY_BE_EMULATED && !*IS_NATIVE
}

/// # Panics
/// If the runtime is in a thread-local that std would free while handles remain.
pub(super) fn assert_supported() {
    assert!(
        MAY_BE_EMULATED || *IS_NATIVE,
        "gc: this target emulates thread-locals, which this build does not expect. \
         Build it with RUSTFLAGS=\"--cfg gc_emulated_tls\"."
    );
}

/// A native thread-local holds its `const` value from the start, so the first `set` drops that value. An
/// emulated one starts with whatever is set.
static IS_NATIVE: LazyLock<bool> = LazyLock::new(|| {
    static CONST_WAS_DROPPED: AtomicBool = AtomicBool::new(false);

    struct Witness;

    impl Drop for Witness {
        fn drop(&mut self) {
            CONST_WAS_DROPPED.store(true, Ordering::Relaxed);
        }
    }

    thread_local!(static PROBE: Cell<Option<Witness>> = const { Cell::new(Some(Witness)) });
    PROBE.set(None);
    CONST_WAS_DROPPED.load(Ordering::Relaxed)
});

#[derive(Clone, Copy)]
struct Lodger {
    runtime: NonNull<Runtime>,
    moves: u32,
}

struct Lodging(Cell<Option<Lodger>>);

fn find_lodger() -> NonNull<Runtime> {
    let found = [&FIRST, &SECOND]
        .into_iter()
        .find_map(|key| key.try_with(|lodging| lodging.0.get()).ok()?);
    found.map_or_else(new_lodger, |lodger| lodger.runtime)
}

#[cold]
fn new_lodger() -> NonNull<Runtime> {
    let runtime = NonNull::from(Box::leak(Box::new(Runtime::new())));
    lodge(Lodger { runtime, moves: 0 });
    runtime
}

/// A thread-local is out of reach only while its own destructor runs.
fn lodge(lodger: Lodger) {
    let enter = |lodging: &Lodging| lodging.0.set(Some(lodger));
    FIRST.try_with(enter).unwrap_or_else(|_| SECOND.with(enter));
}

impl Drop for Lodging {
    fn drop(&mut self) {
        let Some(Lodger { runtime, moves }) = self.0.get() else {
            return;
        };
        // SAFETY: only this function frees it, and then no lodging has it.
        if moves >= FIRST_ROUND_MOVES && unsafe { runtime.as_ref() }.is_vacant() {
            // SAFETY: it came from a box, no handle or guard needs it, and no call is using it.
            drop(unsafe { Box::from_raw(runtime.as_ptr()) });
        } else if moves < MOST_MOVES {
            let moves = moves + 1;
            lodge(Lodger { runtime, moves });
            super::with_runtime(Runtime::clean_up);
        }
    }
}
