//! An instance's fields. The first few are inline, so that a small instance is one allocation.

use crate::heap::Trace;
use crate::strings::{Symbol, Table};
use crate::value::Value;

#[derive(Default, Trace)]
pub struct Fields {
    /// Filled from the front.
    first: [Option<(Symbol, Value)>; 3],
    rest: Option<Box<Table<Value>>>,
}

impl Fields {
    pub fn get(&self, name: &Symbol) -> Option<Value> {
        match self.first.iter().flatten().find(|(key, _)| key == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.rest.as_ref()?.get(name).cloned(),
        }
    }

    pub fn set(&mut self, name: &Symbol, value: Value) {
        for field in &mut self.first {
            match field {
                Some((key, old)) if key == name => return *old = value,
                Some(_) => {}
                None => return *field = Some((name.clone(), value)),
            }
        }
        (self.rest.get_or_insert_default()).insert(name.clone(), value);
    }
}
