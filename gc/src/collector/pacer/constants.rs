//! The numbers that say when a collection starts, each with its reason.

const KIB: f64 = 1024.0;
const MIB: f64 = 1024.0 * KIB;

// Ticks: how often allocation stops to consult the pacer.

/// A tick takes a few hundred instructions, which is about one for each object of this much.
pub const LONGEST_TICK: f64 = 16.0 * KIB;
/// With no candidate waiting and no pass under way, there is little to consult it about.
pub const IDLE_TICK: f64 = 64.0 * KIB;
/// Such a tick also lasts for this many objects of the size at hand.
pub const IDLE_OBJECTS: f64 = 256.0;
/// A tick is longer by a varying amount below this, or it could fall on the same object of a loop each time.
pub const TICK_SPREAD: usize = 1021;
/// Surveys are at most this share of a limit apart, since objects may own a hundred times their size.
pub const LIMITED_TICK: f64 = 1.0 / 1024.0;

// Young collections.

/// Rounds shorten until each young collection finds at most this many bytes of buffers that it did not know of.
pub const DISCOVERIES_PER_ROUND: f64 = MIB;
/// The heap takes stock after this many objects that may own memory which it does not know of. So about this
/// many dead cycles can wait, whatever they own. It is prime, so that it falls in step with few loops.
pub const UNSIZED_PER_CHECK: usize = 23;
/// Once looks at young candidates have traced this many objects in a row for nothing, most are skipped.
pub const WASTED_YOUNG_LOOKS: u64 = 1024;
/// The few that still get a look may then trace at least this many objects.
pub const SHORTEST_SAMPLE: usize = 16;
/// Each byte allocated pays for this much work on old candidates that turn out to be alive.
pub const LOOK_WORK_PER_BYTE: f64 = 1.0 / 512.0;
/// Each object that a young collection frees pays for this much, since where some die, more do.
pub const LOOK_WORK_PER_DEATH: f64 = 0.125;
/// An upgrade that may be about to revive garbage pays for this much.
pub const LOOK_WORK_PER_UPGRADE: f64 = 8.0;
/// Counting an ordinary object, with its edges, takes about this much work.
pub const WORK_PER_COUNTED_OBJECT: f64 = 2.5;
/// A look may trace this many objects however little credit there is, which is enough for most cycles.
pub const SHORTEST_LOOK: f64 = 256.0;

// Full collections.

/// Each byte allocated pays for this much work on a pass. A pass takes about 4 units for a live object of
/// about 50 bytes, so it ends before the heap has grown by a sixth.
pub const PASS_WORK_PER_BYTE: f64 = 0.5;
/// A heap that has grown by less needs no full collection.
pub const LEAST_GROWTH: f64 = MIB;
/// Up to this much memory is worth less than tracing the same live data again…
pub const CHEAP_GROWTH: f64 = 12.0 * MIB;
/// …and so is this share of what is live.
pub const CHEAP_SHARE: f64 = 0.25;
/// Within that, the heap may grow by this much for each unit of work that the last pass spent on live
/// data.
pub const GROWTH_PER_WASTED_WORK: f64 = 64.0;
/// The heap may grow during a pass by this share of its size and `CHEAP_GROWTH`…
pub const MOST_LAG: f64 = 0.125;
/// …and for each byte beyond that, the pass must have done this much work, however long a pause it takes.
pub const ARREARS_PER_BYTE: f64 = 2.0;
/// A pass spends about this much on an ordinary live object…
pub const WORK_PER_LIVE_OBJECT: f64 = 4.0;
/// …and up to this many times as much on a dead one.
pub const DEAD_OBJECT_WEIGHT: f64 = 3.0;
/// A pass starts when the objects of unknown size have grown by half, and by this many…
pub const FEW_OPAQUE: usize = 8;
/// …if that is a large enough growth with each counting as this much.
pub const OPAQUE_BYTES: f64 = MIB;
/// A pass that frees less than this share of the heap has freed little.
pub const LITTLE_GAIN: f64 = 1.0 / 8.0;
/// With no growth, a pass starts once this many objects have been made for each that exists. Each such pass
/// that frees little moves on to the next number.
pub const TURNOVERS: [f64; 3] = [4.0, 16.0, 32.0];
/// A smaller heap counts as having this many objects for that, so that it is not collected all the time.
pub const FEWEST_OBJECTS: f64 = 32.0 * KIB;
/// This many bytes allocated count as one more object made, for programs that make few and large ones.
pub const BYTES_PER_OBJECT: f64 = 512.0;
/// Collections are at least this share of the soft limit apart, and within it of the limit they are complete.
pub const SOFT_MARGIN: f64 = 1.0 / 16.0;
