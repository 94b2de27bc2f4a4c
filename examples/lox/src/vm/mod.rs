//! The virtual machine. Its fields are the roots: each handle in them keeps its object alive.

mod calls;
mod classes;
mod execute;
mod stack;
#[cfg(test)]
mod tests;

use crate::compiler::compile;
use crate::error::{Error, Fault, OutOfMemory};
use crate::heap::{Gc, Root, SoftLimit, allocate};
use crate::object::Closure;
use crate::strings::{Interner, Symbol, Table};
use crate::value::Value;
use smallvec::SmallVec;
use stack::Stack;
use std::cell::RefCell;
use std::io::Write;
use std::time::Instant;

/// What a call, or a round of a loop, is taken to allocate. No script runs for long without either.
const BYTES_PER_REPEAT: usize = 64;

pub struct Vm<W> {
    stack: Stack,
    /// The frames that wait for the running one, outermost first.
    callers: Vec<Frame>,
    /// As a `Root`, it is where a collection stops looking, and has a name in heap snapshots.
    globals: Root<RefCell<Table<Value>>>,
    strings: Interner,
    init: Symbol,
    soft_limit: SoftLimit,
    started: Instant,
    output: W,
}

/// A call in progress.
struct Frame {
    closure: Gc<Closure>,
    /// The index of the next instruction.
    next: usize,
    /// The index on the stack of slot zero.
    base: usize,
}

impl Frame {
    fn describe(&self) -> String {
        let function = &self.closure.function;
        let line = function.lines[self.next - 1];
        match &function.name {
            Some(name) => format!("[line {line}] in {name}()"),
            None => format!("[line {line}] in script"),
        }
    }
}

/// Why a frame stopped running.
enum Transfer {
    Call(Frame),
    Return,
}

impl<W: Write> Vm<W> {
    pub fn new(output: W) -> Result<Self, OutOfMemory> {
        let mut strings = Interner::default();
        let globals = Table::from_iter([(strings.intern(b"clock".into())?, Value::Clock)]);
        Ok(Self {
            stack: Stack::default(),
            callers: Vec::new(),
            globals: Root::named(allocate(RefCell::new(globals))?, "globals"),
            init: strings.intern(b"init".into())?,
            strings,
            soft_limit: SoftLimit::default(),
            started: Instant::now(),
            output,
        })
    }

    /// Compiles and runs `source`. The globals stay for the next call, even after an error.
    pub fn interpret(&mut self, source: &[u8]) -> Result<(), Error> {
        let function = compile(source, &mut self.strings)?;
        let closure = allocate(Closure {
            function,
            upvalues: SmallVec::new(),
        })?;
        self.stack.push(Value::Nil);
        let result = self.run(Frame {
            closure,
            next: 0,
            base: 0,
        });
        self.stack.unwind(0);
        result.and(self.output.flush().map_err(Error::Output))
    }

    fn run(&mut self, mut frame: Frame) -> Result<(), Error> {
        loop {
            match self.execute(&mut frame) {
                Ok(Transfer::Call(callee)) => {
                    self.callers.push(std::mem::replace(&mut frame, callee))
                }
                Ok(Transfer::Return) => match self.callers.pop() {
                    Some(caller) => frame = caller,
                    None => return Ok(()),
                },
                Err(fault) => {
                    let frames = self.callers.drain(..).chain([frame]).rev();
                    let trace = frames.map(|frame| frame.describe()).collect();
                    return Err(match fault {
                        Fault::Output(cause) => Error::Output(cause),
                        fault => Error::Runtime(fault, trace),
                    });
                }
            }
        }
    }
}
