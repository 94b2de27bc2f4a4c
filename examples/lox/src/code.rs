//! The instruction set.

use crate::heap::Trace;

/// An index into a function's `constants`.
#[derive(Clone, Copy)]
pub struct ConstantId(pub u8);

/// An index into a function's `names`.
#[derive(Clone, Copy)]
pub struct NameId(pub u8);

/// An index into a function's `functions`.
#[derive(Clone, Copy)]
pub struct FunctionId(pub u8);

/// A place on the stack, counted from the base of the frame.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(pub u8);

/// An index into a closure's `upvalues`.
#[derive(Clone, Copy, PartialEq)]
pub struct UpvalueId(pub u8);

/// Where a new closure finds a variable, in the frame that makes it.
#[derive(Clone, Copy, PartialEq, Trace)]
#[trace(skip)]
pub enum Capture {
    Local(Slot),
    Upvalue(UpvalueId),
}

/// Jumps count instructions from the one that follows them.
#[derive(Clone, Copy, Trace)]
#[trace(skip)]
pub enum Op {
    Constant(ConstantId),
    Nil,
    Bool(bool),
    Pop,
    GetLocal(Slot),
    SetLocal(Slot),
    GetUpvalue(UpvalueId),
    SetUpvalue(UpvalueId),
    CloseUpvalue,
    DefineGlobal(NameId),
    GetGlobal(NameId),
    SetGlobal(NameId),
    GetProperty(NameId),
    SetProperty(NameId),
    GetSuper(NameId),
    Equal,
    Greater,
    Less,
    Add,
    Subtract,
    Multiply,
    Divide,
    Not,
    Negate,
    Print,
    Jump(u16),
    /// Pops a condition.
    JumpUnless(u16),
    /// Jumps if the top value is false, and otherwise pops it.
    And(u16),
    /// Jumps if the top value is true, and otherwise pops it.
    Or(u16),
    Loop(u16),
    Call {
        arguments: u8,
    },
    Invoke {
        name: NameId,
        arguments: u8,
    },
    InvokeSuper {
        name: NameId,
        arguments: u8,
    },
    Return,
    Closure(FunctionId),
    Class(NameId),
    Inherit,
    Method(NameId),
}
