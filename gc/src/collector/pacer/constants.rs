//! Every number that pacing is tuned by, with its reason.

const KIB: f64 = 1024.0;
const MIB: f64 = 1024.0 * KIB;

// Ticks: how often allocation stops to consult the pacer.

/// A tick takes about 1,500 instructions, which is a few for each object of this much.
pub const LONGEST_TICK: f64 = 16.0 * KIB;
/// Ticks start this short and double, so that a few small objects with huge buffers are noticed.
pub const SHORTEST_TICK: f64 = 32.0;
/// With no young candidate and no pass under way, there is little to consult it about.
pub const IDLE_TICK: f64 = 64.0 * KIB;
/// A tick is shortened until its objects are expected to bring no more than this in unseen buffers.
pub const UNSEEN_BYTES_PER_TICK: f64 = 512.0 * KIB;
/// The weight of the newest sample of small buffers. Objects differ, so one sample says little.
pub const SAMPLE_WEIGHT: f64 = 1.0 / 8.0;
/// What a collection learned of late buffers fades by this factor with each later one.
pub const LATE_BUFFER_MEMORY: f64 = 0.25;

// Work: what allocation pays for.

/// Each byte allocated pays for this much work on a pass. A pass takes about 3 units for an object of
/// about 50 bytes, so it ends before the heap has grown by an eighth.
pub const PASS_WORK_PER_BYTE: f64 = 0.5;
/// The same for a round of young candidates, which takes about 2 units an object and so outruns
/// allocation.
pub const YOUNG_WORK_PER_BYTE: f64 = 0.25;

// Full collections.

/// A heap that has grown by less needs no full collection.
pub const LEAST_GROWTH: f64 = MIB;
/// Up to this much memory is worth less than tracing the same live data again.
pub const CHEAP_GROWTH: f64 = 16.0 * MIB;
/// Within that, the heap may grow by this much for each unit of work that the last pass spent on live
/// data.
pub const GROWTH_PER_WASTED_WORK: f64 = 64.0;
/// A pass spends about this much on an ordinary live object…
pub const WORK_PER_LIVE_OBJECT: f64 = 4.0;
/// …and up to this many times as much on a dead one.
pub const DEAD_OBJECT_WEIGHT: f64 = 3.0;
/// A pass that frees less than this share of the growth that started it has freed little.
pub const LITTLE_GAIN: f64 = 1.0 / 8.0;
/// With no growth, a pass starts once this many objects have been made for each that exists…
pub const LEAST_TURNOVER: f64 = 2.0;
/// …which grows fourfold, up to this, with each such pass that frees little.
pub const MOST_TURNOVER: f64 = 32.0;
/// A smaller heap counts as having this many objects for that, so that it is not collected all the time.
pub const FEWEST_OBJECTS: f64 = 32.0 * KIB;
/// This many bytes allocated count as one more object made, for programs that make few and large ones.
pub const BYTES_PER_OBJECT: f64 = 512.0;

// The soft limit.

/// Collections are at least this share of the limit apart, and within it of the limit they are complete.
pub const SOFT_MARGIN: f64 = 1.0 / 16.0;
/// A tick is at most this share of the limit, since its objects may own a hundred times their size.
pub const SOFT_TICK: f64 = 1.0 / 1024.0;

// Young collections.

/// While much survives, they are up to this many times `Config::young_bytes` apart.
pub const MOST_STRETCH: f64 = 64.0;
/// Above this share of survivors, the distance doubles…
pub const MANY_SURVIVE: f64 = 0.4;
/// …and above this one it grows by a quarter.
pub const SOME_SURVIVE: f64 = 0.08;
/// Otherwise it shrinks by its stretch over this, slowly, since a little less can mean many survivors.
pub const SHRINK_DIVISOR: f64 = 128.0;
/// What each round keeps of the earlier rounds' counts.
pub const ROUND_MEMORY: f64 = 0.75;
/// Fewer survivors than this cost too little to matter.
pub const FEW_SURVIVORS: f64 = 128.0;
/// While nearly all survives at the longest distance, up to this many rounds in a row go untraced.
pub const MOST_SKIPPED_ROUNDS: u32 = 16;
