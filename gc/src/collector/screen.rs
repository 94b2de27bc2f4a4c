//! A second guess, in slices, before the exact check of a component too large for one pause.
//!
//! The first guess takes a live component for garbage if its one root moved while it was counted.
//! Without this, the check that finds that out would be a pause as long as the live data.

use super::Heap;
use super::components::Components;
use super::region::Region;
use super::tally::{Tally, is_root, trace};
use crate::heap::{Flags, Object, OutOfMemory};

pub(super) enum Verdict {
    Undecided,
    /// The component has a root. Its objects have been handed back as suspects.
    Spared,
    /// Some or all of it may be garbage.
    NeedsCheck,
}

/// Each is one walk over the component.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Walk {
    /// Unmarking it, which tells it from the other components.
    Reset,
    Count,
    FindRoot,
    Spare,
}

pub(super) struct Screen {
    walk: Walk,
    index: usize,
    tally: Tally,
}

impl Screen {
    pub fn new() -> Screen {
        Screen {
            walk: Walk::Reset,
            index: 0,
            tally: Tally::new(),
        }
    }

    /// Looks at one object of the next component.
    pub fn step(
        &mut self,
        heap: &Heap,
        region: &mut Region,
        components: &mut Components,
    ) -> Result<Verdict, OutOfMemory> {
        region.effort.steps += 1;
        match (self.walk, components.peek(self.index)) {
            (Walk::Spare, _) => return spare_one(heap, components),
            // One root keeps a whole component alive only if no edge in it needs a second owner.
            // An entry that has died since the search still stands for such an edge.
            (Walk::Reset, Some(object)) if object.was_made_as_entry() => {
                return Ok(Verdict::NeedsCheck);
            }
            (Walk::Reset, Some(object)) => {
                object.clear(Flags::MARKED);
                object.set_scratch(0);
            }
            (Walk::Count, Some(object)) => self.count(object, region)?,
            (Walk::FindRoot, Some(object)) => {
                if object.is_alive() && is_root(object, self.tally.edges(object)) {
                    self.walk = Walk::Spare;
                }
            }
            (Walk::FindRoot, None) => return Ok(Verdict::NeedsCheck),
            (finished, None) => {
                self.walk = if finished == Walk::Reset {
                    Walk::Count
                } else {
                    Walk::FindRoot
                };
                self.index = 0;
                return Ok(Verdict::Undecided);
            }
        }
        self.index += 1;
        Ok(Verdict::Undecided)
    }

    fn count(&mut self, object: Object, region: &mut Region) -> Result<(), OutOfMemory> {
        if object.is_traceable() {
            // SAFETY: checked just above.
            unsafe { trace(object, &mut region.visitor) }?;
            region.effort.traced += 1;
        }
        while let Some(target) = region.visitor.edges.pop() {
            region.effort.steps += 1;
            if target.flags() & (Flags::HELD | Flags::MARKED) == Flags::HELD {
                self.tally.add_edge(target)?;
            }
        }
        Ok(())
    }
}

fn spare_one(heap: &Heap, components: &mut Components) -> Result<Verdict, OutOfMemory> {
    let is_last = components.next_size() == Some(1);
    if let Some(object) = components.take_one()? {
        // SAFETY: the search held it, and has handed it over.
        unsafe { heap.let_go(object) };
    }
    Ok(if is_last {
        Verdict::Spared
    } else {
        Verdict::Undecided
    })
}
