//! Splits source into tokens, on demand.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    LeftParen,
    RightParen,
    LeftBrace,
    RightBrace,
    Comma,
    Dot,
    Minus,
    Plus,
    Semicolon,
    Slash,
    Star,
    Bang,
    BangEqual,
    Equal,
    EqualEqual,
    Greater,
    GreaterEqual,
    Less,
    LessEqual,
    Identifier,
    String,
    Number,
    And,
    Class,
    Else,
    False,
    For,
    Fun,
    If,
    Nil,
    Or,
    Print,
    Return,
    Super,
    This,
    True,
    Var,
    While,
    UnexpectedCharacter,
    UnterminatedString,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'source> {
    pub kind: Kind,
    pub text: &'source [u8],
    /// The line on which it ends.
    pub line: usize,
}

pub struct Scanner<'source> {
    rest: &'source [u8],
    line: usize,
}

impl<'source> Scanner<'source> {
    pub fn new(source: &'source [u8]) -> Self {
        Self {
            rest: source,
            line: 1,
        }
    }

    pub fn next_token(&mut self) -> Token<'source> {
        loop {
            match self.rest {
                [b' ' | b'\t' | b'\n', ..] => self.take(1),
                [b'/', b'/', ..] => self.take(self.end_of_run(0, |byte| byte != b'\n')),
                _ => break,
            };
        }
        let (kind, length) = self.classify();
        let text = self.take(length);
        Token {
            kind,
            text,
            line: self.line,
        }
    }

    /// The kind and length of the token that `rest` starts with.
    fn classify(&self) -> (Kind, usize) {
        match self.rest {
            [] => (Kind::End, 0),
            [b'!', b'=', ..] => (Kind::BangEqual, 2),
            [b'=', b'=', ..] => (Kind::EqualEqual, 2),
            [b'>', b'=', ..] => (Kind::GreaterEqual, 2),
            [b'<', b'=', ..] => (Kind::LessEqual, 2),
            [b'"', ..] => match self.end_of_run(1, |byte| byte != b'"') {
                end if end == self.rest.len() => (Kind::UnterminatedString, end),
                quote => (Kind::String, quote + 1),
            },
            [b'0'..=b'9', ..] => {
                let digits = |start| self.end_of_run(start, |byte| byte.is_ascii_digit());
                let whole = digits(0);
                match self.rest[whole..] {
                    [b'.', b'0'..=b'9', ..] => (Kind::Number, digits(whole + 1)),
                    _ => (Kind::Number, whole),
                }
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let end = self.end_of_run(0, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
                (word(&self.rest[..end]), end)
            }
            [byte, ..] => (punctuation(*byte), 1),
        }
    }

    fn end_of_run(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        start
            + self.rest[start..]
                .iter()
                .take_while(|&&byte| belongs(byte))
                .count()
    }

    fn take(&mut self, length: usize) -> &'source [u8] {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.iter().filter(|&&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }
}

fn word(text: &[u8]) -> Kind {
    match text {
        b"and" => Kind::And,
        b"class" => Kind::Class,
        b"else" => Kind::Else,
        b"false" => Kind::False,
        b"for" => Kind::For,
        b"fun" => Kind::Fun,
        b"if" => Kind::If,
        b"nil" => Kind::Nil,
        b"or" => Kind::Or,
        b"print" => Kind::Print,
        b"return" => Kind::Return,
        b"super" => Kind::Super,
        b"this" => Kind::This,
        b"true" => Kind::True,
        b"var" => Kind::Var,
        b"while" => Kind::While,
        _ => Kind::Identifier,
    }
}

fn punctuation(byte: u8) -> Kind {
    match byte {
        b'(' => Kind::LeftParen,
        b')' => Kind::RightParen,
        b'{' => Kind::LeftBrace,
        b'}' => Kind::RightBrace,
        b',' => Kind::Comma,
        b'.' => Kind::Dot,
        b'-' => Kind::Minus,
        b'+' => Kind::Plus,
        b';' => Kind::Semicolon,
        b'/' => Kind::Slash,
        b'*' => Kind::Star,
        b'!' => Kind::Bang,
        b'=' => Kind::Equal,
        b'>' => Kind::Greater,
        b'<' => Kind::Less,
        _ => Kind::UnexpectedCharacter,
    }
}
