//! gc-arena: each batch is one `mutate`, followed by `collect_debt`.

use gc_arena::barrier::unlock;
use gc_arena::lock::{GcLock, GcRefLock, Lock, RefLock};
use gc_arena::{Arena, Collect, Gc, Mutation, Rootable};
use std::cell::RefCell;
use workloads::heap::{BUFFER_SLOTS, Batch, Heap, Mutator, Shelf, count_destructor};

#[derive(Collect)]
#[collect(no_drop)]
struct Tree<'gc> {
    left: Option<Gc<'gc, Tree<'gc>>>,
    right: Option<Gc<'gc, Tree<'gc>>>,
}

#[derive(Collect)]
#[collect(no_drop)]
struct Node<'gc> {
    value: u64,
    next: Lock<Option<Gc<'gc, Node<'gc>>>>,
    other: Option<Gc<'gc, Node<'gc>>>,
}

/// A type that holds pointers may not implement `Drop`, so a field does.
#[derive(Collect)]
#[collect(no_drop)]
struct Mortal<'gc> {
    value: u64,
    next: Lock<Option<Gc<'gc, Mortal<'gc>>>>,
    other: Option<Gc<'gc, Mortal<'gc>>>,
    destructor: Destructor,
}

#[derive(Collect)]
#[collect(require_static)]
struct Destructor;

impl Drop for Destructor {
    fn drop(&mut self) {
        count_destructor();
    }
}

#[derive(Collect)]
#[collect(no_drop)]
struct Element<'gc> {
    value: u64,
    parent: Option<Gc<'gc, Element<'gc>>>,
    children: RefLock<Vec<Gc<'gc, Element<'gc>>>>,
}

#[derive(Collect)]
#[collect(no_drop)]
struct Buffer<'gc> {
    next: Lock<Option<Gc<'gc, Buffer<'gc>>>>,
    #[collect(require_static)]
    bytes: RefCell<Vec<u8>>,
}

/// Each part is an object of its own, so that a write to one does not get the others traced again.
#[derive(Collect)]
#[collect(no_drop)]
struct Roots<'gc> {
    tree: GcLock<'gc, Option<Gc<'gc, Tree<'gc>>>>,
    shelves: [GcRefLock<'gc, Vec<Gc<'gc, Node<'gc>>>>; 2],
    buffers: GcRefLock<'gc, [Option<Gc<'gc, Buffer<'gc>>>; BUFFER_SLOTS]>,
}

pub struct ArenaHeap(Arena<Rootable![Roots<'_>]>);

impl Default for ArenaHeap {
    fn default() -> Self {
        Self(Arena::new(|mc| Roots {
            tree: Gc::new(mc, Lock::default()),
            shelves: std::array::from_fn(|_| Gc::new(mc, RefLock::default())),
            buffers: Gc::new(mc, RefLock::default()),
        }))
    }
}

impl Heap for ArenaHeap {
    const COLLECTS_CYCLES: bool = true;

    fn mutate(&mut self, batch: impl Batch) -> u64 {
        let checksum = self
            .0
            .mutate(|mc, roots| batch.run(&mut Context { mc, roots }));
        self.0.collect_debt();
        checksum
    }

    /// Dropping the arena frees every object, with no marking.
    fn reclaim(self) {}
}

struct Context<'gc> {
    mc: &'gc Mutation<'gc>,
    roots: &'gc Roots<'gc>,
}

impl<'gc> Mutator for Context<'gc> {
    type Tree = Gc<'gc, Tree<'gc>>;
    type Node = Gc<'gc, Node<'gc>>;
    type Element = Gc<'gc, Element<'gc>>;
    type Buffer = Gc<'gc, Buffer<'gc>>;

    #[inline]
    fn tree(&self, left: Option<Self::Tree>, right: Option<Self::Tree>) -> Self::Tree {
        Gc::new(self.mc, Tree { left, right })
    }

    #[inline]
    fn subtrees(tree: &Self::Tree) -> Option<(&Self::Tree, &Self::Tree)> {
        tree.left.as_ref().zip(tree.right.as_ref())
    }

    fn keep_tree(&mut self, tree: Self::Tree) {
        self.roots.tree.set(self.mc, Some(tree));
    }

    fn kept_tree(&self) -> Option<Self::Tree> {
        self.roots.tree.get()
    }

    #[inline]
    fn node(&self, value: u64, next: Option<Self::Node>, other: Option<Self::Node>) -> Self::Node {
        let next = Lock::new(next);
        Gc::new(self.mc, Node { value, next, other })
    }

    #[inline]
    fn value(node: &Self::Node) -> u64 {
        node.value
    }

    #[inline]
    fn next(node: &Self::Node) -> Option<Self::Node> {
        node.next.get()
    }

    #[inline]
    fn set_next(&self, node: &Self::Node, next: Self::Node) {
        unlock!(Gc::write(self.mc, *node), Node, next).set(Some(next));
    }

    #[inline]
    fn shelve(&mut self, shelf: Shelf, node: Self::Node) {
        self.roots.shelves[shelf as usize]
            .borrow_mut(self.mc)
            .push(node);
    }

    #[inline]
    fn shelved(&self, shelf: Shelf, index: usize) -> Self::Node {
        self.roots.shelves[shelf as usize].borrow()[index]
    }

    #[inline]
    fn replace(&mut self, shelf: Shelf, index: usize, node: Self::Node) -> Self::Node {
        let mut nodes = self.roots.shelves[shelf as usize].borrow_mut(self.mc);
        std::mem::replace(&mut nodes[index], node)
    }

    #[inline]
    fn cycle_with_destructors(&self, value: u64) -> u64 {
        let mortal = |value, next| {
            Gc::new(
                self.mc,
                Mortal {
                    value,
                    next: Lock::new(next),
                    other: None,
                    destructor: Destructor,
                },
            )
        };
        let first = mortal(value, None);
        let second = mortal(value + 1, Some(first));
        unlock!(Gc::write(self.mc, first), Mortal, next).set(Some(second));
        let second = std::hint::black_box(first).next.get();
        second.expect("the node is in a cycle").value
    }

    #[inline]
    fn element(&self, value: u64, parent: Option<&Self::Element>) -> Self::Element {
        let (parent, children) = (parent.copied(), RefLock::default());
        let element = Gc::new(
            self.mc,
            Element {
                value,
                parent,
                children,
            },
        );
        if let Some(parent) = parent {
            let children = unlock!(Gc::write(self.mc, parent), Element, children);
            children.borrow_mut().push(element);
        }
        element
    }

    #[inline]
    fn read_element(
        element: &Self::Element,
        read: impl FnOnce(u64, &[Self::Element]) -> u64,
    ) -> u64 {
        read(element.value, &element.children.borrow())
    }

    fn buffer_cycle(&self, bytes: Vec<u8>) -> Self::Buffer {
        let buffer = |next, bytes| {
            let (next, bytes) = (Lock::new(next), RefCell::new(bytes));
            Gc::new(self.mc, Buffer { next, bytes })
        };
        let first = buffer(None, bytes);
        let second = buffer(Some(first), Vec::new());
        unlock!(Gc::write(self.mc, first), Buffer, next).set(Some(second));
        first
    }

    fn edit_buffer<R>(&self, buffer: &Self::Buffer, edit: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        edit(&mut buffer.bytes.borrow_mut())
    }

    fn keep_buffer(&mut self, slot: usize, buffer: Self::Buffer) {
        self.roots.buffers.borrow_mut(self.mc)[slot] = Some(buffer);
    }
}
