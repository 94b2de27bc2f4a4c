//! Numbers that tell objects apart over time, which addresses do not.

use crate::collector::rc::Heap;
use crate::heap::{AddressHash, ObjectId, Sighting};
use std::collections::HashMap;

/// An object's place in the order in which snapshots first saw objects. No two on a thread share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(pub u64);

/// Nothing tells the table of a death. An entry counts only while its slot is `Sighting::Seen`, which
/// a new object is not.
#[derive(Default)]
pub(crate) struct Serials {
    by_address: HashMap<ObjectId, Serial, AddressHash>,
    /// Every object that is yet to be seen gets this serial, or a later one.
    pub next: Serial,
}

impl Serials {
    /// Gives each live object a serial, if it has none. The table is made anew, so it is never larger
    /// than the heap was at the last call.
    pub fn update(&mut self, heap: &Heap) {
        let earlier = std::mem::take(&mut self.by_address);
        for slot in heap.space.slots() {
            // One that is not alive keeps its serial, since a finalizer may yet bring it back.
            let known = (earlier.get(&slot.id())).filter(|_| slot.is(Sighting::Seen));
            if let Some(&serial) = known {
                self.by_address.insert(slot.id(), serial);
            } else if slot.is_alive() {
                slot.sight();
                self.by_address.insert(slot.id(), self.next);
                self.next.0 += 1;
            }
        }
    }

    /// The object must have been alive at the last `update`.
    pub fn of(&self, object: ObjectId) -> Serial {
        self.by_address[&object]
    }

    /// Frees the table. An object that is seen again counts as a new one.
    pub fn forget(&mut self) {
        self.by_address = HashMap::default();
    }
}
