//! For `#[serde(with = "gc::serde::cell")]` on a `Cell<Option<Gc<T>>>`, which is stored as its
//! contents. Serde's own impl needs them to be `Copy`.
//!
//! It serves any `Cell` whose contents are `Clone` and `Default`, such as a `Cell<Weak<T>>`.
//!
//! ```
//! use gc::Gc;
//! use std::cell::Cell;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Link(#[serde(with = "gc::serde::cell")] Cell<Option<Gc<u8>>>);
//!
//! let link: Link = serde_json::from_str("5")?;
//! assert_eq!(serde_json::to_string(&link)?, "5");
//! # Ok::<(), serde_json::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::Cell;

/// Writes a clone of the contents. The cell is full meanwhile, so a cycle through it is seen.
///
/// # Errors
///
/// If writing the contents fails.
pub fn serialize<T, S>(cell: &Cell<T>, serializer: S) -> Result<S::Ok, S::Error>
where
    T: Serialize + Clone + Default,
    S: Serializer,
{
    // The guard puts the contents back, even if cloning them panics.
    let copy = T::clone(&scopeguard::guard(cell.take(), |contents| {
        cell.set(contents)
    }));
    copy.serialize(serializer)
}

/// Reads the contents into a new cell.
///
/// # Errors
///
/// If reading the contents fails.
pub fn deserialize<'de, T, D>(deserializer: D) -> Result<Cell<T>, D::Error>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    T::deserialize(deserializer).map(Cell::new)
}
