//! The settings of a thread's collector.

/// The settings of this thread's collector. Change them with [`configure`](crate::configure).
///
/// # Examples
///
/// ```
/// // Spend less time collecting, and let more garbage wait.
/// gc::configure(|config| config.growth_factor = 3.0);
/// assert_ne!(gc::config(), gc::Config::default());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// Whether allocation runs the collector as the heap grows. The default is `true`.
    pub automatic: bool,
    /// A full collection starts when the heap is this many times what survived the last one. If that one
    /// traced much live data, it waits for up to 12 MiB and a quarter of the survivors more. It always waits
    /// for 1 MiB of growth. This must be at least 1. The default is 1.5.
    pub growth_factor: f64,
    /// A limit on the bytes in objects, the buffers that they own, and external bytes. The default is `None`.
    ///
    /// A large buffer is counted when its object is made. Small ones, and later growth, are found by
    /// measuring a few objects at a time as the program allocates.
    ///
    /// An allocation that would pass the limit runs a full collection, even if `automatic` is off.
    /// It is refused if it still does not fit, or if under 1/16 of the limit is then free. Under
    /// [`suspend`](crate::suspend), inside a collection and during unwinding, it is refused without collecting.
    pub max_bytes: Option<usize>,
    /// A limit that refuses nothing, but that [`is_over_soft_limit`](crate::is_over_soft_limit)
    /// reports. The default is `None`.
    ///
    /// It counts the same bytes as `max_bytes`. As the heap nears it,
    /// automatic collections come sooner, and within 1/16 of it they run to their end in one pause.
    pub soft_limit: Option<usize>,
    /// Whether the thread's garbage is collected when it exits. The default is `true`.
    pub collect_at_exit: bool,
    /// For tests: collect at every allocation, even if `automatic` is off, and give each object an
    /// allocation of its own, so that sanitizers see it. The default is `false`. With the feature
    /// `env`, it is `true` on every thread if the environment has `GC_STRESS=1`.
    pub stress: bool,
    /// A young collection starts when this many bytes have been allocated, buffers included, or sooner
    /// if objects are being made whose size cannot be seen. The default is 32 KiB.
    pub young_bytes: usize,
    /// The most work that one automatic pause sets out to do. A unit is one object traced, or four
    /// handles or elements walked. It must be at least 1. The default is 16,384.
    pub pause_work: usize,
}

impl Config {
    pub(crate) const DEFAULT: Config = Config {
        automatic: true,
        growth_factor: 1.5,
        max_bytes: None,
        soft_limit: None,
        collect_at_exit: true,
        stress: false,
        young_bytes: 32 * 1024,
        pause_work: 16 * 1024,
    };

    /// The lower of the two limits.
    #[inline]
    pub(crate) fn limit(&self) -> Option<usize> {
        self.max_bytes.into_iter().chain(self.soft_limit).min()
    }

    /// The work of a slice, unless the pass has fallen behind.
    pub(crate) fn slice_work(&self) -> usize {
        self.pause_work.div_ceil(8)
    }

    /// What a young collection may count. Marking and sweeping follow on top of it.
    pub(crate) fn young_work(&self) -> usize {
        self.pause_work.div_ceil(4)
    }
}

impl Default for Config {
    fn default() -> Config {
        Config::DEFAULT
    }
}
