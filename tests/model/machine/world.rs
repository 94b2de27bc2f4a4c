//! The program's variables, and the operations on them. Any operation may run inside any other.

use super::handles::{Held, Pointer, Ticket, WeakHandle};
use super::nodes::{Body, Loud, Node, PAYLOAD_DROPS, Pocket, TRACE_FUSE, without_fuse};
use super::program::{Kind, Op, Owner, SLOTS, Script, Setting, Shape, Slot, Transfer, Wrapper};
use super::{audit, callbacks, carriers, construction, frozen, maps, oracle, unique};
use gc::{ExternalBytes, Gc, Root, SuspendGuard};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{self, Rc};
use std::time::Duration;

type Slots<T> = [RefCell<Option<T>>; SLOTS];

#[derive(Default)]
pub struct World {
    /// In `Rc`s, so that using one drops no `Gc`. That would make a candidate, and hide a lost one.
    pub registers: Slots<Rc<Held>>,
    pub weaks: Slots<Rc<WeakHandle>>,
    roots: Slots<(Ticket, Root<dyn Node>)>,
    pub stack_value: RefCell<Option<Rc<Loud>>>,
    pockets: RefCell<Vec<rc::Weak<Cell<Option<Held>>>>>,
    pub external: RefCell<Option<ExternalBytes>>,
    pub suspension: RefCell<Option<SuspendGuard>>,
}

thread_local! {
    static WORLD: World = World::default();
}

/// Once thread exit has taken the world, each caller gets a new one.
pub fn with<R>(f: impl FnOnce(&World) -> R) -> R {
    match WORLD.try_with(|_| {}) {
        Ok(()) => WORLD.with(f),
        Err(_) => f(&World::default()),
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // A panic that leaves a thread-local's destructor aborts.
        while catch_unwind(AssertUnwindSafe(|| self.clear())).is_err() {}
    }
}

impl World {
    pub fn clear(&self) {
        self.registers
            .iter()
            .for_each(|register| drop(register.take()));
        self.roots.iter().for_each(|root| drop(root.take()));
        self.weaks.iter().for_each(|weak| drop(weak.take()));
        drop((
            self.stack_value.take(),
            self.external.take(),
            self.suspension.take(),
        ));
        let next = || self.pockets.borrow_mut().pop();
        for pocket in std::iter::from_fn(next).filter_map(|pocket| pocket.upgrade()) {
            drop(pocket.take());
        }
    }

    pub fn peek(&self, slot: Slot) -> Option<Rc<Held>> {
        self.registers[slot.0].borrow().clone()
    }

    /// A handle that an outer operation is using is cloned, even if a move was asked for.
    pub fn fetch(&self, slot: Slot, transfer: Transfer) -> Option<Held> {
        match transfer {
            Transfer::Clone => self.peek(slot),
            Transfer::Move => self.registers[slot.0].take(),
        }
        .map(Rc::unwrap_or_clone)
    }

    pub fn put(&self, slot: Slot, held: Option<Held>) {
        if let Some(held) = held {
            drop(self.registers[slot.0].replace(Some(Rc::new(held))));
        }
    }

    fn fill(&self, pocket: &Pocket, held: Option<Held>) {
        self.pockets.borrow_mut().push(Rc::downgrade(pocket));
        drop(pocket.replace(held));
    }

    /// A new pocket, with a clone of a register's handle.
    fn capture(&self, from: Option<Slot>) -> Pocket {
        let pocket = Pocket::default();
        self.fill(
            &pocket,
            from.and_then(|from| self.fetch(from, Transfer::Clone)),
        );
        pocket
    }

    fn with_body<R>(&self, owner: Owner, f: impl FnOnce(&Body) -> Option<R>) -> Option<R> {
        match owner {
            Owner::Register(slot) => f(self.peek(slot)?.handle.body()?),
            Owner::Stack => {
                let make = || Rc::new(Loud::new(Script::new()));
                let value = self
                    .stack_value
                    .borrow_mut()
                    .get_or_insert_with(make)
                    .clone();
                f(&value.body)
            }
        }
    }

    pub fn run(&self, op: &Op) {
        self.try_run(op);
    }

