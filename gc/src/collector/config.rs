//! The settings of a thread's collector.

use super::with_heap;
use std::marker::PhantomData;

/// The settings of this thread's collector. Change them with [`configure`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Whether allocation runs the collector as the heap grows. The default is `true`.
    pub automatic: bool,
    /// A full collection starts when the heap is this many times what survived the last one, and
    /// has grown by at least 1 MiB, or up to 16 MiB after full collections that freed little.
    /// It must be at least 1. The default is 1.5.
    pub growth_factor: f64,
    /// A limit on [`Stats::live_bytes`](crate::Stats::live_bytes) plus
    /// [`Stats::external_bytes`](crate::Stats::external_bytes). The default is `None`.
    ///
    /// It counts each object's header and value. It does not count the buffers that values own,
    /// such as a `Vec`'s, unless an [`ExternalBytes`](crate::ExternalBytes) charges them.
    ///
    /// An allocation that would pass the limit runs a full collection, even if `automatic` is off.
    /// It is refused if it still does not fit, or if under 1/16 of the limit is then free. Under
    /// [`suspend`], inside a collection and during unwinding, it is refused without collecting.
    pub max_bytes: Option<usize>,
    /// Whether the thread's garbage is collected when it exits. The default is `true`.
    pub collect_at_exit: bool,
    /// For tests: collect at every allocation, even if `automatic` is off, and give each object an
    /// allocation of its own, so that sanitizers see it. The default is `false`.
    pub stress: bool,
    /// A young collection starts when the heap has grown by this many bytes. While many young
    /// objects survive, the collector waits up to 64 times as long. The default is 32 KiB.
    pub young_bytes: usize,
    /// The most work that one automatic pause sets out to do. A unit is one object traced, or four
    /// handles followed. It must be at least 1. The default is 16,384.
    pub pause_work: usize,
}

impl Config {
    pub(super) const DEFAULT: Config = Config {
        automatic: true,
        growth_factor: 1.5,
        max_bytes: None,
        collect_at_exit: true,
        stress: false,
        young_bytes: 32 * 1024,
        pause_work: 16 * 1024,
    };

    /// The work of a slice, unless the pass has fallen behind.
    pub(super) fn slice_work(&self) -> usize {
        self.pause_work.div_ceil(8)
    }

    /// What a young collection may count. Marking and sweeping follow on top of it.
    pub(super) fn young_work(&self) -> usize {
        self.pause_work.div_ceil(4)
    }
}

impl Default for Config {
    fn default() -> Config {
        Config::DEFAULT
    }
}

/// Reads or changes this thread's [`Config`], and returns what `change` returns.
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
    let mut config = with_heap(|heap| heap.config.get());
    let result = change(&mut config);
    let factor = config.growth_factor;
    assert!(
        factor >= 1.0,
        "gc::configure: growth_factor must be at least 1, but is {factor}"
    );
    assert!(
        config.pause_work > 0,
        "gc::configure: pause_work must be at least 1, but is 0"
    );
    with_heap(|heap| {
        heap.config.set(config);
        heap.ledger.set_allowance(0);
    });
    result
}

/// Keeps this thread from collecting automatically while it exists. Made by [`suspend`].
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
/// let pauses = gc::stats().pauses;
/// let guard = gc::suspend();
/// let numbers: Vec<_> = (0..100_000).map(gc::Gc::new).collect();
/// assert_eq!(gc::stats().pauses, pauses);
/// drop(guard);
/// ```
pub fn suspend() -> SuspendGuard {
    with_heap(|heap| heap.suspensions.set(heap.suspensions.get() + 1));
    SuspendGuard(PhantomData)
}

impl Drop for SuspendGuard {
    fn drop(&mut self) {
        with_heap(|heap| {
            heap.suspensions.set(heap.suspensions.get() - 1);
            heap.ledger.set_allowance(0);
        });
    }
}
