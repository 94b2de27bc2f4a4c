//! The heap objects, strings aside. The derives are all that the collector needs to know of them.

use crate::code::{Capture, Op};
use crate::fields::Fields;
use crate::heap::{Gc, Trace};
use crate::strings::{Symbol, Table};
use crate::value::Value;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::fmt;

/// It reaches only strings and the functions written inside it, so it is in no cycle.
#[derive(Default, Trace)]
#[trace(acyclic)]
pub struct Function {
    /// `None` for the top level of a script.
    pub name: Option<Symbol>,
    pub arity: u8,
    pub code: Vec<Op>,
    /// The source line of each instruction.
    pub lines: Vec<usize>,
    pub captures: Vec<Capture>,
    pub constants: Vec<Value>,
    pub names: Vec<Symbol>,
    pub functions: Vec<Gc<Function>>,
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "<fn {name}>"),
            None => write!(f, "<script>"),
        }
    }
}

#[derive(Trace)]
pub struct Closure {
    pub function: Gc<Function>,
    pub upvalues: SmallVec<[Gc<RefCell<Upvalue>>; 2]>,
}

/// A captured variable.
#[derive(Trace)]
pub enum Upvalue {
    /// It is still on the stack, at this index.
    Open(usize),
    Closed(Value),
}

#[derive(Trace)]
pub struct Class {
    pub name: Symbol,
    pub methods: RefCell<Table<Gc<Closure>>>,
}

impl Class {
    pub fn method(&self, name: &Symbol) -> Option<Gc<Closure>> {
        self.methods.borrow().get(name).cloned()
    }
}

#[derive(Trace)]
pub struct Instance {
    pub class: Gc<Class>,
    pub fields: RefCell<Fields>,
}

#[derive(Trace)]
pub struct BoundMethod {
    pub receiver: Gc<Instance>,
    pub method: Gc<Closure>,
}
