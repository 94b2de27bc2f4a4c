//! One token of lookahead, and recovery from errors.

use crate::scanner::{Kind, Scanner, Token};

pub struct Parser<'source> {
    scanner: Scanner<'source>,
    pub previous: Token<'source>,
    pub current: Token<'source>,
    errors: Vec<String>,
    mode: Mode,
}

#[derive(PartialEq)]
enum Mode {
    Reporting,
    /// Until the next statement, more errors would only echo the last one.
    Recovering,
    GivenUp,
}

impl<'source> Parser<'source> {
    pub fn new(source: &'source [u8]) -> Self {
        let nothing = Token {
            kind: Kind::End,
            text: b"",
            line: 1,
        };
        let mut parser = Self {
            scanner: Scanner::new(source),
            previous: nothing,
            current: nothing,
            errors: Vec::new(),
            mode: Mode::Reporting,
        };
        parser.advance();
        parser
    }

    pub fn into_errors(self) -> Vec<String> {
        self.errors
    }

    /// Returns the token that it steps over.
    pub fn advance(&mut self) -> Token<'source> {
        self.previous = self.current;
        loop {
            self.current = self.scanner.next_token();
            match self.current.kind {
                Kind::UnexpectedCharacter => self.error_at_current("Unexpected character."),
                Kind::UnterminatedString => self.error_at_current("Unterminated string."),
                _ => return self.previous,
            }
        }
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.current.kind == kind
    }

    pub fn at_end_of_block(&self) -> bool {
        self.at(Kind::RightBrace) || self.at(Kind::End)
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, kind: Kind, message: &str) {
        if !self.eat(kind) {
            self.error_at_current(message);
        }
    }

    pub fn expect_identifier(&mut self, message: &str) -> &'source [u8] {
        self.expect(Kind::Identifier, message);
        self.previous.text
    }

    pub fn error(&mut self, message: &str) {
        self.error_at(self.previous, message);
    }

    pub fn error_at_current(&mut self, message: &str) {
        self.error_at(self.current, message);
    }

    fn error_at(&mut self, token: Token<'_>, message: &str) {
        if self.mode != Mode::Reporting {
            return;
        }
        self.mode = Mode::Recovering;
        let place = match token.kind {
            Kind::End => " at end".to_owned(),
            Kind::UnexpectedCharacter | Kind::UnterminatedString => String::new(),
            _ => format!(" at '{}'", String::from_utf8_lossy(token.text)),
        };
        self.errors
            .push(format!("[line {}] Error{place}: {message}", token.line));
    }

    /// Reports one last error, and skips the rest of the source.
    pub fn give_up(&mut self, message: &str) {
        self.error_at_current(message);
        self.mode = Mode::GivenUp;
        while !self.at(Kind::End) {
            self.advance();
        }
    }

    /// After an error, skips to what looks like the start of a statement.
    pub fn recover(&mut self) {
        use Kind::{Class, End, For, Fun, If, Print, Return, Semicolon, Var, While};
        if self.mode != Mode::Recovering {
            return;
        }
        self.mode = Mode::Reporting;
        while self.previous.kind != Semicolon
            && !matches!(
                self.current.kind,
                Class | Fun | Var | For | If | While | Print | Return | End
            )
        {
            self.advance();
        }
    }
}
