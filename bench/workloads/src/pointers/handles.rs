//! The code shared by every contender whose pointer is used like an `Rc`.

/// Defines the object types, `Roots`, which is both their `Heap` and their `Mutator`, and `measure`.
///
/// The caller gives `Mortal` a destructor that calls `count_destructor`. The `bytes` attributes
/// spare a collector from visiting each byte of a buffer. `derive(Trace)` is written here, as
/// dumpster's derive must share a hygiene context with the fields.
#[macro_export]
macro_rules! handle_contender {
    (
        pointer: $Pointer:ident,
        cell: $Cell:ident,
        collect: $collect:expr,
        derive_trace: $traced:tt,
        objects: { $(#[$object:meta])* },
        mortal: { $(#[$mortal:meta])* },
        bytes: { $(#[$bytes:meta])* },
    ) => {
        use $crate::heap::{BUFFER_SLOTS, Batch, Heap, Mutator, Shelf};

        #[cfg_attr($traced, derive(Trace))]
        $(#[$object])*
        pub struct Tree {
            left: Option<$Pointer<Tree>>,
            right: Option<$Pointer<Tree>>,
        }

        #[cfg_attr($traced, derive(Trace))]
        $(#[$object])*
        pub struct Node {
            value: u64,
            next: $Cell<Option<$Pointer<Node>>>,
            other: Option<$Pointer<Node>>,
        }

        #[cfg_attr($traced, derive(Trace))]
        $(#[$mortal])*
        struct Mortal {
            value: u64,
            next: $Cell<Option<$Pointer<Mortal>>>,
            other: Option<$Pointer<Mortal>>,
        }

        #[cfg_attr($traced, derive(Trace))]
        $(#[$object])*
        pub struct Element {
            value: u64,
            parent: Option<$Pointer<Element>>,
            children: $Cell<Vec<$Pointer<Element>>>,
        }

        #[cfg_attr($traced, derive(Trace))]
        $(#[$object])*
        pub struct Buffer {
            next: $Cell<Option<$Pointer<Buffer>>>,
            $(#[$bytes])*
            bytes: std::cell::RefCell<Vec<u8>>,
        }

        #[derive(Default)]
        pub struct Roots {
            tree: Option<$Pointer<Tree>>,
            shelves: [Vec<$Pointer<Node>>; 2],
            buffers: [Option<$Pointer<Buffer>>; BUFFER_SLOTS],
        }

        pub fn measure(
            workload: $crate::WorkloadName,
            divisor: $crate::Divisor,
        ) -> anyhow::Result<$crate::Measurement> {
            workload.measure::<Roots>(divisor)
        }

        const COLLECT: Option<fn()> = $collect;

        impl Heap for Roots {
            const COLLECTS_CYCLES: bool = COLLECT.is_some();

            fn mutate(&mut self, batch: impl Batch) -> u64 {
                batch.run(self)
            }

            fn reclaim(self) {
                drop(self);
                if let Some(collect) = COLLECT {
                    collect();
                }
            }
        }

        impl Mutator for Roots {
            type Tree = $Pointer<Tree>;
            type Node = $Pointer<Node>;
            type Element = $Pointer<Element>;
            type Buffer = $Pointer<Buffer>;

            #[inline]
            fn tree(&self, left: Option<Self::Tree>, right: Option<Self::Tree>) -> Self::Tree {
                $Pointer::new(Tree { left, right })
            }

            #[inline]
            fn subtrees(tree: &Self::Tree) -> Option<(&Self::Tree, &Self::Tree)> {
                let Tree { left, right } = &**tree;
                left.as_ref().zip(right.as_ref())
            }

            fn keep_tree(&mut self, tree: Self::Tree) {
                self.tree = Some(tree);
            }

            fn kept_tree(&self) -> Option<Self::Tree> {
                self.tree.clone()
            }

            #[inline]
            fn node(
                &self,
                value: u64,
                next: Option<Self::Node>,
                other: Option<Self::Node>,
            ) -> Self::Node {
                let next = $Cell::new(next);
                $Pointer::new(Node { value, next, other })
            }

            #[inline]
            fn value(node: &Self::Node) -> u64 {
                node.value
            }

            #[inline]
            fn next(node: &Self::Node) -> Option<Self::Node> {
                node.next.borrow().clone()
            }

            #[inline]
            fn set_next(&self, node: &Self::Node, next: Self::Node) {
                *node.next.borrow_mut() = Some(next);
            }

            #[inline]
            fn shelve(&mut self, shelf: Shelf, node: Self::Node) {
                self.shelves[shelf as usize].push(node);
            }

            #[inline]
            fn shelved(&self, shelf: Shelf, index: usize) -> Self::Node {
                self.shelves[shelf as usize][index].clone()
            }

            #[inline]
            fn replace(&mut self, shelf: Shelf, index: usize, node: Self::Node) -> Self::Node {
                std::mem::replace(&mut self.shelves[shelf as usize][index], node)
            }

            #[inline]
            fn cycle_with_destructors(&self, value: u64) -> u64 {
                let mortal = |value, next| {
                    let (next, other) = ($Cell::new(next), None);
                    $Pointer::new(Mortal { value, next, other })
                };
                let first = mortal(value, None);
                let second = mortal(value + 1, Some(first.clone()));
                *first.next.borrow_mut() = Some(second);
                let first = std::hint::black_box(first);
                let second = first.next.borrow().clone();
                second.expect("the node is in a cycle").value
            }

            #[inline]
            fn element(&self, value: u64, parent: Option<&Self::Element>) -> Self::Element {
                let element = $Pointer::new(Element {
                    value,
                    parent: parent.cloned(),
                    children: $Cell::new(Vec::new()),
                });
                if let Some(parent) = parent {
                    parent.children.borrow_mut().push(element.clone());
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
                let buffer = |next, bytes: Vec<u8>| {
                    let (next, bytes) = ($Cell::new(next), bytes.into());
                    $Pointer::new(Buffer { next, bytes })
                };
                let first = buffer(None, bytes);
                let second = buffer(Some(first.clone()), Vec::new());
                *first.next.borrow_mut() = Some(second);
                first
            }

            fn edit_buffer<R>(
                &self,
                buffer: &Self::Buffer,
                edit: impl FnOnce(&mut Vec<u8>) -> R,
            ) -> R {
                edit(&mut buffer.bytes.borrow_mut())
            }

            fn keep_buffer(&mut self, slot: usize, buffer: Self::Buffer) {
                self.buffers[slot] = Some(buffer);
            }
        }
    };
}
