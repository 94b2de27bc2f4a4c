//! What `Drop`s and finalizers check, and then do.

use super::audit::Reader;
use super::handles::{Handle, Held, Pointer, typed};
use super::nodes::{Body, Node, Pocket};
use super::oracle::{self, NodeId, State};
use super::program::{Action, Script, Transfer};
use super::{faults, world};
use gc::{Gc, Untraced};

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

/// The finalizer's data shows `data` to the collector, and hides `capture`.
pub fn set_finalizer(on: &Held, data: Option<&Held>, capture: Pocket, script: Script) {
    let finalizer = oracle::with(|oracle| oracle.set_finalizer(on.id(), data.map(Held::id)));
    let data = (
        data.cloned().map(Held::into_handle),
        Untraced(Capture(capture)),
    );
    let run = move |pointer: Pointer, (data, _capture): (Option<Handle>, Untraced<Capture>)| {
        // `make_mut` may have given the node a new id.
        let id = typed!(&pointer, |gc| Node::id(&**gc));
        oracle::with(|oracle| oracle.finalizing(id, finalizer));
        let (this, data) = (Held::to(id, pointer), data.map(Held::new));
        oracle::with(|oracle| {
            let mut reader = Reader::new(oracle, None);
            reader.read(&this.handle);
            data.iter()
                .for_each(|data| reader.read_link(id, &data.handle));
        });
        perform(&script, this.handle.body(), Some(&this));
    };
    typed!(&on.handle.pointer, |gc, wrap| Gc::set_finalizer_with(
        gc,
        data,
        move |gc, data| run(wrap(gc), data)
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
                return set_finalizer(this, None, Pocket::default(), script[index + 1..].to_vec());
            }
            (&Action::Recycle(times, to), _, Some(this)) if times > 0 => {
                let again = vec![Action::Recycle(times - 1, to)];
                set_finalizer(this, None, Pocket::default(), again);
                world::with(|world| world.put(to, Some(this.clone())));
            }
            (&Action::Churn(shape, kinds, length), ..) => drop(world::build(shape, kinds, length)),
            _ => {}
        }
    }
}
