//! The credit from which young collections pay for looking at old candidates.
//!
//! A look that finds only garbage is free, since an object dies once. Any other is paid for.

use super::Config;
use super::constants::*;

#[derive(Clone, Copy)]
pub(in crate::collector) struct Looks {
    /// It can be overdrawn by one collection.
    credit: f64,
    most_credit: f64,
    shortest: f64,
    /// The objects that looks at young candidates have traced since one found anything but live cycles.
    wasted: u64,
    /// Counts the young collections that have skipped looks.
    turn: usize,
}

impl Default for Looks {
    /// The first tick cuts its endless credit down to the most that there can be.
    fn default() -> Looks {
        Looks::at_all(0)
    }
}

impl Looks {
    /// Every candidate gets a look that may trace this many objects.
    pub const fn at_all(reach: usize) -> Looks {
        Looks {
            credit: f64::INFINITY,
            most_credit: 0.0,
            shortest: reach as f64,
            wasted: 0,
            turn: 0,
        }
    }

    #[inline(always)]
    pub fn has_credit(&self) -> bool {
        self.credit >= 0.0
    }

    /// Whether looks that began with credit may go on. Garbage is often found only by several together.
    #[inline(always)]
    pub fn may_go_on(&self) -> bool {
        self.credit >= -self.most_credit / 8.0
    }

    /// Whether there is credit for a candidate that is probably alive.
    #[inline(always)]
    pub fn has_credit_to_spare(&self) -> bool {
        self.credit >= self.most_credit / 2.0
    }

    /// The objects that the next look may trace.
    #[inline(always)]
    pub fn reach(&self) -> usize {
        (self.credit.min(self.most_credit) / 8.0).max(self.shortest) as usize
    }

    #[inline(always)]
    pub fn pay(&mut self, work: u64) {
        self.credit -= work as f64;
    }

    /// Refunds the work spent on objects that marking has found dead, up to the credit that there was `before`.
    /// If such garbage must not wait for a pass, it also refunds one look that strayed into live data.
    #[inline]
    pub fn refund(&mut self, before: Looks, objects: usize, is_urgent: bool) {
        let wander = if is_urgent && objects > 0 && !before.has_credit_to_spare() {
            self.most_credit / 4.0
        } else {
            0.0
        };
        let work = 2.0 * WORK_PER_COUNTED_OBJECT * objects as f64 + wander;
        self.credit = before.credit.min(self.credit + work);
    }

    /// Whether young candidates are likely to be parts of something that is being built. Most are then parked
    /// unseen, and get a look when their count falls.
    #[inline(always)]
    pub fn are_wasted_on_the_young(&self) -> bool {
        self.wasted >= WASTED_YOUNG_LOOKS
    }

    /// How far a look may go while most are skipped. It is twice as far half as often, up to the usual length. So
    /// a small dead cycle gets a long enough one before more than a few dozen like it have been made.
    #[inline(always)]
    pub fn next_sample_reach(&mut self) -> usize {
        self.turn = self.turn.wrapping_add(1);
        let factor = self.turn & self.turn.wrapping_neg();
        SHORTEST_SAMPLE
            .saturating_mul(factor)
            .min(self.shortest as usize)
    }

    #[inline(always)]
    pub fn note_wasted(&mut self, traced: u64) {
        self.wasted += traced;
    }

    #[inline(always)]
    pub fn note_useful(&mut self) {
        self.wasted = 0;
    }

    #[inline(always)]
    pub(super) fn note_deaths(&mut self, objects: usize) {
        self.earn(objects as f64 * LOOK_WORK_PER_DEATH);
    }

    /// Objects of unknown size are being made, which stand for more allocation than the heap can see.
    pub fn note_opaque(&mut self) {
        self.earn(self.shortest);
    }

    /// A full collection has taken the candidates on which the credit was spent.
    pub(super) fn cancel_debt(&mut self) {
        self.credit = self.credit.max(0.0);
    }

    pub fn note_upgrade(&mut self) {
        self.earn(LOOK_WORK_PER_UPGRADE);
    }

    pub(super) fn note_allocation(&mut self, bytes: f64, config: &Config) {
        self.most_credit = config.pause_work as f64;
        self.shortest = SHORTEST_LOOK.min(self.most_credit);
        self.earn(bytes * LOOK_WORK_PER_BYTE);
    }

    #[inline(always)]
    fn earn(&mut self, work: f64) {
        self.credit = (self.credit + work).min(self.most_credit);
    }
}