    /// Gives up on an operation that has nothing to work on.
    fn try_run(&self, op: &Op) -> Option<()> {
        match *op {
            Op::New(kind, to, ref script) => self.put(to, Some(Held::allocate(kind, script))),
            Op::TryNew(to) => self.put(to, try_new()),
            Op::Freeze(targets, to) => {
                let targets = Vec::from_iter(targets.iter().filter_map(|&slot| self.peek(slot?)));
                self.put(to, Some(frozen::over(&targets)));
            }
            Op::Thaw(slot, target) => {
                let target = self.peek(target)?;
                self.update(slot, |held| frozen::link(held, &target));
            }
            Op::NewCyclic(to, ref meanwhile) => self.new_cyclic(to, meanwhile),
            Op::NewCyclicStrong {
                to,
                panics,
                ref meanwhile,
            } => construction::new_cyclic_strong(self, to, meanwhile, panics),
            Op::WithSlice {
                to,
                claimed,
                given,
                ref meanwhile,
            } => construction::with_slice(self, to, meanwhile, claimed, given),
            Op::Build(shape, kinds, length, to) => self.put(to, Some(build(shape, kinds, length))),
            Op::Wrap {
                ref wrapper,
                listed,
                unlisted,
                closes_cycle,
                to,
            } => {
                let target = self.peek(listed)?;
                let unlisted = callbacks::Capture(self.capture(unlisted));
                let held = carriers::wrap(wrapper, &target, unlisted);
                if let Some(body) = target.handle.body().filter(|_| closes_cycle) {
                    body.link(held.clone());
                }
                if let Wrapper::Future {
                    is_polled: true, ..
                } = wrapper
                {
                    held.handle.carrier()?.run(op);
                }
                self.put(to, Some(held));
            }
            Op::Share(from, to) => self.put(to, self.peek(from)?.handle.carrier()?.share()),
            Op::Call(from, ref meanwhile, to) => {
                self.put(to, self.peek(from)?.handle.carrier()?.run(meanwhile));
            }
            Op::Copy(from, transfer, to) => self.put(to, self.fetch(from, transfer)),
            Op::Drop(slot) => drop(self.registers[slot.0].take()),
            Op::Link(owner, from, transfer) => {
                self.with_body(owner, |body| {
                    self.fetch(from, transfer).map(|target| body.link(target))
                })?;
            }
            Op::Load(owner, field, transfer, to) => {
                self.put(to, self.with_body(owner, |body| body.load(field, transfer)));
            }
            Op::Unlink(owner, field) => {
                drop(self.with_body(owner, |body| body.load(field, Transfer::Move)))
            }
            Op::Hide(owner, from) => {
                self.fill(
                    self.peek(owner)?.handle.pocket()?,
                    self.fetch(from, Transfer::Move),
                );
            }
            Op::Root(slot) => {
                let (ticket, gc) = self.peek(slot).filter(|held| held.is_alive())?.erased()?;
                drop(self.roots[slot.0].replace(Some((ticket, Root::named(gc, "model")))));
            }
            Op::Unroot(slot, None) => drop(self.roots[slot.0].take()),
            Op::Unroot(slot, Some(to)) => {
                let (ticket, root) = self.roots[slot.0].take()?;
                let gc = Root::into_gc(root);
                let held = Held::to(gc.id(), Pointer::Object(gc));
                drop(ticket);
                self.put(to, Some(held));
            }
            Op::Downgrade(from, to) => {
                drop(self.weaks[to.0].replace(Some(Rc::new(self.peek(from)?.handle.downgrade()))))
            }
            Op::Upgrade(from, to) => {
                let weak = self.weaks[from.0].borrow().clone()?;
                self.put(to, weak.upgrade());
            }
            Op::Poll(from) => {
                let weak = self.weaks[from.0].borrow().clone()?;
                (0..32).try_for_each(|_| weak.upgrade().map(drop))?;
            }
            Op::DropWeak(slot) => drop(self.weaks[slot.0].take()),
            Op::GetMut(slot) => self.update(slot, |held| unique::get_mut(held, || {})),
            Op::MakeMut(slot) => self.update(slot, unique::make_mut),
            Op::TryUnwrap(from, to) => {
                match unique::try_unwrap(self.fetch(from, Transfer::Move)?) {
                    Ok(value) => self.put(to?, Some(Held::first(Pointer::Loud(Gc::new(value))))),
                    Err(held) => self.put(from, Some(held)),
                }
            }
            Op::SetFinalizer {
                on,
                capture,
                data,
                ref script,
            } => {
                let (on, data) = (self.peek(on)?, data.and_then(|data| self.peek(data)));
                callbacks::set_finalizer(
                    &on,
                    data.as_deref(),
                    self.capture(capture),
                    script.clone(),
                );
            }
            Op::Insert {
                map,
                key,
                value,
                by,
            } => {
                let (key, value) = (self.peek(key)?, self.peek(value)?);
                self.with_body(map, |body| maps::insert(body, &key, &value, by))?;
            }
            Op::Keys(map, kept, to) => {
                self.put(to, self.with_body(map, |body| maps::keys(body, kept)))
            }
            Op::Lookup {
                map,
                key,
                transfer,
                to,
            } => {
                let key = self.peek(key)?;
                self.put(
                    to,
                    self.with_body(map, |body| maps::look_up(body, &key, transfer)),
                );
            }
            Op::DropStackValue => drop(self.stack_value.take()),
            Op::Set(setting) => self.set(setting),
            Op::Collect => _ = gc::collect(),
            Op::CollectWith => _ = gc::collect_with(|_| {}),
            Op::CollectYoung => _ = gc::collect_young(),
            Op::Step => _ = gc::step(Duration::ZERO),
            Op::Snapshot => {
                let snapshot = without_fuse(gc::inspect::snapshot);
                oracle::with(|oracle| audit::check_reachable_are_in(&snapshot, oracle));
            }
        }
        Some(())
    }

