//! The value stack, and the upvalues that point into it.

use crate::error::OutOfMemory;
use crate::heap::{Gc, allocate};
use crate::object::Upvalue;
use crate::value::Value;
use std::cell::RefCell;

const BALANCED: &str = "compiled code pops only what it has pushed";

#[derive(Default)]
pub struct Stack {
    pub values: Vec<Value>,
    /// With the index of the value that each one stands for, in ascending order.
    open_upvalues: Vec<(usize, Gc<RefCell<Upvalue>>)>,
}

impl Stack {
    #[inline]
    pub fn push(&mut self, value: Value) {
        self.values.push(value);
    }

    #[inline]
    pub fn pop(&mut self) -> Value {
        self.values.pop().expect(BALANCED)
    }

    #[inline]
    pub fn top(&mut self) -> &mut Value {
        self.values.last_mut().expect(BALANCED)
    }

    /// The index of the value that has `above` values on top of it.
    #[inline]
    pub fn index_under(&self, above: u8) -> usize {
        self.values.len() - 1 - usize::from(above)
    }

    /// The upvalue for the variable at `index`, which every closure over it shares.
    pub fn capture(&mut self, index: usize) -> Result<Gc<RefCell<Upvalue>>, OutOfMemory> {
        match self
            .open_upvalues
            .binary_search_by_key(&index, |open| open.0)
        {
            Ok(position) => Ok(self.open_upvalues[position].1.clone()),
            Err(position) => {
                let upvalue = allocate(RefCell::new(Upvalue::Open(index)))?;
                self.open_upvalues
                    .insert(position, (index, upvalue.clone()));
                Ok(upvalue)
            }
        }
    }

    #[inline]
    pub fn read(&self, upvalue: &RefCell<Upvalue>) -> Value {
        match &*upvalue.borrow() {
            Upvalue::Open(index) => self.values[*index].clone(),
            Upvalue::Closed(value) => value.clone(),
        }
    }

    #[inline]
    pub fn write(&mut self, upvalue: &RefCell<Upvalue>, value: Value) {
        match &mut *upvalue.borrow_mut() {
            Upvalue::Open(index) => self.values[*index] = value,
            Upvalue::Closed(old) => *old = value,
        }
    }

    /// Pops down to `length` values. The captured ones move into their upvalues.
    #[inline]
    pub fn unwind(&mut self, length: usize) {
        while (self.open_upvalues.last()).is_some_and(|open| open.0 >= length) {
            let (index, upvalue) = self.open_upvalues.pop().expect("there is a last one");
            // A function that captures itself has no value yet if its closure could not be made.
            let value = self
                .values
                .get_mut(index)
                .map_or(Value::Nil, |value| std::mem::replace(value, Value::Nil));
            *upvalue.borrow_mut() = Upvalue::Closed(value);
        }
        self.values.truncate(length);
    }
}
