//! Statements and control flow.

use super::{Compiler, FunctionKind};
use crate::code::Op;
use crate::scanner::Kind;

impl Compiler<'_> {
    pub(super) fn statement(&mut self) {
        let compile = match self.parser.current.kind {
            Kind::Print => Self::print_statement,
            Kind::Return => Self::return_statement,
            Kind::If => Self::if_statement,
            Kind::While => Self::while_statement,
            Kind::For => Self::for_statement,
            Kind::LeftBrace => Self::block_statement,
            _ => return self.expression_statement(),
        };
        self.parser.advance();
        self.nested(compile);
    }

    pub(super) fn block(&mut self) {
        while !self.parser.at_end_of_block() {
            self.declaration();
        }
        self.parser
            .expect(Kind::RightBrace, "Expect '}' after block.");
    }

    fn block_statement(&mut self) {
        self.begin_scope();
        self.block();
        self.end_scope();
    }

    fn expression_statement(&mut self) {
        self.expression_until(Kind::Semicolon, "Expect ';' after expression.");
        self.emit(Op::Pop);
    }

    fn print_statement(&mut self) {
        self.expression_until(Kind::Semicolon, "Expect ';' after value.");
        self.emit(Op::Print);
    }

    fn return_statement(&mut self) {
        if self.unit.kind == FunctionKind::Script {
            self.parser.error("Can't return from top-level code.");
        }
        if self.parser.eat(Kind::Semicolon) {
            return self.emit_default_return();
        }
        if self.unit.kind == FunctionKind::Initializer {
            self.parser
                .error("Can't return a value from an initializer.");
        }
        self.expression_until(Kind::Semicolon, "Expect ';' after return value.");
        self.emit(Op::Return);
    }

    fn if_statement(&mut self) {
        self.parser
            .expect(Kind::LeftParen, "Expect '(' after 'if'.");
        self.expression_until(Kind::RightParen, "Expect ')' after condition.");
        let to_else = self.emit_jump(Op::JumpUnless);
        self.statement();
        if self.parser.eat(Kind::Else) {
            let to_end = self.emit_jump(Op::Jump);
            self.land(to_else);
            self.statement();
            self.land(to_end);
        } else {
            self.land(to_else);
        }
    }

    fn while_statement(&mut self) {
        let condition = self.label();
        self.parser
            .expect(Kind::LeftParen, "Expect '(' after 'while'.");
        self.expression_until(Kind::RightParen, "Expect ')' after condition.");
        let to_end = self.emit_jump(Op::JumpUnless);
        self.statement();
        self.emit_loop(condition);
        self.land(to_end);
    }

    fn for_statement(&mut self) {
        self.begin_scope();
        self.parser
            .expect(Kind::LeftParen, "Expect '(' after 'for'.");
        if self.parser.eat(Kind::Var) {
            self.variable_declaration();
        } else if !self.parser.eat(Kind::Semicolon) {
            self.expression_statement();
        }

        let mut after_body = self.label();
        let mut to_end = None;
        if !self.parser.eat(Kind::Semicolon) {
            self.expression_until(Kind::Semicolon, "Expect ';' after loop condition.");
            to_end = Some(self.emit_jump(Op::JumpUnless));
        }
        // The increment comes before the body in the source, and so in the code.
        if !self.parser.eat(Kind::RightParen) {
            let to_body = self.emit_jump(Op::Jump);
            let condition = std::mem::replace(&mut after_body, self.label());
            self.expression_until(Kind::RightParen, "Expect ')' after for clauses.");
            self.emit(Op::Pop);
            self.emit_loop(condition);
            self.land(to_body);
        }

        self.statement();
        self.emit_loop(after_body);
        if let Some(to_end) = to_end {
            self.land(to_end);
        }
        self.end_scope();
    }
}
