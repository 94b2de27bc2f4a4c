//! Nodes that hold a traced closure or future, whose one capture is a handle.
//!
//! A `Closure` or a `TracedFuture` is an object, so the oracle has a node for it between the carrier
//! and the captured node. A `OnceClosure` is part of its carrier.

use super::audit::Reader;
use super::callbacks::{Burial, Capture, perform};
use super::handles::{Handle, Held, Pointer};
use super::nodes::{Body, Node, without_fuse};
use super::oracle::{self, FinalizerId, NodeId};
use super::program::{Op, Script, Slot, Wrapper};
use super::{faults, world};
use gc::{Closure, Gc, OnceClosure, Trace, TracedFuture, closure, future, once, unsize};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Shows its capture to the function that it is given.
type Shower = Closure<dyn Fn(&mut dyn FnMut(&Handle))>;

#[derive(Trace)]
enum Callback {
    Closure(NodeId, Shower),
    Once(OnceClosure<(), Handle>),
    Future {
        future: TracedFuture<()>,
        is_cancelled: Rc<Cell<bool>>,
    },
}

#[derive(Trace)]
pub struct Carrier {
    id: NodeId,
    callback: RefCell<Option<Callback>>,
}

impl Node for Carrier {
    fn id(&self) -> NodeId {
        self.id
    }

    fn carrier(&self) -> Option<&Carrier> {
        Some(self)
    }
}

/// Its `Drop` calls its closure, which may be dead, and then puts a clone of it in a register.
#[derive(Trace)]
struct LoudCarrier {
    carrier: Carrier,
    #[trace(skip)]
    keep: Slot,
}

impl Node for LoudCarrier {
    fn id(&self) -> NodeId {
        self.carrier.id
    }

    fn carrier(&self) -> Option<&Carrier> {
        Some(&self.carrier)
    }
}

impl Drop for LoudCarrier {
    fn drop(&mut self) {
        let id = self.carrier.id;
        let _burial = Burial(id);
        let Some(Callback::Closure(inner, closure)) = self.carrier.callback.get_mut() else {
            return oracle::with(|oracle| oracle.dropping(id, &[]));
        };
        let is_dead = faults::is_called_dead(|| closure(&mut |_| {}));
        oracle::with(|oracle| {
            let is_newly_dead = is_dead && oracle.is_alive(*inner);
            oracle.dropping(id, is_newly_dead.then_some(*inner).as_slice());
            ensure!(
                is_dead != oracle.is_alive(*inner),
                "the closure {inner:?} of {id:?} is dead: {is_dead}"
            );
            oracle.turn.disturbed = true;
        });
        let kept = share(*inner, closure);
        world::with(|world| world.put(self.keep, Some(kept)));
    }
}

fn new_carrier(keep: Option<Slot>) -> Held {
    let carrier = Carrier {
        id: oracle::with(|oracle| oracle.add(keep.is_some())),
        callback: RefCell::new(None),
    };
    Held::first(Pointer::Object(match keep {
        Some(keep) => unsize!(Gc::new(LoudCarrier { carrier, keep })),
        None => unsize!(Gc::new(carrier)),
    }))
}

/// Gives a new carrier its callback, which leads to `target`.
fn load(held: &Held, callback: Callback, target: NodeId) {
    let carrier = held.handle.carrier().expect("it is a live carrier");
    carrier.callback.replace(Some(callback));
    oracle::with(|oracle| oracle[carrier.id].links.push(target));
}

/// Another carrier of the same closure.
fn share(inner: NodeId, closure: &Shower) -> Held {
    let held = new_carrier(None);
    load(&held, Callback::Closure(inner, closure.clone()), inner);
    held
}

/// Tells the oracle of the object that `carrier` has just been given. Only a snapshot can name it.
fn announce(carrier: &Held, inner: NodeId, target: NodeId) {
    let snapshot = without_fuse(gc::inspect::snapshot);
    oracle::with(|oracle| {
        let find = |id| snapshot.object(id).expect("it is alive");
        let outer = find(oracle[carrier.id()].object.expect("it has been announced"));
        let object = find(outer.edges().next().expect("it is traced").target);
        oracle.allocated(inner, object.id(), object.own_bytes());
        oracle[inner].links.push(target);
    });
}

/// A carrier whose callback lists `target`. A closure also has `hidden`, in an `Untraced`, and drops it.
pub fn wrap(wrapper: &Wrapper, target: &Held, hidden: Capture) -> Held {
    let held = new_carrier(match *wrapper {
        Wrapper::Closure { keep } => keep,
        _ => None,
    });
    let (outer, inner) = (held.id(), || oracle::with(|oracle| oracle.add(false)));
    let handle = target.clone().into_handle();
    let (inner, callback) = match wrapper {
        Wrapper::Once => {
            load(
                &held,
                Callback::Once(once!([handle] || handle)),
                target.id(),
            );
            return held;
        }
        Wrapper::Closure { .. } => {
            let closure = closure!(
                [handle, _hidden = gc::Untraced(hidden)],
                |show: &mut dyn FnMut(&Handle)| show(handle)
            );
            let inner = inner();
            (inner, Callback::Closure(inner, closure))
        }
        Wrapper::Future { script, .. } => {
            let (inner, is_cancelled) = (inner(), Rc::<Cell<bool>>::default());
            let (script, flag) = (script.clone(), Rc::clone(&is_cancelled));
            let future = future!([handle, flag = flag], async {
                watch(inner, handle, script, flag.clone()).await;
                oracle::with(|oracle| oracle.unlink(outer, 0));
            });
            let callback = Callback::Future {
                future,
                is_cancelled,
            };
            (inner, callback)
        }
    };
    load(&held, callback, inner);
    announce(&held, inner, target.id());
    held
}

