//! Allocation, which is also where automatic collection and the heap limit come in.

use super::Heap;
use super::exit::Life;
use crate::heap::{Block, Flags, Object, Vtable};
use std::fmt;

/// A collection at the limit must leave this fraction of it free. Otherwise a heap that is nearly
/// full would be collected at every allocation.
const HEADROOM: usize = 16;

/// Why an allocation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Limit {
        requested: usize,
        in_use: usize,
        limit: usize,
    },
    System {
        requested: usize,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Limit {
                requested,
                in_use,
                limit,
            } => write!(
                f,
                "the Gc heap is at its limit: {requested} bytes requested, with {in_use} in use \
                 and max_bytes = {limit}"
            ),
            Refusal::System { requested } => {
                write!(
                    f,
                    "the system has no memory for a Gc object of {requested} bytes"
                )
            }
        }
    }
}

impl Heap {
    /// Makes an object with a count of zero and no value yet, if that takes no more than a pop.
    #[inline(always)]
    pub fn allocate_fast(
        &self,
        block: Block,
        vtable: &'static Vtable,
        flags: Flags,
    ) -> Option<Object> {
        let ledger = &self.ledger;
        let allowance = ledger.allowance.get().checked_sub(block.bytes())?;
        let object = self.space.pop(block, vtable, flags)?;
        ledger.allowance.set(allowance);
        ledger
            .allocated_objects
            .set(ledger.allocated_objects.get().wrapping_add(1));
        Some(object)
    }

    /// Makes an object with a count of zero and no value yet. It may collect first.
    #[inline(never)]
    pub fn allocate(
        &self,
        block: Block,
        vtable: &'static Vtable,
        flags: Flags,
    ) -> Result<Object, Refusal> {
        let requested = block.bytes();
        let in_short_pause = self.releases.quota.get().is_some();
        let flags = if in_short_pause {
            flags | Flags::PROMPT
        } else {
            flags
        };
        if self.ledger.allowance.get() < requested {
            if self.life.get() == Life::Unused {
                self.collector
                    .try_borrow_mut()
                    .iter_mut()
                    .for_each(|idle| idle.reserve(self));
            }
            self.arm_exit_guard();
            let allowance = self.pace();
            let room = self.make_room(requested)?;
            let watching = self.config.get().stress || self.is_exiting() || in_short_pause;
            self.ledger
                .set_allowance(if watching { 0 } else { allowance.min(room) });
        }
        let place = || match self.config.get().stress {
            true => self.space.allocate_solo(block, vtable, flags),
            false => self.space.allocate(block, vtable, flags),
        };
        let mut object = place();
        if object.is_none() {
            self.space.release_empty_pages();
            self.collect_for_room();
            // Its `Drop`s and finalizers may have taken the room.
            self.make_room(requested)?;
            object = place();
        }
        if object.is_none() {
            self.space.release_empty_pages();
            object = place();
        }
        let object = object.ok_or(Refusal::System { requested })?;
        self.ledger.count_allocation(requested);
        Ok(object)
    }

    /// Returns the room under the limit, which is at least `requested`.
    fn make_room(&self, requested: usize) -> Result<usize, Refusal> {
        // The collection runs user code, which can change the limit too.
        let limit = || self.config.get().max_bytes;
        let in_use = || self.live().bytes.saturating_add(self.ledger.external.get());
        let room = || limit().map_or(usize::MAX, |limit| limit.saturating_sub(in_use()));
        if room() < requested {
            self.collect_for_room();
            if let Some(limit) = limit().filter(|limit| room() < requested.max(limit / HEADROOM)) {
                self.ledger.set_allowance(0);
                return Err(Refusal::Limit {
                    requested,
                    in_use: in_use(),
                    limit,
                });
            }
        }
        Ok(room())
    }

    fn collect_for_room(&self) {
        // Short of working memory, a collection frees only part of the garbage.
        while self.may_collect_unasked() {
            let outcome = self.collect_all();
            let finished = outcome.finished && !self.suspects.lost.get();
            if outcome.resume().objects_freed == 0 || finished {
                break;
            }
        }
    }

    pub(super) fn may_collect_unasked(&self) -> bool {
        self.suspensions.get() == 0 && !std::thread::panicking()
    }
}
