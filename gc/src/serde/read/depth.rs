//! The limit on nesting inside one value, since some formats have none of their own.

use super::tape::Kind;
use serde::de::Error;
use std::cell::Cell;

const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy)]
struct Depth {
    levels: usize,
    /// The levels that are not a `Some` or a newtype. `None` unless the format names its fields.
    containers: Option<usize>,
}

thread_local! {
    static DEPTH: Cell<Depth> = const { Cell::new(Depth { levels: 0, containers: None }) };
}

/// Puts back the depth outside it.
pub(super) struct Level(Depth);

impl Level {
    /// A format that names its fields limits its own containers. All that it allows must be read, however
    /// many wrappers lie between them.
    pub fn of_named_fields() -> Level {
        let outside = DEPTH.get();
        let containers = Some(outside.levels);
        Level(DEPTH.replace(Depth {
            containers,
            ..outside
        }))
    }

    pub fn enter<E: Error>(kind: Kind) -> Result<Level, E> {
        let mut depth = DEPTH.get();
        match &mut depth.containers {
            Some(containers) if !matches!(kind, Kind::Some | Kind::Newtype) => {
                *containers += 1;
                depth.levels = *containers;
            }
            _ => depth.levels += 1,
        }
        if depth.levels > MAX_DEPTH {
            return Err(E::custom(format_args!(
                "a value in the graph is nested more than {MAX_DEPTH} deep"
            )));
        }
        Ok(Level(DEPTH.replace(depth)))
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}
