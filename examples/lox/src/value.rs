//! What a variable holds, and how it prints.

use crate::heap::{Gc, Trace};
use crate::object::{BoundMethod, Class, Closure, Instance};
use crate::strings::Symbol;
use std::io::{self, Write};

/// Every payload is one integer or pointer, so a value travels in two registers.
#[derive(Clone, Trace)]
pub enum Value {
    Nil,
    False,
    True,
    Number(Number),
    /// The one native function.
    Clock,
    String(Symbol),
    Closure(Gc<Closure>),
    Class(Gc<Class>),
    Instance(Gc<Instance>),
    BoundMethod(Gc<BoundMethod>),
}

/// The bits of an `f64`.
#[derive(Clone, Copy, Trace)]
pub struct Number(u64);

impl Number {
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(Number(number.to_bits()))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        if truth { Self::True } else { Self::False }
    }
}

impl Value {
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Nil | Self::False)
    }

    pub fn print(&self, output: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Nil => write!(output, "nil"),
            Self::False => write!(output, "false"),
            Self::True => write!(output, "true"),
            Self::Number(value) => write!(output, "{}", format_number(value.get())),
            Self::Clock => write!(output, "<native fn>"),
            Self::String(string) => output.write_all(string.bytes()),
            Self::Closure(closure) => write!(output, "{}", closure.function),
            Self::Class(class) => write!(output, "{}", class.name),
            Self::Instance(instance) => write!(output, "{} instance", instance.class.name),
            Self::BoundMethod(bound) => write!(output, "{}", bound.method.function),
        }?;
        writeln!(output)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) | (Self::Clock, Self::Clock) => true,
            (Self::False, Self::False) | (Self::True, Self::True) => true,
            (Self::Number(a), Self::Number(b)) => a.get() == b.get(),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Closure(a), Self::Closure(b)) => Gc::ptr_eq(a, b),
            (Self::Class(a), Self::Class(b)) => Gc::ptr_eq(a, b),
            (Self::Instance(a), Self::Instance(b)) => Gc::ptr_eq(a, b),
            (Self::BoundMethod(a), Self::BoundMethod(b)) => Gc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// C's `%g`: six significant digits, and an exponent for the very large and the very small.
fn format_number(number: f64) -> String {
    fn trim_zeros(digits: &str) -> &str {
        if digits.contains('.') {
            digits.trim_end_matches('0').trim_end_matches('.')
        } else {
            digits
        }
    }

    let scientific = format!("{number:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        let sign = if number.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if number.is_nan() { "nan" } else { "inf" });
    };
    match exponent.parse::<i32>().expect("an exponent is an integer") {
        exponent @ -4..6 => {
            let decimals = exponent.abs_diff(5) as usize;
            trim_zeros(&format!("{number:.decimals$}")).to_owned()
        }
        exponent => format!("{}e{exponent:+03}", trim_zeros(digits)),
    }
}
