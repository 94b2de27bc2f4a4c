//! Single operations, each repeated in a loop with its set-up left out of the count.

use crate::callgrind::counted;
use clap::ValueEnum;
use std::cell::RefCell;
use std::hint::black_box;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Operation {
    /// Makes an object that lives on.
    Allocate,
    /// Makes an object, and drops it at once.
    AllocateFree,
    Clone,
    /// Drops a handle that is not the last.
    Drop,
    /// Drops the last handle.
    DropLast,
    Deref,
    /// Upgrades a `Weak`, and drops the handle.
    Upgrade,
    /// Calls a closure that has captured a handle.
    Call,
}

macro_rules! repeat_on {
    ($function:ident, $($Pointer:ident)::+, $Trace:path, |$captured:ident| $closure:expr) => {
        /// Returns how many handles it was left with.
        pub fn $function(operation: Operation, count: usize) -> usize {
            use $($Pointer)::+ as Ptr;

            #[derive($Trace)]
            #[trace(crate = unknot)]
            struct Node {
                number: usize,
                #[allow(dead_code, reason = "only the collector reads it")]
                next: RefCell<Option<Ptr<Node>>>,
            }

            let node = |number| Ptr::new(Node { number, next: RefCell::new(None) });
            let one = node(1);
            let mut handles = Vec::with_capacity(count);
            match operation {
                Operation::Allocate => counted(|| handles.extend((0..count).map(node))),
                Operation::AllocateFree => repeat(count, node),
                Operation::Clone => {
                    counted(|| handles.extend((0..count).map(|_| black_box(&one).clone())))
                }
                Operation::Drop => {
                    handles.resize(count, one.clone());
                    counted(|| handles.clear());
                }
                Operation::DropLast => {
                    handles.extend((0..count).map(node));
                    counted(|| handles.clear());
                }
                Operation::Deref => repeat(count, |_| black_box(&one).number),
                Operation::Upgrade => {
                    let weak = Ptr::downgrade(&one);
                    repeat(count, |_| black_box(&weak).upgrade());
                }
                Operation::Call => {
                    let $captured = one;
                    let function = $closure;
                    repeat(count, |number| black_box(&function)(number));
                }
            }
            black_box(handles).len()
        }
    };
}

fn repeat<T>(count: usize, mut operation: impl FnMut(usize) -> T) {
    counted(|| (0..count).for_each(|index| drop(black_box(operation(index)))));
}

repeat_on!(
    on_gc,
    unknot::Gc,
    unknot::Trace,
    |to| unknot::closure!([to] |n: usize| -> usize { n + to.number })
);
repeat_on!(
    on_rc,
    std::rc::Rc,
    no_trace::Trace,
    |to| Ptr::new(move |n| n + to.number) as Ptr<dyn Fn(usize) -> usize>
);
