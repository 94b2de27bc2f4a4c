//! Reads a use of one of the macros. Patterns and expressions stay as tokens, for the compiler.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Result, Token, Type, bracketed, token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Closure,
    Once,
    Future,
}

pub struct Callback {
    /// `$crate`.
    pub library: TokenTree,
    pub kind: Kind,
    pub captures: Vec<Capture>,
    /// Where the closure or the `async` block begins.
    pub start: Span,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    pub body: TokenStream,
}

pub struct Capture {
    pub mutable: Option<Token![mut]>,
    pub name: Ident,
    pub value: Option<TokenStream>,
}

pub struct Parameter {
    pub pattern: TokenStream,
    pub ty: Option<Type>,
}

impl Parse for Callback {
    fn parse(input: ParseStream) -> Result<Self> {
        let library = input.parse()?;
        let kind = match input.parse::<Ident>()? {
            name if name == "once" => Kind::Once,
            name if name == "future" => Kind::Future,
            _ => Kind::Closure,
        };
        let captures = captures(input, kind)?;
        input.parse::<Option<Token![,]>>()?;
        let start = input.span();
        let (parameters, result) = match kind {
            Kind::Closure | Kind::Once => signature(input)?,
            Kind::Future => {
                async_keywords(input)?;
                (Vec::new(), None)
            }
        };
        if input.is_empty() {
            return Err(Error::new(start, "this has no body"));
        }
        Ok(Callback {
            library,
            kind,
            captures,
            start,
            parameters,
            result,
            body: input.parse()?,
        })
    }
}

fn captures(input: ParseStream, kind: Kind) -> Result<Vec<Capture>> {
    if !input.peek(token::Bracket) {
        let word = input.cursor().ident();
        return Err(
            input.error(match word.is_some_and(|(word, _)| word == "checked") {
                true => "remove `checked`: what is not listed must always be `Send`",
                false => "expected a list of captures, such as `[node, count = 0]` or `[]`",
            }),
        );
    }
    let list;
    bracketed!(list in input);
    let mut captures: Vec<Capture> = Vec::new();
    for capture in list.parse_terminated(Capture::parse, Token![,])? {
        if let (Some(mutable), Kind::Future) = (capture.mutable, kind) {
            let message = "a future cannot have a `mut` capture, which would be hidden from the \
                           collector across every `await`: list a `Cell` or a `RefCell`";
            return Err(Error::new_spanned(mutable, message));
        }
        captures.push(capture);
    }
    Ok(captures)
}

impl Parse for Capture {
    fn parse(input: ParseStream) -> Result<Self> {
        const FORMS: &str = "a capture is a variable, which is cloned, or `name = expression`";

        let mutable = input.parse()?;
        if input.peek(Token![self]) {
            let message = "a capture needs a name of its own, as in `this = self.clone()`";
            return Err(Error::new(input.call(Ident::parse_any)?.span(), message));
        }
        let name: Ident = input.parse().map_err(|_| input.error(FORMS))?;
        let value = match input.parse::<Option<Token![=]>>()? {
            Some(_) => Some(tokens_until(input, "an expression", |input| {
                input.peek(Token![,])
            })?),
            None if input.is_empty() || input.peek(Token![,]) => None,
            None => return Err(input.error(FORMS)),
        };
        Ok(Capture {
            mutable,
            name,
            value,
        })
    }
}

fn signature(input: ParseStream) -> Result<(Vec<Parameter>, Option<Type>)> {
    while input.parse::<Option<Token![move]>>()?.is_some() {}
    if input.peek(Token![async]) {
        return Err(input.error("expected a closure: `future!` is for an `async` block"));
    }
    if input.parse::<Option<Token![|]>>()?.is_none() {
        return Err(input.error("expected a closure, such as `|| …`, after the list of captures"));
    }
    let mut parameters = Vec::new();
    while input.parse::<Option<Token![|]>>()?.is_none() {
        parameters.push(input.parse()?);
        if !input.peek(Token![|]) && input.parse::<Option<Token![,]>>()?.is_none() {
            return Err(input.error("expected `,` or `|` after a parameter"));
        }
    }
    let arrow = input.parse::<Option<Token![->]>>()?;
    Ok((parameters, arrow.map(|_| input.parse()).transpose()?))
}

impl Parse for Parameter {
    fn parse(input: ParseStream) -> Result<Self> {
        let pattern = tokens_until(input, "a parameter", |input| {
            let is_colon = input.peek(Token![:]) && !input.peek(Token![::]);
            is_colon || input.peek(Token![,]) || input.peek(Token![|])
        })?;
        let colon = input.parse::<Option<Token![:]>>()?;
        let ty = colon.map(|_| input.parse()).transpose()?;
        Ok(Parameter { pattern, ty })
    }
}

fn async_keywords(input: ParseStream) -> Result<()> {
    const EXPECTED: &str = "expected an `async { … }` block after the list of captures";

    let keyword = input.parse::<Option<Token![async]>>()?;
    let keyword = keyword.ok_or_else(|| input.error(EXPECTED))?;
    input.parse::<Option<Token![move]>>()?;
    match input.peek(token::Brace) {
        true => Ok(()),
        false => Err(Error::new_spanned(keyword, EXPECTED)),
    }
}

fn tokens_until(
    input: ParseStream,
    expected: &str,
    is_end: impl Fn(ParseStream) -> bool,
) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !is_end(input) {
        // The second half of `::` would pass for the colon before a type.
        let length = if input.peek(Token![::]) { 2 } else { 1 };
        for _ in 0..length {
            tokens.extend([input.parse::<TokenTree>()?]);
        }
    }
    match tokens.is_empty() {
        true => Err(input.error(format!("expected {expected}"))),
        false => Ok(tokens),
    }
}
