//! A single-pass compiler. An unfinished function is a plain Rust value, so the handles in it are
//! roots, and a collection may happen at any allocation.

mod declarations;
mod emit;
mod expressions;
mod parser;
mod statements;
mod variables;

use crate::error::{Error, OutOfMemory};
use crate::heap::{Gc, allocate};
use crate::object::Function;
use crate::scanner::Kind;
use crate::strings::{Interner, Symbol};
use parser::Parser;
use variables::Local;

/// The compiler recurses over nested source. This keeps it well inside the main thread's stack.
const MAX_NESTING: usize = 1000;

pub fn compile(source: &[u8], strings: &mut Interner) -> Result<Gc<Function>, Error> {
    let mut compiler = Compiler {
        parser: Parser::new(source),
        strings,
        unit: Unit::new(FunctionKind::Script, None),
        enclosing: Vec::new(),
        class: None,
        nesting: 0,
        out_of_memory: false,
    };
    while !compiler.parser.eat(Kind::End) {
        compiler.declaration();
    }
    compiler.emit_default_return();

    let errors = compiler.parser.into_errors();
    if !errors.is_empty() {
        Err(Error::Compile(errors))
    } else if compiler.out_of_memory {
        Err(OutOfMemory.into())
    } else {
        Ok(allocate(compiler.unit.function)?)
    }
}

struct Compiler<'a> {
    parser: Parser<'a>,
    strings: &'a mut Interner,
    unit: Unit<'a>,
    /// The functions that `unit` is nested in, outermost first.
    enclosing: Vec<Unit<'a>>,
    /// The innermost class that is being compiled.
    class: Option<ClassKind>,
    nesting: usize,
    out_of_memory: bool,
}

/// A function that is being compiled.
struct Unit<'a> {
    function: Function,
    kind: FunctionKind,
    locals: Vec<Local<'a>>,
    scope_depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum FunctionKind {
    Script,
    Function,
    Method,
    Initializer,
}

#[derive(Clone, Copy)]
enum ClassKind {
    Base,
    Subclass,
}

impl Unit<'_> {
    fn new(kind: FunctionKind, name: Option<Symbol>) -> Self {
        let slot_zero: &[u8] = match kind {
            FunctionKind::Method | FunctionKind::Initializer => b"this",
            FunctionKind::Script | FunctionKind::Function => b"",
        };
        Self {
            function: Function {
                name,
                ..Function::default()
            },
            kind,
            locals: vec![Local::new(slot_zero, Some(0))],
            scope_depth: 0,
        }
    }
}

impl Compiler<'_> {
    /// Every recursion in the grammar passes through here.
    fn nested(&mut self, compile: impl FnOnce(&mut Self)) {
        if self.nesting == MAX_NESTING {
            self.parser.give_up("Too much nesting.");
            return;
        }
        self.nesting += 1;
        compile(self);
        self.nesting -= 1;
    }

    /// Notes a failed allocation. The code is then never run, so the caller may leave a gap in it.
    fn allocated<T>(&mut self, result: Result<T, OutOfMemory>) -> Option<T> {
        self.out_of_memory |= result.is_err();
        result.ok()
    }

    fn intern(&mut self, text: &[u8]) -> Option<Symbol> {
        let symbol = self.strings.intern(text.into());
        self.allocated(symbol)
    }
}
