//! The limits that keep hostile input cheap. The writer keeps them too, so what it writes can be read.

use std::cell::Cell;
use std::fmt::Display;

/// How deep the parts of one value may nest. WebAssembly's stack cannot grow.
pub(super) const MAX_DEPTH: usize = if IS_WASM { 2048 } else { 8192 };
const IS_WASM: bool = cfg!(target_family = "wasm");
/// How many values that take no input a document may hold, beside those that its data pays for.
const FREE_VALUES: u64 = 1 << 20;
pub(super) const TOO_MANY_EMPTY: &str = "the graph has over a million values that hold no data";
/// How many such values, or bytes of a slice that has not come yet, each piece of data pays for.
const PER_DATUM: u64 = 64;
/// An error may quote the input, which can be of any length.
const LONGEST_MESSAGE: usize = 512;

/// A reader counts a few things that a writer does not, such as the name of a variant. So it allows more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Writer,
    Reader,
}

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Goes one level down until the guard drops, unless that is past the limit.
pub(super) fn deeper(side: Side) -> Result<impl Drop, String> {
    if DEPTH.get() >= MAX_DEPTH + if side == Side::Reader { 8 } else { 0 } {
        return Err(format!("a value is nested more than {MAX_DEPTH} deep"));
    }
    let outside = DEPTH.replace(DEPTH.get() + 1);
    Ok(scopeguard::guard(outside, |depth| DEPTH.set(depth)))
}

/// Runs `run`, on a new piece of stack if little is left.
pub(super) fn with_stack<R>(run: impl FnOnce() -> R) -> R {
    #[cfg(not(any(miri, target_family = "wasm")))]
    return stacker::maybe_grow(96 << 10, 2 << 20, run);
    #[cfg(any(miri, target_family = "wasm"))]
    run()
}

/// Weighs a document's values against its data. In a binary format, eight bytes can claim 2^64 units,
/// and no input runs out.
#[derive(Default)]
pub(super) struct Allowance {
    /// Whether the format may store nothing for a unit, a tuple or a struct.
    pub has_free_shapes: Cell<bool>,
    pub data: Cell<u64>,
    values: Cell<u64>,
}

impl Allowance {
    /// Notes a piece of data, which takes some input.
    pub fn earn(&self) {
        self.data.set(self.data.get() + 1);
    }

    /// What the data so far has paid for.
    pub fn earned(&self) -> u64 {
        self.data.get() * PER_DATUM
    }

    /// Notes one more value, and says whether it is allowed.
    pub fn spend(&self, side: Side) -> bool {
        let free = FREE_VALUES * if side == Side::Reader { 2 } else { 1 };
        self.values.replace(self.values.get() + 1) < free + self.earned()
    }
}

/// The two ends of the message, if it is too long. They say what was found, and what was expected.
pub(super) fn cut(message: &str) -> Option<String> {
    if message.len() <= LONGEST_MESSAGE {
        return None;
    }
    let boundary = |from| (from..).find(|&at| message.is_char_boundary(at));
    let kept = LONGEST_MESSAGE / 3;
    let (head, tail) = (boundary(kept)?, boundary(message.len() - kept)?);
    let (start, end) = (&message[..head], &message[tail..]);
    Some(format!("{start}[{} more bytes]{end}", tail - head))
}

pub(super) fn short(error: &impl Display) -> String {
    let message = error.to_string();
    cut(&message).unwrap_or(message)
}
