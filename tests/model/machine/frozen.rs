//! Nodes with no cell for a handle. Collections pass over them until something thaws them.

use super::handles::{Handle, Held, Pointer};
use super::nodes::Node;
use super::oracle::{self, NodeId};
use gc::{Gc, Trace};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Trace)]
pub struct Frozen {
    pub id: Cell<NodeId>,
    links: Vec<Handle>,
}

impl Node for Frozen {
    fn id(&self) -> NodeId {
        self.id.get()
    }

    fn fixed_links(&self) -> Option<&[Handle]> {
        Some(&self.links)
    }
}

/// The targets outlast the call, so the oracle can learn of the links afterwards.
pub fn over(targets: &[Rc<Held>]) -> Held {
    let link = |target: &Rc<Held>| Held::clone(target).into_handle();
    let id = oracle::with(|oracle| oracle.add(false));
    let held = Held::first(Pointer::Frozen(Gc::new(Frozen {
        id: id.into(),
        links: targets.iter().map(link).collect(),
    })));
    let ids = Vec::from_iter(targets.iter().map(|target| target.id()));
    oracle::with(|oracle| oracle[id].links = ids);
    held
}

/// Adds a link through `get_mut`, if this is the only handle to a frozen node.
pub fn link(held: &mut Held, target: &Held) {
    if let Pointer::Frozen(gc) = &mut held.handle.pointer {
        if let Some(node) = Gc::get_mut(gc) {
            node.links.push(target.clone().into_handle());
            oracle::with(|oracle| {
                oracle[node.id()].links.push(target.id());
                oracle[node.id()].was_lent = true;
            });
        }
    }
}
