//! The ways to make an object that run the program's own code half way through.

use super::faults;
use super::handles::{Held, Pointer};
use super::nodes::{Loud, Node, Row};
use super::oracle;
use super::program::{Op, Script, Slot, Transfer};
use super::world::World;
use gc::Gc;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Tells the oracle that the closure of `new_cyclic_strong` is running.
struct Making(oracle::NodeId);

impl Drop for Making {
    fn drop(&mut self) {
        oracle::with(|oracle| {
            oracle[self.0].is_being_made = false;
            if oracle[self.0].is_unborn {
                oracle.drop_attachments(self.0);
            }
        });
    }
}

/// The new node links to itself. The register's node links to it too, and is replaced by it, before
/// `meanwhile` runs.
pub fn new_cyclic_strong(world: &World, to: Slot, meanwhile: &Op, panics: bool) {
    // After a panic it drops last, so that no `Drop` runs between `Making`'s and the library's own.
    let mut unfinished = None;
    let gc = Gc::new_cyclic_strong(|this: &Gc<Loud>| {
        let value = unfinished.insert(Loud::new(Script::new()));
        let id = value.id();
        oracle::with(|oracle| (oracle[id].is_unborn, oracle[id].is_being_made) = (true, true));
        let _making = Making(id);
        let this = Held::to(value.id(), Pointer::Loud(this.clone()));
        value.body.link(this.clone());
        if let Some(other) = world.fetch(to, Transfer::Move) {
            if let Some(body) = other.handle.body() {
                body.link(this.clone());
            }
            value.body.link(other);
        }
        world.put(to, Some(this.clone()));
        world.run(meanwhile);
        ensure!(this.handle.read().is_none(), "an unborn object was read");
        if panics {
            faults::inject(None);
        }
        oracle::with(|oracle| oracle[id].is_unborn = false);
        unfinished.take().expect("it was made above")
    });
    world.put(to, Some(Held::first(Pointer::Loud(gc))));
}

/// Gives `left` boxes, whatever it has `claimed`, and runs an operation before the last.
struct Items<'a> {
    world: &'a World,
    meanwhile: &'a Op,
    id: oracle::NodeId,
    claimed: usize,
    left: usize,
}

impl Iterator for Items<'_> {
    type Item = Box<oracle::NodeId>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        if self.left == 0 {
            self.world.run(self.meanwhile);
        }
        Some(Box::new(self.id))
    }
}

impl ExactSizeIterator for Items<'_> {
    fn len(&self) -> usize {
        self.claimed
    }
}

/// The header of the new node links to the register's node.
pub fn with_slice(world: &World, to: Slot, meanwhile: &Op, claimed: usize, given: usize) {
    let header = Loud::new(Script::new());
    // A `Drop` that panicked while the refusal unwinds would be discarded, so the target outlasts it.
    let _spare = world.peek(to).filter(|_| claimed != given);
    if let Some(target) = world.fetch(to, Transfer::Move) {
        header.body.link(target);
    }
    let items = Items {
        world,
        meanwhile,
        id: header.id(),
        claimed,
        left: given,
    };
    match catch_unwind(AssertUnwindSafe(|| Gc::<Row>::with_slice(header, items))) {
        Ok(gc) => {
            ensure!(
                [gc.slice.len(), claimed] == [given; 2],
                "with_slice took {given} items for {claimed}"
            );
            let held = Held::first(Pointer::Row(gc));
            held.add_trailer();
            world.put(to, Some(held));
        }
        Err(panic) if claimed != given && faults::is_wrong_length(&*panic) => {}
        Err(panic) => resume_unwind(panic),
    }
}
