//! Expressions, by precedence climbing.

use super::{ClassKind, Compiler};
use crate::code::{ConstantId, Op};
use crate::scanner::Kind;
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Or,
    And,
    Equality,
    Comparison,
    Term,
    Factor,
    Call,
}

#[derive(Clone, Copy)]
enum Infix {
    ShortCircuit(fn(u16) -> Op),
    Binary(&'static [Op]),
    Call,
    Dot,
}

fn infix(kind: Kind) -> Option<(Precedence, Infix)> {
    use Infix::Binary;
    use Precedence::{Comparison, Equality, Factor, Term};
    Some(match kind {
        Kind::Or => (Precedence::Or, Infix::ShortCircuit(Op::Or)),
        Kind::And => (Precedence::And, Infix::ShortCircuit(Op::And)),
        Kind::EqualEqual => (Equality, Binary(&[Op::Equal])),
        Kind::BangEqual => (Equality, Binary(&[Op::Equal, Op::Not])),
        Kind::Greater => (Comparison, Binary(&[Op::Greater])),
        Kind::Less => (Comparison, Binary(&[Op::Less])),
        // As in the book, this makes `<=` and `>=` true of NaN.
        Kind::GreaterEqual => (Comparison, Binary(&[Op::Less, Op::Not])),
        Kind::LessEqual => (Comparison, Binary(&[Op::Greater, Op::Not])),
        Kind::Plus => (Term, Binary(&[Op::Add])),
        Kind::Minus => (Term, Binary(&[Op::Subtract])),
        Kind::Star => (Factor, Binary(&[Op::Multiply])),
        Kind::Slash => (Factor, Binary(&[Op::Divide])),
        Kind::LeftParen => (Precedence::Call, Infix::Call),
        Kind::Dot => (Precedence::Call, Infix::Dot),
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn expression(&mut self) {
        self.operand(Precedence::Lowest);
    }

    pub(super) fn expression_until(&mut self, end: Kind, message: &str) {
        self.expression();
        self.parser.expect(end, message);
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn operand(&mut self, floor: Precedence) {
        self.nested(|this| {
            let can_assign = floor == Precedence::Lowest;
            if !this.prefix(can_assign) {
                return this.parser.error("Expect expression.");
            }
            while let Some((precedence, operator)) =
                infix(this.parser.current.kind).filter(|found| found.0 > floor)
            {
                this.parser.advance();
                this.infix(operator, precedence, can_assign);
            }
            if can_assign && this.parser.eat(Kind::Equal) {
                this.parser.error("Invalid assignment target.");
            }
        });
    }

    /// Returns false if the next token cannot start an expression.
    fn prefix(&mut self, can_assign: bool) -> bool {
        let token = self.parser.advance();
        match token.kind {
            Kind::Nil => self.emit(Op::Nil),
            Kind::True => self.emit(Op::Bool(true)),
            Kind::False => self.emit(Op::Bool(false)),
            Kind::Number => {
                let number = String::from_utf8_lossy(token.text).parse::<f64>();
                self.literal(Some(Value::from(number.expect("the scanner checked it"))));
            }
            Kind::String => {
                let string = self.intern(&token.text[1..token.text.len() - 1]);
                self.literal(string.map(Value::String));
            }
            Kind::Identifier => self.variable(token.text, can_assign),
            Kind::This if self.class.is_some() => self.load(b"this"),
            Kind::This => self.parser.error("Can't use 'this' outside of a class."),
            Kind::Super => self.super_method(),
            Kind::LeftParen => {
                self.expression_until(Kind::RightParen, "Expect ')' after expression.")
            }
            Kind::Bang => self.unary(Op::Not),
            Kind::Minus => self.unary(Op::Negate),
            _ => return false,
        }
        true
    }

    fn infix(&mut self, operator: Infix, precedence: Precedence, can_assign: bool) {
        match operator {
            Infix::Binary(ops) => {
                self.operand(precedence);
                ops.iter().for_each(|&op| self.emit(op));
            }
            Infix::ShortCircuit(jump) => {
                let to_end = self.emit_jump(jump);
                self.operand(precedence);
                self.land(to_end);
            }
            Infix::Call => {
                let arguments = self.arguments();
                self.emit(Op::Call { arguments });
            }
            Infix::Dot => self.property(can_assign),
        }
    }

    fn literal(&mut self, value: Option<Value>) {
        let index = self.add_constant(value, |function| &mut function.constants);
        self.emit(Op::Constant(ConstantId(index)));
    }

    fn unary(&mut self, op: Op) {
        self.operand(Precedence::Factor);
        self.emit(op);
    }

    fn variable(&mut self, name: &[u8], can_assign: bool) {
        let variable = self.resolve(name);
        if can_assign && self.parser.eat(Kind::Equal) {
            self.expression();
            self.emit(variable.set());
        } else {
            self.emit(variable.get());
        }
    }

    fn property(&mut self, can_assign: bool) {
        let name = self
            .parser
            .expect_identifier("Expect property name after '.'.");
        let name = self.add_name(name);
        if can_assign && self.parser.eat(Kind::Equal) {
            self.expression();
            self.emit(Op::SetProperty(name));
        } else if self.parser.eat(Kind::LeftParen) {
            let arguments = self.arguments();
            self.emit(Op::Invoke { name, arguments });
        } else {
            self.emit(Op::GetProperty(name));
        }
    }

    fn super_method(&mut self) {
        match self.class {
            None => self.parser.error("Can't use 'super' outside of a class."),
            Some(ClassKind::Base) => self
                .parser
                .error("Can't use 'super' in a class with no superclass."),
            Some(ClassKind::Subclass) => {}
        }
        self.parser.expect(Kind::Dot, "Expect '.' after 'super'.");
        let name = self
            .parser
            .expect_identifier("Expect superclass method name.");
        let name = self.add_name(name);
        self.load(b"this");
        let op = if self.parser.eat(Kind::LeftParen) {
            let arguments = self.arguments();
            Op::InvokeSuper { name, arguments }
        } else {
            Op::GetSuper(name)
        };
        self.load(b"super");
        self.emit(op);
    }

    /// Returns how many there are.
    fn arguments(&mut self) -> u8 {
        let mut count = 0_u8;
        let mut more = !self.parser.at(Kind::RightParen);
        while more {
            self.expression();
            match count.checked_add(1) {
                Some(next) => count = next,
                None => self.parser.error("Can't have more than 255 arguments."),
            }
            more = self.parser.eat(Kind::Comma);
        }
        self.parser
            .expect(Kind::RightParen, "Expect ')' after arguments.");
        count
    }
}
