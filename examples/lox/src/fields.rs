//! An instance's fields. The first few are inline, so that a small instance is one allocation.

use crate::heap::{ExternalBytes, has_hard_limit};
use crate::strings::{Symbol, Table};
use crate::value::Value;
use gc::Trace;

#[derive(Default, Trace)]
pub struct Fields {
    /// Filled from the front.
    first: [Option<(Symbol, Value)>; 3],
    rest: Option<Box<Overflow>>,
}

#[derive(Trace)]
struct Overflow {
    table: Table<Value>,
    /// Makes the table count towards `--max-heap`. For all else, tracing measures it.
    charge: ExternalBytes,
}

impl Fields {
    pub fn get(&self, name: &Symbol) -> Option<Value> {
        match self.first.iter().flatten().find(|(key, _)| key == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.rest.as_ref()?.table.get(name).cloned(),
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
        let rest = self.rest.get_or_insert_with(|| {
            Box::new(Overflow {
                table: Table::default(),
                charge: ExternalBytes::new(0),
            })
        });
        if rest.table.insert(name.clone(), value).is_none() && has_hard_limit() {
            let entries = rest.table.capacity() * size_of::<(Symbol, Value)>();
            rest.charge.set(size_of::<Overflow>() + entries);
        }
    }
}
