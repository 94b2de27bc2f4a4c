//! The operations that need the only handle to an object.

use super::handles::{Held, Pointer, Ticket, typed};
use super::nodes::{Loud, Node};
use super::oracle;
use gc::Gc;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

fn is_only_handle(held: &Held) -> bool {
    held.is_alive() && held.handle.strong_count() == 1
}

/// Runs `meanwhile` while the value is mutably borrowed, if it can be.
pub fn get_mut(held: &mut Held, meanwhile: impl FnOnce()) {
    let id = held.id();
    let expected = is_only_handle(held) && held.handle.weak_count() == 0;
    typed!(&mut held.handle.pointer, |gc| {
        let value = Gc::get_mut(gc);
        ensure!(
            value.is_some() == expected,
            "get_mut of {id:?} should give {expected}"
        );
        if let Some(value) = value {
            oracle::with(|oracle| oracle[id].was_lent = true);
            meanwhile();
            ensure!(Node::id(value) == id, "{id:?} changed while it was lent");
        }
    });
}

pub fn make_mut(held: &mut Held) {
    if !held.is_alive()
        || !matches!(
            held.handle.pointer,
            Pointer::Loud(_) | Pointer::Leaf(_) | Pointer::Frozen(_)
        )
    {
        return;
    }
    let (old, is_shared) = (held.id(), !is_only_handle(held));
    let moves = !is_shared && held.handle.weak_count() > 0;
    // The oracle learns of the new object afterwards, so the old one must last until then.
    let _spare = is_shared.then(|| held.clone());
    let object = |held: &Held| typed!(&held.handle.pointer, |gc| Gc::id(gc));
    let before = object(held);
    oracle::with(|oracle| {
        oracle[old].is_moving = moves;
        oracle.turn.disturbed |= moves;
    });
    let outcome = catch_unwind(AssertUnwindSafe(|| match &mut held.handle.pointer {
        Pointer::Loud(gc) => _ = Gc::make_mut(gc),
        Pointer::Leaf(gc) => _ = Gc::make_mut(gc),
        Pointer::Frozen(gc) => _ = Gc::make_mut(gc),
        _ => unreachable!("no other kind is `Clone`"),
    }));
    oracle::with(|oracle| oracle[old].is_moving = false);
    let is_new = object(held) != before;
    ensure!(
        outcome.is_err() || is_new == (is_shared || moves),
        "make_mut of {old:?} chose the wrong object"
    );
    if is_new {
        let (id, has_old_id) = match &held.handle.pointer {
            Pointer::Loud(gc) => (&gc.body.id, moves),
            Pointer::Leaf(gc) => (&gc.0, true),
            Pointer::Frozen(gc) => (&gc.id, true),
            _ => unreachable!("no other kind is `Clone`"),
        };
        if has_old_id {
            id.set(oracle::with(|oracle| match moves {
                true => oracle.relocate(old),
                false => oracle.copy(old),
            }));
        }
        held.handle.id = id.get();
        held.ticket = Ticket::new(held.id());
        held.handle.announce();
    }
    oracle::with(|oracle| oracle[held.id()].was_lent = true);
    if let Err(panic) = outcome {
        resume_unwind(panic);
    }
}

pub fn try_unwrap(held: Held) -> Result<Loud, Held> {
    let (id, expected) = (held.id(), is_only_handle(&held));
    let Pointer::Loud(gc) = held.handle.pointer else {
        return Err(held);
    };
    if expected {
        gc.body.id.set(oracle::with(|oracle| oracle.move_out(id)));
    }
    let outcome = Gc::try_unwrap(gc);
    ensure!(
        outcome.is_ok() == expected,
        "try_unwrap of {id:?} should give {expected}"
    );
    outcome.map_err(|gc| Held::to(id, Pointer::Loud(gc)))
}
