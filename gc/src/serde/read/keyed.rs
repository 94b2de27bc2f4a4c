//! Sets and maps, which look through the handles in a key as soon as they are given it.
//!
//! Until the last stage such keys are read but held back, and the value around them is read again.

use super::state::{self, Stage};
use crate::Gc;
use std::any::type_name;

/// Serde does not tell a set from a list, so these are known by the ends of their names.
const HASHED: [&str; 4] = ["HashSet", "HashMap", "IndexSet", "IndexMap"];
const SORTED: [&str; 5] = ["BTreeSet", "BTreeMap", "BinaryHeap", "OrdSet", "OrdMap"];

/// The keys of one collection.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    /// Whether it will look through the next key. A sorted one has nothing to compare its first with.
    looks: bool,
    has_key_on_cycle: bool,
}

/// How many handles had been read before a key.
pub(super) struct Mark(u64);

fn without_parameters<T>() -> &'static str {
    let name = type_name::<T>();
    name.split_once('<').map_or(name, |(path, _)| path)
}

impl Keys {
    /// `None` if a `Collection` does not look at what it holds.
    pub fn of<Collection>() -> Option<Keys> {
        let name = without_parameters::<Collection>();
        let is_among = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let looks = is_among(&HASHED);
        (looks || is_among(&SORTED)).then_some(Keys {
            looks,
            has_key_on_cycle: false,
        })
    }

    pub fn mark() -> Mark {
        Mark(state::with(|reading| reading.pass.followable_handles))
    }

    /// Whether the collection may have the key that has been read since `mark`.
    pub fn admit<Key>(&mut self, Mark(before): Mark) -> Result<bool, String> {
        let looks = std::mem::replace(&mut self.looks, true);
        state::with(|reading| {
            if reading.pass.followable_handles > before {
                if reading.stage != Stage::Last {
                    reading.wait_for(Stage::Last);
                    return Ok(false);
                }
                // A key of another type may well compare its handles by identity, or not at all.
                self.has_key_on_cycle |= without_parameters::<Key>()
                    == without_parameters::<Gc<()>>()
                    && reading.is_last_handle_on_cycle();
            }
            if looks && self.has_key_on_cycle {
                return Err(format!(
                    "a key of type {} is on a cycle, so it cannot be hashed or compared while the \
                     graph is read: use `gc::ById` keys",
                    type_name::<Key>()
                ));
            }
            Ok(true)
        })
    }
}
