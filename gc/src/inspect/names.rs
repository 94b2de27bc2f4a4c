//! The names of types and of edges.

use crate::heap::{AddressHash, FieldSpan};
use std::collections::{HashMap, HashSet};

/// A path through more nested fields than this is named by its start.
const LONGEST_PATH: usize = 8;

/// What to call some types: by their short names, but in full where two would be called the same.
#[derive(Default)]
pub(super) struct TypeNames(HashMap<&'static str, String>);

impl TypeNames {
    pub fn new(types: impl IntoIterator<Item = &'static str>) -> TypeNames {
        let (mut by_short_name, mut names) = (HashMap::new(), HashMap::new());
        for full in HashSet::<&str>::from_iter(types) {
            match by_short_name.insert(short_type_name(full), full) {
                Some(namesake) => names.extend([full, namesake].map(|full| (full, full.into()))),
                None => _ = names.insert(full, short_type_name(full)),
            }
        }
        TypeNames(names)
    }

    pub fn of(&self, full: &str) -> String {
        (self.0.get(full).cloned()).unwrap_or_else(|| short_type_name(full))
    }
}

/// A type's name without its modules: `Vec<Edit>` for `alloc::vec::Vec<app::Edit>`.
fn short_type_name(full: &str) -> String {
    let in_module_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '{' | '}');
    let pieces = full.split_inclusive("::").map(|piece| {
        let with_module = piece.strip_suffix("::");
        with_module.map_or(piece, |start| start.trim_end_matches(in_module_name))
    });
    pieces.collect()
}

/// For keys that are addresses and small numbers, which no user chooses.
pub(super) type WordMap<K, V> = HashMap<K, V, AddressHash>;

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
        let key = (outer, field.as_ptr().addr(), field.len());
        *self.known.entry(key).or_insert_with(|| {
            let dot = if outer == Label::NONE { "" } else { "." };
            let name = format!("{}{dot}{field}", self.names[outer.0]);
            self.names.push(name);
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
