//! `Debug` that ends on any graph.

use crate::{Gc, ObjectId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::mem::ManuallyDrop;

/// Objects nested deeper than this are cut short.
const MAX_DEPTH: usize = 64;
/// Showing an object again costs its depth, out of this much.
const REPEAT_BUDGET: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    /// It is being shown, further up.
    Partly,
    Wholly,
}

/// The state of the outermost `Gc` that is being formatted.
struct Printout {
    shown: HashMap<ObjectId, Shown>,
    depth: usize,
    repeat_budget: usize,
}

thread_local! {
    // With no destructor, it works in any other thread-local's. It is `None` between uses.
    static PRINTOUT: ManuallyDrop<RefCell<Option<Printout>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Stands for an object while its value is formatted.
struct Showing(ObjectId);

impl Showing {
    /// Fails with what to write in the value's place.
    fn start(id: ObjectId) -> Result<Showing, &'static str> {
        PRINTOUT.with(|printout| {
            let mut printout = printout.borrow_mut();
            let printout = printout.get_or_insert_with(|| Printout {
                shown: HashMap::new(),
                depth: 0,
                repeat_budget: REPEAT_BUDGET,
            });
            match printout.shown.get(&id) {
                Some(Shown::Partly) => return Err("<cycle>"),
                _ if printout.depth == MAX_DEPTH => return Err("<too deep>"),
                Some(Shown::Wholly) => {
                    let left = printout.repeat_budget.checked_sub(printout.depth);
                    printout.repeat_budget = left.ok_or("<shown above>")?;
                }
                None => {}
            }
            printout.shown.insert(id, Shown::Partly);
            printout.depth += 1;
            Ok(Showing(id))
        })
    }
}

impl Drop for Showing {
    fn drop(&mut self) {
        PRINTOUT.with(|printout| {
            printout.borrow_mut().take_if(|printout| {
                printout.shown.insert(self.0, Shown::Wholly);
                printout.depth -= 1;
                printout.depth == 0
            })
        });
    }
}

/// Shows the value, as `Rc` does, but stops where that would not end:
///
/// | It writes | In place of |
/// | --- | --- |
/// | `<cycle>` | an object inside itself |
/// | `<too deep>` | an object inside 64 others |
/// | `<shown above>` | a shared object, once repeats have filled some thousands of lines |
/// | `<dead>` | the value of a [dead](Gc#dead-handles) handle |
impl<T: fmt::Debug + ?Sized> fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = Gc::try_deref(self) else {
            return f.write_str("<dead>");
        };
        match Showing::start(Gc::id(self)) {
            Ok(_showing) => value.fmt(f),
            Err(mark) => f.write_str(mark),
        }
    }
}
