//! Calls. The callee or receiver is on the stack, under its arguments, and becomes slot zero.

use super::classes::find_method;
use super::{BYTES_PER_REPEAT, Frame, Vm};
use crate::error::Fault;
use crate::heap::{Gc, allocate};
use crate::object::{Closure, Instance};
use crate::strings::Symbol;
use crate::value::Value;
use std::cell::RefCell;

/// The book's limit, the top level included.
const MAX_FRAMES: usize = 64;

impl<W> Vm<W> {
    /// Returns the frame to run, or `None` if the result is already on the stack.
    #[inline]
    pub(super) fn call(&mut self, arguments: u8) -> Result<Option<Frame>, Fault> {
        let base = self.stack.index_under(arguments);
        let slot_zero = &mut self.stack.values[base];
        let closure = match std::mem::replace(slot_zero, Value::Nil) {
            Value::Closure(closure) => closure,
            Value::BoundMethod(bound) => {
                *slot_zero = Value::Instance(bound.receiver.clone());
                bound.method.clone()
            }
            Value::Class(class) => {
                let initializer = class.method(&self.init);
                let fields = RefCell::default();
                *slot_zero = Value::Instance(allocate(Instance { class, fields })?);
                match initializer {
                    Some(initializer) => initializer,
                    None => return check_arity(0, arguments).map(|()| None),
                }
            }
            Value::Clock => {
                *slot_zero = Value::from(self.started.elapsed().as_secs_f64());
                self.stack.unwind(base + 1);
                return Ok(None);
            }
            _ => return Err(Fault::NotCallable),
        };
        self.enter(closure, arguments).map(Some)
    }

    /// `receiver.name(arguments)`, with no bound method in between.
    #[inline]
    pub(super) fn invoke(&mut self, name: &Symbol, arguments: u8) -> Result<Option<Frame>, Fault> {
        let base = self.stack.index_under(arguments);
        let Value::Instance(receiver) = &self.stack.values[base] else {
            return Err(Fault::NoMethods);
        };
        let field = receiver.fields.borrow().get(name);
        match field {
            Some(callee) => {
                self.stack.values[base] = callee;
                self.call(arguments)
            }
            None => {
                let method = find_method(&receiver.class, name)?;
                self.enter(method, arguments).map(Some)
            }
        }
    }

    #[inline]
    pub(super) fn enter(&mut self, closure: Gc<Closure>, arguments: u8) -> Result<Frame, Fault> {
        check_arity(closure.function.arity, arguments)?;
        if self.callers.len() + 1 == MAX_FRAMES {
            return Err(Fault::StackOverflow);
        }
        self.soft_limit.allow_for(BYTES_PER_REPEAT)?;
        let base = self.stack.index_under(arguments);
        Ok(Frame {
            closure,
            next: 0,
            base,
        })
    }
}

#[inline]
fn check_arity(expected: u8, given: u8) -> Result<(), Fault> {
    if expected == given {
        Ok(())
    } else {
        Err(Fault::Arity { expected, given })
    }
}
