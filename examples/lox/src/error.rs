//! What can go wrong, in the words and with the exit codes of the book's VM.

use std::io;
use std::path::PathBuf;
use thiserror::Error;

pub const EXIT_USAGE: u8 = 64;
const EXIT_COMPILE: u8 = 65;
const EXIT_RUNTIME: u8 = 70;
const EXIT_IO: u8 = 74;

#[derive(Debug, Error)]
pub enum Error {
    #[error("{}", .0.join("\n"))]
    Compile(Vec<String>),
    /// With a line for each call in progress, innermost first.
    #[error("{}\n{}", .0, .1.join("\n"))]
    Runtime(Fault, Vec<String>),
    /// Before there is a call to blame.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("Could not open file \"{}\": {}.", .0.display(), .1)]
    ReadFile(PathBuf, io::Error),
    #[error("Could not write file \"{}\": {}.", .0.display(), .1)]
    #[cfg_attr(lox_rc, expect(dead_code))]
    WriteFile(PathBuf, io::Error),
    #[error("Could not read the input: {0}.")]
    Input(io::Error),
    #[error("Could not write the output: {0}.")]
    Output(io::Error),
}

impl Error {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Compile(_) => EXIT_COMPILE,
            Self::Runtime(..) | Self::OutOfMemory(_) => EXIT_RUNTIME,
            Self::ReadFile(..) | Self::WriteFile(..) | Self::Input(_) | Self::Output(_) => EXIT_IO,
        }
    }
}

#[derive(Debug, Error)]
#[error("Out of memory.")]
pub struct OutOfMemory;

/// Why a running script stopped.
#[derive(Debug, Error)]
pub enum Fault {
    #[error("Operand must be a number.")]
    NotANumber,
    #[error("Operands must be numbers.")]
    NotNumbers,
    #[error("Operands must be two numbers or two strings.")]
    NotAddable,
    #[error("Undefined variable '{0}'.")]
    UndefinedVariable(String),
    #[error("Undefined property '{0}'.")]
    UndefinedProperty(String),
    #[error("Only instances have properties.")]
    NoProperties,
    #[error("Only instances have fields.")]
    NoFields,
    #[error("Only instances have methods.")]
    NoMethods,
    #[error("Can only call functions and classes.")]
    NotCallable,
    #[error("Expected {expected} arguments but got {given}.")]
    Arity { expected: u8, given: u8 },
    #[error("Superclass must be a class.")]
    NotASuperclass,
    #[error("Stack overflow.")]
    StackOverflow,
    #[error("Out of memory: the script has reached the soft limit of {0} bytes.")]
    #[cfg_attr(lox_rc, expect(dead_code))]
    SoftLimit(usize),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error(transparent)]
    Output(#[from] io::Error),
}
