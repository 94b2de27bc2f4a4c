//! Scopes, and the resolution of a name to a local, an upvalue or a global.

use super::{Compiler, Unit};
use crate::code::{Capture, NameId, Op, Slot, UpvalueId};

const MAX_LOCALS: usize = 256;

pub struct Local<'a> {
    name: &'a [u8],
    /// `None` until its initializer has been compiled.
    depth: Option<usize>,
    captured: bool,
}

impl<'a> Local<'a> {
    pub fn new(name: &'a [u8], depth: Option<usize>) -> Self {
        Self {
            name,
            depth,
            captured: false,
        }
    }
}

/// A variable that has a name, and is waiting for its value.
#[must_use]
pub enum Declared {
    Local,
    Global(NameId),
}

#[derive(Clone, Copy)]
pub enum Variable {
    Local(Slot),
    Upvalue(UpvalueId),
    Global(NameId),
}

impl Variable {
    pub fn get(self) -> Op {
        match self {
            Self::Local(slot) => Op::GetLocal(slot),
            Self::Upvalue(index) => Op::GetUpvalue(index),
            Self::Global(name) => Op::GetGlobal(name),
        }
    }

    pub fn set(self) -> Op {
        match self {
            Self::Local(slot) => Op::SetLocal(slot),
            Self::Upvalue(index) => Op::SetUpvalue(index),
            Self::Global(name) => Op::SetGlobal(name),
        }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn begin_scope(&mut self) {
        self.unit.scope_depth += 1;
    }

    pub(super) fn end_scope(&mut self) {
        self.unit.scope_depth -= 1;
        let depth = Some(self.unit.scope_depth);
        while (self.unit.locals.last()).is_some_and(|local| local.depth > depth) {
            let local = self.unit.locals.pop().expect("there is a last one");
            self.emit(if local.captured {
                Op::CloseUpvalue
            } else {
                Op::Pop
            });
        }
    }

    pub(super) fn declare(&mut self, name: &'a [u8]) -> Declared {
        let depth = self.unit.scope_depth;
        if depth == 0 {
            return Declared::Global(self.add_name(name));
        }
        let taken = (self.unit.locals.iter().rev())
            .take_while(|local| local.depth.is_none_or(|own| own == depth))
            .any(|local| local.name == name);
        if taken {
            self.parser
                .error("Already a variable with this name in this scope.");
        }
        if self.unit.locals.len() == MAX_LOCALS {
            self.parser.error("Too many local variables in function.");
        } else {
            self.unit.locals.push(Local::new(name, None));
        }
        Declared::Local
    }

    /// Lets the code that follows use the variable that was declared last.
    pub(super) fn make_visible(&mut self, declared: &Declared) {
        if let (Declared::Local, Some(local)) = (declared, self.unit.locals.last_mut()) {
            local.depth = Some(self.unit.scope_depth);
        }
    }

    /// Gives a variable the value on top of the stack. A local simply stays there.
    pub(super) fn define(&mut self, declared: Declared) {
        self.make_visible(&declared);
        if let Declared::Global(name) = declared {
            self.emit(Op::DefineGlobal(name));
        }
    }

    pub(super) fn load(&mut self, name: &[u8]) {
        let variable = self.resolve(name);
        self.emit(variable.get());
    }

    pub(super) fn resolve(&mut self, name: &[u8]) -> Variable {
        let innermost = self.enclosing.len();
        let found = (0..=innermost).rev().find_map(|level| {
            let locals = &self.unit_at(level).locals;
            Some((level, locals.iter().rposition(|local| local.name == name)?))
        });
        let Some((owner, index)) = found else {
            return Variable::Global(self.add_name(name));
        };
        let local = &mut self.unit_at(owner).locals[index];
        local.captured |= owner != innermost;
        if local.depth.is_none() {
            self.parser
                .error("Can't read local variable in its own initializer.");
        }
        // Each function on the way in passes the variable on to the next.
        let mut source = Capture::Local(Slot(index as u8));
        for level in owner + 1..=innermost {
            source = Capture::Upvalue(self.capture(level, source));
        }
        match source {
            Capture::Local(slot) => Variable::Local(slot),
            Capture::Upvalue(index) => Variable::Upvalue(index),
        }
    }

    fn capture(&mut self, level: usize, source: Capture) -> UpvalueId {
        let captures = &mut self.unit_at(level).function.captures;
        let known = captures.iter().position(|&capture| capture == source);
        let Ok(index) = u8::try_from(known.unwrap_or(captures.len())) else {
            self.parser.error("Too many closure variables in function.");
            return UpvalueId(0);
        };
        if known.is_none() {
            captures.push(source);
        }
        UpvalueId(index)
    }

    /// The function that is nested `level` deep in the script.
    fn unit_at(&mut self, level: usize) -> &mut Unit<'a> {
        self.enclosing.get_mut(level).unwrap_or(&mut self.unit)
    }
}
