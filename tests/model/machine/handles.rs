//! Handles to any kind of node, and the bookkeeping that goes with them.

use super::carriers::Carrier;
use super::foreign::{Contained, Keyed};
use super::frozen::{self, Frozen};
use super::milestones::Milestone;
use super::nodes::{Body, Leaf, Loud, Manual, Node, Pocket, Row};
use super::oracle::{self, NodeId};
use super::program::{Kind, Script};
use gc::{Gc, Trace, Weak, unsize};

#[derive(Clone, Trace)]
pub enum Pointer {
    Loud(Gc<Loud>),
    Silent(Gc<Body>),
    Manual(Gc<Manual>),
    Leaf(Gc<Leaf>),
    Frozen(Gc<Frozen>),
    Slice(Gc<[Body]>),
    Row(Gc<Row>),
    Object(Gc<dyn Node>),
}

/// Evaluates `$body` with the typed handle in a `Pointer`. `$wrap` makes a `Pointer` of that type.
macro_rules! typed {
    ($pointer:expr, |$gc:ident| $body:expr) => {
        typed!($pointer, |$gc, _wrap| $body)
    };
    ($pointer:expr, |$gc:ident, $wrap:ident| $body:expr) => {
        typed!(@match $pointer, $gc, $wrap, $body, Loud Silent Manual Leaf Frozen Slice Row Object)
    };
    (@match $pointer:expr, $gc:ident, $wrap:ident, $body:expr, $($variant:ident)+) => {
        match $pointer {
            $(Pointer::$variant($gc) => {
                let $wrap = Pointer::$variant;
                $body
            })+
        }
    };
}
pub(super) use typed;

/// The size that `Stats::live_bytes` documents.
pub fn object_bytes(value_bytes: usize) -> usize {
    (16 + value_bytes).next_multiple_of(8)
}

/// A handle inside the heap. It has no `Drop`, so its owner keeps the oracle up to date.
#[derive(Clone, Trace)]
pub struct Handle {
    pub id: NodeId,
    /// It was already dead when it was stored here.
    pub stored_dead: bool,
    pub pointer: Pointer,
}

impl Handle {
    /// The id in the value, unless the handle is dead.
    pub fn read(&self) -> Option<NodeId> {
        typed!(&self.pointer, |gc| Gc::try_deref(gc).map(Node::id))
    }

    pub fn body(&self) -> Option<&Body> {
        typed!(&self.pointer, |gc| Gc::try_deref(gc)?.body())
    }

    pub fn fixed_links(&self) -> Option<&[Handle]> {
        typed!(&self.pointer, |gc| Gc::try_deref(gc)?.fixed_links())
    }

    pub fn pocket(&self) -> Option<&Pocket> {
        typed!(&self.pointer, |gc| Gc::try_deref(gc)?.pocket())
    }

    pub fn carrier(&self) -> Option<&Carrier> {
        typed!(&self.pointer, |gc| Gc::try_deref(gc)?.carrier())
    }

    pub fn strong_count(&self) -> usize {
        typed!(&self.pointer, |gc| Gc::strong_count(gc))
    }

    pub fn weak_count(&self) -> usize {
        typed!(&self.pointer, |gc| Gc::weak_count(gc))
    }

    pub fn downgrade(&self) -> WeakHandle {
        typed!(&self.pointer, |gc, wrap| WeakHandle::new(
            self.id,
            Gc::downgrade(gc),
            wrap
        ))
    }

    /// Tells the oracle that the node is now in this object.
    pub fn announce(&self) {
        let (object, bytes) = typed!(&self.pointer, |gc| (Gc::id(gc), size_of_val(&**gc)));
        oracle::with(|oracle| oracle.allocated(self.id, object, object_bytes(bytes)));
    }
}

/// Counts as a root in the oracle for as long as it exists.
pub struct Ticket(NodeId);

impl Ticket {
    pub fn new(node: NodeId) -> Ticket {
        oracle::with(|oracle| oracle[node].roots += 1);
        Ticket(node)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        oracle::with(|oracle| oracle[self.0].roots -= 1);
    }
}

/// A handle that tracing cannot see. The ticket is first, so that it drops first.
pub struct Held {
    pub ticket: Ticket,
    pub handle: Handle,
}

impl Held {
    pub fn new(handle: Handle) -> Held {
        Held {
            ticket: Ticket::new(handle.id),
            handle,
        }
    }

    pub fn to(id: NodeId, pointer: Pointer) -> Held {
        Held::new(Handle {
            id,
            stored_dead: false,
            pointer,
        })
    }

    /// The first handle to a new object.
    pub fn first(pointer: Pointer) -> Held {
        let held = Held::to(typed!(&pointer, |gc| Node::id(&**gc)), pointer);
        held.handle.announce();
        held
    }

