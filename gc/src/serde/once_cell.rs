//! For `#[serde(with = "gc::serde::once_cell")]` on a `OnceCell<T>`, which is stored as an
//! `Option<T>`. Serde has no impl for it.
//!
//! ```
//! use gc::Gc;
//! use std::cell::OnceCell;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Link(#[serde(with = "gc::serde::once_cell")] OnceCell<Gc<u8>>);
//!
//! let link: Link = serde_json::from_str("null")?;
//! link.0.set(Gc::new(5)).unwrap();
//! assert_eq!(serde_json::to_string(&link)?, "5");
//! # Ok::<(), serde_json::Error>(())
//! ```

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::OnceCell;

/// Writes the contents, or `None` if the cell is empty.
///
/// # Errors
///
/// If writing the contents fails.
pub fn serialize<T: Serialize, S: Serializer>(
    cell: &OnceCell<T>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    cell.get().serialize(serializer)
}

/// Reads a cell, which is empty if the input has `None`.
///
/// # Errors
///
/// If reading the contents fails.
pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<OnceCell<T>, D::Error> {
    let contents = Option::<T>::deserialize(deserializer)?;
    Ok(contents.map_or_else(OnceCell::new, OnceCell::from))
}
