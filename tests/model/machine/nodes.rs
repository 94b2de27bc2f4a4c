//! The types that programs put in the heap.

use super::carriers::Carrier;
use super::handles::{Handle, Held};
use super::oracle::{self, NodeId};
use super::program::{Field, Script, Slot, Transfer};
use super::{callbacks, faults};
use gc::{Trace, Tracer, WeakMap, WithSlice};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A place for a handle that tracing cannot see. It is shared so that the world can empty it in the
/// end, since a cycle through it would leak.
pub type Pocket = Rc<Cell<Option<Held>>>;

pub trait Node: Trace {
    fn id(&self) -> NodeId;

    fn body(&self) -> Option<&Body> {
        None
    }

    fn fixed_links(&self) -> Option<&[Handle]> {
        None
    }

    fn pocket(&self) -> Option<&Pocket> {
        None
    }

    fn carrier(&self) -> Option<&Carrier> {
        None
    }
}

#[derive(Clone, Trace)]
pub struct Leaf(pub Cell<NodeId>);

impl Node for Leaf {
    fn id(&self) -> NodeId {
        self.0.get()
    }
}

/// A node with no `Drop` anywhere in it, and the traced part of the others.
#[derive(Trace)]
pub struct Body {
    pub id: Cell<NodeId>,
    pub links: RefCell<Vec<Handle>>,
    pub map: WeakMap<dyn Node, Handle>,
}

impl Body {
    pub fn new(id: NodeId) -> Body {
        Body {
            id: Cell::new(id),
            links: RefCell::default(),
            map: WeakMap::new(),
        }
    }

    /// Drops `target` if the links are borrowed.
    pub fn link(&self, target: Held) {
        if let Ok(mut links) = self.links.try_borrow_mut() {
            oracle::with(|oracle| oracle[self.id()].links.push(target.id()));
            links.push(target.into_handle());
        }
    }

    pub fn load(&self, field: Field, transfer: Transfer) -> Option<Held> {
        let index = field.0.checked_rem(self.links.try_borrow().ok()?.len())?;
        Some(Held::new(match transfer {
            Transfer::Clone => self.links.borrow()[index].clone(),
            Transfer::Move => {
                let handle = self.links.try_borrow_mut().ok()?.remove(index);
                oracle::with(|oracle| oracle.unlink(self.id(), index));
                handle
            }
        }))
    }
}

impl Node for Body {
    fn id(&self) -> NodeId {
        self.id.get()
    }

    fn body(&self) -> Option<&Body> {
        Some(self)
    }
}

/// Only the last item has links, so that tracing has to reach the end.
impl Node for [Body] {
    fn id(&self) -> NodeId {
        self[0].id()
    }

    fn body(&self) -> Option<&Body> {
        self.last()
    }
}

#[derive(Trace)]
pub struct Loud {
    pub body: Body,
    #[trace(skip)]
    pocket: Pocket,
    #[trace(skip)]
    script: Script,
}

impl Loud {
    pub fn new(script: Script) -> Loud {
        let id = oracle::with(|oracle| oracle.add(true));
        Loud {
            body: Body::new(id),
            pocket: Pocket::default(),
            script,
        }
    }
}

impl Clone for Loud {
    fn clone(&self) -> Loud {
        let copy = Loud::new(Script::new());
        for link in self
            .body
            .links
            .try_borrow()
            .iter()
            .flat_map(|links| links.iter())
        {
            copy.body.link(Held::new(link.clone()));
        }
        copy
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        callbacks::on_drop(&self.body, &self.pocket, &self.script);
    }
}

impl Node for Loud {
    fn id(&self) -> NodeId {
        self.body.id()
    }

    fn body(&self) -> Option<&Body> {
        Some(&self.body)
    }

    fn pocket(&self) -> Option<&Pocket> {
        Some(&self.pocket)
    }
}

/// Each item repeats the header's id, in a box that a sanitizer can watch.
pub type Row = WithSlice<Loud, [Box<NodeId>]>;

impl Node for Row {
    fn id(&self) -> NodeId {
        self.slice.last().map_or(self.header.id(), |id| **id)
    }

    fn body(&self) -> Option<&Body> {
        self.header.body()
    }
}

thread_local! {
    /// How many more calls of `Manual::trace` succeed before one panics.
    pub static TRACE_FUSE: Cell<Option<u8>> = const { Cell::new(None) };
    /// The register that the payload of that panic empties when it drops.
    pub static PAYLOAD_DROPS: Cell<Option<Slot>> = const { Cell::new(None) };
}

pub struct Manual(pub Loud);

// SAFETY: it reports the handles of the one body that it owns, once.
unsafe impl Trace for Manual {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.body.links.trace(tracer);
        let fuse = TRACE_FUSE.get();
        TRACE_FUSE.set(fuse.and_then(|calls| calls.checked_sub(1)));
        if fuse == Some(0) {
            oracle::with(|oracle| oracle.turn.disturbed = true);
            faults::inject(PAYLOAD_DROPS.get());
        }
        self.0.body.map.trace(tracer);
    }
}

impl Node for Manual {
    fn id(&self) -> NodeId {
        self.0.id()
    }

    fn body(&self) -> Option<&Body> {
        self.0.body()
    }

    fn pocket(&self) -> Option<&Pocket> {
        self.0.pocket()
    }
}

/// Runs `look` with a `trace` that does not panic.
pub fn without_fuse<R>(look: impl FnOnce() -> R) -> R {
    let fuse = TRACE_FUSE.take();
    let seen = look();
    TRACE_FUSE.set(fuse);
    seen
}