    pub fn update(&self, slot: Slot, change: impl FnOnce(&mut Held)) {
        if let Some(mut held) = self.fetch(slot, Transfer::Move) {
            change(&mut held);
            self.put(slot, Some(held));
        }
    }

    fn new_cyclic(&self, to: Slot, meanwhile: &Op) {
        let gc = Gc::new_cyclic(|weak| {
            let value = Loud::new(Script::new());
            self.weaks[to.0].replace(Some(Rc::new(WeakHandle::new(
                value.id(),
                weak.clone(),
                Pointer::Loud,
            ))));
            if let Some(target) = self.fetch(to, Transfer::Move) {
                value.body.link(target);
            }
            self.run(meanwhile);
            ensure!(
                weak.upgrade().is_none(),
                "a Weak upgraded to an unborn object"
            );
            value
        });
        self.put(to, Some(Held::first(Pointer::Loud(gc))));
    }

    fn set(&self, setting: Setting) {
        let stats = gc::stats();
        let in_use = stats.live_bytes + stats.external_bytes;
        match setting {
            Setting::Automatic(on) => gc::configure(|config| config.automatic = on),
            Setting::Stress(on) => gc::configure(|config| config.stress = on),
            Setting::PauseWork(work) => gc::configure(|config| config.pause_work = work),
            Setting::YoungBytes(bytes) => gc::configure(|config| config.young_bytes = bytes),
            Setting::Room(room) => {
                gc::configure(|config| config.max_bytes = room.map(|room| in_use + room))
            }
            Setting::ExternalBytes(bytes) => {
                drop(self.external.replace(Some(ExternalBytes::new(bytes))))
            }
            Setting::Suspended(on) => drop(self.suspension.replace(on.then(gc::suspend))),
            Setting::TraceFuse(calls, drops) => {
                TRACE_FUSE.set(Some(calls));
                PAYLOAD_DROPS.set(drops);
            }
        }
    }
}

fn try_new() -> Option<Held> {
    let value = Loud::new(Script::new());
    let id = value.id();
    let outcome = Gc::try_new(value);
    let (limit, stats) = (gc::configure(|config| config.max_bytes), gc::stats());
    match outcome {
        Ok(gc) => {
            let in_use = stats.live_bytes + stats.external_bytes;
            ensure!(
                limit.is_none_or(|limit| in_use <= limit),
                "{in_use} bytes are in use, over {limit:?}"
            );
            Some(Held::first(Pointer::Loud(gc)))
        }
        Err(error) => {
            ensure!(limit.is_some(), "try_new failed with no limit");
            ensure!(
                error.into_inner().id() == id,
                "try_new gave back another value"
            );
            None
        }
    }
}

pub fn build(shape: Shape, kinds: [Kind; 2], length: usize) -> Held {
    let link = |owner: &Held, target: Held| owner.handle.body().map(|body| body.link(target));
    let mut head = Held::allocate(kinds[0], &Script::new());
    let tail = matches!(shape, Shape::Ring).then(|| head.clone());
    for &kind in kinds.iter().cycle().take(length).skip(1) {
        let next = std::mem::replace(&mut head, Held::allocate(kind, &Script::new()));
        if matches!(shape, Shape::DoublyLinked) {
            link(&next, head.clone());
        }
        link(&head, next);
    }
    if let Some(tail) = tail {
        link(&tail, head.clone());
    }
    head
}
