//! What `Drop`s and finalizers check, and then do.

use super::audit::Reader;
use super::handles::{Held, Pointer, typed};
use super::nodes::{Body, Node, Pocket};
use super::oracle::{self, NodeId, State};
use super::program::{Action, Script, Transfer};
use super::{faults, world};
use gc::Gc;

/// Tells the oracle that a value's fields are about to drop, even if its `Drop` panics.
pub struct Burial(pub NodeId);

impl Drop for Burial {
    fn drop(&mut self) {
        oracle::with(|oracle| oracle.bury(self.0));
    }
}

pub fn on_drop(body: &Body, pocket: &Pocket, script: &[Action]) {
    let _burial = Burial(body.id());
    note_release(pocket);
    let in_heap = oracle::with(|oracle| {
        let links = body.links.borrow();
        let newly_dead = links
            .iter()
            .filter(|link| link.read().is_none() && !link.stored_dead)
            .filter(|link| !oracle[link.id].is_unborn);
        oracle.dropping(
            body.id(),
            &newly_dead.map(|link| link.id).collect::<Vec<_>>(),
        );
        let mut reader = Reader::new(oracle, None);
        links.iter().for_each(|link| reader.read(link));
        oracle[body.id()].state != State::Loose
    });
    // Outside the heap, nothing would catch a second panic.
    if in_heap {
        perform(script, Some(body), None);
    }
}

/// Releasing an untraced handle may make garbage.
fn note_release(pocket: &Pocket) {
    let content = pocket.take();
    oracle::with(|oracle| oracle.turn.disturbed |= content.is_some());
    pocket.set(content);
}

/// What a finalizer or a closure captures without tracing it.
pub struct Capture(pub Pocket);

impl Drop for Capture {
    fn drop(&mut self) {
        note_release(&self.0);
    }
}

pub fn set_finalizer(on: &Held, capture: Pocket, script: Script) {
    let (id, capture) = (on.id(), Capture(capture));
    let finalizer = oracle::with(|oracle| oracle.set_finalizer(id));
    let run = move |pointer| {
        let _capture = capture;
        oracle::with(|oracle| oracle.finalizing(id, finalizer));
        let this = Held::to(id, pointer);
        oracle::with(|oracle| Reader::new(oracle, None).read(&this.handle));
        perform(&script, this.handle.body(), Some(&this));
    };
    typed!(&on.handle.pointer, |gc, wrap| Gc::set_finalizer(
        gc,
        move |gc| run(wrap(gc))
    ));
}

pub fn perform(script: &[Action], body: Option<&Body>, finalized: Option<&Held>) {
    for (index, action) in script.iter().enumerate() {
        if faults::any() {
            return;
        }
        oracle::with(|oracle| oracle.turn.disturbed |= !matches!(action, Action::Panic));
        match (action, body, finalized) {
            (Action::Panic, ..) => faults::inject(None),
            (Action::Run(op), ..) => world::with(|world| world.run(op)),
            (&Action::Keep(field, transfer, to), Some(body), _) => {
                world::with(|world| world.put(to, body.load(field, transfer)));
            }
            (&Action::Unlink(field), Some(body), _) => drop(body.load(field, Transfer::Move)),
            (&Action::Link(from, transfer), Some(body), _) => {
                if let Some(target) = world::with(|world| world.fetch(from, transfer)) {
                    body.link(target);
                }
            }
            (&Action::Revive(to), _, Some(this)) => {
                world::with(|world| world.put(to, Some(this.clone())))
            }
            (Action::FinalizeAgain, _, Some(this)) => {
                return set_finalizer(this, Pocket::default(), script[index + 1..].to_vec());
            }
            (&Action::Recycle(times, to), _, Some(this)) if times > 0 => {
                let again = vec![Action::Recycle(times - 1, to)];
                set_finalizer(this, Pocket::default(), again);
                world::with(|world| world.put(to, Some(this.clone())));
            }
            (&Action::Churn(shape, kinds, length), ..) => drop(world::build(shape, kinds, length)),
            _ => {}
        }
    }
}
