//! Finding out whether following handles from an object could go on for ever.

use crate::heap::{Object, Visitor};
use std::collections::HashMap;

#[derive(PartialEq, Eq)]
enum Visit {
    OnPath,
    Finished,
}

/// # Safety
/// A handle to `start` must be borrowed, so that its value is not mutably borrowed.
pub(crate) unsafe fn reaches_cycle(start: Object) -> bool {
    let mut visits = HashMap::new();
    // Each object on the path, with the number of waiting edges that are not its own.
    let mut path: Vec<(Object, usize)> = Vec::new();
    let mut visitor = Visitor::new();
    visitor.edges.push(start);
    loop {
        while let Some(&(left, _)) = path
            .last()
            .filter(|(_, below)| *below == visitor.edges.len())
        {
            visits.insert(left, Visit::Finished);
            path.pop();
        }
        let Some(object) = visitor.edges.pop() else {
            return false;
        };
        match visits.get(&object) {
            Some(Visit::OnPath) => return true,
            None if object.is_alive() => {
                visits.insert(object, Visit::OnPath);
                path.push((object, visitor.edges.len()));
                // SAFETY: it is alive, and a shared reference to a handle to it has been seen.
                let traced = visitor.gather(|visitor| unsafe { object.trace_value(visitor) });
                assert!(traced.is_ok(), "there is no memory to look for a cycle");
            }
            _ => {}
        }
    }
}
