//! Classes, methods and properties.

use super::Vm;
use crate::error::{Fault, OutOfMemory};
use crate::heap::{Gc, allocate};
use crate::object::{BoundMethod, Class, Closure};
use crate::strings::Symbol;
use crate::value::Value;
use std::cell::RefCell;

#[inline]
pub fn find_method(class: &Class, name: &Symbol) -> Result<Gc<Closure>, Fault> {
    class
        .method(name)
        .ok_or_else(|| Fault::UndefinedProperty(name.to_string()))
}

impl<W> Vm<W> {
    pub(super) fn push_class(&mut self, name: &Symbol) -> Result<(), OutOfMemory> {
        let class = allocate(Class {
            name: name.clone(),
            methods: RefCell::default(),
        })?;
        self.stack.push(Value::Class(class));
        Ok(())
    }

    /// Pops a class, and gives it the methods of the superclass under it.
    pub(super) fn inherit(&mut self) -> Result<(), Fault> {
        let (Value::Class(subclass), Value::Class(superclass)) =
            (self.stack.pop(), self.stack.top())
        else {
            return Err(Fault::NotASuperclass);
        };
        let inherited = superclass.methods.borrow().clone();
        subclass.methods.replace(inherited);
        Ok(())
    }

    /// Pops a closure into the class under it.
    pub(super) fn define_method(&mut self, name: &Symbol) {
        let (Value::Closure(method), Value::Class(class)) = (self.stack.pop(), self.stack.top())
        else {
            unreachable!("a method is compiled right after its class");
        };
        class.methods.borrow_mut().insert(name.clone(), method);
    }

    pub(super) fn pop_super_method(&mut self, name: &Symbol) -> Result<Gc<Closure>, Fault> {
        let Value::Class(superclass) = self.stack.pop() else {
            unreachable!("`inherit` checked the superclass");
        };
        find_method(&superclass, name)
    }

    /// Replaces the instance on top of the stack with `method`, bound to it.
    pub(super) fn bind(&mut self, method: Gc<Closure>) -> Result<(), OutOfMemory> {
        let Value::Instance(receiver) = self.stack.pop() else {
            unreachable!("only an instance has methods");
        };
        self.stack.push(Value::BoundMethod(allocate(BoundMethod {
            receiver,
            method,
        })?));
        Ok(())
    }

    #[inline]
    pub(super) fn get_property(&mut self, name: &Symbol) -> Result<(), Fault> {
        let top = self.stack.top();
        let Value::Instance(instance) = top else {
            return Err(Fault::NoProperties);
        };
        let field = instance.fields.borrow().get(name);
        match field {
            Some(value) => *top = value,
            None => {
                let method = find_method(&instance.class, name)?;
                self.bind(method)?;
            }
        }
        Ok(())
    }

    /// Pops a value into the instance under it, and leaves the value in the instance's place.
    #[inline]
    pub(super) fn set_property(&mut self, name: &Symbol) -> Result<(), Fault> {
        let value = self.stack.pop();
        let top = self.stack.top();
        let Value::Instance(instance) = top else {
            return Err(Fault::NoFields);
        };
        instance.fields.borrow_mut().set(name, value.clone());
        *top = value;
        Ok(())
    }
}
