//! Variables, functions and classes.

use super::variables::Declared;
use super::{ClassKind, Compiler, FunctionKind, Unit};
use crate::code::{FunctionId, Op};
use crate::heap::allocate;
use crate::scanner::Kind;

impl Compiler<'_> {
    pub(super) fn declaration(&mut self) {
        if self.parser.eat(Kind::Class) {
            self.class_declaration();
        } else if self.parser.eat(Kind::Fun) {
            let function = self.declare_next("Expect function name.");
            self.make_visible(&function);
            self.function(FunctionKind::Function);
            self.define(function);
        } else if self.parser.eat(Kind::Var) {
            self.variable_declaration();
        } else {
            self.statement();
        }
        self.parser.recover();
    }

    fn declare_next(&mut self, message: &str) -> Declared {
        let name = self.parser.expect_identifier(message);
        self.declare(name)
    }

    pub(super) fn variable_declaration(&mut self) {
        let variable = self.declare_next("Expect variable name.");
        if self.parser.eat(Kind::Equal) {
            self.expression();
        } else {
            self.emit(Op::Nil);
        }
        self.parser
            .expect(Kind::Semicolon, "Expect ';' after variable declaration.");
        self.define(variable);
    }

    /// Compiles what follows a function's name, and emits the code that makes its closure.
    fn function(&mut self, kind: FunctionKind) {
        let unit = Unit::new(kind, self.intern(self.parser.previous.text));
        self.enclosing.push(std::mem::replace(&mut self.unit, unit));
        self.begin_scope();
        self.parameters();
        self.parser
            .expect(Kind::LeftBrace, "Expect '{' before function body.");
        self.nested(Self::block);
        self.emit_default_return();

        let outer = self.enclosing.pop().expect("it was pushed above");
        let finished = std::mem::replace(&mut self.unit, outer).function;
        let finished = self.allocated(allocate(finished));
        let index = self.add_constant(finished, |function| &mut function.functions);
        self.emit(Op::Closure(FunctionId(index)));
    }

    fn parameters(&mut self) {
        self.parser
            .expect(Kind::LeftParen, "Expect '(' after function name.");
        let mut more = !self.parser.at(Kind::RightParen);
        while more {
            match self.unit.function.arity.checked_add(1) {
                Some(arity) => self.unit.function.arity = arity,
                None => self
                    .parser
                    .error_at_current("Can't have more than 255 parameters."),
            }
            let parameter = self.declare_next("Expect parameter name.");
            self.define(parameter);
            more = self.parser.eat(Kind::Comma);
        }
        self.parser
            .expect(Kind::RightParen, "Expect ')' after parameters.");
    }

    fn class_declaration(&mut self) {
        let name = self.parser.expect_identifier("Expect class name.");
        let class = self.declare(name);
        let name_id = match class {
            Declared::Global(name_id) => name_id,
            Declared::Local => self.add_name(name),
        };
        self.emit(Op::Class(name_id));
        self.define(class);

        let outer = self.class.replace(ClassKind::Base);
        let inherits = self.parser.eat(Kind::Less);
        if inherits {
            self.superclass(name);
        }
        self.load(name);
        self.parser
            .expect(Kind::LeftBrace, "Expect '{' before class body.");
        while !self.parser.at_end_of_block() {
            self.method();
        }
        self.parser
            .expect(Kind::RightBrace, "Expect '}' after class body.");
        self.emit(Op::Pop);
        if inherits {
            self.end_scope();
        }
        self.class = outer;
    }

    /// Begins a scope with the superclass in it, as a variable that the methods can capture.
    fn superclass(&mut self, subclass: &[u8]) {
        let name = self.parser.expect_identifier("Expect superclass name.");
        self.load(name);
        if name == subclass {
            self.parser.error("A class can't inherit from itself.");
        }
        self.begin_scope();
        let variable = self.declare(b"super");
        self.define(variable);
        self.load(subclass);
        self.emit(Op::Inherit);
        self.class = Some(ClassKind::Subclass);
    }

    fn method(&mut self) {
        let name = self.parser.expect_identifier("Expect method name.");
        let name_id = self.add_name(name);
        self.function(match name {
            b"init" => FunctionKind::Initializer,
            _ => FunctionKind::Method,
        });
        self.emit(Op::Method(name_id));
    }
}
