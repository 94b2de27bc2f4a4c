//! Strings, interned so that equal ones are one object.

use crate::error::OutOfMemory;
use crate::heap::{ExternalBytes, Gc, Trace, Weak, allocate};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

pub type Table<V> = FxHashMap<Symbol, V>;

/// An interned string. It compares and hashes by address.
#[derive(Clone, Trace)]
pub struct Symbol(Gc<Text>);

#[derive(Trace)]
struct Text {
    /// Whatever the source had between the quotes, UTF-8 or not.
    #[trace(skip)]
    bytes: Box<[u8]>,
    /// Stands for the bytes, so that they count towards either limit, exactly and at once.
    #[cfg_attr(lox_rc, expect(dead_code))]
    charge: ExternalBytes,
}

impl Symbol {
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        Gc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Gc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.bytes()).fmt(f)
    }
}

const MIN_PRUNE_AT: usize = 256;

/// Knows every live string, and keeps none alive.
#[derive(Default)]
pub struct Interner {
    entries: HashTable<Entry>,
    /// The number of entries at which those of dead strings are next removed.
    prune_at: usize,
}

struct Entry {
    hash: u64,
    text: Weak<Text>,
}

impl Entry {
    fn is_dead(&self) -> bool {
        self.text.strong_count() == 0
    }
}

impl Interner {
    pub fn intern(&mut self, bytes: Cow<'_, [u8]>) -> Result<Symbol, OutOfMemory> {
        let hash = FxBuildHasher.hash_one(&bytes);
        let known = (self.entries.iter_hash(hash))
            .filter(|entry| entry.hash == hash)
            .find_map(|entry| entry.text.upgrade().filter(|text| *text.bytes == *bytes));
        if let Some(text) = known {
            return Ok(Symbol(text));
        }
        let text = allocate(Text {
            charge: ExternalBytes::new(bytes.len()),
            bytes: bytes.into(),
        })?;
        self.remember(Entry {
            hash,
            text: Gc::downgrade(&text),
        });
        Ok(Symbol(text))
    }

    pub fn concatenate(&mut self, left: &Symbol, right: &Symbol) -> Result<Symbol, OutOfMemory> {
        let (left, right) = (left.bytes(), right.bytes());
        let mut bytes = Vec::new();
        (bytes.try_reserve_exact(left.len() + right.len())).map_err(|_| OutOfMemory)?;
        bytes.extend_from_slice(left);
        bytes.extend_from_slice(right);
        self.intern(bytes.into())
    }

    fn remember(&mut self, new: Entry) {
        // A string that keeps dying and coming back would otherwise pile up entries under one hash.
        let same_and_dead = |entry: &Entry| entry.hash == new.hash && entry.is_dead();
        if let Some(entry) = self.entries.find_mut(new.hash, same_and_dead) {
            return *entry = new;
        }
        if self.entries.len() >= self.prune_at {
            self.entries.retain(|entry| !entry.is_dead());
            self.prune_at = MIN_PRUNE_AT.max(2 * self.entries.len());
            self.entries
                .shrink_to(2 * self.prune_at, |entry| entry.hash);
        }
        self.entries
            .insert_unique(new.hash, new, |entry| entry.hash);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dead_strings_leave_the_heap_and_the_table() {
        let mut interner = Interner::default();
        let kept = interner.intern(b"kept".into()).unwrap();
        for number in 0..10 * MIN_PRUNE_AT {
            interner
                .intern(number.to_string().into_bytes().into())
                .unwrap();
        }
        assert_eq!(gc::stats().live_objects, 1);
        assert!(interner.entries.len() <= MIN_PRUNE_AT);
        assert!(interner.intern(b"kept".into()).unwrap() == kept);
    }

    #[test]
    fn a_string_that_comes_back_reuses_its_entry() {
        let mut interner = Interner::default();
        for _ in 0..10 {
            interner.intern(b"again".into()).unwrap();
        }
        assert_eq!(interner.entries.len(), 1);
    }
}
