//! `Debug` that ends on any graph.

use super::recursion::{Level, Recursion};
use crate::heap::OnDrop;
use crate::{Gc, ObjectId};
use std::collections::HashMap;
use std::fmt;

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

#[derive(Default)]
struct Printout {
    shown: HashMap<ObjectId, Shown>,
    spent_on_repeats: usize,
}
thread_local!(static PRINTOUT: Recursion<Printout> = const { Recursion::idle() });

impl Printout {
    /// Fails with what to write in the value's place.
    fn start(&mut self, id: ObjectId, depth: usize) -> Result<(), &'static str> {
        match self.shown.get(&id) {
            Some(Shown::Partly) => return Err("<cycle>"),
            _ if depth == MAX_DEPTH => return Err("<too deep>"),
            Some(_) if self.spent_on_repeats + depth > REPEAT_BUDGET => {
                return Err("<shown above>");
            }
            Some(Shown::Wholly) => self.spent_on_repeats += depth,
            None => {}
        }
        self.shown.insert(id, Shown::Partly);
        Ok(())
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
        let (id, level) = (Gc::id(self), Level::enter(&PRINTOUT));
        if let Err(mark) = level.note(|printout| printout.start(id, level.depth)) {
            return f.write_str(mark);
        }
        let _done = OnDrop(|| _ = level.note(|printout| printout.shown.insert(id, Shown::Wholly)));
        value.fmt(f)
    }
}
