//! The places where a cycle can keep its bytes.

use gc::{Closure, Gc, Trace, TracedFuture, Untraced, WeakMap, closure, future};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::{Context, Waker};

pub trait Place: Trace + Default + 'static {
    /// Makes it own about this many bytes. Most are reserved and never touched, so they cost no time.
    fn fill(&self, bytes: usize);
}

macro_rules! places {
    ($($name:ident($field:ty) |$this:ident, $bytes:ident| $fill:expr;)+) => {$(
        #[derive(Trace, Default)]
        pub struct $name($field);

        impl Place for $name {
            fn fill(&self, $bytes: usize) {
                let $this = &self.0;
                $fill;
            }
        }
    )+};
}

/// Stands for another crate's type: it is `Send`, and not `Trace`.
struct Image(#[expect(dead_code)] Vec<u8>);

trait Part: Trace {}
impl Part for String {}

#[derive(Trace)]
struct Chunk(Option<Gc<Chunk>>, Vec<u8>);

#[derive(Trace, Default)]
struct Knot(RefCell<Option<Gc<Knot>>>, Field);

fn buffer(bytes: usize) -> Vec<u8> {
    Vec::with_capacity(bytes)
}

fn suspended(bytes: usize) -> TracedFuture<()> {
    let mut task = future!([], async move {
        let kept = buffer(bytes);
        std::future::pending::<()>().await;
        drop(kept);
    });
    let poll = std::pin::Pin::new(&mut task).poll(&mut Context::from_waker(Waker::noop()));
    assert!(poll.is_pending());
    task
}

places! {
    Field(RefCell<Vec<u8>>) |this, bytes| this.replace(buffer(bytes));
    Leaf(Gc<Field>) |this, bytes| this.fill(bytes);
    Rows(RefCell<Option<Gc<Vec<Vec<u8>>>>>) |this, bytes| {
        this.replace(Some(Gc::new((0..8).map(|_| buffer(bytes / 8)).collect())))
    };
    OneLongRow(RefCell<BTreeMap<usize, Vec<u8>>>) |this, bytes| {
        this.replace((0..100).map(|row| (row, buffer(if row == 77 { bytes } else { 0 }))).collect())
    };
    Handles(RefCell<Vec<Gc<Handles>>>) |this, bytes| {
        let mut handles = Vec::with_capacity(bytes / size_of::<usize>());
        handles.resize(handles.capacity().min(3000), Gc::default());
        this.replace(handles)
    };
    Chunks(RefCell<Option<Gc<Chunk>>>) |this, bytes| {
        this.replace((0..20).fold(None, |rest, _| Some(Gc::new(Chunk(rest, buffer(bytes / 20))))))
    };
    Inner(Gc<Knot>) |this, bytes| (this.0.replace(Some(this.clone())), this.1.fill(bytes));
    Foreign(RefCell<Option<Image>>) |this, bytes| this.replace(Some(Image(buffer(bytes))));
    ForeignLeaf(RefCell<Option<Gc<Untraced<Image>>>>) |this, bytes| {
        this.replace(Some(Gc::new(Untraced(Image(buffer(bytes))))))
    };
    Shared(RefCell<Option<Rc<Vec<u8>>>>) |this, bytes| this.replace(Some(Rc::new(buffer(bytes))));
    Boxed(RefCell<Option<Box<dyn Part>>>) |this, bytes| {
        this.replace(Some(Box::new(String::with_capacity(bytes))))
    };
    Capture(RefCell<Option<Closure<dyn Fn() -> usize>>>) |this, bytes| {
        let text = String::with_capacity(bytes);
        this.replace(Some(closure!([], move || text.len())))
    };
    Variable(RefCell<Option<TracedFuture<()>>>) |this, bytes| this.replace(Some(suspended(bytes)));
    Entry((Gc<()>, WeakMap<(), Vec<u8>>)) |this, bytes| this.1.insert(&this.0, buffer(bytes));
}
