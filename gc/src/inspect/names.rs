//! The names of types and of edges.

use crate::heap::FieldSpan;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// A path through more nested fields than this is named by its start.
const LONGEST_PATH: usize = 8;

/// What to call some types: by their short names, but in full where two would be called the same.
pub(super) struct TypeNames(HashMap<&'static str, String>);

impl TypeNames {
    pub fn new(types: impl IntoIterator<Item = &'static str>) -> TypeNames {
        let mut by_short_name = HashMap::<_, Vec<_>>::new();
        for full in HashSet::<&str>::from_iter(types) {
            (by_short_name.entry(short_type_name(full)).or_default()).push(full);
        }
        let mut names = HashMap::new();
        for (short, types) in by_short_name {
            match types[..] {
                [only] => _ = names.insert(only, short),
                _ => names.extend(types.into_iter().map(|full| (full, full.into()))),
            }
        }
        TypeNames(names)
    }

    pub fn of(&self, full: &str) -> Cow<'_, str> {
        (self.0.get(full)).map_or_else(|| short_type_name(full).into(), Cow::from)
    }
}

/// A type's name without its modules: `Vec<Edit>` for `alloc::vec::Vec<app::Edit>`.
pub(super) fn short_type_name(full: &str) -> String {
    let mut short = String::new();
    let mut segments = full.split("::").peekable();
    while let Some(segment) = segments.next() {
        let module = |c: char| c.is_alphanumeric() || matches!(c, '_' | '{' | '}');
        short += if segments.peek().is_some() {
            segment.trim_end_matches(module)
        } else {
            segment
        };
    }
    short
}

/// Hashes addresses and small numbers, which no user chooses, in a few cycles.
#[derive(Default)]
pub(super) struct WordHasher(u64);

pub(super) type WordMap<K, V> = HashMap<K, V, BuildHasherDefault<WordHasher>>;

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    fn write_usize(&mut self, word: usize) {
        self.0 = (self.0 ^ word as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// One of a snapshot's edge names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label(usize);

impl Label {
    pub const NONE: Label = Label(0);
    /// From a key to its entry in a `WeakMap`.
    pub const KEY: Label = Label(1);
}

#[derive(Clone)]
pub(super) struct Labels {
    names: Vec<String>,
    /// By the label of the enclosing field, and the address and length of the field's own name.
    known: WordMap<(Label, usize, usize), Label>,
}

impl Labels {
    pub fn new() -> Labels {
        Labels {
            names: vec![String::new(), "(WeakMap key)".into()],
            known: WordMap::default(),
        }
    }

    pub fn name(&self, label: Label) -> Option<&str> {
        (label != Label::NONE).then(|| self.names[label.0].as_str())
    }

    fn within(&mut self, outer: Label, field: &'static str) -> Label {
        *self
            .known
            .entry((outer, field.as_ptr().addr(), field.len()))
            .or_insert_with(|| {
                let dot = if outer == Label::NONE { "" } else { "." };
                self.names
                    .push(format!("{}{dot}{field}", self.names[outer.0]));
                Label(self.names.len() - 1)
            })
    }

    /// Gives `each` the index and label of one object's edges, from the last to the first.
    pub fn assign(
        &mut self,
        edges: usize,
        fields: &[FieldSpan],
        mut each: impl FnMut(usize, Label),
    ) {
        // Backwards, a field comes before those inside it.
        let mut fields = fields.iter().rev().peekable();
        let mut enclosing = [(0, Label::NONE); LONGEST_PATH + 1];
        let mut depth = 0;
        for edge in (0..edges).rev() {
            while enclosing[depth].0 > edge {
                depth -= 1;
            }
            while let Some(field) = fields.next_if(|field| field.edges.end > edge) {
                if depth < LONGEST_PATH {
                    let label = self.within(enclosing[depth].1, field.name);
                    depth += 1;
                    enclosing[depth] = (field.edges.start, label);
                }
            }
            each(edge, enclosing[depth].1);
        }
    }
}
