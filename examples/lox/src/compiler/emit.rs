//! Appends instructions and constants to the function that is being compiled.

use super::{Compiler, FunctionKind};
use crate::code::{NameId, Op, Slot};
use crate::object::Function;

/// As in the book, where literals, names and functions share one table.
const MAX_CONSTANTS: usize = 256;

/// A place in the code that a loop goes back to.
#[derive(Clone, Copy)]
pub struct Label(usize);

/// A forward jump whose distance is not yet known.
#[must_use]
pub struct PendingJump {
    index: usize,
    op: fn(u16) -> Op,
}

impl Compiler<'_> {
    pub(super) fn emit(&mut self, op: Op) {
        self.unit.function.code.push(op);
        self.unit.function.lines.push(self.parser.previous.line);
    }

    pub(super) fn emit_default_return(&mut self) {
        self.emit(match self.unit.kind {
            FunctionKind::Initializer => Op::GetLocal(Slot(0)),
            _ => Op::Nil,
        });
        self.emit(Op::Return);
    }

    pub(super) fn label(&self) -> Label {
        Label(self.unit.function.code.len())
    }

    pub(super) fn emit_loop(&mut self, start: Label) {
        match u16::try_from(self.label().0 + 1 - start.0) {
            Ok(distance) => self.emit(Op::Loop(distance)),
            Err(_) => self.parser.error("Loop body too large."),
        }
    }

    pub(super) fn emit_jump(&mut self, op: fn(u16) -> Op) -> PendingJump {
        let index = self.label().0;
        self.emit(op(0));
        PendingJump { index, op }
    }

    /// Makes `jump` arrive at the next instruction.
    pub(super) fn land(&mut self, jump: PendingJump) {
        match u16::try_from(self.label().0 - jump.index - 1) {
            Ok(distance) => self.unit.function.code[jump.index] = (jump.op)(distance),
            Err(_) => self.parser.error("Too much code to jump over."),
        }
    }

    /// Returns the index of `item` in `pool`. It is `None` if it could not be allocated.
    pub(super) fn add_constant<T>(
        &mut self,
        item: Option<T>,
        pool: fn(&mut Function) -> &mut Vec<T>,
    ) -> u8 {
        let function = &mut self.unit.function;
        let total = function.constants.len() + function.names.len() + function.functions.len();
        if total == MAX_CONSTANTS {
            self.parser.error("Too many constants in one chunk.");
            return 0;
        }
        let index = pool(function).len() as u8;
        pool(function).extend(item);
        index
    }

    pub(super) fn add_name(&mut self, name: &[u8]) -> NameId {
        let symbol = self.intern(name);
        NameId(self.add_constant(symbol, |function| &mut function.names))
    }
}
