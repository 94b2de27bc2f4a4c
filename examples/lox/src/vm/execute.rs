//! The instruction loop.

use super::{BYTES_PER_REPEAT, Frame, Transfer, Vm};
use crate::code::{Capture, NameId, Op, Slot, UpvalueId};
use crate::error::{Fault, OutOfMemory};
use crate::heap::{Gc, allocate};
use crate::object::{Closure, Function};
use crate::strings::Symbol;
use crate::value::Value;
use smallvec::SmallVec;
use std::io::Write;

impl<W: Write> Vm<W> {
    /// Runs `frame` until it calls, returns or fails.
    #[inline(always)]
    pub(super) fn execute(&mut self, frame: &mut Frame) -> Result<Transfer, Fault> {
        let closure = &*frame.closure;
        let function = &*closure.function;
        let base = frame.base;
        let name = |id: NameId| &function.names[usize::from(id.0)];
        let upvalue = |id: UpvalueId| &closure.upvalues[usize::from(id.0)];
        let local = |slot: Slot| base + usize::from(slot.0);
        loop {
            let op = function.code[frame.next];
            frame.next += 1;
            match op {
                Op::Constant(id) => self
                    .stack
                    .push(function.constants[usize::from(id.0)].clone()),
                Op::Nil => self.stack.push(Value::Nil),
                Op::Bool(value) => self.stack.push(Value::from(value)),
                Op::Pop => drop(self.stack.pop()),

                Op::GetLocal(slot) => self.stack.push(self.stack.values[local(slot)].clone()),
                Op::SetLocal(slot) => self.stack.values[local(slot)] = self.stack.top().clone(),
                Op::GetUpvalue(id) => self.stack.push(self.stack.read(upvalue(id))),
                Op::SetUpvalue(id) => {
                    let value = self.stack.top().clone();
                    self.stack.write(upvalue(id), value);
                }
                Op::CloseUpvalue => self.stack.unwind(self.stack.index_under(0)),
                Op::DefineGlobal(id) => {
                    self.globals
                        .borrow_mut()
                        .insert(name(id).clone(), self.stack.pop());
                }
                Op::GetGlobal(id) => match self.globals.borrow().get(name(id)) {
                    Some(value) => self.stack.push(value.clone()),
                    None => return Err(undefined(name(id))),
                },
                Op::SetGlobal(id) => match self.globals.borrow_mut().get_mut(name(id)) {
                    Some(value) => *value = self.stack.top().clone(),
                    None => return Err(undefined(name(id))),
                },

                Op::Equal => {
                    let right = self.stack.pop();
                    let left = self.stack.top();
                    *left = Value::from(*left == right);
                }
                Op::Greater => self.calculate(|a, b| a > b)?,
                Op::Less => self.calculate(|a, b| a < b)?,
                Op::Add => self.add()?,
                Op::Subtract => self.calculate(|a, b| a - b)?,
                Op::Multiply => self.calculate(|a, b| a * b)?,
                Op::Divide => self.calculate(|a, b| a / b)?,
                Op::Not => *self.stack.top() = Value::from(!self.stack.top().is_truthy()),
                Op::Negate => match self.stack.top() {
                    &mut Value::Number(number) => *self.stack.top() = Value::from(-number.get()),
                    _ => return Err(Fault::NotANumber),
                },
                Op::Print => self.stack.pop().print(&mut self.output)?,

                Op::Jump(distance) => frame.next += usize::from(distance),
                Op::JumpUnless(distance) => {
                    if !self.stack.pop().is_truthy() {
                        frame.next += usize::from(distance);
                    }
                }
                Op::And(distance) | Op::Or(distance) => {
                    if self.stack.top().is_truthy() == matches!(op, Op::Or(_)) {
                        frame.next += usize::from(distance);
                    } else {
                        self.stack.pop();
                    }
                }
                Op::Loop(distance) => {
                    self.soft_limit.allow_for(BYTES_PER_REPEAT)?;
                    frame.next -= usize::from(distance);
                }

                Op::Call { arguments } => {
                    if let Some(callee) = self.call(arguments)? {
                        return Ok(Transfer::Call(callee));
                    }
                }
                Op::Invoke {
                    name: id,
                    arguments,
                } => {
                    if let Some(callee) = self.invoke(name(id), arguments)? {
                        return Ok(Transfer::Call(callee));
                    }
                }
                Op::InvokeSuper {
                    name: id,
                    arguments,
                } => {
                    let method = self.pop_super_method(name(id))?;
                    return self.enter(method, arguments).map(Transfer::Call);
                }
                Op::Return => {
                    let result = self.stack.pop();
                    self.stack.unwind(base);
                    self.stack.push(result);
                    return Ok(Transfer::Return);
                }
                Op::Closure(id) => {
                    self.push_closure(&function.functions[usize::from(id.0)], closure, base)?;
                }

                Op::Class(id) => self.push_class(name(id))?,
                Op::Inherit => self.inherit()?,
                Op::Method(id) => self.define_method(name(id)),
                Op::GetProperty(id) => self.get_property(name(id))?,
                Op::SetProperty(id) => self.set_property(name(id))?,
                Op::GetSuper(id) => {
                    let method = self.pop_super_method(name(id))?;
                    self.bind(method)?;
                }
            }
        }
    }

    /// Replaces the two numbers on top of the stack with `operator`'s result.
    #[inline(always)]
    fn calculate<R: Into<Value>>(&mut self, operator: impl Fn(f64, f64) -> R) -> Result<(), Fault> {
        let [.., Value::Number(left), Value::Number(right)] = self.stack.values[..] else {
            return Err(Fault::NotNumbers);
        };
        self.stack.pop();
        *self.stack.top() = operator(left.get(), right.get()).into();
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self) -> Result<(), Fault> {
        match &mut self.stack.values[..] {
            [.., Value::Number(_), Value::Number(_)] => self.calculate(|a, b| a + b),
            [.., Value::String(left), Value::String(right)] => {
                *left = self.strings.concatenate(left, right)?;
                let length = left.bytes().len();
                self.stack.pop();
                self.soft_limit.allow_for(length)
            }
            _ => Err(Fault::NotAddable),
        }
    }

    /// Makes a closure of `function`, in the frame that runs `outer` from `base`.
    fn push_closure(
        &mut self,
        function: &Gc<Function>,
        outer: &Closure,
        base: usize,
    ) -> Result<(), OutOfMemory> {
        let mut upvalues = SmallVec::with_capacity(function.captures.len());
        for capture in &function.captures {
            upvalues.push(match capture {
                Capture::Local(slot) => self.stack.capture(base + usize::from(slot.0))?,
                Capture::Upvalue(id) => outer.upvalues[usize::from(id.0)].clone(),
            });
        }
        let function = function.clone();
        self.stack
            .push(Value::Closure(allocate(Closure { function, upvalues })?));
        Ok(())
    }
}

#[cold]
fn undefined(name: &Symbol) -> Fault {
    Fault::UndefinedVariable(name.to_string())
}
