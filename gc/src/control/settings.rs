//! Changing a thread's settings, and suspending its collector.

use crate::collector::{Config, with_runtime};
use std::marker::PhantomData;

/// A copy of this thread's settings.
///
/// # Examples
///
/// ```
/// assert!(gc::config().automatic);
/// ```
#[must_use]
pub fn config() -> Config {
    with_runtime(|runtime| runtime.config())
}

/// Reads or changes this thread's [`Config`], and returns what `change` returns.
///
/// The fields that `change` alters take effect when it returns. Any others that are altered meanwhile,
/// by a call inside it, stay altered.
///
/// # Panics
///
/// If `growth_factor` is below 1 or NaN, or `pause_work` is 0. The configuration is then unchanged.
///
/// # Examples
///
/// ```
/// gc::configure(|config| config.max_bytes = Some(64 << 20));
/// assert_eq!(gc::configure(|config| config.max_bytes), Some(64 << 20));
/// ```
#[track_caller]
pub fn configure<R>(change: impl FnOnce(&mut Config) -> R) -> R {
    let before = config();
    let mut changed = before;
    let result = change(&mut changed);
    let mut config = config();
    macro_rules! keep_changes {
        ($($field:ident),+) => {
            let Config { $($field),+ } = changed;
            $(if $field != before.$field {
                config.$field = $field;
            })+
        };
    }
    keep_changes! {
        automatic, growth_factor, max_bytes, soft_limit, collect_at_exit, stress, young_bytes, pause_work
    }
    let factor = config.growth_factor;
    assert!(
        factor >= 1.0,
        "gc::configure: growth_factor must be at least 1, but is {factor}"
    );
    assert!(
        config.pause_work > 0,
        "gc::configure: pause_work must be at least 1, but is 0"
    );
    with_runtime(|runtime| runtime.set_config(config));
    result
}

/// Whether this thread's heap is larger than [`Config::soft_limit`]. It takes constant time, and
/// never collects.
///
/// The size is that of the objects, uncollected garbage included, their buffers and external bytes.
/// Each call measures the buffers of a few more objects, by calling their `trace`, so a buffer that
/// grows is noticed within a number of calls that is in proportion to the heap. Poll it often, as an
/// interpreter can at each loop and call.
///
/// # Examples
///
/// ```
/// use std::cell::RefCell;
///
/// gc::configure(|config| config.soft_limit = Some(1 << 20));
/// let list = gc::Gc::new(RefCell::new(Vec::new()));
/// while !gc::is_over_soft_limit() {
///     list.borrow_mut().push(0_u64);
/// }
/// assert!(list.borrow().len() * 8 <= 1 << 20);
/// ```
#[must_use]
pub fn is_over_soft_limit() -> bool {
    with_runtime(|runtime| runtime.is_over_soft_limit())
}

/// Keeps this thread from collecting automatically while it exists. Made by [`suspend`].
///
/// # Examples
///
/// ```
/// struct Frame {
///     _no_pauses: gc::SuspendGuard,
/// }
///
/// let frame = Frame { _no_pauses: gc::suspend() };
/// // Draw it.
/// drop(frame);
/// ```
#[derive(Debug)]
#[must_use = "automatic collection resumes as soon as the guard is dropped"]
pub struct SuspendGuard(PhantomData<*const ()>);

/// Stops automatic collection on this thread until the guard is dropped.
///
/// Guards nest. Values still drop when their last handle does, and [`collect`](crate::collect) and
/// [`step`](crate::step) still work.
///
/// # Examples
///
/// ```
/// // Without the guard, this would make every allocation collect.
/// gc::configure(|config| config.stress = true);
///
/// let guard = gc::suspend();
/// let first = gc::Gc::new(1);
/// assert_eq!(gc::stats().pauses, 0);
///
/// drop(guard);
/// let second = gc::Gc::new(2);
/// assert!(gc::stats().pauses > 0);
/// ```
pub fn suspend() -> SuspendGuard {
    with_runtime(|runtime| runtime.suspend());
    SuspendGuard(PhantomData)
}

impl Drop for SuspendGuard {
    fn drop(&mut self) {
        with_runtime(|runtime| runtime.resume());
    }
}