/// The body of a future. It keeps references two objects deep, and a `Ref`, across its awaits.
#[allow(
    clippy::await_holding_refcell_ref,
    reason = "that is what must be safe"
)]
async fn watch(inner: NodeId, handle: &Handle, script: Script, is_cancelled: Rc<Cell<bool>>) {
    let links = handle.body().and_then(|body| body.links.try_borrow().ok());
    let reached = links.iter().flat_map(|links| links.iter()).chain([handle]);
    let mut watcher = Watcher {
        inner,
        finalizer: Some(oracle::with(|oracle| oracle.set_finalizer(inner, None))),
        handle,
        bodies: Vec::from_iter(reached.filter_map(|link| Some((link.id, link.body()?)))),
        script,
        is_cancelled,
    };
    let mut polls = [Poll::Pending; 2].into_iter();
    poll_fn(|_| polls.next().unwrap_or(Poll::Ready(()))).await;
    watcher.finalizer = None;
    oracle::with(|oracle| oracle[inner].finalizer = None);
}

/// To the oracle, cancelling a future that has started is a finalizer: all must still be intact.
struct Watcher<'a> {
    inner: NodeId,
    /// `None` once the future has completed.
    finalizer: Option<FinalizerId>,
    handle: &'a Handle,
    bodies: Vec<(NodeId, &'a Body)>,
    script: Script,
    is_cancelled: Rc<Cell<bool>>,
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        oracle::with(|oracle| {
            Reader::new(oracle, None).read(self.handle);
            for &(id, body) in &self.bodies {
                ensure!(
                    oracle.is_alive(id) && body.id() == id,
                    "{id:?} died while a future borrowed it"
                );
            }
        });
        if let Some(finalizer) = self.finalizer {
            self.is_cancelled.set(true);
            oracle::with(|oracle| oracle.finalizing(self.inner, finalizer));
            perform(&self.script, self.handle.body(), None);
        }
    }
}

impl Carrier {
    fn closure(&self) -> Option<(NodeId, Shower)> {
        match &*self.callback.borrow() {
            Some(Callback::Closure(inner, closure)) => Some((*inner, closure.clone())),
            _ => None,
        }
    }

    /// Shows the capture of a closure that `is_alive` says can be called. It drops no handle.
    pub fn show(&self, is_alive: impl FnOnce(NodeId) -> bool, show: &mut dyn FnMut(&Handle)) {
        match &*self.callback.borrow() {
            Some(Callback::Closure(inner, closure)) if is_alive(*inner) => closure(show),
            _ => {}
        }
    }

    pub fn share(&self) -> Option<Held> {
        let (inner, closure) = self.closure()?;
        Some(share(inner, &closure))
    }

    /// Calls or polls the callback, and gives the handle that it yields. A closure runs `meanwhile`.
    pub fn run(&self, meanwhile: &Op) -> Option<Held> {
        if let Some(Callback::Closure(inner, closure)) = &*self.callback.borrow() {
            return call(*inner, closure, meanwhile);
        }
        match self.callback.take()? {
            Callback::Closure(..) => unreachable!("a closure stays in its carrier"),
            Callback::Once(once) => {
                let held = Held::new(once.call(()));
                oracle::with(|oracle| oracle.unlink(self.id, 0));
                Some(held)
            }
            Callback::Future {
                mut future,
                is_cancelled,
            } => {
                if poll(&mut future, is_cancelled.get()).is_pending() {
                    self.callback.replace(Some(Callback::Future {
                        future,
                        is_cancelled,
                    }));
                }
                None
            }
        }
    }
}

fn call(inner: NodeId, closure: &Shower, meanwhile: &Op) -> Option<Held> {
    if !oracle::with(|oracle| oracle.is_alive(inner)) {
        let is_dead = faults::is_called_dead(|| closure(&mut |_| {}));
        ensure!(is_dead, "the dead closure {inner:?} ran");
        return None;
    }
    let mut held = None;
    closure(&mut |handle| {
        world::with(|world| world.run(meanwhile));
        held = Some(Held::new(handle.clone()));
    });
    held
}

/// A future that has been cancelled must refuse, and counts as pending.
fn poll(future: &mut TracedFuture<()>, is_cancelled: bool) -> Poll<()> {
    let mut poll = || Pin::new(&mut *future).poll(&mut Context::from_waker(Waker::noop()));
    if !is_cancelled {
        return poll();
    }
    ensure!(
        faults::is_called_dead(|| _ = poll()),
        "a cancelled future was polled"
    );
    Poll::Pending
}