    pub fn allocate(kind: Kind, script: &Script) -> Held {
        let loud = || Loud::new(script.clone());
        let id = || oracle::with(|oracle| oracle.add(false));
        let finalized = || oracle::with(|oracle| oracle.turn.finalizable.len());
        let before = finalized();
        let held = Held::first(match kind {
            Kind::Frozen => return frozen::over(&[]),
            Kind::Loud => Pointer::Loud(Gc::new(loud())),
            Kind::Silent => Pointer::Silent(Gc::new(Body::new(id()))),
            Kind::Manual => Pointer::Manual(Gc::new(Manual(loud()))),
            Kind::Leaf => Pointer::Leaf(Gc::new(Leaf(id().into()))),
            Kind::Slice => Pointer::Slice([id(); 3].into_iter().map(Body::new).collect()),
            Kind::LoudObject => Pointer::Object(unsize!(Gc::new(loud()) => dyn Node)),
            Kind::Keyed => Pointer::Object(unsize!(Gc::new(Keyed::new(id())))),
            Kind::Contained => Pointer::Object(unsize!(Gc::new(Contained::new(id())))),
            Kind::Untraced => Pointer::Leaf(Gc::new_untraced(Leaf(id().into()))),
            Kind::SilentObject => {
                Pointer::Object(Gc::from(Box::new(Body::new(id())) as Box<dyn Node>))
            }
        });
        Milestone::FinalizerInAnAllocation.reach_if(finalized() > before);
        if matches!(kind, Kind::Slice | Kind::SilentObject) {
            held.add_trailer();
        }
        held
    }

    /// An object made from an unsized value also stores a wide pointer.
    pub fn add_trailer(&self) {
        oracle::with(|oracle| oracle[self.id()].bytes += size_of::<&[Body]>());
    }

    pub fn id(&self) -> NodeId {
        self.handle.id
    }

    pub fn is_alive(&self) -> bool {
        oracle::with(|oracle| oracle.is_alive(self.id()))
    }

    pub fn takes_attachments(&self) -> bool {
        oracle::with(|oracle| oracle.takes_attachments(self.id()))
    }

    /// The caller tells the oracle where the handle goes.
    pub fn into_handle(self) -> Handle {
        let is_unborn = oracle::with(|oracle| oracle[self.id()].is_unborn);
        Handle {
            stored_dead: !self.is_alive() && !is_unborn,
            ..self.handle
        }
    }

    /// Another handle, as a trait object. A slice cannot be one.
    pub fn erased(&self) -> Option<(Ticket, Gc<dyn Node>)> {
        let erased = match &self.handle.pointer {
            Pointer::Loud(gc) => unsize!(gc.clone() => dyn Node),
            Pointer::Silent(gc) => unsize!(gc.clone() => dyn Node),
            Pointer::Manual(gc) => unsize!(gc.clone() => dyn Node),
            Pointer::Leaf(gc) => unsize!(gc.clone() => dyn Node),
            Pointer::Frozen(gc) => unsize!(gc.clone() => dyn Node),
            Pointer::Object(gc) => gc.clone(),
            Pointer::Slice(_) | Pointer::Row(_) => return None,
        };
        Some((Ticket::new(self.id()), erased))
    }
}

impl Clone for Held {
    fn clone(&self) -> Held {
        Held::new(self.handle.clone())
    }
}

trait AnyWeak {
    fn upgrade(&self) -> Option<Pointer>;
    fn strong_count(&self) -> usize;
}

impl<T: ?Sized, Wrap: Fn(Gc<T>) -> Pointer> AnyWeak for (Weak<T>, Wrap) {
    fn upgrade(&self) -> Option<Pointer> {
        self.0.upgrade().map(&self.1)
    }

    fn strong_count(&self) -> usize {
        self.0.strong_count()
    }
}

pub struct WeakHandle {
    pub id: NodeId,
    weak: Box<dyn AnyWeak>,
}

impl WeakHandle {
    pub fn new<T: ?Sized + 'static>(
        id: NodeId,
        weak: Weak<T>,
        wrap: impl Fn(Gc<T>) -> Pointer + 'static,
    ) -> WeakHandle {
        WeakHandle {
            id,
            weak: Box::new((weak, wrap)),
        }
    }

    pub fn strong_count(&self) -> usize {
        self.weak.strong_count()
    }

    pub fn upgrade(&self) -> Option<Held> {
        let pauses = gc::stats().pauses;
        let (id, pointer) = (self.id, self.weak.upgrade());
        Milestone::CollectionInAnUpgrade.reach_if(gc::stats().pauses > pauses && pointer.is_none());
        oracle::with(|oracle| {
            let reachable = oracle.is_reachable(id);
            if pointer.is_some() {
                ensure!(
                    oracle.is_alive(id),
                    "a Weak upgraded to {id:?}, which is not alive"
                );
                oracle.turn.disturbed |= !reachable;
            } else {
                ensure!(
                    !reachable || oracle[id].is_moving,
                    "a Weak to reachable {id:?} is dead"
                );
            }
        });
        Some(Held::to(id, pointer?))
    }
}
